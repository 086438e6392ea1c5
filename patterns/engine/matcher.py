"""Compiles the rules for one op name into a Python function: a decision tree of nested `if`s.

Each order of a pattern's commutative operands becomes a path of tests. Paths share their common
prefix where that preserves the order of the rules.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s
from itertools import product
from math import copysign
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, FloatAttr, IntAttr, i1
from xdsl.ir import Attribute, Block, Operation, OpResult
from xdsl.pattern_rewriter import PatternRewriter

from vdialects.upstream.constants import is_bitwise_equal
from vdialects.upstream.types import get_element_type
from vdialects.xdsl_internals import OPERANDS_FIELD

from ..attributes import Number, read_attribute
from ..properties import convert_property, get_declared_properties
from ..values import CONSTANT_SOURCES, get_splat_constant
from .declarations import get_result_count, has_segment_sizes, split_operands
from .emit import create_builder_before
from .rules import Rule
from .terms import Exact, RegionTerm, Term, TypePattern, Variable, Variadic
from .validation import Pattern

Matcher = Callable[[Operation, PatternRewriter], Rule | None]


@dataclass(frozen=True)
class Test:
    """One condition of a match, as Python source."""

    condition: str
    setup: str = ""
    """A statement that runs before `condition` is evaluated."""
    on_success: str = ""
    """A statement that runs if `condition` holds."""
    is_case: bool = False
    """Whether this test is mutually exclusive with the other cases that have the same `setup`."""
    subject: tuple[Any, ...] = field(default=(), compare=False)
    """For explanations: the term, its part, the expectation, and the source of the actual value."""

    def is_exclusive_with(self, other: Test) -> bool:
        return self.is_case and other.is_case and self.setup == other.setup and self != other


@dataclass
class _Node:
    test: Test | None
    children: list[_Node] = field(default_factory=list["_Node"])
    action: str = ""

    def get_or_add_child(self, test: Test) -> _Node:
        for earlier in reversed(self.children):
            if earlier.test == test:
                return earlier
            if earlier.test is None or not earlier.test.is_exclusive_with(test):
                break
        self.children.append(_Node(test))
        return self.children[-1]

    def generate_lines(self, indent: str, emitted_setups: frozenset[str]) -> Iterator[str]:
        for child in self.children:
            if child.test is None:
                yield indent + child.action
                continue
            if child.test.setup not in emitted_setups:
                emitted_setups |= {child.test.setup}
                yield indent + child.test.setup
            yield f"{indent}if {child.test.condition}:"
            yield f"{indent} {child.test.on_success}"
            yield from child.generate_lines(indent + " ", emitted_setups)


def _matches_literal(left: object, right: object) -> bool:
    """Return whether two literals are equal. +0 differs from -0, and all NaNs are equal."""
    if isinstance(left, Number) and isinstance(right, Number):
        if left == 0 == right:
            return copysign(1, left) == copysign(1, right)
        return left == right or (left != left and right != right)
    return left == right


def _has_only_ops(block: Block, matched: Sequence[Operation]) -> bool:
    """Return whether each op of `block` is its terminator, a constant or in `matched`."""
    return all(
        op.next_op is None or op in matched or op.name == "arith.constant" for op in block.ops
    )


def _read_type_part(attribute: Attribute) -> Any:
    if isinstance(attribute, ArrayAttr):
        return tuple(map(_read_type_part, cast(Any, attribute).data))
    return (
        cast(Any, attribute).data if isinstance(attribute, IntAttr) else read_attribute(attribute)
    )


def _read_float(attribute: Attribute | None) -> Any:
    return attribute.value.data if isinstance(attribute, FloatAttr) else read_attribute(attribute)


class Namespace(dict[str, Any]):
    """The globals of a matcher. Objects are bound by name, so no user text enters its source."""

    def __init__(self) -> None:
        super().__init__(
            OpResult=OpResult,
            CONSTANT_SOURCES=CONSTANT_SOURCES,
            has_only_ops=_has_only_ops,
            split_operands=split_operands,
            is_bitwise_equal=is_bitwise_equal,
            create_builder_before=create_builder_before,
            get_splat_constant=get_splat_constant,
            get_element_type=get_element_type,
            read_attribute=read_attribute,
            read_float=_read_float,
            read_type_part=_read_type_part,
            matches_literal=_matches_literal,
        )

    def bind_object(self, value: object) -> str:
        is_literal = isinstance(value, Number | str)
        name = f"k{id(value)}" if not is_literal else "k_" + repr(value).encode().hex()
        self[name] = value
        return name


class Path:
    """The tests for one operand order of a pattern. Locals are named by their operand path."""

    def __init__(self, pattern: Pattern, namespace: Namespace) -> None:
        self.bind_object = namespace.bind_object
        self.tests: list[Test] = []
        self.ops: list[str] = []
        self.closed_blocks: list[tuple[str, tuple[Term, str]]] = []
        """The blocks that may hold no op outside the match, each with its `_part`."""
        self.captures = {"root": "op"}
        self._origins: dict[Term, tuple[str, int]] = {}
        """The op and result index that each term matched first."""
        if isinstance(pattern, Term):
            self._part = (pattern, "")
            """The term, and the part of it, that the next tests concern."""
            self._add_op_tests(pattern, "op", f"op.results[{pattern.result_index}]")
            for block, part in self.closed_blocks:
                self._part = part
                condition = f"has_only_ops({block}, ({', '.join(self.ops)},))"
                self._add_test(condition, "only the matched ops and constants", block)
        else:
            self.ops.append("op")

    def _add_test(
        self,
        condition: str,
        expected: object,
        actual: str,
        setup: str = "",
        on_success: str = "",
        is_case: bool = False,
    ) -> None:
        """Add a `Test` that compares the value of the source `actual` with `expected`."""
        subject = (*self._part, expected, actual)
        self.tests.append(Test(condition, setup, on_success, is_case, subject))

    def _add_op_tests(self, term: Term, op: str, result: str) -> None:
        self.ops.append(op)
        first, index = self._origins.setdefault(term.origin or term, (op, term.result_index))
        if index != term.result_index:
            self._add_test(f"{first} is {op}", "another result of the same op", result)
        if term.group_sizes is not None and has_segment_sizes(term.op):
            for index, group in enumerate(term.groups):
                sequence, label = f"split_operands({op})[{index}]", f"group {index} operand"
                self._add_sequence_tests(group, sequence, f"{op}g{index}", term, label)
        else:
            self._add_sequence_tests(term.operands, f"{op}.{OPERANDS_FIELD}", op, term, "operand")
        for index, region in enumerate(term.regions):
            self._add_region_tests(region, op, index, term)
        for name, expected in term.properties.items():
            self._part = (term, name)
            self._add_property_tests(term.op, op, name, expected)
        self._add_result_tests(term, op, result)

    def _add_result_tests(self, term: Term, op: str, result: str) -> None:
        self._part = (term, "results")
        if term.type.__class__ is tuple:
            count = len(term.type)
            self._add_test(f"len({op}.results) == {count}", count, f"len({op}.results)")
            for index, type in enumerate(term.type):
                self._part = (term, f"result {index}")
                self._add_type_tests(type, f"{op}.results[{index}].type")
        elif op == "op" and get_result_count(term.op) is None and (term.type or term.variable):
            expected = f"more than {term.result_index}"
            self._add_test(f"len(op.results) > {term.result_index}", expected, "len(op.results)")
        self._part = (term, "result")
        if term.type.__class__ is not tuple:
            self._add_type_tests(term.type, f"{result}.type")
        if term.variable is not None:
            self._capture_value(term.variable, result)

    def _add_property_tests(self, cls: type[Operation], op: str, name: str, expected: Any) -> None:
        key = self.bind_object(name)
        attribute, data = f"{op}.get_attr_or_prop({key})", f"{op}_{key}"
        if isinstance(expected, Exact):
            data = f"exact_{data}"
            self._add_test(f"{data} is not None", expected, data, f"{data} = {attribute}")
            self._add_equality_test(expected.value, data)
            self._add_type_tests(expected.type, f"getattr({data}, 'type', None)")
        elif isinstance(expected, Variable):
            self._add_data_test(expected, data, f"{data} = read_attribute({attribute})")
        else:
            if declarations := get_declared_properties(cls).get(name):
                expected = convert_property(cls, name, expected)
                if expected is not None and (default := declarations[0].default_value) is not None:
                    data, fallback = f"d{id(default)}{data}", self.bind_object(default)
                    attribute = f"({fallback} if {attribute} is None else {attribute})"
            literal = (
                tuple(cast(Any, expected)) if type(expected) is list else _read_float(expected)
            )
            self._add_data_test(literal, f"f{data}", f"f{data} = read_float({attribute})")

    def _unpack_sequence(self, patterns: Sequence[Any], sequence: str, prefix: str) -> list[str]:
        """Test the length of `sequence`, and return a local for each of `patterns`."""
        values = [f"{prefix}_{k}" for k in range(len(patterns))]
        length, count = f"n_{prefix}", len(patterns)
        setup = f"{length} = len({sequence})"
        if not any(isinstance(pattern, Variadic) for pattern in patterns):
            unpack = f"[{', '.join(values)}] = {sequence}"
            self._add_test(f"{length} == {count}", count, length, setup, unpack, True)
            return values
        # Each position of the variadic pattern has its own names, as setups are shared by name.
        index = [isinstance(pattern, Variadic) for pattern in patterns].index(True)
        values = [f"{prefix}v{index}of{count}_{k}" for k in range(count)]
        targets = ", ".join("*" * (k == index) + value for k, value in enumerate(values))
        unpack = f"[{targets}] = {sequence}; {values[index]} = tuple({values[index]})"
        self._add_test(f"{length} >= {count - 1}", f"at least {count - 1}", length, setup, unpack)
        return values

    def _add_sequence_tests(
        self, patterns: Sequence[Any], sequence: str, prefix: str, term: Term, label: str
    ) -> None:
        """Match `patterns`, of which at most one is variadic, against the values in `sequence`."""
        self._part = (term, f"{label} count")
        values = self._unpack_sequence(patterns, sequence, prefix)
        for index, (pattern, value) in enumerate(zip(patterns, values, strict=True)):
            self._part = (term, f"{label} {index}")
            self._add_operand_tests(pattern, value)

    def _add_region_tests(self, region: RegionTerm, op: str, index: int, term: Term) -> None:
        block, label = f"{op}r{index}", f"region {index}"
        part = self._part = (term, label)
        setup = (
            f"{block} = {op}.regions[{index}].first_block if len({op}.regions) > {index} else None"
        )
        if region.is_empty:
            return self._add_test(f"{block} is None", "no block", block, setup)
        is_single = f"{block} is not None and {block}.next_block is None"
        self._add_test(f"{is_single} and {block}.last_op is not None", "one block", block, setup)
        if region.terminator is not None:
            name, actual = region.terminator.name, f"{block}.last_op.name"
            self._add_test(f"{actual} == {self.bind_object(name)}", name, actual)
        if region.args is not None:
            arguments = f"{block}.args"
            self._add_sequence_tests(region.args, arguments, f"{block}a", term, f"{label} argument")
        yielded = f"{block}.last_op.{OPERANDS_FIELD}"
        self._add_sequence_tests(region.operands, yielded, block, term, f"{label} yielded value")
        if isinstance(region.block, Variable):
            self._capture_value(region.block, block)
        else:
            self.closed_blocks.append((block, part))

    def _add_type_tests(self, expected: Any, actual: str) -> None:
        """Match the type, or part of a type, that the source `actual` computes."""
        prefix = "t" + actual.encode().hex()
        if isinstance(expected, TypePattern):
            condition = f"isinstance({actual}, {self.bind_object(expected.cls)})"
            self._add_test(condition, expected, actual)
            for name, part in expected.parts.items():
                local = f"t{blake2s(f'{prefix}.{name}'.encode(), digest_size=8).hexdigest()}"
                setup = f"{local} = read_type_part(getattr({actual}, {self.bind_object(name)}))"
                self._add_test("True", expected, actual, setup)
                self._add_type_tests(part, local)
        elif isinstance(expected, list | tuple):
            parts = cast(Sequence[Any], expected)
            self._add_test(f"type({actual}) is tuple", "an array", actual)
            self._part = (self._part[0], f"{self._part[1]} type part")
            for part, local in zip(
                parts, self._unpack_sequence(parts, actual, prefix), strict=True
            ):
                self._add_type_tests(part, local)
        elif expected is not None:
            self._add_equality_test(expected, actual)

    def _add_operand_tests(self, pattern: Any, value: str) -> None:
        if isinstance(pattern, Variable):
            self._capture_value(pattern, value)
        elif isinstance(pattern, Variadic):
            self._add_equality_test(pattern, value)
        elif isinstance(pattern, Term):
            name = f"name{pattern.result_index}_{value}"
            is_result = f"type({value}) is OpResult and {value}.index == {pattern.result_index}"
            setup = f"{name} = {value}.op.name if {is_result} else None"
            condition = f"{name} == {self.bind_object(pattern.op.name)}"
            self._add_test(condition, pattern, value, setup, f"{value}o = {value}.op", True)
            self._add_op_tests(pattern, f"{value}o", value)
        else:
            may_be_constant = f"type({value}) is OpResult and {value}.op.name in CONSTANT_SOURCES"
            number, setup = (
                pattern.value,
                f"c_{value} = get_splat_constant({value}) if {may_be_constant} else None",
            )
            self._add_test(f"c_{value} is not None", pattern, value, setup)
            if isinstance(number, bool):
                condition = f"get_element_type({value}.type) == {self.bind_object(i1)}"
                self._add_test(condition, i1, f"{value}.type")
                number = -number
            self._add_data_test(number, f"c_{value}", setup)
            self._add_type_tests(pattern.type, f"{value}.type")

    def _capture_value(self, variable: Variable, value: str) -> None:
        if (first := self.captures.setdefault(variable.name, value)) != value:
            self._add_test(f"{first} is {value}", Variable(variable.name), value)
        self._add_type_tests(variable.type, f"{value}.type")

    def _add_equality_test(self, expected: object, actual: str) -> None:
        if not isinstance(expected, Variable | Variadic):
            self._add_test(f"{actual} == {self.bind_object(expected)}", expected, actual)
        elif (first := self.captures.setdefault(expected.name, actual)) != actual:
            self._add_test(f"{first} == {actual}", expected, actual)

    def _add_data_test(self, expected: object, data: str, setup: str) -> None:
        if not isinstance(expected, Variable):
            literal = self.bind_object(expected)
            is_nonzero_number = isinstance(expected, Number) and abs(expected) > 0
            condition = (
                f"{data} == {literal}"
                if is_nonzero_number
                else f"matches_literal({data}, {literal})"
            )
        elif (first := self.captures.setdefault(expected.name, data)) != data:
            condition = f"matches_literal({first}, {data}) and is_bitwise_equal({first}, {data})"
        else:
            condition = "True"
        self._add_test(condition, expected, data, setup)

    def generate_action(self, rule: Rule) -> str:
        """Return the statement that evaluates the guard of `rule`, and applies its result."""
        rule_name = self.bind_object(rule)
        arguments = ", ".join(
            "build" if name == "build" else self.captures[name] for name in rule.parameters
        )
        call = f"{self.bind_object(rule.result)}({arguments})"
        conditions: list[str] = []
        if rule.guard is not None:
            pairs = ", ".join(
                f"{self.bind_object(name)}: {expression}"
                for name, expression in self.captures.items()
            )
            conditions.append(f"{self.bind_object(rule.guard.predicate)}({{{pairs}}})")
        build = "None"
        if "build" in rule.parameters:
            conditions.append("(build := create_builder_before(op, rewriter))")
            build = "build"
        conditions.append(f"(result := {call}) is not None")
        replace_call = (
            f"{rule_name}.replace_root(({', '.join(self.ops)},), result, rewriter, {build})"
        )
        return f"if {' and '.join(conditions)}: {replace_call}; return {rule_name}"


def enumerate_orders(pattern: Any) -> Iterator[Any]:
    """Yield `pattern` with each order of its commutative operands."""
    if not isinstance(pattern, Term | RegionTerm):
        yield pattern
        return
    for operands in product(*map(enumerate_orders, pattern.operands)):
        if isinstance(pattern, RegionTerm):
            yield replace(pattern, operands=operands)
            continue
        for regions in product(*map(enumerate_orders, pattern.regions)):
            origin = pattern.origin or pattern
            yield replace(pattern, operands=operands, regions=regions, origin=origin)
            if pattern.commutative and not _is_same_variable(*operands[:2]):
                swapped = (operands[1], operands[0], *operands[2:])
                yield replace(pattern, operands=swapped, regions=regions, origin=origin)


def _is_same_variable(left: object, right: object) -> bool:
    return isinstance(left, Variable) and left == right


def compile_matcher(op_name: str, rules: Sequence[Rule]) -> Matcher:
    """Return a function that applies the first of `rules` that matches an op named `op_name`."""
    namespace, tree = Namespace(), _Node(None)
    for rule in rules:
        for pattern in rule.patterns:
            if (pattern.op if isinstance(pattern, Term) else pattern).name != op_name:
                continue
            for order in enumerate_orders(pattern):
                path, node = Path(order, namespace), tree
                for test in path.tests:
                    node = node.get_or_add_child(test)
                node.children.append(_Node(None, action=path.generate_action(rule)))
    source = "\n".join(["def match(op, rewriter):", *tree.generate_lines(" ", frozenset([""]))])
    scope = dict(namespace)
    exec(compile(source, f"<rules for {op_name}>", "exec"), scope)
    return scope["match"]
