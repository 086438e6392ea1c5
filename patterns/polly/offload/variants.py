"""Rewrites a scop into variants that have more parallel iterations, for the search to price."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import prod

from xdsl.dialects.builtin import StringAttr, UnknownLoc
from xdsl.ir import Block, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...builder import OpBuilder
from ...combining import build_identity_value, get_combiner_class
from ...isl.linear import Linear, number, variable
from ...isl.sets import ScopError, Set, parse_linear
from ..scheduling.scop_variants import enumerate_variants
from ..scheduling.search_space.extents import Extents
from ..scop.dependences import SOURCE, TARGET, Dependences
from ..scop.model import Access, Scop, Statement, get_affine_subscripts, shift_positions
from ..scop.temporaries import collect_array_uses, declare_array, expand_live_range, retarget_access
from .storage import Element

_TARGET_THREAD_COUNT = 1 << 16
_MIN_PARTIAL_COUNT, _MAX_PARTIAL_COUNT = 32, 1 << 16
_MIN_REDUCTION_LENGTH = 256
_MAX_SERIAL_COUNT = 1024
"""More partial results than this are reduced in two steps."""
_SECOND_PARTIAL_COUNT = 256

type Rewrite = Callable[[polly.ScopOp], None]


def enumerate_gpu_variants(
    dependences: Dependences, extents: Extents
) -> Iterator[tuple[str, Rewrite]]:
    """Yield the remark and the rewrite of each variant. Any subset may be applied, in order."""
    scop = dependences.scop
    for statement in scop.source_statements:
        if _find_snapshot_loads(statement, dependences):
            yield f"{statement.name} reads a copy", partial(_copy_inputs, statement.name)
    for description, _, rewrite in enumerate_variants(scop, (), 1):
        yield description, rewrite
    for statement in scop.source_statements:
        if counts := _choose_partial_counts(statement, extents):
            remark = f"{statement.name} reduced as a tree"
            yield remark, partial(_split_reduction, statement.name, counts)


def _insert_statement(
    origin: Statement,
    name: str,
    iterators: Sequence[str],
    points: Set,
    prefix: Sequence[int],
    body: Block,
) -> None:
    """Add a statement in loops of its own, at the position that starts with `prefix`."""
    position = [*prefix, *[0] * (len(iterators) + 1 - len(prefix))]
    op = polly.StatementOp(name, iterators, str(points.coalesce_pieces()), position, Region(body))
    for inner in (op, *body.ops):
        if isinstance(inner.location, UnknownLoc):
            inner.location = origin.op.location
    Rewriter.insert_op(op, InsertPoint.before(origin.op))


def _size_array(op: polly.ScopOp, placeholder: SSAValue, depth: int) -> None:
    """Replace `placeholder` with an array that fits its accesses, in `depth` loops."""
    scop = Scop(op)
    if not expand_live_range(scop, collect_array_uses(scop)[placeholder], depth):
        raise ScopError("a temporary has no bounds")


def _declare_placeholder(scop: Scop, value: SSAValue, rank: int, name_hint: str) -> SSAValue:
    return declare_array(scop, value.type, [[number(1)]] * rank, name_hint)


def _find_snapshot_loads(statement: Statement, dependences: Dependences) -> list[Access]:
    """Return the loads that see only initial values, which other instances then overwrite."""
    scop = dependences.scop
    stored = {(a.array, a.subscripts) for a in statement.accesses if a.is_write}
    return [
        load
        for load in statement.accesses
        if load.is_must_access
        and load.array not in scop.local_arrays
        and load.array in (array for array, _ in stored)
        and (load.array, load.subscripts) not in stored
        and not any(
            dependences.find_value_flows(writer, statement, load.op.results[0])
            for writer in scop.source_statements
        )
    ]


def _copy_inputs(name: str, op: polly.ScopOp) -> None:
    """Make statement `name` read initial values from copies, which removes anti-dependences.

    for i: A[i] += A[i + 1]   =>   for i: T[i] = A[i + 1]; for i: A[i] += T[i]
    """
    scop = Scop(op)
    statement, names = scop.statements[name], scop.create_name_generator()
    loads = _find_snapshot_loads(statement, Dependences(scop))
    placeholders: list[SSAValue] = []
    for array in dict.fromkeys(load.array for load in loads):
        own = [load for load in loads if load.array is array]
        axes = [names.create_name("x") for _ in own[0].subscripts]
        points = Set.from_union(
            statement.domain
            & Set.from_constraints(f"{x} = {s}" for x, s in zip(axes, load.subscripts, strict=True))
            for load in own
        ).project_out(statement.iterators)
        copy = _declare_placeholder(scop, own[0].op.results[0], len(axes), "copy")
        subscripts = tuple(map(variable, axes))
        read = Element(array, subscripts).create_load()
        body = Block([read, Element(copy, subscripts).create_store(read.result)])
        shift_positions(Scop(op), (0,), 1)
        _insert_statement(statement, names.create_name("In"), axes, points, (0,), body)
        for load in own:
            retarget_access(load.op, copy, load.subscripts, via=False)
        placeholders.append(copy)
    for placeholder in placeholders:
        _size_array(op, placeholder, 0)


def _list_reduced_iterators(statement: Statement) -> list[str]:
    """Return the iterators over which `statement` reduces, if all its stores do so alike."""
    stores = [access for access in statement.accesses if access.is_write]
    reduced = {
        tuple(n for n in statement.iterators if not any(s.has_variable(n) for s in subscripts))
        for subscripts in map(get_affine_subscripts, stores)
    }
    return (
        list(reduced.pop()) if len(reduced) == 1 and all(a.reduction_kind for a in stores) else []
    )


def _choose_partial_counts(statement: Statement, extents: Extents) -> list[int]:
    """Return the number of partial results of each step, or [] if there are enough threads."""
    sizes, reduced = extents.by_statement[statement], _list_reduced_iterators(statement)
    thread_count = prod(size for name, size in sizes.items() if name not in reduced)
    length = prod(sizes[name] for name in reduced)
    if length < _MIN_REDUCTION_LENGTH or 4 * thread_count > _TARGET_THREAD_COUNT:
        return []
    count = max(_MIN_PARTIAL_COUNT, _TARGET_THREAD_COUNT // thread_count)
    count = (
        1
        << max(2, min(count, _MAX_PARTIAL_COUNT, sizes[reduced[-1]], length // 4)).bit_length() - 1
    )
    return [count, _SECOND_PARTIAL_COUNT] if count > _MAX_SERIAL_COUNT else [count]


def _can_move_after_loop(statement: Statement, depth: int, dependences: Dependences) -> bool:
    """Return whether `statement` may run, in any order, after the rest of its loop at `depth`."""
    for (source, target), pairs in dependences.conflicts.items():
        if source is statement and source.get_common_depth(target) > depth:
            outer = zip(source.iterators[:depth], target.iterators, strict=False)
            is_same_run = Set.from_constraints(f"{a}{SOURCE} = {b}{TARGET}" for a, b in outer)
            ordered = dependences.orderings.get((source, target)) if target is source else pairs
            if ordered and ordered & is_same_run:
                return False
    return True


def _substitute_iterators(op: polly.StatementOp, values: Mapping[str, Linear]) -> None:
    for access in Statement.from_op(op).accesses:
        subscripts = [s and s.substitute(values) for s in access.subscripts]
        retarget_access(access.op, access.array, subscripts, via=False)
    for inner in op.walk():
        if isinstance(inner, polly.IndexOp):
            inner.expression = StringAttr(
                str(parse_linear(inner.expression.data).substitute(values))
            )


def _split_reduction(name: str, counts: Sequence[int], op: polly.ScopOp) -> None:
    """Give each of `counts[0]` threads a partial result of statement `name`, and so on for those.

    for k: s += A[k]   =>   for t: P[t] = 0; for q, t: P[t] += A[64 * q + t]; for t: s += P[t]
    """
    scop, (count, *later_counts) = Scop(op), counts
    statement = scop.statements.get(name)
    if statement is None or not (reduced := _list_reduced_iterators(statement)):
        return
    depth, split = statement.iterators.index(reduced[0]), reduced[-1]
    if not _can_move_after_loop(statement, depth, Dependences(scop)):
        return
    assert statement.position is not None
    names, (*outer, index) = scop.create_name_generator(), statement.position[: depth + 1]
    step, lane = names.create_name(f"{split}_step"), names.create_name(f"{split}_lane")
    kept = [n for n in statement.iterators if n not in reduced]
    partial_subscripts = tuple(map(variable, (*kept[depth:], lane)))
    values = {split: variable(step) * count + variable(lane)}
    start, finish, placeholders = Block(), Block(), list[SSAValue]()
    for reduction in statement.reductions:
        value, build = reduction.load.result, OpBuilder.at(InsertPoint.at_end(start))
        array = _declare_placeholder(scop, value, len(partial_subscripts), "partial")
        element, flags = Element(array, partial_subscripts), reduction.flags
        start.add_op(element.create_store(build_identity_value(reduction.kind, value.type, build)))
        finish.add_ops([total := reduction.load.clone(), term := element.create_load()])
        combiner = get_combiner_class(reduction.kind, value.type)
        result = build.into(finish)(combiner, total.result, term.result, fastmath=flags)
        finish.add_op(reduction.store.clone({reduction.store.value: result}))
        reduction.combine.properties.update({"fastmath": flags} if flags else {})
        for access in (reduction.load, reduction.store):
            retarget_access(access, array, partial_subscripts, via=False)
        placeholders.append(array)
    _substitute_iterators(statement.op, values)
    lanes = Set.from_text(f"0 <= {lane} < {count}")
    results = statement.domain.project_out(reduced) & lanes
    terms = (statement.domain & lanes & f"{split} = {values[split]}").project_out([split])
    iterators = [*(step if n == split else n for n in statement.iterators), lane]
    body = statement.op.body.detach_block(statement.op.body.block)
    statement.op.body.add_block(Block())
    shift_positions(scop, (*outer, index + 1), 3)
    final_name = names.create_name(f"{name}_total")
    for offset, (part, part_iterators, points, block) in enumerate(
        (
            (names.create_name(f"{name}_start"), [*kept, lane], results, start),
            (name, iterators, terms, body),
            (final_name, [*kept, lane], results, finish),
        ),
        1,
    ):
        _insert_statement(statement, part, part_iterators, points, (*outer, index + offset), block)
    Rewriter.erase_op(statement.op)
    for placeholder in placeholders:
        _size_array(op, placeholder, depth)
    if later_counts:
        _split_reduction(final_name, later_counts, op)
