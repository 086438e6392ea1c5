"""Attention of one token to a cache of 1000, for 8 heads."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"q": (8, 1, 64), "k": (8, 1000, 64), "v": (8, 1000, 64)}


def build(q, k, v):
    return tb.softmax(q @ tb.transpose(k, (0, 2, 1)) * 0.125) @ v


def twin(q, k, v):
    return jax.nn.softmax(q @ k.swapaxes(1, 2) * 0.125) @ v
