"""The combining ops and identity values of reductions, keyed by `vector` combining kind."""

from math import inf, nan

from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.memref.checks import REDUCTION_KINDS
from vdialects.upstream.types import get_element_bit_width, is_float

from .builder import OpBuilder

_FLOAT_COMBINERS: dict[str, tuple[type[Operation], float]] = {
    "add": (arith.AddfOp, -0.0),
    "mul": (arith.MulfOp, 1.0),
    "maximumf": (arith.MaximumfOp, -inf),
    "minimumf": (arith.MinimumfOp, inf),
    "maxnumf": (arith.MaxnumfOp, nan),
    "minnumf": (arith.MinnumfOp, nan),
}
_INTEGER_COMBINERS: dict[str, type[Operation]] = {
    "add": arith.AddiOp,
    "mul": arith.MuliOp,
    "and": arith.AndIOp,
    "or": arith.OrIOp,
    "xor": arith.XOrIOp,
    "maxsi": arith.MaxSIOp,
    "minsi": arith.MinSIOp,
    "maxui": arith.MaxUIOp,
    "minui": arith.MinUIOp,
}
COMBINER_CLASSES = (*_INTEGER_COMBINERS.values(), *(op for op, _ in _FLOAT_COMBINERS.values()))
KINDS_BY_OP_NAME = {
    **{op.name: kind for kind, (op, _) in _FLOAT_COMBINERS.items()},
    **{op.name: kind for kind, op in _INTEGER_COMBINERS.items()},
}


def get_combining_kind(code: int) -> str:
    """Return the combining kind for the enum `code` of `affine.parallel` or `memref.atomic_rmw`."""
    name = REDUCTION_KINDS[code]
    if name[:3] in ("min", "max"):
        return name if name.endswith("f") else f"{name}i"
    return name if name == "assign" else name[:-1]


def get_combiner_class(kind: str, type: Attribute) -> type[Operation]:
    return _FLOAT_COMBINERS[kind][0] if is_float(type) else _INTEGER_COMBINERS[kind]


def combine_values(kind: str, total: SSAValue, term: SSAValue, build: OpBuilder) -> SSAValue:
    return term if kind == "assign" else build(get_combiner_class(kind, total.type), total, term)


def get_identity(kind: str, type: Attribute) -> float:
    """Return the identity element of the reduction `kind` on `type`."""
    if is_float(type):
        return _FLOAT_COMBINERS[kind][1]
    sign_bit = 1 << get_element_bit_width(type) - 1
    nonzero_identities = {
        "mul": 1,
        "and": -1,
        "minui": -1,
        "maxsi": -sign_bit,
        "minsi": sign_bit - 1,
    }
    return nonzero_identities.get(kind, 0)


def build_identity_value(kind: str, type: Attribute, build: OpBuilder) -> SSAValue:
    return build.constant(get_identity(kind, type), type)
