"""A depthwise 5x5 convolution and a pointwise one, channels first."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 96, 30, 30)}
WEIGHTS = {"w_depth": (96, 5, 5), "bias": (96,), "w_point": (56, 96, 1, 1)}


def build(x, w_depth, bias, w_point):
    y = tb.relu(tb.convolve(x, w_depth, bias, "nchw_chw", padding=2))
    return tb.convolve(y, w_point)


def twin(x, w_depth, bias, w_point):
    y = jax.lax.conv_general_dilated(x, w_depth[:, None], (1, 1), "SAME", feature_group_count=96)
    return jax.lax.conv(jax.nn.relu(y + bias[:, None, None]), w_point, (1, 1), "VALID")
