"""`driver.py` for OpenCL. All work goes to one in-order queue."""

from . import opencl_api as cl
from . import program
from .language import WORD_BYTES, Global, Record, Text, Words, allocate_words, get_value, load_byte
from .libc import (
    MUTEX_WORD_COUNT,
    calloc,
    free,
    getenv,
    pthread_mutex_lock,
    pthread_mutex_unlock,
    setenv,
    strlen,
    strstr,
)
from .messages import append_number, append_text, join_texts
from .program import KERNEL_COUNT, KERNELS, Copy, Launch

_GPU_TYPE, _ANY_TYPE = 4, 0xFFFFFFFF
_SINGLE_FP_CONFIG, _NAME, _EXTENSIONS, _IL_VERSION = 0x101B, 0x102B, 0x1030, 0x105B
_BUILD_LOG = 0x1183
_FP_DENORM, _FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1, 1 << 7
_READ_WRITE = 1
_MAX_ID_COUNT = 32
_TEXT_BYTES = 1 << 16
_SIGN_BIT = 1 << 31


class _Device(Record):
    cl_context: Text
    cl_queue: Text
    cl_program: Text


_DEVICE = Global("opencl", _Device.WORD_COUNT)
_ARGUMENT_MUTEX = Global("argument_mutex", MUTEX_WORD_COUNT)
"""A kernel's arguments are state that all threads share."""


def _describe_result(code: int, action: Text) -> int:
    """Return 0 for success, and else a message. `code` may lack its sign extension."""
    if not code:
        return 0
    number = -code & _SIGN_BIT - 1
    cause = "OpenCL error"
    if number >= 4 and number <= 6:
        cause = "out of memory or other resources"
    elif number == 54 or number == 55:
        cause = "the block is too large for the device"
    elif number == 61:
        cause = "the buffer is too large for the device"
    message = append_text(join_texts(action, " failed: ", cause), " (code -")
    return append_text(append_number(message, number), ")")


def _read_text(device: int, name: int, text: Words) -> Words:
    text[0] = 0
    cl.clGetDeviceInfo(device, name, _TEXT_BYTES, text, 0)
    return text


def _find_device(type: int, name_part: Text, text: Words) -> int:
    """Return the first device of `type` that reads SPIR-V and has `name_part` in its name, or 0."""
    platforms, devices = allocate_words(_MAX_ID_COUNT), allocate_words(_MAX_ID_COUNT)
    platform_count, device_count = allocate_words(1), allocate_words(1)
    if cl.clGetPlatformIDs(_MAX_ID_COUNT, platforms, platform_count):
        return 0
    for platform_index in range(min(platform_count[0], _MAX_ID_COUNT)):
        if cl.clGetDeviceIDs(platforms[platform_index], type, _MAX_ID_COUNT, devices, device_count):
            continue
        for index in range(min(device_count[0], _MAX_ID_COUNT)):
            is_named = strstr(_read_text(devices[index], _NAME, text), name_part)
            if is_named and strstr(_read_text(devices[index], _IL_VERSION, text), "SPIR-V"):
                return devices[index]
    return 0


def _find_missing_feature(device: int, text: Words) -> Text:
    required, features = get_value(program.REQUIREMENTS), allocate_words(1)
    cl.clGetDeviceInfo(device, _SINGLE_FP_CONFIG, WORD_BYTES, features, 0)
    _read_text(device, _EXTENSIONS, text)
    if required & program.FP64 and not strstr(text, "cl_khr_fp64"):
        return "f64"
    if required & program.INT64_ATOMICS and not strstr(text, "cl_khr_int64_extended_atomics"):
        return "64-bit atomics"
    if required & program.FP32_DENORMALS and not features[0] & _FP_DENORM:
        return "subnormal f32 numbers"
    if required & program.FP32_DIVIDE_SQRT and not features[0] & _FP_CORRECTLY_ROUNDED_DIVIDE_SQRT:
        return "correctly rounded f32 division and square roots"
    return 0


def _load_kernels(state: _Device, devices: Words, text: Words) -> Text:
    code, binary_bytes = allocate_words(1), get_value(program.BINARY_BYTES)
    state.cl_context = cl.clCreateContext(0, 1, devices, 0, 0, code)
    if not code[0]:
        state.cl_queue = cl.clCreateCommandQueueWithProperties(
            state.cl_context, devices[0], 0, code
        )
    if not code[0] and binary_bytes:
        binary = get_value(program.BINARY)
        state.cl_program = cl.clCreateProgramWithIL(state.cl_context, binary, binary_bytes, code)
    if code[0] or not binary_bytes:
        return _describe_result(code[0], "opening the OpenCL device")
    is_rounded = get_value(program.REQUIREMENTS) & program.FP32_DIVIDE_SQRT
    options = "-cl-fp32-correctly-rounded-divide-sqrt" if is_rounded else ""
    if build_code := cl.clBuildProgram(state.cl_program, 1, devices, options, 0, 0):
        text[0] = 0
        cl.clGetProgramBuildInfo(state.cl_program, devices[0], _BUILD_LOG, _TEXT_BYTES, text, 0)
        return join_texts(_describe_result(build_code, "building the kernels"), " ", text)
    for index in range(get_value(KERNEL_COUNT)):
        name = Words(get_value(program.KERNEL_NAMES))[index]
        Words(get_value(KERNELS))[index] = cl.clCreateKernel(state.cl_program, name, code)
        if code[0]:
            return _describe_result(code[0], "loading a kernel")
    return 0


