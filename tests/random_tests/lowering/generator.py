"""Generates the program of a seed, and counts the ops and types in it."""

import random
import re
from collections import Counter

from .builder import RECIPES, Builder, Profile
from .elements import ELEMENTS, FLOATS, I1, WIDE_INTEGER, require_condition
from .literals import LANE_CATEGORIES
from .program import Program, Type
from .recipes import (
    accesses,
    affine,
    chains,
    control_flow,
    elementwise,
    linalg,
    memrefs,
    reductions,
    vectors,
)

_MODULE_PROBABILITIES = {
    elementwise: 0.9,
    chains: 0.5,
    vectors: 0.6,
    reductions: 0.5,
    memrefs: 0.15,
    accesses: 0.25,
    control_flow: 0.15,
    affine: 0.12,
    linalg: 0.04,
}
_REQUIRED_OPS = [
    (recipe, variants)
    for recipe in RECIPES
    for variants in [(variant,) for variant in recipe.variants] or [()]
]
"""Programs contain each of these in rotation, so that a short run has every op."""
_SHAPES = [None, (1,), (2,), (3,), (4,), (5,), (7,), (8,), (16,), (17,), (32,)]
_SHAPES += [None, None, None, (1,), (4,), (8,), (), (1, 1), (2, 3), (3, 4), (2, 1, 2)]
_OP_NAME = re.compile(
    r"(?<![#\w])(?:affine|arith|builtin|cf|func|linalg|math|memref|scf|ub|vector)\.[\w.]+"
)


def _draw_profile(rng, is_portable):
    elements = [*ELEMENTS.values(), *FLOATS, I1]
    if is_portable:  # LLVM itself miscompiles these.
        elements = [e for e in elements if not e.has_padding and e not in FLOATS[:2]]
    modules = [m.__name__ for m, p in _MODULE_PROBABILITIES.items() if rng.random() < p]
    recipes = [entry for entry in RECIPES if entry.function.__module__ in modules] or RECIPES
    density = rng.choice([0.3, 0.6, 1])
    profile = Profile(
        elements=rng.sample(elements, rng.choice([2, 2, 3, 4])),
        shapes=rng.sample(_SHAPES, rng.choice([1, 1, 2])),
        recipes=[entry for entry in recipes if rng.random() < density] or recipes,
        lane_categories=rng.sample(LANE_CATEGORIES, rng.choice([1, 2, 3, 9, 9])),
        constant_probability=rng.choice([0.05, 0.3, 0.3, 0.5, 0.9]),
        is_portable=is_portable,
    )
    if rng.random() < 0.025 and not is_portable:
        profile.elements, profile.shapes = [WIDE_INTEGER, profile.elements[0]], [None, (2,)]
        if rng.random() < 0.4:  # LLVM's size for this type is not MLIR's stride.
            storage = memrefs.emit_allocation, memrefs.emit_global, accesses.emit_scalar_access
            profile.recipes = [entry for entry in RECIPES if entry.function in storage]
    return profile


def _emit_required_op(builder, recipe, variants, attempt):
    subject = builder.find_value(recipe.accepts) if attempt < 3 else None
    if subject is None:
        type = builder.draw_type()
        if attempt > 10 and not builder.profile.is_portable:
            type = Type(builder.choose(list(ELEMENTS.values())), builder.choose(_SHAPES))
        subject = builder.make_input(type)
        if not recipe.accepts(subject):
            subject = memrefs.get_array(builder, subject)
    require_condition(recipe.accepts(subject))
    recipe.function(builder, subject, *variants)


def build_program(seed, *, is_portable=False):
    """Return a program and its builder. If `is_portable`, MLIR's lowering computes the same."""
    rng = random.Random(f"profile {seed}")
    builder = Builder(seed, _draw_profile(rng, is_portable))
    builder.emit_steps(rng.randint(0, 2))
    cycle, index = divmod(seed, len(_REQUIRED_OPS))
    required_op = random.Random(cycle).sample(_REQUIRED_OPS, len(_REQUIRED_OPS))[index]
    for attempt in range(100):
        if builder.try_emit_ops(_emit_required_op, *required_op, attempt):
            break
    builder.emit_steps(rng.randint(3, 7))
    builder.close_scope()
    return Program(seed, builder.scopes[0].block, builder.arena), builder


def count_features(program):
    """Count the ops by name, and their results by element type."""
    counts = Counter(_OP_NAME.findall(program.format_text()))
    for statement in program.body.walk():
        counts.update(f"type {value.element}" for value in statement.results)
    return counts
