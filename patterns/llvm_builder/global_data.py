"""Adds strings and tables to lowered code, as globals."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, StringAttr, i8
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from ..builder import OpBuilder
from ..symbols import get_enclosing_module
from .ops import build_aggregate
from .symbols import TEXT_PREFIX
from .types import POINTER


def build_string_pointer(text: str, user: Operation, build: OpBuilder) -> SSAValue:
    """Return a pointer to the C string `text`. `link_runtime` deduplicates equal strings."""
    terminated = text.encode(errors="replace").decode() + "\0"
    data = terminated.encode()
    name = TEXT_PREFIX + sha256(data).hexdigest()[:16]
    type = llvm.LLVMArrayType(len(data), i8)
    global_op = llvm.GlobalOp(type, name, "private", constant=True, value=StringAttr(terminated))
    get_enclosing_module(user).body.block.add_op(global_op)
    return build_address(name, build)


def build_address(symbol: str, build: OpBuilder) -> SSAValue:
    return build.insert(llvm.AddressOfOp(symbol, POINTER)).results[0]


def add_pointer_table(
    module: ModuleOp,
    name: str,
    linkage: str,
    build_pointers: Callable[[OpBuilder], Sequence[SSAValue]],
) -> llvm.GlobalOp:
    """Add a global array to `module`, of the constants that `build_pointers` builds."""
    build = OpBuilder.at(InsertPoint.at_end(block := Block()))
    pointers = build_pointers(build)
    type = llvm.LLVMArrayType(len(pointers), POINTER)
    members = (((index,), pointer) for index, pointer in enumerate(pointers))
    build.op(llvm.ReturnOp, [build_aggregate(type, members, build)])
    module.body.block.add_op(table := llvm.GlobalOp(type, name, linkage, body=Region(block)))
    return table
