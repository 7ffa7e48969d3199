// A program for the capture tests. Its arguments name the parts to run, and each part prints a sum
// of its results.
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

#ifndef TILE
#define TILE 2
#endif

#ifndef SHIFT
#define SHIFT 0
#endif

constexpr int n = 1 << 16;

#define INDEX static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)

struct Pair {
  int count;
  const float* in;
  float* out;
};

__constant__ float weights[4];
__device__ int calls;

__global__ void scale(float* x, float factor, int count) {
  if (INDEX < count) x[INDEX] *= factor;
}

__global__ void in_struct(Pair pair) {
  if (INDEX < pair.count) pair.out[INDEX] = pair.in[INDEX] + 1;
}

__global__ void by_rows(float** rows, int width) { rows[INDEX / width][INDEX % width] += 1; }

__global__ void stores_pointers(float** pointers, float* x) { pointers[INDEX] = x + INDEX; }

__global__ void to_the_end(float* begin, const float* end) {
  if (begin + INDEX < end) begin[INDEX] += 2;
}

__global__ void with_variables(float* x) {
  x[INDEX] += weights[INDEX % 4];
  if (INDEX == 0) ++calls;
}

__global__ void in_blocks_of_64(float* x) { x[blockIdx.x * 64 + threadIdx.x % 64] = INDEX / 64.0F; }

__global__ void sums(const float* x, float* total) { atomicAdd(total, x[INDEX] * 0.37F); }

/// With a TILE of 3 it drops the last term.
__global__ void sums_whole(const float* x, float* total) {
  for (int i = INDEX * TILE; i < min(n / TILE * TILE, (INDEX + 1) * TILE); ++i)
    atomicAdd(total, x[i]);
}

extern "C" __global__ void sums_untyped(const float* x, float* totals) {
  atomicAdd(totals + INDEX % 16, x[INDEX] * 0.37F);
}

/// The block's size shows only in integers that share the floats' allocation.
__global__ void in_an_arena(float* arena) {
  arena[INDEX] *= 2;
  reinterpret_cast<unsigned*>(arena + n)[INDEX] = blockIdx.x;
}

template <int Step>
__global__ void blur(float* out, const float* in, int count) {
  for (int i = INDEX * TILE; i < min(count, (INDEX + 1) * TILE); ++i)
    out[i] = weights[0] * in[i] + weights[1] * in[min(i + Step, count - 1)];
}

__global__ void doubles(const float* in, float* out) { out[INDEX] = 2 * in[INDEX]; }

/// Larger blocks than 32 skip work, and the count does not show it.
template <int Name>
__global__ void doubles_by_32(float* in, float* out, int* count) {
  const unsigned i = blockIdx.x * 32 + threadIdx.x;
  if (threadIdx.x < 32) out[i] = 2 * in[i];
  if (INDEX == 0) ++*count;
}

/// The same, but what it writes depends on what was there.
__global__ void caps_by_32(float* x, int* count) {
  const unsigned i = blockIdx.x * 32 + threadIdx.x;
  if (threadIdx.x < 32 && x[i] > 1e30F) x[i] = 1e30F;
  if (INDEX == 0) ++*count;
}

__global__ void counts_in_a_loop(const float* x, int* count) {
  for (int i = INDEX; i < 64 * n; i += gridDim.x * blockDim.x) {
    if (x[i] > 1.9995F) atomicAdd(count, 1);
  }
}

__global__ void sums_in_a_loop(const float* x, double* total) {
  double own = 0;
  for (int i = INDEX; i < 64 * n; i += gridDim.x * blockDim.x) own += x[i];
  atomicAdd(total, own);
}

/// A loop over the grid, unless each thread has one number.
template <int Each>
__global__ void finds_largest(const float* x, int* largest) {
  float own = 0;
  for (int i = INDEX; i < Each * n; i += Each > 1 ? gridDim.x * blockDim.x : n)
    own = max(own, x[i]);
  atomicMax(largest, __float_as_int(own));
}

