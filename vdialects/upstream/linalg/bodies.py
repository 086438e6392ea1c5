"""The scalar bodies of named `linalg` ops, which their syntax leaves out."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType
from xdsl.dialects.linalg import ops
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from .. import create_op
from ..constants import create_float_attribute
from ..refinement import require_true
from ..types import get_element_bit_width, is_unsigned

_UNARY_OPS: dict[str, type[Operation]] = {
    "abs": math.AbsFOp,
    "ceil": math.CeilOp,
    "erf": math.ErfOp,
    "exp": math.ExpOp,
    "floor": math.FloorOp,
    "log": math.LogOp,
    "negf": arith.NegfOp,
    "round": math.RoundOp,
    "rsqrt": math.RsqrtOp,
    "sqrt": math.SqrtOp,
    "tanh": math.TanhOp,
}
_BINARY_OPS: dict[str, tuple[type[Operation] | None, ...]] = {
    "add": (arith.AddfOp, arith.AddiOp, arith.OrIOp),
    "sub": (arith.SubfOp, arith.SubiOp, None),
    "mul": (arith.MulfOp, arith.MuliOp, arith.AndIOp),
    "div": (arith.DivfOp, arith.DivSIOp, None),
    "div_unsigned": (None, arith.DivUIOp, None),
    "max_signed": (arith.MaximumfOp, arith.MaxSIOp, arith.MaxSIOp),
    "min_signed": (arith.MinimumfOp, arith.MinSIOp, arith.MinSIOp),
    "max_unsigned": (None, arith.MaxUIOp, arith.MaxUIOp),
    "min_unsigned": (None, arith.MinUIOp, arith.MinUIOp),
    "powf": (math.PowFOp, None, None),
}
"""The op of each function on floats, on integers and on `i1`."""
_UNSIGNED_OPS: dict[type[Operation], type[Operation]] = {
    arith.DivSIOp: arith.DivUIOp,
    arith.MaxSIOp: arith.MaxUIOp,
    arith.MinSIOp: arith.MinUIOp,
    arith.ExtSIOp: arith.ExtUIOp,
    arith.SIToFPOp: arith.UIToFPOp,
    arith.FPToSIOp: arith.FPToUIOp,
}
FUNCTION_ARITIES = {
    **dict.fromkeys((*_UNARY_OPS, "reciprocal", "square"), 1),
    **dict.fromkeys(_BINARY_OPS, 2),
    "select": 3,
}
"""The operand count of each function, by its name in `#linalg.elementwise_kind`."""


def get_element_types(values: Sequence[SSAValue]) -> list[Attribute]:
    return [getattr(value.type, "element_type", value.type) for value in values]


def _select_signed_cast(source: Attribute, target: Attribute) -> type[Operation]:
    """Return the `arith` op class that converts `source` to `target`, with signed integers."""
    is_float = isinstance(source, AnyFloat), isinstance(target, AnyFloat)
    if is_float[0] != is_float[1]:
        return arith.FPToSIOp if is_float[0] else arith.SIToFPOp
    if IndexType() in (source, target):
        return arith.IndexCastOp
    if get_element_bit_width(source) < get_element_bit_width(target):
        return arith.ExtFOp if is_float[0] else arith.ExtSIOp
    return arith.TruncFOp if is_float[0] else arith.TruncIOp


class BodyBuilder:
    """Builds a block that has one argument for each of `operands`, of its element type."""

    def __init__(self, operands: Sequence[SSAValue]) -> None:
        self.block = Block(arg_types=get_element_types(operands))
        for type in self.block.arg_types:
            is_number = isinstance(type, AnyFloat | IndexType | IntegerType)
            require_true(is_number, f"needs integer, index or float elements, got {type}")

    def _add_op(
        self, cls: Any, operands: Sequence[SSAValue], type: Attribute, **properties: Attribute
    ) -> SSAValue:
        self.block.add_op(op := create_op(cls, operands, [type], properties))
        return op.results[0]

    def cast_to_output(self, value: SSAValue, is_unsigned_cast: bool) -> SSAValue:
        """Convert `value` to the type of the last argument."""
        if value.type == (target := self.block.arg_types[-1]):
            return value
        cls = _select_signed_cast(value.type, target)
        if is_unsigned_cast or is_unsigned(target if cls is arith.FPToSIOp else value.type):
            cls = _UNSIGNED_OPS.get(cls, cls)
        return self._add_op(cls, [value], target)

    def apply_function(self, name: str, *operands: SSAValue) -> SSAValue:
        """Apply the function `name`, a key of `FUNCTION_ARITIES`, to `operands`."""
        type = operands[-1].type
        is_float = isinstance(type, AnyFloat)
        if name == "select":
            return self._add_op(arith.SelectOp, operands, type)
        if name in _BINARY_OPS:
            cls = _BINARY_OPS[name][0 if is_float else 1 if get_element_bit_width(type) > 1 else 2]
            require_true(cls, f"{name} does not apply to {type}")
            is_unsigned_op = cls is not None and is_unsigned(type) and cls in _UNSIGNED_OPS
            return self._add_op(_UNSIGNED_OPS[cls] if is_unsigned_op else cls, operands, type)  # pyright: ignore[reportArgumentType]
        require_true(is_float, f"{name} does not apply to {type}")
        if name == "square":
            return self.apply_function("mul", *operands, *operands)
        if name == "reciprocal":
            one = self._add_op(arith.ConstantOp, [], type, value=create_float_attribute(1, type))
            return self.apply_function("div", one, *operands)
        return self._add_op(_UNARY_OPS[name], operands, type)

    def finish_region(self, result: SSAValue) -> Region:
        self.block.add_op(ops.YieldOp(result))
        return Region(self.block)
