#include <set>

#include "gpu/gpu.h"

namespace cutune::test {
namespace {

class Search : public Gpu {
 protected:
  /// Its time is least where a is 17 and b is 5.
  Json search(const Words& flags) const {
    return tune("__global__ void k(int* out, int ns) { spin(ns); out[INDEX] = -1; }",
                R"j("threads": [32], "block": [32], "variables": {"least": 20000},
                    "parameters": {"a": "range(40)", "b": "range(40)"},
                    "arguments": [{}, {"value": "least + 2000 * abs(a - 17) + 3001 * abs(b - 5)"}])j",
                flags)
        .result();
  }

  static std::set<Json> tried_by(const Json& result) {
    std::set<Json> all;
    for (const Json& trial : result["trials"]) all.insert(trial["parameters"]);
    return all;
  }
};

TEST_F(Search, ARandomSearchSpendsItsBudgetOnWhatItsSeedPicks) {
  const auto with_seed = [&](const char* seed) {
    return tried_by(search({"--strategy", "random", "--budget", "20", "--seed", seed}));
  };
  const std::set<Json> first = with_seed("1");
  EXPECT_EQ(first.size(), 20U);
  EXPECT_EQ(with_seed("1"), first);
  EXPECT_NE(with_seed("2"), first);
}

TEST_F(Search, AWarmStartFromAnotherSizeFindsTheBestInAFewTrials) {
  const Json earlier = search({"--strategy", "model", "--budget", "120", "-o", "earlier.json"});
  EXPECT_LT(median_us(earlier["best"]), 24);
  const Json result =
      search({"--set", "least=40000", "--budget", "6", "--warm-start", "earlier.json"});
  EXPECT_EQ(result["trials"].size(), 6U);
  EXPECT_LT(median_us(result["best"]), 44);
}

TEST_F(Search, ATimeLimitEndsTheSearchOfASpaceTooLargeToList) {
  const Json result = search({"--param", "c=range(1000),d=range(1000),e=range(1000)", "--where",
                              "(a + c) % 7 == 0 and d % 50 == e % 50", "--time-limit", "1s"});
  EXPECT_EQ(result["strategy"], "model");
  EXPECT_EQ(result["whole_space"], false);
  EXPECT_LT(median_us(result["best"]), median_us(result["baseline"]));
}

}  // namespace
}  // namespace cutune::test
