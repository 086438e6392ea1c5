"""Replaces the intrinsics that LLVM 14 or Intel's vector compiler lacks, in a lowered module."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Operation, SSAValue

from vdialects.genx.intrinsics import get_intrinsic_name
from vdialects.upstream.llvm.intrinsics import INTRINSICS
from vdialects.upstream.llvm.ops import ExtractElementOp
from vdialects.upstream.types import get_element_type, get_lane_count, replace_element_type

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..engine import Op, RuleSet, python, rule, variables
from ..llvm_builder.expansions import (
    build_float_class_test,
    build_integer_comparison,
    build_lane_reduction,
)
from ..llvm_builder.ops import build_constant, build_intrinsic_call
from ..values import get_constant_integer

value, type = variables("value type")
_IS_ORDERED = [flag.value for flag in llvm.FCmpPredicateFlag].index("ord")


def _match_intrinsics(*prefixes: str):
    """Return a `rule` decorator for the ops and calls of the intrinsics with these `prefixes`."""
    op_prefixes = tuple(f"llvm.intr.{prefix}" for prefix in prefixes)
    classes = [
        c for c in (*INTRINSICS, *llvm.LLVM.operations) if f"{c.name}.".startswith(op_prefixes)
    ]

    def has_intrinsic_name(root: Operation) -> bool:
        return get_intrinsic_name(root).startswith(prefixes)

    return rule(llvm.CallIntrinsicOp, *classes, when=python(has_intrinsic_name))


@_match_intrinsics("prefetch.", "assume.", "lifetime.")
def drop_hint():
    """A hint has no effect on the results."""
    return ()


@_match_intrinsics("vector.reduce.")
def expand_reduction(root: Operation, build: OpBuilder):
    """Combining the lanes in order is valid with any flags."""
    *start, vector = root.operands
    element = get_element_type(vector.type)
    lanes = [
        build(ExtractElementOp, vector, build_constant(index, build, i32), type=element)
        for index in range(get_lane_count(vector.type))
    ]
    return build_lane_reduction(get_intrinsic_name(root).split(".")[2], [*start, *lanes], build)


@_match_intrinsics("is.fpclass.")
def expand_float_class_test(root: Operation, build: OpBuilder):
    """Each class is a range of bit patterns."""
    mask = read_attribute(root.properties.get("bit"))
    mask = get_constant_integer(root.operands[-1]) if mask is None else mask
    return None if mask is None else build_float_class_test(root.operands[0], mask, build)


@_match_intrinsics("scmp.", "ucmp.")
def expand_three_way_comparison(root: Operation, build: OpBuilder):
    """The result is `(lhs > rhs) - (lhs < rhs)`."""
    (lhs, rhs), type = root.operands, root.results[0].type
    predicates = (get_intrinsic_name(root)[0] + relation for relation in ("gt", "lt"))
    tests = (build_integer_comparison(predicate, lhs, rhs, build) for predicate in predicates)
    return build(llvm.SubOp, *(build(llvm.ZExtOp, test, type=type) for test in tests))


@_match_intrinsics("minimumnum.", "maximumnum.")
def expand_number_extremum(root: Operation, build: OpBuilder):
    """`minimum` and `maximum` order the zeros too, so only a NaN operand needs replacing."""

    def replace_nan(value: SSAValue, other: SSAValue) -> SSAValue:
        type = replace_element_type(value.type, i1)
        is_number = build(llvm.FCmpOp, value, value, type=type, predicate=_IS_ORDERED)
        return build(llvm.SelectOp, is_number, value, other, type=value.type)

    lhs, rhs = root.operands
    name = get_intrinsic_name(root).partition("num.")[0]
    operands = [replace_nan(lhs, rhs), replace_nan(rhs, lhs)]
    return build_intrinsic_call(name, operands, lhs.type, build)


@rule(Op(llvm.BitcastOp)(value.of_type(type), type=type))
def drop_identity_bitcast(value: SSAValue):
    """The types are equal, as they are where MLIR has imported a cast of a typed pointer."""
    return value


RULES = RuleSet.of_module(globals())
