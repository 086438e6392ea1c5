"""A transformer's feed-forward layer with GELU and a residual."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (2, 50, 192)}
WEIGHTS = {"w1": (768, 192), "bias1": (768,), "w2": (192, 768), "bias2": (192,)}


def build(x, w1, bias1, w2, bias2):
    return x + tb.linear(tb.gelu(tb.linear(x, w1, bias1)), w2, bias2)


def twin(x, w1, bias1, w2, bias2):
    return x + jax.nn.gelu(x @ w1.T + bias1, approximate=False) @ w2.T + bias2
