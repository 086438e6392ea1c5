"""Lowers a compiled kernel's `gpu.launch_func` to calls of the library."""

from xdsl.dialects import gpu, llvm
from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from vdialects.errors import UnsupportedError, format_location
from vdialects.upstream.types import get_element_bit_width, match_memref

from ..attributes import read_strings
from ..builder import INDEX
from ..kernels import CAN_FAIL, EFFECTS
from .calls import CallBuilder
from .library import operations
from .library.language import WORD_BYTES
from .library.program import Launch
from .library.records import READ, UNUSED, WRITE
from .shared_arrays import select_arrays

_ACCESSES = {"none": UNUSED, "read": READ, "write": WRITE, "read_write": WRITE}
_SIZE_NAMES = [f"{level}_{axis}" for level in ("grid", "block") for axis in "xyz"]


def get_kernel_name(launch: gpu.LaunchFuncOp) -> str:
    return launch.kernel.nested_references.data[-1].data


def _store_parameters(op: gpu.LaunchFuncOp, calls: CallBuilder) -> tuple[SSAValue, list[int]]:
    """Return the words of `Launch.parameters`, and the size of each parameter.

    A memref takes two parameters: a buffer, and the offset in bytes of its first element.
    """
    operands, can_fail, sizes = op.kernelOperands, CAN_FAIL in op.attributes, list[int]()
    words = calls.allocate_words(2 * (len(operands) + len(select_arrays(operands)) + can_fail))
    for value, effect in zip(operands, read_strings(op.attributes[EFFECTS]), strict=True):
        if match_memref(value.type) is None:
            calls.store_word(value, words, len(sizes))
            sizes.append(get_element_bit_width(value.type) // 8)
            continue
        if access := _ACCESSES[effect]:
            first = calls.build_first_address(calls.build_descriptor(value))
            target = calls.build_word_address(words, len(sizes))
            calls.call_on_array(operations.bind_array, value, first, access, target)
        else:
            calls.store_word(0, words, len(sizes))
            calls.store_word(0, words, len(sizes) + 1)
        sizes += (WORD_BYTES, WORD_BYTES)
    if can_fail:
        calls.call_in_session(operations.bind_status, calls.build_word_address(words, len(sizes)))
        sizes.append(WORD_BYTES)
    return words, sizes


def lower_launch(op: gpu.LaunchFuncOp, kernel_index: int, calls: CallBuilder) -> None:
    if op.clusterSizeX is not None or op.asyncObject is not None:
        raise UnsupportedError.from_op(op, "cannot launch with clusters or on a given stream")

    def extend_integer(value: SSAValue) -> SSAValue:
        return value if value.type in (INDEX, i64) else calls.build(llvm.SExtOp, value, type=i64)

    parameters, sizes = _store_parameters(op, calls)
    shared_bytes = op.dynamicSharedMemorySize
    launch = calls.build_record(
        Launch,
        (),
        **dict(zip(_SIZE_NAMES, map(extend_integer, op.operands), strict=False)),
        shared_bytes=-1 if shared_bytes is None else extend_integer(shared_bytes),
        kernel_index=kernel_index,
        launch_location=f"{format_location(op)}: gpu.launch",
        parameter_sizes=bytes(sizes).decode(),
        parameters=parameters,
    )
    calls.call_in_session(operations.launch_kernel, launch)
    Rewriter.erase_op(op)
