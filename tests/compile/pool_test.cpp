#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "compile/workspace.h"
#include "support/interrupt.h"

namespace cutune::test {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// With SLOW, nvcc's preprocessor works through 2^40 includes.
class Pool : public Workspace {
 protected:
  Source slow_on_request() const {
    write("twice.h",
          "#if __INCLUDE_LEVEL__ < 40\n#include \"twice.h\"\n#include \"twice.h\"\n#endif");
    return source(
        "#if SLOW\n#include \"twice.h\"\n#endif\n__global__ void k(int* x) { *x = N; }\nint main() "
        "{}",
        {"SLOW", "N"});
  }

  static Variant slow() { return variant("k", {{"SLOW", "1"}, {"N", "0"}}); }
  static Variant quick(int n = 0) {
    return variant("k", {{"SLOW", "0"}, {"N", std::to_string(n)}});
  }

  /// The processes that work in this test's own temporary directory.
  std::vector<pid_t> compilers(const std::string& name = "") const {
    std::vector<pid_t> found;
    for (const auto& process : fs::directory_iterator("/proc")) {
      std::error_code gone;
      const std::string directory = fs::read_symlink(process.path() / "cwd", gone);
      if (gone || !directory.starts_with(fs::canonical(path("tmp")).native())) continue;
      std::string command;
      std::ifstream(process.path() / "comm") >> command;
      if (name.empty() || command == name) found.push_back(std::stoi(process.path().filename()));
    }
    return found;
  }

  template <typename Condition>
  static bool eventually(Condition condition) {
    for (int i = 0; i < 3000; ++i) {
      if (condition()) return true;
      std::this_thread::sleep_for(10ms);
    }
    return false;
  }

  void expect_nothing_left() {
    end_run();
    EXPECT_TRUE(eventually([&] { return compilers().empty(); }));
    EXPECT_TRUE(fs::is_empty(path("tmp")));
  }
};

TEST_F(Pool, VariantsThatDifferInUnusedParametersShareOneCompile) {
  set_environment("CUTUNE_CACHE_MB", "0");
  const Source code = source("__global__ void k(int* x) { *x = N; }", {"N", "block_x"});
  const auto first = compiler().submit(code, variant("k", {{"N", "1"}, {"block_x", "32"}}));
  const auto second = compiler().submit(code, variant("k", {{"N", "1"}, {"block_x", "64"}}));
  EXPECT_EQ(first.get().kernel, second.get().kernel);
  EXPECT_EQ(compile(code, variant("k", {{"N", "1"}})).kernel, first.get().kernel);
  EXPECT_NE(compile(code, variant("k", {{"N", "2"}})).kernel, first.get().kernel);
}

TEST_F(Pool, AKernelThatNobodyHoldsIsFreed) {
  const std::weak_ptr<const CompiledKernel> built =
      compile(source("__global__ void k() {}")).kernel;
  EXPECT_TRUE(eventually([&] { return built.expired(); }));
}

TEST_F(Pool, ASignatureGoesAheadOfTheQueue) {
  const Source code = slow_on_request();
  new_run({.processes = 1}).submit(code, quick());
  const auto never = compiler().submit(code, slow());
  compiler().submit(code, quick(1));
  EXPECT_EQ(compiler().signature(code, quick(1)).parameters.size(), 1);
  EXPECT_EQ(never.wait_for(0s), std::future_status::timeout);
  expect_nothing_left();
}

TEST_F(Pool, ACompileThatOverrunsCostsOnlyItsVariantAndIsNotRemembered) {
  const Source code = slow_on_request();
  // Long enough for the quick one on a busy machine.
  new_run({.processes = 1, .timeout = 8s});
  EXPECT_TRUE(compile(code, slow()).timed_out);
  EXPECT_TRUE(compile(code, quick()).kernel);
  new_run({.processes = 1, .timeout = 100ms});
  EXPECT_FALSE(compile(code, slow()).from_cache);
  expect_nothing_left();
}

TEST_F(Pool, AKilledCompilerTriesOnceMoreAndThenCostsOnlyItsVariant) {
  const Source code = slow_on_request();
  const auto doomed = new_run({.processes = 1}).submit(code, slow());
  const auto next = compiler().submit(code, quick());
  for (int attempt = 0; attempt < 2; ++attempt) {
    ASSERT_TRUE(eventually([&] { return !compilers("cc1plus").empty(); }));
    const std::vector<pid_t> first = compilers("cutune-compiler");
    kill(first.at(0), SIGKILL);
    ASSERT_TRUE(eventually([&] {
      const std::vector<pid_t> now = compilers("cutune-compiler");
      return !now.empty() && now != first;
    }));
  }
  EXPECT_TRUE(contains(doomed.get().error, "crashed"));
  EXPECT_FALSE(doomed.get().timed_out);
  EXPECT_TRUE(next.get().kernel);
  expect_nothing_left();
}

TEST_F(Pool, NoCompilerOrScratchFileOutlivesAKilledCutune) {
  const Source code = slow_on_request();
  const pid_t cutune = fork();
  if (cutune == 0) {
    compile(code, slow());
    _exit(0);
  }
  EXPECT_TRUE(eventually([&] { return !compilers("cc1plus").empty(); }));
  kill(cutune, SIGKILL);
  waitpid(cutune, nullptr, 0);
  EXPECT_TRUE(eventually([&] { return compilers().empty() && fs::is_empty(path("tmp")); }));
}

TEST_F(Pool, CtrlCEndsRunningAndQueuedCompiles) {
  const auto interrupt_a_run = [&] {
    const Source code = slow_on_request();
    os::catch_interrupts();
    const auto running = new_run({.processes = 1}).submit(code, slow());
    const auto queued = compiler().submit(code, quick());
    eventually([&] { return !compilers("nvcc").empty(); });
    raise(SIGINT);
    EXPECT_THROW(running.get(), Interrupted);
    EXPECT_THROW(queued.get(), Interrupted);
    expect_nothing_left();
    _exit(HasFailure() ? 1 : 0);
  };
  // In a process of its own, since an interrupt cannot be taken back.
  EXPECT_EXIT(interrupt_a_run(), testing::ExitedWithCode(0), "");
}

TEST_F(Pool, AMissingToolkitIsUnavailable) {
  set_environment("CUDA_HOME", path("nowhere"));
  EXPECT_THROW(compile(source("__global__ void k() {}")), UnavailableError);
  EXPECT_THROW(compiler().toolkit_version(), UnavailableError);
}

}  // namespace
}  // namespace cutune::test
