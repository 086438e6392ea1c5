"""Proves a rule for every value of the constants and properties that its patterns leave open.

Flags, predicates and enumerations are enumerated. Integers are symbolic. Operands come from an
opaque op, so a rule that looks past its pattern, for a constant for example, is noticed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, ClassVar, NamedTuple, cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import AnySignlessIntegerType, IndexType, IntegerAttr, UnitAttr
from xdsl.dialects.utils import EnumAttribute, FastMathFlag
from xdsl.ir import Attribute, Operation, OpResult, OpTraits, SSAValue
from xdsl.irdl import IRDLOperation, Variadicity
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from vdialects.errors import VdError
from vdialects.upstream import load_op_classes
from vdialects.upstream.types import get_element_bit_width, is_float

from ...patterns.attributes import (
    Number,
    convert_to_attribute,
    create_constant_attribute,
    read_attribute,
)
from ...patterns.builder import INDEX, OpBuilder
from ...patterns.engine import Rule, RuleError, RuleSet, Term, Variable
from ...patterns.engine.conditions import Guard
from ...patterns.engine.flags import NO_FLAGS, find_flags_property, make_flag_properties
from ...patterns.engine.matcher import enumerate_orders
from ...patterns.engine.terms import PREDICATES, Constant, Exact, TypePattern, Variadic
from ...patterns.engine.validation import Pattern
from .comparison import Rewrite
from .concolic import SymbolicInteger, explore_paths, get_symbolic, read_integer
from .evaluation import UNMODELLED_POISON_FLAGS, has_semantics
from .instances.builder import list_op_classes
from .instances.definitions import get_inherent_definitions, is_attribute, is_optional
from .instances.generator import Instance, InstanceGenerator
from .symbolic import SolverLimitError, SymbolicDomain, resize_term, z3
from .validity import apply_meanings, find_invalid_op, find_type_change

_MAX_CASES = 4096
_MAX_PATHS = 600
_PROPERTY_PATH_COST = 0.5
"""Each value of a property is a path, and a cheap one. Two shift amounts of an i32 must fit."""
_MAX_ALIASED_OPERANDS = 5
_FLAGS = frozenset(flag.value for flag in FastMathFlag)
_TRUE_GUARD = Guard("always", lambda captures: True, flags=NO_FLAGS)
_MODELLED_FLAGS = frozenset(("nnan", "ninf", "nsz"))


class IncompleteProofError(Exception):
    """The proof does not cover all values. The message gives the reason."""


class SuspectedCounterexampleError(Exception):
    """The rule may be incorrect on `instance`, whose constants and properties are concrete."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance


class _OpaqueOp(Operation):
    """Represents an arbitrary op, and counts the accesses to its Python attributes."""

    name = "vd.opaque"
    traits = OpTraits(tuple)
    access_count: ClassVar[int] = 0

    def __getattribute__(self, name: str) -> Any:
        _OpaqueOp.access_count += 1
        return super().__getattribute__(name)


class _Property(NamedTuple):
    op_index: int
    """The index among the matched ops."""
    name: str


@dataclass
class _Match:
    """The ops and values of an instance that correspond to the parts of its pattern."""

    ops: list[Operation] = field(default_factory=list[Operation])
    values: dict[str, SSAValue] = field(default_factory=dict[str, SSAValue])
    operands: list[SSAValue] = field(default_factory=list[SSAValue])
    """The operands that the pattern leaves unconstrained."""
    constants: list[tuple[str, Operation]] = field(default_factory=list[tuple[str, Operation]])
    types: dict[str, Attribute] = field(default_factory=dict[str, Attribute])
    properties: dict[_Property, Any] = field(default_factory=dict[_Property, Any])

    def add_op(self, pattern: Pattern, op: Operation) -> _Match:
        self.ops.append(op)
        if not isinstance(pattern, Term):
            self.operands += op.operands
            return self
        self.properties |= {
            _Property(len(self.ops) - 1, name): part for name, part in pattern.properties.items()
        }
        if pattern.variable is not None:
            self.values[pattern.variable.name] = op.results[pattern.result_index]
        if isinstance(pattern.type, Variable):
            self.types[pattern.type.name] = op.result_types[pattern.result_index]
        for part, operand in zip(pattern.operands, op.operands, strict=True):
            if isinstance(part.type, Variable):
                self.types[part.type.name] = operand.type
            if isinstance(part, Term):
                self.add_op(part, cast(Operation, operand.owner))
            elif isinstance(part, Variable):
                self.values[part.name] = operand
                self.operands.append(operand)
            elif isinstance(part, Constant) and isinstance(part.value, Variable):
                self.constants.append((part.value.name, cast(Operation, operand.owner)))
        return self


