"""Minima, maxima and roundings of floats, against exact arithmetic on fractions."""

import random
import re
from fractions import Fraction
from functools import reduce
from itertools import product
from math import copysign, inf, isfinite, isnan, ldexp, nan

import numpy as np
import pytest
from support.lowering import compile_for_cpu, copy_to_guarded, for_each_cpu
from support.targets import emit_assembly

from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine

FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
"""The bit widths of the exponent and of the fraction."""
EXTREMA = ("minimumf", "maximumf", "minnumf", "maxnumf")
LANE_COUNTS = (0, 1, 8)
"""0 stands for a scalar."""


def get_bit_width(type):
    return int(type.lstrip("bfi"))


def decode_float(bits, type):
    exponent_bits, fraction_bits = FORMATS[type]
    sign = -1.0 if bits >> exponent_bits + fraction_bits else 1.0
    exponent, fraction = divmod(bits % (1 << exponent_bits + fraction_bits), 1 << fraction_bits)
    if exponent == (1 << exponent_bits) - 1:
        return nan if fraction else sign * inf
    scale = max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits
    return sign * ldexp(fraction + (bool(exponent) << fraction_bits), scale)


def round_exactly(number, type):
    """Return the nearest value of `type`, with ties to even."""
    if not number or (isinstance(number, float) and not isfinite(number)):
        return float(number)
    exponent_bits, fraction_bits = FORMATS[type]
    magnitude, bias = abs(Fraction(number)), (1 << exponent_bits - 1) - 1
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent -= magnitude < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - bias) - fraction_bits)
    rounded = round(magnitude / unit) * unit
    return (inf if rounded >= 2 ** (bias + 1) else float(rounded)) * (1 if number > 0 else -1)


