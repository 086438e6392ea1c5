"""Finds how large a scop's parameters may be before its generated index arithmetic overflows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from vdialects import polly

from ...isl.budget import BudgetExceededError
from ...isl.linear import PARAMETER_LIMIT, Floor, Linear
from ...isl.sets import parse_linear
from ..scop.indices import Clauses
from ..scop.model import get_affine_subscripts
from .loops import Barrier, Code, Copy, For, Grid, If, Let, LoopRange, SplitLoop, Unrolled

_MAX_MAGNITUDE = 1 << 59
"""Less than the sentinel with which `writer` marks an empty range."""

Magnitudes = defaultdict[str, int]
"""For each name in scope, an upper bound on its absolute value."""


def _bound_expression(expression: Linear, magnitudes: Magnitudes) -> int:
    """Return an upper bound on every intermediate value of `expression`, dividends included."""
    dividends = (term.dividend for term in expression.terms if isinstance(term, Floor))
    peaks = (_bound_expression(dividend, magnitudes) for dividend in dividends)
    return max([expression.bound_magnitude(magnitudes), *peaks])


def _bound_expressions(expressions: Iterable[Linear], magnitudes: Magnitudes) -> int:
    return max((_bound_expression(e, magnitudes) for e in expressions), default=0)


def _list_clauses(clauses: Clauses | None) -> Iterator[Linear]:
    return (constraint.value for clause in clauses or () for constraint in clause)


def _list_ranges(ranges: Sequence[LoopRange]) -> Iterator[Linear]:
    for span in ranges:
        yield from (*span.lower, *span.upper, *_list_clauses(span.guard))


def _bound_counter(ranges: Sequence[LoopRange], magnitudes: Magnitudes) -> int:
    bounds = (bound for span in ranges for bound in (*span.lower, *span.upper))
    return max((bound.bound_magnitude(magnitudes) for bound in bounds), default=0)


def _bound_copy(copy: Copy, outer: Magnitudes) -> int:
    magnitudes = outer | {copy.lane: copy.lane_count}
    peak = _bound_expressions([*copy.iterators.values(), *_list_clauses(copy.mask)], magnitudes)
    magnitudes |= {name: x.bound_magnitude(magnitudes) for name, x in copy.iterators.items()}
    subscripts = [s for access in copy.statement.accesses for s in get_affine_subscripts(access)]
    index_ops = (op for op in copy.statement.op.walk() if isinstance(op, polly.IndexOp))
    indices = [parse_linear(op.expression.data) for op in index_ops]
    return max(peak, _bound_expressions([*subscripts, *indices], magnitudes))


def _bound_code(code: Code, magnitudes: Magnitudes) -> Iterator[int]:
    """Yield upper bounds that together cover every value that `code` computes."""
    for node in code:
        match node:
            case Copy():
                yield _bound_copy(node, magnitudes)
            case Unrolled():
                yield from _bound_code(node.body, magnitudes | {node.name: node.count})
            case If():
                yield _bound_expressions(_list_clauses(node.condition), magnitudes)
                yield from _bound_code(node.body + node.otherwise, magnitudes)
            case Let():
                inner = magnitudes.copy()
                for name, value in node.values.items():
                    inner[name] = _bound_expression(value, inner)
                yield from _bound_code(node.body, inner)
            case Grid():
                counters = {name: _bound_counter(x, magnitudes) for name, x in node.blocks.items()}
                for ranges in node.blocks.values():
                    yield _bound_expressions(_list_ranges(ranges), magnitudes)
                counters[node.thread] = node.thread_count
                yield from _bound_code(node.body, magnitudes | counters)
            case Barrier():
                pass
            case For():
                yield _bound_expressions(_list_ranges(node.ranges), magnitudes)
                if node.work is not None:
                    tests = [
                        *_list_ranges(node.work.box),
                        *_list_clauses(node.work.serial_condition),
                    ]
                    yield _bound_expressions(tests, magnitudes)
                yield (counter := _bound_counter(node.ranges, magnitudes) + node.step)
                yield from _bound_code(node.body, magnitudes | {node.name: counter})
            case SplitLoop():
                yield _bound_expressions(_list_ranges(node.ranges), magnitudes)
                yield from _bound_code([*node.main_loops], magnitudes)
                ends = dict.fromkeys(
                    [node.first, node.last], _bound_counter(node.ranges, magnitudes)
                )
                yield from _bound_code(node.rest, magnitudes | ends)


def find_parameter_limit(
    parameters: Iterable[str], code: Code, expressions: Sequence[Linear]
) -> int:
    """Return the largest power of two within which `parameters` overflow nothing in `code`.

    `expressions` are the functions of the parameters that are computed before `code`.
    """
    names, limit = list(parameters), PARAMETER_LIMIT
    while limit:
        magnitudes = Magnitudes(int, dict.fromkeys(names, limit))
        peaks = [_bound_expressions(expressions, magnitudes), *_bound_code(code, magnitudes)]
        if max(peaks) < _MAX_MAGNITUDE:
            return limit
        limit //= 2
    raise BudgetExceededError("the range of 64-bit integers")
