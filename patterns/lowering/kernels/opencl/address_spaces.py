"""Gives each pointer of a kernel its address space, since OpenCL may lack generic pointers."""

from collections.abc import Iterator

from xdsl.dialects import llvm
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.utils.disjoint_set import DisjointSet

from vdialects.upstream.llvm.branches import get_successor_edges

from ....llvm_builder.types import POINTER
from ..backends import GLOBAL_SPACE, create_pointer_type
from .translation import create_lack_error

_FORWARDING_OPS = ("llvm.getelementptr", "llvm.select", "llvm.icmp")


def _list_related_pointers(op: Operation) -> Iterator[list[SSAValue]]:
    """Yield the groups of values that must have one type because of `op`."""
    if op.name in _FORWARDING_OPS:
        yield [value for value in (*op.operands, *op.results) if value.type == POINTER]
    for block, values in get_successor_edges(op):
        pairs = zip(block.args, values, strict=True)
        yield from ([argument, value] for argument, value in pairs if value.type == POINTER)


def infer_address_spaces(kernel: llvm.FuncOp) -> None:
    """Retype the generic pointers of `kernel`, and remove the casts that made them."""
    ops = list(kernel.body.walk())
    values = [x for block in kernel.body.blocks for x in block.args]
    pointers = [x for x in (*values, *(x for op in ops for x in op.results)) if x.type == POINTER]
    classes = DisjointSet[SSAValue](pointers)
    for group in (group for op in ops for group in _list_related_pointers(op)):
        for value in group[1:]:
            classes.union(group[0], value)
    types: dict[SSAValue, Attribute] = {}
    for value in pointers:
        op = value.owner
        if not isinstance(op, Operation) or op.name in (*_FORWARDING_OPS, llvm.ZeroOp.name):
            continue
        if op.name not in ("llvm.addrspacecast", llvm.AllocaOp.name):
            raise create_lack_error(op, "an address that is loaded or computed from an integer")
        type = POINTER if isinstance(op, llvm.AllocaOp) else op.operands[0].type
        if types.setdefault(classes.find(value), type) != type:
            raise create_lack_error(op, "a choice between arrays in different kinds of memory")
    default = create_pointer_type(GLOBAL_SPACE)
    for value, type in [(x, types.get(classes.find(x), default)) for x in pointers]:
        if isinstance(op := value.owner, Operation) and op.name == "llvm.addrspacecast":
            Rewriter.replace_op(op, (), [op.operands[0]])
        elif type != POINTER:
            Rewriter.replace_value_with_new_type(value, type)
