"""A dense layer with a bias and ReLU."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (61, 500)}
WEIGHTS = {"w": (777, 500), "bias": (777,)}


def build(x, w, bias):
    return tb.relu(tb.linear(x, w, bias))


def twin(x, w, bias):
    return jax.nn.relu(x @ w.T + bias)
