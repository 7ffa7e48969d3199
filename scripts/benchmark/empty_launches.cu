// Prints the wall-clock µs for each of many launches of an empty kernel, after the first.
#include <chrono>
#include <cstdio>

__global__ void nothing() {}

int main() {
  constexpr int launches = 200'000;
  nothing<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) nothing<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
  std::printf("%.3f\n", all.count() / launches);
}
