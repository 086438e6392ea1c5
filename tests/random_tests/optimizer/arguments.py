"""Makes the arguments of a random program: special values, strides, overlaps and guard pages."""

import numpy as np

from ..guard_pages import allocate_with_guard_pages
from .printer import collect_arguments
from .syntax import get_bit_width

_CALLS_PER_TRIAL = 3
"""Trial 0 has ordinary values, trial 1 special ones, and trial 2 arrays that overlap."""


def _get_dtype(type):
    return np.dtype(bool if type == "i1" else f"{type[0]}{get_bit_width(type) // 8}")


def _draw_values(rng, array, dtype, count, is_special, has_exact_floats):
    if array.value_limit:
        return rng.integers(0, array.value_limit, count)
    if dtype.kind == "b":
        return rng.random(count) < rng.choice([0.05, 0.5, 0.95])
    if dtype.kind == "f" and has_exact_floats:
        is_zero = is_special and rng.random() < 0.7
        return np.full(count, -0.0) if is_zero else rng.integers(-3, 9, count)
    if dtype.kind == "f":
        info, values = np.finfo(dtype), rng.uniform(-1, 2, count)
        special = [0.0, -0.0, np.inf, -np.inf, np.nan, info.max, info.smallest_subnormal, 1.0]
        # A NaN in every row would hide the other values of a sum.
        share = rng.choice([0.003, 0.03, 0.3])
    else:
        info, values = np.iinfo(dtype), rng.integers(-4, 9, count)
        special, share = [info.min, info.max, info.min + 1, -1, 0], 0.3
        if is_special:
            values = rng.integers(info.min, info.max, count)
    return np.where(rng.random(count) < share * is_special, rng.choice(special, count), values)


def make_arguments(program, layout, call_index, rng):
    """Return the arguments of one call, and the flat buffers that hold its arrays."""
    parameters, arrays = collect_arguments(program)
    arguments = [program.calls[call_index][x.attribute] for x in parameters]
    trial, buffers, shareable = call_index // _CALLS_PER_TRIAL, [], []
    for array in arrays:
        shape, dtype = layout.shapes[call_index][array], _get_dtype(array.element_type)
        strides = [int(np.prod(shape[axis + 1 :])) for axis in range(array.rank)]
        if array.kind == "strided" and trial:
            factors = [1, 1, 2, -1] + [0] * (not program.has_exact_floats)
            strides = [stride * int(rng.choice(factors)) for stride in strides]
        spans = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
        count = 1 + sum(map(abs, spans))
        can_overlap = trial == 2 and not (array.value_limit or program.has_exact_floats)
        candidates = [b for b in shareable if b.dtype == dtype and len(b) >= count]
        if can_overlap and candidates and rng.random() < 0.8:
            buffer = candidates[rng.integers(len(candidates))]
            slack = len(buffer) - count
            buffer = buffer[rng.choice([0, min(1, slack), rng.integers(slack + 1)]) :]
        else:
            capacity = count + can_overlap * int(rng.choice([0, 1, 8, count]))
            buffers.append(buffer := allocate_with_guard_pages(capacity, dtype, at_end=trial != 0))
            buffer[:] = _draw_values(
                rng, array, dtype, capacity, trial == 1, program.has_exact_floats
            )
            shareable += [buffer] * can_overlap
        first = buffer[-sum(span for span in spans if span < 0) :]
        byte_strides = [stride * dtype.itemsize for stride in strides]
        arguments.append(np.lib.stride_tricks.as_strided(first, shape, byte_strides))
    return arguments, buffers
