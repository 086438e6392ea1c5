"""Promotes allocas that are accessed only at constant subscripts to SSA values, as mem2reg does.

s = alloca(); s[] = 0                   s = for i in range(n) iter_args(s = 0):
for i in range(n): s[] += A[i]    ==>       yield s + A[i]

Each store gives every enclosing loop and branch a phi. Dead-code elimination prunes those.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from xdsl.dialects import memref, scf
from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType, NoneAttr
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_element_bit_width, get_element_type, get_memref_type

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...values import get_constant_integer
from .control_flow import (
    append_arguments,
    get_blocks,
    get_terminator,
    is_structured,
    replace_results,
)

_MAX_ELEMENT_COUNT = 32
"""The limit on the accessed elements of one alloca: no CPU has more registers."""
_STORES = ("memref.store", "llvm.store")
_LOADS = ("memref.load", "llvm.load")


@dataclass(frozen=True)
class _Element:
    alloca: SSAValue
    subscripts: tuple[int, ...]
    type: Attribute


def _find_accessed_element(access: Operation, alloca: Operation) -> _Element | None:
    """Return the element of `alloca` that `access` loads or stores, or None for another use."""
    array, is_store = alloca.results[0], access.name in _STORES
    if not (is_store or access.name in _LOADS) or access.operands[is_store] is not array:
        return None
    type = (access.operands if is_store else access.results)[0].type
    lane_type = get_element_type(type)
    if not isinstance(lane_type, IntegerType | IndexType | AnyFloat):
        return None
    if isinstance(lane_type, IntegerType) and lane_type != IntegerType(get_element_bit_width(type)):
        return None  # `arith.constant` cannot give its initial value.
    if not isinstance(alloca, memref.AllocaOp):
        is_plain = "volatile_" not in access.properties and not read_attribute(
            access.properties.get("ordering")
        )
        return (
            _Element(array, (), type)
            if is_plain and type == alloca.properties["elem_type"]
            else None
        )
    subscripts = tuple(map(get_constant_integer, access.operands[1 + is_store :]))
    shape = get_memref_type(array).get_shape()
    if not all(k is not None and 0 <= k < size for k, size in zip(subscripts, shape, strict=True)):
        return None  # Checked code reports a subscript that is out of bounds.
    return _Element(array, cast(tuple[int, ...], subscripts), type)


def _is_candidate(op: Operation) -> bool:
    if isinstance(op, memref.AllocaOp):
        return not op.operands and isinstance(get_memref_type(op.memref).layout, NoneAttr)
    return op.name == "llvm.alloca" and get_constant_integer(op.operands[0]) == 1


def _collect_enclosing_ops(access: Operation, block: Block | None) -> list[Operation] | None:
    """Return the ops around `access` within `block`, or None unless all are structured."""
    enclosing: list[Operation] = []
    while access.parent is not block:
        if (parent := access.parent_op()) is None or not is_structured(parent):
            return None
        enclosing.append(access := parent)
    return enclosing


class _Promoter:
    def __init__(self) -> None:
        self.accesses: dict[Operation, _Element] = {}
        self.stored: dict[Operation, dict[_Element, None]] = defaultdict(dict)
        """The elements that the regions of each op store to."""
        self.values: dict[_Element, SSAValue] = {}
        """The value of each element at the op that is being visited."""

    def try_add_alloca(self, alloca: Operation) -> bool:
        """Record the accesses of `alloca`, if it can be promoted."""
        accesses: dict[Operation, tuple[_Element, list[Operation]]] = {}
        for use in alloca.results[0].uses:
            element = _find_accessed_element(use.operation, alloca)
            enclosing = _collect_enclosing_ops(use.operation, alloca.parent)
            if element is None or enclosing is None:
                return False
            accesses[use.operation] = element, enclosing
        elements = dict.fromkeys(element for element, _ in accesses.values())
        if len(elements) > _MAX_ELEMENT_COUNT:
            return False
        build = OpBuilder.at(InsertPoint.before(alloca), alloca.location)
        for element in elements:
            # A read before any write may give any value, and zero is safe in a branch or subscript.
            self.values[element] = build.constant(0, element.type)
            self.values[element].name_hint = element.alloca.name_hint
        for access, (element, enclosing) in accesses.items():
            self.accesses[access] = element
            for op in enclosing if access.name in _STORES else ():
                self.stored[op][element] = None
        return True

    def visit_block(self, block: Block) -> None:
        for op in list(block.ops):
            if op.name in _LOADS and op in self.accesses:
                Rewriter.replace_op(op, (), [self.values[self.accesses[op]]])
            elif op in self.accesses:
                self.values[self.accesses[op]] = op.operands[0]
                Rewriter.erase_op(op)
            elif op in self.stored:
                self._add_phis(op, list(self.stored[op]))
            else:
                for inner in get_blocks(op):
                    self.visit_block(inner)

    def _add_phis(self, op: Operation, elements: list[_Element]) -> None:
        """Pass `elements` through the regions of `op`, and out of it as results."""
        initial = [self.values[element] for element in elements]
        is_loop = isinstance(op, scf.ForOp | scf.WhileOp)
        if is_loop:
            op.set_operands([*op.operands, *initial])
        if isinstance(op, scf.IfOp) and not op.false_region.blocks:
            op.false_region.add_block(Block([scf.YieldOp()]))
        for block in get_blocks(op):
            entry_values = append_arguments(block, initial) if is_loop else initial
            self._assign_phis(elements, entry_values, is_new=is_loop)
            self.visit_block(block)
            terminator = get_terminator(block)
            terminator.set_operands([*terminator.operands, *(self.values[x] for x in elements)])
        results = replace_results(op, op.results, initial).results
        self._assign_phis(elements, results[len(op.results) :], is_new=True)

    def _assign_phis(
        self, elements: list[_Element], values: Sequence[SSAValue], *, is_new: bool
    ) -> None:
        for element, value in zip(elements, values, strict=True):
            self.values[element] = value
            if is_new:
                value.name_hint = element.alloca.name_hint


def promote_allocas(function: Operation) -> bool:
    """Promote the allocas in `function` that allow it. Return whether there were any."""
    promoter = _Promoter()
    candidates = list(filter(_is_candidate, function.walk()))
    allocas = list(filter(promoter.try_add_alloca, candidates))
    for block in get_blocks(function) if allocas else ():
        promoter.visit_block(block)
    for alloca in allocas:
        Rewriter.erase_op(alloca)
    return bool(allocas)
