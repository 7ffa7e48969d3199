#include "gpu/gpu.h"

namespace cutune::test {
namespace {

// A run spins for `us`, then writes its output. Each mode goes about that in another way.
constexpr const char* plugin_source = R"cu(
#include <cstdio>
#include <cutune/plugin.hpp>
__global__ void __launch_bounds__(512) work(int* out, int value, long long ns) {
  long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < ns);
  if (value < 0) __trap();
  if (value > 0) *out = value;
}
struct Plugin {
  static constexpr const char* declaration =
      R"({"variables": {"us": 500, "broken": 0}, "parameters": {"mode": ["plain"]}})";
  explicit Plugin(const cutune::Values& variables) : ns(1000 * variables.integer("us")) {
    if (variables.integer("broken")) throw std::runtime_error("no licence");
  }
  ~Plugin() { std::fclose(std::fopen("torn_down", "w")); }
  void configure(const cutune::Values& parameters) {
    mode = parameters.text("mode");
    if (mode == "refuses") throw std::runtime_error("not today");
  }
  void reset(cudaStream_t) {}
  void enqueue(cudaStream_t stream) {
    if (mode == "segfaults") *static_cast<volatile int*>(nullptr) = 1;
    const bool aside = mode == "joined" || mode == "unjoined";
    if (aside) side.fork(stream);
    const int value = mode == "traps" ? -1 : mode == "lazy" ? 0 : mode == "wrong" ? 8 : 7;
    const int parts = mode == "split" ? 10 : 1;
    for (int part = 0; part < parts; ++part) {
      work<<<1, 1, 0, aside ? side.get() : stream>>>(out.data(), value, mode == "hangs" ? 3000000000 : ns / parts);
    }
    if (mode == "joined") side.join(stream);
    if (mode == "synchronizes") cutune::check(cudaDeviceSynchronize());
  }
  std::vector<CutuneOutput> outputs() { return {cutune::output("out", out.data(), 1)}; }
  std::vector<CutuneKernel> kernels() { return {cutune::kernel(work, 1, mode == "too_wide" ? 1024 : 1)}; }
  long long ns;
  std::string mode;
  cutune::DeviceArray<int> out{1};
  cutune::SideStream side;
};
CUTUNE_PLUGIN(Plugin)
)cu";

class Native : public Gpu {
 protected:
  void build() const {
    write("p.cu", plugin_source);
    const Outcome built = shell(
        R"sh(nvcc -shared -Xcompiler -fPIC -arch=native -I "$(dirname "$0")/include" p.cu -o p.so)sh");
    ASSERT_EQ(built.exit_code, 0) << built.err;
  }

  Json tune_modes(const std::string& modes, Words flags = {}) const {
    flags.insert(flags.end(), {"p.so", "--json", "--param", "mode=" + modes});
    return cutune(flags).result();
  }

  static Json mode(const Json& result, const std::string& name) {
    return trial_with(result, R"("mode": ")" + name + '"');
  }
};

TEST_F(Native, EachFaultCostsOneTrial) {
  build();
  const Json result =
      tune_modes("plain,segfaults,traps,wrong,lazy,refuses,too_wide,unjoined,hangs,joined",
                 {"--timeout", "200ms"});
  for (const auto& [name, status] : {std::pair{"plain", "ok"},
                                     {"segfaults", "crashed"},
                                     {"traps", "crashed"},
                                     {"wrong", "wrong_output"},
                                     {"lazy", "wrong_output"},
                                     {"refuses", "illegal"},
                                     {"too_wide", "illegal"},
                                     {"unjoined", "launch_error"},
                                     {"hangs", "timeout"},
                                     {"joined", "ok"}}) {
    EXPECT_EQ(mode(result, name)["status"], status) << mode(result, name);
  }
  EXPECT_TRUE(contains(mode(result, "unjoined").value("reason", ""), "join every other stream"));
  EXPECT_TRUE(contains(mode(result, "too_wide").value("reason", ""), "__launch_bounds__ of 512"));
  EXPECT_TRUE(std::filesystem::exists(path("torn_down")));

  const Outcome broken = cutune({"p.so", "--set", "broken=1"});
  EXPECT_EQ(broken.exit_code, 4);
  EXPECT_TRUE(contains(broken.err, "no licence"));
}

TEST_F(Native, WorkOnOtherStreamsAndWaitsInsideARunAreTimedInFullAndLaunchesAreHeldToTheirLimit) {
  build();
  for (const char* cache : {"cold", "warm"}) {
    const Json result = tune_modes("plain,joined,synchronizes,split", {"--cache", cache});
    ASSERT_EQ(count_status(result, "ok"), 4);
    for (const Json& trial : result["trials"]) {
      EXPECT_GT(median_us(trial), 497) << cache << trial;
      EXPECT_LT(median_us(trial), 560) << cache << trial;
    }
    EXPECT_LT(mode(result, "plain")["run"]["host_enqueue_us"], 100);
    EXPECT_GT(mode(result, "synchronizes")["run"]["host_enqueue_us"], 400);
    EXPECT_EQ(mode(result, "split")["run"]["kernels"], 10);
  }
  const Json limited = tune_modes("plain,joined,split", {"--max-launch-time", "100us"});
  EXPECT_EQ(limited["best"]["parameters"]["mode"], "split");
  EXPECT_EQ(mode(limited, "joined")["status"], "illegal");
  EXPECT_TRUE(has_warning(limited, "baseline_too_long"));
}

TEST_F(Native, LaunchesStayAsynchronousWhateverTheEnvironmentSays) {
  build();
  environment["CUDA_LAUNCH_BLOCKING"] = "1";
  EXPECT_LT(mode(tune_modes("plain", {}), "plain")["run"]["host_enqueue_us"], 100);
}

using Sanitizer = Gpu;

TEST_F(Sanitizer, PassesASoundKernelAndFailsARaceAndAnOverrunOfSharedMemory) {
  if (shell("command -v compute-sanitizer").exit_code != 0) GTEST_SKIP() << "no compute-sanitizer";
  const auto sanitized = [&](const std::string& statement) {
    return tune(
        "__global__ void k(int* out, int n) { __shared__ int s[65];\n s[threadIdx.x] = "
        "1;\n" +
            statement + "\n out[threadIdx.x] = s[63 - threadIdx.x] == 123456789 ? -2 : -1; }",
        R"("variables": {"n": 16}, "threads": [64], "block": [64])", {"--sanitize"});
  };
  const Json sound = sanitized("__syncthreads();").result();
  EXPECT_EQ(sound["sanitizer"]["memcheck"]["outcome"], "clean") << sound["sanitizer"];
  EXPECT_EQ(sound["sanitizer"]["racecheck"]["outcome"], "clean") << sound["sanitizer"];
  const Outcome racy = sanitized("");
  EXPECT_EQ(racy.exit_code, 4);
  EXPECT_EQ(racy.result()["sanitizer"]["racecheck"]["outcome"], "errors")
      << racy.result()["sanitizer"];
  EXPECT_FALSE(racy.result().contains("best"));
  const Outcome overrun = sanitized("__syncthreads(); if (threadIdx.x == 0) s[n * 4 + 2] = 0;");
  EXPECT_EQ(overrun.result()["sanitizer"]["memcheck"]["outcome"], "errors") << overrun.err;
}

}  // namespace
}  // namespace cutune::test
