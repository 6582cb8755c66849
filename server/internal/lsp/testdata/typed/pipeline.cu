#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
  if (status != cudaSuccess) abort();
}

class Buffer {
 public:
  explicit Buffer(size_t n) {
    check(cudaMalloc(&data_, n * sizeof(float)));
  }
  Buffer(const Buffer &) = delete;
  float *data() { return data_; }
  ~Buffer() {
    check(cudaFree(data_));
  }

 private:
  float *data_;
};

static cudaStream_t stream;

void begin() {
  check(cudaStreamCreate(&stream));
}

void end() {
  check(cudaStreamDestroy(stream));
}

__global__ void square(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= x[i];
}

int main() {
  const int n = 100000;
  begin();
  Buffer device(n);
  float *host;
  check(cudaMallocHost(&host, n * sizeof(float)));
  for (int round = 0; round < 4; round++) {
    cudaEvent_t done;
    check(cudaEventCreate(&done));
    for (int i = 0; i < n; i++) host[i] = i + round;
    check(cudaMemcpyAsync(device.data(), host, n * sizeof(float), cudaMemcpyHostToDevice, stream));
    square<<<(n + 255) / 256, 256, 0, stream>>>(device.data(), n);
    check(cudaGetLastError());
    check(cudaMemcpyAsync(host, device.data(), n * sizeof(float), cudaMemcpyDeviceToHost, stream));
    check(cudaEventRecord(done, stream));
    check(cudaEventSynchronize(done));
    printf("%f\n", host[n - 1]);
    check(cudaEventDestroy(done));
  }
  check(cudaFreeHost(host));
  end();
  return 0;
}
