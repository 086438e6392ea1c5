"""Replaces the planned stages with loop nests, and fields with memrefs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from operator import sub
from typing import Any

from xdsl.dialects import memref, stencil
from xdsl.dialects.builtin import FunctionType, MemRefType, ModuleOp, UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import InputError, UnsupportedError

from ..builder import OpBuilder
from .aliases import strip_casts
from .boxes import Box, compute_hull
from .grids import Grid, create_array_type, get_cell_shape
from .hazards import can_store_directly, needs_snapshot
from .nests import build_copy_nest, build_stage_nest, find_empty_results
from .stages import Read, StagePlan, get_element_type, get_return, list_stores, require_box
from .strips import Strips, find_strips

_SEQUENTIAL_OPS = ("scf.for", "scf.while", "scf.if", "affine.for", "affine.if")
_FIELD_VIEWS = (stencil.CastOp, stencil.ExternalLoadOp)


def _allocate_scratch(allocation: Operation, user: Operation) -> None:
    """Insert `allocation` outside the loops around `user`, and free it at the end of that block."""
    while (parent := user.parent_op()) is not None and parent.name in _SEQUENTIAL_OPS:
        user = parent
    assert user.parent is not None and user.parent.last_op is not None
    block, terminator = user.parent, user.parent.last_op
    if allocation.parent is not None:
        allocation.detach()
    Rewriter.insert_op(allocation, InsertPoint.at_start(block))
    build = OpBuilder.at(InsertPoint.before(terminator), allocation.location)
    build.op(memref.DeallocOp, allocation.results)


def _create_grid(temp: SSAValue, box: Box, user: Operation) -> Grid:
    cell_type = get_element_type(temp)
    allocation = memref.AllocOp([], [], create_array_type(cell_type, box.shape))
    allocation.location, allocation.memref.name_hint = user.location, temp.name_hint
    _allocate_scratch(allocation, user)
    return Grid(allocation.memref, box, cell_type)


def _hoist_field(op: Operation) -> None:
    """Move the definition of a field up, so that an earlier apply can store to it."""
    block = op.parent
    assert block is not None
    source = op.operands[0].owner if op.operands else None
    is_local = all(
        x.operation.dialect_name() == "stencil" and not isinstance(x.operation, _FIELD_VIEWS)
        for x in op.results[0].uses
    )
    if isinstance(op, stencil.AllocOp) and is_local:
        _allocate_scratch(op, op)
        return
    op.detach()
    if isinstance(source, Operation) and source.parent is block:
        Rewriter.insert_op(op, InsertPoint.after(source))
    else:
        Rewriter.insert_op(op, InsertPoint.at_start(block))


def _get_grid(array: SSAValue, accessed: Box | None, op: Operation) -> Grid:
    """Return the grid of a field, or of a temp that is no result of a stencil op."""
    box = require_box(array, op)
    if accessed is not None and not box.contains(accessed):
        raise InputError.from_op(op, f"the cells {accessed} are needed, but the field has {box}")
    return Grid(array, box, get_element_type(array))


class _StageLowering:
    def __init__(self, plan: StagePlan, ops: list[Operation]) -> None:
        self.plan = plan
        self.grids: dict[SSAValue, Grid] = {}
        self.direct_stores: defaultdict[Operation, list[stencil.StoreOp]] = defaultdict(list)
        for apply, box in plan.boxes.items():
            for store in (store for temp in apply.res for store in list_stores(temp)):
                if Box.from_bounds(store.bounds) == box and can_store_directly(apply, store):
                    self.direct_stores[apply].append(store)
        loads = [op for op in ops if isinstance(op, stencil.LoadOp)]
        self.snapshots = {
            op for op in loads if needs_snapshot(op, plan.reads[op.res], self.direct_stores)
        }
        self.strips: dict[stencil.ApplyOp, Strips] = find_strips(plan)
        for load in (op for op in loads if op not in self.snapshots):
            self._drop_unsafe_strips(load)
        self._stored_grids: dict[SSAValue, Grid] = {}
        """The grids that stores copy from. That of an inlined apply serves no other reader."""

    def _drop_unsafe_strips(self, load: stencil.LoadOp) -> None:
        """Drop the strips whose producers would read the field of `load` after it has changed."""
        for read in self.plan.reads[load.res]:
            if (strips := self.strips.get(read.stage)) and read.stage in strips.producers:
                late_read = Read(strips.consumer, read.box, None)
                if needs_snapshot(load, {late_read}, self.direct_stores):
                    self.strips = {op: x for op, x in self.strips.items() if x is not strips}

    def lower_load(self, op: stencil.LoadOp) -> None:
        boxes = [read.box for read in self.plan.reads[op.res]]
        box = compute_hull(boxes + [Box.from_bounds(x.bounds) for x in list_stores(op.res)])
        grid = self.grids[op.res] = _get_grid(op.field, box, op)
        if box is not None and op in self.snapshots:
            copy = self.grids[op.res] = _create_grid(op.res, box, op)
            build_copy_nest(grid, copy, box, OpBuilder.at(InsertPoint.before(op), op.location))

    def lower_store(self, op: stencil.StoreOp) -> None:
        if not any(op in stores for stores in self.direct_stores.values()):
            box = Box.from_bounds(op.bounds)
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            source = self._stored_grids.get(op.temp) or self.grids.get(op.temp)
            source = source or _get_grid(op.temp, box, op)
            build_copy_nest(source, _get_grid(op.field, box, op), box, build)

    def _create_targets(self, op: stencil.ApplyOp, index: int, box: Box) -> list[Grid]:
        temp, terminator = op.res[index], get_return(op)
        stores = list_stores(temp)
        direct = [store for store in stores if store in self.direct_stores[op]]
        values = terminator.arg[index * terminator.unroll_factor :][: terminator.unroll_factor]
        if (stores[1:] or stores != direct) and any(map(find_empty_results, values)):
            raise UnsupportedError.from_op(
                op, "a result that may be empty needs one store, of all its cells, right after it"
            )
        targets = [_get_grid(store.field, box, store) for store in direct]
        is_read = bool(self.plan.reads[temp]) and op not in self.plan.inlined
        if (strips := self.strips.get(op)) and op in strips.producers:
            grid = _create_grid(temp, strips.get_first_strip(box), op)
            self.grids[temp] = replace(grid, row_shift=strips.body.args[0])
            return [self.grids[temp]]
        if is_read or stores != direct:
            targets.append(_create_grid(temp, box, op))
            (self.grids if is_read else self._stored_grids)[temp] = targets[-1]
        return targets

    def lower_apply(self, op: stencil.ApplyOp) -> None:
        for operand in op.args:
            is_external = operand not in self.grids and operand.owner not in self.plan.inlined
            if is_external and (read_box := self.plan.get_read_box(operand)) is not None:
                self.grids[operand] = _get_grid(operand, read_box, op)
        if (box := self.plan.boxes.get(op)) is not None:
            targets = [self._create_targets(op, index, box) for index in range(len(op.res))]
            targets += [[_get_grid(field, box, op)] for field in op.dest]
            build_stage_nest(op, box, targets, self.grids, self.strips.get(op))


def _convert_type(type: Attribute) -> Attribute:
    stencil_type: Any = type
    if isinstance(type, stencil.StencilType):
        return create_array_type(stencil_type.element_type, stencil_type.get_shape())
    if isinstance(type, FunctionType):
        inputs, outputs = (list(map(_convert_type, x)) for x in (type.inputs, type.outputs))
        return FunctionType.from_lists(inputs, outputs)
    return type.elem if isinstance(type, stencil.ResultType) else type


def _enumerate_values(op: Operation) -> Iterator[SSAValue]:
    yield from op.results
    yield from (x for region in op.regions for block in region.blocks for x in block.args)


def _check_stored_cells(cell_type: Attribute, field: SSAValue, op: Operation) -> None:
    """Require that `cell_type` is that of `field`, less an equal halo on both sides of a tensor."""
    field_cell = get_element_type(field)
    source, target = (create_array_type(type, ()) for type in (cell_type, field_cell))
    shapes = target.get_shape(), source.get_shape()
    if (
        source.element_type != target.element_type
        or len(shapes[0]) != len(shapes[1])
        or any(halo < 0 or halo % 2 for halo in map(sub, *shapes, strict=True))
    ):
        raise InputError.from_op(op, f"cannot centre {cell_type} in a cell of type {field_cell}")


def _check_types(op: Operation) -> None:
    for value in (x for x in _enumerate_values(op) if isinstance(x.type, stencil.StencilType)):
        if min(get_cell_shape(element := get_element_type(value)), default=0) < 0:
            raise UnsupportedError.from_op(op, f"requires cells of a static shape, got {element}")
    if isinstance(op, stencil.StoreOp):
        _check_stored_cells(get_element_type(op.temp), op.field, op)
    if isinstance(op, stencil.ApplyOp) and op.dest:
        values = (terminator := get_return(op)).arg[:: terminator.unroll_factor]
        for value, field in zip(values, op.dest, strict=False):
            _check_stored_cells(_convert_type(value.type), field, op)
    if op.dialect_name() == "dmp":
        raise UnsupportedError.from_op(op, "stencils on several processes are not supported")
    is_external = isinstance(op, stencil.ExternalLoadOp | stencil.ExternalStoreOp)
    if is_external and not isinstance(op.field.type, MemRefType):
        raise UnsupportedError.from_op(op, f"requires a memref, got {op.field.type}")
    if isinstance(op, stencil.IndexOp):
        rank = min(len(op.offset), op.get_apply().get_rank())
        if not 0 <= (axis := op.dim.value.data) < rank:
            raise InputError.from_op(op, f"requires an axis below {rank}, got {axis}")


def _lower_field_op(op: Operation) -> None:
    """Lower `op`, whose fields are memrefs by now, if it allocates, casts or exports one."""
    build = OpBuilder.at(InsertPoint.before(op), op.location)
    is_cast = isinstance(op, (*_FIELD_VIEWS, UnrealizedConversionCastOp))
    if is_cast and op.operand_types == op.result_types:
        Rewriter.replace_op(op, [], op.operands)
    elif isinstance(op, _FIELD_VIEWS):
        Rewriter.replace_op(op, [], [build(memref.CastOp, op.field, type=op.result.type)])
    elif isinstance(op, stencil.AllocOp):
        Rewriter.replace_op(op, [], build.insert(memref.AllocOp([], [], op.field.type)).results)
    elif isinstance(op, stencil.ExternalStoreOp):
        if strip_casts(op.temp) is not strip_casts(op.field):
            build.op(memref.CopyOp, op.operands)
        Rewriter.erase_op(op)


def lower_module(module: ModuleOp) -> None:
    for op in list(module.walk()):
        _check_types(op)
    for op in [op for op in module.walk() if isinstance(op, stencil.ReduceOp)]:
        Rewriter.erase_op(op)  # It has no result.
    plan = StagePlan(module)
    for op in [op for op in module.walk() if isinstance(op, (stencil.AllocOp, *_FIELD_VIEWS))]:
        _hoist_field(op)
    kinds = stencil.LoadOp, stencil.StoreOp, stencil.ApplyOp
    ops: list[Operation] = [op for op in module.walk() if isinstance(op, kinds)]
    lowering = _StageLowering(plan, ops)
    for op in ops:
        if isinstance(op, stencil.LoadOp):
            lowering.lower_load(op)
        elif isinstance(op, stencil.StoreOp):
            lowering.lower_store(op)
        elif isinstance(op, stencil.ApplyOp):
            lowering.lower_apply(op)
    for op in reversed(ops):
        Rewriter.erase_op(op)
    for op in module.walk():
        if (signature := op.properties.get("function_type")) is not None:
            op.properties["function_type"] = _convert_type(signature)
        for value in list(_enumerate_values(op)):
            if (type := _convert_type(value.type)) != value.type:
                Rewriter.replace_value_with_new_type(value, type)
    for op in list(module.body.walk()):
        _lower_field_op(op)
