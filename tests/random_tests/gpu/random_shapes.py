"""Makes the GPU scheduler choose at random, with tiles so small that short loops have several."""

import random
from contextlib import contextmanager
from math import inf, prod
from unittest import mock

from vdialects.patterns.polly.offload import choice, variants
from vdialects.patterns.polly.offload.shapes import Shape, ShapeModel


def _draw_shape(model, rng):
    dims = tuple(rng.sample(model.dims, len(model.dims)))
    threads = {dim: rng.choice([1, 2, 4, 8][: 2 + (dim in dims[-2:]) * 2]) for dim in dims}
    repeats = {dim: rng.choice([1, 1, 2, 4]) for dim in dims[-2:]}
    block_threads = min(256, prod(threads.values()) * rng.choice([1, 1, 2, 8]))
    depth = rng.choice([0, 1, 2, 4, 4, 8, 16])
    return Shape(dims, threads, repeats, block_threads, depth)


@contextmanager
def choose_shapes_randomly(seed):
    """Give each kernel a random shape and price, and take most of the variants."""
    rng, enumerate_shapes = random.Random(seed), ShapeModel.enumerate_shapes

    def enumerate_one_shape(model):
        vectorized = [shape for shape in enumerate_shapes(model) if shape.is_vectorized]
        yield (
            rng.choice(vectorized) if vectorized and rng.random() < 0.5 else _draw_shape(model, rng)
        )

    def draw_seconds(model, shape):
        return rng.uniform(1, 3) / (1 + len(shape.dims))

    limits = {"_MIN_REDUCTION_LENGTH": 2, "_MAX_SERIAL_COUNT": 4, "_SECOND_PARTIAL_COUNT": 2}
    with (
        mock.patch.multiple(
            ShapeModel, enumerate_shapes=enumerate_one_shape, estimate_seconds=draw_seconds
        ),
        mock.patch.object(choice, "_MAX_VARIANT_TIME_RATIO", rng.choice([0.9, inf, inf])),
        mock.patch.multiple(variants, **limits, _MAX_PARTIAL_COUNT=rng.choice([4, 8, 16])),
    ):
        yield
