"""The OpenCL functions that `opencl.py` calls."""

from .language import Int32, Pointer, external


@external()
def clGetPlatformIDs(capacity: Int32, platforms: Pointer, count: Pointer) -> Int32: ...
@external()
def clGetDeviceIDs(
    platform: Pointer, type: int, capacity: Int32, devices: Pointer, count: Pointer
) -> Int32: ...
@external()
def clGetDeviceInfo(
    device: Pointer, name: Int32, capacity: int, value: Pointer, size: Pointer
) -> Int32: ...
@external()
def clCreateContext(
    properties: Pointer,
    count: Int32,
    devices: Pointer,
    notify: Pointer,
    data: Pointer,
    code: Pointer,
) -> Pointer: ...
@external()
def clCreateCommandQueueWithProperties(
    context: Pointer, device: Pointer, properties: Pointer, code: Pointer
) -> Pointer: ...
@external()
def clCreateProgramWithIL(
    context: Pointer, code_words: Pointer, size: int, code: Pointer
) -> Pointer: ...
@external()
def clBuildProgram(
    program: Pointer,
    count: Int32,
    devices: Pointer,
    options: Pointer,
    notify: Pointer,
    data: Pointer,
) -> Int32: ...
@external()
def clGetProgramBuildInfo(
    program: Pointer, device: Pointer, name: Int32, capacity: int, value: Pointer, size: Pointer
) -> Int32: ...
@external()
def clCreateKernel(program: Pointer, name: Pointer, code: Pointer) -> Pointer: ...
@external()
def clCreateBuffer(
    context: Pointer, flags: int, size: int, host: Pointer, code: Pointer
) -> Pointer: ...
@external()
def clSetKernelArg(kernel: Pointer, index: Int32, size: int, value: Pointer) -> Int32: ...
@external()
def clEnqueueNDRangeKernel(
    queue: Pointer,
    kernel: Pointer,
    rank: Int32,
    offsets: Pointer,
    global_sizes: Pointer,
    local_sizes: Pointer,
    event_count: Int32,
    events: Pointer,
    event: Pointer,
) -> Int32: ...
@external()
def clEnqueueReadBufferRect(
    queue: Pointer,
    buffer: Pointer,
    is_blocking: Int32,
    buffer_origin: Pointer,
    host_origin: Pointer,
    extents: Pointer,
    buffer_row_pitch: int,
    buffer_slice_pitch: int,
    host_row_pitch: int,
    host_slice_pitch: int,
    host: Pointer,
    event_count: Int32,
    events: Pointer,
    event: Pointer,
) -> Int32: ...
@external()
def clEnqueueWriteBufferRect(
    queue: Pointer,
    buffer: Pointer,
    is_blocking: Int32,
    buffer_origin: Pointer,
    host_origin: Pointer,
    extents: Pointer,
    buffer_row_pitch: int,
    buffer_slice_pitch: int,
    host_row_pitch: int,
    host_slice_pitch: int,
    host: Pointer,
    event_count: Int32,
    events: Pointer,
    event: Pointer,
) -> Int32: ...
@external()
def clFinish(queue: Pointer) -> Int32: ...
@external()
def clReleaseMemObject(buffer: Pointer) -> Int32: ...
@external()
def clReleaseKernel(kernel: Pointer) -> Int32: ...
@external()
def clReleaseProgram(program: Pointer) -> Int32: ...
@external()
def clReleaseCommandQueue(queue: Pointer) -> Int32: ...
@external()
def clReleaseContext(context: Pointer) -> Int32: ...
