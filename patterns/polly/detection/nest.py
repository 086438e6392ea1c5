"""Computes the iteration domain of each block in a copy of a loop nest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import MemRefElementTypeInterface, MemRefType, NoneAttr, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.errors import format_location
from vdialects.upstream.types import get_memref_type, match_memref

from ...analysis.affine import AffineAnalysis
from ...analysis.purity import is_computation, is_user_computation
from ...builder import OpBuilder
from ...isl.sets import Set, format_list
from ...normalize.piecewise import read_piecewise_condition, split_block
from ...values import get_constant_integer
from ..scop.op_kinds import MASK_TYPE, cast_to_element_type
from .data_offsets import find_data_offset
from .opaque_loops import find_opacity_obstacle, make_loop_opaque
from .predication import build_mask, find_predication_obstacle, needs_predication

MAX_DEPTH = 12
_STRUCTURAL_OPS = (
    *("scf.for", "scf.while", "scf.condition", "scf.if", "scf.yield"),
    *("memref.load", "memref.store", "memref.alloca"),
)


class NotScopError(Exception):
    """An op prevents its nest from being a static control part. The message gives the reason."""

    def __init__(self, op: Operation, reason: str) -> None:
        super().__init__(f"{op.name} at {format_location(op)} {reason}")


def check_supported_ops(root: Operation) -> None:
    """Raise `NotScopError` if `root` contains an op that no statement can contain."""
    for op in root.walk():
        if op.name not in _STRUCTURAL_OPS and not (is_computation(op) or is_user_computation(op)):
            raise NotScopError(op, "has effects or operands that cannot be analysed")
        if isinstance(op, scf.WhileOp) and (reason := find_opacity_obstacle(op)):
            raise NotScopError(op, f"is not counted, and {reason}")
        if isinstance(op, memref.AllocaOp):
            if op.operands:
                raise NotScopError(op, "has a size that is not constant")
            if not isinstance(get_memref_type(op.memref).layout, NoneAttr):
                raise NotScopError(op, "has a layout")
        elif any(match_memref(type) for type in op.result_types):
            raise NotScopError(op, "chooses between arrays")
        for type in op.result_types:
            if not isinstance(type, MemRefElementTypeInterface):
                raise NotScopError(op, f"yields {type}, which no array can hold")
        if isinstance(op, scf.ForOp) and op.get_attr_or_prop("unsignedCmp") is not None:
            raise NotScopError(op, "compares its bounds as unsigned")
        for array in map(match_memref, op.operand_types):
            if array is not None and array.element_type.name in ("memref", "llvm.ptr"):
                raise NotScopError(op, f"uses {array}, whose elements are not numbers")
            if array is not None and array.get_strides() is None:
                raise NotScopError(op, f"uses {array}, whose layout is not given by strides")


def get_array(op: Operation) -> SSAValue:
    return op.operands[op.name == "memref.store"]


def get_subscripts(op: Operation) -> Sequence[SSAValue]:
    return op.operands[1 + (op.name == "memref.store") :]


def _inline_branch(branch: scf.IfOp, region: Region) -> list[Operation]:
    *ops, terminator = polly.get_region_ops(region) or [scf.YieldOp()]
    for op in ops:
        op.detach()
    Rewriter.replace_op(branch, ops, terminator.operands)
    return ops


@dataclass(frozen=True)
class Scope:
    iterators: tuple[str, ...]
    domain: Set
    mask: SSAValue | None = None
    """Under a predicated branch, the scalar that is non-zero where the block runs."""
    copy_count: int = 1
    """The number of pieces into which the enclosing blocks have been split."""


class Nest:
    """A loop nest whose carried scalars are demoted to rank-0 arrays, to unify its dependences."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.analysis = AffineAnalysis(lambda value: block.is_ancestor(value.owner))
        self.scopes: dict[Block, Scope] = {}
        self.arrays: list[polly.ArrayOp] = []
        self.scalars: set[SSAValue] = set()
        """The arrays that replace SSA values."""
        self.violations = Set.from_text("false")
        """The parameter values for which arithmetic that is modelled as exact would wrap."""
        self._labels: dict[str, list[str]] = {}
        self._yield_stores: set[Operation] = set()
        """The stores that replace the operands of terminators."""
        self._entry_values: dict[SSAValue, SSAValue] = {}
        """The value of each scalar at the start of the innermost loop that carries it."""
        self._visit_block(block, Scope((), Set.from_text("true")))

    def create_array(self, type: MemRefType, hint: str | None) -> SSAValue:
        sizes = StringAttr(format_list(type.get_shape()))
        array = polly.ArrayOp.build(properties={"sizes": sizes}, result_types=[type])
        array.result.name_hint = hint
        self.arrays.append(array)
        return array.result

    def create_scalar(self, type: Attribute, hint: str | None) -> SSAValue:
        scalar = self.create_array(MemRefType(cast_to_element_type(type), []), hint)
        self.scalars.add(scalar)
        return scalar

    def record_assumptions(self, scope: Scope) -> None:
        """Add the violations of the pending assumptions within `scope` to `violations`."""
        if assumptions := self.analysis.take_assumptions():
            self._add_violations(scope.domain - Set.from_constraints(assumptions), scope)

    def _add_violations(self, points: Set, scope: Scope) -> None:
        if points:
            parameters = points.overapproximate_projection(scope.iterators)
            self.violations = (self.violations | parameters).coalesce_pieces()

    def is_control(self, op: Operation) -> bool:
        return bool(op.regions) and op.regions[0].blocks[0] in self.scopes

    def _visit_block(self, block: Block, scope: Scope, iterator: str | None = None) -> None:
        """Record the scopes in `block`. `iterator` is given if `block` is the body of its loop."""
        if scope.iterators:
            piece_count, violations = split_block(
                block, iterator, scope.domain, scope.copy_count, self.analysis
            )
            self._add_violations(violations, scope)
            scope = replace(scope, copy_count=scope.copy_count * piece_count)
        self.scopes[block] = scope
        self._visit_ops(list(block.ops), scope)

    def _visit_ops(self, ops: Sequence[Operation], scope: Scope) -> None:
        for op in ops:
            if isinstance(op, scf.ForOp):
                self._visit_loop(op, scope)
            elif isinstance(op, scf.WhileOp):
                self._visit_opaque_loop(op, scope)
            elif isinstance(op, scf.IfOp):
                self._visit_guard(op, scope)
            elif isinstance(op, memref.AllocaOp):
                array = self.create_array(get_memref_type(op.memref), op.memref.name_hint)
                op.memref.replace_all_uses_with(array)
                Rewriter.erase_op(op)

    def _visit_loop(self, op: scf.ForOp, scope: Scope) -> None:
        lower = self.analysis.read_bounds(op.lb, arith.MaxSIOp)
        upper = self.analysis.read_bounds(op.ub, arith.MinSIOp)
        if lower is None or upper is None:
            if scope.iterators and find_opacity_obstacle(op) is None:
                return self._visit_opaque_loop(op, scope)
            raise NotScopError(op, "has a bound that is not affine")
        step = get_constant_integer(op.step)
        if step is None or not 0 < step < 1 << 30 or (step > 1 and len(lower) > 1):
            raise NotScopError(op, "needs a constant step, of 1 if it has several lower bounds")
        if scope.iterators and (load := find_data_offset(op, self.block)):
            raise NotScopError(load, "has an offset that is affine only in its innermost loop")
        if len(scope.iterators) == MAX_DEPTH:
            raise NotScopError(op, f"lies more than {MAX_DEPTH} loops deep")

        counter, *carried = op.body.block.args
        name = self._label_iterator(counter, scope)
        value = self.analysis.add_counter(counter, name, [*lower, *upper], step)
        self.record_assumptions(scope)
        bounds = [f"{value} >= {x.value}" for x in lower] + [f"{value} < {x.value}" for x in upper]
        domain = scope.domain & Set.from_constraints(bounds)

        scalars = self._assign_scalars(op, [argument.name_hint for argument in carried])
        before = OpBuilder.at(InsertPoint.before(op), op.location)
        inside = OpBuilder.at(InsertPoint.at_start(op.body.block), op.location)
        for scalar, initial, argument in zip(scalars, op.iter_args, carried, strict=True):
            self._store_scalar(scalar, initial, before)
            self._entry_values[scalar] = inside(memref.LoadOp, scalar, type=argument.type)
            argument.replace_all_uses_with(self._entry_values[scalar])
        self._demote_results(op, scalars)
        inner = replace(scope, iterators=(*scope.iterators, name), domain=domain)
        self._visit_block(op.body.block, inner, name)

    def _visit_opaque_loop(self, op: Operation, scope: Scope) -> None:
        if isinstance(guard := make_loop_opaque(op), scf.IfOp):
            taken, violations = read_piecewise_condition(guard.cond, scope.domain, self.analysis)
            if taken is not None and not scope.domain - taken:
                self._add_violations(violations, scope)
                _inline_branch(guard, guard.true_region)

    def _label_iterator(self, counter: SSAValue, scope: Scope) -> str:
        """Return a name that is unique within `scope`. It means nothing to another statement."""
        # MLIR's generic syntax numbers the counters, which would not help a remark's reader.
        hint = re.sub(r"^arg\d+$", "i", counter.name_hint or "i")
        labels = self._labels.setdefault(hint, [])
        if set(labels) <= set(scope.iterators):
            labels.append(self.analysis.names.create_name(hint))
        return next(label for label in labels if label not in scope.iterators)

    def _visit_guard(self, op: scf.IfOp, scope: Scope) -> None:
        condition, violations = read_piecewise_condition(op.cond, scope.domain, self.analysis)
        if condition is None:
            return self._predicate_branch(op, scope) if needs_predication(op) else None
        self._add_violations(violations, scope)
        taken, skipped = scope.domain & condition, scope.domain - condition
        if not (taken and skipped):
            return self._visit_ops(_inline_branch(op, op.regions[0 if taken else 1]), scope)
        self._demote_results(op, self._assign_scalars(op, [x.name_hint for x in op.results]))
        for region, domain in zip(op.regions, (taken, skipped), strict=True):
            for block in region.blocks:
                self._visit_block(block, replace(scope, domain=domain.coalesce_pieces()))

    def _predicate_branch(self, op: scf.IfOp, scope: Scope) -> None:
        """Store a mask for each side of `op`, which the statements of that side will test."""
        if (obstacle := find_predication_obstacle(op, self.block)) is not None:
            raise NotScopError(op, obstacle)
        self._demote_results(op, self._assign_scalars(op, [x.name_hint for x in op.results]))
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        for region in op.regions:
            for block in region.blocks:
                mask = self.create_scalar(MASK_TYPE, "mask") if block.ops else None
                if mask is not None:
                    build.op(memref.StoreOp, [build_mask(op, region, build), mask])
                self._visit_block(block, replace(scope, mask=mask))

    def _assign_scalars(self, op: Operation, hints: Sequence[str | None]) -> list[SSAValue]:
        """Return a scalar per result of `op`, reusing the enclosing loop's if it yields that."""
        scalars: list[SSAValue] = []
        for result, hint in zip(op.results, hints, strict=True):
            stores = (use.operation for use in result.uses if use.operation in self._yield_stores)
            if (store := next((s for s in stores if s.parent is op.parent), None)) is None:
                scalars.append(self.create_scalar(result.type, hint))
            else:
                scalars.append(get_array(store))
                Rewriter.erase_op(store)
        return scalars

    def _store_scalar(self, scalar: SSAValue, value: SSAValue, build: OpBuilder) -> list[Operation]:
        if self._entry_values.get(scalar) is value:
            return []
        return [build.op(memref.StoreOp, [value, scalar])]

    def _demote_results(self, op: Operation, scalars: Sequence[SSAValue]) -> None:
        for block in (block for region in op.regions for block in region.blocks):
            if (terminator := block.last_op) is not None:
                build = OpBuilder.at(InsertPoint.before(terminator), op.location)
                for value, scalar in zip(terminator.operands, scalars, strict=True):
                    self._yield_stores.update(self._store_scalar(scalar, value, build))
                block.erase_op(terminator)
        after = OpBuilder.at(InsertPoint.after(op), op.location)
        for result, scalar in zip(op.results, scalars, strict=True):
            result.replace_all_uses_with(after(memref.LoadOp, scalar, type=result.type))
