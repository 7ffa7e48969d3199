// An ordinary program for `cutune capture`: heat spreads over a plate, and dust drifts down its
// gradient. It prints how long each kernel takes in a loop of its own, in µs, as one JSON line.
#include <cstdio>
#include <cstdlib>

#ifndef SIDE
#define SIDE 4096
#endif
#ifndef DIFFUSE_X
#define DIFFUSE_X 4
#define DIFFUSE_Y 8
#endif
#ifndef DRIFT_X
#define DRIFT_X 32
#endif
#ifndef COOL_X
#define COOL_X 64
#endif

struct Plate {
  float* now;
  float* next;
  int width;
  int height;
};

struct Dust {
  float* x;
  float* y;
  int count;
};

__constant__ float conductivity;

__global__ void diffuse(Plate plate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= plate.width - 1 || y >= plate.height - 1) return;
  const int i = y * plate.width + x;
  const float around =
      plate.now[i - 1] + plate.now[i + 1] + plate.now[i - plate.width] + plate.now[i + plate.width];
  plate.next[i] = plate.now[i] + conductivity * (around - 4 * plate.now[i]);
}

__global__ void cool(Plate plate, float rate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < plate.width * plate.height) plate.now[i] = plate.next[i] * rate;
}

__global__ void drift(Dust dust, Plate plate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= dust.count) return;
  const int x = min(max(static_cast<int>(dust.x[i]), 1), plate.width - 2);
  const int y = min(max(static_cast<int>(dust.y[i]), 1), plate.height - 2);
  const int cell = y * plate.width + x;
  dust.x[i] -= 0.01F * (plate.now[cell + 1] - plate.now[cell - 1]);
  dust.y[i] -= 0.01F * (plate.now[cell + plate.width] - plate.now[cell - plate.width]);
}

__global__ void start(Plate plate, Dust dust) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = i % plate.width;
  const int y = i / plate.width;
  plate.now[i] = 2 + sinf(0.01F * x) * cosf(0.013F * y);
  plate.next[i] = plate.now[i];
  dust.x[i] = x;
  dust.y[i] = y;
}

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "heat_and_dust: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename Launch>
float microseconds_each(Launch launch) {
  constexpr int launches = 100;
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) {
    check(cudaEventCreate(&event));
    for (int i = 0; i < launches; ++i) launch();
    check(cudaEventRecord(event));
  }
  check(cudaDeviceSynchronize());
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  return 1000 * milliseconds / launches;
}

}  // namespace

int main() {
  constexpr int side = SIDE;
  constexpr int cells = side * side;
  Plate plate{nullptr, nullptr, side, side};
  Dust dust{nullptr, nullptr, cells};
  for (float** array : {&plate.now, &plate.next, &dust.x, &dust.y})
    check(cudaMalloc(array, cells * sizeof(float)));
  const float spread = 0.2F;
  check(cudaMemcpyToSymbol(conductivity, &spread, sizeof spread));
  start<<<cells / 256, 256>>>(plate, dust);

  const dim3 block(DIFFUSE_X, DIFFUSE_Y);
  const auto spread_heat = [&] { diffuse<<<dim3(side / block.x, side / block.y), block>>>(plate); };
  const auto lose_heat = [&] { cool<<<cells / COOL_X, COOL_X>>>(plate, 0.999F); };
  const auto move_dust = [&] { drift<<<cells / DRIFT_X, DRIFT_X>>>(dust, plate); };
  for (int step = 0; step < 100; ++step) {
    spread_heat();
    lose_heat();
    move_dust();
  }
  std::printf("{\"diffuse\": %.3f, ", microseconds_each(spread_heat));
  std::printf("\"cool\": %.3f, ", microseconds_each(lose_heat));
  std::printf("\"drift\": %.3f}\n", microseconds_each(move_dust));
}
