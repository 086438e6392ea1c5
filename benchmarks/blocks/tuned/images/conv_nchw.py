"""A 3x3 convolution with batch normalisation and ReLU, channels first."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 64, 28, 28)}
WEIGHTS = {
    "w": (64, 64, 3, 3),
    "mean": (64, 1, 1),
    "variance": (64, 1, 1),
    "scale": (64, 1, 1),
    "bias": (64, 1, 1),
}


def build(x, w, mean, variance, scale, bias):
    y = tb.convolve(x, w, padding=1)
    return tb.relu((y - mean) * tb.rsqrt(variance + 1e-5) * scale + bias)


def twin(x, w, mean, variance, scale, bias):
    y = jax.lax.conv(x, w, (1, 1), "SAME")
    return jax.nn.relu((y - mean) * jax.lax.rsqrt(variance + 1e-5) * scale + bias)
