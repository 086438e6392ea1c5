// Each kind of argument and attribute that the notes of a code object describe.
typedef struct { char tag; double weight; float3 position; } Padded;
typedef struct __attribute__((packed)) { char tag; int count; short level; } Packed;
typedef struct __attribute__((aligned(64))) { int first, second; } Aligned;
typedef struct { global float *data; } Wrapper;
constant Packed levels[2] = {{1, 2, 3}, {4, 5, 6}};

__attribute__((noinline)) float4 fetch(sampler_t sampler, int x, read_only image3d_t volume) {
  return read_imagef(volume, sampler, (int4)x);
}

kernel void images(read_only image3d_t volume, sampler_t sampler, write_only image2d_t plane,
                   read_write image1d_buffer_t row, constant float *gains, int n) {
  write_imagef(plane, (int2)n, fetch(sampler, n, volume) * gains[n]);
  write_imagei(row, n, read_imagei(row, n + 1));
}

kernel void pipes(read_only pipe int source, write_only pipe float4 sink, global int *out) {
  int item;
  read_pipe(source, &item);
  out[item] = get_pipe_num_packets(sink);
}

kernel void enqueues(global int *out, queue_t queue) {
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ out[1] = 2; });
}

__attribute__((reqd_work_group_size(8, 4, 2), vec_type_hint(uint4)))
kernel void qualifiers(global const float *restrict in, global volatile int *index,
                       global float *restrict out, local float4 *tile, char lane, float3 offset) {
  tile[get_local_id(1)] = in[lane] + offset.z;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[*index + get_global_offset(0)] = tile[0].x;
}

__attribute__((work_group_size_hint(16, 1, 1), vec_type_hint(int),
               amdgpu_flat_work_group_size(32, 128), amdgpu_max_num_work_groups(4, 2, 1)))
kernel void structs(char n, Padded padded, Packed packed, Aligned aligned, Wrapper out) {
  *out.data = padded.weight + packed.count + aligned.second + levels[n].count;
}
