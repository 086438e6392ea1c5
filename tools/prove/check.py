"""Checks a rule by applying it to instances of its pattern and comparing the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, product
from math import ceil, inf, nan
from random import Random
from textwrap import indent

from xdsl.dialects.builtin import AnyFloat, IntegerType, ModuleOp
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute, Operation
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from vdialects.errors import VdError
from vdialects.upstream.types import get_element_type

from ...patterns.attributes import Number
from ...patterns.engine import Rule, RuleError, RuleSet, Term
from ...patterns.engine.validation import Pattern
from .comparison import RELAXING_FLAGS, Rewrite
from .domain import UnsupportedSemanticsError
from .evaluation import has_semantics
from .exhaustive import IncompleteProofError, SuspectedCounterexampleError, prove_for_all_values
from .instances.builder import list_op_classes
from .instances.definitions import ELEMENT_TYPES, list_required_types
from .instances.extraction import extract_instances
from .instances.generator import Instance, InstanceGenerator
from .preconditions import generate_variants
from .samples import enumerate_values, generate_samples, make_single_sample
from .symbolic import SolverLimitError, SymbolicDomain
from .validity import apply_meanings, find_invalid_op, find_type_change

_FLAGS = tuple(flag.value for flag in FastMathFlag)
_MAX_ATTEMPTS = 1200
_MAX_INSTANCES = 48
_MAX_BUDGET_DIVISOR = 12
_MAX_UNCHECKED_FIRINGS = 8
_MAX_EXHAUSTIVE_BITS = 16
_LOW_EFFORT_VALUE_STEP = 17
_SAMPLE_CONSTANTS: tuple[Number, ...] = (
    *(sign * value for value in (0.0, 1, 2, 0.5, 3, 4, 5, 8, 0.1, inf) for sign in (1, -1)),
    *(6, 7, 9, 12, 16, 100, 127, 200, 1.5, 0.25, 2.0**-24, 2.0**-130, 2.0**127, 2.0**32, nan),
    # Values near the bit widths and at the limits of the integer types.
    *(15, 31, 32, 63, 64, -128, 255, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)),
)


class Outcome(StrEnum):
    PROVED = "proved"
    SAMPLED = "sampled"
    OUT_OF_REACH = "out of reach"
    REFUTED = "refuted"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    detail: str


class _RefutationError(Exception):
    def __init__(self, error_message: str, before: Instance, after: Instance | None = None) -> None:
        instances = {"before": before, "after": after}.items()
        listings = (f"\n{label}:\n{indent(str(i.function), '  ')}" for label, i in instances if i)
        super().__init__(error_message + "".join(listings))


def check_rule(
    rule: Rule,
    semantics: RuleSet | None = None,
    effort: float = 1,
    user_modules: Sequence[ModuleOp] = (),
) -> Verdict:
    """Return the verdict on `rule`. `semantics` lowers unsupported ops to supported ones.

    Each op in `user_modules` that the rule may replace is an instance too.
    """
    try:
        verdicts = [
            _RuleChecker(variant, semantics or RuleSet([]), effort).compute_verdict(user_modules)
            for variant in generate_variants(rule)
        ]
    except _RefutationError as refutation:
        return Verdict(Outcome.REFUTED, str(refutation))
    reached = [verdict for verdict in verdicts if verdict.outcome is not Outcome.OUT_OF_REACH]
    return max(reached or verdicts, key=lambda verdict: verdict.outcome is Outcome.SAMPLED)


def _list_named_types(pattern: Pattern) -> Iterator[Attribute]:
    """Yield the element types that `pattern` names, or that its ops require."""
    terms = list(pattern.walk_terms()) if isinstance(pattern, Term) else []
    for part in (part for term in terms for part in (term, *term.inputs)):
        type = getattr(part, "type", None)
        if isinstance(type, Attribute) and isinstance(
            get_element_type(type), IntegerType | AnyFloat
        ):
            yield get_element_type(type)
    for cls in list_op_classes(pattern):
        yield from () if has_semantics(cls.name) else list_required_types(cls)


class _RuleChecker:
    def __init__(self, rule: Rule, semantics: RuleSet, effort: float) -> None:
        self.rule, self.rule_set = rule, RuleSet([rule])
        self.semantics = semantics
        self.effort = effort
        self.rng = Random(0)
        self.symbolic: SymbolicDomain | None = SymbolicDomain()
        self.proved_count = self.sampled_count = self.exhaustive_count = self.tried_count = 0
        self.unsupported: dict[str, None] = {}
        self.patterns = list(filter(self._has_semantics, rule.patterns))
        boundaries: Sequence[object] = rule.guard.boundaries if rule.guard is not None else []
        limits = list(dict.fromkeys(b for b in boundaries if isinstance(b, Number)))
        numbers = [*(limit + step for limit in limits for step in (0, 1, -1)), *_SAMPLE_CONSTANTS]
        elements = dict.fromkeys(
            [
                *ELEMENT_TYPES,
                *(b for b in boundaries if isinstance(b, Attribute)),
                *(type for pattern in self.patterns for type in _list_named_types(pattern)),
            ]
        )
        self.generator = InstanceGenerator(self.patterns, list(elements), numbers, limits, self.rng)

    def compute_verdict(self, user_modules: Sequence[ModuleOp]) -> Verdict:
        for module in user_modules if self.patterns else ():
            for instance in extract_instances(module, self.rule.root_names, self._is_known_op):
                self._check_instance(instance, is_exhaustive=True)
        for pattern in self.patterns:
            self._check_pattern(
                pattern, budget_divisor=min(len(self.patterns), _MAX_BUDGET_DIVISOR)
            )
        instance_count = self.proved_count + self.sampled_count
        limitation = (
            f"no semantics for {', '.join(islice(self.unsupported, 3))}" if self.unsupported else ""
        )
        if not limitation and not self.sampled_count:
            firing_count, limitation = self._prove_for_all_values()
            if firing_count and not limitation:
                return Verdict(Outcome.PROVED, f"{firing_count} case{'s' * (firing_count > 1)}")
            limitation = (
                (limitation or "it fires only with ops outside its pattern")
                if instance_count
                else ""
            )
        if not instance_count:
            return Verdict(Outcome.OUT_OF_REACH, limitation or self._explain_no_firing())
        notes = [f"{instance_count} instance{'s' * (instance_count > 1)}"]
        if self.proved_count:
            notes.append(f"{self.proved_count} by z3")
        if self.exhaustive_count:
            notes.append(f"{self.exhaustive_count} on every value")
        return Verdict(Outcome.SAMPLED, ", ".join(notes) + (limitation and f"; {limitation}"))

    def _explain_no_firing(self) -> str:
        advice = "give IR on which it fires with --instances"
        if self.tried_count:
            return f"its guard or its code declined all {self.tried_count} instances; {advice}"
        errors = "".join(f" ({error})" for error, _ in self.generator.errors.most_common(1))
        return f"no valid instance of its pattern was generated{errors}; {advice}"

    def _is_known_op(self, name: str) -> bool:
        return name in self.semantics.by_root or has_semantics(name)

    def _prove_for_all_values(self) -> tuple[int, str]:
        """Return the number of proved cases, and why they do not cover all values, if so."""
        symbolic = self.symbolic or SymbolicDomain()
        try:
            count = prove_for_all_values(
                self.rule, self.generator, self.semantics, symbolic, self.effort
            )
        except SuspectedCounterexampleError as suspect:
            if (rewrite := self._rewrite_clone(suspect.instance)) is not None:
                self._compare_instances(*rewrite, is_exhaustive=False)
            return 0, "some constants or properties exceed z3's limits"
        except SolverLimitError:
            return 0, "some constants or properties exceed z3's limits"
        except UnsupportedSemanticsError as error:
            return 0, f"no semantics for {error}"
        except IncompleteProofError as error:
            return 0, str(error)
        return count, ""

    def _has_semantics(self, pattern: Pattern) -> bool:
        names = (cls.name for cls in list_op_classes(pattern))
        unsupported = [name for name in names if not self._is_known_op(name)]
        self.unsupported.update(dict.fromkeys(unsupported))
        return not unsupported

    def _check_pattern(self, pattern: Pattern, budget_divisor: int) -> None:
        """Check instances of `pattern`, within `1 / budget_divisor` of the rule's budget."""
        for instance in (
            self.generator.generate_boundary_instances(pattern) if isinstance(pattern, Term) else ()
        ):
            self._check_instance(instance, is_exhaustive=True)
        seen, firing_count, initial_count = set[str](), 0, self.proved_count + self.sampled_count
        for instance in islice(
            self.generator.generate_random_instances(pattern),
            ceil(_MAX_ATTEMPTS * self.effort / budget_divisor),
        ):
            if instance is None or (text := str(instance.function)) in seen:
                continue
            seen.add(text)
            firing_count += self._check_instance(instance, is_exhaustive=False)
            is_uncheckable = (
                firing_count > _MAX_UNCHECKED_FIRINGS
                and self.proved_count + self.sampled_count == initial_count
            )
            if is_uncheckable or firing_count >= _MAX_INSTANCES * self.effort // budget_divisor:
                return

    def _check_instance(self, instance: Instance, is_exhaustive: bool) -> bool:
        """Check `instance` under each set of flags, and return whether the rule fired."""
        self.tried_count += 1
        variants = list(self._generate_flag_variants(instance))
        for before in variants:
            if (rewrite := self._rewrite_clone(before)) is not None:
                self._compare_instances(*rewrite, is_exhaustive and before is variants[0])
        return bool(variants)

    def _generate_flag_variants(self, instance: Instance) -> Iterator[Instance]:
        """Yield `instance` with minimal flags that fire the rule, then with a superset."""
        on_root, on_others = instance.get_flag_support()
        op_groups = [0] * on_root + [1] * on_others

        def set_flags(chosen: set[tuple[int, str]]) -> Instance:
            return instance.with_flags(*(frozenset(f for p, f in chosen if p == k) for k in (0, 1)))

        all_flags = list(product(op_groups, _FLAGS))
        required = set[tuple[int, str]]()
        if not self._apply_rule(set_flags(required)):
            required.update(all_flags)
            if not required or not self._apply_rule(set_flags(required)):
                # A pattern that names its flags exactly has them in the instance already.
                if op_groups and self._apply_rule(instance.clone()):
                    yield instance
                return
            for flag in self.rng.sample(all_flags, len(all_flags)):
                if self._apply_rule(set_flags(required - {flag})):
                    required.remove(flag)
        yield set_flags(required)
        if op_groups:
            extra_flags = [flag for flag in all_flags if flag[0] == op_groups[0]]
            probabilities = {
                flag: 0.1 if flag[1] in RELAXING_FLAGS else 0.6 for flag in extra_flags
            }
            yield set_flags(
                required | {flag for flag in extra_flags if self.rng.random() < probabilities[flag]}
            )

    def _apply_rule(self, instance: Instance) -> bool:
        root = instance.root
        try:
            return (
                self.rule_set.apply_first_match(root, PatternRewriter(InsertPoint.before(root)))
                is not None
            )
        except RuleError as error:
            raise _RefutationError(str(error), instance) from None
        except VdError:
            return False
        except Exception as error:
            raise _RefutationError(f"it raises {error!r}", instance) from None

    def _rewrite_clone(self, before: Instance) -> tuple[Instance, Instance, set[Operation]] | None:
        after = before.clone()
        old_ops = set(after.block.ops)
        if not self._apply_rule(after):
            return None
        if len(after.function.regions[0].blocks) > 1:
            self.unsupported["branches between blocks"] = None
            return None
        new_ops = [op for op in after.block.ops if op not in old_ops]
        if error_message := find_invalid_op(before, new_ops):
            raise _RefutationError(error_message, before, after)
        return before, after, old_ops

    def _compare_instances(
        self, before: Instance, after: Instance, old_ops: set[Operation], is_exhaustive: bool
    ) -> None:
        apply_meanings(self.semantics, before, after)
        rewrite = Rewrite(before.block, after.block, set(after.block.ops) - old_ops)
        try:
            error_message = find_type_change(before, after) or rewrite.find_mismatch(
                generate_samples(rewrite.inputs)
            )
            if error_message is None:
                is_proved, error_message = self._prove_rewrite(rewrite)
                if is_proved:
                    self.proved_count += 1
                    return
            formats = list(rewrite.inputs.values())
            is_exhaustive = (
                is_exhaustive and len(formats) == 1 and formats[0].bit_width <= _MAX_EXHAUSTIVE_BITS
            )
            if error_message is None and is_exhaustive:
                step = 1 if self.effort >= 1 else _LOW_EFFORT_VALUE_STEP
                values = enumerate_values(formats[0], step)
                error_message = rewrite.find_mismatch(dict.fromkeys(rewrite.inputs, values))
                is_exhaustive = step == 1
        except UnsupportedSemanticsError as error:
            self.unsupported[str(error)] = None
            return
        if error_message is not None:
            raise _RefutationError(error_message, before, after)
        self.sampled_count += 1
        self.exhaustive_count += is_exhaustive

    def _prove_rewrite(self, rewrite: Rewrite) -> tuple[bool, str | None]:
        """Return whether z3 proves `rewrite`, and the error that its counterexample shows, if any.

        z3 does not model ULP bounds, so a counterexample is rechecked as a sample.
        """
        if self.symbolic is None:
            return False, None
        try:
            counterexample = rewrite.find_counterexample(self.symbolic)
        except UnsupportedSemanticsError:
            return False, None
        except SolverLimitError:
            self.symbolic = None
            return False, None
        if counterexample is None:
            return True, None
        sample = {
            name: make_single_sample(counterexample[name], format)
            for name, format in rewrite.inputs.items()
        }
        return False, rewrite.find_mismatch(sample)
