"""What the compiler tells the library about a module, and the records that generated code fills."""

from .language import FIELD_INDICES, WORD_BYTES, Parameter, Record, Text, Words

BINARY = Parameter("binary")
"""PTX or SPIR-V, followed by a zero byte."""
BINARY_BYTES = Parameter("binary_bytes")
REQUIREMENTS = Parameter("requirements")
"""The sum of the `REQUIREMENT_BITS` of the kernels."""
KERNEL_COUNT = Parameter("kernel_count")
KERNEL_NAMES = Parameter("kernel_names")
KERNELS = Parameter("kernels")
"""A variable with the driver's handle of each kernel."""
FAILURES = Parameter("failures")
"""The message for each nonzero value of the status word, from 1."""

FP64, INT64_ATOMICS, FP32_DENORMALS, FP32_DIVIDE_SQRT = 1, 2, 4, 8
REQUIREMENT_BITS = {
    "fp64": FP64,
    "int64_atomics": INT64_ATOMICS,
    "fp32_denormals": FP32_DENORMALS,
    "fp32_divide_sqrt": FP32_DIVIDE_SQRT,
}


class Launch(Record):
    grid_x: int
    grid_y: int
    grid_z: int
    block_x: int
    block_y: int
    block_z: int
    shared_bytes: int
    """The size of the dynamic shared memory, or -1 if the kernel has none."""
    kernel_index: int
    launch_location: Text
    parameter_sizes: int
    """A C string with the size in bytes of each parameter."""
    parameters: Words
    """One word for each parameter, and then as many for the driver's use."""


BLOCK_OFFSET = WORD_BYTES * FIELD_INDICES["block_x"]


class Copy(Record):
    """A transfer of `row_count` rows, which are `pitch` bytes apart on both sides."""

    host_address: int
    buffer: int
    buffer_offset: int
    row_bytes: int
    row_count: int
    pitch: int
    is_upload: int
