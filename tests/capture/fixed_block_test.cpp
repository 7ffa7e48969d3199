// Kernels that another block could hang. These tests must never be repeated on a GPU.
#include "capture/replay.h"
#include "support/process.h"

namespace cutune::test {
namespace {

class FixedBlock : public Replay {
 protected:
  Kernel make_kernel(const std::string& symbol = "k") const {
    return kernel(symbol, {384, 1, 1}, {64, 1, 1});
  }

  void expect_only_its_own_launch(const std::string& reason) const {
    std::filesystem::remove(path("worker.log"));
    const Outcome outcome = cutune({"--kernel", "caps", "--param", "block_x=32,128"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "nothing could be tuned"));
    EXPECT_FALSE(contains(outcome.out, "eep what you have"));
    const Json result = run("tune").result();
    EXPECT_EQ(result["trials"].size(), 1U);
    EXPECT_TRUE(contains(result["warnings"].dump(), reason));
    std::istringstream log(read("worker.log"));
    std::set<std::string> blocks;
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with("block")) blocks.insert(line);
    }
    EXPECT_EQ(blocks, std::set<std::string>{"block 384"});
  }
};

TEST_F(FixedBlock, AClusterLaunchKeepsItsBlock) {
  Kernel by_attribute = make_kernel();
  by_attribute.recording->shape.cluster = {2, 1, 1};
  Kernel by_declaration = make_kernel();
  by_declaration.recording->resources.required_cluster = {4, 1, 1};
  Kernel only_later = make_kernel();
  only_later.distinct_launches = {{.shape = {.cluster = {2, 1, 1}}}};
  for (const Kernel& each : {by_attribute, by_declaration, only_later}) {
    save({each});
    expect_only_its_own_launch("it is launched in clusters");
  }
}

TEST_F(FixedBlock, ALibrarysKernelKeepsItsBlock) {
  Kernel by_file = make_kernel("gemv2T_kernel");
  by_file.recording->library = "libcublasLt.so.13";
  for (const Kernel& each :
       {by_file, make_kernel("nvjet_sm90_tst_128x8"), make_kernel("_ZN3cub6detail6reduceEPffii"),
        make_kernel("_ZN2at6native6kernelEPffii")}) {
    save({each});
    expect_only_its_own_launch("it is a library's kernel");
  }
}

TEST_F(FixedBlock, AKernelWithARequiredBlockKeepsIt) {
  save({make_kernel()});
  write("k.ptx",
        ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k() .reqntid 384 { ret; }");
  ASSERT_EQ(
      os::run({"ptxas", "-arch=sm_90", path("k.ptx"), "-o", path("caps/data/code")}).exit_code, 0);
  expect_only_its_own_launch(".reqntid");
}

TEST_F(FixedBlock, AKernelWithSharedMemoryAndNoPtxKeepsItsBlock) {
  Kernel shared = make_kernel();
  shared.recording->resources.static_shared_bytes = 128;
  save({shared});
  expect_only_its_own_launch("holds no PTX");
}

}  // namespace
}  // namespace cutune::test