def list_special_bits(type):
    """Return ±0, subnormals, ±1, the largest finite values, infinities and NaNs, as bits."""
    exponent_bits, fraction_bits = FORMATS[type]
    unit, infinity = 1 << fraction_bits, (1 << exponent_bits) - 1 << fraction_bits
    positive = [0, 1, unit - 1, infinity // 2 & -unit, infinity - 1, infinity, infinity + 1]
    positive.append(infinity + unit // 2)
    return positive + [bits | 1 << get_bit_width(type) - 1 for bits in positive]


def compute_extremum(kind, x, y):
    if isnan(x) or isnan(y):
        return nan if "imum" in kind else y if isnan(x) else x
    return (max if "max" in kind else min)(x, y, key=lambda z: (z, copysign(1, z)))


def make_function(name, body, input_types, output_type, lane_count):
    """Return a loop in which `body` computes %r from %x0, %x1 and so on.

    `<T>` in `body` is a vector of `lane_count` elements of T, or a scalar if `lane_count` is 0.
    """
    types = [*input_types, output_type]
    arguments = ", ".join(f"%bytes{k}: memref<?xi8>" for k in range(len(types)))
    views = [
        f"%a{k} = memref.view %bytes{k}[%c0][%n] : memref<?xi8> to memref<?x{type}>"
        for k, type in enumerate(types)
    ]
    dialect = "vector" if lane_count else "memref"
    accesses = [
        f"%a{k}[%i] : memref<?x{type}>" + f", <{type}>" * bool(lane_count)
        for k, type in enumerate(types)
    ]
    loads = [f"%x{k} = {dialect}.load {access}" for k, access in enumerate(accesses[:-1])]
    text = f"""
    func.func @{name}(%n: index, {arguments}) {{
      %c0 = arith.constant 0 : index
      %step = arith.constant {lane_count or 1} : index
      {"\n".join(views)}
      scf.for %i = %c0 to %n step %step {{
        {"\n".join(loads)}
        {body}
        {dialect}.store %r, {accesses[-1]}
      }}
      return
    }}"""
    return re.sub(
        r"(?<= )<(b?[fi]\d+)>", rf"vector<{lane_count}x\1>" if lane_count else r"\1", text
    )


def check_cases(cpu, cases, lane_counts=LANE_COUNTS):
    """Compare each case with its reference function, for each of `lane_counts`.

    A case is a body, the input types, the output type, rows of input bits, and the reference.
    """
    variants = {f"f{k}": pair for k, pair in enumerate(product(cases, lane_counts))}
    text = "".join(make_function(name, *case[:3], n) for name, (case, n) in variants.items())
    program = compile_for_cpu(text, cpu, optimize=False)
    for name, ((body, input_types, output_type, rows, compute), lane_count) in variants.items():
        rows = rows + rows[:1] * (-len(rows) % 8)
        columns = [*zip(*rows, strict=True), [0] * len(rows)]
        arrays = [
            copy_to_guarded(column, f"u{get_bit_width(type) // 8}")
            for column, type in zip(columns, [*input_types, output_type], strict=True)
        ]
        program[name](len(rows), *(array.view(np.int8) for array in arrays))
        for row, bits in zip(rows, arrays[-1].tolist(), strict=True):
            pairs = zip(row, input_types, strict=True)
            inputs = [decode_float(x, type) if type in FORMATS else x for x, type in pairs]
            actual, expected = decode_float(bits, output_type), compute(*inputs)
            assert repr(actual) == repr(expected), (body, lane_count, inputs)


def list_extremum_cases(type, lane_count):
    special = list_special_bits(type)
    pairs, types = list(product(special, special)), [type] * 2
    for kind in EXTREMA:

        def compute_expected(x, y, kind=kind):
            return compute_extremum(kind, x, y)

        yield f"%r = arith.{kind} %x0, %x1 : <{type}>", types, type, pairs, compute_expected
        for limit in (0.0, -0.0, 1.0):
            body = f"""%c = arith.constant {f"dense<{limit}>" if lane_count else limit} : <{type}>
                %m = arith.{kind} %c, %x0 : <{type}>
                %r = arith.{kind} %m, %x1 : <{type}>"""
            yield body, types, type, pairs, lambda x, y, c=limit, f=compute_expected: f(f(c, x), y)


@for_each_cpu
@pytest.mark.parametrize("type", FORMATS)
def test_extrema_match_reference_for_special_values(cpu, type):
    for lane_count in (0, 8):
        check_cases(cpu, list(list_extremum_cases(type, lane_count)), [lane_count])


def make_reduction(kind, type):
    """Return a reduction of three scalars, so that the lane count does not halve evenly."""
    return f"""%v = vector.from_elements %x0, %x1, %x2 : vector<3x{type}>
        %r = vector.reduction <{kind}>, %v : vector<3x{type}> into {type}"""


@for_each_cpu
def test_extremum_reductions_and_clamps_match_reference(cpu):
    cases = []
    for type in FORMATS:
        special = list_special_bits(type)
        rows = random.Random(0).sample(list(product(special, repeat=3)), 400)
        for kind in EXTREMA:

            def fold_terms(*terms, kind=kind):
                return reduce(lambda x, y: compute_extremum(kind, x, y), terms)

            cases.append((make_reduction(kind, type), [type] * 3, type, rows, fold_terms))

        def clamp_value(x, low, high):
            return compute_extremum("maximumf", compute_extremum("minimumf", x, high), low)

        body = f"%r = math.clampf %x0 to [%x1, %x2] : {type}"
        cases.append((body, [type] * 3, type, rows, clamp_value))
    check_cases(cpu, cases, [0])


def list_near_ties(width, precision, rng):
    """Yield `width`-bit integers at and next to the ties of a float with `precision` bits."""
    for shift in range(1, width - precision):
        tie = (rng.getrandbits(precision) | 1 << precision - 1) * 2 + 1 << shift - 1
        yield from (tie - 1, tie, tie + 1)


@for_each_cpu
@pytest.mark.parametrize("type", ["f16", "bf16", "f32"])
def test_conversions_round_once(cpu, type):
    rng, precision, cases = random.Random(1), FORMATS[type][1] + 1, []
    for width in (16, 32, 64):
        ties = [0, 1, 1 << width - 1, *list_near_ties(width + 1, precision, rng)]
        rows = [(sign * tie % (1 << width),) for tie in ties for sign in (1, -1)]
        for op, offset in (("uitofp", 0), ("sitofp", 1 << width - 1)):
            body = f"%r = arith.{op} %x0 : <i{width}> to <{type}>"

            def convert_integer(x, offset=offset):
                return round_exactly((x ^ offset) - offset, type)

            cases.append((body, [f"i{width}"], type, rows, convert_integer))
    ties = list(list_near_ties(53, precision, rng))
    exponents = [0, 15, 16, 127, 128, -14, -15, -20, -24, -25, -126, -127, -133, -134, -150]
    wide = [ldexp(-tie, e + 1 - tie.bit_length()) for tie in ties for e in exponents]
    rows = [(bits,) for bits in np.array(wide).view("u8").tolist() + list_special_bits("f64")]
    body = f"%r = arith.truncf %x0 : <f64> to <{type}>"
    cases.append((body, ["f64"], type, rows, lambda x: round_exactly(x, type)))
    check_cases(cpu, cases, [0, 1, 2, 8])


@for_each_cpu
@pytest.mark.parametrize("type", ["f16", "bf16"])
def test_half_floats_round_once_after_each_op(cpu, type):
    rng, special = random.Random(2), list_special_bits(type)
    # Short significands make products that are ties, which a tiny addend has to break.
    short = [special[3] | k << FORMATS[type][1] // 2 - 1 for k in range(32)]
    rows = [(x, y, rng.choice([1, 0x8001, 0x0400])) for x in short for y in short]
    rows += [tuple(rng.choices(special, k=3)) for _ in range(300)]
    rows += [tuple(rng.getrandbits(16) for _ in range(3)) for _ in range(300)]

    def compute_fma(x, y, z):
        is_ordinary = isfinite(x * y + z) and x * y + z
        return round_exactly(Fraction(x * y) + Fraction(z) if is_ordinary else x * y + z, type)

    def multiply_then_add(x, y, z):
        return round_exactly(round_exactly(x * y, type) + z, type)

    def add_in_order(x, y, z):
        return round_exactly(round_exactly(0.0 + x + y, type) + z, type)

    operands = f"%x0, %x1, %x2 : <{type}>"
    unfused = f"%p = arith.mulf %x0, %x1 : <{type}>\n%r = arith.addf %p, %x2 : <{type}>"
    signs = f"%m = arith.negf %x1 : <{type}>\n%r = math.copysign %x0, %m : <{type}>"
    signed_rows = [row for row in rows if not isnan(decode_float(row[1], type))]
    signature = [type] * 3, type
    cases = [
        (f"%r = math.fma {operands}", *signature, rows, compute_fma),
        (unfused, *signature, rows, multiply_then_add),
        (signs, *signature, signed_rows, lambda x, y, _: copysign(x, -y)),
    ]
    check_cases(cpu, cases)
    check_cases(cpu, [(f"%r = vector.fma {operands}", *signature, rows, compute_fma)], [8])
    check_cases(cpu, [(make_reduction("add", type), *signature, rows, add_in_order)], [0])


def compile_to_assembly(text, cpu):
    module, machine = load_module(text), choose_machine(cpu)
    machine.write_attribute(module)
    return emit_assembly(module)


BF16_BODIES = [
    *(
        f"%r = {op} %x0, %x1 : <bf16>"
        for op in "arith.addf arith.remf arith.maximumf arith.minnumf math.copysign".split()
    ),
    *(
        f"%r = {op} %x0 : <bf16>"
        for op in "arith.negf math.absf math.sqrt math.floor math.roundeven math.exp".split()
    ),
    "%r = math.fma %x0, %x1, %x0 : <bf16>",
    "%r = arith.truncf %x2 : <f64> to <bf16>",
    "%i8 = arith.fptosi %x0 : <bf16> to <i8>\n%r = arith.sitofp %i8 : <i8> to <bf16>",
    "%c = arith.cmpf olt, %x0, %x1 : <bf16>\n%r = arith.select %c, %x0, %x1 : <i1>, <bf16>",
    "%c = math.isnan %x0 : <bf16>\n%r = arith.select %c, %x1, %x0 : <i1>, <bf16>",
]


def make_branching_calls(type):
    """Return functions that pass values across blocks as arguments, results and `iter_args`."""
    body = f"""%r = func.call @choose_{type}_LANES(%x0, %x1, %n)
        : ( <{type}>, <{type}>, index) -> <{type}>"""
    callee = f"""
    func.func @choose_{type}_LANES(%x: T, %y: T, %n: index) -> T attributes {{no_inline}} {{
      %first, %second = affine.for %i = 0 to %n iter_args(%a = %x, %b = %y) -> (T, T) {{
        %c = func.call @identity_{type}_LANES(%a) : (T) -> T
        %d = func.call @identity_{type}_LANES(%b) : (T) -> T
        affine.yield %d, %c : T, T
      }}
      return %first : T
    }}
    func.func @identity_{type}_LANES(%x: T) -> T attributes {{no_inline}} {{
      return %x : T
    }}"""
    text = ""
    for lane_count in (0, 1, 3, 8):
        function = make_function(f"swap{lane_count}", body, [type] * 2, type, lane_count)
        function += callee.replace("T", f"vector<{lane_count}x{type}>" if lane_count else type)
        text += function.replace("LANES", str(lane_count))
    return text


@for_each_cpu
@pytest.mark.parametrize("type", ["f16", "bf16"])
def test_half_floats_keep_their_bits_across_blocks_and_calls(cpu, type):
    program, bits = compile_for_cpu(make_branching_calls(type), cpu), list_special_bits(type) * 3
    for lane_count in (0, 1, 3, 8):
        arrays = [copy_to_guarded(column, "u2") for column in (bits, bits[::-1], [0] * len(bits))]
        program[f"swap{lane_count}"](len(bits), *(array.view("i1") for array in arrays))
        assert arrays[-1].tolist() == bits, lane_count


@pytest.mark.parametrize("cpu", ["znver5", "sapphirerapids", "arrowlake"])
def test_bf16_avoids_instructions_that_flush_subnormals(cpu):
    variants = enumerate(product(BF16_BODIES, [0, 1, 3, 32]))
    types = ["bf16", "bf16", "f64"]
    text = "".join(make_function(f"f{k}", body, types, "bf16", n) for k, (body, n) in variants)
    assembly = compile_to_assembly(text + make_branching_calls("bf16"), cpu)
    assert re.findall(r"vcvtne\w+|call.*__truncsfbf2", assembly) == []


@pytest.mark.parametrize("cpu", ["skylake-avx512", "sapphirerapids", "znver5"])
def test_extrema_avoid_vfpclass(cpu):
    """LLVM's expansion of its intrinsics with `vfpclass` gives the wrong operand for a NaN."""
    cases = [case for type in FORMATS for case in list_extremum_cases(type, 0)]
    text = "".join(make_function(f"f{k}", *case[:3], 0) for k, case in enumerate(cases))
    assert "vfpclass" not in compile_to_assembly(text, cpu)


@pytest.mark.parametrize(("kind", "max_count"), [("maxnumf", 2), ("maximumf", 3)])
def test_relu_stays_within_instruction_limit(kind, max_count):
    text = f"""func.func @relu(%x: vector<8xf32>) -> vector<8xf32> {{
      %s = arith.constant 0.0 : f32
      %zero = vector.broadcast %s : f32 to vector<8xf32>
      %r = arith.{kind} %x, %zero : vector<8xf32>
      return %r : vector<8xf32>
    }}"""
    first_function = compile_to_assembly(text, "haswell").partition("retq")[0]
    assert 0 < len(re.findall(r"^\tv\w+", first_function, re.M)) <= max_count


def test_sum_without_accumulator_starts_at_positive_zero():
    rows = [(1 << 31,) * 3]
    case = make_reduction("add", "f32"), ["f32"] * 3, "f32", rows, lambda *_: 0.0
    check_cases("native", [case], [0])
