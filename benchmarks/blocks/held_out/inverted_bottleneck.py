"""MobileNetV3's expansion, 5x5 depthwise convolution of stride 2 and projection."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (2, 33, 33, 24)}
WEIGHTS = {
    "w_in": (1, 1, 24, 88),
    "bias_in": (88,),
    "w_depth": (5, 5, 88),
    "bias_depth": (88,),
    "w_out": (1, 1, 88, 40),
    "bias_out": (40,),
}


def apply_hard_swish(x):
    return x * (tb.minimum(tb.relu(x + 3.0), 6.0) / 6.0)


def build(x, w_in, bias_in, w_depth, bias_depth, w_out, bias_out):
    y = apply_hard_swish(tb.convolve(x, w_in, bias_in, "nhwc_hwcf"))
    y = apply_hard_swish(tb.convolve(y, w_depth, bias_depth, "nhwc_hwc", stride=2, padding=2))
    return tb.convolve(y, w_out, bias_out, "nhwc_hwcf")


def twin(x, w_in, bias_in, w_depth, bias_depth, w_out, bias_out):
    y = jax.nn.hard_swish(x @ w_in[0, 0] + bias_in)
    y = jax.lax.conv_general_dilated(
        y,
        w_depth[:, :, None],
        (2, 2),
        "SAME",
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
        feature_group_count=88,
    )
    return jax.nn.hard_swish(y + bias_depth) @ w_out[0, 0] + bias_out
