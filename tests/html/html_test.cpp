// The HTML report, as Chromium renders it.
#include "report/html.h"

#include <gtest/gtest.h>

#include "formats/imported_results.h"
#include "support/expect.h"
#include "support/files.h"
#include "support/process.h"

namespace cutune {
namespace {

using test::contains;

Trial timed_trial(Scope parameters, Dim3 block, double microseconds) {
  return {.parameters = std::move(parameters),
          .shape = {.block = block},
          .status = Status::ok,
          .resources = KernelResources{.registers = 32},
          .occupancy = Occupancy{.blocks_per_sm = 2},
          .timing = Timing{.microseconds = {microseconds, microseconds - 1, microseconds + 1}}};
}

Result empty_result(std::vector<std::string> parameter_names) {
  return {.kernel = "saxpy",
          .parameter_names = std::move(parameter_names),
          .device = {.name = "Slow GPU", .limits = get_architecture_limits("sm_90")},
          .timed = true,
          .verification = "reference"};
}

/// Block 256 takes 100 us, and the baseline twice that.
Result block_sweep(std::int64_t size = 1000) {
  Result result = empty_result({"block_x"});
  result.variables = {{"n", {size}}};
  for (const auto& [threads, microseconds] :
       {std::pair<std::int64_t, double>{64, 200}, {128, 110}, {256, 100}, {1024, 125}}) {
    result.trials.push_back(timed_trial({{"block_x", {threads}}}, {threads, 1, 1}, microseconds));
  }
  result.best = 2;
  result.occupancy_choice = 3;
  return result;
}

void fail(Trial& trial, Status status, const std::string& reason) {
  trial.status = status;
  trial.reason = reason;
  trial.timing.reset();
}

/// From the first `opening` to the `closing` after it. Empty if there is none.
std::string between(const std::string& text, const std::string& opening,
                    const std::string& closing) {
  const std::size_t start = text.find(opening);
  return start == text.npos ? "" : text.substr(start, text.find(closing, start) - start);
}

int get_count(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (os::run({"sh", "-c", "command -v chromium"}).exit_code != 0)
      GTEST_SKIP() << "chromium is not installed";
  }

  void open(const Report& report, const std::string& fragment = "") {
    const std::string directory = directory_.path().string();
    os::write_atomically(directory + "/report.html", report_html(report));
    // The DOM goes to a file, since `os::run` keeps only the end of a long output.
    const auto [exit_code, output] =
        os::run({"sh", "-c", R"(exec "$@" >"$0")", directory + "/dom.html", "chromium",
                 "--headless", "--no-sandbox", "--disable-background-networking",
                 "--enable-logging=stderr", "--user-data-dir=" + directory + "/profile",
                 "--dump-dom", "file://" + directory + "/report.html" + fragment});
    ASSERT_EQ(exit_code, 0) << output;
    // Exceptions, bad SVG attributes and breaches of the security policy all go to the console.
    EXPECT_EQ(between(output, ":CONSOLE", "\n"), "");
    main_ = between(os::read_file(directory + "/dom.html", 1U << 28U), "<main>", "</main>");
    for (const char* slip : {"NaN", "undefined", "Infinity", "[object"})
      EXPECT_FALSE(contains(main_, slip)) << main_;
  }

  const std::string& everything() const { return main_; }
  std::string card(const std::string& id) const {
    return between(main_, "id=\"" + id + "\"", "</section>");
  }
  std::string rows() const { return between(card("trials"), "<tbody>", "</tbody>"); }
  std::string first_row() const { return between(rows(), "<tr", "</tr>"); }

 private:
  os::TemporaryDirectory directory_;
  std::string main_;
};

TEST_F(Page, GivesTheVerdictOfABlockSweepAndOnlyTheChartsThatHaveSomethingToShow) {
  Result result = block_sweep();
  result.ties = {1};
  result.findings = {{.kind = "memory_bound", .message = "Move fewer bytes."}};
  result.warnings = {{"clock", "The clock moved."}};
  open({{result}});
  for (const char* part : {"Best: block 256", "2.00×", "99 µs to 101 µs", "+25.0%",
                           "As fast as the best: block 128.", "against the reference"}) {
    EXPECT_TRUE(contains(card("verdict"), part));
  }
  EXPECT_TRUE(contains(card("findings"), "Move fewer bytes."));
  EXPECT_TRUE(contains(card("findings"), "The clock moved."));
  EXPECT_EQ(get_count(card("block-chart"), "class=\"interval\""), 4);
  EXPECT_TRUE(contains(card("block-chart"), "block 1024: 100% occupancy"));
  EXPECT_EQ(get_count(rows(), "<tr"), 4);
  for (const char* id : {"heat-map", "parameters", "scaling", "gpus", "failures"})
    EXPECT_EQ(card(id), "");
}

TEST_F(Page, SaysToKeepABaselineThatTiesWithTheBest) {
  Result result = block_sweep();
  result.ties = {0};
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "Keep what you have: nothing measurably beats block 64"));
}

