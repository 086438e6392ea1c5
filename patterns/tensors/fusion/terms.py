"""The terms that the fusion rules match, and the queries that their guards share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from xdsl.dialects import tensor
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue, Use
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr

from ...engine import Op, get_analysis, satisfies, variables
from ..effects import is_effect_free
from ..generics import Access, Generic

type Values = Sequence[SSAValue]

root, source, target, value, inputs, outputs = variables("root source target value inputs outputs")
offsets, sizes, steps = variables("offsets sizes steps")
generic = Op(GenericOp)([*inputs], [*outputs])
collapse_shape, expand_shape = Op(tensor.CollapseShapeOp), Op(tensor.ExpandShapeOp)
extract_slice, insert_slice = Op(tensor.ExtractSliceOp), Op(tensor.InsertSliceOp)
RESHAPE_OPS = tensor.CollapseShapeOp | tensor.ExpandShapeOp


def _create_purity_cache() -> Callable[[Operation], bool]:
    return cache(is_effect_free)


def has_no_effect(op: Operation) -> bool:
    """Like `is_effect_free`, but walks a body once in each run of the driver."""
    return get_analysis(_create_purity_cache)(op)


is_pure = satisfies("{} has no effect", has_no_effect, root)


def match_generic(result: SSAValue) -> Generic | None:
    """Return the generic that defines `result`, if it has no effect and no other result."""
    op = result.owner
    is_match = isinstance(op, GenericOp) and len(op.results) == 1 and has_no_effect(op)
    return Generic.from_op(op) if is_match and isinstance(op, GenericOp) else None


def match_elementwise(result: SSAValue) -> Generic | None:
    """Return the generic that defines `result`, if one iteration computes each element."""
    producer = match_generic(result)
    is_match = producer and producer.outputs[0].is_permutation(producer.loop_count)
    return producer if is_match else None


def list_computations(producer: Generic) -> list[Operation]:
    """Return the ops of the body that do work."""
    ops = list(producer.op.body.walk())[:-1]
    return [op for op in ops if op.name not in ("arith.constant", "linalg.index")]


def match_rearrangement(result: SSAValue) -> Generic | None:
    """Return the generic that defines `result`, if it only fills, broadcasts or transposes."""
    producer = match_elementwise(result)
    return None if producer is None or list_computations(producer) else producer


def list_read_accesses(producer: Generic) -> list[Access]:
    return [access for index, access in enumerate(producer.accesses) if producer.is_read(index)]


def has_simple_subscripts(accesses: Iterable[Access]) -> bool:
    """Return whether each subscript is one loop, or a constant."""
    subscripts = (subscript for access in accesses for subscript in access.subscripts)
    return all(
        isinstance(subscript, AffineDimExpr | AffineConstantExpr) for subscript in subscripts
    )


def determines_loops(accesses: Iterable[Access], loop_count: int) -> bool:
    """Return whether each loop takes its trip count from an axis of one of `accesses`."""
    return len({loop for access in accesses for loop in access.loops}) == loop_count


def is_input(use: Use[SSAValue]) -> bool:
    return isinstance(use.operation, GenericOp) and use.index < len(use.operation.inputs)


def is_used_once_nearby(result: SSAValue) -> bool:
    """Return whether `result` has one use, in its own block, to which its op can thus move."""
    user = result.get_user_of_unique_use()
    return (
        user is not None
        and isinstance(result.owner, Operation)
        and user.parent is result.owner.parent
    )
