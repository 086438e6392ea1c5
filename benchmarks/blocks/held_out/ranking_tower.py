"""A recommender's dense layers, with the dot products of all pairs of its embeddings."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (100, 13), "embeddings": (100, 18, 32)}
WEIGHTS = {
    "w1": (13, 200),
    "bias1": (200,),
    "w2": (200, 32),
    "bias2": (32,),
    "w3": (393, 250),
    "bias3": (250,),
    "w4": (250, 3),
}


def build(x, embeddings, w1, bias1, w2, bias2, w3, bias3, w4):
    dense = tb.relu(tb.relu(x @ w1 + bias1) @ w2 + bias2)
    features = tb.concatenate([tb.reshape(dense, (100, 1, 32)), embeddings], 1)
    pairs = tb.reshape(features @ tb.transpose(features, (0, 2, 1)), (100, 361))
    return tb.relu(tb.concatenate([dense, pairs], 1) @ w3 + bias3) @ w4


def twin(x, embeddings, w1, bias1, w2, bias2, w3, bias3, w4):
    dense = jax.nn.relu(jax.nn.relu(x @ w1 + bias1) @ w2 + bias2)
    features = jnp.concatenate([dense[:, None], embeddings], 1)
    pairs = (features @ features.swapaxes(1, 2)).reshape(100, 361)
    return jax.nn.relu(jnp.concatenate([dense, pairs], 1) @ w3 + bias3) @ w4
