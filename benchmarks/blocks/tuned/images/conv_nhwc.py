"""A 3x3 convolution with a bias and ReLU, channels last."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (4, 19, 19, 48)}
WEIGHTS = {"w": (3, 3, 48, 80), "bias": (80,)}


def build(x, w, bias):
    return tb.relu(tb.convolve(x, w, bias, "nhwc_hwcf", padding=1))


def twin(x, w, bias):
    y = jax.lax.conv_general_dilated(
        x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )
    return jax.nn.relu(y + bias)
