"""Expands temporaries to one copy per iteration, then contracts them to fit the schedule."""

from collections.abc import Sequence
from itertools import permutations

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, StringAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...isl.dataflow import ScheduledAccess, compute_dataflow
from ...isl.linear import Linear, number, variable
from ...isl.sets import Set, Subscripts, extract_bounds, format_list
from .dependences import Dependences, is_injective
from .lanes import MAX_SHUFFLE_STRIDE, has_constant_offset
from .model import Access, Scop, Size, Statement, get_affine_subscripts
from .op_kinds import cast_to_element_type
from .tree import Band, Tree
from .tree_dependences import constrain_to_bands, find_private_loops, fits_in_thread

Use = tuple[Statement, Access]
LiveRange = tuple[Sequence[Use], int]
"""A def-use web, and the number of loops that it is private to."""
_SUBSCRIPT, _OFFSET = "subscript__", "offset__"
_MAX_SHORT_AXIS_SIZE = 32
_MAX_STATIC_SIZE = 1024


def _get_constant_size(size: Size) -> int | None:
    return size[0].constant if len(size) == 1 and not size[0].terms else None


def declare_array(
    scop: Scop, element_type: Attribute, sizes: Sequence[Size], name_hint: str | None
) -> SSAValue:
    shape = [DYNAMIC_INDEX if n is None else n for n in map(_get_constant_size, sizes)]
    texts = (f"min({', '.join(map(str, size))})" if size[1:] else size[0] for size in sizes)
    properties = {"sizes": StringAttr(format_list(texts))}
    type = MemRefType(cast_to_element_type(element_type), shape)
    op = polly.ArrayOp.build(properties=properties, result_types=[type])
    Rewriter.insert_op(op, InsertPoint.at_start(scop.op.statements.block))
    op.result.name_hint = name_hint
    scop.local_arrays.append(op.result)
    return op.result


def retarget_access(
    op: polly.AccessOp, array: SSAValue, subscripts: Sequence[Linear | None], *, via: bool
) -> polly.AccessOp:
    """Replace the array and subscripts of `op`, or with `via` add them as its redirection."""
    stored = op.operands[: isinstance(op, polly.StoreOp)]
    arrays = (op.array, array) if via else (array, None)
    texts = {"subscripts": op.subscripts}
    texts["local_subscripts" if via else "subscripts"] = StringAttr(format_list(subscripts))
    operands = [*stored, arrays[0], op.indirect, arrays[1]]
    new = type(op).build(operands=operands, properties=texts, result_types=op.result_types)
    new.location = op.location
    Rewriter.replace_op(op, new)
    return new


def collect_array_uses(scop: Scop) -> dict[SSAValue, list[Use]]:
    uses: dict[SSAValue, list[Use]] = {}
    for statement in scop.source_statements:
        for access in statement.accesses:
            uses.setdefault(access.array, []).append((statement, access))
    return uses


def find_temporaries(scop: polly.ScopOp) -> set[SSAValue]:
    """Return the arrays that no code outside `scop` reads."""
    accesses = (op for op in scop.statements.walk() if isinstance(op, polly.AccessOp))
    return {array for array in {op.array for op in accesses} if _is_dead_after(array, scop)}


def _is_dead_after(array: SSAValue, scop: polly.ScopOp) -> bool:
    if not isinstance(array.owner, memref.AllocaOp | memref.AllocOp):
        return isinstance(array.owner, polly.ArrayOp)
    return all(
        scop.is_ancestor(use.operation)
        or isinstance(use.operation, memref.DeallocOp)
        or (isinstance(use.operation, memref.StoreOp) and use.index == 1)
        for use in array.uses
    )


def _is_executed_once(op: Operation) -> bool:
    function = op.parent_op()
    return isinstance(function, func.FuncOp) and len(function.body.blocks) == 1


def _make_scheduled_access(statement: Statement, access: Access) -> ScheduledAccess:
    timestamp: list[Linear | int] = []
    for index, name in zip(statement.position or (), statement.iterators, strict=False):
        timestamp += [index, variable(name)]
    timestamp += [(statement.position or (0,))[-1], statement.accesses.index(access)]
    effect = access.subscripts, access.is_write, access.is_must_access
    return ScheduledAccess(statement.iterators, statement.domain, timestamp, *effect)


