"""Counts the firings of transformations, by watching their functions through `sys.monitoring`."""

import inspect
import pkgutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

_TOOL_ID = 4
_EVENTS = sys.monitoring.events
_TENTATIVE_STAGES = {
    "polly.detect:_replace_with_scop": lambda result: True,
    "polly.schedule:_reschedule_scop": lambda result: result and "left to LLVM" not in result[0],
}
"""What fires in these counts only if they return, and their result passes the test."""


@dataclass(frozen=True)
class Probe:
    """A transformation fires when `function` calls `callee`, or without one, when it returns."""

    name: str
    function: str
    """As `module:qualified_name`, within `vdialects.patterns`."""
    callee: str | None = None
    count: Callable | None = None
    """Returns the number of firings, or a truth value. Takes `result` and locals, by name."""


def resolve_code(function):
    """Return the code object of `function`. Raise `LookupError` if it no longer exists."""
    try:
        return inspect.unwrap(pkgutil.resolve_name(f"vdialects.patterns.{function}")).__code__
    except (AttributeError, ImportError) as error:
        raise LookupError(f"cannot watch {function}: {error}") from None


@cache
def _get_parameter_names(count):
    return tuple(inspect.signature(count).parameters) if count else ()


@cache
def index_probes(probes):
    """Return the probes by code object and callee, and check that all their names exist."""
    index, errors = defaultdict(list), []
    for probe in probes:
        code = resolve_code(probe.function)
        known = {"result", None, *code.co_names, *code.co_varnames}
        known.update(code.co_cellvars, code.co_freevars)
        if missing := {probe.callee, *_get_parameter_names(probe.count)} - known:
            errors.append(f"cannot count '{probe.name}': {probe.function} lacks {missing}")
        index[code, probe.callee].append(probe)
    if errors:
        raise LookupError("\n".join(errors))
    return dict(index)


@contextmanager
def count_firings(probes):
    """Yield a `Counter` that gets the firings of each of `probes`, by name."""
    index = index_probes(probes)
    stages = {resolve_code(name): test for name, test in _TENTATIVE_STAGES.items()}
    counts, tentative = Counter(), Counter()

    def record(code, callee, frame, result=None):
        for probe in index.get((code, callee), ()):
            names = _get_parameter_names(probe.count)
            values = [result if name == "result" else frame.f_locals[name] for name in names]
            if count := probe.count(*values) if probe.count else True:
                caller = frame
                while caller and caller.f_code not in stages:
                    caller = caller.f_back
                (tentative if caller else counts)[probe.name] += count if type(count) is int else 1

    def on_start(code, offset):
        tentative.clear()

    def on_call(code, offset, callee, first_argument):
        record(code, getattr(callee, "__name__", ""), sys._getframe(1))

    def on_return(code, offset, result):
        record(code, None, sys._getframe(1), result)
        if code in stages and stages[code](result):
            counts.update(tentative)

    events = defaultdict(int, dict.fromkeys(stages, _EVENTS.PY_START | _EVENTS.PY_RETURN))
    for code, callee in index:
        events[code] |= _EVENTS.CALL if callee else _EVENTS.PY_RETURN
    callbacks = {_EVENTS.PY_START: on_start, _EVENTS.CALL: on_call, _EVENTS.PY_RETURN: on_return}
    sys.monitoring.use_tool_id(_TOOL_ID, __name__)
    try:
        for event, callback in callbacks.items():
            sys.monitoring.register_callback(_TOOL_ID, event, callback)
        for code, event_set in events.items():
            sys.monitoring.set_local_events(_TOOL_ID, code, event_set)
        yield counts
    finally:
        sys.monitoring.free_tool_id(_TOOL_ID)


def probe_rule(group, rule_name):
    function = "engine.driver:apply_selected_rules"
    return Probe(f"{group}: {rule_name}", function, count=lambda result: result[rule_name])


def probe_remark(name, text):
    return Probe(
        name, "polly.schedule:_reschedule_scop", count=lambda result: str(result).count(text)
    )


def probe_result(name, function):
    return Probe(name, function, count=lambda result: bool(result))
