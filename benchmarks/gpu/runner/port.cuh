// Array types and launches for the direct ports. A port's sizes are compile-time constants.
#pragma once
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check_status(call, #call)

inline void check_status(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  exit(1);
}

template <class T, int... extents> struct Row { using Type = T; };
template <class T, int first, int... rest> struct Row<T, first, rest...> {
  using Type = typename Row<T, rest...>::Type[first];
};

// A pointer to an array of T. `extents` omits the outermost extent.
template <class T, int... extents> using Array = typename Row<T, extents...>::Type *__restrict__;
template <int... extents> using In = Array<const double, extents...>;
template <int... extents> using Out = Array<double, extents...>;

__device__ inline int get_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int get_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline int get_z() { return blockIdx.z; }

template <class Kernel, class... Arguments>
void launch_grid(Kernel kernel, dim3 count, dim3 block, Arguments... arguments) {
  if (count.x == 0 || count.y == 0 || count.z == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3((count.x - 1) / block.x + 1, (count.y - 1) / block.y + 1, count.z);
  config.blockDim = block;
  CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// A short loop gets small blocks, so that it occupies more multiprocessors.
template <class Kernel, class... Arguments>
void launch_1d(Kernel kernel, int count, Arguments... arguments) {
  launch_grid(kernel, count, count < 64 ? count : count < 65536 ? 64 : 256, arguments...);
}

template <class Kernel, class... Arguments>
void launch_3d(Kernel kernel, int z_count, int y_count, int x_count, Arguments... arguments) {
  launch_grid(kernel, dim3(x_count, y_count, z_count), dim3(32, 8), arguments...);
}

template <class Kernel, class... Arguments>
void launch_2d(Kernel kernel, int y_count, int x_count, Arguments... arguments) {
  launch_3d(kernel, 1, y_count, x_count, arguments...);
}
