#include "support/project.h"

namespace cutune::test {
namespace {

class SourceBaseline : public Project {
 protected:
  static std::string make_source(const std::string& declarations) {
    return declarations + "\n__global__ void k(float* out, int n) { out[0] = n * TILE; }\n";
  }

  Json analyze_source(const std::string& declarations, Words flags) const {
    write("k.cu", make_source(declarations));
    flags.insert(flags.begin(),
                 {"analyze", "k.cu", "--arch", "sm_90", "--set", "n=4096", "--json"});
    return cutune(flags).result();
  }
};

TEST_F(SourceBaseline, IsTheSourcesOwnValueAndIsListedAsAssumed) {
  const Json result = analyze_source("constexpr int TILE = 8;", {"--param", "TILE=1,8"});
  EXPECT_EQ(result["baseline"]["parameters"]["TILE"], 8);
  EXPECT_TRUE(contains(result["assumptions"].dump(), "the source's own TILE=8"));
  EXPECT_TRUE(contains(result["assumptions"].dump(), "block_x=256"));
}

TEST_F(SourceBaseline, NeedNotBeListedAndSetsTheBlock) {
  const Json result =
      analyze_source("#define TILE (3 * 32)", {"--param", "TILE=64,128", "--block", "TILE"});
  EXPECT_EQ(result["baseline"]["block"][0], 96);
  EXPECT_EQ(result["trials"].size(), 3);
}

TEST_F(SourceBaseline, HasTheSpellingOfAnEqualListedValue) {
  const Json result =
      analyze_source("#define TILE 0.50f", {"--param", "TILE=0.25f,0.5f", "--block", "64"});
  EXPECT_EQ(result["baseline"]["parameters"]["TILE"], "0.5f");
  EXPECT_EQ(result["trials"].size(), 2);
}

TEST_F(SourceBaseline, YieldsToFlags) {
  const auto get_baseline = [&](const std::string& flag, const std::string& value) {
    return analyze_source("#ifndef TILE\n#define TILE 8\n#endif",
                          {"--param", "TILE=1,2,4", flag, value})["baseline"]["parameters"]["TILE"];
  };
  EXPECT_EQ(get_baseline("--baseline", "TILE=2"), 2);
  EXPECT_EQ(get_baseline("-D", "TILE=4"), 4);
  EXPECT_EQ(get_baseline("--baseline", "block_x=64"), 8);
}

TEST_F(SourceBaseline, IsTheFirstValueWhereTheSourcesIsUndetermined) {
  for (const char* declarations :
       {"#if __CUDA_ARCH__ >= 900\n#define TILE 4\n#else\n#define TILE 8\n#endif",
        "constexpr __device__ int get_tile() { return 4; }\nconstexpr int TILE = get_tile();"}) {
    const Json result = analyze_source(declarations, {"--param", "TILE=2,4"});
    EXPECT_EQ(result["baseline"]["parameters"]["TILE"], 2);
    EXPECT_TRUE(contains(result["assumptions"].dump(), "the first value of TILE"));
    EXPECT_TRUE(contains(result["assumptions"].dump(), "k.cu:2 cannot be determined"));
  }
}

TEST_F(SourceBaseline, CompletesAJobFilesWhoseSpaceNeedsNoSource) {
  write("job.json", R"({"source": "k.cu", "variables": {"n": 64}, "threads": ["n"],
    "parameters": {"TILE": [1, 2], "block_x": [32, 64]}, "baseline": {"block_x": 32}})");
  EXPECT_EQ(cutune({"space", "job.json", "--json"}).json()["valid"], 4);
  write("k.cu", make_source("enum { TILE = 2 };"));
  const Json result = cutune({"analyze", "job.json", "--arch", "sm_90", "--json"}).result();
  EXPECT_EQ(result["baseline"]["parameters"], Json({{"TILE", 2}, {"block_x", 32}}));
}

}  // namespace
}  // namespace cutune::test
