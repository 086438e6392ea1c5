"""Term rules that remove a shuffle by means of the constant operand of an integer op.

shuffle(add(x, [1, 2]), x, [0, 3])  ->  add(x, [1, 0])
"""

from collections.abc import Iterator, Sequence
from typing import cast

from xdsl.dialects import arith, llvm
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.upstream.constants import pack_numbers
from vdialects.upstream.types import (
    get_element_bit_width,
    get_vector_shape,
)

from ...analysis.op_costs import get_op_cost
from ...builder import OpBuilder
from ...engine import (
    Op,
    RuleSet,
    Term,
    is_constant,
    is_profitable,
    rule,
    satisfies,
    variables,
)
from ...values import get_constant_lanes
from ..costs import POISON, Mask
from ..elementwise import create_template, is_elementwise
from ..moves import get_vector_width
from ..plans import Step
from .terms import (
    OpClass,
    create_planner,
    emit_plan,
    match_op,
    match_shuffle,
    plan_op,
    read_shuffled_lanes,
)

# Floats have no neutral element here: `x + -0.0` quiets a NaN, and may flush a denormal.
_RIGHT_NEUTRAL_ELEMENTS: dict[OpClass, int] = {
    **dict.fromkeys((arith.AddiOp, arith.SubiOp, arith.OrIOp, arith.XOrIOp), 0),
    **dict.fromkeys((llvm.AddOp, llvm.SubOp, llvm.OrOp, llvm.XOrOp), 0),
    **dict.fromkeys((arith.ShLIOp, arith.ShRUIOp, arith.ShRSIOp), 0),
    **dict.fromkeys((llvm.ShlOp, llvm.LShrOp, llvm.AShrOp), 0),
    **dict.fromkeys((arith.MuliOp, arith.DivSIOp, arith.DivUIOp), 1),
    **dict.fromkeys((llvm.MulOp, llvm.SDivOp, llvm.UDivOp), 1),
    **dict.fromkeys((arith.AndIOp, llvm.AndOp), -1),
}
_NEUTRAL_ELEMENTS_BY_NAME = {cls.name: number for cls, number in _RIGHT_NEUTRAL_ELEMENTS.items()}
_ABSORBING_ELEMENTS: dict[OpClass, tuple[int, int]] = {
    **dict.fromkeys((arith.AndIOp, arith.MuliOp, llvm.AndOp, llvm.MulOp), (0, 0)),
    **dict.fromkeys((arith.OrIOp, llvm.OrOp), (-1, -1)),
    **dict.fromkeys((arith.RemUIOp, llvm.URemOp), (1, 0)),
}
"""For each op, the right operand that makes the result independent of the left, and that result."""
_ABSORBING_ELEMENTS_BY_NAME = {cls.name: pair for cls, pair in _ABSORBING_ELEMENTS.items()}

a, b, c, k, x, mask = variables("a b c k x mask")
root, first, second, inner = variables("root first second inner")


def _plan_numbers(numbers: Sequence[int], root: Operation) -> Step:
    planner = create_planner(root.results[0])
    return planner.plan_constant([pack_numbers([n], planner.lane_type) for n in numbers])


@rule(
    *(match_op(cls)(match_shuffle(cls)(a, b, mask), k) for cls in _ABSORBING_ELEMENTS),
    when=is_constant(k),
)
def fold_absorbed_shuffle(root: Operation, mask: Mask, k: SSAValue, build: OpBuilder):
    """Each lane is poison, or has a constant operand that determines it, as in `x & 0`."""
    absorbing, result = _ABSORBING_ELEMENTS_BY_NAME[root.name]
    if not is_elementwise(root.results[0]):
        return None
    lanes = zip(mask, get_constant_lanes(k) or (), strict=True)
    if any(lane != POISON and number != absorbing for lane, number in lanes):
        return None
    return emit_plan(_plan_numbers([result] * len(mask), root), root, build)


def _is_blend(root: Operation) -> bool:
    """Return whether each lane of the shuffle `root` is poison, or that lane of an operand."""
    lanes = read_shuffled_lanes(value := root.results[0])
    return (
        lanes is not None
        and len(get_vector_shape(value.type)) == 1
        and all(operand.type == value.type for operand in root.operands)
        and all(lane is None or lane[1] == i for i, lane in enumerate(lanes))
    )


