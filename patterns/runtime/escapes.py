"""Escape analysis for memrefs, through views, control flow, calls and memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue, Use

from vdialects.upstream.types import match_memref

from ..aliases import find_address_receivers
from ..symbols import get_callee_name

_NO_CAPTURE = "llvm.nocapture"


def is_nested_memref(type: Attribute) -> bool:
    """Return whether `type` is a memref whose elements are memrefs."""
    array = match_memref(type)
    return array is not None and match_memref(array.element_type) is not None


def find_allocation_scope(alloca: Operation) -> Operation:
    """Return the `memref.alloca_scope` or the function whose end frees `alloca`."""
    op = alloca
    while not isinstance(op, memref.AllocaScopeOp) and "function_type" not in op.properties:
        if (parent := op.parent_op()) is None:
            break
        op = parent
    return op


def _select_memrefs(values: Iterable[SSAValue]) -> list[SSAValue]:
    return [value for value in values if match_memref(value.type) is not None]


def _get_region_arguments(op: Operation) -> list[SSAValue]:
    return [arg for region in op.regions if (entry := region.first_block) for arg in entry.args]


@dataclass
class EscapeInfo:
    """The ways in which one memref, or any view of it, may escape."""

    values: set[SSAValue]
    """The memrefs that may alias it, and the integers that may hold its address."""
    is_stored: bool = False
    """Whether its descriptor is stored in memory."""
    is_captured: bool = False
    """Whether its address reaches opaque code: a C function, or pointer arithmetic."""
    terminators: set[Operation] = field(default_factory=set[Operation])
    """The branches, yields and returns that forward it."""


class EscapeAnalysis:
    """A conservative, flow- and context-insensitive analysis of `scf` and `memref` code."""

    def __init__(self, module: ModuleOp) -> None:
        self._functions = {op.sym_name.data: op for op in module.ops if isinstance(op, func.FuncOp)}
        self._calls = defaultdict[str, list[Operation]](list)
        self._loaded_memrefs: list[SSAValue] = []
        self._has_external_nested_memrefs = False
        for op in module.walk():
            if isinstance(op, func.CallOp):
                self._calls[get_callee_name(op)].append(op)
            elif isinstance(op, memref.LoadOp):
                self._loaded_memrefs += _select_memrefs(op.results)
            elif isinstance(op, func.FuncOp) and not op.body.blocks:
                types = (*op.function_type.inputs, *op.function_type.outputs)
                self._has_external_nested_memrefs |= any(map(is_nested_memref, types))
            elif isinstance(op, memref.GlobalOp) and "initial_value" not in op.properties:
                self._has_external_nested_memrefs |= is_nested_memref(op.type)

    def find_escapes(self, array: SSAValue) -> EscapeInfo:
        escapes, worklist = EscapeInfo({array}), [array]
        while worklist:
            value = worklist.pop()
            follow_use = (
                self._follow_address if match_memref(value.type) is None else self._follow_memref
            )
            for use in value.uses:
                for receiver in follow_use(use, escapes):
                    if receiver not in escapes.values:
                        escapes.values.add(receiver)
                        worklist.append(receiver)
        return escapes

    def _follow_address(self, use: Use[SSAValue], escapes: EscapeInfo) -> Iterator[SSAValue]:
        receivers = find_address_receivers(use.operation)
        escapes.is_captured |= receivers is None
        yield from receivers or ()

    def _follow_memref(self, use: Use[SSAValue], escapes: EscapeInfo) -> Iterator[SSAValue]:
        op, parent = use.operation, use.operation.parent_op()
        if isinstance(op, memref.StoreOp) and use.index == 0:
            escapes.is_captured |= self._has_external_nested_memrefs
            yield from () if escapes.is_stored else self._loaded_memrefs
            escapes.is_stored = True
        elif isinstance(op, memref.ExtractAlignedPointerAsIndexOp):
            yield from op.results
        elif op.name == "builtin.unrealized_conversion_cast":
            escapes.is_captured = True
        elif isinstance(op, func.CallOp):
            callee = self._functions.get(get_callee_name(op))
            if callee is not None and callee.body.blocks:
                yield callee.body.blocks[0].args[use.index]
            else:
                annotations = callee.arg_attrs if callee is not None else None
                is_borrowed = annotations and _NO_CAPTURE in annotations.data[use.index].data
                escapes.is_captured |= not is_borrowed
        elif isinstance(op, func.ReturnOp) and isinstance(parent, func.FuncOp):
            escapes.terminators.add(op)
            yield from (call.results[use.index] for call in self._calls[parent.sym_name.data])
        elif op.successors:
            escapes.terminators.add(op)
            yield from _select_memrefs(arg for block in op.successors for arg in block.args)
        elif op.name.endswith(("yield", "return", "condition")) and parent is not None:
            escapes.terminators.add(op)
            yield from _select_memrefs([*parent.results, *_get_region_arguments(parent)])
        elif op.name not in ("memref.load", "memref.realloc"):
            yield from _select_memrefs([*op.results, *_get_region_arguments(op)])
