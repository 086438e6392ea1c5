"""Reads index arithmetic: the one traversal of its ops, and the one definition of their values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import INDEX_BITS, get_element_bit_width

from ..builder import INDEX
from ..isl.linear import Floor, Linear, number, variable
from ..values import get_constant_integer

RING_OPS = frozenset(["arith.addi", "arith.subi", "arith.muli"])
SIGNED_CASTS = frozenset(["arith.index_cast", "arith.extsi", "arith.trunci"])
TRUNCATING_DIVISIONS = frozenset(["arith.divsi", "arith.divui", "arith.remsi", "arith.remui"])
"""They equal a floor division or a modulus only for a non-negative dividend."""
_ROUNDING_OPS = ("arith.floordivsi", "arith.ceildivsi", "arith.shrsi", "arith.andi")
INDEX_OPS = RING_OPS.union(SIGNED_CASTS, TRUNCATING_DIVISIONS, _ROUNDING_OPS, ["arith.shli"])
_MAX_SHIFT = 30
_MAX_FLOOR_COUNT = 32
"""An expression is a tree, so a chain such as `x = x / 2 + x / 3` would double it at each step."""


def is_index_integer(value: SSAValue) -> bool:
    """Return whether `value` is a scalar integer, other than i1, that fits an `index`."""
    type = value.type
    return type == INDEX or (
        type.name == "integer_type" and 1 < get_element_bit_width(type) <= INDEX_BITS
    )


def is_extension(op: Operation) -> bool:
    """Return whether `op` is a signed cast that preserves every value."""
    if op.name not in SIGNED_CASTS:
        return False
    return get_element_bit_width(op.operands[0].type) <= get_element_bit_width(op.results[0].type)


def _count_floors(value: Linear) -> int:
    return sum(1 + _count_floors(x.dividend) for x in value.terms if isinstance(x, Floor))


def apply_index_op(name: str, operands: Sequence[Linear]) -> Linear | None:
    """Return the result of the op `name` over unbounded integers, if that is quasi-affine."""
    if sum(map(_count_floors, operands)) > _MAX_FLOOR_COUNT:
        return None
    lhs, rhs = operands[0], operands[-1]
    constant = -1 if rhs.terms else rhs.constant
    match name.removeprefix("arith."):
        case "addi":
            return lhs + rhs
        case "subi":
            return lhs - rhs
        case "muli" if not lhs.terms or not rhs.terms:
            return lhs * rhs.constant if lhs.terms else rhs * lhs.constant
        case "shli" if 0 <= constant <= _MAX_SHIFT:
            return lhs * (1 << constant)
        case "shrsi" if 0 <= constant <= _MAX_SHIFT:
            return lhs // (1 << constant)
        case "floordivsi" | "divsi" | "divui" if constant > 0:
            return lhs // constant
        case "ceildivsi" if constant > 0:
            return (lhs + (constant - 1)) // constant
        case "remsi" | "remui" if constant > 0:
            return lhs % constant
        case "andi" if constant > 0 and not constant & constant + 1:
            return lhs % (constant + 1)
        case _:
            return lhs if name in SIGNED_CASTS else None


class IndexReader[Form](ABC):
    """Maps integers to a `Form`, operands first. Reads each value once, without recursion."""

    def __init__(self) -> None:
        self.forms: dict[SSAValue, Form | None] = {}

    def can_read(self, op: Operation) -> bool:
        """Return whether to read the operands of `op`. If not, its result is a leaf."""
        return op.name in INDEX_OPS and is_index_integer(op.results[0])

    def get_operands(self, op: Operation) -> Sequence[SSAValue]:
        return op.operands

    @abstractmethod
    def read_leaf(self, value: SSAValue) -> Form | None:
        """Return the form of `value`, which may be a constant, without reading any operand."""

    @abstractmethod
    def apply_op(self, op: Operation, operands: Sequence[Form]) -> Form | None:
        """Return the form of the result of `op`, or None to read that result as a leaf."""

    def read_value(self, value: SSAValue) -> Form | None:
        worklist = [value]
        while worklist:
            if (top := worklist[-1]) in self.forms:
                worklist.pop()
                continue
            form = None
            if isinstance(op := top.owner, Operation) and self.can_read(op):
                operands = self.get_operands(op)
                if unread := [operand for operand in operands if operand not in self.forms]:
                    worklist += reversed(unread)
                    continue
                forms = [known for x in operands if (known := self.forms[x]) is not None]
                form = self.apply_op(op, forms) if len(forms) == len(operands) else None
            self.forms[top] = self.read_leaf(top) if form is None else form
        return self.forms[value]


class LinearReader(IndexReader[Linear]):
    """Reads integers as expressions, with a variable for each leaf.

    `is_exact(op, expression)` is the no-wrap policy: it says whether `expression` may stand for
    the result of `op`. `get_known_value` gives the expressions of leaves such as `polly.index`.
    """

    def __init__(
        self,
        is_exact: Callable[[Operation, Linear], bool],
        get_known_value: Callable[[SSAValue], Linear | None] = lambda _: None,
    ) -> None:
        super().__init__()
        self.is_exact = is_exact
        self.get_known_value = get_known_value
        self.leaves: dict[str, SSAValue] = {}
        """The value of each variable. Its name has a double underscore, unlike a scop's names."""

    def read_leaf(self, value: SSAValue) -> Linear:
        if (constant := get_constant_integer(value)) is not None:
            return number(constant)
        if (known := self.get_known_value(value)) is not None:
            return known
        self.leaves[name := f"leaf__{len(self.leaves)}"] = value
        return variable(name)

    def apply_op(self, op: Operation, operands: Sequence[Linear]) -> Linear | None:
        result = None if op.name in TRUNCATING_DIVISIONS else apply_index_op(op.name, operands)
        return result if result is not None and self.is_exact(op, result) else None

    def read_index(self, value: SSAValue) -> Linear:
        expression = self.read_value(value)
        assert expression is not None
        return expression