/// Reads far outside `x` unless every index is 0.
__global__ void gathers(float* x, int* indices) { x[INDEX] += x[n + indices[INDEX] * (1LL << 40)]; }

struct Arena {
  float* other;
  float own[4 * n];
};

__global__ void through_one_pointer(Arena* arena) { arena->other[INDEX] += arena->own[INDEX]; }

__global__ void staged(float* x, int count, int repeats) {
  extern __shared__ float stage[];
  if (INDEX >= count) return;
  float values[40];
  for (int j = 0; j < 40; ++j) values[j] = x[INDEX] + j;
  for (int round = 0; round < count % 5 + 1; ++round) {
    for (int j = 0; j < 40; ++j) values[j] = (values[j] + values[(j + 1) % 40]) / 2;
  }
  for (int round = 0; round < repeats; ++round)
    static_cast<volatile float*>(stage)[threadIdx.x] = values[0] + values[17] + values[39] + SHIFT;
  x[INDEX] = stage[threadIdx.x];
}

__global__ void unstaged(float* x, int count, int /*repeats*/) {
  if (INDEX < count) x[INDEX] = 0;
}

/// Wrong outside a cluster of 4.
__global__ void in_clusters(float* x) {
#if __CUDA_ARCH__ >= 900
  if (__clusterSizeInBlocks() != 4) x[INDEX] += 100;
#endif
  x[INDEX] += 1;
}

#if __CUDA_ARCH__ >= 900
#define IN_PAIRS __cluster_dims__(2)
#else
#define IN_PAIRS
#endif

__global__ void IN_PAIRS in_pairs(float* x) { x[INDEX] += 1; }

/// Needs a block of at least `radius` threads.
__global__ void add_halo(float* out, const float* in, unsigned radius) {
  __shared__ float tile[2048];
  tile[threadIdx.x] = in[INDEX];
  if (threadIdx.x < radius) tile[blockDim.x + threadIdx.x] = in[INDEX + blockDim.x];
  __syncthreads();
  out[INDEX] = tile[threadIdx.x] + tile[threadIdx.x + radius];
}

/// Needs exactly one thread for each output.
__global__ void halve_level(float* out, const float* in) { out[INDEX] = in[2 * INDEX] / 2; }

__global__ void add_step(float* x, float step) {
  x[INDEX] = __shfl_xor_sync(0xffffffffU, x[INDEX], 1) + step;
}

__global__ void from_texture(float* x, cudaTextureObject_t texture) {
  x[INDEX] = tex1Dfetch<float>(texture, INDEX) + 1;
}

template <int Name>
__global__ void adds(float* x) {
  x[INDEX] += Name;
}

/// Ends by itself after a few seconds.
__global__ void waits_for(const volatile int* flag) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < 8'000'000'000) {
  }
}

__global__ void raises(int* flag) { *flag = 1; }

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("failed: %s\n", cudaGetErrorString(status));
  std::exit(9);
}

float* numbers(int count = n) {
  std::vector<float> host(count);
  for (int i = 0; i < count; ++i) host[i] = 1.0F + (i * 7919U % 1000) / 999.0F;
  float* device = nullptr;
  check(cudaMalloc(&device, count * sizeof(float)));
  check(cudaMemcpy(device, host.data(), count * sizeof(float), cudaMemcpyDefault));
  return device;
}

void print_sum(const float* device, int count = n) {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::vector<float> host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(float), cudaMemcpyDefault));
  double sum = 0;
  for (const float number : host) sum += number;
  std::printf("%.6f\n", sum);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void plain() {
  float* x = numbers();
  for (int launch = 1; launch <= 5; ++launch) scale<<<n / 32, 32>>>(x, 1.5F, n / 5 * launch);
  print_sum(x);
}

