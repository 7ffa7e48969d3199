#define UNROLL 2

__constant__ float gain;

__global__ void k(float* out, float microseconds, int act, int n, const unsigned char* table,
                  cudaTextureObject_t image) {
  out[threadIdx.x] = microseconds + gain * tex2D<float>(image, table[act], n % UNROLL);
}
