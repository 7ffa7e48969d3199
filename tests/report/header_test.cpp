#include "report/header.h"

#include <gtest/gtest.h>

#include "report/compile_cpp.h"
#include "report/make_result.h"

namespace cutune::test {
namespace {

/// The diagnostics for `assertions`, which follow the header of `results`.
std::string check_header(const std::vector<Result>& results, const std::string& assertions) {
  std::string header = report_header({results});
  const std::string pragma = "#pragma once";
  header.erase(header.find(pragma), pragma.size());
  return compile_cpp(header + R"(
    using namespace cutune_tuned::k;
    constexpr bool gives(Size size, Basis basis, unsigned block_x, const char* gpu = "GPU") {
      return lookup(gpu, size).basis == basis && lookup(gpu, size).block.x == block_x;
    })" + assertions);
}

TEST(Header, NoLaunchBreaksAConstraintOnTheBlock) {
  Result result = make_result({{"cols", make_integer(128)}, {"rows", make_integer(65536)}});
  get_rules(result).constraints = {"block_x >= cols"};
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({128, 65536}, Basis::measured, 128));
    static_assert(gives({100, 4096}, Basis::nearby, 128));
    static_assert(gives({200, 65536}, Basis::baseline, 1024));
    static_assert(gives({512, 65536}, Basis::baseline, 1024, "Other"));
    static_assert(gives({1025, 65536}, Basis::none, 0));
    static_assert(gives({1025, 65536}, Basis::none, 0, "Other"));)"),
            "");
}

TEST(Header, NoLaunchBreaksAConstraintOnAParameter) {
  Result result = make_result({{"n", make_integer(1 << 22)}, {"step_count", make_integer(256)}});
  result.parameter_names.emplace_back("UNROLL");
  result.trials[0].parameters["UNROLL"] = make_integer(1);
  result.trials[1].parameters["UNROLL"] = make_integer(16);
  get_rules(result).constraints = {"step_count % UNROLL == 0"};
  const std::string baseline_cases = R"(
    static_assert(lookup("GPU", {1 << 22, 256}).parameters.UNROLL == 16);
    static_assert(lookup("GPU", {1 << 22, 250}).parameters.UNROLL == 1);
    static_assert(lookup("GPU", {1 << 22, 10}).parameters.UNROLL == 1);)";
  EXPECT_EQ(check_header({result},
                         baseline_cases + "static_assert(gives({99, 32}, Basis::nearby, 128));"),
            "");
  get_rules(result).multiples.erase("step_count");
  EXPECT_EQ(check_header({result}, baseline_cases + R"(
    static_assert(gives({99, 256}, Basis::nearby, 128));
    static_assert(gives({99, 32}, Basis::baseline, 1024));)"),
            "");
}

TEST(Header, ATestedLaunchServesAlignedSizesInItsRangeAndThenTheNextNearestDoes) {
  Result tested = make_result(1000, 64);
  tested.trials[1].equivalence = Equivalence::tested;
  tested.trials[1].verified_range = {{{"n", make_integer(500)}}, {{"n", make_integer(1000)}}};
  Result proved = make_result(100000, 256);
  for (Result* result : {&tested, &proved}) get_rules(*result).multiples["n"] = make_integer(4);
  EXPECT_EQ(check_header({tested, proved}, R"(
    static_assert(gives({500}, Basis::nearby, 64));
    static_assert(gives({496}, Basis::nearby, 256));
    static_assert(gives({1004}, Basis::nearby, 256));
    static_assert(gives({998}, Basis::baseline, 1024));
    static_assert(gives({0}, Basis::baseline, 1024));)"),
            "");
}

TEST(Header, ALaunchWithoutEvidenceForOtherSizesServesOnlyItsOwn) {
  std::vector<Result> results;
  for (std::int64_t index = 1; index <= 8; ++index)
    results.push_back(make_result(1000 * index, 32 * index));
  results[0].second_size_variables.reset();
  results[1].trials[1].equivalence = Equivalence::tested;
  results[2].trials[1].size_limit = "only where n > 5";
  results[3].interrupted = true;
  get_rules(results[4]).constraints = {"log2(n) < 40"};
  // The launches of the last three results are faulty at another size.
  for (std::size_t index = 5; index < 8; ++index)
    results[0].trials.push_back(results[index].trials[1]);
  results[0].trials[2].status = Status::wrong_output;
  results[0].trials[3].size_limit = "fails at n=997";
  results[0].trials[4].unverified_reason = "a branch never ran";
  EXPECT_EQ(check_header(results, R"(
    constexpr bool serves_only_measured_sizes() {
      for (unsigned index = 1; index <= 8; ++index) {
        if (!gives({1000 * index}, Basis::measured, 32 * index)) return false;
        if (!gives({1000 * index + 1}, Basis::baseline, 1024)) return false;
      }
      return true;
    }
    static_assert(serves_only_measured_sizes());)"),
            "");
}