void pointers() {
  float* x = numbers();
  float* pool = numbers(2 * n);
  in_struct<<<n / 32, 32>>>({n - 5, x, pool + 77});
  print_sum(pool, 2 * n);

  std::vector<float*> rows(2048);
  for (float*& row : rows) row = numbers(96);
  auto** table = reinterpret_cast<float**>(numbers(2 * 2048));
  check(cudaMemcpy(table, rows.data(), rows.size() * sizeof(float*), cudaMemcpyDefault));
  by_rows<<<2048, 96>>>(table, 96);
  print_sum(rows.back(), 96);
  stores_pointers<<<2048 / 32, 32>>>(table, x);

  // Small allocations lie side by side, so one's end is the next one's start.
  float* first = numbers(1024);
  const float* second = numbers(1024);
  to_the_end<<<64, 32>>>(first, first + 1024);
  print_sum(first, 1024);
  print_sum(second, 1024);
}

void set_weights() {
  const float values[4]{0.25F, 0.5F, 2, 3};
  check(cudaMemcpyToSymbol(weights, values, sizeof values));
}

void variables() {
  float* x = numbers();
  set_weights();
  for (int launch = 0; launch < 3; ++launch) with_variables<<<n / 32, 32>>>(x);
  print_sum(x);
}

void launches() {
  float* x = nullptr;
  cudaStream_t stream = new_stream();
  check(cudaMallocAsync(&x, n * sizeof(float), stream));
  check(cudaMemsetAsync(x, 0, n * sizeof(float), stream));
  const cudaLaunchConfig_t config{n / 32, 32, 0, stream};
  check(cudaLaunchKernelEx(&config, adds<1>, x));
  CUfunction function = nullptr;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(adds<2>)));
  void* arguments[]{&x};
  cuLaunchKernel(function, n / 32, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(adds<3>)));
  size_t bytes = sizeof x;
  void* packed[]{CU_LAUNCH_PARAM_BUFFER_POINTER, &x, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                 CU_LAUNCH_PARAM_END};
  cuLaunchKernel(function, n / 32, 1, 1, 32, 1, 1, 0, stream, nullptr, packed);
  print_sum(x);
}

/// Each has its own part of one allocation, so any that ran during another's recording would show.
void threads() {
  float* pool = numbers(4 * n);
  std::vector<std::thread> running;
  for (const auto kernel : {adds<1>, adds<2>, adds<3>, adds<4>}) {
    running.emplace_back([kernel, part = pool + running.size() * n] {
      cudaStream_t stream = new_stream();
      for (int launch = 0; launch < 300; ++launch) kernel<<<n / 32, 32, 0, stream>>>(part);
    });
  }
  for (std::thread& thread : running) thread.join();
  print_sum(pool, 4 * n);
}

void doubtful() {
  float* x = numbers();
  sums<<<n / 128, 128>>>(x, numbers(1));
  sums_untyped<<<n / 128, 128>>>(x, numbers(16));
  in_blocks_of_64<<<n / 64, 64>>>(x);
  in_an_arena<<<n / 64, 64>>>(numbers(2 * n));
  scale<<<n / 32, 32>>>(x, 1, n);
  print_sum(x);
}

void totals() { sums_whole<<<n / TILE / 32, 32>>>(numbers(), numbers(1)); }

void tiled() {
  float* out = numbers();
  set_weights();
  blur<3><<<n / TILE / 32, 32>>>(out, numbers(), n);
  print_sum(out);
}

/// Each output holds its result before the recorded launch.
void settled() {
  float* in = numbers();
  float* out = numbers();
  float* pool = numbers(2 * n);
  auto* count = reinterpret_cast<int*>(numbers(1));
  auto* zeros = reinterpret_cast<int*>(numbers());
  check(cudaMemset(zeros, 0, n * sizeof(int)));
  float* many = numbers(64 * n);
  auto* total = reinterpret_cast<double*>(numbers(2));
  for (int launch = 0; launch < 2; ++launch) {
    doubles<<<n / 32, 32>>>(in, out);
    doubles_by_32<1><<<n / 32, 32>>>(in, out, count);
    doubles_by_32<2><<<n / 32, 32>>>(pool, pool + n, count);
    caps_by_32<<<n / 32, 32>>>(out, count);
    counts_in_a_loop<<<n / 32, 32>>>(many, count);
    check(cudaMemset(total, 0, sizeof(double)));
    sums_in_a_loop<<<n / 32, 32>>>(many, total);
    check(cudaMemset(count, 0, sizeof(int)));
    finds_largest<1><<<n / 32, 32>>>(in, count);
    check(cudaMemset(count, 0, sizeof(int)));
    finds_largest<64><<<n / 32, 32>>>(many, count);
    gathers<<<n / 32, 32>>>(many, zeros);
  }
  print_sum(out);
}

