#include "gpu/gpu.h"

namespace cutune::test {
namespace {

using Plugins = Gpu;

TEST_F(Plugins, EveryBundledPluginIsRightInEveryLaunchTried) {
  const Json plugins = cutune({"list", "--json"}).json()["plugins"];
  ASSERT_GE(plugins.size(), 11);
  for (const Json& plugin : plugins) {
    const Outcome outcome = cutune({"--kernel", plugin["name"], "--budget", "16", "--json"});
    const Json result = outcome.result();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(result["verification"], "reference") << plugin["name"];
    EXPECT_EQ(count_status(result, "ok") + count_status(result, "illegal"), result["trials"].size())
        << plugin["name"];
    EXPECT_TRUE(result["best"].contains("gb_per_s") || result["best"].contains("gflop_per_s") ||
                result["best"].contains("run"))
        << plugin["name"];
    EXPECT_FALSE(has_warning(result, "one_size_only")) << plugin["name"];
  }
}

TEST_F(Plugins, ASweepOnAllGpusResumesAndItsShardsMerge) {
  for (const char* plugin : {"saxpy", "spmv"}) {
    const Json first = cutune({plugin, "--device", "all", "--json"}).result();
    const Json again = cutune({plugin, "--device", "all", "--resume", "--json"}).result();
    EXPECT_EQ(again["best"]["resumed"], true) << plugin;
    for (const char* key : {"time_us", "block", "grid", "occupancy"})
      EXPECT_EQ(again["best"][key], first["best"][key]) << key;
  }
  cutune({"saxpy", "--shard", "0/2", "-o", "a.json"});
  cutune({"saxpy", "--shard", "1/2", "-o", "b.json"});
  EXPECT_EQ(count_status(cutune({"merge", "a.json", "b.json", "--json"}).result(), "ok"), 32);
}

TEST_F(Plugins, TheTableOfArchitecturesAgreesWithTheDeviceAndItsOccupancyApi) {
  std::string architecture = "sm_" + device()["compute_capability"].get<std::string>();
  std::erase(architecture, '.');
  const std::string source = R"(
      __global__ void k(float* out, int n) {
        __shared__ float s[1500];
        float v[VALUES];
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        for (int j = 0; j < VALUES; ++j) v[j] = s[(i + j) % 1500] = 1;
        __syncthreads();
        for (int r = 0; r < n % 3; ++r) for (int j = 0; j < VALUES; ++j) v[j] += v[(j + 1) % VALUES] * s[i % 1500];
        if (i < n) out[i] = v[0] + v[VALUES / 2] < -1;
      })";
  const std::string job = R"("variables": {"n": 4096}, "threads": ["n"], "shared_bytes": "EXTRA",
                             "parameters": {"VALUES": [2, 90], "EXTRA": [0, 22000, 55000]})";
  const Json live = run_job("tune", source, job, {"--no-verify"}).result();
  const Json table =
      run_job("analyze", source, job,
              {"--arch", architecture, "--sm-count", device()["limits"]["sm_count"].dump()})
          .result();
  EXPECT_EQ(table["device"]["limits"], live["device"]["limits"]);
  EXPECT_EQ(count_status(live, "ok"), count_status(table, "legal"));
  EXPECT_GT(count_status(live, "illegal"), 0);
  for (const Json& trial : live["trials"]) {
    const std::string parameters = trial["parameters"].dump();
    EXPECT_EQ(trial_with(table, parameters.substr(1, parameters.size() - 2))["occupancy"],
              trial["occupancy"])
        << parameters;
  }
}

}  // namespace
}  // namespace cutune::test
