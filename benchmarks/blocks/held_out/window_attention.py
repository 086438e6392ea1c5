"""Swin's attention inside 7x7 windows, with a relative position bias."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (1, 21, 28, 96)}
WEIGHTS = {
    "w_q": (96, 96),
    "w_k": (96, 96),
    "w_v": (96, 96),
    "w_out": (96, 96),
    "position_bias": (3, 49, 49),
}


def build(x, w_q, w_k, w_v, w_out, position_bias):
    windows = tb.transpose(tb.reshape(tb.layer_norm(x), (3, 7, 4, 7, 96)), (0, 2, 1, 3, 4))
    tokens = tb.reshape(windows, (12, 49, 96))
    q, k, v = (
        tb.transpose(tb.reshape(tokens @ w, (12, 49, 3, 32)), (0, 2, 1, 3)) for w in (w_q, w_k, w_v)
    )
    heads = tb.softmax((q * 32**-0.5) @ tb.transpose(k, (0, 1, 3, 2)) + position_bias) @ v
    y = tb.reshape(tb.transpose(heads, (0, 2, 1, 3)), tokens.shape) @ w_out
    return x + tb.reshape(tb.transpose(tb.reshape(y, windows.shape), (0, 2, 1, 3, 4)), x.shape)


def twin(x, w_q, w_k, w_v, w_out, position_bias):
    windows = jax.nn.standardize(x).reshape(3, 7, 4, 7, 96).swapaxes(1, 2)
    tokens = windows.reshape(12, 49, 96)
    q, k, v = ((tokens @ w).reshape(12, 49, 3, 32) for w in (w_q, w_k, w_v))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q * 32**-0.5, k) + position_bias
    heads = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v)
    y = heads.reshape(tokens.shape) @ w_out
    return x + y.reshape(windows.shape).swapaxes(1, 2).reshape(x.shape)
