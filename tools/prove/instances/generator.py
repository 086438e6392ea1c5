"""Generates small functions that match a pattern."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle, islice, product
from random import Random

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    IndexType,
    ModuleOp,
    StringAttr,
    TensorType,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vdialects.upstream.types import (
    get_element_type,
    match_vector,
)

from ....patterns.attributes import (
    Number,
)
from ....patterns.engine import Term
from ....patterns.engine.flags import Flags, find_flags_property, make_flag_properties
from ....patterns.engine.validation import Pattern
from ..evaluation import has_semantics
from ..library import is_library_op
from ..moves import MOVE_SEMANTICS
from .builder import MAX_SIGNATURE_ATTEMPTS, InstanceBuilder, get_root_class
from .definitions import (
    InvalidInstanceError,
)
from .signatures import (
    VECTOR_WIDTHS,
    make_vector_type,
)

_MAX_CONTEXT_DEPTH = 3
_TEMPLATE_ATTEMPTS = 24


@dataclass
class Instance:
    """A module with one function, in which the op at `root_index` is the root of a pattern."""

    module: ModuleOp
    root_index: int

    @property
    def function(self) -> Operation:
        return next(op for op in self.module.ops if op.regions and op.regions[0].blocks)

    @property
    def block(self) -> Block:
        return self.function.regions[0].block

    @property
    def outputs(self) -> Sequence[Attribute]:
        *_, terminator = self.block.ops
        return terminator.operand_types

    def clone(self) -> Instance:
        return Instance(self.module.clone(), self.root_index)

    @property
    def root(self) -> Operation:
        return list(self.block.ops)[self.root_index]

    def with_flags(self, on_root: Flags, on_others: Flags) -> Instance:
        copy = self.clone()
        root = copy.root
        for op in copy.block.walk():
            flags = on_root if op is root else on_others
            op.properties.update(make_flag_properties(op.__class__, flags))
        return copy

    def get_flag_support(self) -> tuple[bool, bool]:
        """Return whether the root can carry fast-math flags, and whether any other op can."""
        has_flags = {op: find_flags_property(op.__class__) is not None for op in self.block.walk()}
        return has_flags.pop(self.root), any(has_flags.values())


@dataclass
class InstanceGenerator:
    """Generates instances of one rule's patterns."""

    patterns: Sequence[Pattern]
    element_types: Sequence[Attribute]
    numbers: Sequence[Number]
    limits: Sequence[Number]
    """The bounds of the ranges that the rule's guard allows."""
    rng: Random
    errors: Counter[str] = field(default_factory=Counter[str])
    """Why the attempts to build a minimal instance failed."""

    def generate_boundary_instances(self, pattern: Pattern) -> Iterator[Instance]:
        """Yield a minimal instance in the narrowest type with each limit as its constant."""
        for number in self.limits or [1]:
            attempts = (
                self._create_instance(pattern, type, number, is_minimal=True)
                for type in self._list_result_types(pattern)[:1] * MAX_SIGNATURE_ATTEMPTS
            )
            yield from islice(filter(None, attempts), 1)

    def generate_random_instances(self, pattern: Pattern) -> Iterator[Instance | None]:
        """Yield instances, cycling through all types and constants. None is a failed attempt."""
        rng, types = self.rng, self._list_result_types(pattern)
        choices = list(product(dict.fromkeys(map(get_element_type, types)), self.numbers))
        rng.shuffle(choices)
        for element, number in cycle(choices):
            type = element
            has_vectors = any(map(match_vector, types)) and make_vector_type(element, 4) in types
            if element not in types or (has_vectors and rng.random() < 0.15):
                type = make_vector_type(
                    element,
                    rng.choice(
                        VECTOR_WIDTHS if get_root_class(pattern).name in MOVE_SEMANTICS else [2]
                    ),
                )
            is_minimal = rng.random() < (0.5 if isinstance(pattern, Term) else 0.15)
            yield self._create_instance(pattern, type, number, is_minimal)

    def create_templates(self, pattern: Pattern) -> list[Instance]:
        """Return `pattern` without context ops for each type combination. Scalars cover vectors."""
        types, templates = self._list_result_types(pattern), dict[object, Instance]()
        for type in types:
            is_redundant = match_vector(type) and get_element_type(type) in types
            for _ in range(0 if is_redundant else _TEMPLATE_ATTEMPTS):
                attempt = InstanceBuilder(self.rng, self.numbers, pattern, type, 1)
                attempt.numbers, attempt.has_two_inputs = [1], False
                with suppress(InvalidInstanceError):
                    root = attempt.build_op(pattern, type, 0)
                    key = tuple((op.operand_types, op.result_types) for op in attempt.block.ops)
                    if key not in templates:
                        returned = list[SSAValue](root.results)
                        templates[key] = _finalize_instance(attempt.block, root, returned, self.rng)
        return list(templates.values())

    def _list_result_types(self, pattern: Pattern) -> list[Attribute]:
        """Return the result types of `pattern`. `index` and tensors are only fallbacks."""
        groups = [
            [type for element in elements for type in (element, make_vector_type(element, 4))]
            for elements in (self.element_types, [IndexType()])
        ]
        is_user_op = not has_semantics(get_root_class(pattern).name)
        tensors: list[Attribute] = [TensorType(element, [2]) for element in self.element_types]
        for types in (*groups, tensors * is_user_op):
            if valid_types := [
                t for t in types if any(self._can_instantiate(pattern, t) for _ in range(4))
            ]:
                return valid_types
        return []

    def _can_instantiate(self, pattern: Pattern, type: Attribute) -> bool:
        try:
            return bool(
                InstanceBuilder(self.rng, self.numbers, pattern, type, 1).build_op(pattern, type, 0)
            )
        except InvalidInstanceError as error:
            self.errors.update(filter(None, [str(error)]))
            return False

    def _create_instance(
        self, pattern: Pattern, type: Attribute, number: Number, is_minimal: bool
    ) -> Instance | None:
        rng, attempt = self.rng, InstanceBuilder(self.rng, self.numbers, pattern, type, number)
        max_depth = _MAX_CONTEXT_DEPTH if attempt.has_lane_moves else 1
        try:
            root = attempt.build_op(pattern, type, 0 if is_minimal else rng.randint(0, max_depth))
        except InvalidInstanceError:
            return None
        returned = list[SSAValue](root.results)
        # Additional results share the root's inputs, so that rules that merge ops can fire.
        with suppress(InvalidInstanceError):
            if not is_minimal and attempt.has_lane_moves:
                returned += [attempt.build_value(None, type, 2) for _ in range(rng.randrange(3))]
            elif not is_minimal and len(self.patterns) > 1 and rng.random() < 0.4:
                returned += attempt.build_op(rng.choice(self.patterns), type, 0).results
        return _finalize_instance(attempt.block, root, returned, rng)


def _finalize_instance(
    block: Block, root: Operation, returned: list[SSAValue], rng: Random
) -> Instance:
    """Wrap `block` in a function that returns `returned`, without dead ops or unused arguments."""
    block.add_op(func.ReturnOp(*returned))
    for op in reversed(list(block.ops)[:-1]):
        if not any(result.first_use for result in op.results):
            block.erase_op(op)
    for argument in reversed(block.args):
        if argument.first_use is None:
            block.erase_arg(argument)
    outputs = [value.type for value in returned]
    function = func.FuncOp("instance", (block.arg_types, outputs), Region(block))
    if rng.random() < 0.5 and is_library_op(root.name):
        # The prover accepts a flushed result only under `afn`, so this merely lets more rules fire.
        function.attributes["denormal_fp_math"] = StringAttr("preserve-sign")
    return Instance(ModuleOp([function]), block.get_operation_index(root))