def _open_preferred_device(text: Words) -> Text:
    devices, name_part = allocate_words(1), getenv("VD_OPENCL_DEVICE") or ""
    devices[0] = _find_device(_GPU_TYPE, name_part, text) or _find_device(
        _ANY_TYPE, name_part, text
    )
    if not devices[0] and strlen(name_part):
        prefix = "no OpenCL device that reads SPIR-V has a name with VD_OPENCL_DEVICE="
        return join_texts(prefix, name_part, "")
    if not devices[0]:
        return "no OpenCL device reads SPIR-V; install a driver that does, such as PoCL 7"
    if feature := _find_missing_feature(devices[0], text):
        message = join_texts("the kernels need ", feature, ", which the OpenCL device lacks: ")
        return append_text(message, _read_text(devices[0], _NAME, text))
    return _load_kernels(_Device(get_value(_DEVICE)), devices, text)


def open_device() -> Text:
    """Prefer a GPU. `VD_OPENCL_DEVICE` restricts the choice by name."""
    # PoCL 7's default method miscompiles some kernels with barriers. It reads this for each kernel.
    setenv("POCL_WORK_GROUP_METHOD", "cbs", 0)
    if not (text := Words(calloc(1, _TEXT_BYTES))):
        return "the host is out of memory"
    error = _open_preferred_device(text)
    free(text)
    return error


def close_device() -> None:
    state, kernels = _Device(get_value(_DEVICE)), Words(get_value(KERNELS))
    for index in range(get_value(KERNEL_COUNT)):
        if kernels[index]:
            cl.clReleaseKernel(kernels[index])
        kernels[index] = 0
    if state.cl_program:
        cl.clReleaseProgram(state.cl_program)
    if state.cl_queue:
        cl.clReleaseCommandQueue(state.cl_queue)
    if state.cl_context:
        cl.clReleaseContext(state.cl_context)
    state.cl_program, state.cl_queue, state.cl_context = 0, 0, 0


def attach_thread() -> Text:
    return 0


def detach_thread() -> None:
    pass


def locate_address(address: int, is_on_device: Words) -> Text:
    """OpenCL's buffers have no addresses."""
    is_on_device[0] = 0
    return 0


def allocate_buffer(byte_count: int, buffer: Words) -> Text:
    code, context = allocate_words(1), _Device(get_value(_DEVICE)).cl_context
    buffer[0] = cl.clCreateBuffer(context, _READ_WRITE, byte_count, 0, code)
    return _describe_result(code[0], "clCreateBuffer")


def free_buffer(buffer: int) -> None:
    cl.clReleaseMemObject(buffer)


def copy_rows(copy: Copy) -> Text:
    start, zeros, sizes = allocate_words(3), allocate_words(3), allocate_words(3)
    start[0], sizes[0], sizes[1], sizes[2] = copy.buffer_offset, copy.row_bytes, copy.row_count, 1
    queue, buffer, host = _Device(get_value(_DEVICE)).cl_queue, copy.buffer, copy.host_address
    pitch = copy.pitch if copy.row_count > 1 else 0
    if copy.is_upload:
        code = cl.clEnqueueWriteBufferRect(
            queue, buffer, 1, start, zeros, sizes, pitch, 0, pitch, 0, host, 0, 0, 0
        )
    else:
        code = cl.clEnqueueReadBufferRect(
            queue, buffer, 1, start, zeros, sizes, pitch, 0, pitch, 0, host, 0, 0, 0
        )
    return _describe_result(code, "a copy, or a kernel before it,")


def enqueue_kernel(launch: Launch) -> Text:
    kernel, count = Words(get_value(KERNELS))[launch.kernel_index], strlen(launch.parameter_sizes)
    sizes, block, code = allocate_words(3), Words(launch + program.BLOCK_OFFSET), 0
    for axis in range(3):
        sizes[axis] = Words(launch)[axis] * block[axis]
    pthread_mutex_lock(get_value(_ARGUMENT_MUTEX))
    for index in range(count):
        size, value = (
            load_byte(launch.parameter_sizes + index),
            launch.parameters + WORD_BYTES * index,
        )
        code = code or cl.clSetKernelArg(kernel, index, size, value)
    if launch.shared_bytes >= 0:
        code = code or cl.clSetKernelArg(kernel, count, max(launch.shared_bytes, 1), 0)
    queue = _Device(get_value(_DEVICE)).cl_queue
    code = code or cl.clEnqueueNDRangeKernel(queue, kernel, 3, 0, sizes, block, 0, 0, 0)
    pthread_mutex_unlock(get_value(_ARGUMENT_MUTEX))
    return _describe_result(code, "the launch")


def wait_for_device() -> Text:
    return _describe_result(cl.clFinish(_Device(get_value(_DEVICE)).cl_queue), "a kernel")
