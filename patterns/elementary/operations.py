"""Finds the trace of a `math` or `amdgpu_lib` op, and adapts the op's types to it."""

from collections.abc import Callable, Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, i64
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.upstream.types import get_element_bit_width, get_element_type, is_float

from ..builder import OpBuilder
from ..engine import get_fast_math_flags
from ..lane_intrinsics import lacks_fma
from ..llvm_builder.lanes import Lanes
from ..machine import Machine
from .catalog import FUNCTIONS, get_trace
from .emission import ELEMENT_TYPES
from .tracing import Trace
from .unfused import remove_fma
from .values import F32, F64, I32, I64, Format

_MAX_EVEN_I64 = (1 << 63) - 2


def _get_format(type: Attribute) -> Format:
    narrow, wide = (F32, F64) if is_float(type) else (I32, I64)
    return narrow if get_element_bit_width(type) <= 32 else wide


def find_fused_trace(op: Operation) -> Trace | None:
    """Return the trace of `op` for a target with fused multiply-add, or None."""
    function = FUNCTIONS_BY_OP_NAME.get(op.name)
    if function is None or function.name not in FUNCTIONS:
        return None
    is_approximate = "afn" in get_fast_math_flags(op)
    formats = map(_get_format, op.operand_types)
    return get_trace(function.name, *formats, is_approximate=is_approximate)


def find_trace(op: Operation) -> Trace | None:
    """Return the trace that computes `op`, or None. That of f16 or bf16 is in f32."""
    trace = find_fused_trace(op)
    return remove_fma(trace) if trace and lacks_fma(Machine.from_op(op)) else trace


def _convert_operand(operand: Lanes, format: Format) -> Lanes:
    if isinstance(operand.element_type, IndexType):
        return operand.apply_op(arith.IndexCastOp, element=i64)
    if get_element_bit_width(operand.type) > 64:
        # Past 2^63, a power depends only on the sign and the parity of its exponent.
        even = (operand & -2).apply_op(arith.MinSIOp, _MAX_EVEN_I64)
        operand = even.apply_op(arith.MaxSIOp, -_MAX_EVEN_I64) | operand & 1
    return operand.convert_to(ELEMENT_TYPES[format])


def expand_op(
    op: Operation,
    trace: Trace,
    build: OpBuilder,
    emit_trace: Callable[[Trace, Sequence[SSAValue]], Sequence[SSAValue]],
) -> list[SSAValue]:
    """Return the results of `op`, which `emit_trace` builds from operands in `trace`'s formats."""
    pairs = zip(op.operands, trace.argument_formats, strict=True)
    operands = [_convert_operand(Lanes(operand, build), format).value for operand, format in pairs]
    element = get_element_type(op.results[0].type)
    return [Lanes(r, build).convert_to(element).value for r in emit_trace(trace, operands)]
