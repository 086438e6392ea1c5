"""One step of an LSTM, at batch 8."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (8, 200), "hidden": (8, 256), "cell": (8, 256)}
WEIGHTS = {"w_x": (1024, 200), "w_hidden": (1024, 256), "bias": (1024,)}


def build(x, hidden, cell, w_x, w_hidden, bias):
    gates = tb.linear(x, w_x, bias) + tb.linear(hidden, w_hidden)
    i, f, g, o = (gates[:, start : start + 256] for start in range(0, 1024, 256))
    cell = tb.sigmoid(f) * cell + tb.sigmoid(i) * tb.tanh(g)
    return tb.sigmoid(o) * tb.tanh(cell), cell


def twin(x, hidden, cell, w_x, w_hidden, bias):
    i, f, g, o = jnp.split(x @ w_x.T + bias + hidden @ w_hidden.T, 4, axis=1)
    cell = jax.nn.sigmoid(f) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
    return jax.nn.sigmoid(o) * jnp.tanh(cell), cell
