"""A dense layer with tanh, whose weights are arguments."""

from harness import tensor_builder as tb
lazy import jax.numpy as jnp

INPUTS = {"x": (128, 384), "w": (384, 512), "bias": (512,)}


def build(x, w, bias):
    return tb.tanh(x @ w + bias)


def twin(x, w, bias):
    return jnp.tanh(x @ w + bias)
