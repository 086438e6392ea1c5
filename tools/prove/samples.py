"""Generates the sample inputs for rules that z3 cannot decide."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from math import e, inf, nan, pi, prod
from random import Random
from typing import Any

import numpy as np

from ...patterns.attributes import Number
from .domain import Format, Lane
from .sampled import decode_floats, round_to_format

_RANDOM_SAMPLE_COUNT = 200
_MAX_COMBINATIONS = 1000
_MAX_GRID_INPUTS = 3
_POISON_PROBABILITY = 0.05


def list_special_values(format: Format) -> list[Number]:
    if not format.is_float:
        sign_bit = 1 << format.bit_width - 1
        integers = (0, 1, 2, 3, 4, 7, -1, -2, -3, sign_bit, sign_bit - 1, sign_bit + 1)
        return list(dict.fromkeys(number % (2 * sign_bit) for number in integers))
    epsilon = 2.0 ** (1 - format.precision)
    extremes = (format.min_normal * epsilon, format.min_normal, format.max_finite)
    magnitudes = (0.0, 1.0, inf, 0.5, 2.0, 3.0, 1 + epsilon, 2.5, e, pi, *extremes)
    return [*(sign * magnitude for magnitude in magnitudes for sign in (1, -1)), nan]


def _make_array(numbers: list[Number], format: Format) -> Any:
    if format.is_float:
        return round_to_format(np.array(numbers, float), format)
    return np.array(numbers, object)


def _make_random_values(format: Format, count: int, rng: Random) -> Any:
    """Return random bit patterns, moderate magnitudes and special values, in equal proportions."""
    arbitrary = np.array([rng.getrandbits(format.bit_width) for _ in range(count)], object)
    moderate: list[Number]
    if format.is_float:
        arbitrary = decode_floats(arbitrary, format)
        moderate = [rng.choice((1, 1, -1)) * 2 ** rng.gauss(0, 3) for _ in range(count)]
    else:
        moderate = [rng.randint(-40, 40) % (1 << format.bit_width) for _ in range(count)]
    special = rng.choices(list_special_values(format), k=count)
    kinds = (arbitrary, _make_array(moderate, format), _make_array(special, format))
    return np.choose(rng.choices(range(3), k=count), kinds)


@cache
def _make_special_value_grid(formats: tuple[Format, ...]) -> list[Any]:
    """Return an array for each of `formats`, covering the combinations of special values.

    The arrays are empty if there are more than `_MAX_GRID_INPUTS` formats.
    """
    if len(formats) > _MAX_GRID_INPUTS:
        return [_make_array([], format) for format in formats]
    specials = [list_special_values(format) for format in formats]
    # Keep the values that expose the most errors: the first ones, and the last.
    while prod(map(len, specials)) > _MAX_COMBINATIONS:
        specials = [[*values[:-3], values[-1]] for values in specials]
    rows = list(product(*specials))
    return [_make_array([row[k] for row in rows], format) for k, format in enumerate(formats)]


@cache
def _make_random_lane(format: Format, seed: int) -> Lane:
    rng = Random(seed)
    poison = [rng.random() < _POISON_PROBABILITY for _ in range(_RANDOM_SAMPLE_COUNT)]
    return Lane(_make_random_values(format, _RANDOM_SAMPLE_COUNT, rng), np.array(poison))


def generate_samples(formats: Mapping[str, Format]) -> dict[str, Lane]:
    """Return the samples for each input: special values, then seeded random ones."""
    inputs: dict[str, Lane] = {}
    for (name, format), special in zip(
        formats.items(), _make_special_value_grid((*formats.values(),)), strict=True
    ):
        random_lane = _make_random_lane(format, seed=len(inputs))
        poison = np.concatenate([np.zeros(len(special), bool), random_lane.poison])
        inputs[name] = Lane(np.concatenate([special, random_lane.value]), poison)
    return inputs


def enumerate_values(format: Format, step: int) -> Lane:
    """Return every `step`th bit pattern of `format`."""
    bits = np.arange(0, 1 << format.bit_width, step).astype(object)
    return Lane(decode_floats(bits, format) if format.is_float else bits, np.zeros(len(bits), bool))


def make_single_sample(number: Number | None, format: Format) -> Lane:
    """Return a lane whose only sample is `number`, or poison if it is None."""
    return Lane(_make_array([0 if number is None else number], format), np.array([number is None]))
