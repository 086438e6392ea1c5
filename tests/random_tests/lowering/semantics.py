"""What each `arith` and `math` op computes on one lane, from MLIR's definitions."""

import ctypes
import ctypes.util
import math
import operator
from fractions import Fraction
from functools import cache

from .elements import ANY_NAN, F64, INDEX, Inexact, require_bits, require_condition

ULP_BOUND = 4
INTEGER_OPS, FLOAT_OPS = {}, {}
"""By op name: the operand count, and a function of the element type and the operands' lanes."""


def _define_integer_ops(operand_count, is_signed, functions):
    def wrap(function):
        def compute(element, *lanes):
            return function(*(map(element.to_signed, lanes) if is_signed else lanes)) & element.mask

        return compute

    INTEGER_OPS.update({name: (operand_count, wrap(f)) for name, f in functions.items()})


def _define_division(name, is_signed, function):
    def compute(element, dividend, divisor):
        require_condition(divisor)
        if is_signed:
            require_condition((dividend, divisor) != (element.sign_bit, element.mask))
            dividend, divisor = element.to_signed(dividend), element.to_signed(divisor)
        return function(dividend, divisor) & element.mask

    INTEGER_OPS[name] = 2, compute


def _define_shift(name, is_signed, function):
    def compute(element, lane, count):
        require_condition(count < element.bit_width)
        return function(element.to_signed(lane) if is_signed else lane, count) & element.mask

    INTEGER_OPS[name] = 2, compute


def _compute_integer_power(element, base, exponent):
    base, exponent = element.to_signed(base), element.to_signed(exponent)
    require_condition(element.bit_width > 1 and (base or exponent >= 0))
    return 0 if exponent < 0 and abs(base) > 1 else pow(base, abs(exponent), element.mask + 1)


