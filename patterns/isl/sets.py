"""Defines sets of integer points over named variables, on top of isl.

Every variable is an isl parameter, so sets over different names combine freely.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from .. import isl
from . import DIV, PARAMETER
from .budget import cache_within_budget, get_context
from .linear import Linear, Term, number, variable

KEYWORDS = frozenset(
    [
        "and",
        "or",
        "not",
        "implies",
        "exists",
        "min",
        "max",
        "rat",
        "true",
        "false",
        "ceild",
        "floord",
        "mod",
        "ceil",
        "floor",
        "infty",
        "infinity",
        "nan",
    ]
)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_BOUND_NAME = re.compile(r"e\d+")


class ScopError(Exception):
    """A set, expression or schedule in the IR is invalid in its context."""


def is_reserved(name: str) -> bool:
    return name.lower() in KEYWORDS or name == "_" or bool(_BOUND_NAME.fullmatch(name))


def collect_names(text: str) -> list[str]:
    return [name for name in dict.fromkeys(_NAME.findall(text)) if not is_reserved(name)]


def parse_object[Parsed: (isl.Set, isl.Aff, isl.PwAff, isl.UnionMap)](
    isl_class: type[Parsed], names: Iterable[str], body: str
) -> Parsed:
    text = f"[{', '.join(names)}] -> {{ {body} }}"
    context = get_context()
    try:
        return isl_class.read_from_str(context, text)
    except isl.Error:
        isl_class.read_from_str(context, "{ [0] }")  # Raises again if the quota is exhausted.
        raise ScopError(f"isl cannot read '{body.strip(': ')}'") from None


@cache_within_budget
def _parse_set(text: str) -> Set:
    return Set(parse_object(isl.Set, collect_names(text), f": {text}"))


@cache_within_budget
def _convert_to_aff(value: Linear) -> isl.Aff:
    return parse_object(isl.Aff, dict.fromkeys(value.names), f"[({value})]")


def _convert_from_aff(aff: isl.Aff) -> tuple[Linear, int]:
    """Return `aff` as a numerator and a denominator."""
    denominator = int(aff.get_denominator_val())
    if denominator != 1:
        aff = aff.scale_val(aff.get_denominator_val())
    terms: dict[Term, int] = {}
    for index in range(aff.dim(PARAMETER)):
        if coefficient := int(aff.get_coefficient_val(PARAMETER, index)):
            terms[aff.get_dim_name(PARAMETER, index)] = coefficient
    total = Linear(terms, int(aff.get_constant_val()))
    for index in range(aff.dim(DIV)):
        if coefficient := int(aff.get_coefficient_val(DIV, index)):
            dividend, divisor = _convert_from_aff(aff.get_div(index))
            total += dividend // divisor * coefficient
    return total, denominator


@cache_within_budget
def parse_linear(text: str) -> Linear:
    if _NAME.fullmatch(text) and not is_reserved(text):
        return variable(text)
    pieces = parse_object(isl.PwAff, collect_names(text), f"[({text})]")
    if not pieces.isa_aff() or (aff := pieces.as_aff()).is_nan():
        raise ScopError(f"'{text}' is not one quasi-affine expression")
    expression, denominator = _convert_from_aff(aff)
    if denominator != 1:
        raise ScopError(f"'{text}' is not an integer expression; use floor(...)")
    return expression


def split_list(text: str) -> list[str]:
    """Split a bracketed list, such as `[a, min(b, c)]`, at its top-level commas."""
    if not (text.startswith("[") and text.endswith("]")):
        raise ScopError(f"expected a list in brackets, got '{text}'")
    members, depth = [""], 0
    for character in text[1:-1]:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            members.append("")
        else:
            members[-1] += character
    return [member.strip() for member in members if member.strip()]


Subscripts = tuple[Linear | None, ...]
"""One expression per axis, or None for a data-dependent subscript."""


def parse_subscripts(text: str) -> Subscripts:
    return tuple(None if member == "_" else parse_linear(member) for member in split_list(text))


def format_list(members: Iterable[object]) -> str:
    return f"[{', '.join('_' if member is None else str(member) for member in members)}]"


@dataclass(frozen=True)
class Constraint:
    """The constraint `value >= 0`, or `value = 0` if `is_equality`."""

    value: Linear
    is_equality: bool = False

    def __str__(self) -> str:
        return f"{self.value} {'=' if self.is_equality else '>='} 0"

    @property
    def inequalities(self) -> list[Linear]:
        return [self.value, -self.value] if self.is_equality else [self.value]


class Set:
    __slots__ = ("raw",)

    def __init__(self, raw: isl.Set) -> None:
        self.raw = raw

    @staticmethod
    def from_text(text: str) -> Set:
        return _parse_set(text)

    @staticmethod
    def from_constraints(constraints: Iterable[object]) -> Set:
        """Return the conjunction of `constraints`, each of which must print in isl's syntax."""
        return _parse_set(" and ".join(map(str, constraints)) or "true")

    @staticmethod
    def from_union(sets: Iterable[Set]) -> Set:
        return reduce(Set.__or__, sets, _parse_set("false"))

    def __str__(self) -> str:
        return self.raw.to_str().partition(":")[2].rstrip("} ").strip() or "true"

    def __and__(self, other: Set | str) -> Set:
        return _intersect_sets(self, _parse_set(other) if isinstance(other, str) else other)

    def __or__(self, other: Set) -> Set:
        return Set(self.raw.union(other.raw))

    def __sub__(self, other: Set) -> Set:
        return Set(self.raw.subtract(other.raw))

    def __invert__(self) -> Set:
        return Set(self.raw.complement())

    def __le__(self, other: Set) -> bool:
        return self.raw.is_subset(other.raw)

    def __bool__(self) -> bool:
        return not self.raw.is_empty()

    @property
    def names(self) -> list[str]:
        return [self.raw.get_dim_name(PARAMETER, k) for k in range(self.raw.dim(PARAMETER))]

    def project_out(self, names: Iterable[str]) -> Set:
        """Return the exact projection that existentially quantifies `names`."""
        raw = self.raw
        for name in names:
            if (index := raw.find_dim_by_name(PARAMETER, name)) >= 0:
                raw = raw.project_out(PARAMETER, index, 1)
        return Set(raw)

    def overapproximate_projection(self, names: Iterable[str]) -> Set:
        """Return a superset of `project_out(names)` that has no floors."""
        return Set(self.project_out(names).raw.remove_divs())

    def add_suffix(self, names: Iterable[str], suffix: str) -> Set:
        raw = self.raw
        for name in names:
            if (index := raw.find_dim_by_name(PARAMETER, name)) >= 0:
                raw = raw.set_dim_name(PARAMETER, index, name + suffix)
        return Set(raw)

    def compute_gist(self, context: Set) -> Set:
        """Return a simpler set that equals this one within `context`."""
        return Set(self.raw.gist(context.raw))

    def has_floors(self) -> bool:
        return any(piece.dim(DIV) for piece in isl.list_basic_sets(self.raw))

    def detect_equalities(self) -> Set:
        """Return the same set, with each floor that equals a variable replaced by it."""
        return Set(self.raw.detect_equalities())

    def coalesce_pieces(self) -> Set:
        return Set(self.raw.coalesce())

    def compute_hull(self) -> Set:
        """Return a convex superset without floors."""
        raw = self.raw.remove_divs().coalesce()
        return Set(
            raw.remove_redundancies() if raw.n_basic_set() == 1 else raw.simple_hull().to_set()
        )

    def get_pieces(self) -> list[Set]:
        return [Set(piece.to_set()) for piece in isl.list_basic_sets(self.raw)]

    def compute_disjoint_pieces(self) -> list[Set]:
        return Set(self.raw.coalesce().make_disjoint()).get_pieces()

    def get_clauses(self) -> list[list[Constraint]]:
        """Return the set in disjunctive normal form."""
        return list(map(list, _compute_clauses(self)))

    def get_constraints(self) -> list[Constraint]:
        """Return the constraints of this set, which must be convex."""
        clauses = self.get_clauses()
        return clauses[0] if clauses else [Constraint(number(-1))]

    def find_equalities(self) -> list[Linear]:
        hull = Set(self.raw.remove_divs().affine_hull().to_set())
        return [constraint.value for constraint in hull.get_constraints() if constraint.is_equality]

    def find_minimum(self, value: Linear) -> int | None:
        """Return the minimum of `value` over the set, or None if it has none."""
        return _minimize_value(self, value) if value.terms else value.constant

    def find_maximum(self, value: Linear) -> int | None:
        minimum = self.find_minimum(-value)
        return None if minimum is None else -minimum

    def find_parametric_maxima(
        self, value: Linear, names: Sequence[str]
    ) -> list[tuple[Set, Linear]]:
        """Maximise `value` over `names`. Return (condition on the other names, maximum) pairs."""
        others = [name for name in dict.fromkeys([*self.names, *value.names]) if name not in names]
        quantifier = f"exists {', '.join(names)}: " if names else ""
        values = parse_object(
            isl.Set, others, f"[value__] : {quantifier}({self}) and value__ = {value}"
        )
        pieces = re.findall(r"\[\((.*?)\)\](?: : ([^;}]*))?", values.dim_max(0).to_str())
        return [(_parse_set(case or "true"), parse_linear(maximum)) for maximum, case in pieces]

    def sample_point(self) -> dict[str, int]:
        """Return one point, with small non-negative coordinates if there is such a point."""
        names = self.names
        candidates = self & Set.from_constraints(f"{name} >= 0" for name in names) or self
        point: dict[str, int] = {}
        for name in names:
            value = candidates.find_minimum(variable(name))
            if value is None:
                index = candidates.raw.find_dim_by_name(PARAMETER, name)
                value = int(candidates.raw.sample_point().get_coordinate_val(PARAMETER, index))
            point[name] = value
            candidates &= f"{name} = {value}"
        return point

    def fix_values(self, values: Mapping[str, int]) -> Set:
        return self & Set.from_constraints(f"{name} = {value}" for name, value in values.items())


