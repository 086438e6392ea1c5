// What HIP's headers define, so that none is needed.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define THREAD __builtin_amdgcn_workitem_id_x()
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ float __ocml_pow_f32(float, float);

__constant__ int scale = 2;
template <class T> __device__ T total = 3;
extern __shared__ float dynamic_tile[];

template <class T, int N> struct Row { T values[N]; };
template <class T> __attribute__((noinline)) __device__ T twice(T x) { return x + x; }

template <class T, int N>
__global__ __attribute__((amdgpu_flat_work_group_size(1, 128)))
void spread(Row<T, N> row, T *__restrict__ out, bool first) {
  __shared__ T tile[N * 32];
  tile[THREAD] = twice(row.values[THREAD]) + total<T>++;
  __builtin_amdgcn_s_barrier();
  out[THREAD] = __ocml_pow_f32(tile[first], 3);
}
template __global__ void spread(Row<float, 3>, float *, bool);
template __global__ void spread(Row<double, 2>, double *, bool);

struct Wrapper { float *data; };
extern "C" __global__ void scales(Wrapper unused, float *out) {
  dynamic_tile[THREAD] = out[THREAD] * scale;
  asm volatile("s_barrier" ::: "memory");
  if (dynamic_tile[0] < 0) __builtin_trap();
}

extern "C" __global__ void prints(int *in) { printf("%d\n", in[THREAD]); }