class _SymbolicBuilder(OpBuilder):
    """Builds a block argument for each symbolic constant."""

    def __init__(
        self, rewriter: PatternRewriter, instance: Instance, constant_terms: dict[str, Any]
    ):
        super().__init__(rewriter)
        self.instance, self.constant_terms = instance, constant_terms

    def constant(self, value: Number | Sequence[Number], type: Attribute = INDEX) -> SSAValue:
        if (number := get_symbolic(value)) is None or is_float(type):
            return super().constant(value, type)
        name = f"built.{len(self.constant_terms)}.constant"
        self.constant_terms[f"%{name}"] = resize_term(number.term, get_element_bit_width(type))
        return _add_argument(self.instance, name, type)


def _add_argument(instance: Instance, name: str, type: Attribute) -> SSAValue:
    argument = instance.block.insert_arg(type, len(instance.block.args))
    argument.name_hint = name
    return argument


def _set_inherent_attribute(op: Operation, name: str, value: Attribute | None) -> None:
    entries = op.attributes if is_attribute(type(op), name) else op.properties
    if value is None:
        entries.pop(name, None)
    else:
        entries[name] = value


def _list_subsets[Item](items: Sequence[Item]) -> list[list[Item]]:
    return [
        [item for bit, item in enumerate(items) if mask >> bit & 1]
        for mask in range(1 << len(items))
    ]


def _list_aliasings(types: Sequence[Attribute]) -> list[tuple[int, ...]]:
    """Return each way for operands to alias, as the index of the first equal operand for each."""
    if len(types) > _MAX_ALIASED_OPERANDS:
        raise IncompleteProofError(
            f"it has over {_MAX_ALIASED_OPERANDS} operands, which may coincide"
        )
    return [
        representatives
        for representatives in product(*(range(index + 1) for index in range(len(types))))
        if all(
            representatives[k] == k and types[k] == type
            for k, type in zip(representatives, types, strict=True)
        )
    ]