def reads_initial_elements(scop: Scop, uses: Sequence[Use]) -> bool:
    """Return whether one of `uses`, all of one array, may read what the array held before."""
    if all(access.is_write for _, access in uses):
        return False
    if any(access.op.indirect for _, access in uses):
        return True
    return bool(compute_dataflow([_make_scheduled_access(*x) for x in uses], scop.parameters)[1])


def find_live_ranges(scop: Scop, uses: Sequence[Use], *, is_uninitialized: bool) -> list[LiveRange]:
    """Return the live ranges of `uses` that are private to a loop.

    Return none if a read may see the array's initial contents, unless it `is_uninitialized`.
    """
    if any(access.op.local or access.op.indirect for _, access in uses):
        return []
    accesses = [_make_scheduled_access(*use) for use in uses]
    flows, exposed = compute_dataflow(accesses, scop.parameters)
    if exposed and not is_uninitialized:
        return []
    webs = [{index} for index in range(len(uses))]
    for write, read, _ in flows:
        joined = webs[write] | webs[read]
        webs = [joined if index in joined else web for index, web in enumerate(webs)]
    ranges: list[LiveRange] = []
    for web in (sorted(web) for index, web in enumerate(webs) if index == min(web)):
        web_uses = [uses[index] for index in web]
        depths = [web_uses[0][0].get_common_depth(statement) for statement, _ in web_uses]
        depth = min([*depths, *(depth for write, _, depth in flows if write in web)])
        if depth and exposed.isdisjoint(web):
            ranges.append((web_uses, depth))
    return ranges


def expand_temporaries(scop: Scop, temporaries: set[SSAValue]) -> None:
    """Give each live range of `temporaries` an array, indexed by the loops it is private to.

    for i: t = f(i); B[i] = t * t   =>   for i: T[i] = f(i); B[i] = T[i] * T[i]
    """
    for array, uses in collect_array_uses(scop).items():
        if array not in temporaries:
            continue
        is_uninitialized = array in scop.local_arrays or _is_executed_once(scop.op)
        for range_uses, depth in find_live_ranges(scop, uses, is_uninitialized=is_uninitialized):
            if _is_grid_of_time_step(range_uses, depth) and not _is_strip(
                scop, range_uses[0][0], depth
            ):
                continue
            if not _map_scalar_to_array_element(scop, range_uses, depth):
                expand_live_range(scop, range_uses, depth)
    for statement in scop.source_statements:
        if _is_self_copy(statement.op):
            Rewriter.erase_op(statement.op)


def _is_strip(scop: Scop, statement: Statement, depth: int) -> bool:
    """Return whether loop `depth` of `statement` moves a written strip, as in `B[s + i] = ...`."""
    return any(
        subscript.has_variable(s.iterators[depth - 1])
        and subscript.has_variable(*s.iterators[depth:])
        for s in scop.source_statements
        if s.get_common_depth(statement) >= depth
        for access in s.accesses
        if access.is_write
        for subscript in get_affine_subscripts(access)
    )


def _is_grid_of_time_step(uses: Sequence[Use], depth: int) -> bool:
    """Return whether `uses` pass a grid to a stencil, in a loop that overwrites its results.

    That loop is sequential, and a time tile would need a whole grid for each of its steps.
    """
    reads = [access.subscripts for _, access in uses if not access.is_write]
    return any(
        len(a) > 1 and has_constant_offset(a, b) for a, b in permutations(reads, 2)
    ) and not any(
        subscript is None or subscript.has_variable(statement.iterators[depth - 1])
        for statement, _ in uses
        for access in statement.accesses
        if access.is_write
        for subscript in access.subscripts
    )


