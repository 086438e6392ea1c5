"""A reduction cell that joins a 3x3 max pool and a 3x3 average pool of stride 2."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (5, 44, 35, 35)}


def build(x):
    y = tb.relu(x)
    largest, total = (tb.pool(y, kind, 3, stride=2, padding=1) for kind in ("max", "sum"))
    return tb.concatenate([largest, total / 9.0], 1)


def twin(x):
    y, window, strides = jax.nn.relu(x), (1, 1, 3, 3), (1, 1, 2, 2)
    largest = jax.lax.reduce_window(y, -jnp.inf, jax.lax.max, window, strides, "SAME")
    total = jax.lax.reduce_window(y, 0.0, jax.lax.add, window, strides, "SAME")
    return jnp.concatenate([largest, total / 9.0], 1)
