"""Implements `polly-detect`, which converts loop nests to `polly.scop` ops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import memref, scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ..amdgpu_lib.source_folds import fold_source_powers
from ..analysis.contractions import match_contraction_nest
from ..analysis.purity import is_pure_call
from ..builder import OpBuilder
from ..engine import apply_greedily
from ..internal_errors import report_internal_error
from ..isl.budget import BudgetExceededError
from ..isl.sets import Set, collect_names
from ..kernels.launches import DEVICE_REGION_OPS
from ..normalize import affine, idioms
from ..normalize.scalars.invariant_loads import hoist_invariant_loads
from ..normalize.scalars.invariants import can_hoist_within_block, hoist_invariants
from ..normalize.tiles import shift_point_loops
from ..normalize.unrolling import unroll_short_loops
from ..remarks import add_remark
from .detection.access_relations import can_views_conflict, compute_access_relations
from .detection.nest import (
    MAX_DEPTH,
    Nest,
    NotScopError,
    check_supported_ops,
)
from .detection.predication import unswitch_loops
from .detection.pure_calls import mark_pure_calls
from .detection.statements import StatementBuilder
from .detection.untiling import untile_scop
from .scop.indices import cast_to_index
from .scop.model import (
    Scop,
    Statement,
    build_source_tree,
    collect_used_names,
    create_loop_names,
    drop_detached_users,
    guard_analysis,
)
from .scop.op_kinds import cast_to_element_type
from .scop.tree import write_tree

MAX_STORES = 100
"""The limit for one nest. Dependence analysis takes time quadratic in the store count."""
_MAX_STORES_TO_MERGE = 40


def _has_loop(op: Operation) -> bool:
    return any(isinstance(inner, scf.ForOp) for inner in op.walk())


def _count_stores(ops: Sequence[Operation]) -> int:
    return sum(isinstance(inner, memref.StoreOp) for op in ops for inner in op.walk())


def _walk_op_range(first: Operation, last: Operation) -> Iterator[Operation]:
    op = first
    while op is not last:
        yield op
        assert op.next_op is not None
        op = op.next_op
    yield last


def _is_supported(op: Operation) -> bool:
    try:
        check_supported_ops(op)
    except NotScopError:
        return False
    is_terminator = op.name.endswith(("yield", "scf.condition"))
    return not isinstance(op, memref.AllocaOp | scf.WhileOp) and not is_terminator


def _count_nests_before_cut(nests: Sequence[Operation], nest: Operation) -> int:
    """Count the leading `nests` that need no scop in common with the following `nest`.

    A contraction fuses only with its initialiser, or with another pass over the same matrix.
    """
    if (contraction := match_contraction_nest(nest)) is None:
        return 0
    loads = (op for other in nests for op in other.walk() if isinstance(op, memref.LoadOp))
    if not nests or any(load.memref in contraction.streamed for load in loads):
        return 0
    stores = (op for op in nests[-1].walk() if isinstance(op, memref.StoreOp))
    is_initializer = any(store.memref is contraction.result for store in stores)
    return len(nests) - (is_initializer and not match_contraction_nest(nests[-1]))


def _detect_scops(block: Block) -> None:
    """Convert the nests in `block`. Adjacent nests share a scop, so that they can be fused."""
    nests: list[Operation] = []
    for op in list(block.ops):
        if not op.regions or not _has_loop(op) or op.name in DEVICE_REGION_OPS:
            continue
        if isinstance(op, scf.ForOp):
            hoist_invariants([op])
        # A branch around the loops stays outside: as a domain, `n != 0` would not be convex.
        is_nest = isinstance(op, scf.ForOp) and _is_supported(op)
        if is_nest and (count := _count_nests_before_cut(nests, op)):
            _convert_nests(nests[:count])
            nests = nests[count:]
        # A nest without a store still has statements, for the scalars that it carries.
        is_small = max(len(nests), _count_stores([*nests, op])) <= _MAX_STORES_TO_MERGE
        if nests and is_nest and is_small and not can_views_conflict(nests, op):
            between = list(_walk_op_range(nests[-1], op))[1:-1]
            if all(_is_supported(o) or can_hoist_within_block(o) for o in between):
                hoist_invariants(list(_walk_op_range(nests[0], op)))
                if all(map(_is_supported, _walk_op_range(nests[-1], op))):
                    nests.append(op)
                    continue
        _convert_nests(nests)
        nests = [op]
        if not is_nest:
            _convert_nests(nests)
            nests = []
    _convert_nests(nests)


def _convert_nests(nests: Sequence[Operation]) -> None:
    """Convert `nests` to one scop. On failure, try each nest alone, then their inner nests."""
    if not nests:
        return
    try:
        if isinstance(nests[0], scf.ForOp):
            with guard_analysis(nests[0]):
                return _replace_with_scop(list(_walk_op_range(nests[0], nests[-1])))
    except (NotScopError, BudgetExceededError) as reason:
        if len(nests) > 1:
            for nest in nests:
                _convert_nests([nest])
            return
        message = (
            reason
            if isinstance(reason, NotScopError)
            else f"it is too complex to analyse within {reason}"
        )
        add_remark(nests[0], f"left to LLVM: {message}")
    except Exception as error:
        return report_internal_error(nests[0], "left to LLVM", DetectPass.name, error)
    if not isinstance(nests[0], polly.ScopOp | polly.CodeOp):
        for region in nests[0].regions:
            for block in list(region.blocks):
                _detect_scops(block)


def _replace_with_scop(ops: Sequence[Operation]) -> None:
    """Replace `ops` with a scop. The IR is unchanged if they are not a static control part."""
    for op in ops:
        check_supported_ops(op)
    if _count_stores(ops) > MAX_STORES:
        raise NotScopError(ops[0], f"holds more than {MAX_STORES} stores")
    members = {inner for op in ops for inner in op.walk()}
    location = ops[0].location
    prelude = OpBuilder.at(InsertPoint.at_end(before := Block()), location)
    escaping = {
        result: prelude.insert(
            memref.AllocaOp.get(cast_to_element_type(result.type), shape=[])
        ).results[0]
        for op in ops
        for result in op.results
        if any(use.operation not in members for use in result.uses)
    }
    copies: dict[SSAValue, SSAValue] = {}
    copy = Block([op.clone(copies) for op in ops])
    for value, scalar in escaping.items():
        prelude.into(copy).op(memref.StoreOp, [copies[value], scalar])
    try:
        try:
            scop = _build_scop(copy, prelude, hoist_invariant_loads(copy, ops[0], prelude))
        finally:
            copy.drop_all_references()
        for op in scop.walk():
            if not is_pure_call(op):  # A call cannot find its callee from a detached scop.
                op.verify(verify_nested_ops=False)
        untile_scop(Scop(scop))
    except Exception:  # An exhausted budget is still an `isl.Error` here.
        before.drop_all_references()
        drop_detached_users(ops)
        raise

    build = OpBuilder.at(InsertPoint.before(ops[0]), location)
    Rewriter.inline_block(before, InsertPoint.before(ops[0]))
    build.insert(scop)
    for value, scalar in escaping.items():
        result = build(memref.LoadOp, scalar, type=value.type)
        value.replace_uses_with_if(result, lambda use: use.operation not in members)
    for op in ops:
        op.detach()
        scop.otherwise.block.add_op(op)
    for value, scalar in escaping.items():
        build.into(scop.otherwise.block).op(memref.StoreOp, [value, scalar])


def _build_scop(copy: Block, prelude: OpBuilder, is_valid: SSAValue | None) -> polly.ScopOp:
    """Build the scop of `copy`. It assumes that `is_valid`, if given, is positive."""
    shift_point_loops(copy)
    unroll_short_loops(copy)
    unswitch_loops(copy)
    first = copy.first_op
    assert first is not None
    nest = Nest(copy)
    statements = StatementBuilder(nest, compute_access_relations(nest, prelude)).statements
    if is_valid is not None:
        nest.violations |= Set.from_text(f"{nest.analysis.add_parameter(is_valid, 'valid')} <= 0")
    assumption = (~nest.violations).coalesce_pieces()
    depth = max((len(statement.iterators) for statement in statements), default=0)
    domains = [s.domain.data for s in statements if len(s.iterators) == depth] or ["true"]
    if not any(assumption & domain for domain in domains):
        reason = "has index arithmetic that wraps, leaves its axis or divides a negative number"
        raise NotScopError(first, reason)
    loops = create_loop_names(nest.analysis.names, MAX_DEPTH)
    tree = build_source_tree([Statement.from_op(statement) for statement in statements], loops)
    assume = str(assumption) if nest.violations else ""
    texts = [assume, *(s.domain.data for s in statements)]
    used = {name for text in texts for name in collect_names(text)}
    used.update(name for statement in statements for name in collect_used_names(statement, ()))
    used |= nest.analysis.bounded_names
    parameters = {name: x for name, x in nest.analysis.parameters.items() if name in used}
    regions = Block([*nest.arrays, *statements]), Block()
    return polly.ScopOp(
        list(parameters),
        [cast_to_index(value, prelude) for value in parameters.values()],
        assume,
        [Region(regions[0]), write_tree(tree), Region(regions[1])],
    )


@dataclass(frozen=True)
class DetectPass(ModulePass):
    """Find the static control parts. `affine` ops first become `scf`, `memref` and `arith`."""

    name = "polly-detect"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        fold_source_powers(op)
        apply_greedily(affine.RULES + idioms.RULES, op)
        mark_pure_calls(op)
        _detect_scops(op.body.block)
