"""`driver.py` for the CUDA driver API. All work goes to the legacy default stream."""

from .language import (
    WORD_BYTES,
    Global,
    Int32,
    Pointer,
    Record,
    Text,
    Words,
    allocate_words,
    external,
    get_value,
)
from .libc import strlen
from .messages import append_number, append_text, join_texts
from .program import BINARY, KERNEL_COUNT, KERNEL_NAMES, KERNELS, Copy, Launch

_HOST_MEMORY, _DEVICE_MEMORY = 1, 2
_MEMORY_TYPE_AND_ORDINAL = 2 | 9 << 32
"""Two `CUpointer_attribute` values in one word."""
_ERROR_LOG_AND_SIZE = 5 | 6 << 32
"""Two `CUjit_option` values in one word."""
_LOG_WORD_COUNT = 96
_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
_COPY_WORD_COUNT, _SIDE_WORD_COUNT = 16, 7
"""A `CUDA_MEMCPY2D` has a `_CopySide` for the source and the target, the width and the height."""


class _Device(Record):
    cuda_device: int
    cuda_context: int
    cuda_module: int


class _CopySide(Record):
    side_x: int
    side_y: int
    side_type: int
    side_host: int
    side_device: int
    side_array: int
    side_pitch: int


_DEVICE = Global("cuda", _Device.WORD_COUNT)


@external()
def cuInit(flags: Int32) -> Int32: ...
@external()
def cuGetErrorName(code: Int32, name: Pointer) -> Int32: ...
@external()
def cuGetErrorString(code: Int32, description: Pointer) -> Int32: ...
@external()
def cuDeviceGet(device: Pointer, ordinal: Int32) -> Int32: ...
@external()
def cuCtxGetDevice(device: Pointer) -> Int32: ...
@external()
def cuDevicePrimaryCtxRetain(context: Pointer, device: Int32) -> Int32: ...
@external()
def cuDevicePrimaryCtxRelease_v2(device: Int32) -> Int32: ...
@external()
def cuCtxPushCurrent_v2(context: Pointer) -> Int32: ...
@external()
def cuCtxPopCurrent_v2(context: Pointer) -> Int32: ...
@external()
def cuModuleLoadDataEx(
    module: Pointer, image: Pointer, option_count: Int32, options: Pointer, values: Pointer
) -> Int32: ...
@external()
def cuModuleUnload(module: Pointer) -> Int32: ...
@external()
def cuModuleGetFunction(function: Pointer, module: Pointer, name: Pointer) -> Int32: ...
@external()
def cuFuncSetAttribute(function: Pointer, attribute: Int32, value: Int32) -> Int32: ...
@external()
def cuPointerGetAttributes(
    count: Int32, names: Pointer, values: Pointer, address: int
) -> Int32: ...
@external()
def cuMemAlloc_v2(address: Pointer, byte_count: int) -> Int32: ...
@external()
def cuMemFree_v2(address: int) -> Int32: ...
@external()
def cuMemcpyHtoD_v2(target: int, source: Pointer, byte_count: int) -> Int32: ...
@external()
def cuMemcpyDtoH_v2(target: Pointer, source: int, byte_count: int) -> Int32: ...
@external()
def cuMemcpy2DUnaligned_v2(description: Pointer) -> Int32: ...
@external()
def cuStreamSynchronize(stream: Pointer) -> Int32: ...
@external()
def cuLaunchKernel(
    function: Pointer,
    grid_x: Int32,
    grid_y: Int32,
    grid_z: Int32,
    block_x: Int32,
    block_y: Int32,
    block_z: Int32,
    shared_bytes: Int32,
    stream: Pointer,
    parameters: Pointer,
    extra: Pointer,
) -> Int32: ...


def _describe_result(code: int, action: Text) -> int:
    """Return 0 for success, and else a message that `action` failed with `code`."""
    if not code:
        return 0
    message, name, description = (
        join_texts(action, " failed: ", ""),
        allocate_words(1),
        allocate_words(1),
    )
    if cuGetErrorName(code, name) or cuGetErrorString(code, description):
        return append_number(append_text(message, "CUDA error "), code)
    append_text(append_text(message, description[0]), " (")
    return append_text(append_text(message, name[0]), ")")


def _load_kernels(state: _Device) -> Text:
    module, options, values = allocate_words(1), allocate_words(1), allocate_words(2)
    log = allocate_words(_LOG_WORD_COUNT)
    options[0], values[0], values[1] = _ERROR_LOG_AND_SIZE, log, WORD_BYTES * _LOG_WORD_COUNT - 1
    if code := cuModuleLoadDataEx(module, get_value(BINARY), 2, options, values):
        return join_texts(_describe_result(code, "loading the kernels"), " ", log)
    state.cuda_module = module[0]
    for index in range(get_value(KERNEL_COUNT)):
        name, kernel = (
            Words(get_value(KERNEL_NAMES))[index],
            get_value(KERNELS) + WORD_BYTES * index,
        )
        if code := cuModuleGetFunction(kernel, module[0], name):
            return _describe_result(code, "loading a kernel")
    return 0


