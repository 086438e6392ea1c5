"""Lowers float minima and maxima. All four ops order -0 below +0, so they are commutative.

With AVX-512, LLVM 22 compiles a scalar `minimumnum` or `maximumnum` as if it propagated NaN, and
`minimum` and `maximum` as if no NaN were signalling. So only targets with native instructions for
these ops get the intrinsics.
"""

from math import copysign, isnan

from xdsl.dialects import arith
from xdsl.dialects.builtin import bf16
from xdsl.ir import Operation

from vdialects.upstream.types import get_element_type

from ...builder import OpBuilder
from ...engine import RuleSet, get_fast_math_flags, python, rule
from ...llvm_builder.lanes import Lanes
from ...llvm_builder.ops import build_intrinsic_call, convert_fast_math_flags
from ...machine import Machine
from ...values import get_splat_constant

_INTRINSICS = {
    arith.MinimumfOp.name: "minimum",
    arith.MaximumfOp.name: "maximum",
    arith.MinnumfOp.name: "minimumnum",
    arith.MaxnumfOp.name: "maximumnum",
}
_OPS = arith.MinimumfOp, arith.MaximumfOp, arith.MinnumfOp, arith.MaxnumfOp


@python
def has_native_instruction(root: Operation) -> bool:
    is_bf16 = get_element_type(root.results[0].type) == bf16
    return not is_bf16 and Machine.from_op(root).has_native_float_extrema


@rule(*_OPS, when=has_native_instruction, benefit=1)
def lower_float_extremum_to_intrinsic(root: Operation, build: OpBuilder):
    """The intrinsic treats NaN in the same way. `minnum` and `maxnum` would not order the zeros."""
    type = root.results[0].type
    return build_intrinsic_call(
        _INTRINSICS[root.name], root.operands, type, build, convert_fast_math_flags(root)
    )


def _select_against_constant(root: Operation, x: Lanes, limit: Lanes, number: float) -> Lanes:
    """Select `x` or the constant `limit` with one comparison, which also decides ties and NaN."""
    is_maximum, propagates_nan = "max" in root.name, "imum" in root.name
    if number == 0 and "nsz" not in get_fast_math_flags(root):
        selects_x_on_tie = is_maximum == (copysign(1, number) < 0)
    else:
        selects_x_on_tie = propagates_nan  # x86's instructions treat a tie as they do a NaN.
    predicate = "ou"[propagates_nan] + "lg"[is_maximum] + "te"[selects_x_on_tie]
    return limit.replace_where(x.compare_with(predicate, limit), x)


@rule(*_OPS)
def lower_float_extremum_to_selects(root: Operation, build: OpBuilder):
    """An ordered comparison suffices except for NaN and for zeros, whose signs may differ."""
    lhs, rhs = (Lanes(operand, build) for operand in root.operands)
    for x, limit in ((lhs, rhs), (rhs, lhs)):
        if (number := get_splat_constant(limit.value)) is not None and not isnan(number):
            return _select_against_constant(root, x, limit, number).value
    is_maximum, flags = "max" in root.name, get_fast_math_flags(root)
    result = rhs.replace_where(lhs.compare_with("ogt" if is_maximum else "olt", rhs), lhs)
    if "nsz" not in flags:
        bits = (
            lhs.bitcast_to_int() & rhs.bitcast_to_int()
            if is_maximum
            else lhs.bitcast_to_int() | rhs.bitcast_to_int()
        )
        tie = bits.apply_op(arith.BitcastOp, element=lhs.element_type)
        result = result.replace_where(lhs.compare_with("oeq", rhs), tie)
    if "nnan" not in flags:
        tested = lhs if "imum" in root.name else rhs
        result = result.replace_where(tested.compare_with("uno", tested), lhs)
    return result.value


RULES = RuleSet.of_module(globals())
