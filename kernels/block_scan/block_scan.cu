// Running totals along each row of a matrix of integers. One block scans one row, a tile at a time.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

// CUB calls this with each tile's total, and starts the tile from what it returns.
struct Carry {
  int total = 0;
  __device__ int operator()(int tile_total) {
    const int before = total;
    total += tile_total;
    return before;
  }
};

template <int BLOCK_THREADS, int ITEMS, cub::BlockScanAlgorithm SCAN, bool TRANSPOSED>
__global__ void __launch_bounds__(BLOCK_THREADS)
    block_scan(int* __restrict__ out, const int* __restrict__ in, int rows, int columns) {
  using Load = cub::BlockLoad<int, BLOCK_THREADS, ITEMS,
                              TRANSPOSED ? cub::BLOCK_LOAD_WARP_TRANSPOSE : cub::BLOCK_LOAD_DIRECT>;
  using Scan = cub::BlockScan<int, BLOCK_THREADS, SCAN>;
  using Store =
      cub::BlockStore<int, BLOCK_THREADS, ITEMS,
                      TRANSPOSED ? cub::BLOCK_STORE_WARP_TRANSPOSE : cub::BLOCK_STORE_DIRECT>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Scan::TempStorage scan;
    typename Store::TempStorage store;
  } storage;

  if (blockIdx.x >= rows) return;
  const size_t row = static_cast<size_t>(blockIdx.x) * columns;
  Carry carry;
  for (int start = 0; start < columns; start += BLOCK_THREADS * ITEMS) {
    const int valid = min(columns - start, BLOCK_THREADS * ITEMS);
    int items[ITEMS];
    Load(storage.load).Load(in + row + start, items, valid, 0);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items, carry);
    __syncthreads();
    Store(storage.store).Store(out + row + start, items, valid);
    __syncthreads();
  }
}

// One thread for each row.
extern "C" __global__ void block_scan_plain(int* out, const int* in, int rows, int columns) {
  const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int total = 0;
  for (size_t i = row * columns; i < (row + 1) * columns; ++i) {
    total += in[i];
    out[i] = total;
  }
}
