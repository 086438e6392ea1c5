"""Max pooling of 3x3 windows with stride 2, channels last."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (2, 55, 55, 96)}


def build(x):
    return tb.pool(x, "max", 3, "nhwc", stride=2)


def twin(x):
    return jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "VALID")
