"""Keeps each scalar of a type that SPIR-V lacks in an integer of 8, 16, 32 or 64 bits.

The upper bits of such an integer are unspecified, so an op extends its operands first. A 16-bit
float keeps its bits, and no op computes with it by now. An `i1` stays, but only as a truth value.
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, bf16, f16, i1, i16
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.constants import pack_numbers, read_numbers
from vdialects.upstream.types import get_element_bit_width

from ....attributes import read_attribute
from ....builder import OpBuilder
from ....llvm_builder.ops import build_constant
from ....symbols import get_callee_name
from .scalar_ops import PREDICATES, build_binary, build_comparison, build_resize
from .translation import Parts, Translator, build_copy, create_lack_error

_MAX_BIT_WIDTH = 64
_SIGNED_OPS = {f"llvm.{name}" for name in "sdiv srem ashr sitofp sext smin smax abs".split()}
_MOVES = {f"llvm.{name}" for name in "select load store mlir.zero".split()}
_BOOLEAN_OPS = {f"llvm.{name}" for name in "and or xor select mlir.constant br cond_br".split()}
_INTRINSICS_WITH_FLAG = ("llvm.abs", "llvm.ctlz", "llvm.cttz")


def _get_container(type: Attribute) -> Attribute:
    if type in (f16, bf16):
        return i16
    if not isinstance(type, IntegerType):
        return type
    return IntegerType(max(8, 1 << (type.bitwidth - 1).bit_length()))


def _extend_value(value: SSAValue, type: Attribute, is_signed: bool, build: OpBuilder) -> SSAValue:
    """Return `value`, which stands for one of `type`, with defined upper bits."""
    container = _get_container(type)
    if type == i1:
        true, false = (build_constant(n, build, container) for n in (-1 if is_signed else 1, 0))
        return build(llvm.SelectOp, value, true, false, type=container)
    if container == type:
        return value
    padding = get_element_bit_width(container) - get_element_bit_width(type)
    shifted = build_binary(llvm.ShlOp, value, padding, build)
    return build_binary(llvm.AShrOp if is_signed else llvm.LShrOp, shifted, padding, build)


class Promoter(Translator):
    def split_type(self, type: Attribute) -> list[Attribute]:
        return [type if type == i1 else _get_container(type)]

    def must_translate(self, op: Operation) -> bool:
        for type in op.result_types:
            if isinstance(type, IntegerType) and type.bitwidth > _MAX_BIT_WIDTH:
                raise create_lack_error(op, f"{type}; they have integers of up to 64 bits")
        if op.name not in _BOOLEAN_OPS:
            count = 1 if get_callee_name(op) in _INTRINSICS_WITH_FLAG else len(op.operands)
            is_test = op.name in ("llvm.icmp", "llvm.fcmp")
            if i1 in op.operand_types[:count] or (i1 in op.result_types and not is_test):
                return True
        return super().must_translate(op)

    def translate_op(self, op: Operation, operands: list[Parts], build: OpBuilder) -> Parts:
        values = [parts[0] for parts in operands]
        if op.name in _MOVES:
            types = [self.split_type(type)[0] for type in op.result_types]
            return list(build_copy(op, values, types, build))
        type = op.results[0].type
        if isinstance(op, llvm.ConstantOp):
            data = pack_numbers(read_numbers(op.value, type) or (), type)
            return [build_constant(int.from_bytes(data, "little"), build, _get_container(type))]
        if isinstance(op, llvm.BitcastOp):
            return values
        if {f16, bf16} & {type, *op.operand_types}:
            raise create_lack_error(op, f"{op.name} on 16-bit floats")
        result = self._compute_in_container(op, values, build)
        if type == i1 and result.type != i1:
            result = build_comparison("ne", build_binary(llvm.AndOp, result, 1, build), 0, build)
        return [result]

    def _compute_in_container(self, op: Operation, values: Parts, build: OpBuilder) -> SSAValue:
        name, type = get_callee_name(op) or op.name, op.results[0].type
        is_test, container = op.name == "llvm.icmp", _get_container(type)
        predicate: int = read_attribute(op.properties.get("predicate"))
        is_signed = name in _SIGNED_OPS or (is_test and PREDICATES[predicate].startswith("s"))
        count = 1 if name in _INTRINSICS_WITH_FLAG else len(values)
        for index in range(count):
            values[index] = _extend_value(values[index], op.operands[index].type, is_signed, build)
        if name in ("llvm.trunc", "llvm.zext", "llvm.sext"):
            bit_width = get_element_bit_width(container)
            return build_resize(values[0], bit_width, build, is_signed=is_signed)
        if name == "llvm.cttz":
            values[0] = build_binary(llvm.OrOp, values[0], 1 << get_element_bit_width(type), build)
        op.properties.pop("overflowFlags", None)  # They describe the narrow type.
        (result,) = build_copy(op, values, [i1 if is_test else container], build)
        if name == "llvm.ctlz":
            padding = get_element_bit_width(container) - get_element_bit_width(type)
            return build_binary(llvm.SubOp, result, padding, build)
        return result
