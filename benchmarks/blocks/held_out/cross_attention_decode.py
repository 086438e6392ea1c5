"""A decoder's attention from one token to 375 cached encoder frames, with its projections."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (1, 384), "k": (375, 6, 64), "v": (375, 6, 64)}
WEIGHTS = {"w_q": (384, 384), "bias_q": (384,), "w_out": (384, 384), "bias_out": (384,)}


def build(x, k, v, w_q, bias_q, w_out, bias_out):
    q = tb.reshape(tb.linear(tb.layer_norm(x), w_q, bias_q) * 0.125, (6, 1, 64))
    heads = tb.softmax(q @ tb.transpose(k, (1, 2, 0))) @ tb.transpose(v, (1, 0, 2))
    return x + tb.linear(tb.reshape(heads, x.shape), w_out, bias_out)


def twin(x, k, v, w_q, bias_q, w_out, bias_out):
    q = ((jax.nn.standardize(x) @ w_q.T + bias_q) * 0.125).reshape(6, 64)
    heads = jnp.einsum("ht,thd->hd", jax.nn.softmax(jnp.einsum("hd,thd->ht", q, k)), v)
    return x + (heads.reshape(x.shape) @ w_out.T + bias_out)
