"""Turns the branches of a function without cycles into `scf.if` ops in one block.

    cond_br c, ^a, ^b                   x = if c: f() else 0
^a: br ^end(f())              ==>       y = if not c: g() else 0
^b: br ^end(g())                        return c ? x : y
^end(r): return r

Each block runs under its own predicate, so nothing is speculated.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

from xdsl.dialects import arith, cf, func, scf
from xdsl.dialects.builtin import IndexType, i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.dominance import DominatorTree, sort_reverse_postorder
from vdialects.upstream.llvm.branches import Edge, get_successor_edges

from ...builder import OpBuilder
from .raising import is_signless_scalar

RETURNS = ("func.return", "llvm.return")
BRANCHES = tuple(
    f"{dialect}.{name}" for dialect in ("cf", "llvm") for name in ("br", "cond_br", "switch")
)

type _Predicate = SSAValue | None
"""Whether a block or an edge runs. None stands for true."""
type _Incoming = tuple[_Predicate, Sequence[SSAValue]]


def sort_acyclic_blocks(region: Region) -> list[Block] | None:
    """Return the reachable blocks in topological order, or None if they form a cycle."""
    order = sort_reverse_postorder(region.blocks[0])
    indices = {block: index for index, block in enumerate(order)}
    edges = ((block, target) for block in order for target in _get_successors(block))
    return order if all(indices[block] < indices[target] for block, target in edges) else None


def _get_terminator(block: Block) -> Operation:
    assert block.last_op is not None
    return block.last_op


def _get_successors(block: Block) -> Sequence[Block]:
    return _get_terminator(block).successors


def _get_edges(op: Operation) -> list[Edge]:
    if isinstance(op, cf.BranchOp):
        return [(op.successor, op.arguments)]
    if isinstance(op, cf.ConditionalBranchOp):
        return [(op.then_block, op.then_arguments), (op.else_block, op.else_arguments)]
    if isinstance(op, cf.SwitchOp):
        bounds = pairwise(accumulate(op.case_operand_segments.get_values(), initial=0))
        operands = [op.operands[1 + len(op.default_operands) :][start:end] for start, end in bounds]
        return [
            (op.default_block, op.default_operands),
            *zip(op.case_blocks, operands, strict=True),
        ]
    return get_successor_edges(op)


def _build_conditions(op: Any, build: OpBuilder) -> list[_Predicate]:
    """Emit the condition under which the branch `op` takes each of its edges."""
    if len(op.successors) == 1:
        return [None]
    value, true = op.operands[0], build.constant(1, i1)
    if op.name.endswith("cond_br"):
        return [value, build(arith.XOrIOp, value, true)]
    numbers = op.case_values.get_values()
    cases = [build.compare("eq", value, build.constant(number, value.type)) for number in numbers]
    is_listed = reduce(lambda first, second: build(arith.OrIOp, first, second), cases)
    return [build(arith.XOrIOp, is_listed, true), *cases]


def _is_number(type: Attribute) -> bool:
    return is_signless_scalar(type) or isinstance(type, IndexType)


def _collect_live_out(block: Block) -> list[SSAValue]:
    """Return the results in `block` that its terminator or another block uses."""
    terminator = block.last_op
    return [
        result
        for op in block.ops
        for result in op.results
        if any(x.operation is terminator or not block.is_ancestor(x.operation) for x in result.uses)
    ]


def _merge_values(incoming: Sequence[_Incoming], build: OpBuilder) -> Sequence[SSAValue]:
    """Emit the values of the edge that runs."""
    *others, (_, values) = incoming
    for predicate, alternatives in others:
        assert predicate is not None
        pairs = zip(alternatives, values, strict=True)
        values = [x if x is y else build.select(predicate, x, y) for x, y in pairs]
    return values


def _move_ops(block: Block, predicate: _Predicate, build: OpBuilder) -> None:
    """Move the ops of `block`, without its terminator, to `build` and under `predicate`."""
    *ops, _ = block.ops
    live_out = _collect_live_out(block)
    for op in ops:
        op.detach()
    if predicate is None or not ops:
        build.builder.insert(ops)
        return
    taken, skipped = Block(ops), Block()
    zeros = [build.constant(0, value.type) for value in live_out]
    build.into(skipped).op(scf.YieldOp, zeros)
    types = [value.type for value in live_out]
    branch = build.insert(scf.IfOp(predicate, types, Region(taken), Region(skipped)))
    for value, result in zip(live_out, branch.results, strict=True):
        value.replace_uses_with_if(result, lambda use: not taken.is_ancestor(use.operation))
    build.into(taken).op(scf.YieldOp, live_out)


def _compute_postdominators(order: Sequence[Block]) -> dict[Block, set[Block]]:
    postdominators: dict[Block, set[Block]] = {}
    for block in reversed(order):
        sets = [postdominators[successor] for successor in _get_successors(block)] or [set[Block]()]
        postdominators[block] = {block} | sets[0].intersection(*sets[1:])
    return postdominators


def try_merge_blocks(body: Region) -> bool:
    """Make `body` one block that ends in `func.return`. Return False if that is not possible."""
    order = sort_acyclic_blocks(body)
    if order is None or any(_get_terminator(x).name not in RETURNS + BRANCHES for x in order):
        return False
    merged = [value for block in order[1:] for value in (*block.args, *_collect_live_out(block))]
    if not all(_is_number(value.type) for value in merged):
        return False
    dominators, postdominators = DominatorTree(body), _compute_postdominators(order)
    build = OpBuilder.at(InsertPoint.at_end(output := Block(arg_types=order[0].arg_types)))
    incoming = defaultdict[Block | None, list[_Incoming]](list, {order[0]: [(None, output.args)]})
    predicates: dict[Block, _Predicate] = {order[0]: None}
    for block in order:
        terminator = _get_terminator(block)
        build.location = terminator.location
        # A join runs exactly when the branch that opened it does.
        for earlier, predicate in list(predicates.items()):
            if dominators.is_dominator(earlier, block) and block in postdominators[earlier]:
                predicates[block] = predicate
                break
        else:
            edges = [predicate for predicate, _ in incoming[block] if predicate]
            predicates[block] = reduce(lambda x, y: build(arith.OrIOp, x, y), edges)
        for argument, value in zip(block.args, _merge_values(incoming[block], build), strict=True):
            value.name_hint = value.name_hint or argument.name_hint
            argument.replace_all_uses_with(value)
        _move_ops(block, predicate := predicates[block], build)
        if terminator.name in RETURNS:
            incoming[None].append((predicate, tuple(terminator.operands)))
            continue
        conditions = _build_conditions(terminator, build)
        for (target, values), condition in zip(_get_edges(terminator), conditions, strict=True):
            if predicate and condition:  # The condition of a skipped block may be poison.
                condition = build.select(predicate, condition, build.constant(0, i1))
            incoming[target].append((condition or predicate, tuple(values)))
    build.op(func.ReturnOp, _merge_values(incoming[None], build))
    for block in list(body.blocks):
        body.detach_block(block).drop_all_references()
    body.add_block(output)
    return True
