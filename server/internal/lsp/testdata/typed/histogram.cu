#include <cstdio>
#include <cstdlib>

#define CHECK(call) \
  do { \
    cudaError_t status = (call); \
    if (status != cudaSuccess) exit(1); \
  } while (0)

const int BINS = 256;

__global__ void histogram(const unsigned char *in, unsigned *bins, int n) {
  __shared__ unsigned local[BINS];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&local[in[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

__global__ void scan(unsigned *bins) {
  __shared__ unsigned sums[BINS];
  int t = threadIdx.x;
  sums[t] = bins[t];
  __syncthreads();
  for (int step = 1; step < BINS; step *= 2) {
    unsigned left = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += left;
    __syncthreads();
  }
  bins[t] = sums[t];
}

void cumulate(const unsigned char *pixels, int n, unsigned *out) {
  unsigned char *d;
  unsigned *d_bins;
  CHECK(cudaMalloc(&d, n));
  CHECK(cudaMalloc(&d_bins, BINS * sizeof(unsigned)));
  CHECK(cudaMemset(d_bins, 0, BINS * sizeof(unsigned)));
  CHECK(cudaMemcpy(d, pixels, n, cudaMemcpyHostToDevice));
  histogram<<<64, BINS>>>(d, d_bins, n);
  scan<<<1, BINS>>>(d_bins);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(out, d_bins, BINS * sizeof(unsigned), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d));
  CHECK(cudaFree(d_bins));
}
