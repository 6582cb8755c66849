#include <cuda_runtime.h>

__device__ float brighten(float level) { return fminf(1.2f * level, 1.0f); }  // "gain", then a limit

// Mirrors an image about its diagonal, one tile of 32 by 32 pixels in each block.
__global__ void flip(const float *in, float *out, int n) {
  __shared__ float tile[32][32];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int row = threadIdx.y; row < 32; row += 8) {
    tile[row][threadIdx.x] = brighten(in[(top + row) * n + left + threadIdx.x]);
  }
  __syncthreads();
  for (int row = threadIdx.y; row < 32; row += 8) {
    const float level = tile[threadIdx.x][row];
    out[(left + row) * n + top + threadIdx.x] = level;
  }
}

int main() {
  const int n = 8192;
  const size_t bytes = sizeof(float) * n * n;
  float *in, *out;
  if (cudaMalloc(&in, bytes) || cudaMalloc(&out, bytes) || cudaMemset(in, 0, bytes)) return 1;
  for (int frame = 0; frame < 2; ++frame) flip<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
  return cudaGetLastError() || cudaDeviceSynchronize() || cudaFree(in) || cudaFree(out);
}