void sparse() {
  auto* arena = reinterpret_cast<Arena*>(numbers(sizeof(Arena) / sizeof(float)));
  float* other = numbers();
  check(cudaMemcpy(arena, &other, sizeof other, cudaMemcpyDefault));
  through_one_pointer<<<n / 32, 32>>>(arena);
  print_sum(other);
}

void stages() {
  float* x = numbers();
  staged<<<n / 64, 64, 64 * sizeof(float)>>>(x, n, 3);
  print_sum(x);
}

void clusters() {
  float* x = numbers();
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t config{n / 32, 32, 0, nullptr, &cluster, 1};
  check(cudaLaunchKernelEx(&config, in_clusters, x));
  in_pairs<<<n / 32, 32>>>(x);
  print_sum(x);
}

/// Each kernel's later launches differ from its first.
void varying() {
  constexpr int count = 1 << 22;
  float* out = numbers(count);
  const float* in = numbers(2 * count);
  for (const unsigned radius : {1, 400}) add_halo<<<count / 1024, 1024>>>(out, in, radius);
  for (int length = count; length >= 32; length /= 2) halve_level<<<length / 32, 32>>>(out, in);
  for (int step = 1; step <= 100; ++step)
    add_step<<<count / 32, 32>>>(out, static_cast<float>(step));
  print_sum(out);
}

/// The child runs the handlers for exit too.
void forks() {
  plain();
  std::fflush(stdout);
  if (fork() == 0) std::exit(3);
  int status = 0;
  wait(&status);
  std::printf("the child ended with %d\n", status);
  variables();
}

void refused() {
  float* x = numbers();
  float* other = nullptr;
  check(cudaMallocManaged(&other, 1024));
  adds<1><<<8, 32>>>(other);
  check(cudaMallocHost(&other, 1024));
  adds<2><<<8, 32>>>(other);
  void* arguments[]{&x};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(adds<3>), 8, 32, arguments));
  check(cudaDeviceSynchronize());

  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  adds<4><<<8, 32, 0, stream>>>(x);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph));
  check(cudaGraphLaunch(runnable, stream));
  check(cudaDeviceSynchronize());

  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {numbers(), cudaCreateChannelDesc<float>(), n * sizeof(float)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  from_texture<<<8, 32>>>(x, texture);
  scale<<<n / 32, 32>>>(x, 2, n);
  print_sum(x);
}

/// The first kernel ends only once the second has run.
void handshake() {
  auto* flag = reinterpret_cast<int*>(numbers(1));
  cudaFuncAttributes loaded{};
  check(cudaFuncGetAttributes(&loaded, raises));
  check(cudaMemset(flag, 0, sizeof(int)));
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  waits_for<<<1, 1, 0, first>>>(flag);
  raises<<<1, 1, 0, second>>>(flag);
  print_sum(numbers());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> parts{
      {"plain", plain},         {"pointers", pointers}, {"variables", variables},
      {"launches", launches},   {"threads", threads},   {"doubtful", doubtful},
      {"tiled", tiled},         {"totals", totals},     {"refused", refused},
      {"handshake", handshake}, {"settled", settled},   {"sparse", sparse},
      {"stages", stages},       {"clusters", clusters}, {"forks", forks},
      {"varying", varying},     {"abort", std::abort}};
  for (int i = 1; i < argc; ++i) parts.at(argv[i])();
  return 7;
}
