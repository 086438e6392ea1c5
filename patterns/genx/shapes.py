"""Finds structure in a constant's lanes: scales, periods, progressions and their outliers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import gcd, isfinite
from typing import NamedTuple

from vdialects.genx.bit_encoding import (
    Lanes,
    bitcast_from_float,
    bitcast_to_float,
    get_defined_lanes,
    to_unsigned,
)

_PRECISION = {16: 11, 32: 24, 64: 53}


class NarrowEncoding(NamedTuple):
    """Encodes each wide lane as `scale * lane + addend`, with wrap-around."""

    lanes: Lanes
    bit_width: int
    is_signed: bool
    scale: int
    addend: int


def _compute_min_bit_width(low: int, high: int) -> int:
    """Return the smallest power-of-two bit width, from 4, that holds `low..high` signed or not."""
    required_bits = high.bit_length() if low >= 0 else max(high, ~low).bit_length() + 1
    return max(4, 1 << (required_bits - 1).bit_length())


def _is_disjoint_addition(scale: int, addend: int, width: int) -> bool:
    """Return whether `addend` shares no bit with `scale` times any integer of `width` bits.

    LLVM turns such an addition into `or` and moves it past a bitcast, where it is not an immediate.
    """
    varying_bits = (1 << width + (scale - 1).bit_length()) - (scale & -scale)
    return addend != 0 and not addend & varying_bits


def generate_narrow_encodings(lanes: Lanes, bit_width: int) -> Iterator[NarrowEncoding]:
    """Yield narrower encodings of `lanes`. One with more operators must be narrower still."""
    values = get_defined_lanes(lanes)
    sign_bit = 1 << bit_width - 1
    numbers = [(value ^ sign_bit) - sign_bit for value in values]
    if max(values) - min(values) < max(numbers) - min(numbers):
        numbers = values
    low, high = min(numbers), max(numbers)
    step = gcd(*[number - low for number in numbers]) or 1
    forms = [(1, 0), (1, low)]
    if step > 1:
        forms += [(step, 0), (-step, 0)] * (low % step == 0) + [(step, low)]
    narrowest = bit_width
    for scale, addend in forms:
        minimum, maximum = sorted(((low - addend) // scale, (high - addend) // scale))
        if (required_bits := _compute_min_bit_width(minimum, maximum)) >= narrowest:
            continue
        narrowest = required_bits
        # Nibbles come from packed immediates, which write words.
        width = 16 if required_bits == 4 else required_bits
        if _is_disjoint_addition(
            scale, to_unsigned(addend, bit_width), width if maximum >> width - 1 else bit_width
        ):
            addend, maximum = (
                addend + (scale << required_bits - 1),
                maximum - (1 << required_bits - 1),
            )
        if (width, scale, addend) != (bit_width, 1, 0):
            mask = (1 << width) - 1
            narrow_values = iter([(number - addend) // scale & mask for number in numbers])
            narrow = tuple([None if lane is None else next(narrow_values) for lane in lanes])
            yield NarrowEncoding(
                narrow,
                width,
                maximum < 1 << width - 1,
                to_unsigned(scale, bit_width),
                to_unsigned(addend, bit_width),
            )


def find_period(lanes: Lanes, length: int) -> Lanes | None:
    """Return the sequence of `length` lanes that `lanes` repeats, if there is one."""
    return _find_group_values(lanes[k::length] for k in range(min(length, len(lanes))))


def find_run_values(lanes: Lanes, length: int) -> Lanes | None:
    """Return the value of each run of `length` lanes, if every run is a splat."""
    return _find_group_values(lanes[k : k + length] for k in range(0, len(lanes), length))


def _find_group_values(groups: Iterable[Lanes]) -> Lanes | None:
    shared: list[int | None] = []
    for group in groups:
        values = set(group)
        values.discard(None)
        if len(values) > 1:
            return None
        shared.append(values.pop() if values else None)
    return tuple(shared)


def split_into_chunks(lanes: Lanes, length: int) -> list[Lanes]:
    return [lanes[start : start + length] for start in range(0, len(lanes), length)]


def find_integer_offsets(
    lanes: Lanes, bit_width: int, length: int
) -> tuple[Lanes, list[int]] | None:
    """Return the first chunk of `length` lanes and each later chunk's scalar offset, or None."""
    first_chunk, mask = list(lanes[:length]), (1 << bit_width) - 1
    offsets: list[int] = []
    for start in range(length, len(lanes), length):
        chunk = lanes[start : start + length]
        pairs = zip(first_chunk, chunk, strict=False)
        offset = next((b - a & mask for a, b in pairs if a is not None and b is not None), 0)
        for index, lane in enumerate(chunk):
            if lane is None:
                continue
            if first_chunk[index] is None:
                first_chunk[index] = lane - offset & mask
            elif first_chunk[index] != lane - offset & mask:
                return None
        offsets.append(offset)
    return tuple(first_chunk), offsets


