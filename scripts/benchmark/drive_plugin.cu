// The yardstick for a native plugin's warm time. It shares only the plugin's C header with cutune:
// it empties L2, enqueues runs for 0.1 s, synchronizes, and divides the wall-clock time. It takes
// the median of five.
//
// Usage: drive_plugin LIBRARY PAGES NAME=VALUE...
// Takes variables and parameters, and prints µs for a run. It first allocates PAGES unused pages of
// 2 MiB, which moves the plugin's memory.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../../src/plugin/cutune/plugin.h"

namespace {

void check(const char* message) {
  if (!message) return;
  std::fprintf(stderr, "drive_plugin: %s\n", message);
  std::exit(1);
}

void check(cudaError_t status) {
  check(status == cudaSuccess ? nullptr : cudaGetErrorString(status));
}

struct alignas(128) Line {
  volatile char bytes[128];
};

__global__ void read_lines(Line* lines, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    for (int sector = 0; sector < 128; sector += 32) {
      if (lines[i].bytes[sector] != 0) __trap();
    }
  }
}

__global__ void discard_lines(Line* lines, size_t count) {
#if __CUDA_ARCH__ >= 800
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(lines + i) : "memory");
#endif
}

/// Lines outlast the process that read them, and loads that stream, as cuSPARSE's do, never evict
/// them. So without this the time depends on what ran before, by 2% or more.
void empty_l2() {
  int l2_bytes = 0;
  check(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
  const size_t count = l2_bytes / sizeof(Line) * 4;
  Line* lines = nullptr;
  check(cudaMalloc(&lines, count * sizeof(Line)));
  check(cudaMemset(lines, 0, count * sizeof(Line)));
  read_lines<<<1024, 256>>>(lines, count);
  // Each half of L2 may hold a copy of a line, so each line is discarded from several SMs.
  for (int blocks = 1024; blocks > 768; blocks -= 37) discard_lines<<<blocks, 256>>>(lines, count);
  check(cudaDeviceSynchronize());
  check(cudaFree(lines));
}

double microseconds_each(const CutunePlugin& plugin, void* state, cudaStream_t stream, int runs) {
  check(plugin.reset(state, stream));
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) check(plugin.enqueue(state, stream));
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
             .count() /
         runs;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) check("usage: drive_plugin LIBRARY PAGES NAME=VALUE...");
  void* library = dlopen(argv[1], RTLD_NOW);
  if (!library) check(dlerror());
  const CutunePlugin& plugin =
      *reinterpret_cast<decltype(&cutune_get_plugin)>(dlsym(library, "cutune_get_plugin"))();
  std::vector<CutuneValue> values;
  for (int i = 3; i < argc; ++i) {
    char* equals = std::strchr(argv[i], '=');
    if (!equals) check("expected NAME=VALUE");
    *equals = '\0';
    values.push_back({argv[i], equals + 1});
  }
  empty_l2();
  void* unused = nullptr;
  check(cudaMalloc(&unused, std::strtoull(argv[2], nullptr, 10) << 21));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  void* state = nullptr;
  check(plugin.setup(values.data(), values.size(), &state));
  check(plugin.configure(state, values.data(), values.size()));
  microseconds_each(plugin, state, stream, 1);
  const int runs = 1 + static_cast<int>(100'000 / microseconds_each(plugin, state, stream, 1));
  std::vector<double> times(5);
  for (double& time : times) time = microseconds_each(plugin, state, stream, runs);
  std::sort(times.begin(), times.end());
  std::printf("%.4f\n", times[2]);
  plugin.teardown(state);
}
