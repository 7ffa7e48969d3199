#include "formats/journal.h"

#include "support/expect.h"
#include "support/files.h"

namespace cutune::test {
namespace {

class Journals : public testing::Test {
 protected:
  std::string format_line(const std::string& launch, const Trial& trial) const {
    std::filesystem::remove(file_);
    Journal(file_, false).append({{"context", launch, trial}});
    return os::read_file(file_, 1 << 20).substr(1);
  }

  /// The launches that a journal of this text recalls.
  std::string recalled(const std::string& text) const {
    os::write_file(file_, text);
    const Journal journal(file_, true);
    std::string launches;
    for (const auto& [launch, trial] : journal.get_trials_for_context("context"))
      launches += launch;
    return launches;
  }

  const Trial timed{.shape = {.block = {32, 1, 1}, .grid = {9, 1, 1}},
                    .status = Status::ok,
                    .resources = {{.registers = 8}},
                    .occupancy = {{4, {"warps"}}},
                    .timing = {{{2.5, 2, 3}, 7}}};

 private:
  os::TemporaryDirectory directory_;
  std::filesystem::path file_ = directory_.path() / "journal";
};

TEST_F(Journals, ARecordThatNoReportCouldHoldCostsOnlyItself) {
  const std::string before = format_line("a", timed);
  const std::string after = format_line("c", timed);
  EXPECT_EQ(recalled(before + format_line("b", timed) + after), "abc");
  const std::vector<std::pair<std::string, std::string>> faults{
      {R"("median":2.5)", R"("median":-1)"},
      {R"("high":3)", R"("high":1)"},
      {R"("samples":7)", R"("samples":-7)"},
      {R"("registers":8)", R"("registers":1e99)"},
      {R"("registers":8)", R"("registers":4294967304)"},
      {"[32,1,1]", "[0,1,1]"},
      {R"("parameters":{})",
       R"("parameters":{"x":)" + std::string(400'000, '[') + std::string(400'000, ']') + "}"},
      {R"("reason":")", R"("reason":")" + std::string(2 << 20, 'x')}};
  for (const auto& [right, wrong] : faults) {
    std::string line = format_line("b", timed);
    line.replace(line.find(right), right.size(), wrong);
    EXPECT_EQ(recalled(fmt::format("{}{}{}", before, line, after)), "ac") << right;
  }
}

TEST_F(Journals, ALaunchWhoseWorkerWasKilledFromOutsideIsTriedAgain) {
  const auto died = [&](const std::string& launch, const std::string& how) {
    return format_line(launch, {.status = Status::crashed, .reason = "the GPU worker died " + how});
  };
  EXPECT_EQ(recalled(died("a", "(Killed)") + died("b", "(Segmentation fault)") +
                     died("c", "(Terminated)")),
            "b");
}

}  // namespace
}  // namespace cutune::test