def _map_scalar_to_array_element(scop: Scop, uses: Sequence[Use], depth: int) -> bool:
    """Keep a scalar in the element that it is finally stored to, if that is unused until then.

    t = 0; for k: t += A[i, k]; B[i] = t   =>   B[i] = 0; for k: B[i] += A[i, k]
    """
    (first, start), (final, scalar) = uses[0], uses[-1]
    depths = {len(first.iterators), len(final.iterators)}
    if scalar.subscripts or first is final or depths != {depth}:
        return False
    if not all(
        s.iterators[:depth] == final.iterators
        and s.domain.project_out(s.iterators[depth:]) <= final.domain
        for s, _ in uses
    ):
        return False
    earlier_loads = {a.op for a in first.accesses[: first.accesses.index(start)] if not a.is_write}
    siblings = [s.op for s in scop.source_statements if s.get_common_depth(final) >= depth]
    for store in final.accesses[final.accesses.index(scalar) + 1 :]:
        users = {use.operation for use in store.array.uses} - earlier_loads - {store.op}
        if (
            store.is_write
            and store.is_must_access
            and store.array not in scop.local_arrays
            and store.op.operands[0].type == get_memref_type(scalar.array).element_type
            and is_injective(store, final)
            and not any(statement.is_ancestor(op) for statement in siblings for op in users)
        ):
            for _, access in uses:
                retarget_access(access.op, store.array, store.subscripts, via=False)
            return True
    return False


def _is_self_copy(statement: polly.StatementOp) -> bool:
    match list(statement.body.ops):
        case [polly.LoadOp() as load, polly.StoreOp() as store]:
            elements = {(op.array, op.subscripts, *op.indirect) for op in (load, store)}
            return store.value is load.result and len(elements) == 1
        case _:
            return False


def _is_recurrence(uses: Sequence[Use]) -> bool:
    """Return whether a statement computes an element from an earlier one in the same row."""
    return any(
        writer is reader
        and write.is_write
        and has_constant_offset(write.subscripts, read.subscripts)
        and (offset := get_affine_subscripts(write)[-1] - get_affine_subscripts(read)[-1]).constant
        and (offset.constant > 0) == (get_affine_subscripts(write)[-1][writer.iterators[-1]] > 0)
        for (writer, write), (reader, read) in permutations(uses, 2)
        if not read.is_write
    )


def _find_vector_axis(
    scop: Scop, uses: Sequence[Use], subscripts: Sequence[Subscripts], sizes: Sequence[Size]
) -> int | None:
    """Return a long axis to move last, if only short ones follow that no other array shares."""
    lengths = [_get_constant_size(size) or 0 for size in sizes]
    long_axes = [axis for axis, n in enumerate(lengths) if not 0 < n <= _MAX_SHORT_AXIS_SIZE]
    if not long_axes or long_axes[-1] == len(sizes) - 1:
        return None
    for (statement, _), element in zip(uses, subscripts, strict=True):
        outer, inner = (s.names if s else [] for s in (element[long_axes[-1]], element[-1]))
        if sizes[-1][0].constant > MAX_SHUFFLE_STRIDE and any(
            any(s.has_variable(*outer) for s in get_affine_subscripts(other))
            and any(s.has_variable(*inner) for s in get_affine_subscripts(other))
            for other in statement.accesses
            if other.array not in scop.local_arrays and other.array is not uses[0][1].array
        ):
            return None
    return long_axes[-1]


def expand_live_range(scop: Scop, uses: Sequence[Use], depth: int) -> dict[Access, polly.AccessOp]:
    """Move `uses` to an array indexed by `depth` loops. Return the new ops, or {} if unbounded."""
    array = uses[0][1].array
    subscripts = [[*map(variable, s.iterators[:depth]), *access.subscripts] for s, access in uses]
    axes = list(dict.fromkeys(zip(*subscripts, strict=True)))
    if _is_recurrence(uses):
        # Vectors cannot run along a recurrence, so adjacent iterations are made contiguous.
        axes.append(axes.pop(depth - 1))
    subscripts = list(zip(*axes, strict=True))
    accesses = [(s, s.domain, p) for (s, _), p in zip(uses, subscripts, strict=True)]
    if (box := _compute_bounding_box(accesses, [])) is None:
        return {}
    origins, sizes = box
    order = list(range(len(sizes)))
    if (vector_axis := _find_vector_axis(scop, uses, subscripts, sizes)) is not None:
        order.append(order.pop(vector_axis))
    expanded = _declare_array_like(scop, array, [sizes[axis] for axis in order])
    return {
        a: retarget_access(a.op, expanded, _shift_subscripts(element, origins, order), via=False)
        for (_, a), element in zip(uses, subscripts, strict=True)
    }


