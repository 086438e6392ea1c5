"""Evaluates a program's integers at every iteration, to fit its arrays and to place `nsw`.

Values that follow from counters and parameters are exact. Those that depend on data are intervals.
"""

import operator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .syntax import (
    Allocate,
    Call,
    For,
    If,
    Let,
    Store,
    collect_arrays,
    get_bit_width,
    get_lane_count,
    is_integer,
    walk_nodes,
)

_MAX_ITERATIONS = 150_000
_MAX_ELEMENTS = 300_000
_SAFE_MAGNITUDE = 1 << 31
"""Products of smaller bounds fit in NumPy's int64."""
_ARITHMETIC = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
_MONOTONE = {"minsi": np.minimum, "maxsi": np.maximum}
_SIGNED = {
    **_ARITHMETIC,
    **_MONOTONE,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "floordivsi": operator.floordiv,
    "mod": operator.mod,
    "math.absi": np.abs,
    "remsi": np.fmod,
    "divsi": lambda x, y: (x - np.fmod(x, y)) // y,
    "ceildivsi": lambda x, y: x // y + (x % y != 0),
}
_UNSIGNED = {
    "shrui": operator.rshift,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "minui": np.minimum,
    "maxui": np.maximum,
}
_SIGNED_CASTS = ("index_cast", "extsi", "trunci")
_UNSIGNED_CASTS = ("index_castui", "extui")


class InvalidProgramError(Exception):
    """The program uses an undefined name, or is too large to run."""


class Interval(NamedTuple):
    """Signed bounds for each iteration. They are one object if the value is exact."""

    low: np.ndarray
    high: np.ndarray

    @property
    def is_exact(self):
        return self.low is self.high

    @property
    def is_small(self):
        return max(-int(self.low.min(initial=0)), self.high.max(initial=0)) < _SAFE_MAGNITUDE

    def take(self, indices):
        low = self.low[indices]
        return Interval(low, low if self.is_exact else self.high[indices])


@dataclass(frozen=True)
class Layout:
    shifts: dict
    """For each array, what is added to each subscript so that the least is 0."""
    shapes: list
    """For each call, the shape of each array."""
    wrapping: set
    """The expressions that may overflow."""


def _get_limits(type):
    bit_width = min(64, get_bit_width(type))
    return -(1 << bit_width - 1), (1 << bit_width - 1) - 1


def _to_unsigned(values, type):
    return values.astype(np.uint64) & np.uint64((1 << get_bit_width(type)) - 1)


def _to_signed(values, type):
    unused_bits = 64 - get_bit_width(type)
    return values.astype(np.int64) << unused_bits >> unused_bits


def _compute_exact(expr, values):
    """Return the result of `expr` on operands with these `values`, or None for an unknown op."""
    op, operand_type = expr.op, expr.operands[0].type
    if op in _UNSIGNED or op in _UNSIGNED_CASTS or (op == "cmpi" and expr.attribute[0] == "u"):
        values = [_to_unsigned(value, operand_type) for value in values]
    if op == "cmpi":
        return getattr(operator, expr.attribute[-2:])(*values)
    if op == "select":
        return np.where(*values)
    if op in _SIGNED_CASTS or op in _UNSIGNED_CASTS:
        return values[0]
    function = _SIGNED.get(op) or _UNSIGNED.get(op)
    return function and function(*values)


def _compute_bounds(expr, operands):
    """Return bounds on the result of `expr` before it wraps, or None."""
    op, first, last = expr.op, operands[0], operands[-1]
    is_mask = last.is_small and (last.low >= 0).all()
    if op in _MONOTONE:
        return _MONOTONE[op](first.low, last.low), _MONOTONE[op](first.high, last.high)
    if op == "select":
        return np.minimum(operands[1].low, last.low), np.maximum(operands[1].high, last.high)
    if op in ("andi", "minui", "remui", "mod") and is_mask:
        return 0 * last.low, last.high - (op in ("remui", "mod"))
    if not all(operand.is_small for operand in operands):
        return None
    if op in _ARITHMETIC or op in ("shrsi", "floordivsi"):
        corners = [_SIGNED[op](x, y) for x in first for y in last]
        return np.minimum.reduce(corners), np.maximum.reduce(corners)
    if op in _SIGNED_CASTS or (op in _UNSIGNED_CASTS and is_mask):
        return first
    if op in _UNSIGNED_CASTS and (bit_width := get_bit_width(expr.operands[0].type)) < 64:
        return 0 * first.low, np.full_like(first.low, (1 << bit_width) - 1)
    return None