# Equal text parses to the same `Set`, so caching by identity catches most repeated queries.
@cache_within_budget
def _intersect_sets(first: Set, second: Set) -> Set:
    return Set(first.raw.intersect(second.raw))


@cache_within_budget
def _minimize_value(points: Set, value: Linear) -> int | None:
    aff = _convert_to_aff(value)
    raw = points.raw.align_params(aff.get_space())
    minimum = raw.min_val(aff.align_params(raw.get_space()))
    return int(minimum) if minimum.is_int() else None


@cache_within_budget
def _compute_clauses(points: Set) -> Sequence[Sequence[Constraint]]:
    return [
        [
            Constraint(_convert_from_aff(constraint.get_aff())[0], constraint.is_equality())
            for constraint in isl.list_members(piece.get_constraint_list())
        ]
        for piece in isl.list_basic_sets(points.raw.compute_divs())
    ]


def format_interval(low: Linear, value: Linear, count: int) -> str:
    """Return the constraint `low <= value < low + count`."""
    return f"{low} <= {value} < {low + count}"


def extract_bounds(
    name: str, constraints: Sequence[Constraint]
) -> tuple[list[Linear], list[Linear]]:
    """Return the inclusive lower and upper bounds on `name`. `constraints` must have no floors."""
    lower: list[Linear] = []
    upper: list[Linear] = []
    for value in (value for constraint in constraints for value in constraint.inequalities):
        coefficient = value[name]
        rest = value - variable(name) * coefficient
        if coefficient > 0:
            lower.append((-rest + (coefficient - 1)) // coefficient)
        elif coefficient < 0:
            upper.append(rest // -coefficient)
    return lower, upper
