"""ConvNeXt's 7x7 depthwise convolution, layer normalisation over channels and MLP."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 80, 23, 23)}
WEIGHTS = {
    "w_depth": (80, 7, 7),
    "bias_depth": (80,),
    "w_up": (320, 80),
    "bias_up": (320,),
    "w_down": (80, 320),
    "bias_down": (80,),
    "scale": (80,),
}


def build(x, w_depth, bias_depth, w_up, bias_up, w_down, bias_down, scale):
    y = tb.transpose(tb.convolve(x, w_depth, bias_depth, "nchw_chw", padding=3), (0, 2, 3, 1))
    y = tb.gelu(tb.linear(tb.layer_norm(y), w_up, bias_up))
    return x + tb.transpose(tb.linear(y, w_down, bias_down) * scale, (0, 3, 1, 2))


def twin(x, w_depth, bias_depth, w_up, bias_up, w_down, bias_down, scale):
    y = jax.lax.conv_general_dilated(
        x,
        w_depth[:, None],
        (1, 1),
        "SAME",
        dimension_numbers=("NCHW", "OIHW", "NHWC"),
        feature_group_count=80,
    )
    y = jax.nn.gelu(jax.nn.standardize(y + bias_depth) @ w_up.T + bias_up, approximate=False)
    return x + ((y @ w_down.T + bias_down) * scale).transpose(0, 3, 1, 2)
