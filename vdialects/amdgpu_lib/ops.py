"""One op for each library function, and the ops for pipes and the wavefront size."""

from collections.abc import Sequence
from typing import ClassVar, cast

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import I64, IntegerAttr, f16, f32, f64, i32
from xdsl.ir import Attribute, Dialect, Operation
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ..upstream.types import get_element_type, match_vector, replace_element_type
from .functions import FUNCTION_TABLE, MATH, STANDARD, LibraryFunction

PACKET_SIZES = tuple(1 << power for power in range(8))
"""The packet sizes, in bytes, for which the library has specialised pipe functions."""

_FLAGS_FORMAT = "(`fastmath` `` $fastmath^)? attr-dict"


def find_type_error(function: LibraryFunction, types: Sequence[Attribute]) -> str | None:
    """Return an error message if `function` does not accept the operand `types`, or else None."""
    if len(types) != len(function.operands):
        return f"takes {len(function.operands)} operands, got {len(types)}"
    type = types[0]
    if get_element_type(type) not in ((f16, f32, f64) if function.form == STANDARD else (f32,)):
        return f"takes {'f16, f32 or f64' if function.form == STANDARD else 'f32'}, got {type}"
    vector = match_vector(type)
    if vector is not None and (vector.get_num_dims() != 1 or vector.get_num_scalable_dims()):
        return f"takes scalars and vectors of one fixed dimension, got {type}"
    for kind, actual in zip(function.operands, types, strict=True):
        if actual != (expected := replace_element_type(type, i32) if kind == "i" else type):
            return f"needs an operand of type {expected}, got {actual}"
    return None


class FunctionOp(IRDLOperation):
    """Apply a library function to each lane, within that function's error bound.

    Results that OpenCL prescribes are exact: `amdgpu_lib.powr` of -0 and 0.5 is +0.
    """

    FUNCTION: ClassVar[LibraryFunction]
    T: ClassVar = VarConstraint("T", AnyAttr())
    fastmath = prop_def(FastMathFlagsAttr, default_value=FastMathFlagsAttr("none"))
    traits = traits_def(Pure())

    def verify_(self) -> None:
        if error_message := find_type_error(self.FUNCTION, self.operand_types):
            raise VerifyException(error_message)


@irdl_op_definition
class _UnaryOp(FunctionOp):
    name = "amdgpu_lib.unary"
    x = operand_def(FunctionOp.T)
    result = result_def(FunctionOp.T)
    assembly_format = f"$x {_FLAGS_FORMAT} `:` type($x)"


@irdl_op_definition
class _BinaryOp(FunctionOp):
    name = "amdgpu_lib.binary"
    x = operand_def(FunctionOp.T)
    result = result_def(FunctionOp.T)
    y = operand_def(FunctionOp.T)
    assembly_format = f"$x `,` $y {_FLAGS_FORMAT} `:` type($x)"


@irdl_op_definition
class _FloatIntegerOp(FunctionOp):
    name = "amdgpu_lib.with_integer"
    x = operand_def(FunctionOp.T)
    result = result_def(FunctionOp.T)
    n = operand_def()
    assembly_format = f"$x `,` $n {_FLAGS_FORMAT} `:` type($x) `,` type($n)"


@irdl_op_definition
class _TernaryOp(FunctionOp):
    name = "amdgpu_lib.ternary"
    x = operand_def(FunctionOp.T)
    result = result_def(FunctionOp.T)
    y = operand_def(FunctionOp.T)
    z = operand_def(FunctionOp.T)
    assembly_format = f"$x `,` $y `,` $z {_FLAGS_FORMAT} `:` type($x)"


@irdl_op_definition
class SinCosOp(FunctionOp):
    """Compute the sine and the cosine. Only the library call returns the cosine through memory."""

    name = "amdgpu_lib.sincos"
    x = operand_def(FunctionOp.T)
    sine = result_def(FunctionOp.T)
    FUNCTION: ClassVar[LibraryFunction] = FUNCTION_TABLE[STANDARD, "sincos"]
    cosine = result_def(FunctionOp.T)
    assembly_format = f"$x {_FLAGS_FORMAT} `:` type($x)"


class PipeOp(IRDLOperation):
    """Transfer one packet. The result is 0, or negative if the pipe is empty or full.

    The operands are the pipe, an optional reservation and index, and the packet's address. The
    packet's size and alignment follow, unless `packet_size` gives both.
    """

    arguments = var_operand_def()
    status = result_def(i32)
    packet_size = opt_prop_def(IntegerAttr[I64])
    assembly_format = "$arguments (`size` $packet_size^)? attr-dict `:` type($arguments)"

    def verify_(self) -> None:
        counts = (4, 6) if self.packet_size is None else (2, 4)
        if len(self.arguments) not in counts:
            raise VerifyException(
                f"takes {counts[0]} or {counts[1]} operands, got {len(self.arguments)}"
            )
        if self.packet_size is not None and self.packet_size.value.data not in PACKET_SIZES:
            size = self.packet_size.value.data
            raise VerifyException(f"the size must be a power of two up to 128, got {size}")


@irdl_op_definition
class ReadPipeOp(PipeOp):
    name = "amdgpu_lib.read_pipe"


@irdl_op_definition
class WritePipeOp(PipeOp):
    name = "amdgpu_lib.write_pipe"


@irdl_op_definition
class WavefrontSizeOp(IRDLOperation):
    """Return the number of work-items that run in lockstep: 32 or 64."""

    name = "amdgpu_lib.wavefront_size"
    result = result_def(i32)
    traits = traits_def(Pure())
    assembly_format = "attr-dict"


def _define_function_op(function: LibraryFunction) -> type[Operation]:
    if function is SinCosOp.FUNCTION:
        return SinCosOp
    base = {"f": _UnaryOp, "ff": _BinaryOp, "fi": _FloatIntegerOp, "fff": _TernaryOp}[
        function.operands
    ]
    name = f"{function.form}{function.name}".title().replace("_", "") + "Op"
    members = {"name": function.op_name, "FUNCTION": function, "__module__": __name__}
    return cast(type[Operation], type(name, (base,), members))


FUNCTION_OPS = {
    f.op_name: _define_function_op(f) for f in FUNCTION_TABLE.values() if f.form != MATH
}
"""The op classes, keyed by op name, as in `FUNCTION_OPS["amdgpu_lib.native_sin"]`."""

AmdgpuLib = Dialect(
    "amdgpu_lib", [*FUNCTION_OPS.values(), ReadPipeOp, WritePipeOp, WavefrontSizeOp], []
)