class _Evaluator:
    """A scope maps each name to its `Interval`, or to None if it is no integer."""

    def __init__(self, program):
        self.call_count = len(program.calls)
        self.wrapping = set()
        self.extents = {
            array: np.full((array.rank, 2, self.call_count), np.nan)
            for array in collect_arrays(program.body)
        }
        """For each axis, the least and the greatest subscript in each call."""
        self.parameters = {
            name: [call[name] for call in program.calls] for name in program.calls[0]
        }

    def make_interval(self, scope, low, high):
        lows = np.full(len(scope["call"].low), low, np.int64)
        return Interval(lows, lows if low == high else np.full_like(lows, high))

    def make_unknown(self, type, scope):
        return self.make_interval(scope, *_get_limits(type)) if is_integer(type) else None

    def split_scope(self, condition, scope):
        """Return the scopes of the iterations in which `condition` may hold, and may fail."""
        low, high = self.evaluate(condition, scope)
        return [self.take_scope(scope, mask) for mask in (low < 0, high >= 0)]

    def take_scope(self, scope, indices):
        return {name: value and value.take(indices) for name, value in scope.items()}

    def record_access(self, expr, scope):
        array, calls = expr.attribute, scope["call"].low
        if array.is_local and array.name not in scope:
            raise InvalidProgramError(f"{array.name} is not allocated")
        starts = np.flatnonzero(np.diff(calls, prepend=-1))
        for axis, subscript in enumerate(expr.operands):
            low, high = self.evaluate(subscript, scope)
            if len(calls):
                extra = (get_lane_count(expr.type) - 1.0) * (axis == array.rank - 1)
                least, greatest = self.extents[array][axis]
                np.fmin.at(least, calls[starts], np.minimum.reduceat(low, starts))
                np.fmax.at(greatest, calls[starts], np.maximum.reduceat(high, starts) + extra)

    def evaluate(self, expr, scope):
        match expr.op:
            case "variable" if expr.attribute not in scope:
                raise InvalidProgramError(f"{expr.attribute} is not defined")
            case "variable":
                return scope[expr.attribute]
            case "parameter" if is_integer(expr.type):
                values = np.array(self.parameters[expr.attribute])[scope["call"].low]
                return Interval(values, values)
            case "constant" if is_integer(expr.type) and get_bit_width(expr.type) <= 64:
                return self.make_interval(scope, expr.attribute, expr.attribute)
            case "load":
                self.record_access(expr, scope)
                if limit := expr.attribute.value_limit:
                    return self.make_interval(scope, 0, limit - 1)
            case "if":
                branch_scopes = self.split_scope(expr.operands[0], scope)
                for value, branch_scope in zip(expr.operands[1:], branch_scopes, strict=True):
                    self.evaluate(value, branch_scope)
            case "call":
                inner = self.run_block(expr.attribute.body, scope) if expr.attribute else scope
                values = [self.evaluate(operand, inner) for operand in expr.operands]
                if len(values) == 1:
                    return values[0]
            case _:
                operands = [self.evaluate(operand, scope) for operand in expr.operands]
                if (result := self.evaluate_op(expr, operands)) is not None:
                    return result
                self.wrapping.add(expr)
        return self.make_unknown(expr.type, scope)

    def evaluate_op(self, expr, operands):
        types = [expr.type, *(operand.type for operand in expr.operands)]
        if not operands or not all(is_integer(t) and get_bit_width(t) <= 64 for t in types):
            return None
        least, greatest = _get_limits(expr.type)
        if all(operand.is_exact for operand in operands):
            values = [operand.low for operand in operands]
            if (exact := _compute_exact(expr, values)) is None:
                return None
            wrapped = _to_signed(exact, expr.type)
            if expr.op in _ARITHMETIC:
                estimate = _ARITHMETIC[expr.op](*(value.astype(float) for value in values))
                if (wrapped != exact).any() or (abs(estimate) > 2.0**62).any():
                    self.wrapping.add(expr)
            return Interval(wrapped, wrapped)
        bounds = _compute_bounds(expr, operands)
        if bounds is None or (bounds[0] < least).any() or (bounds[1] > greatest).any():
            return None
        return Interval(*bounds)

    def run_block(self, statements, scope):
        scope = dict(scope)
        for statement in statements:
            match statement:
                case Store(target, value):
                    self.evaluate(value, scope)
                    self.record_access(target, scope)
                case Let(name, value):
                    scope[name] = self.evaluate(value, scope)
                case Allocate(array):
                    scope[array.name] = None
                case Call(body):
                    self.run_block(body, scope)
                case If(condition, body, else_body, results):
                    taken, skipped = self.split_scope(condition, scope)
                    taken, skipped = self.run_block(body, taken), self.run_block(else_body, skipped)
                    for result in results:
                        self.evaluate(result.first, taken)
                        self.evaluate(result.second, skipped)
                        scope[result.name] = self.make_unknown(result.first.type, scope)
                case For():
                    self.run_loop(statement, scope)
        return scope

    def run_loop(self, loop, scope):
        lower, upper = self.evaluate(loop.lower, scope), self.evaluate(loop.upper, scope)
        if not (lower.is_small and upper.is_small) or (loop.step > 1 and not lower.is_exact):
            raise InvalidProgramError("a loop bound is unknown")
        if upper.high.max(initial=0) + loop.step > _get_limits(loop.upper.type)[1]:
            raise InvalidProgramError("a loop's last step may overflow")
        trip_counts = np.maximum(0, -((lower.low - upper.high) // loop.step))
        if trip_counts.sum() > _MAX_ITERATIONS:
            raise InvalidProgramError("too many iterations")
        parents = np.repeat(np.arange(len(trip_counts)), trip_counts)
        iterations = np.arange(len(parents)) - (np.cumsum(trip_counts) - trip_counts)[parents]
        inner = self.take_scope(scope, parents)
        counter = lower.low[parents] + loop.step * iterations
        inner[loop.counter] = Interval(counter, counter)
        is_counted = lower.is_exact and upper.is_exact and not loop.exit
        for result in loop.results:
            initial, type = self.evaluate(result.first, scope), result.first.type
            increments = self.find_increments(result) if is_counted else None
            if increments and initial.is_small and get_bit_width(type) >= 32:
                inner[result.name] = _advance_interval(
                    initial.take(parents), increments, iterations
                )
                scope[result.name] = _advance_interval(initial, increments, trip_counts)
            else:
                inner[result.name] = self.make_unknown(type, inner)
                scope[result.name] = self.make_unknown(type, scope)
        inner = self.run_block(loop.body, inner)
        for result in loop.results:
            self.evaluate(result.second, inner)
        if loop.exit:
            self.evaluate(loop.exit.condition, inner)
            scope[loop.counter] = self.make_unknown(loop.lower.type, scope)

    def find_increments(self, result):
        """For `x = x + c` or `x = x + select(_, c, d)`, return the least and greatest step."""
        following = result.second
        if following.op != "addi" or following.operands[0].attribute != result.name:
            return None
        step = following.operands[1]
        steps = step.operands[1:] if step.op == "select" else [step]
        if any(x.op != "constant" or abs(x.attribute) > 64 for x in steps):
            return None
        return min(x.attribute for x in steps), max(x.attribute for x in steps)


def _advance_interval(start, increments, counts):
    low = start.low + increments[0] * counts
    is_exact = start.is_exact and increments[0] == increments[1]
    return Interval(low, low if is_exact else start.high + increments[1] * counts)


def _fit_base(view, size, base_size):
    """Return the sizes, by axis and call, with which the base of `view` holds all its elements."""
    match view.view_op:
        case "collapse_shape":
            return np.array([np.maximum(base_size[0], -(-size[0] // base_size[1])), base_size[1]])
        case "expand_shape":
            return np.maximum(-(-base_size // size[1]), size[0]) * size[1]
        case "transpose":
            return np.maximum(base_size, size[::-1])
    spans = np.c_[list(view.steps)] * (size - 1)
    spans = spans.sum(axis=0) if view.view_op == "reinterpret_cast" else spans
    return np.maximum(base_size, np.c_[list(view.offsets)] + spans + 1)


def compute_layout(program):
    """Shift and size each array, so that the program may touch both ends of each axis."""
    evaluator = _Evaluator(program)
    calls = np.arange(len(program.calls))
    evaluator.run_block(program.body, {"call": Interval(calls, calls)})
    shifts, sizes = {}, {}
    for array, extents in evaluator.extents.items():
        if np.nan_to_num(abs(extents)).max(initial=0) > _MAX_ELEMENTS:
            raise InvalidProgramError(f"a subscript of {array.name} is unbounded")
        shift = -np.nan_to_num(np.fmin.reduce(extents[:, 0], axis=1)).astype(int)
        if array.row_length:
            shift[-1] = max(0, shift[-1])
        size = np.nan_to_num(extents[:, 1] + shift[:, None] + 1, nan=1).astype(int)
        if array.row_length:
            size[-1] = max(array.row_length, size[-1].max())
        if array.kind == "static" or array.is_local:
            size[:] = size.max(axis=1, keepdims=True)
        shifts[array], sizes[array] = shift.tolist(), size
    for view in (array for array in sizes if array.base):
        sizes[view.base] = _fit_base(view, sizes[view], sizes[view.base])
    if any(size.prod(axis=0, dtype=float).max() > _MAX_ELEMENTS for size in sizes.values()):
        raise InvalidProgramError("an array is too large")
    if not any(isinstance(node, Store) for node in walk_nodes(program.body)):
        raise InvalidProgramError("nothing is stored")
    shapes = [{array: tuple(size[:, k].tolist()) for array, size in sizes.items()} for k in calls]
    return Layout(shifts, shapes, evaluator.wrapping)
