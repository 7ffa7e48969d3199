// The yardstick for cutune's times. It shares no code with cutune: it replays a long graph of saxpy
// launches and divides the wall-clock time by their number.
//
// Usage: replay_graph warm|cold N   Prints a line of JSON: the µs for each block size.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "../../kernels/saxpy/saxpy.cu"

namespace {

constexpr int rounds = 3;
constexpr double run_us = 10'000;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "replay_graph: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void fill_with_noise(float* data, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    data[i] = sinf(static_cast<float>(i % 1'000'003));
  }
}

struct Buffers {
  float* x = nullptr;
  float* y = nullptr;
  long long n = 0;
  long long sets = 1;
};

double replay_us(cudaGraphExec_t graph, int times, cudaStream_t stream) {
  check(cudaStreamSynchronize(stream));
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < times; ++i) check(cudaGraphLaunch(graph, stream));
  check(cudaStreamSynchronize(stream));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

cudaGraphExec_t record(const Buffers& buffers, int block, long long launches, cudaStream_t stream) {
  const auto grid = static_cast<unsigned>((buffers.n + block - 1) / block);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (long long i = 0; i < launches; ++i) {
    const long long offset = i % buffers.sets * buffers.n;
    saxpy<<<grid, block, 0, stream>>>(buffers.n, 2.5F, buffers.x + offset, buffers.y + offset);
  }
  cudaGraph_t recorded = nullptr;
  check(cudaStreamEndCapture(stream, &recorded));
  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiate(&graph, recorded));
  check(cudaGraphDestroy(recorded));
  return graph;
}

void measure(const Buffers& buffers, cudaStream_t stream) {
  // About 1,000 short launches or 8 long ones, and a whole number of turns through the buffers.
  const long long wanted = std::clamp((1LL << 30) / buffers.n, 8LL, 1000LL);
  const long long launches = (wanted + buffers.sets - 1) / buffers.sets * buffers.sets;
  std::vector<cudaGraphExec_t> graphs;
  for (int block = 32; block <= 1024; block += 32)
    graphs.push_back(record(buffers, block, launches, stream));

  std::vector<std::vector<double>> samples(graphs.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < graphs.size(); ++i) {
      const int times = 1 + static_cast<int>(run_us / replay_us(graphs[i], 1, stream));
      samples[i].push_back(replay_us(graphs[i], times, stream) /
                           static_cast<double>(times * launches));
    }
  }
  for (size_t i = 0; i < graphs.size(); ++i) {
    std::sort(samples[i].begin(), samples[i].end());
    std::printf("%s\"%zu\": %.4f", i == 0 ? "{" : ", ", 32 * (i + 1), samples[i][rounds / 2]);
    check(cudaGraphExecDestroy(graphs[i]));
  }
  std::puts("}");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: replay_graph warm|cold N\n", stderr);
    return 2;
  }
  int l2_bytes = 0;
  check(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  Buffers buffers;
  buffers.n = std::stoll(argv[2]);
  // By the time that a set comes round again, eight times the size of L2 has passed through it.
  if (std::string(argv[1]) == "cold") buffers.sets = 2 + l2_bytes / buffers.n;
  const size_t count = buffers.n * buffers.sets;
  for (float** data : {&buffers.x, &buffers.y}) {
    check(cudaMalloc(data, count * sizeof(float)));
    fill_with_noise<<<1024, 256, 0, stream>>>(*data, count);
  }
  measure(buffers, stream);
}
