"""The term rule for a reduction of permuted lanes.

reduce(shuffle(a, [2, 0, 1]))  ->  reduce(a)
"""

from xdsl.dialects import llvm, vector
from xdsl.ir import Operation, SSAValue

from vdialects.upstream import create_op, load_op_classes
from vdialects.upstream.types import is_float

from ...builder import OpBuilder
from ...engine import Op, RuleSet, has_flags, rule, satisfies, variables
from ..planner import collect_sources
from .terms import match_shuffle, read_shuffled_lanes

_LLVM_KINDS = "add mul and or xor smax smin umax umin".split()
_UNARY_REDUCTIONS = (
    vector.ReductionOp,
    *(load_op_classes("llvm")[f"llvm.intr.vector.reduce.{kind}"] for kind in _LLVM_KINDS),
)

a, b, mask, root, shuffled, start = variables("a b mask root shuffled start")


def _find_permuted_vector(shuffled: SSAValue) -> SSAValue | None:
    """Return the vector of the same type from which `shuffled` takes no lane twice."""
    lanes = [lane for lane in read_shuffled_lanes(shuffled) or () if lane]
    match collect_sources(tuple(lanes)):
        case [SSAValue() as source] if source.type == shuffled.type:
            return source if len(set(lanes)) == len(lanes) else None
        case _:
            return None


def _is_permutation(shuffled: SSAValue) -> bool:
    return _find_permuted_vector(shuffled) is not None


def _is_unmasked(root: Operation) -> bool:
    """A `vector.mask` around `root` selects lanes by their index."""
    return (parent := root.parent_op()) is None or parent.name != "vector.mask"


def _has_integer_lanes(shuffled: SSAValue) -> bool:
    return not is_float(shuffled.type)


@rule(
    *(Op(cls)(match_shuffle(cls)(a, b, mask).named(shuffled)) for cls in _UNARY_REDUCTIONS),
    Op(vector.ReductionOp)(match_shuffle(vector.ReductionOp)(a, b, mask).named(shuffled), start),
    *(
        Op(cls)(start, match_shuffle(cls)(a, b, mask).named(shuffled))
        for cls in (llvm.VectorReduceFAddOp, llvm.VectorReduceFMulOp)
    ),
    when=satisfies("{} is a permutation", _is_permutation, shuffled)
    & satisfies("{} has no mask", _is_unmasked, root)
    & (satisfies("{} holds integers", _has_integer_lanes, shuffled) | has_flags("reassoc")),
)
def reduce_unpermuted(root: Operation, shuffled: SSAValue, build: OpBuilder):
    """The order of the lanes does not matter for integers, and `reassoc` frees it for floats."""
    source = _find_permuted_vector(shuffled) or shuffled
    operands = [source if operand is shuffled else operand for operand in root.operands]
    copy = create_op(
        root.__class__, operands, root.result_types, root.properties, attributes=root.attributes
    )
    return build.insert(copy).results[0]


REDUCTION_RULES = RuleSet.of_module(globals())
