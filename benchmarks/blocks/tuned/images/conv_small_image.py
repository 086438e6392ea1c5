"""A 3x3 convolution of 7x7 images, whose weights are arguments."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (2, 128, 7, 7), "w": (160, 128, 3, 3), "bias": (160,)}


def build(x, w, bias):
    return tb.relu(tb.convolve(x, w, bias, padding=1))


def twin(x, w, bias):
    return jax.nn.relu(jax.lax.conv(x, w, (1, 1), "SAME") + bias[:, None, None])
