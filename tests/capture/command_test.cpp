// `cutune capture` around programs that need no GPU. Where one has to have been recorded, it
// leaves the files that the injected library would.
#include "formats/capture_index.h"
#include "support/project.h"

namespace cutune::test {
namespace {

namespace fs = std::filesystem;

class CaptureCommand : public Project {
 protected:
  Outcome capture(const std::string& script, Words flags = {}) const {
    flags.insert(flags.begin(), {"capture", "-o", "caps"});
    flags.insert(flags.end(), {"--", "sh", "-c", script});
    return cutune(flags);
  }

  /// Gives a script that leaves this process's index.
  std::string process(const std::string& name, std::vector<capture::Kernel> kernels) const {
    write(name, capture::serialize_index({".", std::move(kernels)}));
    return "for d in caps/cutune-data-*; do [ -e $d/code ] || cp " + name + " $d; done; ";
  }

  static capture::Kernel recorded(const std::string& symbol, std::int64_t gpu_ns) {
    return {.symbol = symbol,
            .launches = 2,
            .gpu_ns = gpu_ns,
            .recording = capture::Recording{.code = "code"}};
  }

  const std::string leave_data = "for d in caps/cutune-data-*; do touch $d/code $d/unused; done";
};

TEST_F(CaptureCommand, LeavesTheProgramItsArgumentsInputOutputAndStatusWhenNothingIsCaptured) {
  const Outcome outcome = shell(
      R"(echo in | "$0" capture -o caps -- sh -c 'cat; printf "%s|" "$@"; exit 42' sh --json '[a,b]' -- '')");
  EXPECT_EQ(outcome.out, "in\n--json|[a,b]|--||");
  EXPECT_EQ(outcome.exit_code, 42);
  EXPECT_TRUE(contains(outcome.err, "nothing was captured"));
  EXPECT_FALSE(exists(path("caps")));
  EXPECT_EQ(capture("kill -SEGV $$").exit_code, 139);
}

TEST_F(CaptureCommand, PassesOnASignalAndLeavesTheLibraryPathAlone) {
  EXPECT_EQ(capture("trap 'exit 3' TERM; kill -TERM $PPID; while :; do sleep 0.01; done").exit_code,
            3);
  environment["LD_LIBRARY_PATH"] = "/mine";
  environment["CUDA_HOME"] = path("toolkit");
  write("toolkit/lib64/libcupti.so", "");
  EXPECT_EQ(capture("echo $LD_LIBRARY_PATH").out, "/mine\n");
}

TEST_F(CaptureCommand, JoinsProcessesAndKeepsStdoutForJson) {
  const std::string script =
      process("1.json", {{.symbol = "_Z1aPf", .launches = 1, .gpu_ns = 1000, .reason = "no"}}) +
      process("2.json", {recorded("_Z1aPf", 1000), recorded("b", 6000)}) + leave_data +
      "; echo own";
  const Outcome outcome = capture(script, {"--json"});
  EXPECT_EQ(outcome.err, "own\n");
  const Json kernels = outcome.json()["kernels"];
  EXPECT_EQ(kernels[0]["kernel"], "b");
  EXPECT_EQ(kernels[0]["share_of_gpu_time"], 0.75);
  EXPECT_EQ(kernels[1]["launches"], 3);
  EXPECT_FALSE(kernels[1].contains("reason"));
  EXPECT_EQ(shell("cd caps; stat -c %a . *.json */; ls */").out, "700\n600\n700\ncode\n");
}

TEST_F(CaptureCommand, ReplacesAnOlderCaptureOnlyWithOneThatRecordedSomething) {
  capture(process("1.json", {recorded("old", 1)}) + leave_data);
  const std::string old = read("caps/cutune-capture.json");
  write("caps/notes.txt", "mine");
  EXPECT_TRUE(contains(capture(process("1.json", {{.symbol = "k", .reason = "too large"}})).err,
                       "too large"));
  capture("exit 1");
  EXPECT_EQ(read("caps/cutune-capture.json"), old);
  EXPECT_EQ(shell("ls caps/*/code | wc -l").out, "1\n");
  capture(process("1.json", {recorded("new", 1)}) + leave_data);
  EXPECT_TRUE(contains(read("caps/cutune-capture.json"), "new"));
  EXPECT_EQ(std::distance(fs::directory_iterator(path("caps")), {}), 3);
  EXPECT_EQ(read("caps/notes.txt"), "mine");
}

TEST_F(CaptureCommand, OneProcessesDamagedIndexCostsOnlyItsKernelsAndAUsersDirectoryStays) {
  const std::string script = process("1.json", {}) + process("2.json", {recorded("k", 1)});
  write("1.json", "{");
  ASSERT_EQ(shell("mkdir real; ln -s real caps").exit_code, 0);
  capture("true");
  EXPECT_TRUE(is_symlink(path("caps")));
  EXPECT_TRUE(contains(capture(script + leave_data).err, "left out"));
  EXPECT_TRUE(contains(read("real/cutune-capture.json"), R"("k")"));
}

TEST_F(CaptureCommand, RejectsBadUsageBeforeTheProgramRuns) {
  write("full/work.txt", "mine");
  const auto rejection = [&](Words words) {
    words.insert(words.begin(), "capture");
    const Outcome outcome = cutune(words);
    EXPECT_EQ(outcome.exit_code, 2) << outcome.err;
    return outcome.err;
  };
  EXPECT_TRUE(contains(rejection({"-o", "full", "--", "touch", "ran"}), "holds other files"));
  EXPECT_TRUE(contains(rejection({"-o", "full/work.txt", "--", "touch", "ran"}), "is a file"));
  EXPECT_TRUE(
      contains(rejection({"-o", "c", "--max-size", "5", "--", "touch", "ran"}), "such as 500MB"));
  EXPECT_TRUE(contains(rejection({"-o", "c", "--"}), "which program?"));
  EXPECT_TRUE(contains(rejection({"-o", "c", "--", "./absent"}), "cannot run ./absent"));
  EXPECT_FALSE(exists(path("ran")));
  EXPECT_TRUE(
      contains(shell(R"("$0" capture -o c -- "$0" capture -o c -- true)").err, "another capture"));
}

}  // namespace
}  // namespace cutune::test
