"""The `amdgpu_lib` dialect: calls to OpenCL's and ROCm's device libraries, as typed ops."""

from .ops import (
    FUNCTION_OPS,
    PACKET_SIZES,
    AmdgpuLib,
    FunctionOp,
    PipeOp,
    ReadPipeOp,
    SinCosOp,
    WavefrontSizeOp,
    WritePipeOp,
    find_type_error,
)

__all__ = [
    "FUNCTION_OPS",
    "PACKET_SIZES",
    "AmdgpuLib",
    "FunctionOp",
    "PipeOp",
    "ReadPipeOp",
    "SinCosOp",
    "WavefrontSizeOp",
    "WritePipeOp",
    "find_type_error",
]