TEST_F(Page, SaysHowTheBestWasVerifiedAndKeepsABarredTrialOutOfTheChart) {
  Result result = block_sweep();
  result.trials[2].equivalence = Equivalence::proved;
  result.trials[1].timing = Timing{.microseconds = {50, 49, 51}};
  result.trials[1].unverified_reason = "a branch never ran";
  result.captured = CapturedKernelStats{.launches = 5};
  result.holds_for = {{.grid = {16, 1, 1}, .arguments = "n=1000", .launch_count = 3}};
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "Analysis of the code proves"));
  EXPECT_TRUE(contains(card("verdict"), "holds for 3 of 5 launches: grid 16, n=1000."));
  EXPECT_FALSE(contains(card("block-chart"), "block 128"));
  for (const char* part : {">unverified<", "a branch never ran"})
    EXPECT_TRUE(contains(rows().substr(rows().rfind("<tr")), part));
}

TEST_F(Page, SaysWhyTheBaselineStays) {
  Result result = block_sweep();
  result.best = 0;
  for (Trial& trial : result.trials) trial.unverified_reason = "a branch never ran";
  result.trials[0].unverified_reason.clear();
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "could not be verified, so the baseline stays: block 64"));
  result.trials.resize(1);
  result.occupancy_choice.reset();
  result.warnings = {{"nothing_to_tune", "The kernel has .reqntid."}};
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "nothing could be tuned"));
  EXPECT_TRUE(contains(card("verdict"), "The kernel has .reqntid."));
}

TEST_F(Page, MapsTwoDimensionalBlocksAndRanksTheParameters) {
  Result result = empty_result({"block_x", "block_y"});
  for (const std::int64_t x : {8, 16, 32}) {
    for (const std::int64_t y : {1, 4}) {
      result.trials.push_back(timed_trial({{"block_x", {x}}, {"block_y", {y}}}, {x, y, 1},
                                          static_cast<double>(x + (y == 1 ? 400 : 100))));
    }
  }
  fail(result.trials.back(), Status::wrong_output, "y[3] differs");
  result.best = 1;
  open({{result}});
  EXPECT_EQ(get_count(card("heat-map"), "class=\"cell "), 6);
  EXPECT_TRUE(contains(card("heat-map"), "block 32×4: wrong output"));
  EXPECT_TRUE(contains(card("failures"), "y[3] differs"));
  EXPECT_TRUE(contains(between(card("parameters"), "block_x", "</tr>"), "4.00×"));
  EXPECT_TRUE(contains(between(card("parameters"), "block_y", "</tr>"), "3.78×"));
  EXPECT_LT(card("parameters").find("block_x"), card("parameters").find("block_y"));
  result.trials[4].unverified_reason = "a branch never ran";
  open({{result}});
  EXPECT_EQ(get_count(card("heat-map"), "heat-failed"), 2);
  EXPECT_TRUE(contains(card("heat-map"), "? could not be verified."));
}

TEST_F(Page, ComparesGpusAndSizes) {
  Report report{{block_sweep(1000), block_sweep(2000), block_sweep(2000)}};
  Result& faster = report.results.back();
  faster.device.name = "Fast GPU";
  faster.trials[1].timing = Timing{.microseconds = {50, 49, 51}};
  faster.best = 1;
  open(report);
  EXPECT_TRUE(contains(everything(), "The best of Fast GPU takes +10.0% here."));
  EXPECT_TRUE(contains(everything(), "The best of Slow GPU takes 2.00× here."));
  EXPECT_EQ(get_count(card("gpu-chart"), "class=\"line\""), 2);
  EXPECT_TRUE(contains(card("scaling"), "n=1000, block 256: 100 µs"));
  EXPECT_TRUE(contains(card("scaling"), "n=2000, block 128: 50 µs"));
}

TEST_F(Page, SortsByNumberAndKeepsEmptyCellsLast) {
  Result result = block_sweep();
  fail(result.trials[1], Status::crashed, "illegal address");
  open({{result}}, "#sort=block&order=descending");
  EXPECT_TRUE(contains(first_row(), ">1024<"));
  EXPECT_TRUE(contains(card("trials"), "aria-sort=\"descending\"><button id=\"sort-block\""));
  open({{result}}, "#sort=time&order=descending");
  EXPECT_TRUE(contains(first_row(), ">200 µs<"));
  EXPECT_TRUE(contains(rows().substr(rows().rfind("<tr")), "illegal address"));
}

