"""Changes the types of a lowered function's values to others of the same bit width."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.constants import encode_float, read_numbers
from vdialects.upstream.types import get_element_type, is_float, match_vector

from ...attributes import create_constant_attribute
from ...builder import OpBuilder
from ...llvm_builder.ops import build_constant
from ...llvm_builder.types import POINTER

TYPE_AGNOSTIC_OPS = frozenset(
    f"llvm.{name}"
    for name in """bitcast br cond_br switch select freeze load store mlir.constant mlir.poison
    mlir.undef mlir.zero""".split()
)


def list_defined_functions(module: ModuleOp) -> list[llvm.FuncOp]:
    return [op for op in module.ops if isinstance(op, llvm.FuncOp) and op.body.blocks]


@dataclass(frozen=True)
class TypeConverter:
    map_type: Callable[[Attribute], Attribute | None]
    """Returns the new type, or None for a type that is unchanged."""
    can_retype_op: Callable[[Operation], bool]
    """Other ops, and the signature, keep their types through bitcasts."""
    has_bitcast_barriers: bool = False
    """Whether volatile accesses prevent LLVM from moving those bitcasts."""

    def convert_function(self, function: llvm.FuncOp) -> None:
        entry, *other_blocks = function.body.blocks
        ops = list(function.body.walk())
        original_types = {op: list(op.operand_types) for op in ops if not self.can_retype_op(op)}
        for argument in (argument for block in other_blocks for argument in block.args):
            self._retype_value(argument)
        for argument in entry.args:
            self._convert_definition(argument, function, InsertPoint.before(ops[0]))
        for op in ops:
            if isinstance(op, llvm.AllocaOp):
                op.properties["elem_type"] = self.map_type(op.elem_type) or op.elem_type
            for result in op.results:
                if op in original_types:
                    self._convert_definition(result, function, InsertPoint.after(op))
                else:
                    self._retype_value(result)
        for op, types in original_types.items():
            for index, type in enumerate(types):
                if self.map_type(type) is not None:
                    build = OpBuilder.at(InsertPoint.before(op), op.location)
                    bits = self._build_barrier(op.operands[index], function, build)
                    op.operands[index] = build(llvm.BitcastOp, bits, type=type)

    def _build_barrier(self, bits: SSAValue, function: llvm.FuncOp, build: OpBuilder) -> SSAValue:
        if not self.has_bitcast_barriers:
            return bits
        build_entry = OpBuilder.at(InsertPoint.at_start(function.body.blocks[0]), build.location)
        slot = build_entry(
            llvm.AllocaOp, build_constant(1, build_entry), type=POINTER, elem_type=bits.type
        )
        build.op(llvm.StoreOp, [bits, slot], volatile_=UnitAttr())
        return build(llvm.LoadOp, slot, type=bits.type, volatile_=UnitAttr())

    def _convert_definition(
        self, value: SSAValue, function: llvm.FuncOp, point: InsertPoint
    ) -> None:
        if (type := self.map_type(value.type)) is None:
            return
        uses, build = list(value.uses), OpBuilder.at(point, function.location)
        bits = self._build_barrier(build(llvm.BitcastOp, value, type=type), function, build)
        for use in uses:
            use.operation.operands[use.index] = bits

    def _retype_value(self, value: SSAValue) -> None:
        if (type := self.map_type(value.type)) is None:
            return
        if isinstance(op := value.owner, llvm.ConstantOp):
            lanes = cast(Any, read_numbers(op.value, value.type))
            if is_float(value.type) and not is_float(type):
                lanes = [encode_float(lane, get_element_type(value.type)) for lane in lanes]
            op.properties["value"] = create_constant_attribute(
                lanes if match_vector(type) else lanes[0], type
            )
        Rewriter.replace_value_with_new_type(value, type)
