#include "support/project.h"

namespace cutune::test {
namespace {

class T1 : public Project {
 protected:
  Outcome run(const std::string& command, const std::string& kernel,
              const std::string& rest = "") const {
    write("k.cu", "__global__ void k(float* out, int n) { out[0] = n; }");
    write("t1.json", R"j({"General": {"Unknown": true}, "BenchmarkConfig": {"LIMIT": 256},
        "configurationSpace": {
          "TuningParameters": [
            {"Name": "block_size_x", "Values": "[1, 2] + list(range(32, 128+1, 32))", "Default": 64},
            {"name": "tile", "values": [1, 2, 4], "Default": 8},
            {"Name": "unroll", "Values": "[2**i for i in range(2)]", "Default": 2}],
          "Conditions": [{"Expression": "32 <= block_size_x * tile <= LIMIT", "Parameters": ["nonsense"]},
                         {"Expression": "tile % unroll == 0"}]},
        "KernelSpecification": {"KernelName": "k", "KernelFile": "k.cu", "LocalSize": {"X": "block_size_x"}, )j" +
                         kernel + "}" + rest + "}");
    return cutune({command, "t1.json", "--json"});
  }
};

constexpr const char* arguments = R"j("Arguments": [
    {"Type": "float", "MemoryType": "Vector", "Size": "1000 + max(tile)", "FillType": "Random", "FillValue": 2.0},
    {"Type": "int32", "MemoryType": "Scalar", "FillValue": 5}])j";

TEST_F(T1, KernelTunersGridIsTheProblemOverItsDivisorsWhateverGlobalSizeSays) {
  const Json result =
      run("analyze", std::string(R"("ProblemSize": [1000, 7], "GridDivX": ["block_size_x", "tile"],
      "GlobalSize": {"X": "1"}, )") +
                         arguments)
          .result();
  EXPECT_EQ(count_status(result, "legal"), 16);
  EXPECT_EQ(trial_with(result, R"("block_size_x": 32, "tile": 4, "unroll": 1)")["grid"],
            Json({8, 7, 1}));
}

TEST_F(T1, KttsGlobalSizeIsBlocksForCudaAndThreadsForOpenCl) {
  for (const auto& [unit, blocks] : {std::pair{"CUDA", 640}, {"OpenCL", 10}}) {
    const Json result =
        run("analyze", fmt::format(R"("GlobalSizeType": "{}", "GlobalSize": {{"X": "640"}},
        "CompilerOptions": [""], "SharedMemory": "4 * tile", {})",
                                   unit, arguments))
            .result();
    const Json trial = trial_with(result, R"("block_size_x": 64, "tile": 2, "unroll": 1)");
    EXPECT_EQ(trial["grid"][0], blocks);
    EXPECT_EQ(trial["shared_bytes"]["dynamic"], 8);
  }
}

TEST_F(T1, DefaultsThatAreNotValidGiveWayToTheNearestThatAre) {
  const Json baseline =
      run("analyze", std::string(R"("GlobalSize": {"X": "1"}, )") + arguments).result()["baseline"];
  EXPECT_EQ(baseline["status"], "legal");
  EXPECT_EQ(baseline["parameters"]["block_size_x"], 64);
  EXPECT_EQ(baseline["parameters"]["tile"].get<int>() % baseline["parameters"]["unroll"].get<int>(),
            0);
}

TEST_F(T1, ABudgetMayBeOneObjectOrAList) {
  const std::string kernel = std::string(R"("GlobalSize": {"X": "1"}, )") + arguments;
  EXPECT_EQ(
      run("analyze", kernel, R"(, "Budget": {"Type": "ConfigurationCount", "BudgetValue": 5})")
          .result()["trials"]
          .size(),
      5);
  EXPECT_EQ(run("analyze", kernel,
                R"(, "Budget": [{"Type": "ConfigurationFraction", "BudgetValue": 0.5}])")
                .result()["trials"]
                .size(),
            8);
}

TEST_F(T1, AFileThatCannotRunNamesTheCauseAndIsStillCounted) {
  const std::string opencl = R"("Language": "OpenCL")";
  EXPECT_EQ(run("space", opencl).json(), Json({{"cartesian", 36}, {"valid", 16}}));
  EXPECT_TRUE(contains(run("analyze", opencl).err, "written in OpenCL"));
  EXPECT_TRUE(contains(run("analyze", R"("GlobalSize": {"X": "1"}, "Arguments": [])").err,
                       "has 0 arguments, but the kernel takes 2"));
}

}  // namespace
}  // namespace cutune::test
