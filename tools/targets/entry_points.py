"""Builds the entry points through which Python calls functions.

An entry point takes one buffer: the arguments, then space for the results. It returns null, or an
error message.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate

from xdsl.dialects import llvm
from xdsl.dialects.builtin import FunctionType, ModuleOp, i1, i8
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_type, match_memref, replace_element_type

from ...patterns.builder import OpBuilder
from ...patterns.llvm_builder.global_data import build_address
from ...patterns.llvm_builder.ops import build_constant, build_gep
from ...patterns.llvm_builder.symbols import get_interface_name
from ...patterns.llvm_builder.types import POINTER, get_llvm_type
from ...patterns.lowering.functions import get_return_type
from ...patterns.runtime.library import call_runtime
from ...patterns.runtime.tracking import RUN_CALL
from ...patterns.runtime.unwinding import ATTEMPT
from ..runtime.function import get_packed_size
from ..runtime.signature import Signature

_NOT_EQUAL = list(llvm.ICmpPredicateFlag).index(llvm.ICmpPredicateFlag.NE)


def _add_function(
    module: ModuleOp, name: str, linkage: str, result_type: Attribute | None
) -> tuple[SSAValue, OpBuilder]:
    """Add a function of one pointer, and return that argument and a builder for its body."""
    block, type = Block(arg_types=[POINTER]), llvm.LLVMFunctionType([POINTER], result_type)
    module.body.block.add_op(llvm.FuncOp(name, type, llvm.LinkageAttr(linkage), body=Region(block)))
    return block.args[0], OpBuilder.at(InsertPoint.at_end(block))


def _load_argument(slot: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if match_memref(type) is not None:
        return slot
    if get_element_type(type) != i1:
        return build(llvm.LoadOp, slot, type=get_llvm_type(type), alignment=1)
    # NumPy treats any nonzero byte as true.
    type = get_llvm_type(type)
    stored = build(llvm.LoadOp, slot, type=replace_element_type(type, i8), alignment=1)
    zero = build(llvm.ZeroOp, type=stored.type)
    return build(llvm.ICmpOp, stored, zero, type=type, predicate=_NOT_EQUAL)


def _store_result(value: SSAValue, slot: SSAValue, build: OpBuilder) -> None:
    if get_element_type(value.type) == i1:
        value = build(llvm.ZExtOp, value, type=replace_element_type(value.type, i8))
    build.op(llvm.StoreOp, [value, slot], alignment=1)


def _call_interface(
    name: str, operands: Sequence[SSAValue], types: Sequence[Attribute], build: OpBuilder
) -> Sequence[SSAValue]:
    """Call the C interface of the function `name`, and return its results, of `types`."""
    callee, return_type = get_interface_name(name), get_return_type(types)
    if not isinstance(return_type, llvm.LLVMStructType):
        return build.insert(llvm.CallOp(callee, *operands, return_type=return_type)).results
    memory = build(llvm.AllocaOp, build_constant(1, build), type=POINTER, elem_type=return_type)
    build.insert(llvm.CallOp(callee, memory, *operands))
    struct = build(llvm.LoadOp, memory, type=return_type)
    if len(types) == 1:
        return [struct]
    return [
        build(llvm.ExtractValueOp, struct, type=type, position=[index])
        for index, type in enumerate(return_type.types)
    ]


def _add_body(module: ModuleOp, name: str, signature: Signature, type: FunctionType) -> None:
    """Add the function `name`, which unpacks the buffer, makes the call and packs the results."""
    buffer, build = _add_function(module, name, "internal", None)
    sizes = map(get_packed_size, (*signature.arguments, *signature.results))
    slots = [
        build_gep(buffer, build_constant(offset, build), i8, build, inbounds=False)
        for offset in list(accumulate(sizes, initial=0))[:-1]
    ]
    operands = [_load_argument(slots[k], input, build) for k, input in enumerate(type.inputs)]
    results = _call_interface(signature.name, operands, type.outputs.data, build)
    for result, slot in zip(results, slots[len(operands) :], strict=True):
        _store_result(result, slot, build)
    build.op(llvm.ReturnOp)


def _get_body_name(signature: Signature) -> str:
    return signature.entry.replace("entry", "body", 1)


def collect_entry_labels(signatures: Sequence[Signature]) -> dict[str, str]:
    """Return, by symbol, the profiler's name for each function that `add_entry_point` adds."""
    return {
        symbol: f"{signature.name} (entry point)"
        for signature in signatures
        for symbol in (signature.entry, _get_body_name(signature))
    }


def add_entry_point(
    module: ModuleOp,
    signature: Signature,
    type: FunctionType,
    defined_symbols: Collection[str | None],
) -> None:
    """Add the entry point of a function, which had `type` before `module` was lowered.

    The module's `defined_symbols` determine whether the call tracks its allocations.
    """
    body_name = _get_body_name(signature)
    _add_body(module, body_name, signature, type)
    buffer, build = _add_function(module, signature.entry, "external", POINTER)
    operands = [build_address(body_name, build), buffer]
    if RUN_CALL in defined_symbols:
        failure = call_runtime(RUN_CALL, operands, POINTER, build)
    else:
        failure = call_runtime(ATTEMPT, [*operands, build_constant(-1, build)], POINTER, build)
    build.op(llvm.ReturnOp, failure)