def _declare_array_like(scop: Scop, array: SSAValue, sizes: Sequence[Size]) -> SSAValue:
    return declare_array(scop, get_memref_type(array).element_type, sizes, array.name_hint)


def _shift_subscripts(
    subscripts: Subscripts, origins: Sequence[Linear], axes: Sequence[int]
) -> list[Linear]:
    return [(subscripts[axis] or number(0)) - origins[axis] for axis in axes]


def _rank_bounds(option: tuple[Linear, Size]) -> tuple[int, ...]:
    origin, size = option
    smallest = min((len(bound.terms), bound.constant) for bound in size)
    return *smallest, len(origin.terms)


def _compute_bounding_box(
    accesses: Sequence[tuple[Statement, Set, Subscripts]], loops: Sequence[str]
) -> tuple[list[Linear], list[Size]] | None:
    """Return each axis's origin in terms of `loops`, and its largest size; None if unbounded."""
    origins: list[Linear] = []
    sizes: list[Size] = []
    for axis in range(len(accesses[0][2])):
        accessed = Set.from_union(
            (points & f"{_SUBSCRIPT} = {subscripts[axis]}").overapproximate_projection(s.iterators)
            for s, points, subscripts in accesses
        ).compute_hull()
        options: list[tuple[Linear, Size]] = []
        for origin in extract_bounds(_SUBSCRIPT, accessed.get_constraints())[0]:
            offset = variable(_SUBSCRIPT) - origin
            maximum = accessed.find_maximum(offset)
            upper = [] if maximum is None else [number(maximum)]
            # A large constant may be far more than a call needs.
            if maximum is None or maximum > _MAX_STATIC_SIZE:
                offsets = accessed & f"{_OFFSET} = {offset}"
                offsets = offsets.overapproximate_projection([_SUBSCRIPT, *loops]).compute_hull()
                upper += extract_bounds(_OFFSET, offsets.get_constraints())[1]
            options += [(origin, [bound + 1 for bound in dict.fromkeys(upper)])] * bool(upper)
        if not options:
            return None
        origin, size = min(options, key=_rank_bounds)
        origins.append(origin)
        sizes.append(size)
    return origins, sizes


def contract_temporaries(scop: Scop, dependences: Dependences, tree: Tree) -> None:
    """Shrink each local array to the elements of one iteration of the loops it is private to.

    for i: T[i] = f(i); B[i] = T[i] * T[i]   =>   for i: t = f(i); B[i] = t * t
    """
    copied = {a.array for s in scop.statements.values() if s.position is None for a in s.accesses}
    for array, uses in collect_array_uses(scop).items():
        is_affine = uses[0][1].subscripts and not any(access.op.indirect for _, access in uses)
        if array not in scop.local_arrays or array in copied or not is_affine:
            continue
        loops = find_private_loops(array, dependences, tree, enter_launch=True)
        if not _try_contract_array(scop, uses, loops) and any(band.threads for band in loops):
            _try_contract_array(scop, uses, find_private_loops(array, dependences, tree))


def _try_contract_array(scop: Scop, uses: Sequence[Use], loops: Sequence[Band]) -> bool:
    """Redirect `uses` to an array for one iteration of `loops`. Return whether one exists."""
    accesses = [(s, constrain_to_bands(s.domain, loops, s), a.subscripts) for s, a in uses]
    if not (loops and (box := _compute_bounding_box(accesses, [band.loop for band in loops]))):
        return False
    origins, sizes = box
    axes = [axis for axis, size in enumerate(sizes) if _get_constant_size(size) != 1]
    local = _declare_array_like(scop, uses[0][1].array, [sizes[axis] for axis in axes])
    if any(band.threads for band in loops) and not fits_in_thread(local):
        return False
    for _, a in uses:
        retarget_access(a.op, local, _shift_subscripts(a.subscripts, origins, axes), via=True)
    return True
