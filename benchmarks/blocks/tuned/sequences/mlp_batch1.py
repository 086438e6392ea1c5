"""A perceptron of three layers, at batch 1."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 784)}
WEIGHTS = {
    "w1": (1000, 784),
    "bias1": (1000,),
    "w2": (300, 1000),
    "bias2": (300,),
    "w3": (10, 300),
    "bias3": (10,),
}


def build(x, w1, bias1, w2, bias2, w3, bias3):
    hidden = tb.relu(tb.linear(tb.relu(tb.linear(x, w1, bias1)), w2, bias2))
    return tb.softmax(tb.linear(hidden, w3, bias3))


def twin(x, w1, bias1, w2, bias2, w3, bias3):
    hidden = jax.nn.relu(jax.nn.relu(x @ w1.T + bias1) @ w2.T + bias2)
    return jax.nn.softmax(hidden @ w3.T + bias3)
