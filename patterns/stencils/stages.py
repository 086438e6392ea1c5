"""Finds the cells that each `stencil.apply` must compute, and fuses it into its readers if cheaper.

    T = apply(A): A[i - 1] + A[i + 1]
    B = apply(T): T[i] * T[i + 1]      =>      B[i] = (A[i - 1] + A[i + 1]) * (A[i] + A[i + 2])

Ops are visited last to first, so all readers of a temp are planned before its producer. On the way,
`stencil.combine`, `stencil.buffer` and temps that leave the dialect become `stencil.store`s.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from xdsl.dialects import stencil
from xdsl.dialects.builtin import ModuleOp, UnrealizedConversionCastOp
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import InputError, UnsupportedError

from ..analysis.op_costs import get_op_cost
from ..analysis.purity import is_computation
from ..builder import OpBuilder
from .boxes import Box, compute_hull, get_declared_box

_LOOPS = ("scf.for", "affine.for")
MAX_CACHED_CELLS = 1 << 15
_CACHED_TEMP_COST, _UNCACHED_TEMP_COST = 8, 32
"""The number of ops that take as long as the store and the load of one cell of a temp."""

type Offset = tuple[int, ...]


@dataclass(frozen=True)
class Read:
    """The loop nest of `stage` reads `box` from a temp."""

    stage: stencil.ApplyOp
    box: Box
    offset: Offset | None
    """The distance from the cell of `stage`, or None if that is not constant."""


def get_element_type(value: SSAValue) -> Attribute:
    type: Any = value.type
    return type.element_type


def get_axes(access: stencil.AccessOp) -> Sequence[int]:
    """Return the axis of the enclosing apply for each axis of the accessed temp."""
    return tuple(access.offset_mapping or range(len(access.offset)))


def get_return(apply: stencil.ApplyOp) -> stencil.ReturnOp:
    if not isinstance(terminator := apply.region.block.last_op, stencil.ReturnOp):
        raise InputError.from_op(apply, "its body must end in stencil.return")
    return terminator


def list_stores(temp: SSAValue) -> list[stencil.StoreOp]:
    return [use.operation for use in temp.uses if isinstance(use.operation, stencil.StoreOp)]


def require_box(value: SSAValue, user: Operation) -> Box:
    if (box := get_declared_box(value)) is None:
        raise UnsupportedError.from_op(user, f"requires a type with bounds, got {value.type}")
    return box


def _build_store(temp: SSAValue, field: SSAValue, box: Box, build: OpBuilder) -> None:
    build.insert(stencil.StoreOp(temp, field, box.to_bounds()))


def _build_copy(temp: SSAValue, box: Box, build: OpBuilder) -> SSAValue:
    """Build a new field that holds the cells `box` of `temp`."""
    field = build(stencil.AllocOp, type=stencil.FieldType(box.to_bounds(), get_element_type(temp)))
    _build_store(temp, field, box, build)
    return field


def is_movable(apply: stencil.ApplyOp) -> bool:
    """Return whether any cell of `apply` may be computed alone, later and repeatedly."""
    if apply.dest or get_return(apply).unroll is not None:
        return False
    return not any(isinstance(x.type, stencil.FieldType) for x in apply.args) and all(
        op.dialect_name() == "stencil" or op.name in ("scf.if", "scf.yield") or is_computation(op)
        for op in apply.region.walk()
    )


def is_in_time_loop(op: Operation) -> bool:
    """Return whether a loop encloses `op`, whose time tiles can keep the temps in a cache."""
    parent = op.parent_op()
    return parent is not None and (parent.name in _LOOPS or is_in_time_loop(parent))


def _count_ops(apply: stencil.ApplyOp) -> float:
    return sum(
        0.5 if op.dialect_name() == "scf" else get_op_cost(op).count
        for op in apply.region.walk()
        if op.name != "arith.constant" and op.dialect_name() != "stencil"
    )


def _count_loads(apply: stencil.ApplyOp, reads: set[Read]) -> int:
    """Count the cells that copies of the body for `reads` load. Neighbouring copies share some."""
    arguments = (x for x in apply.region.block.args if isinstance(x.type, stencil.StencilType))
    return sum(len({cell for x in reads for cell in _enumerate_reads(y, x)}) for y in arguments)


class StagePlan:
    def __init__(self, module: ModuleOp) -> None:
        self.reads: defaultdict[SSAValue, set[Read]] = defaultdict(set)
        self.boxes: dict[stencil.ApplyOp, Box] = {}
        """The cells of each apply that gets a loop nest."""
        self.inlined: set[stencil.ApplyOp] = set()
        """The applies whose readers compute the cells that they need."""
        self._buffered: set[SSAValue] = set()
        ops = [op for op in module.walk() if op.dialect_name() == "stencil"]
        for op in ops:
            self._copy_escaping_temps(op)
        for op in reversed(ops):
            match op:
                case stencil.StoreOp():
                    self._check_store(op)
                case stencil.BufferOp():
                    self._remove_buffer(op)
                case stencil.CombineOp():
                    self._remove_combine(op)
                case stencil.ApplyOp():
                    self._plan_apply(op)
                case _:
                    pass

    def get_read_box(self, temp: SSAValue) -> Box | None:
        return compute_hull([read.box for read in self.reads[temp]])

    def _copy_escaping_temps(self, op: Operation) -> None:
        """Give the users outside the dialect, such as `func.return`, an array of their own."""
        for temp in (x for x in op.results if isinstance(x.type, stencil.TempType)):
            if uses := [x for x in temp.uses if x.operation.dialect_name() != "stencil"]:
                build = OpBuilder.at(InsertPoint.after(op), op.location)
                field = _build_copy(temp, require_box(temp, uses[0].operation), build)
                copy = build(UnrealizedConversionCastOp, field, type=temp.type)
                for use in uses:
                    use.operation.operands[use.index] = copy

    def _check_store(self, op: stencil.StoreOp) -> None:
        box, field_box = Box.from_bounds(op.bounds), require_box(op.field, op)
        if field_box.contains(box):
            return
        # xDSL's lowering ignores the range, and stores the bounds of the temp.
        if (declared := get_declared_box(op.temp)) is None or not field_box.contains(declared):
            raise InputError.from_op(op, f"writes the cells {box} of a field with {field_box}")
        op.bounds = declared.to_bounds()

    def _replace_temp(self, temp: SSAValue, replacement: SSAValue) -> None:
        self.reads[replacement] |= self.reads.pop(temp, set())
        temp.replace_all_uses_with(replacement)

    def _remove_buffer(self, op: stencil.BufferOp) -> None:
        replacement = op.temp
        if isinstance(op.res.type, stencil.FieldType):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            replacement = _build_copy(op.temp, require_box(op.res, op), build)
        self._buffered.add(replacement)
        self._replace_temp(op.res, replacement)
        Rewriter.erase_op(op)

    def _remove_combine(self, op: stencil.CombineOp) -> None:
        parts = [
            *zip_longest(op.lower, op.upper),
            *((x, None) for x in op.lowerext),
            *((None, x) for x in op.upperext),
        ]
        axis, index = op.dim.value.data, op.index.value.data
        ranks = {temp.type.get_num_dims() for temp in op.results_}
        if len(parts) != len(op.results) or not all(0 <= axis < rank for rank in ranks):
            raise InputError.from_op(op, f"requires {len(parts)} results with an axis {axis}")
        for temp, sources in zip(op.results, parts, strict=True):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            field = (box := self.get_read_box(temp)) and _build_copy(temp, box, build)
            for store in list_stores(temp):
                at_store = OpBuilder.at(InsertPoint.before(store), store.location)
                halves = Box.from_bounds(store.bounds).split(axis, index)
                for source, half in zip(sources, halves, strict=True):
                    if source is not None and half.cell_count:
                        _build_store(source, store.field, half, at_store)
                Rewriter.erase_op(store)
            if field is not None:
                self._replace_temp(temp, build.insert(stencil.LoadOp(field)).results[0])
        Rewriter.erase_op(op, safe_erase=False)  # Only unused applies still refer to it.

    def _should_inline(self, apply: stencil.ApplyOp, reads: set[Read], is_stored: bool) -> bool:
        if (
            not self._buffered.isdisjoint(apply.res)
            or any(read.offset is None or read.stage.parent is not apply.parent for read in reads)
            or not is_movable(apply)
        ):
            return False
        is_cached = all(read.box.cell_count <= MAX_CACHED_CELLS for read in reads)
        is_cached |= is_in_time_loop(apply)
        added_cost = len(reads) * _count_ops(apply) + _count_loads(apply, reads)
        if not is_stored:
            added_cost -= _count_ops(apply) + _count_loads(apply, {next(iter(reads))})
        temp_count = sum(bool(self.reads[temp]) for temp in apply.res)
        return added_cost <= temp_count * (_CACHED_TEMP_COST if is_cached else _UNCACHED_TEMP_COST)

    def _plan_apply(self, apply: stencil.ApplyOp) -> None:
        reads = {read for temp in apply.res for read in self.reads[temp]}
        boxes = [Box.from_bounds(op.bounds) for temp in apply.res for op in list_stores(temp)]
        evaluations: set[Read] = set()
        if reads and self._should_inline(apply, reads, bool(boxes)):
            self.inlined.add(apply)
            evaluations = reads
        else:
            boxes += [read.box for read in reads]
        bounds = apply.get_bounds()
        if isinstance(bounds, stencil.StencilBoundsAttr) and not is_movable(apply):
            boxes.append(Box.from_bounds(bounds))
        if box := compute_hull(boxes):
            self.boxes[apply] = box
            evaluations.add(Read(apply, _get_scanned_box(apply, box), (0,) * len(box.axes)))
        for argument, operand in zip(apply.region.block.args, apply.args, strict=False):
            if isinstance(operand.type, stencil.StencilType):
                for evaluation in evaluations:
                    self.reads[operand].update(_enumerate_reads(argument, evaluation))


def _get_scanned_box(apply: stencil.ApplyOp, box: Box) -> Box:
    """Return the hull of the cells at which the body runs. An unrolled body covers several."""
    factors = tuple(get_return(apply).unroll or [1] * len(box.axes))
    if len(factors) != len(box.axes) or any(
        factor < 1 or size % factor for size, factor in zip(box.shape, factors, strict=True)
    ):
        raise InputError.from_op(apply, f"cannot unroll the cells {box} by {list(factors)}")
    return Box(tuple(axis[: len(axis) - n + 1] for axis, n in zip(box.axes, factors, strict=True)))


def _enumerate_reads(argument: BlockArgument, evaluation: Read) -> Iterator[Read]:
    """Yield what an apply reads from its `argument`, when it computes the cells of `evaluation`."""
    stage, box, base = evaluation.stage, evaluation.box, evaluation.offset or ()
    for op in (use.operation for use in argument.uses):
        if isinstance(op, stencil.AccessOp):
            cells = Box(tuple(box.axes[axis] for axis in get_axes(op))).shift(op.offset)
            is_full_rank = len(cells.axes) == len(box.axes)
            offset = tuple(map(sum, zip(base, op.offset, strict=True))) if is_full_rank else None
            yield Read(stage, cells, offset)
        elif not isinstance(op, stencil.DynAccessOp):
            raise UnsupportedError.from_op(op, "only stencil.access and dyn_access can read a temp")
        elif {len(op.offset), len(op.lb), len(op.ub)} != {len(box.axes)}:
            raise InputError.from_op(op, f"requires {len(box.axes)} indices and offsets")
        else:
            yield from (Read(stage, box.shift(offset), None) for offset in (op.lb, op.ub))
