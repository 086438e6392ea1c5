"""A normalisation of 16 groups of channels, and SiLU."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (2, 64, 45, 45)}
WEIGHTS = {"scale": (64, 1, 1), "bias": (64, 1, 1)}


def build(x, scale, bias):
    y = tb.reshape(tb.layer_norm(tb.reshape(x, (2, 16, 4, -1)), (2, 3)), x.shape) * scale + bias
    return y * tb.sigmoid(y)


def twin(x, scale, bias):
    groups = x.reshape(2, 16, -1)
    centred = groups - groups.mean(-1, keepdims=True)
    y = centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5)
    return jax.nn.silu(y.reshape(x.shape) * scale + bias)
