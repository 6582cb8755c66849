// Loops for Nsight Systems, most with one planted cause: ./solver MODE
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#define CHECK(call) do { if ((call) != cudaSuccess) std::exit(2); } while (0)

__global__ void relax(float *field, int n, int sweeps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = field[i];
  for (int s = 0; s < sweeps; ++s) x = 0.5f * x + 1;
  field[i] = x;
}

__global__ void residual(const float *field, float *result) { *result = field[0] - 2; }

void sortParticles(std::vector<int> &keys) {
  nvtxRangePushA("sortParticles");
  for (int &key : keys) key = std::rand();
  std::sort(keys.begin(), keys.end());
  nvtxRangePop();
}

int main(int, char **argv) {
  const std::string mode = argv[1];
  const int n = 1 << 23;
  const size_t bytes = n * sizeof(float);
  float *field[2], *pinned, *result, error;
  cudaStream_t streams[2];
  for (int i = 0; i < 2; ++i) {
    CHECK(cudaMalloc(&field[i], bytes));
    CHECK(cudaMemset(field[i], 0, bytes));
    CHECK(cudaStreamCreate(&streams[i]));
  }
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaMalloc(&result, sizeof(float)));
  std::vector<int> keys(20000);

  const int steps = mode == "tiny" ? 3000 : mode == "convergence" ? 400 : 40;
  for (int step = 0; step < steps; ++step) {
    if (mode == "scratch") {
      float *scratch;
      CHECK(cudaMalloc(&scratch, 8 * bytes));
      relax<<<n / 256, 256>>>(scratch, n, 300);
      CHECK(cudaFree(scratch));
    } else if (mode == "tiny") {
      relax<<<4, 256>>>(field[0], 1024, 1);
    } else if (mode == "convergence") {
      relax<<<n / 256, 256>>>(field[0], n, 20);
      residual<<<1, 1>>>(field[0], result);
      CHECK(cudaMemcpy(&error, result, sizeof(float), cudaMemcpyDeviceToHost));
    } else if (mode == "host-sort") {
      sortParticles(keys);
      relax<<<n / 256, 256>>>(field[0], n, 1000);
    } else {  // "serial-upload" has one stream, and "healthy-streams" two
      const int lane = mode == "serial-upload" ? 0 : step % 2;
      CHECK(cudaMemcpyAsync(field[lane], pinned, bytes, cudaMemcpyHostToDevice, streams[lane]));
      relax<<<n / 256, 256, 0, streams[lane]>>>(field[lane], n, mode == "healthy-compute" ? 40000 : 3000);
    }
    CHECK(cudaGetLastError());
  }
  return cudaDeviceSynchronize();
}
