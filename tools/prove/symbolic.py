"""Evaluates ops on z3 terms."""

import re
import struct
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from ...patterns.attributes import Number
from .domain import Domain, Format, Lane, Rounding, UnsupportedSemanticsError

z3: Any = import_module("z3")

# A count of z3's own steps, so that a verdict does not depend on the machine's speed.
_Z3_RESOURCE_LIMIT = 2_000_000
_ROUNDING_MODES = {
    "floor": "RTN",
    "ceil": "RTP",
    "trunc": "RTZ",
    "round": "RNA",
    "roundeven": "RNE",
}
_VARIABLE_PATTERN = re.compile(r"\|%[^|]*\|")

Inputs = dict[str, Number | None]
"""A number for each lane of each argument, or None for poison."""


class SolverLimitError(Exception):
    """A query exceeds z3's resource limit, or a term is too large."""


def create_solver(logic: str) -> Any:
    solver = z3.SolverFor(logic)
    solver.set(rlimit=_Z3_RESOURCE_LIMIT)
    return solver


def resize_term(term: Any, bit_width: int) -> Any:
    """Sign-extend or truncate a bit vector."""
    return z3.Extract(bit_width - 1, 0, z3.SignExt(max(bit_width - term.size(), 0), term))


def _get_sort(format: Format) -> Any:
    return z3.FPSort(*format) if format.is_float else z3.BitVecSort(format.bit_width)


@cache
def _declare_lane(name: str, format: Format) -> Lane:
    value = z3.Const(f"{name} {format.exponent_bits} {format.precision}", _get_sort(format))
    return Lane(value, z3.Bool(f"{name} poison"))


class SymbolicDomain(Domain):
    def __init__(self) -> None:
        self.false = z3.BoolVal(False)
        self.arguments: dict[str, Lane] = {}
        self.proved_queries: set[str] = set()
        self.model: Any = None
        """The z3 model of the latest counterexample."""
        self.conditions: Sequence[Any] = ()
        self.constants: Mapping[str, Any] = {}

    @contextmanager
    def assume_conditions(
        self, conditions: Sequence[Any], constants: Mapping[str, Any]
    ) -> Generator[None]:
        """Prove claims only under `conditions`. `constants` maps argument names to their terms."""
        self.conditions, self.constants = conditions, constants
        try:
            yield
        finally:
            self.conditions, self.constants = (), {}

    def get_argument(self, name: str, format: Format) -> Lane:
        if (term := self.constants.get(name.partition("[")[0])) is not None:
            return Lane(term, self.false)
        self.arguments[name] = _declare_lane(name, format)
        return self.arguments[name]

    def make_constant(self, number: Number, format: Format) -> Any:
        if format.is_float:
            return _make_float_term(struct.pack("<d", number), format)
        return z3.BitVecVal(int(number), format.bit_width)

    def select_value(self, condition: Any, if_true: Any, if_false: Any) -> Any:
        return z3.If(condition, if_true, if_false)

    def widen_integer(self, value: Any, format: Format, is_signed: bool) -> Any:
        return (z3.SignExt if is_signed else z3.ZeroExt)(format.bit_width + 2, value)

    def narrow_value(self, value: Any, format: Format) -> Any:
        if format.is_float:
            return value
        return resize_term(value, format.bit_width)

    def divide_integers(self, dividend: Any, divisor: Any) -> Any:
        return dividend / divisor

    def is_nan(self, value: Any) -> Any:
        return z3.fpIsNaN(value)

    def is_infinite(self, value: Any) -> Any:
        return z3.fpIsInf(value)

    def is_negative(self, value: Any) -> Any:
        return z3.fpIsNegative(value)

    def is_identical(self, left: Any, right: Any, format: Format) -> Any:
        return left == right

    def compute_sqrt(self, value: Any) -> Any:
        return z3.fpSqrt(z3.RNE(), value)

    def compute_fma(self, a: Any, b: Any, c: Any, format: Format) -> Any:
        return z3.fpFMA(z3.RNE(), a, b, c)

    def round_to_integral(self, value: Any, rounding: Rounding) -> Any:
        return z3.fpRoundToIntegral(getattr(z3, _ROUNDING_MODES[rounding])(), value)

    def convert_value(self, value: Any, source: Format, target: Format) -> Any:
        if not target.is_float:
            return self.narrow_value(
                z3.fpToSBV(z3.RTZ(), value, z3.BitVecSort(target.bit_width + 1)), target
            )
        return (z3.fpFPToFP if source.is_float else z3.fpSignedToFP)(
            z3.RNE(), value, _get_sort(target)
        )

    def bitcast_value(self, value: Any, source: Format, target: Format) -> Any:
        if target.is_float:
            return z3.fpBVToFP(value, _get_sort(target))
        quiet_nan = ((2 << source.exponent_bits) - 1) << source.precision - 2
        return z3.If(z3.fpIsNaN(value), self.make_constant(quiet_nan, target), z3.fpToIEEEBV(value))

    def call_function(
        self, function: Any, arguments: Sequence[Any], format: Format
    ) -> tuple[Any, Any]:
        raise UnsupportedSemanticsError("a library function")

    def find_counterexample(self, claim: Any) -> Inputs | None:
        """Return inputs for which `claim` is false, or None if it always holds."""
        if self.conditions:
            claim = z3.Implies(z3.And(*self.conditions), claim)
        if z3.is_true(claim := z3.simplify(claim)):
            return None
        # The lanes of a vector, and most choices of flags, give the same query up to renaming.
        names: dict[str, int] = {}
        query = _VARIABLE_PATTERN.sub(
            lambda m: f"v{names.setdefault(m[0], len(names))}{m[0].partition(' ')[2]}",
            claim.sexpr(),
        )
        if query in self.proved_queries:
            return None
        solver = create_solver("QF_FPBV")
        solver.add(z3.Not(claim))
        if (status := solver.check()) == z3.unsat:
            self.proved_queries.add(query)
            return None
        if status != z3.sat:
            raise SolverLimitError
        model = self.model = solver.model()
        return {name: _read_model_value(lane, model) for name, lane in self.arguments.items()}


def _read_model_value(lane: Lane, model: Any) -> Number | None:
    if z3.is_true(model.eval(lane.poison, model_completion=True)):
        return None
    value = model.eval(lane.value, model_completion=True)
    if z3.is_bv(value):
        return value.as_long()
    if value.isNaN():
        return float("nan")
    bits = z3.simplify(z3.fpToIEEEBV(z3.fpFPToFP(z3.RNE(), value, z3.Float64()))).as_long()
    return struct.unpack("<d", bits.to_bytes(8, "little"))[0]


@cache
def _make_float_term(double: bytes, format: Format) -> Any:
    wide = z3.fpBVToFP(z3.BitVecVal(int.from_bytes(double, "little"), 64), z3.Float64())
    return z3.simplify(z3.fpFPToFP(z3.RNE(), wide, _get_sort(format)))
