"""Compiles the two exported models, and compares their results and times with JAX's.

The twins take an array library, so they also run on NumPy.
"""

import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
lazy import jax

from vdialects.tools.jit import compile_module


def apply_softmax(xp, x):
    powers = xp.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def run_transformer(xp, erf, tokens, positions, embedding, *weights):
    remaining = iter(weights)

    def apply_dense(x):
        return x @ next(remaining).T + next(remaining)

    def normalize(x):
        x = (x - x.mean(1, keepdims=True)) / xp.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * next(remaining) + next(remaining)

    x = embedding[tokens] + positions
    for _ in range(2):
        q, k, v = apply_dense(normalize(x)).reshape(48, 3, 4, 32).transpose(1, 2, 0, 3)
        heads = apply_softmax(xp, q @ k.swapaxes(1, 2) * 32**-0.5) @ v
        x = x + apply_dense(heads.swapaxes(0, 1).reshape(x.shape))
        hidden = apply_dense(normalize(x))
        x = x + apply_dense(hidden * (1 + erf(hidden * 0.5**0.5)) / 2)
    return apply_dense(x.mean(0, keepdims=True))


def run_convnet(xp, convolve, image, *weights):
    remaining, relu = iter(weights), partial(xp.maximum, 0)

    def apply_layer(x, stride=1):
        return convolve(x, next(remaining), stride) + next(remaining)[:, None, None]

    x = relu(apply_layer(image)).reshape(1, 32, 32, 2, 32, 2).max((3, 5))
    x = relu(x + apply_layer(relu(apply_layer(x))))
    x = relu(apply_layer(relu(apply_layer(x, stride=2))))
    return apply_softmax(xp, x.mean((2, 3)) @ next(remaining).T + next(remaining))


def create_arguments(name):
    """Return an input for the model `name`, and random weights."""
    rng = np.random.default_rng(0)
    if name == "transformer":
        x, norm = rng.integers(1000, size=48), (128,)
        layers = [norm, (384, 128), (128, 128), norm, (512, 128), (128, 512)] * 2 + [(10, 128)]
        shapes = [(48, 128), (1000, 128)]
    else:
        x, shapes = rng.standard_normal((1, 3, 64, 64), np.float32), []
        layers = [(32, 3, 3, 3), *[(32, 32, 3, 3)] * 2, (32, 1, 3, 3), (96, 32, 1, 1), (10, 96)]
    shapes += [shape for weight in layers for shape in (weight, weight[:1])]
    weights = (rng.standard_normal(shape) / np.prod(shape[1:]) ** 0.5 for shape in shapes)
    return [x, *(weight.astype(np.float32) for weight in weights)]


def convolve_with_jax(x, weight, stride):
    padding, group_count = [(weight.shape[2] // 2,) * 2] * 2, x.shape[1] // weight.shape[1]
    return jax.lax.conv_general_dilated(
        x, weight, (stride, stride), padding, feature_group_count=group_count
    )


def compare_model(name, twin):
    start = time.perf_counter()
    program = compile_module(Path(__file__).with_name(f"{name}.mlir"), fast_math=True)
    compile_seconds = time.perf_counter() - start
    arguments, function = create_arguments(name), jax.jit(twin)
    on_device = jax.device_put(arguments)
    calls = partial(program.main, *arguments), lambda: function(*on_device).block_until_ready()
    np.testing.assert_allclose(*(call() for call in calls), rtol=1e-4, atol=1e-5)
    ours, theirs = (1e3 * min(timeit.repeat(call, number=1, repeat=50)) for call in calls)
    print(f"{name}: compiled in {compile_seconds:.1f} s; {ours:.2f} ms, and {theirs:.2f} in JAX")


if __name__ == "__main__":
    compare_model("transformer", partial(run_transformer, jax.numpy, jax.lax.erf))
    compare_model("convnet", partial(run_convnet, jax.numpy, convolve_with_jax))
