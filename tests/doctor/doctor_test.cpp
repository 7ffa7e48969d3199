#include "api/doctor.h"
#include "compiler/driver/toolkit.h"
#include "doctor/check_of.h"

namespace cutune::test {
namespace {

/// A whole installation, but with the scripted worker.
class Doctor : public Project {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell(R"sh(set -e; build=$(dirname "$0"); mkdir own; cp "$0" own
        ln -s "$build"/{cutune-compiler,cutune-inspect,cutune-worker.fatbin,kernels} own
        ln -s "$build/libcutune-capture.so" "$build/tests/scripted/cutune-worker" own
        mkdir driver; ln -s "$1" driver/libcuda.so.1)sh",
                    {CUTUNE_DRIVER_LIBRARY})
                  .err,
              "");
    environment["LD_LIBRARY_PATH"] = path("driver");
  }

  Outcome examine() const { return shell("own/cutune doctor --json"); }

  /// A toolkit of that CUDA_VERSION, whose nvcc is this script.
  void use_toolkit(int version, const std::string& nvcc) {
    write("toolkit/include/cuda.h", fmt::format("#define CUDA_VERSION {}\n", version));
    write("toolkit/bin/nvcc", "#!/bin/sh\n" + nvcc);
    shell("chmod +x toolkit/bin/nvcc; touch toolkit/bin/ptxas");
    environment["CUDA_HOME"] = path("toolkit");
  }
};

TEST_F(Doctor, ASoundMachineIsReady) {
  const Outcome outcome = shell("own/cutune doctor");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_TRUE(contains(outcome.out, "ok  GPU 0         Scripted GPU, sm_90"));
  EXPECT_TRUE(contains(outcome.out, "ok  capture"));
  EXPECT_TRUE(contains(outcome.out, "\nReady to tune.\n"));
  EXPECT_FALSE(contains(outcome.out, "warning"));
}

TEST_F(Doctor, WithNoGpuItExitsThreeAndStillChecksTheRest) {
  environment["SCRIPTED_GPU"] = "none";
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_TRUE(contains(find_check(outcome, "driver"), "failed: no usable GPU"));
  EXPECT_TRUE(contains(find_check(outcome, "driver"), "nvidia-smi"));
  EXPECT_TRUE(contains(find_check(outcome, "toolkit"), "ok: CUDA"));
  EXPECT_EQ(outcome.json()["error"]["message"], "no usable GPU: there is none");
}

TEST_F(Doctor, ABusyGpuIsAWarning) {
  environment["SCRIPTED_GPU"] = "shared";
  environment["SCRIPTED_MORE_GPUS"] = "t";
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_TRUE(contains(find_check(outcome, "GPU 0"), "warning: Scripted GPU"));
  EXPECT_TRUE(contains(find_check(outcome, "GPU 1"), "Another process took 50%"));
}

TEST_F(Doctor, AMissingOrOldToolkitExitsThree) {
  environment["CUDA_HOME"] = path("nowhere");
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_TRUE(contains(find_check(outcome, "toolkit"), "failed: there is no CUDA Toolkit at"));
  EXPECT_TRUE(contains(find_check(outcome, "GPU 0"), "ok: "));
  use_toolkit(12040, "echo sm_90");
  EXPECT_TRUE(contains(find_check(examine(), "toolkit"), "failed: CUDA 12.4"));
}

TEST_F(Doctor, AToolkitThatSuitsNeitherTheBuildTheHostCompilerNorTheGpu) {
  use_toolkit(99000, R"([ "$1" = --list-gpu-code ] && echo sm_200 && exit
      echo 'host_config.h:1: error: unsupported GNU version'; exit 1)");
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_TRUE(contains(find_check(outcome, "toolkit"), "but cutune was built with"));
  EXPECT_TRUE(contains(find_check(outcome, "nvcc"), "unsupported GNU version"));
  EXPECT_TRUE(contains(find_check(outcome, "GPU 0"), "CUDA 99.0 does not compile for it"));
}

TEST_F(Doctor, ACaptureLibraryThatDoesNotLoadIsAWarningThatNamesTheCause) {
  shell("rm driver/libcuda.so.1; touch driver/libcuda.so.1");
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_TRUE(contains(find_check(outcome, "capture"), "warning: cannot load"));
  EXPECT_TRUE(contains(find_check(outcome, "capture"), "Install NVIDIA's driver"));

  shell("rm own/libcutune-capture.so; touch own/libcutune-capture.so");
  EXPECT_TRUE(contains(find_check(examine(), "capture"), "Install cutune again"));

  use_toolkit(13000, "echo sm_90");
  write("toolkit/lib64/" + compile::Toolkit().cupti().filename().string(), "");
  EXPECT_TRUE(contains(find_check(examine(), "capture"), "Install CUPTI"));
}

TEST_F(Doctor, MissingPartsAreNamedAndExitOne) {
  shell("rm own/cutune-worker own/kernels");
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(contains(find_check(outcome, "installation"), "lacks cutune-worker, kernels"));
  EXPECT_EQ(find_check(outcome, "driver"), "not checked");
}

TEST_F(Doctor, DirectoriesThatCannotBeMadeAreWarnings) {
  write("file", "");
  environment["XDG_CACHE_HOME"] = environment["XDG_STATE_HOME"] = path("file/under");
  const Outcome outcome = examine();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_TRUE(contains(find_check(outcome, "cache"), "Not a directory. Every run will compile"));
  EXPECT_TRUE(contains(find_check(outcome, "journals"), "XDG_STATE_HOME"));
}

TEST(Driver, AnOlderMajorVersionFailsAndAnOlderMinorOneWarns) {
  const auto check = [](const char* driver, const char* toolkit) {
    return doctor::check_driver({.driver = "570.1", .driver_cuda = driver}, toolkit);
  };
  EXPECT_EQ(check("12.8", "13.0").failure, ExitCode::no_gpu_or_toolkit);
  EXPECT_EQ(check("12.8", "13.0").found, "570.1, for CUDA 12.8, is older than the toolkit, 13.0");
  EXPECT_EQ(check("12.8", "12.10").failure, ExitCode::success);
  EXPECT_TRUE(contains(check("12.8", "12.10").advice, "Update the driver"));
  EXPECT_EQ(check("12.8", "12.8").advice, "");
  EXPECT_EQ(check("13.0", "12.8").advice, "");
}

}  // namespace
}  // namespace cutune::test
