"""Hoists the invariant loads that subscripts and bounds depend on, as Polly does.

for i in range(n):                  k = K[0] if n > 0 else 0
    A[i + K[0]] = 0         ==>     for i in range(n): A[i + k] = 0

The result is valid only if no store of the nest reaches `K[0]`, which is tested at run time. So it
applies to a copy of a nest that retains the original as its fallback.
"""

from collections.abc import Iterator, Sequence

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter

from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...aliases import find_view_root
from ...analysis.index_reader import is_index_integer
from ...analysis.purity import can_move
from ...analysis.slices import collect_backward_slice
from ...builder import INDEX, OpBuilder
from .control_flow import get_blocks
from .speculation import can_speculate, drop_overflow_flags

type _Values = dict[tuple[SSAValue, ...], SSAValue]
"""The value of each element, by its array and subscripts."""


def _collect_preceding_loads(first: Operation) -> _Values:
    """Return the loads before `first` that no effect separates from it."""
    values: _Values = {}
    op = first.prev_op
    while op is not None and (isinstance(op, memref.LoadOp) or can_move(op)):
        if isinstance(op, memref.LoadOp):
            values[tuple(op.operands)] = op.res
        op = op.prev_op
    return values


def _collect_subscripts_and_bounds(nest: Block) -> Iterator[SSAValue]:
    for op in nest.walk():
        if isinstance(op, memref.LoadOp | memref.StoreOp):
            yield from op.indices
        elif isinstance(op, scf.ForOp):
            yield from (op.lb, op.ub)


def _build_byte_range(
    array: SSAValue, subscripts: Sequence[SSAValue] | None, build: OpBuilder
) -> tuple[SSAValue, SSAValue]:
    """Build the first and the end address of one element of `array`, or of all its elements."""
    build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
    zero, one = build.constant(0), build.constant(1)
    start, end = metadata.offset, build(arith.AddiOp, metadata.offset, one)
    for axis, (size, stride) in enumerate(zip(metadata.sizes, metadata.strides, strict=True)):
        ends = (
            (zero, build(arith.SubiOp, size, one)) if subscripts is None else [subscripts[axis]] * 2
        )
        offsets = [build(arith.MuliOp, subscript, stride) for subscript in ends]
        start = build(arith.AddiOp, start, build(arith.MinSIOp, *offsets))
        end = build(arith.AddiOp, end, build(arith.MaxSIOp, *offsets))
    base = build(memref.ExtractAlignedPointerAsIndexOp, array, type=INDEX)
    size = build.constant(get_allocation_size(get_memref_type(array).element_type))
    start, end = (build(arith.AddiOp, base, build(arith.MuliOp, x, size)) for x in (start, end))
    return start, end


class _LoadHoister:
    def __init__(self, nest: Block, build: OpBuilder) -> None:
        self.nest = nest
        self.build = build
        self.written = dict.fromkeys(
            op.memref for op in nest.walk() if isinstance(op, memref.StoreOp)
        )
        self.written_roots = set(map(find_view_root, self.written))
        roots = _collect_subscripts_and_bounds(nest)
        self.required = set(collect_backward_slice(roots, nest.is_ancestor).ops)
        self.written_ranges: list[tuple[SSAValue, SSAValue]] = []
        self.hoisted: set[SSAValue] = set()
        self.is_valid: SSAValue | None = None
        """Whether no store reaches an element that has been hoisted so far."""

    def _is_outside(self, value: SSAValue) -> bool:
        return not self.nest.is_ancestor(value.owner)

    def _build_overlap_test(self, load: memref.LoadOp) -> SSAValue:
        """Build a test that the element of `load` lies outside each array that the nest writes."""
        build = self.build
        self.written_ranges = self.written_ranges or [
            _build_byte_range(array, None, build)
            for array in filter(self._is_outside, self.written)
        ]
        start, end = _build_byte_range(load.memref, load.indices, build)
        is_disjoint = build.constant(1, i1)
        for array_start, array_end in self.written_ranges:
            sides = build.compare("ule", end, array_start), build.compare("ule", array_end, start)
            is_disjoint = build(arith.AndIOp, is_disjoint, build(arith.OrIOp, *sides))
        return is_disjoint

    def _hoist_load(
        self, load: memref.LoadOp, loops: Sequence[scf.ForOp], earlier: SSAValue | None
    ) -> SSAValue:
        """Return the value of `load`, which runs if no loop in `loops` is empty."""
        build = self.build
        false, was_valid = build.constant(0, i1), self.is_valid or build.constant(1, i1)
        # A subscript or bound may be poison if the source never reaches it, or stale if an earlier
        # element is overwritten. A select keeps both out of its result.
        is_reached = was_valid
        for loop in loops:
            is_reached = build.select(is_reached, build.compare("slt", loop.lb, loop.ub), false)
        self.is_valid = build.select(is_reached, self._build_overlap_test(load), was_valid)
        if earlier is not None:
            return earlier
        copy, type = load.clone(), load.res.type
        taken = Region(Block([copy, scf.YieldOp(copy.res)]))
        skipped = Region(Block([scf.YieldOp(build.constant(0, type))]))
        return build.insert(scf.IfOp(is_reached, [type], taken, skipped)).results[0]

    def visit_block(self, block: Block, loops: list[scf.ForOp] | None, values: _Values) -> None:
        """Hoist from `block`, which runs if no loop in `loops` is empty. None means unknown."""
        values = dict(values)
        for op in list(block.ops):
            if op.regions:
                inner_loops = None
                if loops is not None and isinstance(op, scf.ForOp) and self._has_fixed_bounds(op):
                    inner_loops = [*loops, op]
                for inner in get_blocks(op):
                    self.visit_block(inner, inner_loops, values)
            elif op not in self.required or not all(map(self._is_outside, op.operands)):
                continue
            elif can_speculate(op):
                op.detach()
                drop_overflow_flags(op)
                self.build.builder.insert(op)
            elif isinstance(op, memref.LoadOp) and self._can_hoist(op):
                earlier = values.get(key := tuple(op.operands))
                if earlier is None and loops is None:
                    continue
                if earlier not in self.hoisted:
                    # Sibling loops share `earlier`, so its test must not depend on these loops.
                    guards = loops if loops and earlier is None else []
                    values[key] = self._hoist_load(op, guards, earlier)
                    self.hoisted.add(values[key])
                Rewriter.replace_op(op, (), [values[key]])

    def _has_fixed_bounds(self, loop: scf.ForOp) -> bool:
        return self._is_outside(loop.lb) and self._is_outside(loop.ub)

    def _can_hoist(self, load: memref.LoadOp) -> bool:
        return is_index_integer(load.res) and find_view_root(load.memref) not in self.written_roots


def hoist_invariant_loads(nest: Block, first: Operation, build: OpBuilder) -> SSAValue | None:
    """Hoist loads to `build` from `nest`, a copy of the code that starts at `first`.

    Return an `index` that is 1 if the copy is still valid and else 0, or None if no load moved.
    """
    hoister = _LoadHoister(nest, build)
    hoister.visit_block(nest, [], _collect_preceding_loads(first))
    return hoister.is_valid and build.select(hoister.is_valid, build.constant(1), build.constant(0))
