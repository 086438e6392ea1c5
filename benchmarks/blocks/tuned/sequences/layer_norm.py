"""A residual sum and a layer normalisation."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (4, 99, 768), "residual": (4, 99, 768)}
WEIGHTS = {"scale": (768,), "bias": (768,)}


def build(x, residual, scale, bias):
    return tb.layer_norm(x + residual) * scale + bias


def twin(x, residual, scale, bias):
    x = x + residual
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5) * scale + bias
