// How the evidence for equivalence is stored, shown, merged and compared.
#include <gtest/gtest.h>

#include "formats/report_file.h"
#include "report/capture_summary.h"
#include "report/comparison.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/make_result.h"
#include "report/ranking.h"
#include "report/summary.h"
#include "report/t4.h"
#include "report/table.h"
#include "support/expect.h"
#include "support/files.h"
#include "tuning/shards.h"

namespace cutune::test {
namespace {

Report parse_report(const std::string& json) {
  const os::TemporaryDirectory directory;
  os::write_atomically(directory.path() / "report.json", json);
  return read_report(directory.path() / "report.json");
}

Trial make_unverified_trial(std::int64_t block_x, double microseconds) {
  Trial trial = make_trial(block_x, microseconds);
  trial.unverified_reason = "a branch never ran";
  return trial;
}

Result make_captured_result() {
  Result result = make_result(1000);
  result.captured = CapturedKernelStats{.kernel = "k", .launches = 20, .gpu_us = 1000, .share = 1};
  for (std::int64_t index = 1; index <= 5; ++index)
    result.holds_for.push_back({{1024, 1, 1}, {index, 1, 1}, "n=" + std::to_string(index), index});
  return result;
}

Result make_result_with_every_field() {
  Result result = make_captured_result();
  result.trials[1].equivalence = Equivalence::tested;
  result.trials[1].verified_range = {{{"n", make_integer(997)}}, {{"n", make_integer(1000)}}};
  result.trials.push_back(make_unverified_trial(64, 50));
  result.size_rules = {{"n > 1", "n < 9999"}, {"block_x", "1"}, "4 * n", {{"n", make_integer(4)}}};
  return result;
}

Report merge_slices(const std::vector<Result>& slices) {
  std::vector<std::pair<std::string, Report>> parts;
  for (const Result& slice : slices) {
    const Shard shard{static_cast<int>(parts.size()), static_cast<int>(slices.size()), 1, "hash"};
    parts.emplace_back("part.json", Report{.results = {slice}, .shard = shard});
  }
  return merge(parts);
}

TEST(Evidence, EveryFieldSurvivesReadingAndWriting) {
  const std::string json = report_json({{make_result_with_every_field()}});
  EXPECT_EQ(report_json(parse_report(json)), json);
  for (const char* part :
       {"\n      \"equivalence\": \"tested\"", R"("unverified": "a branch never ran")",
        R"("verified_range": {"min": {"n": 997}, "max": {"n": 1000}})",
        R"({"block": [1024, 1, 1], "grid": [5, 1, 1], "arguments": "n=5", "launches": 5})",
        R"("constraints": ["n > 1", "n < 9999"])", R"("block": ["block_x", "1"])",
        R"("shared_bytes": "4 * n")", R"("multiples": {"n": 4})"})
    EXPECT_TRUE(contains(json, part));
}

TEST(Evidence, AnOldResultHasNoEquivalenceAndAnUnverifiedRunHasNone) {
  Result result = make_result(1000);
  remove_evidence(result);
  EXPECT_FALSE(contains(report_json({{result}}), "equivalence"));
  result.verification = "none";
  result.size_rules.emplace();
  EXPECT_TRUE(
      contains(report_json(parse_report(report_json({{result}}))), R"("equivalence": "none")"));
}

TEST(Evidence, InvalidValuesAreRejected) {
  const std::string json = report_json({{make_result_with_every_field()}});
  for (const auto& [valid, invalid, message] : std::vector<std::array<std::string, 3>>{
           {R"("tested", "verified_range")", R"("guessed", "verified_range")",
            "proved, tested or none"},
           {R"({"n": 4})", R"({"n": 0})", "'multiples.n' must be from 1"},
           {R"("n < 9999")", "9999", "a list of strings"},
           {R"("block_x", "1")", R"("1", "1", "1", "1")", "at most 3 expressions"}}) {
    std::string edited = json;
    edited.replace(edited.find(valid), valid.size(), invalid);
    EXPECT_TRUE(contains(get_error_message([&] { parse_report(edited); }), message));
  }
}

TEST(Evidence, AFasterUnverifiedTrialRanksLastAndShowsItsReason) {
  const Result result = make_result_with_every_field();
  EXPECT_EQ(rank_trials(result), (std::vector<std::size_t>{1, 0, 2}));
  const std::vector<std::string> last_row = ranked_cells(result, true).rows.back();
  EXPECT_EQ(last_row.back(), "unverified");
  EXPECT_EQ(last_row[last_row.size() - 2], "") << "the speed bar";
  const std::string table = result_table(result, false);
  EXPECT_TRUE(contains(table, "1 unverified:\n  block 64: a branch never ran"));
  EXPECT_TRUE(contains(
      table, "tested, not proved, to compute what the baseline does, from n=997 to n=1000."));
  EXPECT_TRUE(contains(report_csv({{result}}), ",1,0,0,,,tested,\n"));
  EXPECT_TRUE(contains(report_csv({{result}}), ",0,0,0,,,,a branch never ran\n"));
  EXPECT_EQ(parse_report(report_t4({{result}})).results[0].best, 0);
  EXPECT_TRUE(contains(report_t4({{result}}), R"("invalidity": "correctness")"));
}

TEST(Evidence, TheVerdictSaysWhyTheBaselineStays) {
  Result result = make_captured_result();
  result.best = 0;
  const auto expect_in_summaries = [&](const std::string& part) {
    EXPECT_TRUE(contains(format_summary(result), part));
    EXPECT_TRUE(contains(savings_table({{result}}), part));
  };
  result.trials[1] = make_unverified_trial(128, 300);
  expect_in_summaries("what you have");
  result.trials[1] = make_unverified_trial(128, 100);
  expect_in_summaries("the faster launches could not be verified");
  result.trials[1] = make_trial(128, 100);
  result.trials[1].size_limit = "fails at n=997";
  expect_in_summaries("the faster launches could not be verified");
  result.trials[1] = {.parameters = {{"block_x", make_integer(128)}},
                      .status = Status::launch_error};
  expect_in_summaries("nothing could be tuned");
  result.warnings = {{"nothing_to_tune", "The kernel has .reqntid."}};
  expect_in_summaries("The kernel has .reqntid.");
}

TEST(Evidence, CaptureAdviceNamesTheMostFrequentLaunchesThatItHoldsFor) {
  const Result result = make_captured_result();
  for (const std::string& text : {format_summary(result), savings_table({{result}})}) {
    EXPECT_TRUE(contains(
        text, "holds for 15 of 20 launches: grid 5, n=5; grid 4, n=4; grid 3, n=3; 2 more."));
    EXPECT_TRUE(contains(text, "verified on the captured input"));
    EXPECT_FALSE(contains(text, "input only"));
  }
}

TEST(Evidence, MergeKeepsTheEvidenceAndDropsWarningsThatTheWholeSpaceRefutes) {
  Result idle = make_result(1000);
  idle.trials.pop_back();
  idle.best = 0;
  idle.warnings = {{"nothing_to_tune", "a"}};
  Result is_ineligible = idle;
  is_ineligible.trials.push_back(make_unverified_trial(64, 150));
  is_ineligible.warnings = {{"unverified_faster", "b"}};
  Result merged = merge_slices({idle, is_ineligible, make_captured_result()}).results.at(0);
  EXPECT_EQ(merged.holds_for.size(), 5);
  EXPECT_EQ(get_rules(merged).multiples.size(), 1);
  EXPECT_EQ(merged.trials.at(1).equivalence, Equivalence::proved);
  EXPECT_EQ(merged.trials.at(2).unverified_reason, "a branch never ran");
  EXPECT_TRUE(merged.warnings.empty());
  EXPECT_EQ(merge_slices({idle, is_ineligible}).results.at(0).warnings.at(0).kind,
            "unverified_faster");
}

TEST(Evidence, MergeDoesNotLendOneSliceTheEvidenceOfAnother) {
  Result other = make_result(1000, 64);
  other.second_size_variables.reset();
  EXPECT_EQ(merge_slices({make_result(1000), other}).results.at(0).trials.at(2).equivalence,
            Equivalence::tested);
  remove_evidence(other);
  EXPECT_TRUE(contains(get_error_message([&] { merge_slices({make_result(1000), other}); }),
                       "only some parts of k record 'equivalence'"));
}

TEST(Evidence, CompareRecommendsOnlyAConfigurationThatIsVerifiedOnEveryInput) {
  Result first = make_result(1000, 128);
  first.trials.push_back(make_trial(256, 110, Equivalence::tested));
  Result second = make_result(1000, 64);
  second.trials.push_back(make_unverified_trial(128, 90));
  second.trials.push_back(make_trial(256, 110));
  std::vector<ReportFile> files{{"a.json", {{first}}}, {"b.json", {{second}}}};
  const std::string table = comparison_table(compare(files), std::nullopt);
  EXPECT_TRUE(contains(table, "Best worst case: block 1024, at most 2.00"));
  EXPECT_TRUE(contains(table, "Not verified on input 1: block 256, at most 1.10"));
  EXPECT_TRUE(contains(table, "unverified there"));
  EXPECT_TRUE(contains(comparison_json(compare(files), std::nullopt), R"("unverified_on": [1])"));
  files[1].report.results[0].trials[3].equivalence = Equivalence::tested;
  const std::string verified_table = comparison_table(compare(files), std::nullopt);
  EXPECT_TRUE(contains(verified_table, "Best worst case: block 256"));
  EXPECT_FALSE(contains(verified_table, "Not verified"));
}

}  // namespace
}  // namespace cutune::test
