"""Emits the loop nest of a stage, with the bodies of the applies that are fused into it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

from xdsl.dialects import arith, scf, stencil
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..builder import INDEX, OpBuilder
from .boxes import Box
from .grids import Cell, Grid, build_index
from .stages import get_axes, get_return
from .strips import Strips


def _shift_cell(cell: Cell, offset: Sequence[int]) -> Cell:
    return tuple((index, n + step) for (index, n), step in zip(cell, offset, strict=True))


def _get_accessed_cell(access: stencil.AccessOp, cell: Cell) -> Cell:
    return _shift_cell(tuple(cell[axis] for axis in get_axes(access)), tuple(access.offset))


def _build_nest(
    box: Box,
    steps: Sequence[int],
    build: OpBuilder,
    build_body: Callable[[Cell, OpBuilder], None],
    strips: Strips | None = None,
) -> None:
    body = Block(arg_types=[INDEX] * len(steps))
    for argument, name in zip(body.args, "ijk", strict=False):
        argument.name_hint = name
    inside, indices = build.into(body), list[SSAValue](body.args)
    if strips is not None:
        indices[0] = inside(arith.AddiOp, indices[0], strips.body.args[0])
    build_body(tuple((index, 0) for index in indices), inside)
    inside.insert(scf.ReduceOp())
    bounds = box.origin, [axis.stop for axis in box.axes], steps
    lower, upper, step = ([build.constant(n) for n in numbers] for numbers in bounds)
    if strips is not None:
        upper[0] = strips.build_row_stop(box, build)
    build.insert(scf.ParallelOp(lower, upper, step, Region(body)))


def build_copy_nest(source: Grid, target: Grid, box: Box, build: OpBuilder) -> None:
    def build_body(cell: Cell, inside: OpBuilder) -> None:
        target.build_store(source.build_load(cell, inside), cell, inside)

    _build_nest(box, [1] * len(box.axes), build, build_body)


def find_empty_results(value: SSAValue) -> list[Operation]:
    """Return the `stencil.store_result` ops without an operand that `value` may come from."""
    if isinstance(op := value.owner, stencil.StoreResultOp):
        return [] if op.arg else [op]
    if not isinstance(value.type, stencil.ResultType) or not isinstance(value, OpResult):
        return []
    yields = [region.block.last_op for region in value.op.regions]
    sources = [x.operands[value.index] for x in yields if x] if yields else value.op.operands
    return [op for source in sources for op in find_empty_results(source)]


class _BodyBuilder:
    """Builds the values of temps in one iteration, each once."""

    def __init__(self, grids: Mapping[SSAValue, Grid], build: OpBuilder) -> None:
        self.grids, self.build = grids, build
        self._values: dict[tuple[SSAValue, Cell], SSAValue] = {}
        self.previous_cells: dict[Operation, tuple[Grid, Cell]] = {}
        """The cell that each empty `stencil.store_result` leaves unchanged."""

    def _read_cell(self, temp: SSAValue, cell: Cell) -> SSAValue:
        if (temp, cell) not in self._values:
            if temp in self.grids:
                self._values[temp, cell] = self.grids[temp].build_load(cell, self.build)
            else:
                apply = temp.owner
                assert isinstance(apply, stencil.ApplyOp)
                for result, value in zip(apply.res, self.inline_body(apply, cell), strict=True):
                    self._values[result, cell] = value
        return self._values[temp, cell]

    def _lower_op(self, op: Operation, copy: Operation, cell: Cell) -> Sequence[SSAValue]:
        """Return the values that replace `copy`, a clone of the stencil op `op`."""
        build = OpBuilder.at(InsertPoint.before(copy), op.location)
        match op:
            case stencil.AccessOp():
                return [self._read_cell(copy.operands[0], _get_accessed_cell(op, cell))]
            case stencil.DynAccessOp():
                position = tuple((index, 0) for index in copy.operands[1:])
                return [self.grids[copy.operands[0]].build_load(position, build)]
            case stencil.IndexOp():
                index, offset = cell[axis := op.dim.value.data]
                return [build_index(index, offset + tuple(op.offset)[axis], build)]
            case stencil.StoreResultOp() if op in self.previous_cells:
                grid, position = self.previous_cells[op]
                return [grid.build_load(position, build, op.res.type.elem)]
            case _:
                assert isinstance(op, stencil.StoreResultOp)
                return copy.operands[:] or [build.constant(0, op.res.type.elem)]

    def inline_body(self, apply: stencil.ApplyOp, cell: Cell) -> list[SSAValue]:
        """Append the body of `apply` for `cell`, and return the operands of its terminator."""
        values: dict[SSAValue, SSAValue] = dict(
            zip(apply.region.block.args, apply.args, strict=False)
        )
        *ops, terminator = apply.region.block.ops
        for op in ops:
            # Accesses move out of branches: their cells are in bounds either way.
            for access in (x for x in op.walk() if isinstance(x, stencil.AccessOp)):
                self._read_cell(values[access.temp], _get_accessed_cell(access, cell))
            clone = self.build.builder.insert(op.clone(values))
            for original, copy in list(zip(op.walk(), clone.walk(), strict=True)):
                if original.dialect_name() == "stencil":
                    (values[original.results[0]],) = new = self._lower_op(original, copy, cell)
                    Rewriter.replace_op(copy, [], new)
        return [values[operand] for operand in terminator.operands]


def build_stage_nest(
    apply: stencil.ApplyOp,
    box: Box,
    targets: Sequence[Sequence[Grid]],
    grids: Mapping[SSAValue, Grid],
    strips: Strips | None,
) -> None:
    """Build a nest, at `apply` or in `strips`, that stores the cells `box` to `targets`.

    `grids` holds the temps and fields that it reads. The producers of other temps are inlined.
    """
    steps = tuple(get_return(apply).unroll or [1] * len(box.axes))
    offsets = list(product(*map(range, steps)))

    def build_body(first_cell: Cell, inside: OpBuilder) -> None:
        builder = _BodyBuilder(grids, inside)
        cells = [_shift_cell(first_cell, offset) for offset in offsets]
        outputs = list(product(targets, cells))
        for operand, (result_grids, cell) in zip(get_return(apply).arg, outputs, strict=True):
            for op in find_empty_results(operand) if result_grids else ():
                builder.previous_cells[op] = result_grids[0], cell
        values = builder.inline_body(apply, first_cell)
        for value, (result_grids, cell) in zip(values, outputs, strict=True):
            for grid in result_grids:
                grid.build_store(value, cell, inside)

    point = InsertPoint(strips.body, strips.body.last_op) if strips else InsertPoint.before(apply)
    _build_nest(box, steps, OpBuilder.at(point, apply.location), build_body, strips)