class ScaledIntegers(NamedTuple):
    """Encodes each float exactly as `number * unit`, where `unit` is a power of two."""

    numbers: tuple[int | None, ...]
    unit: float


def find_scaled_integers(lanes: Lanes, bit_width: int) -> ScaledIntegers | None:
    """Encode float `lanes`, unless one is -0.0 or so large or small that float modes matter."""
    limit = 1 << min(_PRECISION[bit_width], 24)
    ratios: list[tuple[int, int] | None] = []
    for lane in lanes:
        if lane is None:
            ratios.append(None)
            continue
        number = bitcast_to_float(lane, bit_width)
        if (
            lane == 1 << bit_width - 1
            or not isfinite(number)
            or number * 1024 % 1
            or abs(number) > limit
        ):
            return None
        ratios.append(number.as_integer_ratio())
    denominator = max(ratio[1] for ratio in ratios if ratio is not None)
    numbers = tuple(ratio and ratio[0] * denominator // ratio[1] for ratio in ratios)
    return (
        ScaledIntegers(numbers, 1 / denominator)
        if max(map(abs, get_defined_lanes(numbers))) <= limit
        else None
    )


def find_float_offsets(lanes: Lanes, bit_width: int, length: int) -> tuple[Lanes, list[int]] | None:
    """Return what `find_integer_offsets` does, for float additions of zeros and normal numbers."""
    first_chunk, offsets = list(lanes[:length]), list[int]()
    fraction_bits = _PRECISION[bit_width] - 1
    infinity = (1 << bit_width - 1) - (1 << fraction_bits)

    def is_zero_or_normal(lane: int) -> bool:
        return lane == 0 or 1 << fraction_bits <= to_unsigned(lane, bit_width - 1) < infinity

    def add_floats(a: int, b: int) -> int:
        try:
            return bitcast_from_float(
                bitcast_to_float(a, bit_width) + bitcast_to_float(b, bit_width), bit_width
            )
        except OverflowError:
            return infinity

    sign_bit = 1 << bit_width - 1
    for chunk in split_into_chunks(lanes, length)[1:]:
        pairs = zip(first_chunk, chunk, strict=False)
        offset = next(
            (add_floats(b, a ^ sign_bit) for a, b in pairs if a is not None and b is not None), 0
        )
        for index, lane in enumerate(chunk):
            if lane is None:
                continue
            if (start := first_chunk[index]) is None:
                first_chunk[index] = start = add_floats(lane, offset ^ sign_bit)
            if add_floats(start, offset) != lane or not all(
                map(is_zero_or_normal, (start, offset, lane))
            ):
                return None
        offsets.append(offset)
    return tuple(first_chunk), offsets


def _find_most_common(values: list[int]) -> int:
    return Counter(values).most_common(1)[0][0] if values else 0


def generate_regular_lanes(lanes: Lanes, bit_width: int) -> Iterator[Lanes]:
    """Yield `lanes` without the few outliers from a progression, a period or the byte range."""
    values, mask = get_defined_lanes(lanes), (1 << bit_width) - 1
    max_outliers = len(values) // 4

    def drop_outliers(matches: list[bool]) -> Iterator[Lanes]:
        part = tuple(
            lane if is_match else None for lane, is_match in zip(lanes, matches, strict=True)
        )
        if 0 < part.count(None) - lanes.count(None) <= max_outliers:
            yield part

    slopes = [b - a & mask for a, b in pairwise(lanes) if a is not None and b is not None]
    if len(set(slopes)) <= 2 * max_outliers + 1 and (slope := _find_most_common(slopes)):
        origins = [None if v is None else v - slope * k & mask for k, v in enumerate(lanes)]
        origin = _find_most_common(get_defined_lanes(origins))
        yield from drop_outliers([other == origin for other in origins])
    if len(lanes) >= 32 and len(set(values)) <= 8 + max_outliers:
        common = [_find_most_common(get_defined_lanes(lanes[k::8])) for k in range(8)]
        yield from drop_outliers([lane == common[k % 8] for k, lane in enumerate(lanes)])
    if bit_width > 16 and sum(value > 0xFF for value in values) <= max_outliers:
        yield from drop_outliers([(lane or 0) <= 0xFF for lane in lanes])
