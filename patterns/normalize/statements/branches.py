"""If-conversion: replaces the branches on data in a statement by selects."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan

from xdsl.dialects import arith, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects import polly

from ...aliases import find_whole_array
from ...analysis.op_costs import is_cheap
from ...builder import OpBuilder, move_region
from ...engine import Op, RuleSet, inline_block, rule, satisfies, variables, yields
from ...isl.sets import Set, parse_subscripts

_MAX_SPECULATED_OPS = 24

c, xs, ys, then_block, else_block, root = variables("c xs ys then_block else_block root")
BRANCH = Op(scf.IfOp)(c, yields(*xs, block=then_block), yields(*ys, block=else_block))


def _find_final_store(block: Block) -> polly.StoreOp | None:
    """Return the store in `block` that only cheap ops follow."""
    op = block.last_op and block.last_op.prev_op
    while op is not None and is_cheap(op):
        op = op.prev_op
    return op if isinstance(op, polly.StoreOp) and not op.indirect else None


def _collect_elements(ops: Iterable[Operation | None]) -> set[object]:
    return {(op.array, op.subscripts, *op.indirect) for op in ops if isinstance(op, polly.AccessOp)}


def _has_common_store(*blocks: Block) -> bool:
    stores = list(map(_find_final_store, blocks))
    return None not in stores and len(_collect_elements(stores)) == 1


@rule(
    BRANCH,
    when=satisfies(
        "{} and {} end by storing to one element", _has_common_store, then_block, else_block
    ),
    benefit=2,
)
def sink_stores(root: scf.IfOp, then_block: Block, else_block: Block, build: OpBuilder):
    """`if c: A[i] = x else: A[i] = y` becomes `A[i] = (if c: x else: y)`."""
    stores = [store for block in (then_block, else_block) if (store := _find_final_store(block))]
    value_type, array, subscripts = stores[0].value.type, stores[0].array, stores[0].subscripts
    for store, block in zip(stores, (then_block, else_block), strict=True):
        terminator = block.last_op
        assert terminator is not None
        terminator.set_operands([*terminator.operands, store.value])
        store.detach()
        store.erase()
    types = [*root.result_types, value_type]
    branch = scf.IfOp(
        root.cond, types, move_region(root.true_region), move_region(root.false_region)
    )
    *results, value = build.insert(branch).results
    build.insert(polly.StoreOp(value, array, subscripts)).location = stores[0].location
    return results


def _list_enclosing_ops(block: Block) -> Iterator[Operation]:
    """Yield the ops of the statement that run whenever the branch around `block` does."""
    while isinstance(branch := block.parent_op(), scf.IfOp) and branch.parent is not None:
        block = branch.parent
        yield from block.ops


def _is_in_bounds(load: polly.LoadOp, executed: Sequence[Operation]) -> bool:
    """Return whether each subscript of `load` is bounded by the `executed` accesses, or by 0."""
    if _collect_elements([load]) <= _collect_elements(executed):
        return True
    subscripts = parse_subscripts(load.subscripts.data)
    offsets = [
        [
            (y - x).constant if x and y and x.terms == y.terms else nan
            for x, y in zip(subscripts, parse_subscripts(op.subscripts.data), strict=True)
        ]
        for op in executed
        if isinstance(op, polly.AccessOp) and op.array is load.array
    ]
    # The corners of a view may lie outside its buffer, so its axes count together.
    if not offsets or find_whole_array(load.array) is None:
        return all(any(all(sign * x >= 0 for x in row) for row in offsets) for sign in (1, -1))
    statement = load.get_toplevel_object()
    domain = statement.domain.data if isinstance(statement, polly.StatementOp) else "true"
    return all(
        any(x >= 0 for x in axis)
        and (any(x <= 0 for x in axis) or not Set.from_text(domain) & f"{subscript} < 0")
        for subscript, axis in zip(subscripts, zip(*offsets, strict=True), strict=True)
    )


def _can_speculate(then_block: Block, else_block: Block) -> bool:
    """Return whether both blocks are cheap, and load nothing that may be out of bounds."""
    sides = [list(block.ops)[:-1] for block in (then_block, else_block)]
    ops = sides[0] + sides[1]
    if len(ops) > _MAX_SPECULATED_OPS or not all(
        isinstance(op, polly.LoadOp) or is_cheap(op) for op in ops
    ):
        return False
    enclosing = list(_list_enclosing_ops(then_block))
    return all(
        _is_in_bounds(op, [*enclosing, *other])
        for side, other in (sides, sides[::-1])
        for op in side
        if isinstance(op, polly.LoadOp)
    )


@rule(
    BRANCH,
    when=satisfies("{} and {} are cheap and cannot trap", _can_speculate, then_block, else_block),
    benefit=1,
)
def speculate_branch(
    c: SSAValue,
    xs: Sequence[SSAValue],
    ys: Sequence[SSAValue],
    then_block: Block,
    else_block: Block,
    build: OpBuilder,
):
    """Both sides may run, as neither has an effect. A select ignores poison that it discards."""
    inline_block(then_block, build)
    inline_block(else_block, build)
    return [Op(arith.SelectOp)(c, x, y) for x, y in zip(xs, ys, strict=True)]


RULES = RuleSet.of_module(globals())
