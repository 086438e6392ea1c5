"""Finds the sub-pattern or guard that keeps a rule from firing at an op."""

from io import StringIO
from typing import Any, cast

from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.printer import Printer

from vdialects.errors import format_location, format_single_line

from .conditions import Captures, Guard
from .flags import get_fast_math_flags
from .matcher import Namespace, Path, Test, enumerate_orders
from .rules import Rule
from .terms import Term, Variable, Variadic


def explain_mismatch(rule: Rule, op: Operation) -> str | None:
    """Return why the patterns or the guard of `rule` reject `op`, or None if they accept it.

    Of several patterns and operand orders, the one that passes most tests is described. The rule's
    function is not called, and `op` is not changed.
    """
    failures: list[tuple[float, str]] = []
    for pattern in rule.patterns:
        if (pattern.op if isinstance(pattern, Term) else pattern).name == op.name:
            for order in enumerate_orders(pattern):
                if (failure := _run_tests(rule, order, op)) is None:
                    return None
                failures.append(failure)
    if not failures:
        return f"the rule matches {' or '.join(rule.root_names)}, not {op.name}"
    return max(failures, key=lambda failure: failure[0])[1]


def _run_tests(rule: Rule, pattern: Any, op: Operation) -> tuple[float, str] | None:
    """Run the matcher's tests one at a time. Return how many passed, and the failure."""
    path = Path(pattern, namespace := Namespace())
    scope = {**namespace, "op": op}
    for index, test in enumerate(path.tests):
        exec(test.setup, scope)
        if not eval(test.condition, scope):
            return index, _format_failed_test(test, path, scope)
        exec(test.on_success, scope)
    if rule.guard is None:
        return None
    captures = {name: eval(source, scope) for name, source in path.captures.items()}
    for index, guard in enumerate(rule.guard.conjuncts or (rule.guard,)):
        if not guard.predicate(captures):
            return _GUARD_RANK + index, _format_failed_guard(guard, captures)
    return None


_GUARD_RANK = 1e6
"""Ranks a failed guard after every failed test of a pattern."""


def _format_failed_test(test: Test, path: Path, scope: dict[str, Any]) -> str:
    term, part, expected, source = test.subject
    if isinstance(expected, Variable | Variadic) and expected.name in path.captures:
        expected = f"{expected} = {_format_capture(eval(path.captures[expected.name], scope))}"
    actual = _format_capture(eval(source, scope))
    return f"in {term}, {part} is {actual}; expected {expected}"


def _format_failed_guard(guard: Guard, captures: Captures) -> str:
    names = sorted(guard.capture_names)
    texts = [f"{name} = {_format_capture(captures[name])}" for name in names]
    if guard.depends_on_use_counts:
        values = [n for n in names if isinstance(captures[n], SSAValue)]
        texts += [f"{captures[name].uses.get_length()} uses of {name}" for name in values]
    if guard.flags:
        ops = {n: captures[n].op for n in names if isinstance(captures[n], OpResult)}
        for name, op in (ops or {"the op": captures["root"]}).items():
            texts.append(f"{name}'s flags <{','.join(sorted(get_fast_math_flags(op)))}>")
    return f"the guard `{guard.text}` is false" + f", with {', '.join(texts)}" * bool(texts)


def _format_capture(capture: object) -> str:
    if isinstance(capture, SSAValue):
        value = cast(SSAValue, capture)
        if isinstance(value, OpResult):
            result = f"result {value.index} of " * (len(value.op.results) > 1)
            name = f"%{value.name_hint}, " if value.name_hint else ""
            return f"({name}{result}{_format_op(value.op)})"
        name = f"%{value.name_hint}" if value.name_hint else f"#{cast(Any, value).index}"
        return f"(block argument {name} : {value.type})"
    if isinstance(capture, Block):
        return format_single_line(f"a block of {', '.join(op.name for op in capture.ops)}")
    if isinstance(capture, Operation):
        return capture.name
    if isinstance(capture, tuple):
        return f"[{', '.join(map(_format_capture, cast(Any, capture)))}]"
    return "absent" if capture is None else format_single_line(capture)


def _format_op(op: Operation) -> str:
    if op.regions:
        return op.name
    Printer(text := StringIO()).print_op(op)
    return format_single_line(text.getvalue().partition(" = ")[2], 120)


def format_op_position(op: Operation) -> str:
    """Return the location of `op`, the name of its first result if it has one, and its name."""
    name = next((f"%{result.name_hint} = " for result in op.results if result.name_hint), "")
    return f"{format_location(op)}: {name}{op.name}"


def is_at_position(op: Operation, position: str) -> bool:
    """Return whether `op` is at `position`: `%name`, `@function`, or `[file:]line[:column]`."""
    if position.startswith("%"):
        return any(result.name_hint == position[1:] for result in op.results)
    if position.startswith("@"):
        parent = op.parent_op()
        name = parent and parent.get_attr_or_prop("sym_name")
        is_match = getattr(name, "data", None) == position[1:]
        return is_match or (parent is not None and is_at_position(parent, position))
    *files, line, column = ["", "", *format_location(op).rsplit(":", 2)]
    if position.replace(":", "").isdecimal():
        return position in (line, f"{line}:{column}")
    texts = (f"/{files[-1]}:{line}", f"/{files[-1]}:{line}:{column}")
    return any(text.endswith(f"/{position}") for text in texts)
