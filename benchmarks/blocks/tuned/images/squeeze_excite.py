"""Global average pooling that gates the channels."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (4, 120, 27, 27)}
WEIGHTS = {"w1": (30, 120), "w2": (120, 30)}


def build(x, w1, w2):
    means = tb.reduce_mean(x, (2, 3), keepdims=False)
    gates = tb.sigmoid(tb.linear(tb.relu(tb.linear(means, w1)), w2))
    return x * tb.reshape(gates, (4, 120, 1, 1))


def twin(x, w1, w2):
    gates = jax.nn.sigmoid(jax.nn.relu(x.mean((2, 3)) @ w1.T) @ w2.T)
    return x * gates[:, :, None, None]
