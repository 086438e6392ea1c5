"""Combines strided accesses that together cover contiguous memory into wide ones and shuffles."""

from collections.abc import Container, Sequence
from itertools import takewhile

from xdsl.ir import Block, Operation
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...builder import OpBuilder
from ...machine import Machine
from ..recipes.base import Neighbors
from ..recipes.records import FieldRecipe, FlatRecords, get_arithmetic_width
from ..recipes.shared import MAX_RUN_LENGTH, Interleaved, RunRecipe
from ..scop.flat_records import Fields, is_flat_record
from ..scop.lanes import MAX_RECORD_LENGTH, count_access_lanes, get_row_stride
from .references import Load, Reference, Store, collect_arrays
from .subscript_reader import SubscriptReader


def combine_interleaved_accesses(block: Block, reader: SubscriptReader, machine: Machine) -> None:
    """Apply each `RunRecipe` to the accesses in `block`."""
    if any(isinstance(op, polly.StridedOp) and _has_gaps(op) for op in block.ops):
        combiner = _AccessCombiner(block, reader, machine)
        combiner.combine_flat_stores()
        combiner.combine_accesses(Load)
        combiner.combine_accesses(Store)


def _has_gaps(op: polly.StridedOp) -> bool:
    *outer, last = (0, *op.strides.get_values())
    return (any(outer) or abs(last) > 1) and count_access_lanes(op) > 1


def _get_field_width(op: polly.StridedOp) -> int:
    is_store = isinstance(op, Store)
    return get_arithmetic_width(op.operands[0] if is_store else op.results[0], is_store)


def _find_run(ref: Reference, offsets: range, members: Container[Reference]) -> list[Reference]:
    """Return the references at `offsets` from `ref`, up to the first that is not in `members`."""
    return list(takewhile(members.__contains__, (ref.add_offset(-1, k) for k in offsets)))


class _AccessCombiner:
    """Tests dependences on the original accesses, as a wide one may cross the end of its row."""

    def __init__(self, block: Block, reader: SubscriptReader, machine: Machine) -> None:
        self.reader, self.machine = reader, machine
        self.ops = list(block.ops)
        self.order = {op: index for index, op in enumerate(self.ops)}
        self.references = {
            op: Reference.from_op(op, reader) for op in self.ops if isinstance(op, polly.StridedOp)
        }

    def _collect_candidates(
        self, op_class: type[polly.StridedOp]
    ) -> dict[Reference, polly.StridedOp]:
        return {
            ref.flatten_records(): op
            for op, ref in self.references.items()
            if isinstance(op, op_class) and op.parent is not None and _has_gaps(op)
        }

    def combine_flat_stores(self) -> None:
        """Apply `FlatRecords` to the stores, while the loads still show which field they read."""
        candidates = self._collect_candidates(Store)
        for ref in sorted(candidates, key=lambda ref: ref.column):
            stride = get_row_stride(ref.array, ref.strides) or 0
            run = _find_run(ref, range(min(stride, MAX_RECORD_LENGTH)), candidates)
            recipe = ref.classify_access(
                self.machine, Neighbors(run=range(len(run)), is_flat=True), True
            )
            members = [candidates[member] for member in run]
            if (
                isinstance(recipe, FlatRecords)
                and is_flat_record(tuple(op.operands[0] for op in members), self._is_free_leaf)
                and self._can_combine(members)
            ):
                self._replace_members(ref, list(map(candidates.pop, run)), recipe)

    def _is_free_leaf(self, fields: Fields) -> bool:
        """Return whether `fields` are the same in all lanes, or adjacent fields of records."""
        ops = [value.owner for value in fields if isinstance(value.owner, Operation)]
        if len(ops) < len(fields) or not all(isinstance(op, Load) for op in ops):
            return sum(op.name in ("vector.broadcast", "arith.constant") for op in ops) == len(
                fields
            )
        loads = (op for op in ops if isinstance(op, Load) and op in self.references)
        refs = [self.references[op].flatten_records() for op in loads]
        return (
            bool(refs)
            and get_row_stride(refs[0].array, refs[0].strides) in (len(fields), 2 * len(fields))
            and refs == [refs[0].add_offset(-1, k) for k in range(len(fields))]
        )

    def combine_accesses(self, op_class: type[polly.StridedOp]) -> None:
        candidates = self._collect_candidates(op_class)
        in_records: set[Reference] = set()
        for ref in sorted(candidates, key=lambda ref: ref.column):
            run = _find_run(ref, range(MAX_RUN_LENGTH), candidates)
            start = -len(_find_run(ref, range(-1, -MAX_RUN_LENGTH, -1), in_records))
            stride = get_row_stride(ref.array, ref.strides) or 0
            offsets = range(stride if stride <= MAX_RECORD_LENGTH else 0)
            fields = [k for k in offsets if ref.add_offset(-1, k) in candidates]
            while run:
                record = [candidates[ref.add_offset(-1, k)] for k in fields]
                neighbors = Neighbors(
                    run=range(start, len(run)),
                    fields=tuple(fields),
                    arithmetic_width=min(map(_get_field_width, record), default=0),
                )
                recipe = ref.classify_access(self.machine, neighbors, is_store=op_class is Store)
                if not isinstance(recipe, RunRecipe):
                    break
                offsets = range(min(len(run), recipe.count_members()))
                offsets = fields if isinstance(recipe, FieldRecipe) else offsets
                members = [ref.add_offset(-1, k) for k in offsets]
                if self._can_combine([candidates[member] for member in members]):
                    self._replace_members(ref, list(map(candidates.pop, members)), recipe)
                    if isinstance(recipe, Interleaved) and op_class is Load:
                        in_records.update(members)
                    break
                del run[offsets[-1] :]
                fields = [k for k in fields if k < offsets[-1]]

    def _can_combine(self, members: Sequence[polly.StridedOp]) -> bool:
        """Return whether loads can be hoisted to the first member, or stores sunk to the last."""
        is_load = isinstance(members[0], Load)
        target = (min if is_load else max)(self.order[op] for op in members)
        for op in members:
            low, high = sorted((target, self.order[op]))
            opaque = (other for other in self.ops[low:high] if other not in self.references)
            if any(op.array in collect_arrays(other) for other in opaque) or any(
                low <= self.order[other] <= high and ref.can_alias(self.references[op])
                for other, ref in self.references.items()
                if other is not op and not (is_load and isinstance(other, Load))
            ):
                return False
        return True

    def _replace_members(
        self, first: Reference, members: Sequence[polly.StridedOp], recipe: RunRecipe
    ) -> None:
        stored = [op.value for op in members if isinstance(op, Store)]
        target = (max if stored else min)(members, key=self.order.__getitem__)
        # Later groups must see these accesses at their new position.
        self.order |= dict.fromkeys(members, self.order[target])
        build = OpBuilder.at(InsertPoint.before(target), target.location)
        segments = [first.select_segment(*segment) for segment in recipe.list_segments()]
        if stored:
            for ref, value in zip(segments, recipe.convert_to_segments(stored, build), strict=True):
                ref.emit_access(value, self.reader, build)
            for op in members:
                Rewriter.erase_op(op)
        else:
            loaded = [ref.emit_load(self.reader, build) for ref in segments]
            for op, value in zip(members, recipe.convert_to_lanes(loaded, build), strict=True):
                Rewriter.replace_op(op, [], [value])