TEST_F(Page, IgnoresAnAddressThatNamesNothing) {
  open({{block_sweep()}}, "#result=9&sort=colour&page=-3");
  EXPECT_TRUE(contains(first_row(), ">256<"));
}

TEST_F(Page, KeepsHostileTextAsText) {
  const std::string hostile = "<!--<script></script><img onerror=alert(1)>\u2028\"\n  @report@";
  Result result = empty_result({hostile, "__proto__"});
  result.kernel = result.device.name = result.source = hostile;
  result.variables = {{hostile, {hostile}}};
  for (const std::string& value : {hostile, hostile + "2", hostile + "3"})
    result.trials.push_back(
        timed_trial({{hostile, {value}}, {"__proto__", {value}}}, {32, 1, 1}, 9));
  fail(result.trials[2], Status::compile_error, hostile + "\xff");
  result.best = 1;
  result.warnings = {{hostile, hostile}};
  open({.results = {result}, .error = hostile});
  const std::string shown =
      "&lt;!--&lt;script&gt;&lt;/script&gt;&lt;img onerror=alert(1)&gt;\u2028\"\n  @report@";
  EXPECT_TRUE(contains(everything(), "<h1>" + shown + "</h1>"));
  for (const char* id : {"error", "verdict", "findings", "parameters", "failures", "trials", "run"})
    EXPECT_TRUE(contains(card(id), shown)) << id;
}

TEST_F(Page, ShowsOccupancyAloneForAnAnalysis) {
  Result result = block_sweep();
  result.timed = false;
  result.best.reset();
  for (Trial& trial : result.trials) fail(trial, Status::legal, "");
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "4 of 4 legal. Nothing was timed."));
  EXPECT_TRUE(contains(card("block-chart"), "Occupancy against block size"));
  EXPECT_FALSE(contains(everything(), "µs"));
}

TEST_F(Page, ExplainsARunInWhichEverythingFailed) {
  Result result = block_sweep();
  result.best.reset();
  result.failure = "Nothing compiles.";
  for (Trial& trial : result.trials) fail(trial, Status::compile_error, "expected a ;");
  open({{result}});
  EXPECT_TRUE(contains(card("verdict"), "Nothing compiles."));
  EXPECT_EQ(get_count(card("failures"), "expected a ;"), 1);
  EXPECT_EQ(card("block-chart"), "");
}

TEST_F(Page, ShowsTheErrorOfACommandWithNoResults) {
  open({.error = "No GPU was found."});
  EXPECT_TRUE(contains(card("error"), "No GPU was found."));
}

TEST_F(Page, PagesAHundredThousandTrialsOfAnotherTunerAndClaimsNoMoreThanTheyHold) {
  RecordedRun run{.parameters = {{"tile"}}};
  for (std::uint32_t place = 0; place < 100'000; ++place) {
    run.parameters[0].values.push_back({std::int64_t{place} + 1});
    run.configurations.push_back({{place}, place + 1});
  }
  open({{import_external_result(run)}}, "#sort=parameter.tile&page=2000");
  EXPECT_TRUE(contains(card("verdict"), "Best: tile=1<"));
  EXPECT_TRUE(contains(card("trials"), "Page 2,000 of 2,000"));
  EXPECT_TRUE(contains(first_row(), ">99951<"));
  EXPECT_EQ(get_count(rows(), "<tr"), 50);
  for (const char* unknown : {"baseline", "interval", "Block", "Registers"})
    EXPECT_FALSE(contains(everything(), unknown));
}

TEST_F(Page, OffersHundredsOfResultsAndShowsTheChosenOne) {
  Report report;
  for (std::int64_t size = 1; size <= 300; ++size) report.results.push_back(block_sweep(size));
  open(report, "#result=123");
  EXPECT_EQ(get_count(everything(), "<option"), 300);
  EXPECT_TRUE(contains(everything(), "selected=\"\">n=123<"));
  EXPECT_EQ(get_count(everything(), "id=\"verdict\""), 1);
}

TEST(Html, ForbidsEveryRequestAndAnyScriptButItsOwn) {
  EXPECT_TRUE(contains(between(report_html({}), "Content-Security-Policy", ">"),
                       "default-src 'none'; script-src 'sha256-"));
}

}  // namespace
}  // namespace cutune
