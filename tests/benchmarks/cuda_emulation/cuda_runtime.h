// The part of the CUDA runtime that the GPU benchmark uses, on the CPU.
#pragma once
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__

enum cudaError_t { cudaSuccess, cudaErrorInvalidConfiguration };
enum cudaMemcpyKind {
  cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct cudaLaunchConfig_t { dim3 gridDim, blockDim; };
inline dim3 blockIdx, blockDim, threadIdx;

inline const char *cudaGetErrorString(cudaError_t) { return "invalid configuration"; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline void atomicAdd(int *target, int value) { *target += value; }
inline void atomicMin(int *target, int value) { *target = value < *target ? value : *target; }

template <class T> cudaError_t cudaMalloc(T **pointer, size_t size) {
  *pointer = static_cast<T *>(malloc(size));
  return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *target, const void *source, size_t size, cudaMemcpyKind) {
  memcpy(target, source, size);
  return cudaSuccess;
}

// Threads run in descending order, so a port that relies on the source's order gets wrong bits.
template <class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(cudaLaunchConfig_t *config, Kernel kernel, Arguments... arguments) {
  dim3 grid = config->gridDim;
  blockDim = config->blockDim;
  if (grid.y > 65535 || grid.z > 65535) return cudaErrorInvalidConfiguration;
  for (blockIdx.z = grid.z; blockIdx.z--;)
    for (blockIdx.y = grid.y; blockIdx.y--;)
      for (blockIdx.x = grid.x; blockIdx.x--;)
        for (threadIdx.y = blockDim.y; threadIdx.y--;)
          for (threadIdx.x = blockDim.x; threadIdx.x--;) kernel(arguments...);
  return cudaSuccess;
}
