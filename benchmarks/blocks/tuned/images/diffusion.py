"""Two steps of a five-point stencil, as slices of a padded grid."""

from harness import tensor_builder as tb
lazy import jax.numpy as jnp

INPUTS = {"x": (401, 503)}


def build(x):
    for _ in range(2):
        p = tb.pad(x, [(1, 1), (1, 1)])
        x = x + (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - x * 4) * 0.1
    return x


def twin(x):
    for _ in range(2):
        p = jnp.pad(x, 1)
        x = x + (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - x * 4) * 0.1
    return x
