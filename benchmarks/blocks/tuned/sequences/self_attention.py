"""Self-attention of 4 heads, with its projections."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (2, 77, 128)}
WEIGHTS = {"w_in": (384, 128), "bias_in": (384,), "w_out": (128, 128), "bias_out": (128,)}


def build(x, w_in, bias_in, w_out, bias_out):
    projected = tb.linear(x, w_in, bias_in)
    q, k, v = (
        tb.transpose(tb.reshape(projected[:, :, start : start + 128], (2, 77, 4, 32)), (0, 2, 1, 3))
        for start in (0, 128, 256)
    )
    heads = tb.softmax(q @ tb.transpose(k, (0, 1, 3, 2)) / 32**0.5) @ v
    return tb.linear(tb.reshape(tb.transpose(heads, (0, 2, 1, 3)), x.shape), w_out, bias_out)


def twin(x, w_in, bias_in, w_out, bias_out):
    parts = jnp.split(x @ w_in.T + bias_in, 3, axis=2)
    q, k, v = (part.reshape(2, 77, 4, 32).swapaxes(1, 2) for part in parts)
    heads = jax.nn.softmax(q @ k.swapaxes(2, 3) / 32**0.5) @ v
    return heads.swapaxes(1, 2).reshape(x.shape) @ w_out.T + bias_out
