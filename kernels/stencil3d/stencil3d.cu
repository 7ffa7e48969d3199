// One step of heat flow on an nx by ny by nz mesh: a seven-point stencil. The faces stay as they
// are.
constexpr float rate = 0.125F;

extern "C" __global__ void stencil3d(float* __restrict__ out, const float* __restrict__ in, int nx,
                                     int ny, int nz) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const long long plane = static_cast<long long>(nx) * ny;
  const long long i = z * plane + static_cast<long long>(y) * nx + x;
  float value = in[i];
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
    const float around =
        in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane];
    value += rate * (around - 6 * value);
  }
  out[i] = value;
}

// One thread for each cell, in one dimension and in double precision.
extern "C" __global__ void stencil3d_plain(float* out, const float* in, int nx, int ny, int nz) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const long long sizes[] = {nx, ny, nz};
  if (i >= sizes[0] * sizes[1] * sizes[2]) return;
  double flow = 0;
  long long stride = 1;
  for (const long long size : sizes) {
    const long long position = i / stride % size;
    if (position == 0 || position == size - 1) {
      out[i] = in[i];
      return;
    }
    flow += static_cast<double>(in[i - stride]) + in[i + stride] - 2.0 * in[i];
    stride *= size;
  }
  out[i] = static_cast<float>(in[i] + rate * flow);
}
