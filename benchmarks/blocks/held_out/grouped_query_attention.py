"""Causal attention with rotary embeddings, in which 6 query heads share 2 key and value heads."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp
lazy import numpy as np

INPUTS = {
    "q": (1, 6, 141, 64),
    "k": (1, 2, 141, 64),
    "v": (1, 2, 141, 64),
    "cos": (141, 32),
    "sin": (141, 32),
}


def rotate_pairs(x, cos, sin, concatenate):
    low, high = x[:, :, :, :32], x[:, :, :, 32:]
    return concatenate([low * cos - high * sin, high * cos + low * sin], 3)


def mask_future(scores):
    body = [
        "%row = linalg.index 2 : index",
        "%column = linalg.index 3 : index",
        "%visible = arith.cmpi sle, %column, %row : index",
        f"%r = arith.select %visible, %a, {scores.function.add_scalar(-np.inf)} : f32",
    ]
    return tb.map_elements([scores], body, np.where(np.tri(141), scores.value, -np.inf))


def build(q, k, v, cos, sin):
    q, k = (rotate_pairs(x, cos, sin, tb.concatenate) for x in (q, k))
    k, v = (tb.reshape(tb.broadcast(x, (1, 2, 3, 141, 64), [2]), q.shape) for x in (k, v))
    return tb.softmax(mask_future(q @ tb.transpose(k, (0, 1, 3, 2)) * 0.125)) @ v


def twin(q, k, v, cos, sin):
    q, k = (rotate_pairs(x, cos, sin, jnp.concatenate) for x in (q, k))
    k, v = (jnp.repeat(x, 3, axis=1) for x in (k, v))
    scores = jnp.where(jnp.tri(141, dtype=bool), q @ k.swapaxes(2, 3) * 0.125, -jnp.inf)
    return jax.nn.softmax(scores) @ v
