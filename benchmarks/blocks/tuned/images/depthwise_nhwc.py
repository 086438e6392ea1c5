"""A depthwise 3x3 convolution and ReLU6, channels last."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 56, 56, 72)}
WEIGHTS = {"w": (3, 3, 72), "bias": (72,)}


def build(x, w, bias):
    return tb.minimum(tb.maximum(tb.convolve(x, w, bias, "nhwc_hwc", padding=1), 0), 6)


def twin(x, w, bias):
    y = jax.lax.conv_general_dilated(
        x,
        w[:, :, None],
        (1, 1),
        "SAME",
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
        feature_group_count=72,
    )
    return jax.nn.relu6(y + bias)
