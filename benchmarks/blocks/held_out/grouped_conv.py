"""RegNet's 3x3 convolution in 13 groups, with batch normalisation and ReLU."""

from harness import tensor_builder as tb
lazy import jax
lazy import numpy as np

INPUTS = {"x": (3, 208, 14, 14)}
WEIGHTS = {
    "w": (208, 16, 3, 3),
    "mean": (208, 1, 1),
    "variance": (208, 1, 1),
    "scale": (208, 1, 1),
    "bias": (208, 1, 1),
}


def convolve_groups(x, w):
    windows = np.lib.stride_tricks.sliding_window_view(x.value, (3, 3), (3, 4))
    value = np.einsum("ngchwij,gfcij->ngfhw", windows, w.value, optimize=True)
    subscripts = [
        ["d0", "d1", "d5", "d3 + d6", "d4 + d7"],
        ["d1", "d2", "d5", "d6", "d7"],
        ["d0", "d1", "d2", "d3", "d4"],
    ]
    body = ["%p = arith.mulf %a, %b : f32", "%r = arith.addf %out, %p : f32"]
    output = tb.fill(x.function, value.shape, 0)
    return tb.generic([x, w], output, subscripts, ["parallel"] * 5 + ["reduction"] * 3, body, value)


def build(x, w, mean, variance, scale, bias):
    padded = tb.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    y = convolve_groups(tb.reshape(padded, (3, 13, 16, 16, 16)), tb.reshape(w, (13, 16, 16, 3, 3)))
    return tb.relu((tb.reshape(y, x.shape) - mean) * tb.rsqrt(variance + 1e-5) * scale + bias)


def twin(x, w, mean, variance, scale, bias):
    y = jax.lax.conv_general_dilated(x, w, (1, 1), "SAME", feature_group_count=13)
    return jax.nn.relu((y - mean) * jax.lax.rsqrt(variance + 1e-5) * scale + bias)