def _list_lanes_from(root: Operation, source: SSAValue) -> list[bool]:
    return [
        lane is not None and lane[0] is source
        for lane in read_shuffled_lanes(root.results[0]) or ()
    ]


def _can_replace_blend(inner: OpResult, root: Operation) -> bool:
    """Return whether `inner` dies with the blend `root`, or costs no more than a blend."""
    if inner.op.parent is not root.parent:
        return False
    return inner.has_one_use() or get_op_cost(inner.op).port == "simple"


is_blend = satisfies("{} keeps each lane at its index", _is_blend, root)


@rule(
    *(
        match_shuffle(cls, commutative=True)(match_op(cls)(x, k).named(inner), x, mask)
        for cls in _RIGHT_NEUTRAL_ELEMENTS
    ),
    when=is_constant(k)
    & is_blend
    & is_profitable("{} dies or is as cheap as {}", _can_replace_blend, inner, root),
)
def blend_with_neutral_element(
    root: Operation, inner: OpResult, x: SSAValue, k: SSAValue, build: OpBuilder
):
    """With its neutral element the op returns `x`, and neither overflows nor traps."""
    neutral = _NEUTRAL_ELEMENTS_BY_NAME[inner.op.name]
    # In one bit, 1 is also -1, for which a signed product or quotient overflows.
    if neutral == 1 and get_element_bit_width(x.type) == 1:
        return None
    lanes = zip(_list_lanes_from(root, inner), get_constant_lanes(k) or (), strict=True)
    constant = _plan_numbers([int(n) if is_used else neutral for is_used, n in lanes], root)
    return emit_plan(
        plan_op(inner.op, inner.op, [x, constant], get_vector_width(x.type)), root, build
    )


def _convert_constant(op: Operation, numbers: Sequence[int]) -> list[int | None]:
    """Return the factors or addends that have the effect of `op`. None is a lane that has none."""
    bit_width = get_element_bit_width(op.results[0].type)
    if op.name in (arith.ShLIOp.name, llvm.ShlOp.name):
        return [1 << n if 0 <= n < bit_width else 0 for n in numbers]
    if op.name == llvm.OrOp.name:
        return [n if "isDisjoint" in op.properties else None for n in numbers]
    if get_constant_lanes(op.operands[1]) is None:  # `k - x`
        return [-1 if n == 0 else None for n in numbers]
    return [-n for n in numbers]


def _generate_mixed_blends() -> Iterator[Term]:
    for add, sub, mul, shl in (
        (arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.ShLIOp),
        (llvm.AddOp, llvm.SubOp, llvm.MulOp, llvm.ShlOp),
    ):
        pairs = [(mul, Op(shl)(x, c)), (mul, Op(sub)(c, x)), (add, Op(sub)(x, c))]
        pairs += [(add, match_op(llvm.OrOp)(x, c))] * (add is llvm.AddOp)
        for cls, other in pairs:
            shuffle = match_shuffle(cls, commutative=True)
            yield shuffle(match_op(cls)(x, k).named(first), other.named(second), mask)


@rule(
    *_generate_mixed_blends(),
    when=is_constant(k)
    & is_constant(c)
    & ~is_constant(x)
    & is_blend
    & is_profitable("{} dies or is as cheap as {}", _can_replace_blend, first, root),
)
def blend_as_one_op(
    root: Operation,
    first: OpResult,
    second: OpResult,
    x: SSAValue,
    k: SSAValue,
    c: SSAValue,
    build: OpBuilder,
):
    """Without flags, `x << c` and `0 - x` are products; `x - c` and a disjoint `or` are sums."""
    converted = _convert_constant(second.op, list(map(int, get_constant_lanes(c) or ())))
    lanes = zip(_list_lanes_from(root, second), converted, get_constant_lanes(k) or (), strict=True)
    numbers = [new if is_second else int(old) for is_second, new, old in lanes]
    if None in numbers:
        return None
    operands = [x, _plan_numbers(cast(list[int], numbers), root)]
    template = create_template([first.op], keep_flags=False)
    return emit_plan(plan_op(first.op, template, operands, len(numbers)), root, build)


CONSTANT_OPERAND_RULES = RuleSet.of_module(globals())
