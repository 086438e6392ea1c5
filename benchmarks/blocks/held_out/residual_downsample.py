"""ResNet's basic block of stride 2, with its batch normalisations folded into biases."""

from harness import tensor_builder as tb
lazy import jax

INPUTS = {"x": (1, 64, 29, 37)}
WEIGHTS = {
    "w1": (128, 64, 3, 3),
    "bias1": (128,),
    "w2": (128, 128, 3, 3),
    "bias2": (128,),
    "w_skip": (128, 64, 1, 1),
    "bias_skip": (128,),
}


def build(x, w1, bias1, w2, bias2, w_skip, bias_skip):
    y = tb.relu(tb.convolve(x, w1, bias1, stride=2, padding=1))
    y = tb.convolve(y, w2, bias2, padding=1)
    return tb.relu(y + tb.convolve(x, w_skip, bias_skip, stride=2))


def twin(x, w1, bias1, w2, bias2, w_skip, bias_skip):
    y = jax.nn.relu(jax.lax.conv(x, w1, (2, 2), "SAME") + bias1[:, None, None])
    y = jax.lax.conv(y, w2, (1, 1), "SAME") + bias2[:, None, None]
    return jax.nn.relu(y + jax.lax.conv(x, w_skip, (2, 2), "VALID") + bias_skip[:, None, None])