def open_device() -> Text:
    """Use the primary context of the thread's current device, or else of device 0."""
    state, device, context = _Device(get_value(_DEVICE)), allocate_words(1), allocate_words(1)
    code = cuInit(0)
    if not code and cuCtxGetDevice(device):
        code = cuDeviceGet(device, 0)
    if code := code or cuDevicePrimaryCtxRetain(context, device[0]):
        return _describe_result(code, "opening a CUDA device")
    state.cuda_device, state.cuda_context = device[0], context[0]
    if error := attach_thread():
        return error
    error = _load_kernels(state) if get_value(KERNEL_COUNT) else 0
    detach_thread()
    return error


def close_device() -> None:
    state = _Device(get_value(_DEVICE))
    if state.cuda_module and not attach_thread():
        cuModuleUnload(state.cuda_module)
        detach_thread()
    if state.cuda_context:
        cuDevicePrimaryCtxRelease_v2(state.cuda_device)
    state.cuda_context, state.cuda_module = 0, 0


def attach_thread() -> Text:
    code = cuCtxPushCurrent_v2(_Device(get_value(_DEVICE)).cuda_context)
    return _describe_result(code, "activating the CUDA context")


def detach_thread() -> None:
    cuCtxPopCurrent_v2(allocate_words(1))


def locate_address(address: int, is_on_device: Words) -> Text:
    names, targets = allocate_words(1), allocate_words(2)
    type, ordinal = allocate_words(1), allocate_words(1)
    names[0], targets[0], targets[1] = _MEMORY_TYPE_AND_ORDINAL, type, ordinal
    code = cuPointerGetAttributes(2, names, targets, address)
    is_on_device[0] = type[0] == _DEVICE_MEMORY
    device = _Device(get_value(_DEVICE)).cuda_device
    if is_on_device[0] and ordinal[0] != device:
        message = append_number(join_texts("an argument is on CUDA device ", "", ""), ordinal[0])
        return append_number(append_text(message, ", but the program runs on device "), device)
    return _describe_result(code, "locating an argument")


def allocate_buffer(byte_count: int, buffer: Words) -> Text:
    return _describe_result(cuMemAlloc_v2(buffer, byte_count), "cuMemAlloc")


def free_buffer(buffer: int) -> None:
    cuMemFree_v2(buffer)


def copy_rows(copy: Copy) -> Text:
    device_address = copy.buffer + copy.buffer_offset
    if copy.row_count > 1:
        description = allocate_words(_COPY_WORD_COUNT)
        target_offset = WORD_BYTES * _SIDE_WORD_COUNT
        host = _CopySide(description + (0 if copy.is_upload else target_offset))
        device = _CopySide(description + (target_offset if copy.is_upload else 0))
        host.side_type, host.side_host = _HOST_MEMORY, copy.host_address
        device.side_type, device.side_device = _DEVICE_MEMORY, device_address
        host.side_pitch, device.side_pitch = copy.pitch, copy.pitch
        description[2 * _SIDE_WORD_COUNT] = copy.row_bytes
        description[2 * _SIDE_WORD_COUNT + 1] = copy.row_count
        code = cuMemcpy2DUnaligned_v2(description)
    elif copy.is_upload:
        code = cuMemcpyHtoD_v2(device_address, copy.host_address, copy.row_bytes)
    else:
        code = cuMemcpyDtoH_v2(copy.host_address, device_address, copy.row_bytes)
    return _describe_result(code, "a copy, or a kernel before it,")


def enqueue_kernel(launch: Launch) -> Text:
    kernel, count = Words(get_value(KERNELS))[launch.kernel_index], strlen(launch.parameter_sizes)
    pointers = Words(launch.parameters + WORD_BYTES * count)
    for index in range(count):
        pointers[index] = launch.parameters + WORD_BYTES * index
    if code := _launch_function(kernel, launch, pointers):
        # A kernel must opt in to more than 48 KiB of shared memory.
        size = launch.shared_bytes
        if size > 0 and not cuFuncSetAttribute(kernel, _MAX_DYNAMIC_SHARED_SIZE_BYTES, size):
            code = _launch_function(kernel, launch, pointers)
    return code and _describe_result(code, "the launch")


def _launch_function(kernel: int, launch: Launch, pointers: Words) -> int:
    return cuLaunchKernel(
        kernel,
        launch.grid_x,
        launch.grid_y,
        launch.grid_z,
        launch.block_x,
        launch.block_y,
        launch.block_z,
        max(launch.shared_bytes, 0),
        0,
        pointers,
        0,
    )


def wait_for_device() -> Text:
    return _describe_result(cuStreamSynchronize(0), "a kernel")
