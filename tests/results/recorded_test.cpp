#include "formats/recorded_run.h"

#include <fmt/format.h>
#include <zlib.h>

#include <fstream>

#include "support/expect.h"
#include "support/files.h"

namespace cutune::test {
namespace {

using Lines = std::vector<std::string>;

const std::string cache = R"({
  "device_name": "Some GPU", "kernel_name": "blur", "problem_size": [64, 64],
  "tune_params_keys": ["tile", "type"], "tune_params": {"tile": [2, 10], "type": ["half", "float"]},
  "cache": {
    "10,half": {"tile": 10, "type": "half", "time": 1.25, "times": [1.2, 1.3]},
    "2,half": {"tile": 2, "type": "half", "time": "CompilationFailedConfig"},
    "2,float": {"time": 2, "type": "float", "tile": 2, "GB/s": 7.5},
    "10,float": {"tile": 10, "type": "float", "time": 1e20}}
})";
const Lines cache_lines = {"10 half 1250", "2 half failed", "2 float 2000", "10 float failed"};

Lines format_lines(const RecordedRun& run) {
  Lines lines;
  for (const auto& [point, time] : run.configurations) {
    std::string& line = lines.emplace_back();
    for (const auto& named : values_at(run.parameters, point)) line += to_text(named.second) + " ";
    line += time ? fmt::format("{}", *time) : "failed";
  }
  return lines;
}

std::string t4_result(std::string_view x, std::string_view time,
                      std::string_view invalidity = "correct") {
  return fmt::format(R"({{"configuration": {{"x": {}}}, "invalidity": "{}", "correctness": 0,
    "measurements": [{{"name": "power", "value": 9, "unit": "W"}}, {{"value": {}, "name": "time"}}],
    "times": {{"compilation": 3, "runtimes": [1, 2]}}}})",
                     x, invalidity, time);
}

std::string t4_file(const Lines& results, std::string_view unit = "miliseconds") {
  return fmt::format(R"({{"results": [{}], "metadata": {{"timeunit": "{}"}}}})",
                     fmt::join(results, ","), unit);
}

class Recorded : public testing::Test {
 protected:
  std::vector<RecordedRun> read(const std::string& text) const {
    std::ofstream(path) << text;
    return read_recorded(path);
  }

  std::string rejection(const std::string& text) const {
    return get_error_message([&] { read(text); });
  }

  std::string gzipped(const std::string& text) const {
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return os::read_file(path, text.size() + 100);
  }

  os::TemporaryDirectory directory;
  std::filesystem::path path = directory.path() / "results";
};

TEST_F(Recorded, ReadsAKernelTunerCache) {
  const std::vector<RecordedRun> runs = read(cache);
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_EQ(runs[0].kernel, "blur");
  EXPECT_EQ(runs[0].device, "Some GPU");
  EXPECT_EQ(format_lines(runs[0]), cache_lines);
  EXPECT_EQ(to_text({runs[0].parameters[0].values}), "[2, 10]");
  EXPECT_EQ(runs[0].optimum(), 1250);
}

TEST_F(Recorded, KeepsEveryWholeRecordOfACacheCutAtAnyByte) {
  const std::size_t start = cache.find("\"cache\"");
  Lines whole;
  for (std::size_t size = 0; size < cache.size(); ++size) {
    if (size > start && cache[size - 1] == '}' && whole.size() < cache_lines.size())
      whole.push_back(cache_lines[whole.size()]);
    if (whole.empty()) {
      EXPECT_TRUE(contains(rejection(cache.substr(0, size)), path.string())) << size;
    } else {
      EXPECT_EQ(format_lines(read(cache.substr(0, size))[0]), whole) << size;
    }
  }
}

TEST_F(Recorded, KnowsGzipByItsContentAlsoWhenCutShort) {
  const std::string packed = gzipped(cache);
  EXPECT_EQ(format_lines(read(packed)[0]), cache_lines);
  EXPECT_EQ(format_lines(read(packed.substr(0, packed.size() - 14))[0])[0], cache_lines[0]);
}

TEST_F(Recorded, TrustsInvalidityInAT4FileAndTakesNoOddTimeForReal) {
  const std::string text = t4_file({t4_result("1", "0.5"), t4_result("2", "0.1", "correctness"),
                                    t4_result("3", "\"RuntimeFailedConfig\"", "runtime"),
                                    t4_result("4", "null"), t4_result("5", "0")});
  EXPECT_EQ(format_lines(read(text)[0]),
            (Lines{"1 500", "2 failed", "3 failed", "4 failed", "5 failed"}));
}

