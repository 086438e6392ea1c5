"""Partitions the straight-line code of a nest into statements.

A statement is a store with its backward slice. A value from other code is recomputed if that is
cheap and gives the same result, and is otherwise passed in a rank-0 array.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects import polly

from ...analysis.op_costs import is_cheap
from ...analysis.slices import collect_backward_slice
from ...builder import INDEX, OpBuilder
from ...isl.sets import Set, format_list
from ...normalize.piecewise import split_convex_parts
from ...normalize.scalars.control_flow import append_arguments
from ...normalize.statements.simplify import simplify_statements
from ...values import get_constant_lanes
from ..scop.lanes import MAX_RECORD_LENGTH, get_row_offset
from .nest import Nest, Scope, get_subscripts
from .predication import mask_statement
from .updates import AccessRelations, merge_updates

_MAX_RECOMPUTED_OPS = 8
_WRAPPING_OPS = ("arith.addi", "arith.subi", "arith.muli")


def _collect_stores(op: Operation) -> Iterator[Operation]:
    return (inner for inner in op.walk() if isinstance(inner, memref.StoreOp))


def _is_free_to_duplicate(op: Operation) -> bool:
    return isinstance(op, memref.LoadOp) or len(op.operands) == 0 or "cast" in op.name


class StatementBuilder:
    def __init__(self, nest: Nest, relations: AccessRelations) -> None:
        self.nest = nest
        self.relations = dict(relations)
        self.statements: list[polly.StatementOp] = []
        self._stored_arrays: set[SSAValue] = set()
        for ops in self._collect_straight_line_code():
            merge_updates(ops, self.relations)
        self._number_ops()
        self._demote_shared_values()
        self._number_ops()
        self._partition_block(nest.block, [0])
        nest.arrays[:] = simplify_statements(nest.arrays, self.statements)

    def _number_ops(self) -> None:
        self.order = {op: index for index, op in enumerate(self.nest.block.walk())}
        self.writes: dict[SSAValue, list[int]] = {}
        for op, index in self.order.items():
            if isinstance(op, memref.StoreOp):
                self.writes.setdefault(self._get_array(op), []).append(index)

    def _get_array(self, access: Operation) -> SSAValue:
        """Return the array that stands for the operand of `access`. Overlapping views share one."""
        return self.relations[access][0]

    def _split_segments(self, block: Block) -> Iterator[tuple[bool, list[Operation]]]:
        return ((key, list(ops)) for key, ops in groupby(block.ops, self.nest.is_control))

    def _collect_straight_line_code(self) -> list[list[Operation]]:
        segments = (
            segment for block in self.nest.scopes for segment in self._split_segments(block)
        )
        return [ops for is_control, ops in segments if not is_control]

    def _collect_data_uses(self, op: Operation) -> Iterator[tuple[Operation, int]]:
        """Yield (user, operand index) for the operands in `op` that its copy needs as values."""
        for user in op.walk():
            if user in self.relations:
                subscripts = self.relations[user][1]
                first = len(user.operands) - len(get_subscripts(user))
                yield from ((user, first + k) for k, s in enumerate(subscripts) if s is None)
                yield from [(user, 0)] * isinstance(user, memref.StoreOp)
            else:
                yield from ((user, k) for k in range(len(user.operands)))

    def _find_producer(self, value: SSAValue, user: Operation) -> Operation | None:
        """Return the op in the nest, and outside `user`, that must be copied to compute `value`."""
        if not isinstance(value, OpResult) or not self.nest.analysis.is_inside(value):
            return None
        # A function of the iterators and parameters alone becomes a `polly.index`.
        is_index = get_constant_lanes(value) is None and self.nest.analysis.is_exact(value)
        return None if is_index or user.is_ancestor(value.op) else value.op

    def _get_backward_slice(self, roots: Sequence[Operation]) -> list[Operation]:
        def collect_computed_inputs(op: Operation) -> Iterator[SSAValue]:
            inputs = (user.operands[index] for user, index in self._collect_data_uses(op))
            return (value for value in inputs if self._find_producer(value, op))

        inputs = (value for root in roots for value in collect_computed_inputs(root))
        ops = collect_backward_slice(inputs, get_inputs=collect_computed_inputs).ops
        return list(dict.fromkeys([*roots, *ops]))

    def _is_overwritten(self, load: Operation, user: Operation) -> bool:
        end = self.order[user]
        outer = user.parent_op()
        while outer is not None and not outer.is_ancestor(load):
            if isinstance(outer, scf.ForOp):
                end = self.order[next(outer.walk(reverse=True, region_first=True))] + 1
            outer = outer.parent_op()
        writes = self.writes.get(self._get_array(load), [])
        return bisect_left(writes, self.order[load]) < bisect_left(writes, end)

    def _can_recompute(self, producer: Operation, user: Operation) -> bool:
        ops = [op for op in self._get_backward_slice([producer]) if op.operands]
        return len(ops) <= _MAX_RECOMPUTED_OPS and all(
            op in self.order and not self._is_overwritten(op, user)
            if isinstance(op, memref.LoadOp)
            else is_cheap(op)
            for op in ops
        )

    def _demote_shared_values(self) -> None:
        scalars: dict[SSAValue, SSAValue] = {}
        demoted: list[tuple[Operation, Operation, int]] = []
        for ops in self._collect_straight_line_code():
            members = set(ops)
            for op in ops:
                for user, index in self._collect_data_uses(op):
                    producer = self._find_producer(user.operands[index], op)
                    if (
                        producer
                        and producer not in members
                        and not self._can_recompute(producer, ops[-1])
                    ):
                        demoted.append((op, user, index))
        for op, user, index in demoted:
            value = user.operands[index]
            assert isinstance(value, OpResult)
            if value not in scalars:
                scalars[value] = self.nest.create_scalar(value.type, value.name_hint)
                after = OpBuilder.at(InsertPoint.after(value.op), value.op.location)
                store = after.op(memref.StoreOp, [value, scalars[value]])
                self.relations[store] = scalars[value], ()
            before = OpBuilder.at(InsertPoint.before(op), op.location)
            load = before.op(memref.LoadOp, [scalars[value]], [value.type])
            self.relations[load] = scalars[value], ()
            user.operands[index] = load.results[0]

    def _partition_block(self, block: Block, position: list[int]) -> None:
        """Add the statements of `block`. `position` counts within the loop, across its guards."""
        for is_control, ops in self._split_segments(block):
            if not is_control:
                for roots in self._group_stores(ops):
                    for domain in split_convex_parts(self.nest.scopes[block].domain):
                        self._add_statement(roots, self.nest.scopes[block], domain, position)
                        position[-1] += 1
                    # Not sooner: the convex parts of a first store must each clear their mask.
                    stores = (store for root in roots for store in _collect_stores(root))
                    self._stored_arrays.update(map(self._get_array, stores))
                continue
            for op in ops:
                if isinstance(op, scf.ForOp):
                    self._partition_block(op.body.block, [*position, 0])
                    position[-1] += 1
                else:
                    for side in (side for region in op.regions for side in region.blocks):
                        self._partition_block(side, position)

    def _group_stores(self, ops: Sequence[Operation]) -> list[list[Operation]]:
        """Group the stores that share computation or a record, or have an anti-dependence."""
        groups: list[tuple[list[Operation], set[Operation], set[SSAValue]]] = []
        members = set(ops)
        for root in (op for op in ops if next(_collect_stores(op), None)):
            required = [op for op in self._get_backward_slice([root]) if op in members]
            work = {op for op in required if not _is_free_to_duplicate(op)}
            reads = [op for top in required for op in top.walk() if isinstance(op, memref.LoadOp)]
            # A scalar that is loaded and then stored ties the iterations of both statements anyway.
            stored = map(self._get_array, _collect_stores(root))
            carried = {array for array in stored if array in self.nest.scalars}
            first = next(
                (
                    index
                    for index, (roots, computed, loaded) in enumerate(groups)
                    if work & computed
                    or not carried.isdisjoint(loaded)
                    or any(self._is_same_record(earlier, root) for earlier in roots)
                    or any(
                        self._get_array(load) is self._get_array(store)
                        and self.order[load] < self.order[store]
                        for earlier in roots
                        for store in _collect_stores(earlier)
                        for load in reads
                    )
                ),
                len(groups),
            )
            merged = [earlier for roots, _, _ in groups[first:] for earlier in roots]
            work = work.union(*(computed for _, computed, _ in groups[first:]))
            arrays = set(map(self._get_array, reads)).union(*(x for _, _, x in groups[first:]))
            groups[first:] = [([*merged, root], work, arrays)]
        return [roots for roots, _, _ in groups]

    def _is_same_record(self, first: Operation, second: Operation) -> bool:
        if first not in self.relations or second not in self.relations:
            return False
        (array, subscripts), (other, other_subscripts) = map(
            self.relations.__getitem__, (first, second)
        )
        offset = get_row_offset(array, subscripts, other_subscripts) if array is other else None
        return 0 < abs(offset or 0) < MAX_RECORD_LENGTH

    def _add_statement(
        self, roots: Sequence[Operation], scope: Scope, domain: Set, position: Sequence[int]
    ) -> None:
        if not domain:
            return
        body = Block()
        build = OpBuilder.at(InsertPoint.at_end(body))
        copies: dict[SSAValue, SSAValue] = {}
        for op in sorted(self._get_backward_slice(roots), key=self.order.__getitem__):
            self._copy_op(op, copies, build, build)
        if scope.mask is not None:
            mask_statement(body, scope.mask, self.nest.scalars, self._stored_arrays)
        name = self.nest.analysis.names.create_name(f"S{len(self.statements)}")
        statement = polly.StatementOp(name, scope.iterators, str(domain), position, Region(body))
        statement.location = roots[-1].location
        self.statements.append(statement)

    def _copy_op(
        self,
        op: Operation,
        copies: dict[SSAValue, SSAValue],
        build: OpBuilder,
        entry_builder: OpBuilder,
    ) -> None:
        def map_operand(value: SSAValue) -> SSAValue:
            if value not in copies and self.nest.analysis.is_inside(value):
                text = StringAttr(str(self.nest.analysis.read_expression(value)))
                index = entry_builder(polly.IndexOp, type=INDEX, expression=text)
                is_narrow = value.type != INDEX
                copies[value] = (
                    entry_builder(arith.IndexCastOp, index, type=value.type) if is_narrow else index
                )
                copies[value].name_hint = value.name_hint
            return copies.get(value, value)

        build.location = op.location
        if op in self.relations:
            array, subscripts = self.relations[op]
            pairs = zip(get_subscripts(op), subscripts, strict=False)
            indirect = [map_operand(value) for value, subscript in pairs if subscript is None]
            text = StringAttr(format_list(subscripts))
            if isinstance(op, memref.LoadOp):
                copy = polly.LoadOp(array, text, indirect)
            else:
                copy = polly.StoreOp(map_operand(op.operands[0]), array, text, indirect)
        else:
            copy = op.clone_without_regions({value: map_operand(value) for value in op.operands})
            if op.name in _WRAPPING_OPS:
                # The partial results of a reordered sum may wrap.
                copy.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")
            for region, new_region in zip(op.regions, copy.regions, strict=True):
                for block in region.blocks:
                    new_region.add_block(new_block := Block())
                    copies.update(
                        zip(block.args, append_arguments(new_block, block.args), strict=True)
                    )
                    for inner in block.ops:
                        self._copy_op(inner, copies, build.into(new_block), entry_builder)
        for old, new in zip(op.results, build.insert(copy).results, strict=True):
            copies[old] = new
            new.name_hint = old.name_hint
