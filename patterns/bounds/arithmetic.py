"""Represents integer arithmetic and conditions in isl, as long as they are affine and small."""

import threading
from collections.abc import Callable
from functools import reduce
from math import prod
from typing import cast

from .. import isl

MAX_ISL_OPERATIONS = 30_000
"""The limit on isl operations for each op. Their cost grows with the number of pieces."""
MAX_PIECES = 8

Number = isl.PwAff | None
"""A function of the sizes and loop counters, which are isl parameters, or None if not affine.

It is defined only where it is known to be exact.
"""
Domain = isl.Set | None
"""The parameter values for which some code executes, or None if they are not affine."""
Outcomes = tuple[Domain, Domain]
"""The domains where a condition is true and where it is false."""

_COMPARISONS: dict[str, Callable[[isl.PwAff, isl.PwAff], isl.Set]] = {
    "eq": isl.PwAff.eq_set,
    "ne": isl.PwAff.ne_set,
    "slt": isl.PwAff.lt_set,
    "sle": isl.PwAff.le_set,
    "sgt": isl.PwAff.gt_set,
    "sge": isl.PwAff.ge_set,
}
_INVERSE_PREDICATES = {
    "eq": "ne",
    "ne": "eq",
    "slt": "sge",
    "sle": "sgt",
    "sgt": "sle",
    "sge": "slt",
}
_DIVISIONS: dict[str, Callable[[isl.PwAff, isl.PwAff], isl.PwAff]] = {
    "floordivsi": lambda a, b: a.div(b).floor(),
    "ceildivsi": lambda a, b: a.div(b).ceil(),
    "mod": lambda a, b: a.sub(a.div(b).floor().mul(b)),
    "divsi": isl.PwAff.tdiv_q,
    "remsi": isl.PwAff.tdiv_r,
}
_TOTAL_OPERATORS: dict[str, Callable[[isl.PwAff, isl.PwAff], isl.PwAff]] = {
    "addi": isl.PwAff.add,
    "subi": isl.PwAff.sub,
    "minsi": isl.PwAff.min,
    "maxsi": isl.PwAff.max,
}


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.context = isl.Ctx()
        self.context.set_max_operations(MAX_ISL_OPERATIONS)


_THREAD_STATE = _ThreadState()


def reset_isl_context() -> isl.Ctx:
    """Reset the operation count of this thread's isl context, and return the context."""
    _THREAD_STATE.context.reset_operations()
    return _THREAD_STATE.context


def parse_set(text: str) -> isl.Set:
    return isl.Set.read_from_str(_THREAD_STATE.context, text)


def apply_operator(name: str, lhs: Number, rhs: Number) -> Number:
    """Return the result of the `arith` op `name` on `lhs` and `rhs`, if it is affine."""
    if lhs is None or rhs is None or lhs.n_piece() * rhs.n_piece() > MAX_PIECES:
        return None
    if name in _TOTAL_OPERATORS:
        return _TOTAL_OPERATORS[name](lhs, rhs)
    if name == "muli" and (lhs.is_cst() or rhs.is_cst()):
        return lhs.mul(rhs)
    if name in _DIVISIONS and rhs.is_cst() and rhs.pos_set().plain_is_universe():
        return _DIVISIONS[name](lhs, rhs)
    return None


def compare_numbers(predicate: str, lhs: Number, rhs: Number) -> Domain:
    is_known = lhs is not None and rhs is not None and predicate in _COMPARISONS
    return _COMPARISONS[predicate](cast(isl.PwAff, lhs), cast(isl.PwAff, rhs)) if is_known else None


def intersect_domains(*domains: Domain) -> Domain:
    known = [domain for domain in domains if domain is not None]
    if len(known) < len(domains) or prod(domain.n_basic_set() for domain in known) > MAX_PIECES:
        return None
    return reduce(isl.Set.intersect, known)


def unite_domains(*domains: Domain) -> Domain:
    known = [domain for domain in domains if domain is not None]
    return reduce(isl.Set.union, known).coalesce() if len(known) == len(domains) else None


def evaluate_comparison(predicate: str, lhs: Number, rhs: Number) -> Outcomes:
    """Return where a comparison is known to hold, and where it is known to fail."""
    return compare_numbers(predicate, lhs, rhs), compare_numbers(
        _INVERSE_PREDICATES.get(predicate, ""), lhs, rhs
    )


def restrict_to_range(number: Number, low: int, high: int | None = None) -> Number:
    """Return `number`, defined only where it lies from `low` to `high`, both included."""
    if number is None:
        return None
    limit = "" if high is None else f" <= {high}"
    graph = number.eq_set(isl.PwAff.read_from_str(_THREAD_STATE.context, "[v] -> { [(v)] }"))
    graph = graph.intersect(parse_set(f"[v] -> {{ : {low} <= v{limit} }}"))
    index = graph.find_dim_by_name(isl.PARAMETER, "v")
    return number.intersect_params(graph.project_out(isl.PARAMETER, index, 1))
