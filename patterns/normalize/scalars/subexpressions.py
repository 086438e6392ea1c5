"""Replaces a value with an earlier one that is known to equal it.

x = A[i + 1]; y = A[i + 1]          ==>     x = A[i + 1]; y = x
if c: A[i] = x; y = A[i]            ==>     if c: A[i] = x; y = x
for i in range(n): c = c; f(c)      ==>     for i in range(n): f(c)
f(j + 1) if p else g(j + 1)         ==>     k = j + 1; f(k) if p else g(k)
"""

from collections.abc import Hashable, Iterator

from xdsl.dialects import memref, scf
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import is_float

from ...analysis.purity import can_move
from ...analysis.user_ops import is_user_op
from ...values import get_constant_integer
from .control_flow import collect_phis, get_blocks, get_terminator, is_structured
from .speculation import can_speculate

_COMMUTATIVE_OPS = frozenset(
    f"arith.{name}" for name in "addi muli andi ori xori minsi maxsi minui maxui".split()
)

type _Element = tuple[SSAValue, ...]
"""An array and its subscripts."""


def _compute_key(op: Operation) -> Hashable:
    """Return a key that two ops share only if they compute the same results."""
    operands = (frozenset if op.name in _COMMUTATIVE_OPS else tuple)(op.operands)
    # Float attributes compare by value, so their text tells apart the zeros and the NaN payloads.
    is_unknown = is_user_op(op)
    properties = frozenset(
        (name, str(data))
        if (is_unknown or name == "value") and data.name != IntegerAttr.name
        else (name, data)
        for name, data in (*op.properties.items(), *op.attributes.items())
    )
    return op.name, operands, properties, tuple(op.result_types)


def _find_twin(op: Operation, block: Block) -> Operation | None:
    """Return an op in `block` that computes the same as `op`, which has operands."""
    operand = next((x for x in op.operands if get_constant_integer(x) is None), op.operands[0])
    users = (use.operation for use in operand.uses if use.operation.parent is block)
    return next((user for user in users if _compute_key(user) == _compute_key(op)), None)


def _hoist_common_integers(branch: scf.IfOp) -> list[Operation]:
    """Move before `branch` each integer op that both arms have, and return those ops."""
    hoisted: list[Operation] = []
    for op in list(branch.true_region.block.ops):
        is_integer = op.dialect_name() == "arith" and not is_float(op.results[0].type)
        if not (is_integer and op.operands and can_speculate(op)):
            continue
        is_ready = not any(branch.is_ancestor(operand.owner) for operand in op.operands)
        if is_ready and (twin := _find_twin(op, branch.false_region.block)):
            op.detach()
            Rewriter.insert_op(op, InsertPoint.before(branch))
            Rewriter.replace_op(twin, (), op.results)
            hoisted.append(op)
    yields = (get_terminator(region.block).operands for region in branch.regions)
    for result, first, second in zip(branch.results, *yields, strict=True) if hoisted else ():
        if first is second:
            result.replace_all_uses_with(first)
    return hoisted


def _walk_with_hoisting(block: Block) -> Iterator[Operation]:
    for op in list(block.ops):
        if isinstance(op, scf.IfOp) and op.false_region.blocks:
            yield from _hoist_common_integers(op)
        yield op


def _merge_in_block(
    block: Block, available: dict[Hashable, Operation], elements: dict[_Element, SSAValue]
) -> None:
    """Merge the ops of `block` with each other and with `available`, the dominating pure ops.

    `elements` has the values that memory is known to hold on entry.
    """
    outer_count = len(available)
    for op in _walk_with_hoisting(block):
        if isinstance(op, memref.LoadOp):
            if (value := elements.setdefault(tuple(op.operands), op.res)) is not op.res:
                Rewriter.replace_op(op, (), [value])
        elif can_move(op):
            if (earlier := available.setdefault(_compute_key(op), op)) is not op:
                Rewriter.replace_op(op, (), earlier.results)
        else:
            for inner in get_blocks(op):
                known = dict(elements) if isinstance(op, scf.IfOp) else {}
                _merge_in_block(inner, available if is_structured(op) else {}, known)
            elements.clear()
            # Outside a branch, the store and the load may be better off in separate statements.
            if isinstance(op, memref.StoreOp) and isinstance(block.parent_op(), scf.IfOp):
                elements[tuple(op.operands[1:])] = op.value
    while len(available) > outer_count:
        available.popitem()


def eliminate_common_subexpressions(block: Block) -> None:
    """Merge the equal pure ops in `block`, and the equal loads that no effect separates."""
    _merge_in_block(block, {}, {})


def forward_trivial_phis(function: Operation) -> None:
    """Replace each phi that has one incoming value, or the incoming values of an earlier phi."""
    for op in filter(is_structured, list(function.walk(region_first=True))):
        earlier: dict[Hashable, tuple[SSAValue, ...]] = {}
        phis = collect_phis(op)
        # The second region of a `while` loop may pass an argument of the first back to it.
        aliases = {p.receivers[0]: p.incoming_values[0] for p in phis if len(p.incoming) == 1}
        for phi in phis:
            value, *others = [
                x for x in phi.incoming_values if aliases.get(x, x) is not phi.receivers[0]
            ]
            if all(other is value for other in others) and not op.is_ancestor(value.owner):
                replacements = (value,) * len(phi.receivers)
            else:
                key = tuple((user, user.operands[index]) for user, index in phi.incoming)
                replacements = earlier.setdefault(key, phi.receivers)
            for receiver, replacement in zip(phi.receivers, replacements, strict=True):
                if replacement is not receiver:
                    receiver.replace_all_uses_with(replacement)
