"""Builds a function's arguments from command-line tokens, and generates the rest from a seed."""

import re
import sys
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from xdsl.dialects import func

from vdialects.errors import ArgumentError

from ...patterns.bounds import AccessRangeAnalysis, Bounds, Size, choose_sizes
from ..runtime.function import Array
from ..runtime.signature import Signature, ValueSpec

GENERATED_PLACEHOLDER = "_"
_MAX_INTEGER = 100
_SHAPE_PATTERN = re.compile(r"\d+(x\d+)*")
_BOOLEAN_LITERALS = {"true": "1", "false": "0"}


def _assign_tokens(tokens: Sequence[str], signature: Signature) -> dict[int, str]:
    """Map argument indices to `tokens`, which are positional or named, as in `n=100`."""
    names = [spec.name for spec in signature.arguments]
    usage = f"@{signature.name} takes {', '.join(names) or 'no arguments'}"
    assigned: dict[int, str] = {}
    free_indices = iter(range(len(names)))
    for token in tokens:
        name, has_name, value = token.partition("=")
        if has_name and name in names:
            index = names.index(name)
        elif has_name and name.isidentifier():
            raise ArgumentError(f"'{token}' names no argument; {usage}")
        elif (index := next(free_indices, None)) is None:
            raise ArgumentError(f"'{token}' is one argument too many; {usage}")
        else:
            value = token
        if index in assigned:
            raise ArgumentError(f"{names[index]} is given twice: {assigned[index]}, {value}")
        assigned[index] = value
    return {index: token for index, token in assigned.items() if token != GENERATED_PLACEHOLDER}


def _parse_argument(token: str, spec: ValueSpec) -> Any:
    """Parse `token` as a number, the path of a .npy file, or the shape of an array to generate."""
    if spec.kind == "scalar":
        is_float = spec.dtype.startswith("float")
        try:
            return float(token) if is_float else int(_BOOLEAN_LITERALS.get(token, token))
        except ValueError:
            expected = "a number" if is_float else "an integer"
            raise ArgumentError(
                f"{spec.name}: {spec.type} needs {expected}, got '{token}'"
            ) from None
    if _SHAPE_PATTERN.fullmatch(token):
        return tuple(map(int, token.split("x")))
    with open(token, "rb") as file:
        try:
            array = np.lib.format.read_array(file)
        except (ValueError, EOFError, SyntaxError) as error:
            raise ArgumentError(f"{token}: cannot be read as a .npy file: {error}") from None
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _make_random_argument(
    spec: ValueSpec, shape: Sequence[int], limit: int, rng: np.random.Generator
) -> Array:
    """Return random values that are valid as divisors, radicands and subscripts below `limit`."""
    if spec.dtype.startswith("float"):
        return rng.uniform(0.5, 1.5, shape).astype(spec.dtype, copy=False)
    low, high = (0, 2) if spec.dtype == "bool" else (min(1, limit - 1), limit)
    return rng.integers(low, high, shape).astype(spec.dtype, copy=False)


def copy_with_layout(value: Any, spec: ValueSpec) -> Any:
    """Return a copy of the array `value` with the strides of `spec`. A scalar is returned as is."""
    if not isinstance(value, np.ndarray):
        return value
    array = cast(Array, value)
    if spec.strides is None or not array.size:
        return array.copy()
    strides = list(spec.strides)
    span = 1 + sum((n - 1) * abs(s or 0) for n, s in zip(array.shape, strides, strict=True))
    for axis in reversed(range(array.ndim)):
        if strides[axis] is None:
            strides[axis], span = span, span * array.shape[axis]
    byte_strides = [(stride or 0) * array.itemsize for stride in strides]
    byte_offset = -sum(
        (n - 1) * min(step, 0) for n, step in zip(array.shape, byte_strides, strict=True)
    )
    memory = bytearray(span * array.itemsize)
    copy: Array = np.ndarray(array.shape, array.dtype, memory, byte_offset, byte_strides)
    copy[...] = array
    return copy


def make_arguments(
    function: func.FuncOp, signature: Signature, tokens: Sequence[str], seed: int
) -> list[Any]:
    """Return the arguments of `function`, parsed from `tokens` or generated from `seed`.

    Sizes that `tokens` omits are chosen so that every affine access stays in bounds.
    """
    specs = signature.arguments
    values = {
        k: _parse_argument(token, specs[k])
        for k, token in _assign_tokens(tokens, signature).items()
    }
    given_sizes: dict[Size, int] = {}
    for index, value in values.items():
        spec = specs[index]
        if spec.kind != "scalar":
            shape: tuple[int, ...] = getattr(value, "shape", value)
            pairs = zip(spec.shape, shape, strict=False)
            if len(shape) != len(spec.shape) or any(
                expected not in (None, n) for expected, n in pairs
            ):
                raise ArgumentError(f"{spec.name}: {spec.type} cannot have the shape {shape}")
            given_sizes |= {Size(index, axis): n for axis, n in enumerate(shape)}
        elif "int" in spec.dtype:
            sign_bit = 1 << 8 * np.dtype(spec.dtype).itemsize - 1
            if not -sign_bit <= value < 2 * sign_bit:
                raise ArgumentError(f"{spec.name}: {spec.type} cannot hold {value}")
            given_sizes[Size(index)] = (value + sign_bit) % (2 * sign_bit) - sign_bit

    sizes = choose_sizes(function, given_sizes)
    access_ranges = AccessRangeAnalysis(
        function, {size: n for size, n in sizes.items() if size.axis is None}
    )
    # The call's own check misses accesses that are affine only once the scalars are constants.
    for bounds in (signature.bounds, Bounds.from_analysis(access_ranges)):
        signature.require_in_bounds(bounds, [sizes[size] for size in bounds.sizes])
    shapes = [
        [sizes[Size(k, axis)] if n is None else n for axis, n in enumerate(spec.shape)]
        for k, spec in enumerate(specs)
    ]
    guessed_shapes: dict[str, str] = {}
    for index, axis in access_ranges.sizes.values():
        if index in access_ranges.non_affine_arguments and axis is not None and index not in values:
            name = specs[index].name
            guessed_shapes[name] = f"{name}={'x'.join(map(str, shapes[index]))}"
    if guessed_shapes:
        shape_list = " ".join(guessed_shapes.values())
        print(
            f"note: not all accesses are affine, so this is a guess: {shape_list}", file=sys.stderr
        )
    limit = max(
        1, min([_MAX_INTEGER, *(n for k in access_ranges.non_affine_arguments for n in shapes[k])])
    )
    for index, spec in enumerate(specs):
        if index in values and not isinstance(values[index], tuple):
            continue
        # One random stream per argument, so that specifying one does not change the others.
        rng = np.random.default_rng([seed, index])
        try:
            value = _make_random_argument(spec, shapes[index], limit, rng)
        except ValueError:
            raise ArgumentError(f"{spec.name} is too large: {shapes[index]}") from None
        values[index] = sizes.get(Size(index), value.item()) if spec.kind == "scalar" else value
    return [values[index] for index in range(len(specs))]
