// Kernels for Nsight Compute, most with one planted cause: ./kernels MODE
#include <string>
#include <cuda_runtime.h>

struct Particle { float x, y, z, vx, vy, vz, mass, charge; };

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void drift(Particle *p) { p[globalIndex()].x += p[globalIndex()].vx; }

__global__ void smoothRows(const float *in, float *out) {
  __shared__ float rows[256 * 16];
  for (int k = 0; k < 16; ++k) rows[k * 256 + threadIdx.x] = in[globalIndex()] + k;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += ((volatile float *)rows)[threadIdx.x * 16 + k];
  out[globalIndex()] = sum;
}

__global__ void scale(const float *in, float *out, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}

__global__ void polynomial(const float *in, float *out) {
  double x = in[globalIndex()], y = 0;
  for (int k = 0; k < 256; ++k) y = y * x + 0.1;
  out[globalIndex()] = y;
}

__global__ void leaders(const float *in, float *out) {
  float x = in[globalIndex()];
  if (threadIdx.x % 8 == 0)
    for (int k = 0; k < 400; ++k) x = x * x + 0.1f;
  out[globalIndex()] = x;
}

__global__ void __launch_bounds__(1024, 2) window(const float *in, float *out) {
  float v[48];
  for (int k = 0; k < 48; ++k) v[k] = in[globalIndex() + 32 * k];
#pragma unroll 1
  for (int round = 0; round < 4; ++round)
    for (int k = 0; k < 48; ++k) v[k] = v[k] * v[(k + 7) % 48] + 1;
  float sum = 0;
  for (int k = 0; k < 48; ++k) sum += v[k];
  out[globalIndex()] = sum;
}

__global__ void staged(const float *in, float *out) {
  __shared__ float stage[12000];
  stage[threadIdx.x] = in[globalIndex()];
  __syncthreads();
  out[globalIndex()] = stage[threadIdx.x ^ 1];
}

__global__ void axpy(const float4 *in, float4 *out) {
  const float4 x = in[globalIndex()], y = out[globalIndex()];
  out[globalIndex()] = {2 * x.x + y.x, 2 * x.y + y.y, 2 * x.z + y.z, 2 * x.w + y.w};
}

__global__ void iterate(const float *in, float *out) {
  float x = in[globalIndex()], y = x + 1;
  for (int k = 0; k < 500; ++k) x = x * x + 0.1f, y = y * y + 0.2f;
  out[globalIndex()] = x + y;
}

int main(int, char **argv) {
  const std::string mode = argv[1];
  const int n = 1 << 23;
  float *a, *b;
  if (cudaMalloc(&a, 32ull * n) || cudaMalloc(&b, 32ull * n) || cudaMemset(a, 0, 32ull * n)) return 2;
  if (mode == "structs") drift<<<n / 256, 256>>>((Particle *)a);
  if (mode == "banks") smoothRows<<<n / 256, 256>>>(a, b);
  if (mode == "few-blocks") scale<<<16, 256>>>(a, b, n);
  if (mode == "doubles") polynomial<<<n / 256, 256>>>(a, b);
  if (mode == "divergent") leaders<<<n / 256, 256>>>(a, b);
  if (mode == "spills") window<<<n / 1024, 1024>>>(a, b);
  if (mode == "occupancy") staged<<<n / 64, 64>>>(a, b);
  if (mode == "healthy-memory") axpy<<<2 * n / 256, 256>>>((float4 *)a, (float4 *)b);
  if (mode == "healthy-arithmetic") iterate<<<n / 256, 256>>>(a, b);
  return cudaGetLastError() || cudaDeviceSynchronize();
}
