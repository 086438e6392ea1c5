"""A root-mean-square normalisation."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (250, 1100), "scale": (1100,)}


def build(x, scale):
    return x * tb.rsqrt(tb.reduce_mean(x * x, -1) + 1e-6) * scale


def twin(x, scale):
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6) * scale
