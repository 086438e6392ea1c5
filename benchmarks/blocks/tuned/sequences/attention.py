"""Scaled dot-product attention with an additive mask, for 6 heads."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"q": (1, 6, 197, 64), "k": (1, 6, 197, 64), "v": (1, 6, 197, 64), "mask": (197, 197)}


def build(q, k, v, mask):
    return tb.softmax(q @ tb.transpose(k, (0, 1, 3, 2)) * 0.125 + mask) @ v


def twin(q, k, v, mask):
    return jax.nn.softmax(q @ k.swapaxes(2, 3) * 0.125 + mask) @ v
