"""The constants of the GenX benchmark, with the instruction counts of Intel's compiler."""

import random
from typing import NamedTuple

from vdialects.genx.bit_encoding import bitcast_from_float, to_unsigned

DEVICES = ("skl", "tgllp", "dg2", "pvc")


class Vector(NamedTuple):
    name: str
    element: str
    values: list
    newer_intel_counts: tuple = ()
    """The instruction count of IGC 1.0.17537 for each of `DEVICES`; None if it lacks the type."""
    handwritten_count: int | None = None
    """The instruction count on skl of the best sequence that was known before this loader."""

    @property
    def bit_width(self):
        return int(self.element[1:])

    @property
    def lanes(self):
        encode = bitcast_from_float if self.element[0] == "f" else to_unsigned
        return tuple(None if v is None else encode(v, self.bit_width) for v in self.values)

    @property
    def type(self):
        return f"vector<{len(self.values)}x{self.element}>"

    def is_supported_on(self, device):
        return self.element != "f64" or device in ("skl", "pvc")


def _parse_integers(text):
    return [int(token) for token in text.split()]


def _make_progression(count, start=0, step=1):
    return [start + step * k for k in range(count)]


TABLE = [
    Vector("iota8", "i16", _make_progression(8), (1, 1, 1, 1)),
    Vector("iota8", "i32", _make_progression(8), (2, 2, 2, 2)),
    Vector("iota16", "i32", _make_progression(16), (3, 3, 3, 3)),
    Vector("iota32", "i32", _make_progression(32), (5, 5, 5, 5)),
    Vector("iota64", "i32", _make_progression(64), (9, 9, 9, 7), 6),
    Vector("iota32", "i16", _make_progression(32), (4, 4, 4, 6)),
    Vector("iota64", "i16", _make_progression(64), (6, 6, 6, 7)),
    Vector("iota32", "i8", _make_progression(32), (4, 4, 4, 4)),
    Vector("iota64", "i8", _make_progression(64), (6, 6, 6, 6)),
    Vector("iota8", "i64", _make_progression(8), (2, 3, 3, 3)),
    Vector("scaled", "i32", _make_progression(16, 0, 4), (3, 3, 3, 4)),
    Vector("affine", "i32", _make_progression(8, 1000, 12), (3, 3, 3, 3)),
    Vector("signed-scaled", "i32", _make_progression(8, -16, 4), (3, 3, 3, 3), 2),
    Vector("signed16", "i32", _make_progression(16, -8), (3, 3, 3, 4)),
    Vector("reverse", "i32", _make_progression(32, 31, -1), (6, 6, 6, 6)),
    Vector("splat", "i32", [42] * 16, (1, 1, 1, 1)),
    Vector("splat", "i8", [7] * 64, (1, 1, 1, 1)),
    Vector("splat", "i64", [4886718345] * 8, (1, 2, 2, 1)),
    Vector("two-valued", "i32", [5, 100000] * 8, (5, 5, 5, 6), 2),
    Vector("one-odd-lane", "i32", [89] + [1] * 15, (2, 2, 2, 2)),
    Vector("iota-outlier", "i32", [*range(15), 150], (10, 10, 10, 10), 4),
    Vector("replicated4", "i32", [11, 2222, 333333, -4] * 8, (11, 11, 11, 14), 6),
    Vector("replicated8", "i16", [0, 1, 2, 3, 4, 5, 6, 7] * 4, (4, 4, 4, 4), 1),
    Vector(
        "replicated-random8",
        "i32",
        _parse_integers(
            "577090037 271041745 1095513148 506456969 2127877499 1930549411 2028277857 1630434966"
        )
        * 2,
        (10, 10, 10, 15),
    ),
    Vector("undef-lanes", "i32", [0, None, 2, None, 4, None, 6] + [None] * 9, (3, 3, 3, 3)),
    Vector("vf", "f32", _make_progression(8, 0.0, 0.5), (2, 2, 2, 2)),
    Vector("iota16", "f32", _make_progression(16), (3, 3, 3, 16)),
    Vector("int-valued", "f32", _make_progression(8, 100.0), (8, 8, 8, 8), 3),
    Vector("iota16", "f16", _make_progression(16), (8, 8, 8, 8)),
    Vector("iota8", "f64", _make_progression(8), (8, None, None, 8), 2),
    Vector(
        "random",
        "i32",
        _parse_integers(
            "1240057366 -1744359796 1442100146 -234560211 1912423074 1724117817 -2016100644 "
            "177865246 -1146393543 -2055186059 611149651 1545958589 731456842 -844525795 "
            "1642734788 22693829"
        ),
        (16, 16, 16, 16),
    ),
    Vector(
        "random-bytes",
        "i32",
        _parse_integers("17 245 124 206 212 88 187 191 44 224 55 83 201 189 250 15"),
        (16, 16, 16, 16),
        5,
    ),
    Vector(
        "random",
        "i8",
        _parse_integers(
            "112 -106 29 73 -41 -42 -12 -122 -26 -10 79 48 52 107 9 -126 68 -62 -23 90 -100 "
            "118 58 -26 83 120 54 84 49 -128 41 106"
        ),
        (8, 8, 8, 8),
    ),
    Vector(
        "random",
        "i64",
        _parse_integers(
            "2497155967553594668 1558028118025723089 7949624885150616085 -7923734833072624895 "
            "-8915484218726130251 -4619816892822158998 -2869891610181460763 "
            "-6134090047243435384"
        ),
        (8, 16, 16, 8),
    ),
    Vector("big-base", "i64", _make_progression(8, 1099511627776), (8, 16, 16, 8), 3),
]