class _InstanceSpace:
    """The instances of one pattern that have the types of `template`."""

    def __init__(self, rule: Rule, pattern: Pattern, template: Instance) -> None:
        self.rule, self.pattern, self.template = rule, pattern, template
        match = _Match().add_op(pattern, template.root)
        guard = _TRUE_GUARD if rule.guard is None else rule.guard
        self.read_names = {*rule.parameters, *guard.capture_names}
        results = (name for name, value in match.values.items() if value.owner in match.ops)
        self.exposes_ops = not self.read_names.isdisjoint(("root", *results))
        """Whether the rule's code can read properties that the pattern does not capture."""
        self.exposes_ops |= guard.flags is None
        self.flags = _FLAGS if self.exposes_ops else _MODELLED_FLAGS.union(guard.flags or ())
        if any(value.owner not in (template.block, *match.ops) for value in match.operands):
            raise IncompleteProofError("a position is not tried at every value")
        self.choices: dict[_Property, Sequence[Attribute | None]] = {}
        self.terms: dict[str | _Property, Any] = {}
        for name, op in sorted(
            match.constants, key=lambda item: -get_element_bit_width(item[1].result_types[0])
        ):
            if not is_float(type := op.result_types[0]):
                self.terms[name] = z3.BitVec(
                    f"{name} constant {get_element_bit_width(type)}", get_element_bit_width(type)
                )
            elif name in self.read_names:
                raise IncompleteProofError(f"{name} is not tried at every float")
        for index, op in enumerate(match.ops):
            self._add_properties(op, index, match)
        self.aliasings = _list_aliasings(template.block.arg_types)
        self.extra_uses = _list_subsets([*match.values] if guard.depends_on_use_counts else [])

    def _add_properties(self, op: Operation, index: int, match: _Match) -> None:
        names = dict.fromkeys([*op.properties, *op.attributes])
        for cls in (type(op), load_op_classes(op.dialect_name()).get(op.name)):
            if cls is not None and issubclass(cls, IRDLOperation):
                definition = cls.get_irdl_definition()
                names |= dict.fromkeys([*definition.properties, *definition.attributes])
        for name in names:
            key, current = _Property(index, name), op.get_attr_or_prop(name)
            part = match.properties.get(key)
            is_fixed = key in match.properties and not isinstance(part, Variable)
            # Such a flag only adds poison to the original, unless the rule can read it.
            is_unread = key not in match.properties and not self.exposes_ops
            if (
                is_fixed
                or (is_unread and name in UNMODELLED_POISON_FLAGS)
                or "SegmentSizes" in name
            ):
                continue
            definition = get_inherent_definitions(type(op)).get(name)
            may_be_absent = is_optional(definition) and not has_semantics(op.name)
            if definition is not None and definition.constr.get_bases() == {UnitAttr}:
                self.choices[key] = [UnitAttr(), *[None] * is_optional(definition)]
            elif (values := self._list_values(op, name, current)) is not None:
                self.choices[key] = [*values, *[None] * may_be_absent]
            elif not may_be_absent and isa(
                current, IntegerAttr[AnySignlessIntegerType | IndexType]
            ):
                integer = current.type
                label = f"{name} property {index} {get_element_bit_width(integer)}"
                self.terms[key] = z3.BitVec(label, get_element_bit_width(integer))
            else:
                raise IncompleteProofError(f"{name} of {op.name} is not tried at every value")

    def _list_values(self, op: Operation, name: str, current: Any) -> Sequence[Attribute] | None:
        if (
            property_definition := find_flags_property(type(op))
        ) is not None and property_definition[0] == name:
            subsets = map(frozenset, _list_subsets(sorted(self.flags)))
            return [make_flag_properties(type(op), flags)[name] for flags in subsets]
        if name == "predicate" and op.name in PREDICATES:
            return [convert_to_attribute(number) for number in range(len(PREDICATES[op.name]))]
        if name == "overflowFlags" and op.dialect_name() == "arith":
            return [*map(arith.IntegerOverflowAttr, _list_subsets([*arith.IntegerOverflowFlag]))]
        if name == "overflowFlags" and isinstance(current, IntegerAttr):
            return [create_constant_attribute(bits, cast(Any, current).type) for bits in range(4)]
        if isinstance(current, EnumAttribute):
            attribute: Any = cast(Any, current)
            return [type(attribute)(member) for member in attribute.enum_type]
        return None

    def count_cases(self) -> int:
        return prod(map(len, (self.aliasings, self.extra_uses, *self.choices.values())))

    def create_cases(self) -> Iterator[Instance]:
        """Yield an instance for each combination of aliasing, extra uses and property values."""
        combinations = product(self.aliasings, self.extra_uses, product(*self.choices.values()))
        for representatives, reused, values in combinations:
            instance = self.template.clone()
            block, match = instance.block, self.match_instance(instance)
            for key, value in zip(self.choices, values, strict=True):
                _set_inherent_attribute(match.ops[key.op_index], key.name, value)
            terminator = cast(Operation, block.last_op)
            terminator.set_operands([*terminator.operands, *(match.values[n] for n in reused)])
            for argument, first in zip(block.args, representatives, strict=True):
                argument.replace_all_uses_with(block.args[first])
            yield instance

    def match_instance(self, instance: Instance) -> _Match:
        return _Match().add_op(self.pattern, instance.root)

    def assign_integers(self, case: Instance, values: dict[str | _Property, int]) -> Instance:
        instance = case.clone()
        match = self.match_instance(instance)
        for name, op in match.constants:
            if name in values:
                op.properties["value"] = create_constant_attribute(values[name], op.result_types[0])
        for key, value in values.items():
            if isinstance(key, _Property):
                op = match.ops[key.op_index]
                type = cast(Any, op.get_attr_or_prop(key.name)).type
                _set_inherent_attribute(op, key.name, IntegerAttr(value, type))
        return instance

    def generalize_constants(self, instance: Instance, match: _Match) -> dict[str, Any]:
        """Replace each captured constant by an argument, and return the integer ones' terms."""
        constant_terms: dict[str, Any] = {}
        for index, (name, op) in enumerate(match.constants):
            label, type = f"captured.{index}.constant", op.result_types[0]
            op.results[0].replace_all_uses_with(_add_argument(instance, label, type))
            if name in self.terms:
                constant_terms[f"%{label}"] = resize_term(
                    self.terms[name], get_element_bit_width(type)
                )
        return constant_terms