TEST_F(Recorded, ConvertsTheTimeUnitOfAT4File) {
  const Lines results = {t4_result("1", "2")};
  EXPECT_EQ(read(t4_file(results, "milliseconds"))[0].optimum(), 2000);
  EXPECT_EQ(read(t4_file(results, "microseconds"))[0].optimum(), 2);
  EXPECT_EQ(read(t4_file(results, "seconds"))[0].optimum(), 2e6);
  EXPECT_EQ(format_lines(read(t4_file({t4_result("1", "1e303")}, "s"))[0]), Lines{"1 failed"});
  EXPECT_EQ(format_lines(read(t4_file({t4_result("1", "1e-323")}, "ns"))[0]), Lines{"1 failed"});
  EXPECT_TRUE(contains(rejection(t4_file(results, "ticks")), "'ticks'"));
}

TEST_F(Recorded, TakesAnyKindOfValueAndTheFirstTimeOfARepeatedConfiguration) {
  const std::string text =
      t4_file({t4_result("[1, [2]]", "1"), t4_result("2", "1", "runtime"), t4_result("0.5", "2"),
               t4_result("2.0", "3"), t4_result("2", "4"), t4_result("true", "5")});
  EXPECT_EQ(format_lines(read(text)[0]), (Lines{"[1, [2]] 1000", "2 3000", "0.5 2000", "1 5000"}));
}

TEST_F(Recorded, ReadsEachResultOfAReport) {
  const std::vector<RecordedRun> runs = read(R"({"format_version": 1, "results": [
    {"kernel": "saxpy", "variables": {"n": 16}, "device": {"name": "Some GPU", "limits": {}},
     "best": {"parameters": {"block_x": 64}, "status": "ok", "time_us": {"median": 3.5}},
     "trials": [
       {"parameters": {"block_x": 64}, "status": "ok", "time_us": {"median": 3.5, "low": 3}},
       {"parameters": {"block_x": 96}, "status": "wrong_output", "time_us": {"median": 1},
        "same_as": {"block_x": 64}}]},
    {"kernel": "saxpy", "variables": {"n": 32},
     "trials": [{"parameters": {"block_x": 32}, "status": "legal"}]}]})");
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0].kernel, "saxpy");
  EXPECT_EQ(runs[0].device, "Some GPU");
  EXPECT_EQ(format_lines(runs[0]), (Lines{"64 3.5", "96 failed"}));
  EXPECT_EQ(to_text(runs[1].variables.at("n")), "32");
  EXPECT_EQ(runs[1].optimum(), std::nullopt);
}

TEST_F(Recorded, SaysWhatIsWrongWithAFile) {
  EXPECT_TRUE(contains(get_error_message([&] { read_recorded(path); }), "No such file"));
  EXPECT_TRUE(
      contains(get_error_message([&] { read_recorded(directory.path()); }), "Is a directory"));
  EXPECT_TRUE(contains(rejection("x,time\n1,2\n"), "not valid JSON at byte 1"));
  EXPECT_TRUE(contains(rejection(R"({"source": "blur.cu"})"), "records no configurations"));
  EXPECT_TRUE(contains(rejection(R"({"results": [{"x": 1}]})"), "no 'configuration'"));
  EXPECT_TRUE(contains(rejection(R"({"format_version": 2})"), "newer cutune"));
  EXPECT_TRUE(contains(rejection(R"({"results": [)" + t4_result("1", "1")), "ends before"));
  EXPECT_TRUE(contains(rejection(t4_file({t4_result("1", "1"), R"({"configuration": {"y": 1}})"})),
                       "Record 2 has no value for 'x'"));
  std::string damaged = gzipped(cache);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_TRUE(contains(rejection(damaged), "gzip data is damaged"));
}

TEST_F(Recorded, RejectsByGzipsTrailerUnlessThatIsImplausible) {
  const std::string claims_2_gib("\0\0\0\x80", 4);
  const std::string packed = gzipped(cache);
  EXPECT_EQ(format_lines(read(packed + claims_2_gib)[0]), cache_lines);
  EXPECT_TRUE(contains(rejection(packed + std::string(11 << 20, ' ') + claims_2_gib),
                       "unpacks to more than 1024 MiB"));
}

TEST_F(Recorded, RejectsFilesThatWouldExhaustMemory) {
  const std::string endless = "\"" + std::string(17 << 20, 'x');
  EXPECT_TRUE(contains(rejection(std::string(1000, '[')), "nested more than 64"));
  EXPECT_TRUE(contains(rejection(endless), "longer than 16 MiB"));
  EXPECT_TRUE(contains(rejection(gzipped(endless)), "unpacks to more than 200 times"));
}

}  // namespace
}  // namespace cutune::test
