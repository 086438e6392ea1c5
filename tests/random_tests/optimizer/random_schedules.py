"""Gives each scop a random legal schedule, as a user who edits schedules might write it."""

import random
from contextlib import contextmanager
from itertools import groupby
from unittest import mock

from vdialects.patterns.isl.linear import variable
from vdialects.patterns.isl.sets import ScopError
from vdialects.patterns.polly import schedule
from vdialects.patterns.polly.scop.dependences import Dependences
from vdialects.patterns.polly.scop.legality import check_schedule
from vdialects.patterns.polly.scop.tree import Band, Run, write_tree

REMARK = "random schedule"
_ATTEMPT_COUNT = 4


def _draw_dimensions(statements, rng):
    """Return the iterators in any order, perhaps skewed or reversed, as values by statement."""
    depth = len(statements[0].iterators)
    dimensions = [
        {s.name: variable(s.iterators[axis]) for s in statements}
        for axis in rng.sample(range(depth), depth)
    ]
    if depth > 1 and rng.random() < 0.3:
        first, second = rng.sample(dimensions, 2)
        first.update({name: value + second[name] for name, value in first.items()})
    if rng.random() < 0.15:
        reversed_dimension = rng.choice(dimensions)
        reversed_dimension.update({name: -value for name, value in reversed_dimension.items()})
    return dimensions


def _draw_nest(statements, names, rng):
    """Fuse `statements`, which have one depth. The last dimension becomes the lanes."""
    if not statements[0].iterators:
        return [Run(s.name) for s in statements]
    *outer, lanes = _draw_dimensions(statements, rng)
    lane_count = rng.choice([2, 4, 4, 8])
    body = tuple(
        Band(names.create_name("lane"), {s.name: lanes[s.name]}, (Run(s.name),), vector=lane_count)
        for s in statements
    )
    bands = [(values, {}) for values in outer]
    if outer and rng.random() < 0.35:
        bands[-1:] = [(outer[-1], {"tile": 2}), (outer[-1], {"unroll": 2})]
    bands.insert(rng.randint(0, len(outer)), (lanes, {"tile": lane_count}))
    for values, marks in reversed(bands):
        body = (Band(names.create_name("c"), values, body, **marks),)
    return body


@contextmanager
def choose_schedules_randomly(seed):
    """Give each scop a random legal schedule, or its usual one if every attempt is illegal."""
    rng, apply_best_plan = random.Random(seed), schedule._apply_best_plan

    def apply_random_schedule(search, *options):
        scop = search.scop
        dependences = Dependences(scop)
        for _ in range(_ATTEMPT_COUNT):
            names = scop.create_name_generator()
            groups = groupby(scop.source_statements, lambda statement: len(statement.iterators))
            tree = tuple(node for _, group in groups for node in _draw_nest([*group], names, rng))
            try:
                check_schedule(scop, dependences, tree)
            except ScopError:
                continue
            scop.op.schedule.erase_block(scop.op.schedule.block)
            write_tree(tree).move_blocks(scop.op.schedule)
            return [REMARK]
        return apply_best_plan(search, *options)

    with mock.patch.object(schedule, "_apply_best_plan", apply_random_schedule):
        yield
