// Scans 2^key_bits keys for the one with a given digest, in launches of keys_per_launch keys. A
// flag on the device stops the work once the key is found.
#include <algorithm>
#include <cstdint>
#include <cutune/plugin.hpp>

namespace {

struct Answer {
  unsigned found;
  unsigned key;
};

/// Each step can be undone, so just one key has each digest.
__host__ __device__ unsigned digest_of(unsigned key) {
  for (int round = 0; round < 4; ++round) key = (key ^ (key >> 15)) * 0x2c1b3c6dU + 0x9e3779b9U;
  return key;
}

__global__ void scan(volatile Answer* answer, unsigned wanted, std::uint64_t first,
                     std::uint64_t end) {
  // The flag is in global memory, so looking at it for each key would cost more than the key.
  constexpr int keys_between_looks = 64;
  const std::uint64_t threads = static_cast<std::uint64_t>(gridDim.x) * blockDim.x;
  const std::uint64_t own = static_cast<std::uint64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  for (std::uint64_t start = first + own * keys_between_looks; start < end && !answer->found;
       start += threads * keys_between_looks) {
#pragma unroll 8
    for (unsigned key = start, left = keys_between_looks; left > 0; ++key, --left) {
      if (digest_of(key) != wanted) continue;
      answer->key = key;
      answer->found = 1;
    }
  }
}

class KeySearch {
 public:
  // No blocks at all is the reference: it copies in the key that was hidden.
  static constexpr const char* declaration = R"json({
    "variables": {"key_bits": 32},
    "parameters": {
      "blocks": [16, "sm_count", "4 * sm_count", "16 * sm_count"],
      "block_x": [16, 64, 256, 1024],
      "keys_per_launch": ["2**24", "2**28", "2**32"]
    },
    "constraints": ["blocks * block_x >= 8192"],
    "baseline": {"blocks": 16, "block_x": 16, "keys_per_launch": "2**32"},
    "reference": {"parameters": {"blocks": 0}},
    "max_launch_ms": 50
  })json";

  explicit KeySearch(const cutune::Values& variables)
      : keys_(keys_for(variables.integer("key_bits"))),
        right_(std::vector<Answer>{{1, hidden_key()}}),
        wanted_(digest_of(hidden_key())) {}

  void configure(const cutune::Values& parameters) {
    blocks_ = static_cast<unsigned>(parameters.integer("blocks"));
    block_ = static_cast<unsigned>(parameters.integer("block_x"));
    keys_per_launch_ = parameters.integer("keys_per_launch");
    if (keys_per_launch_ < 1) throw std::runtime_error("keys_per_launch must be at least 1");
  }

  void reset(cudaStream_t /*stream*/) {}

  void enqueue(cudaStream_t stream) {
    if (blocks_ == 0)
      return cutune::check(cudaMemcpyAsync(answer_.data(), right_.data(), right_.bytes(),
                                           cudaMemcpyDefault, stream));
    // Part of the run, or a second run in a row would find the flag set and do nothing.
    cutune::check(cudaMemsetAsync(answer_.data(), 0, answer_.bytes(), stream));
    for (long long first = 0; first < keys_; first += keys_per_launch_) {
      scan<<<blocks_, block_, 0, stream>>>(answer_.data(), wanted_, first,
                                           std::min(first + keys_per_launch_, keys_));
    }
  }

  std::vector<CutuneOutput> outputs() { return {{"answer", answer_.data(), 1, "uint2", 0, 0}}; }

  std::vector<CutuneKernel> kernels() {
    if (blocks_ == 0) return {};
    return {cutune::kernel(scan, blocks_, block_)};
  }

 private:
  static long long keys_for(long long bits) {
    if (bits < 8 || bits > 32) throw std::runtime_error("key_bits must be from 8 to 32");
    return 1LL << bits;
  }

  /// Near the end, so that the time is that of the whole scan.
  unsigned hidden_key() const { return static_cast<unsigned>(keys_ - keys_ / 256 - 1); }

  long long keys_;
  cutune::DeviceArray<Answer> right_;
  unsigned wanted_;
  cutune::DeviceArray<Answer> answer_{1};
  unsigned blocks_ = 0;
  unsigned block_ = 0;
  long long keys_per_launch_ = 1;
};

}  // namespace

CUTUNE_PLUGIN(KeySearch)
