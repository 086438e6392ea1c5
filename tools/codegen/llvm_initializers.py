"""Evaluates the initialiser region of a global to one LLVM constant expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from xdsl.dialects import llvm
from xdsl.ir import Attribute, Operation, Region, SSAValue

from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

from ...patterns.attributes import read_attribute
from ...patterns.values import get_constant_integer
from .llvm_syntax import EmissionError, TypeFormatter, get_struct_brackets

_CAST_OPS = ("llvm.addrspacecast", "llvm.bitcast", "llvm.inttoptr", "llvm.ptrtoint")
_UNIFORM_CONSTANTS = ("undef", "poison", "zeroinitializer")


@dataclass
class _Constant:
    type: Attribute
    text: str
    """The text of the constant, or for an aggregate that of each member that is not set."""
    members: dict[int, _Constant] = field(default_factory=dict[int, "_Constant"])

    def get_members_and_brackets(self) -> tuple[Sequence[Attribute], Sequence[str]]:
        """Return the member types of this aggregate, and the brackets that enclose its members."""
        if isinstance(self.type, llvm.LLVMStructType):
            return self.type.types.data, get_struct_brackets(self.type)
        if isinstance(self.type, llvm.LLVMArrayType):
            return [self.type.type] * self.type.size.data, "[]"
        assert match_vector(self.type) is not None
        return [get_element_type(self.type)] * get_lane_count(self.type), "<>"

    def with_member(self, path: Sequence[int], value: _Constant, *, reuse: bool) -> _Constant:
        """Return this aggregate with `value` inserted at the indices `path`.

        `reuse` updates it in place, which avoids copying a long array once for each member.
        """
        if not path:
            return value
        if self.text not in _UNIFORM_CONSTANTS:
            raise EmissionError(f"cannot insert into the constant {self.text}")
        aggregate = self if reuse else _Constant(self.type, self.text, dict(self.members))
        if len(path) > 1:
            old_member = self.members.get(
                path[0], _Constant(self.get_members_and_brackets()[0][path[0]], self.text)
            )
            value = old_member.with_member(path[1:], value, reuse=False)
        aggregate.members[path[0]] = value
        return aggregate

    def format_with_type(self, format_type: TypeFormatter) -> str:
        return f"{format_type(self.type)} {self.format_value(format_type)}"

    def format_value(self, format_type: TypeFormatter) -> str:
        if not self.members:
            return self.text
        types, (opening, closing) = self.get_members_and_brackets()
        members = (self.members.get(k, _Constant(type, self.text)) for k, type in enumerate(types))
        return opening + ", ".join(m.format_with_type(format_type) for m in members) + closing


def format_initializer(
    body: Region,
    format_inline_constant: Callable[[Operation], str | None],
    format_type: TypeFormatter,
) -> str:
    """Return the LLVM constant that the initialiser region `body` returns."""
    constants: dict[SSAValue, _Constant] = {}
    for op in body.walk():
        operands = [constants[operand] for operand in op.operands]
        if isinstance(op, llvm.ReturnOp) and operands:
            return operands[0].format_value(format_type)
        if (text := format_inline_constant(op)) is not None:
            value = _Constant(op.results[0].type, text)
        elif op.name in _CAST_OPS:
            source, type = operands[0].format_with_type(format_type), op.results[0].type
            value = _Constant(type, f"{op.name[5:]} ({source} to {format_type(type)})")
        elif op.name == llvm.GEPOp.name:
            value = _Constant(op.results[0].type, _format_gep(op, operands, format_type))
        elif (path := _get_insertion_indices(op)) is not None:
            # Update in place only if no other aggregate shares the container.
            container = op.operands[0]
            reuse = container.has_one_use() and bool(operands[0].members)
            value = operands[0].with_member(path, operands[1], reuse=reuse)
        else:
            raise EmissionError(f"cannot write {op.name} in an initialiser")
        constants[op.results[0]] = value
    raise EmissionError("the initialiser returns no value")


def _format_gep(op: Operation, operands: Sequence[_Constant], format_type: TypeFormatter) -> str:
    pointee = op.properties["elem_type"]
    pointer, *index_operands = (operand.format_with_type(format_type) for operand in operands)
    dynamic_indices = iter(index_operands)
    indices = [
        next(dynamic_indices) if index == llvm.GEP_USE_SSA_VAL else f"i32 {index}"
        for index in read_attribute(op.properties["rawConstantIndices"])
    ]
    return f"getelementptr ({', '.join([format_type(pointee), pointer, *indices])})"


def _get_insertion_indices(op: Operation) -> Sequence[int] | None:
    if isinstance(op, llvm.InsertValueOp):
        return read_attribute(op.position)
    if (
        isinstance(op, llvm.InsertElementOp)
        and (lane := get_constant_integer(op.operands[2])) is not None
    ):
        return [lane]
    return None
