"""A dilated convolution over time, with a residual."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (1, 40, 1003)}
WEIGHTS = {"w": (40, 40, 5), "bias": (40,)}


def build(x, w, bias):
    return x + tb.tanh(tb.convolve(x, w, bias, "ncw_fcw", padding=4, dilation=2))


def twin(x, w, bias):
    y = jax.lax.conv_general_dilated(x, w, (1,), [(4, 4)], rhs_dilation=(2,))
    return x + jnp.tanh(y + bias[:, None])
