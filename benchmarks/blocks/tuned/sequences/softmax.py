"""A softmax of each row."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (300, 1001)}


def build(x):
    return tb.softmax(x)


def twin(x):
    return jax.nn.softmax(x)
