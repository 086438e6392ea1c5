"""A SwiGLU layer for one token, whose weights are arguments."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 512), "w_gate": (1376, 512), "w_up": (1376, 512), "w_down": (512, 1376)}


def build(x, w_gate, w_up, w_down):
    gate = tb.linear(x, w_gate)
    return x + tb.linear(gate * tb.sigmoid(gate) * tb.linear(x, w_up), w_down)


def twin(x, w_gate, w_up, w_down):
    return x + (jax.nn.silu(x @ w_gate.T) * (x @ w_up.T)) @ w_down.T
