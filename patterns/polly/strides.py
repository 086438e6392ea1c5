"""Lowers strided loads and stores to `memref` and `vector` ops, with a rule for each recipe."""

from xdsl.dialects import arith, memref, vector
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_type, is_float

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..combining import build_identity_value, get_combiner_class
from ..engine import Guard, Op, RuleSet, rule, satisfies, single_use, variables
from ..machine import Machine
from .recipes.base import LaneAccess, Recipe
from .recipes.classification import classify_access
from .recipes.single import Contiguous, PerLane, Reversed, RowRecipe, Uniform, Values, WideWithGaps
from .scop.lanes import count_access_lanes

root, value, array, subscripts, mask, kind = variables("root value array subscripts mask kind")
lhs, rhs, sums = variables("lhs rhs sums")
partial_sum = Op(polly.PartialSumOp, "kind")
load = Op(polly.StridedLoadOp)(array, [*subscripts], [*mask])
store = Op(polly.StridedStoreOp)(value, array, [*subscripts], [*mask], kind=kind)


def _describe_access(op: polly.StridedOp) -> LaneAccess:
    return LaneAccess(
        op.array,
        op.strides.get_values(),
        count_access_lanes(op),
        Machine.from_op(op),
        is_store=isinstance(op, polly.StridedStoreOp),
        is_masked=op.mask is not None,
        alignment=read_attribute(op.attributes.get("alignment")),
    )


def _is_scalar(op: polly.StridedOp) -> bool:
    return count_access_lanes(op) == 0


def has_recipe(*classes: type[Recipe]) -> Guard:
    def is_selected(op: polly.StridedOp) -> bool:
        return not _is_scalar(op) and type(classify_access(_describe_access(op))) in classes

    return satisfies("{} is " + " or ".join(cls.__name__ for cls in classes), is_selected, root)


def _get_row_recipe(op: polly.StridedOp) -> RowRecipe:
    recipe = classify_access(_describe_access(op))
    assert isinstance(recipe, RowRecipe)
    return recipe


is_scalar = satisfies("{} accesses one element", _is_scalar, root)


@rule(load, when=is_scalar)
def load_one_element(array: SSAValue, subscripts: Values):
    """The access has a single lane."""
    return Op(memref.LoadOp)(array, *subscripts)


@rule(store, when=is_scalar)
def store_one_element(value: SSAValue, array: SSAValue, subscripts: Values):
    """The access has a single lane."""
    return Op(memref.StoreOp)(value, array, *subscripts)


@rule(load, when=has_recipe(Contiguous))
def load_contiguous(root: polly.StridedOp, subscripts: Values, mask: Values, build: OpBuilder):
    """The lanes are consecutive elements."""
    return _get_row_recipe(root).emit_load(subscripts, mask, build)


@rule(store, when=has_recipe(Contiguous))
def store_contiguous(
    root: polly.StridedOp, value: SSAValue, subscripts: Values, mask: Values, build: OpBuilder
):
    """The lanes are consecutive elements."""
    return _get_row_recipe(root).emit_store(value, subscripts, mask, build)


@rule(load, when=has_recipe(Uniform))
def load_and_broadcast(root: polly.StridedOp, subscripts: Values, build: OpBuilder):
    """Every lane reads the same element, and at least one lane is active."""
    return Uniform(_describe_access(root)).emit_load(subscripts, build)


@rule(load, when=has_recipe(Reversed, WideWithGaps))
def load_row_and_shuffle(root: polly.StridedOp, subscripts: Values, mask: Values, build: OpBuilder):
    """One load from the lowest address covers all lanes. A mask excludes the gaps."""
    return _get_row_recipe(root).emit_load(subscripts, mask, build)


@rule(store, when=has_recipe(Reversed, WideWithGaps))
def shuffle_and_store_row(
    root: polly.StridedOp, value: SSAValue, subscripts: Values, mask: Values, build: OpBuilder
):
    """One store from the lowest address covers all lanes. A mask excludes the gaps."""
    return _get_row_recipe(root).emit_store(value, subscripts, mask, build)


@rule(store, when=satisfies("{} is set", bool, kind), benefit=1)
def reduce_into_element(
    root: polly.StridedOp,
    value: SSAValue,
    array: SSAValue,
    subscripts: Values,
    mask: Values,
    kind: vector.CombiningKindAttr,
    build: OpBuilder,
):
    """The reduction may be reordered, and inactive lanes contribute its identity."""
    name, type = kind.data.value, get_element_type(value.type)
    flags = root.attributes.get("fastmath")
    if mask:
        value = build.select(mask[0], value, build_identity_value(name, value.type, build))
    # Without an accumulator, a sum of floats starts from +0 and loses the sign of -0.
    start = [build_identity_value(name, type, build)] if name == "add" and is_float(type) else []
    total = build(vector.ReductionOp, value, *start, type=type, kind=kind, fastmath=flags)
    before = build(memref.LoadOp, array, *subscripts, type=type)
    after = build(get_combiner_class(name, type), before, total, fastmath=flags)
    return Op(memref.StoreOp)(after, array, *subscripts)


@rule(load, benefit=-1)
def load_lane_by_lane(root: polly.StridedOp, subscripts: Values, mask: Values, build: OpBuilder):
    """A scalar load for each active lane is valid for any stride."""
    return PerLane(_describe_access(root)).emit_load(subscripts, mask, build)


@rule(store, benefit=-1)
def store_lane_by_lane(
    root: polly.StridedOp, value: SSAValue, subscripts: Values, mask: Values, build: OpBuilder
):
    """A scalar store for each active lane is valid for any stride. Lanes store in order."""
    return PerLane(_describe_access(root)).emit_store(value, subscripts, mask, build)


@rule(
    Op(arith.AddiOp, commutative=True)(value, partial_sum(0, lhs, rhs, kind).named(sums)),
    when=single_use(sums),
)
def accumulate_partial_sum(value: SSAValue, lhs: SSAValue, rhs: SSAValue, kind: str):
    """Each lane receives the same terms, whichever value it starts from."""
    return partial_sum(value, lhs, rhs, kind)


RULES = RuleSet.of_module(globals()).require(
    load_one_element, store_one_element, reduce_into_element, load_lane_by_lane, store_lane_by_lane
)
