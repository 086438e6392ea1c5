"""A 7x7 convolution of stride 2, ReLU and max pooling, channels first."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (1, 3, 113, 113)}
WEIGHTS = {"w": (32, 3, 7, 7), "bias": (32,)}


def build(x, w, bias):
    y = tb.relu(tb.convolve(x, w, bias, stride=2, padding=3))
    return tb.pool(y, "max", 3, stride=2, padding=1)


def twin(x, w, bias):
    y = jax.lax.conv_general_dilated(x, w, (2, 2), [(3, 3)] * 2) + bias[:, None, None]
    padding = [(0, 0), (0, 0), (1, 1), (1, 1)]
    return jax.lax.reduce_window(
        jax.nn.relu(y), -jnp.inf, jax.lax.max, (1, 1, 3, 3), (1, 1, 2, 2), padding
    )
