// Slides a 6x6x32 window over an image of 32 planes. One thread makes one output.
constexpr int side = 6;
constexpr int planes = 32;

enum Place { in_global, in_texture, in_shared, in_constant, in_register };

__constant__ float window[planes][side][side];

// The image is (w + 5) by (h + 5). The texture holds the same planes, one below the other.
template <Place INPUT, Place WINDOW, Place SUM>
__global__ void sliding_window(float* out, const float* image, cudaTextureObject_t texture,
                               const float* window_in_global, int w, int h) {
  extern __shared__ float tile[];
  const int pitch = w + side - 1;
  const int rows = h + side - 1;
  const int tile_pitch = blockDim.x + side - 1;
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  const bool inside = x < w && y < h;

  // `out` may alias the inputs for all that the compiler knows, so a sum there is stored each time.
  float own = 0;
  float& sum = SUM == in_global && inside ? out[y * w + x] : own;
  sum = 0;
  for (int plane = 0; plane < planes; ++plane) {
    const float* pixels = image + plane * rows * pitch;
    if (INPUT == in_shared) {
      __syncthreads();
      for (int ty = threadIdx.y; ty < blockDim.y + side - 1 && top + ty < rows; ty += blockDim.y) {
        for (int tx = threadIdx.x; tx < tile_pitch && left + tx < pitch; tx += blockDim.x) {
          tile[ty * tile_pitch + tx] = pixels[(top + ty) * pitch + left + tx];
        }
      }
      __syncthreads();
    }
    if (!inside) continue;
#pragma unroll
    for (int dy = 0; dy < side; ++dy) {
#pragma unroll
      for (int dx = 0; dx < side; ++dx) {
        const float pixel =
            INPUT == in_shared    ? tile[(threadIdx.y + dy) * tile_pitch + threadIdx.x + dx]
            : INPUT == in_texture ? tex2D<float>(texture, x + dx, plane * rows + y + dy)
                                  : pixels[(y + dy) * pitch + x + dx];
        sum += pixel * (WINDOW == in_constant ? window[plane][dy][dx]
                                              : window_in_global[(plane * side + dy) * side + dx]);
      }
    }
  }
  if (inside) out[y * w + x] = sum;
}

extern "C" __global__ void sliding_window_plain(float* out, const float* image,
                                                cudaTextureObject_t /*texture*/,
                                                const float* weights, int w, int h) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= w * h) return;
  double sum = 0;
  for (int tap = 0; tap < planes * side * side; ++tap) {
    const int row = tap / (side * side) * (h + side - 1) + i / w + tap / side % side;
    sum += static_cast<double>(image[row * (w + side - 1) + i % w + tap % side]) * weights[tap];
  }
  out[i] = static_cast<float>(sum);
}