WRAPPING_OPS = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
}
_define_integer_ops(2, False, WRAPPING_OPS | {"arith.minui": min, "arith.maxui": max})
_define_integer_ops(2, True, {"arith.minsi": min, "arith.maxsi": max, "arith.andi": operator.and_})
_define_integer_ops(2, False, {"arith.ori": operator.or_, "arith.xori": operator.xor})
_define_integer_ops(1, True, {"math.absi": abs})
_define_integer_ops(1, False, {"math.ctpop": int.bit_count})
_define_division("arith.divui", False, operator.floordiv)
_define_division("arith.remui", False, operator.mod)
_define_division("arith.ceildivui", False, lambda a, b: -(-a // b))
_define_division("arith.divsi", True, lambda a, b: int(Fraction(a, b)))
_define_division("arith.remsi", True, lambda a, b: a - b * int(Fraction(a, b)))
_define_division("arith.floordivsi", True, operator.floordiv)
_define_division("arith.ceildivsi", True, lambda a, b: -(-a // b))
_define_shift("arith.shli", False, operator.lshift)
_define_shift("arith.shrui", False, operator.rshift)
_define_shift("arith.shrsi", True, operator.rshift)
INTEGER_OPS |= {
    "math.ctlz": (1, lambda element, a: element.bit_width - a.bit_length()),
    "math.cttz": (1, lambda element, a: ((a & -a) - 1 & element.mask).bit_length()),
    "math.ipowi": (2, _compute_integer_power),
}


def has_overflow(name, flag, element, a, b):
    """Return whether the op `name` breaks the assumption `flag`, which is `nsw` or `nuw`."""
    decode = element.to_signed if flag == "nsw" else int
    exact = decode(a) << b if name == "arith.shli" else WRAPPING_OPS[name](decode(a), decode(b))
    return exact != decode(exact & element.mask)


@cache
def _get_libm_function(name, operand_count):
    """Return the `long double` version of a libm function, which no lowered program calls."""
    function = ctypes.CDLL(ctypes.util.find_library("m"))[f"{name}l"]
    function.argtypes, function.restype = [ctypes.c_longdouble] * operand_count, ctypes.c_longdouble
    return function


def _bind_libm(name):
    return lambda *numbers: _get_libm_function(name, len(numbers))(*numbers)


def _divide_floats(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def _compute_sqrt(a):
    return math.nan if a < 0 else math.sqrt(a)


def _select_extreme(choose, propagates_nan):
    def compute(a, b):
        if a != a or b != b:
            return math.nan if propagates_nan else b if a != a else a
        return choose(a, b, key=lambda number: (number, math.copysign(1, number)))

    return compute


def _define_rounded_ops(operand_count, functions):
    """Define the correctly rounded ops through f64.

    An f64 has over twice the precision of the other types, so rounding twice is exact.
    """

    def wrap(function):
        return lambda element, *lanes: element.round_number(function(*map(element.to_float, lanes)))

    FLOAT_OPS.update({name: (operand_count, wrap(f)) for name, f in functions.items()})


def make_inexact_lane(element, number):
    """Return the lane for a library function whose result, rounded to f64, is `number`."""
    if number == 0 or not math.isfinite(number):
        return element.round_number(number)
    return Inexact(number, ULP_BOUND + (element is F64))


def _define_library_ops(operand_count, functions):
    def wrap(function):
        def compute(element, *lanes):
            return make_inexact_lane(element, function(*map(element.to_float, lanes)))

        return compute

    FLOAT_OPS.update({name: (operand_count, wrap(f)) for name, f in functions.items()})


def _compute_fma(element, *lanes):
    a, b, c = map(element.to_float, lanes)
    if not (math.isfinite(a) and math.isfinite(b)):
        return element.round_number(a * b + c)
    if not math.isfinite(c):
        return element.round_number(c)
    return element.round_number(Fraction(a) * Fraction(b) + Fraction(c) or a * b + c)


def _set_sign(element, lane, is_negative):
    if lane is ANY_NAN:
        return lane
    return require_bits(lane) & ~element.sign_bit | element.sign_bit * bool(is_negative)


def _negate_lane(element, lane):
    return lane if lane is ANY_NAN else require_bits(lane) ^ element.sign_bit


def _clamp_lane(value, low, high):
    require_condition(low <= high)
    return _select_extreme(max, True)(_select_extreme(min, True)(value, high), low)


_define_rounded_ops(
    2,
    {
        "arith.addf": operator.add,
        "arith.subf": operator.sub,
        "arith.mulf": operator.mul,
        "arith.divf": _divide_floats,
        "arith.remf": _bind_libm("fmod"),
        "arith.minimumf": _select_extreme(min, True),
        "arith.maximumf": _select_extreme(max, True),
        "arith.minnumf": _select_extreme(min, False),
        "arith.maxnumf": _select_extreme(max, False),
    },
)
_ROUNDING_FUNCTIONS = "ceil floor round roundeven trunc".split()
_LIBRARY_FUNCTIONS = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log
log10 log1p log2 sin sinh tan tanh""".split()
_define_rounded_ops(1, {f"math.{name}": _bind_libm(name) for name in _ROUNDING_FUNCTIONS})
_define_rounded_ops(1, {"math.sqrt": _compute_sqrt})
_define_rounded_ops(3, {"math.clampf": _clamp_lane})
FLOAT_OPS |= {
    "math.fma": (3, _compute_fma),
    "arith.negf": (1, _negate_lane),
    "math.absf": (1, lambda element, a: _set_sign(element, a, False)),
    "math.copysign": (2, lambda e, a, b: _set_sign(e, a, require_bits(b) & e.sign_bit)),
}
EXACT_FLOAT_OPS = list(FLOAT_OPS)
_define_library_ops(1, {f"math.{name}": _bind_libm(name) for name in _LIBRARY_FUNCTIONS})
_define_library_ops(1, {"math.rsqrt": lambda a: _divide_floats(1.0, _compute_sqrt(a))})
_define_library_ops(2, {"math.atan2": _bind_libm("atan2"), "math.powf": _bind_libm("pow")})
LIBRARY_OPS = [name for name in FLOAT_OPS if name not in EXACT_FLOAT_OPS]


def compute_lane(name, element, *lanes):
    return (FLOAT_OPS if element.is_float else INTEGER_OPS)[name][1](element, *lanes)


def compute_float_power(element, base, exponent):
    """Return a float to an integer power.

    The sign is computed separately, since a large `exponent` loses its parity as a float.
    """
    number = element.to_float(base)
    magnitude = _bind_libm("pow")(abs(number), exponent)
    return make_inexact_lane(
        element, math.copysign(magnitude, number) if exponent % 2 else magnitude
    )


_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
INTEGER_PREDICATES = ["eq", "ne", *(sign + name for sign in "su" for name in list(_RELATIONS)[2:])]
FLOAT_PREDICATES = ["false", "true", "ord", "uno", *(k + name for k in "ou" for name in _RELATIONS)]


def compare_lanes(predicate, element, a, b):
    if not element.is_float:
        decode = element.to_signed if predicate[0] == "s" else int
        return int(_RELATIONS[predicate[-2:]](decode(a), decode(b)))
    a, b = element.to_float(a), element.to_float(b)
    if a != a or b != b:
        return int(predicate[0] in "ut")
    if predicate[1:] in _RELATIONS:
        return int(_RELATIONS[predicate[1:]](a, b))
    return int(predicate in ("true", "ord"))


CLASSIFICATIONS = {
    "math.isnan": lambda element, number: math.isnan(number),
    "math.isinf": lambda element, number: math.isinf(number),
    "math.isfinite": lambda element, number: math.isfinite(number),
    "math.isnormal": lambda element, number: 2.0 ** (1 - element.bias) <= abs(number) < math.inf,
}


def list_casts(source, target):
    """Return the `arith` ops that convert the element type `source` to `target`."""
    if source is target or (INDEX in (source, target) and (source.is_float or target.is_float)):
        return []
    if INDEX in (source, target):
        return ["index_cast", "index_castui"]
    bitcast = ["bitcast"] * (source.bit_width == target.bit_width)
    if source.is_float != target.is_float:
        return (["fptosi", "fptoui"] if source.is_float else ["sitofp", "uitofp"]) + bitcast
    if source.bit_width < target.bit_width:
        return ["extf"] if source.is_float else ["extsi", "extui"]
    return bitcast or ["truncf" if source.is_float else "trunci"]


def cast_lane(name, source, target, lane):
    if name == "bitcast":
        return require_bits(lane)
    if source.is_float:
        number = source.to_float(lane)
    else:
        number = source.to_signed(lane) if name in ("extsi", "sitofp", "index_cast") else lane
    if target.is_float:
        return target.round_number(number)
    if source.is_float:
        require_condition(math.isfinite(number))
        number = int(number)
        require_condition(0 <= number + target.sign_bit * (name == "fptosi") <= target.mask)
    return number & target.mask


INTEGER_KINDS = {kind: f"arith.{kind}i" for kind in ("add", "mul", "and", "or", "xor")}
INTEGER_KINDS |= {kind: f"arith.{kind}" for kind in ("minsi", "maxsi", "minui", "maxui")}
FLOAT_KINDS = {"add": "arith.addf", "mul": "arith.mulf"}
FLOAT_KINDS |= {kind: f"arith.{kind}" for kind in ("minimumf", "maximumf", "minnumf", "maxnumf")}


def get_kinds(element):
    """Return the op that each of `vector`'s combining kinds stands for."""
    return FLOAT_KINDS if element.is_float else INTEGER_KINDS


def reduce_lanes(kind, element, lanes):
    total, *terms = lanes
    for term in terms:
        total = compute_lane(get_kinds(element)[kind], element, total, term)
    return element.round_number(element.to_float(total)) if element.is_float else total