TEST(Header, AnUnexaminedLaunchIsNoEntryThoughItWouldServeTwoSizes) {
  std::vector<Result> results{make_result(1000, 64), make_result(2000, 256)};
  for (Result& result : results) result.trials.push_back(make_trial(128, 101));
  EXPECT_EQ(check_header(results, "static_assert(gives({1000}, Basis::measured, 64));"), "");
  EXPECT_NE(check_header(results, "static_assert(gives({1000}, Basis::measured, 128));"), "");
  for (Result& result : results) result.trials[2].equivalence = Equivalence::tested;
  EXPECT_EQ(check_header(results, "static_assert(gives({1000}, Basis::measured, 128));"), "");
}

TEST(Header, TheBlockAndSharedBytesFollowTheSizeWithinTheLimits) {
  Result result = make_result(100);
  result.parameter_names = {"WARPS"};
  result.trials[0].parameters = {{"WARPS", make_integer(8)}};
  result.trials[1].parameters = {{"WARPS", make_integer(1)}};
  get_rules(result).block = {"ceil_div(n, warp_size) * 32", "WARPS"};
  get_rules(result).shared_bytes = "block_x * block_y * n / 2";
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({200}, Basis::nearby, 224));
    static_assert(lookup("GPU", {200}).shared_bytes == 22400);
    static_assert(gives({1000}, Basis::none, 0));
    static_assert(gives({50}, Basis::baseline, 64, "Other"));
    static_assert(lookup("Other", {50}).shared_bytes == 12800);
    static_assert(gives({200}, Basis::none, 0, "Other"));)"),
            "");
}

TEST(Header, OnAnotherGpuTheBaselineMustSatisfyTheConstraintsForEveryArchitecture) {
  Result result = make_result(100);
  result.second_size_variables.reset();
  get_rules(result).constraints = {"n <= max_shared_bytes_per_block"};
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({100000}, Basis::baseline, 1024));
    static_assert(gives({100000}, Basis::none, 0, "Other"));
    static_assert(gives({60000}, Basis::baseline, 1024, "Other"));)"),
            "");
}

TEST(Header, ABaselineThatBreaksAConstraintIsNoEntryEvenAsTheBest) {
  Result result = make_result(100);
  result.trials[0] = make_trial(1024, 50, Equivalence::tested);
  result.best = 0;
  get_rules(result).constraints = {"block_x <= 512"};
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({100}, Basis::measured, 128));
    static_assert(gives({100}, Basis::none, 0, "Other"));)"),
            "");
}

TEST(Header, AnOldReportServesOnlyItsSizesAndAnUnverifiedRunOnlyTheBaseline) {
  Result result = make_result(100);
  remove_evidence(result);
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({100}, Basis::measured, 128));
    static_assert(gives({100}, Basis::baseline, 1024, "Other"));
    static_assert(gives({101}, Basis::none, 0));)"),
            "");
  result.verification = "none";
  result.size_rules.emplace();
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({100}, Basis::baseline, 1024));
    static_assert(gives({101}, Basis::baseline, 1024));)"),
            "");
}

TEST(Header, StringsAndFloatsInVariablesAndConstraintsStayData) {
  Result result = make_result(
      {{"int", make_integer(100)}, {"mode", {std::string("\"*/\n")}}, {"scale", {0.5}}});
  get_rules(result).multiples = {{"int", make_integer(1)}};
  get_rules(result).constraints = {"mode != 'injected();' and int * scale < 100"};
  EXPECT_EQ(report_header({{result}}).find("injected"), std::string::npos);
  EXPECT_EQ(check_header({result}, R"(
    static_assert(gives({199, "\"*/\n", 0.5}, Basis::nearby, 128));
    static_assert(gives({199, "\"*/\n", 0.25}, Basis::baseline, 1024));
    static_assert(gives({200, "\"*/\n", 0.5}, Basis::none, 0));
    static_assert(gives({100, "injected();", 0.5}, Basis::none, 0));)"),
            "");
}

}  // namespace
}  // namespace cutune::test
