// Adds up an array on the GPU. The sum is right on some runs, and too small on others.
#include "check.h"

__global__ void sumBlocks(const float *in, float *total, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();

  for (int half = 128; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

void sum(const float *in, float *total, int n) {
  sumBlocks<<<(n + 255) / 256, 256>>>(in, total, n);
  CUDA_CHECK(cudaGetLastError());
}