class _Prover:
    def __init__(
        self, rule: Rule, semantics: RuleSet, symbolic: SymbolicDomain, effort: float
    ) -> None:
        self.rule, self.semantics, self.symbolic = rule, semantics, symbolic
        self.remaining_path_count = _MAX_PATHS * effort
        self.firing_count = 0

    def prove_case(self, space: _InstanceSpace, case: Instance) -> None:
        has_properties = any(isinstance(key, _Property) for key in space.terms)
        path_cost = _PROPERTY_PATH_COST if has_properties else 1
        for index, (integers, conditions) in enumerate(explore_paths(space.terms)):
            self.remaining_path_count -= path_cost * (index > 0)
            if self.remaining_path_count < 0:
                raise IncompleteProofError("its integers take too many paths through its code")
            values = {key: integer.value for key, integer in integers.items()}
            before = space.assign_integers(case, values) if values else case
            if (model := self._prove_path(space, before, integers, conditions)) is not None:
                values = {key: read_integer(model, term) for key, term in space.terms.items()}
                raise SuspectedCounterexampleError(space.assign_integers(case, values))

    def _prove_path(
        self,
        space: _InstanceSpace,
        concrete: Instance,
        integers: dict[str | _Property, SymbolicInteger],
        conditions: list[Any],
    ) -> Any:
        """Return z3's model of a counterexample, or None if there is none on this path."""
        properties = [number for key, number in integers.items() if isinstance(key, _Property)]
        after = concrete.clone()
        match = space.match_instance(after)
        is_valid = not properties or _has_only_valid_ops(match.ops)
        old_ops, constant_terms = set(after.block.ops), space.generalize_constants(after, match)
        try:
            has_fired = is_valid and self._apply_rule(space, after, match, integers, constant_terms)
        except IncompleteProofError, SolverLimitError:
            raise
        except Exception:
            raise SuspectedCounterexampleError(concrete) from None
        # The verifier and the op semantics read properties from the IR, where they are concrete.
        for number in properties if has_fired or space.exposes_ops or not is_valid else ():
            number.concretize_value()
        if not has_fired:
            return None
        self.firing_count += 1
        before = concrete.clone()
        space.generalize_constants(before, space.match_instance(before))
        new_ops = [op for op in after.block.ops if op not in old_ops]
        if find_invalid_op(before, new_ops):
            raise SuspectedCounterexampleError(concrete)
        apply_meanings(self.semantics, before, after)
        if find_type_change(before, after):
            raise SuspectedCounterexampleError(concrete)
        rewrite = Rewrite(before.block, after.block, set(after.block.ops) - old_ops)
        with self.symbolic.assume_conditions(conditions, constant_terms):
            return (
                None if rewrite.find_counterexample(self.symbolic) is None else self.symbolic.model
            )

    def _apply_rule(
        self,
        space: _InstanceSpace,
        instance: Instance,
        match: _Match,
        integers: dict[str | _Property, SymbolicInteger],
        constant_terms: dict[str, Any],
    ) -> bool:
        rule, root, block = self.rule, match.ops[0], instance.block
        opaque: dict[SSAValue, OpResult] = {
            argument: _hide_definition(argument) for argument in block.args
        }
        captures: dict[str, Any] = {"root": root, **match.types}
        captures |= {name: opaque.get(value, value) for name, value in match.values.items()}
        captures |= {key: number for key, number in integers.items() if isinstance(key, str)}
        for key, part in match.properties.items():
            if isinstance(part, Variable):
                data = read_attribute(match.ops[key.op_index].get_attr_or_prop(key.name))
                data = integers.get(key, data)
                if part.name in captures and captures[part.name] != data:
                    return False
                captures[part.name] = data
        rewriter = PatternRewriter(InsertPoint.before(root))
        build = _SymbolicBuilder(rewriter, instance, constant_terms)
        access_count, result = _OpaqueOp.access_count, None
        try:
            if rule.guard is None or rule.guard.predicate(captures):
                result = rule.result(*(captures.get(name, build) for name in rule.parameters))
        except RuleError:
            raise
        except VdError:
            pass
        if _OpaqueOp.access_count != access_count:
            raise IncompleteProofError("it inspects the ops that define its operands")
        if result is None:
            return False
        rule.replace_root(match.ops, result, rewriter, build)
        for argument, value in opaque.items():
            value.replace_all_uses_with(argument)
            block.erase_op(value.op)
        return True