def _draw_constant(rng, lane_count, bound):
    """Return the name of a random constant family, and a member with lanes in [-bound, bound)."""

    def draw_integer(limit=bound):
        return rng.randrange(-min(limit, bound), min(limit, bound))

    scale = rng.choice([1, 1, 2, 4, draw_integer(20) or 3, draw_integer(bound // 128 + 1) or 5])
    base = rng.choice([0, draw_integer(16), draw_integer(1000), draw_integer(bound // 2)])
    progression = _make_progression(lane_count, base, scale)
    palette = [draw_integer(rng.choice([8, 300, bound])) for _ in range(rng.randint(2, 6))]
    period = [draw_integer(rng.choice([8, bound])) for _ in range(rng.choice([2, 3, 4, 8]))]
    run_length = rng.choice([2, 3, 4, 8])
    families = {
        "random": [draw_integer() for _ in progression],
        "small": [draw_integer(128) for _ in progression],
        "nibbles": [rng.randrange(16) for _ in progression],
        "scaled-nibbles": [base + scale * rng.randrange(16) for _ in progression],
        "line": progression,
        "line-with-outliers": [draw_integer() if rng.random() < 0.1 else v for v in progression],
        "palette": [rng.choice(palette) for _ in progression],
        "sparse": [draw_integer() if rng.random() < 0.2 else palette[0] for _ in progression],
        "periodic": (period * lane_count)[:lane_count],
        "runs": [palette[k // run_length % len(palette)] for k in range(lane_count)],
        "grid": [k % 8 * scale + k // 8 * palette[0] for k in range(lane_count)],
        "permutation": rng.sample(range(lane_count), lane_count),
    }
    name = rng.choice(list(families))
    return name, [(v + bound) % (2 * bound) - bound for v in families[name]]


def generate_constants(seed, constant_count, lane_count=None):
    """Yield random constants of twelve families and all element types, within the range of i32."""
    rng = random.Random(seed)
    for _ in range(constant_count):
        element = rng.choice(["i8", "i16", "i16", "i32", "i32", "i32", "i64", "f16", "f32", "f64"])
        bound = {"i8": 1 << 7, "i16": 1 << 15, "f16": 1 << 11}.get(element, 1 << 31)
        # A send carries at most 15 registers.
        lengths = (3, 4, 8, 8, 13, 16, 16, 16, 24, 32, 32, 48 if element[1:] == "64" else 64)
        name, values = _draw_constant(rng, lane_count or rng.choice(lengths), bound)
        if element[0] == "f":
            unit = rng.choice([1, 1, 0.5, 0.1])
            values = [v * unit for v in values]
        if rng.random() < 0.15:
            values[1:] = [None if rng.random() < 0.25 else v for v in values[1:]]
        yield Vector(name, element, values)
