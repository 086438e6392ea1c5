"""Instance normalisation with a style's scale and bias, then leaky ReLU, channels last."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (2, 57, 75, 40), "scale": (2, 1, 1, 40), "bias": (2, 1, 1, 40)}


def build(x, scale, bias):
    y = tb.layer_norm(x, (1, 2)) * (scale + 1.0) + bias
    return tb.maximum(y, y * 0.2)


def twin(x, scale, bias):
    return jax.nn.leaky_relu(jax.nn.standardize(x, (1, 2)) * (scale + 1.0) + bias, 0.2)
