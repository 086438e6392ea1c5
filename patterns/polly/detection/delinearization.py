"""Recovers the axes of an array from its flat subscripts.

An array with linearised subscripts, as in `A[i * n + j]`, becomes a view `V[i, j]` with strides
`(n, 1)`. If a row is longer than its stride, the view overlaps itself, and the scop's run-time
check selects the original code.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import mul

from xdsl.dialects import memref
from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import INDEX_BITS, get_element_bit_width, get_memref_type

from ...analysis.affine import AffineAnalysis
from ...analysis.index_reader import RING_OPS, IndexReader, is_extension, is_index_integer
from ...internal_errors import InternalError
from ...isl.linear import Linear, number, variable
from ...isl.polynomial import Polynomial
from ...isl.sets import Set
from ..scop.dependences import TARGET
from .nest import Nest, NotScopError, Scope, get_subscripts

Stride = tuple[Linear, ...]
"""A product of expressions of the parameters."""
Factored = dict[Stride, Linear]
"""A sum of products of a stride and a subscript."""
Accesses = Mapping[Operation, Scope]

_MIN_ROW_LENGTH = 8
_MAX_FACTOR_COUNT = 6
_MAX_SCALE = 1 << 40
_COLUMN = "column__"


@dataclass(frozen=True)
class Delinearization:
    strides: list[Stride]
    """One stride per axis, outermost first."""
    subscripts: Mapping[Operation, tuple[Linear, ...]]
    is_narrow: bool
    """Part of the subscript arithmetic wraps at 32 bits."""


@dataclass(frozen=True)
class _FlatSubscript:
    """A value in two forms. Both are congruent to it, modulo the narrowest arithmetic."""

    factored: Factored
    expanded: Polynomial
    """Computed independently of `factored`, to verify the delinearisation derived from that."""


def _add_factored(lhs: Factored, rhs: Factored, sign: int) -> Factored:
    return lhs | {stride: lhs.get(stride, number(0)) + k * sign for stride, k in rhs.items()}


def _check_shape(shape: Delinearization, flat: Mapping[Operation, Polynomial]) -> Delinearization:
    """Return `shape`, after checking that it reproduces each subscript in `flat`."""
    for op, expected in flat.items():
        total = Polynomial.from_linear(number(0))
        for subscript, stride in zip(shape.subscripts[op], shape.strides, strict=True):
            total += reduce(mul, map(Polynomial.from_linear, (subscript, *stride)))
        if total != expected:
            raise InternalError(
                f"subscripts {shape.subscripts[op]} and strides {shape.strides} "
                "do not reproduce the flat subscript"
            )
    return shape


class _SubscriptReader(IndexReader[_FlatSubscript]):
    def __init__(self, analysis: AffineAnalysis) -> None:
        super().__init__()
        self.analysis = analysis
        self.is_narrow = False

    def can_read(self, op: Operation) -> bool:
        is_ring_op = op.name in RING_OPS or is_extension(op)
        return (
            is_ring_op
            and is_index_integer(x := op.results[0])
            and get_element_bit_width(x.type) >= 32
        )

    def read_leaf(self, value: SSAValue) -> _FlatSubscript | None:
        linear = self.analysis.read_expression(value)
        return linear and _FlatSubscript({(): linear}, Polynomial.from_linear(linear))

    def apply_op(self, op: Operation, operands: Sequence[_FlatSubscript]) -> _FlatSubscript | None:
        if is_extension(op):
            return operands[0]
        result = self._apply_ring_op(op.name, *operands)
        self.is_narrow |= bool(result) and get_element_bit_width(op.results[0].type) < INDEX_BITS
        return result

    def _apply_ring_op(
        self, name: str, lhs: _FlatSubscript, rhs: _FlatSubscript
    ) -> _FlatSubscript | None:
        if name == "arith.addi":
            total = _add_factored(lhs.factored, rhs.factored, 1)
            return _FlatSubscript(total, lhs.expanded + rhs.expanded)
        if name == "arith.subi":
            difference = _add_factored(lhs.factored, rhs.factored, -1)
            return _FlatSubscript(difference, lhs.expanded - rhs.expanded)
        product = self._multiply_factored(lhs.factored, rhs.factored)
        if product is None or max(map(len, product)) > _MAX_FACTOR_COUNT:
            return None
        return _FlatSubscript(product, lhs.expanded * rhs.expanded)

    def _multiply_factored(self, lhs: Factored, rhs: Factored) -> Factored | None:
        """Return the product, or None unless one side is a single product of parameters."""
        products: list[Factored] = []
        for scaled, factor in ((lhs, rhs), (rhs, lhs)):
            (factors, last), *others = factor.items()
            is_invariant = self.analysis.parameters.keys() >= set(last.names)
            if others or not is_invariant or abs(last.constant) >= _MAX_SCALE:
                continue
            scale, factors = (1, (*factors, last)) if last.terms else (last.constant, factors)
            product = {
                tuple(sorted((*stride, *factors), key=str)): subscript * scale
                for stride, subscript in scaled.items()
            }
            if not factors:
                return product
            products.append(product)
        return products[0] if products else None


def _find_row_length(inner: Stride, outer: Stride) -> Linear | None:
    """Return `n + c` if `outer` is `inner * (n + c)`, for a parameter `n` and a constant `c`."""
    extra = list((Counter(outer) - Counter(inner)).elements())
    if len(extra) != 1 or len(outer) != len(inner) + 1:
        return None
    (length,) = extra
    return length if len(length.names) == 1 and length[length.names[0]] == 1 else None


def _check_rows_fit(shape: Delinearization, accesses: Accesses) -> None:
    """Raise `NotScopError` if, for all large sizes, the accessed columns exceed a row."""
    *_, stride, _ = shape.strides
    rows = (shape.subscripts[op][-2].has_variable(*s.iterators) for op, s in accesses.items())
    store = next((op for op in accesses if isinstance(op, memref.StoreOp)), None)
    if store is None or len(stride) != 1 or not any(rows):
        return
    columns = Set.from_union(
        (scope.domain & f"{_COLUMN} = {shape.subscripts[op][-1]}").project_out(scope.iterators)
        for op, scope in accesses.items()
    )
    other = variable(_COLUMN + TARGET)
    overlap = (
        columns & columns.add_suffix([_COLUMN], TARGET) & f"{other} - {_COLUMN} >= {stride[0]}"
    )
    names = (name for name in overlap.names if not name.startswith(_COLUMN))
    large = Set.from_constraints(f"{name} >= {_MIN_ROW_LENGTH}" for name in names)
    if overlap and columns.project_out([_COLUMN]) & large <= overlap.project_out(
        [_COLUMN, str(other)]
    ):
        raise NotScopError(store, "writes a flat array whose accessed rows overlap")


def _find_parametric_shape(nest: Nest, accesses: Accesses) -> Delinearization | None:
    is_narrow = False
    flat_subscripts: dict[Operation, _FlatSubscript] = {}
    for op, scope in accesses.items():
        reader = _SubscriptReader(nest.analysis)  # Each access records its own assumptions.
        if (parsed := reader.read_value(get_subscripts(op)[0])) is None:
            nest.analysis.assumptions.clear()
            return None
        nest.record_assumptions(scope)
        flat_subscripts[op] = parsed
        is_narrow |= reader.is_narrow
    used = (stride for flat in flat_subscripts.values() for stride in flat.factored)
    strides = sorted(dict.fromkeys([(), *used]), key=len)
    if len(strides) == 1 or any(len(a) == len(b) for a, b in pairwise(strides)):
        return None
    subscripts: dict[Operation, tuple[Linear, ...]] = {}
    for op, flat in flat_subscripts.items():
        values = [flat.factored.get(stride, number(0)) for stride in strides]
        # `i * n + n + j` is row i + 1; `i * n + n - 1` is the end of row i.
        for level, (inner, outer) in enumerate(pairwise(strides)):
            if (length := _find_row_length(inner, outer)) is not None:
                rows = values[level][length.names[0]]
                rest = values[level] - length * rows
                if rows and any(k > 0 for k in rest.terms.values()):
                    values[level], values[level + 1] = rest, values[level + 1] + rows
        subscripts[op] = tuple(reversed(values))
    shape = Delinearization(strides[::-1], subscripts, is_narrow)
    _check_rows_fit(shape, accesses)
    return _check_shape(shape, {op: flat.expanded for op, flat in flat_subscripts.items()})


def find_constant_shape(indices: Mapping[Operation, Linear], accesses: Accesses) -> Delinearization:
    """Delinearise with constant strides, where each row provably stays within its stride."""
    flat = dict(indices)
    expanded = {op: Polynomial.from_linear(subscript) for op, subscript in flat.items()}
    steps = {abs(flat[op][name]) for op, scope in accesses.items() for name in scope.iterators}
    columns: dict[Operation, list[Linear]] = {op: [] for op in flat}
    strides = [1]
    for step in sorted(steps):
        length, remainder = divmod(step, strides[-1])
        if remainder or length < _MIN_ROW_LENGTH:
            continue
        inner: dict[Operation, Linear] = {}
        for op, subscript in flat.items():
            column = Linear(
                {t: k for t, k in subscript.terms.items() if k % length}, subscript.constant
            )
            domain = accesses[op].domain
            low, high = domain.find_minimum(column), domain.find_maximum(column)
            if low is not None and high is not None and low // length == high // length:
                inner[op] = column - low // length * length
        if len(inner) == len(flat):
            strides.append(step)
            for op, column in inner.items():
                columns[op].insert(0, column)
                flat[op] = (flat[op] - column) // length
    subscripts = {op: (flat[op], *columns[op]) for op in flat}
    shape = Delinearization(
        [(number(s),) if s > 1 else () for s in reversed(strides)], subscripts, False
    )
    return _check_shape(shape, expanded)


def delinearize_array(nest: Nest, array: SSAValue, accesses: Accesses) -> Delinearization | None:
    """Return a shape of several axes for the flat `array`, if its `accesses` show one."""
    type = get_memref_type(array)
    if type.get_num_dims() != 1 or not isinstance(type.layout, NoneAttr):
        return None
    if shape := _find_parametric_shape(nest, accesses):
        return shape
    indices: dict[Operation, Linear] = {}
    for op, scope in accesses.items():
        if (index := nest.analysis.read_expression(get_subscripts(op)[0])) is None:
            return None
        nest.record_assumptions(scope)
        indices[op] = index
    shape = find_constant_shape(indices, accesses)
    return shape if len(shape.strides) > 1 else None