def _hide_definition(argument: Any) -> OpResult:
    """Make every user of the block argument take the result of an opaque op."""
    op = _OpaqueOp.create(result_types=[argument.type])
    argument.block.insert_op_before(op, argument.block.first_op)
    argument.replace_all_uses_with(op.results[0])
    return op.results[0]


def _has_only_valid_ops(ops: Sequence[Operation]) -> bool:
    try:
        for op in ops:
            op.verify_()
    except VerifyException:
        return False
    return True


def _has_structured_parts(pattern: Pattern) -> bool:
    """Return whether `pattern` has a `type_like`, several result types or an exact attribute."""
    terms = list(pattern.walk_terms()) if isinstance(pattern, Term) else []
    types = [getattr(part, "type", None) for term in terms for part in (term, *term.inputs)]
    properties = [part for term in terms for part in term.properties.values()]
    return any(isinstance(t, TypePattern | tuple) for t in types) or any(
        isinstance(part, Exact) for part in properties
    )


def _has_variable_operand_count(pattern: Pattern) -> bool:
    if isinstance(pattern, Term):
        return any(isinstance(p, Variadic) for term in pattern.walk_terms() for p in term.inputs)
    if not issubclass(pattern, IRDLOperation):
        return False
    operands = pattern.get_irdl_definition().operands
    return any(operand.variadicity is not Variadicity.SINGLE for _, operand in operands)


def prove_for_all_values(
    rule: Rule,
    generator: InstanceGenerator,
    semantics: RuleSet,
    symbolic: SymbolicDomain,
    effort: float,
) -> int:
    """Prove `rule` and return the number of cases on which it fired.

    Raises `SuspectedCounterexampleError` or `IncompleteProofError` if the proof fails.
    """
    spaces: list[_InstanceSpace] = []
    for pattern in (
        order for rule_pattern in rule.patterns for order in enumerate_orders(rule_pattern)
    ):
        classes = list_op_classes(pattern)
        if any(issubclass(c, IRDLOperation) and c.get_irdl_definition().regions for c in classes):
            raise IncompleteProofError("it is not tried with every region")
        if _has_structured_parts(pattern):
            raise IncompleteProofError("it is not tried with every type and attribute")
        if _has_variable_operand_count(pattern):
            raise IncompleteProofError("it is not tried with every number of operands")
        templates = generator.create_templates(pattern)
        if not templates:
            raise IncompleteProofError("a pattern has no generated instance")
        spaces += (_InstanceSpace(rule, pattern, template) for template in templates)
        if sum(space.count_cases() for space in spaces) > _MAX_CASES * effort:
            raise IncompleteProofError("it has too many combinations of flags and properties")
    prover = _Prover(rule, semantics, symbolic, effort)
    for space in spaces:
        for case in space.create_cases():
            prover.prove_case(space, case)
    return prover.firing_count
