"""Promotes array elements to registers across the iterations of a loop (scalar replacement)."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.dialects import scf
from xdsl.ir import SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...builder import OpBuilder
from ...combining import build_identity_value, get_combiner_class
from ...machine import Machine
from ...vector.costs import POISON
from ...vector.permute import permute
from ..recipes.base import Neighbors
from ..recipes.shared import SlidingWindow
from .loop_rewriter import LoopRewriter
from .references import Load, Reference, ReferenceTable, Store, replace_load
from .subscript_reader import SubscriptReader

_MAX_CARRIED_DISTANCE = 4
"""In iterations. A vector is carried for one only, since each distance takes its registers."""


class _ScalarReplacement(LoopRewriter):
    def __init__(self, loop: scf.ForOp, reader: SubscriptReader, machine: Machine) -> None:
        super().__init__(loop, reader, machine)
        self.sunk_stores: list[tuple[Reference, Store, int]] = []
        self.carried = ReferenceTable[SSAValue]()
        """The values that are available at the start of an iteration."""

    def promote_accesses(self) -> None:
        for ref, ops in self.accesses.items():
            if ref.mask is not ops[0].mask:
                continue  # The mask was a load, which an earlier step has erased.
            if self._is_invariant(ref):
                self._promote_invariant(ref, ops)
            elif isinstance(ops[0], Load) and self._is_recurrence(ref):
                replace_load(ops[0], self._carry_reference(ref, ops[0]), self.reader)
        rows: dict[Reference, list[Reference]] = {}
        for ref, (load, *_) in self.accesses.items():
            if load.parent is self.body and ref.strides[-1:] == (1,) and ref.lane_count:
                rows.setdefault(ref.add_offset(-1, -ref.column), []).append(ref)
        for row in rows.values():
            if len(row) > 1 and not any(row[0].strides[:-1]):
                self._slide_window(sorted(row, key=lambda ref: ref.column))

    def _slide_window(self, window: Sequence[Reference]) -> None:
        """Apply the `SlidingWindow` recipe to `window`, the accesses of one row by offset."""
        first, last, lane_count = window[0], window[-1], window[0].lane_count
        # A load with the same last subscript as a store is the most likely to be aligned.
        stored = [ref.subscripts[-1:] for ref in self.accesses if self.last_stores.get(ref)]
        center = next((ref for ref in window if ref.subscripts[-1:] in stored), last)
        written = self.last_stores.list_references(last.array)
        neighbors = Neighbors(
            load_offsets=[ref.column - center.column for ref in window],
            is_row_written=any(other.can_share_row(last) for other in written),
            is_streaming=self._find_later_reference(last, 1) == last.add_offset(-1, lane_count),
        )
        if not isinstance(recipe := center.classify_access(self.machine, neighbors), SlidingWindow):
            return
        loads = [self.accesses[ref][0] for ref in window]

        def carry_vector(value: SSAValue) -> SSAValue:
            count = center.column - first.column
            build = self._create_builder(self.preheader, loads[0])
            start = self._load_before_loop(first.select_segment(0, 0, count), build)
            start = recipe.convert_to_integers(start, build)
            lanes = [*[POISON] * (lane_count - count), *range(count)]
            self._yield_value(value)
            return self._add_iter_arg(permute([start], lanes, build))

        first_load = next(op for op in self.body.ops if op in loads)
        build = OpBuilder.at(InsertPoint.before(first_load), first_load.location)
        loader = center.make_segment_loader(self.reader, build)
        for load, value in zip(loads, recipe.emit_loads(loader, carry_vector, build), strict=True):
            Rewriter.replace_op(load, [], [value])

    def _promote_invariant(self, ref: Reference, ops: Sequence[polly.StridedOp]) -> None:
        """Hoist the loads of the invariant `ref` out of the loop, and sink its stores.

        for k: C[i] += A[k]   =>   c = C[i]; for k: c += A[k]; C[i] = c
        """
        stores = [op for op in ops if isinstance(op, Store)]
        # Only invariant subscripts are compared, so disjointness holds in every iteration.
        conflicting = self.accesses if stores else self.last_stores.list_references(ref.array)
        if any(other != ref and other.can_alias(ref) for other in conflicting):
            return
        build = self._create_builder(self.preheader, ops[0])
        ref = replace(ref, is_disjoint=False)  # The mark holds only inside the loop.
        kinds = {op.kind if isinstance(op, Store) else None for op in ops}
        if len(kinds) > 1 or (stores and stores[0].kind is None and not ref.has_distinct_lanes):
            return
        if (kind := kinds.pop()) is not None:
            current = build_identity_value(kind.data.value, stores[0].value.type, build)
        else:
            current = ref.emit_load(self.reader, build)
        if stores:
            current = self._add_iter_arg(current)
            self.sunk_stores.append((ref, stores[-1], len(self.body.args) - 2))
        for op in ops:
            if not isinstance(op, Store):
                replace_load(op, current, self.reader)
            elif kind is None:
                current = op.value
            else:
                at_store = OpBuilder.at(InsertPoint.before(op), op.location)
                flags = op.attributes.get("fastmath")
                combine = get_combiner_class(kind.data.value, current.type)
                current = at_store(combine, current, op.value, fastmath=flags)
        if stores:
            self._yield_value(current)
        for op in stores:
            Rewriter.erase_op(op)

    def _is_recurrence(self, ref: Reference) -> bool:
        """Return whether `ref` holds what one store wrote a few iterations earlier."""
        if ref.mask is not None or not self.last_stores.list_references(ref.array):
            return False
        # The elements between `ref` and the store are loaded before the loop. On a straight line,
        # they are in bounds even if it ends early.
        is_linear = all(subscript.is_linear_in(self.counter) for subscript in ref.subscripts)
        max_distance = _MAX_CARRIED_DISTANCE if is_linear and not ref.lane_count else 1
        for distance in range(max_distance + 1):
            if (later := self._find_later_reference(ref, distance)) is None:
                break
            if aliases := self.last_stores.find_aliases(later):
                store = self.last_stores.get(later)
                is_exact = store is not None and store.kind is None and len(aliases) == 1
                return distance > 0 and is_exact and later.has_distinct_lanes
        return False

    def _carry_reference(self, ref: Reference, load: Load) -> SSAValue:
        """Return the value of the recurrence `ref`, which passes through one register an iteration.

        for i: A[i] = f(A[i - 2])   =>   a, b = A[-2], A[-1]; for i: a, b = b, f(a); A[i] = b
        """
        if (value := self.carried.get(ref)) is None:
            later = ref.advance_counter(self.counter, self.step)
            store = self.last_stores.get(later)
            self._yield_value(store.value if store else self._carry_reference(later, load))
            initial = self._load_before_loop(ref, self._create_builder(self.preheader, load))
            value = self.carried[ref] = self._add_iter_arg(initial)
        return value

    def _emit_epilogue(self, results: Sequence[SSAValue]) -> None:
        for ref, store, index in self.sunk_stores:
            after = self._create_builder(self.preheader, store)
            final = ref.emit_access(results[index], self.reader, after)
            final.properties.update({"kind": store.kind} if store.kind else {})
            final.attributes.update({k: v for k, v in store.attributes.items() if k == "fastmath"})


def promote_to_registers(loop: scf.ForOp, reader: SubscriptReader, machine: Machine) -> None:
    replacement = _ScalarReplacement(loop, reader, machine)
    replacement.promote_accesses()
    replacement.rebuild_loop()
