"""Draws lanes that favour edge cases, and formats them in each of MLIR's syntaxes."""

import math

from .elements import FLOATS, I1, INDEX

LANE_CATEGORIES = "zero limit nan subnormal small bits tie short moderate".split()
"""Kinds of floats. Each also selects a kind of integers."""
_PRECISIONS = [element.fraction_width + 1 for element in FLOATS]


def _draw_near_tie(rng, bit_width):
    """Return `bit_width` bits that lie at or beside a rounding tie of a narrower float."""
    precision = rng.choice([p for p in _PRECISIONS if p < bit_width] or [1])
    leading = (1 << precision - 1 | rng.getrandbits(precision)) << 1 | 1
    return (leading << max(bit_width - precision - 1, 0)) + rng.choice([-1, 0, 1])


def _draw_integer(rng, element, category):
    width = element.bit_width
    match category:
        case "zero" | "limit":
            return rng.choice([0, 1, -1, element.sign_bit, element.sign_bit - 1])
        case "small":
            return rng.randint(-4, 9)
        case "subnormal":
            return rng.randrange(width)
        case "nan":
            return rng.choice([1, 1, -1]) * (1 << rng.randrange(width)) + rng.choice([-1, 0, 0, 1])
        case "tie":
            return rng.choice([1, 1, -1]) * _draw_near_tie(rng, rng.randint(width // 2, width))
        case "short":
            return rng.getrandbits(rng.randint(1, width))
    return rng.getrandbits(width)


def _draw_magnitude(rng, element, category):
    width = element.fraction_width
    match category:
        case "zero":
            return 0
        case "limit":
            return rng.choice([element.infinity, element.infinity - 1, 1 << width])
        case "nan":
            payload = rng.choice([1, 1 << width - 1, 1 << width - 1, rng.getrandbits(width)])
            return element.infinity | payload
        case "subnormal":
            return rng.choice([1, (1 << width) - 1, rng.getrandbits(width)])
        case "small":
            return element.round_number(rng.choice([0.5, 1, 1, 2, 3, rng.randrange(40) / 4]))
        case "bits":
            return rng.getrandbits(element.bit_width - 1)
        case "tie":
            fraction = _draw_near_tie(rng, width + 1)
        case "short":  # The product of two of these is often a tie.
            length = rng.randint(width // 2, width // 2 + 2)
            fraction = (rng.getrandbits(length) | 1) << width - length
        case _:
            fraction = rng.getrandbits(width)
    bias = rng.choice(FLOATS).bias
    limits = [bias, -bias - rng.randrange(9), rng.choice([7, 15, 23, 31, 52, 63, 64])]
    exponent = rng.choice([*limits, rng.randint(-40, 40), *[rng.randint(-3, 6)] * 5])
    field = min(max(exponent + element.bias, 0), 2 * element.bias)
    return field << width | fraction & (1 << width) - 1


def draw_lane(rng, element, categories=LANE_CATEGORIES):
    category = rng.choice(categories)
    if element.is_float:
        return _draw_magnitude(rng, element, category) | element.sign_bit * (rng.random() < 0.4)
    return (
        rng.getrandbits(1)
        if element is I1
        else _draw_integer(rng, element, category) & element.mask
    )


def pack_lanes(lanes, bit_stride):
    return sum(lane << index * bit_stride for index, lane in enumerate(lanes))


def unpack_lanes(bits, bit_width, count):
    return [bits >> index * bit_width & (1 << bit_width) - 1 for index in range(count)]


def format_lane(rng, element, lane):
    if element is I1:
        return "true" if lane else "false"
    if not element.is_float:
        signed = str(element.to_signed(lane))
        return signed if element is INDEX else rng.choice([signed, signed, str(lane), hex(lane)])
    number = element.to_float(lane)
    if not math.isfinite(number) or rng.random() < 0.3:
        return f"0x{lane:0{element.bit_width // 4}X}"
    candidates = (f"{number:.{digit_count}e}" for digit_count in (2, 8, 17))
    return next(text for text in candidates if element.round_number(float(text)) == lane)


def format_dense(rng, element, array):
    def format_rows(rows):
        if not isinstance(rows, list):
            return format_lane(rng, element, rows)
        return f"[{', '.join(map(format_rows, rows))}]"

    lanes = list(array.flat)
    if len(set(lanes)) == 1 and rng.random() < 0.7:
        return f"dense<{format_lane(rng, element, lanes[0])}>"
    if rng.random() < 0.7:
        return f"dense<{format_rows(array.tolist())}>"
    bit_stride = 1 if element is I1 else -(-element.bit_width // 8) * 8
    data = pack_lanes(lanes, bit_stride).to_bytes(-(-len(lanes) * bit_stride // 8), "little")
    return f'dense<"0x{data.hex().upper()}">'
