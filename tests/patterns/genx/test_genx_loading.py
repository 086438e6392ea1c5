"""Runs load sequences on the CPU, and compares bits."""

import random

import numpy as np
import pytest
from oracles.genx_oracle import format_literal, parse_genx_module
from oracles.genx_vectors import TABLE, generate_constants
from support.commands import ROOT
from xdsl.context import Context
from xdsl.rewriter import Rewriter

from vdialects import genx
from vdialects.genx.bit_encoding import Packing, bitcast_from_float, bitcast_to_float
from vdialects.genx.devices import DEVICES
from vdialects.genx.literals import LiteralOp, PackedOp
from vdialects.patterns.genx.classification import Constant
from vdialects.patterns.genx.load_constants import LoadConstantsPass
from vdialects.tools.jit import compile_module

BIT_WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
BIT_WIDTHS |= {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}


def make_store_function(constants):
    """Return a function that stores `constants` consecutively, their offsets and the total size."""
    lines, offsets, offset = [], [], 0
    for k, (element, lanes) in enumerate(constants):
        type, size = (
            f"vector<{len(lanes)}x{element}>",
            len(lanes) * max(BIT_WIDTHS[element] // 8, 1),
        )
        cast = "arith.extui" if element == "i1" else "vector.bitcast"
        lines += [
            f"%c{k} = {format_literal(lanes, type)}",
            f"%r{k} = func.call @keep{k}(%c{k}) : ({type}) -> {type}",
            f"%b{k} = {cast} %r{k} : {type} to vector<{size}xi8>",
            f"%at{k} = arith.constant {offset} : index",
            f"vector.store %b{k}, %out[%at{k}] : memref<?xi8>, vector<{size}xi8>",
        ]
        lines.insert(
            0, f"func.func private @keep{k}(%v: {type}) -> {type} {{ return %v : {type} }}"
        )
        offsets.append(offset)
        offset += size
    lines.insert(len(constants), "func.func @store(%out: memref<?xi8>) {")
    return "\n".join([*lines, "return }"]), offsets, offset


def run_load_constants(text, **options):
    module = parse_genx_module(text)
    LoadConstantsPass(**options).apply(Context(), module)
    module.verify()
    return module


def scramble_undefined_lanes(module):
    """Fill undefined literals with random bits, since zeros would hide an unwritten zero lane."""
    rng = random.Random(0)
    for op in list(module.walk()):
        if isinstance(op, LiteralOp) and set(op.lanes) == {None}:
            random_lanes = tuple(rng.getrandbits(63) | 0x0101 for _ in op.lanes)
            Rewriter.replace_op(op, LiteralOp.from_lanes(random_lanes, op.result.type))


def check_loads(constants, **options):
    text, offsets, size = make_store_function(constants)
    module = run_load_constants(text, **options)
    device = LoadConstantsPass(**options).resolve_device(module)
    for op in module.walk():
        for operand in op.operands:
            if (constant := Constant.from_value(operand)) is not None and not constant.is_undefined:
                assert op.name != "func.call"
                assert constant.is_predicate or constant.is_simple(device, op), op
        if isinstance(op, PackedOp):
            assert device.has_packed_floats or op.packing.data != "vf"
    module = parse_genx_module(str(module))
    scramble_undefined_lanes(module)
    out = np.zeros(size, np.uint8)
    compile_module(module, optimize=False).store(out)
    for (element, lanes), start in zip(constants, offsets, strict=True):
        byte_width = max(BIT_WIDTHS[element] // 8, 1)
        actual = np.frombuffer(out, f"u{byte_width}", len(lanes), start).tolist()
        assert [None if v is None else g for v, g in zip(lanes, actual, strict=True)] == list(lanes)


def list_special_floats(element):
    """Return both zeros, infinity, the least denormal, and quiet and signalling NaNs, as bits."""
    bit_width = BIT_WIDTHS[element]
    fraction = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}[element]
    sign, quiet = 1 << bit_width - 1, 1 << fraction - 1
    infinity = sign - (1 << fraction)
    return [0, sign, infinity, 1, infinity | quiet | 5, infinity | 3, sign | infinity | 1]


def draw_constant(rng, element):
    bit_width = BIT_WIDTHS[element]
    lane_count = rng.choice([rng.randint(1, 9), rng.randint(1, 40), rng.choice([8, 16, 32])])
    lanes = list(next(generate_constants(rng.random(), 1, lane_count)).values)
    if element in ("f16", "f32", "f64"):
        lanes = [None if v is None else bitcast_from_float(v % 2000 - 8, bit_width) for v in lanes]
    else:
        base = rng.choice([0, 0, rng.getrandbits(bit_width)])
        lanes = [None if v is None else (int(v) + base) % (1 << bit_width) for v in lanes]
    if "f" in element and rng.random() < 0.5:
        lanes = [
            rng.choice(list_special_floats(element)) if rng.random() < 0.3 else v for v in lanes
        ]
    if rng.random() < 0.2:
        lanes = [None if rng.random() < 0.5 else v for v in lanes]
    return element, tuple(lanes)


@pytest.mark.parametrize("device", DEVICES)
def test_loading_preserves_bits_for_every_element_type(device):
    rng = random.Random(device)
    check_loads([draw_constant(rng, element) for element in list(BIT_WIDTHS) * 3], device=device)


@pytest.mark.parametrize("options", [{"strategy": "intel"}, {"simd16": True}], ids=str)
def test_loading_preserves_bits_under_each_option(options):
    rng = random.Random(1)
    check_loads([draw_constant(rng, element) for element in list(BIT_WIDTHS) * 3], **options)


@pytest.mark.parametrize(
    "device, count", [*zip(DEVICES, (256, 255, 129, 100, 192, 67), strict=True)]
)
def test_loading_preserves_bits_of_long_constants(device, count):
    check_loads([(v.element, v.lanes) for v in generate_constants(count, 2, count)], device=device)


@pytest.mark.parametrize("device", ["skl", "xe2"])
def test_loading_preserves_bits_of_reference_constants(device):
    check_loads([(vector.element, vector.lanes) for vector in TABLE], device=device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("strategy", ["cheapest", "intel"])
def test_loading_preserves_high_half_of_i64(device, strategy):
    lanes = tuple((1 << 40) + k for k in range(8))
    check_loads([("i64", lanes)], device=device, strategy=strategy)


def test_phi_keeps_sign_of_zero():
    module = run_load_constants("""
    func.func @zeros(%negative: i1, %out: memref<8xf32>) {
      %plus = arith.constant dense<0.0> : vector<8xf32>
      %minus = arith.constant dense<-0.0> : vector<8xf32>
      %first = arith.constant 0 : index
      cf.cond_br %negative, ^join(%minus : vector<8xf32>), ^join(%plus : vector<8xf32>)
    ^join(%zero: vector<8xf32>):
      vector.store %zero, %out[%first] : memref<8xf32>, vector<8xf32>
      return
    }""")
    assert sum(isinstance(op, genx.ConstantOp) for op in module.walk()) == 2
    zeros, out = compile_module(module, optimize=False).zeros, np.ones(8, np.float32)
    for negative, bits in ((True, 1 << 31), (False, 0)):
        zeros(negative, out)
        assert out.view(np.uint32).tolist() == [bits] * 8


def test_loading_preserves_results_of_loops_and_branches():
    text = """
    func.func @walk(%n: index, %flag: i1, %out: memref<8xi32>) {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %a = arith.constant dense<[3, 1000, 5, 70000, 9, 11, 13, 15]> : vector<8xi32>
      %b = arith.constant dense<[103, 1100, 105, 70100, 109, 111, 113, 115]> : vector<8xi32>
      %sum = scf.for %i = %0 to %n step %1 iter_args(%v = %a) -> vector<8xi32> {
        %next = scf.if %flag -> vector<8xi32> {
          scf.yield %a : vector<8xi32>
        } else {
          %p = arith.muli %v, %a : vector<8xi32>
          %q = arith.xori %p, %b : vector<8xi32>
          scf.yield %q : vector<8xi32>
        }
        scf.yield %next : vector<8xi32>
      }
      vector.store %sum, %out[%0] : memref<8xi32>, vector<8xi32>
      return
    }"""
    before, after = (compile_module(m, optimize=False) for m in (text, run_load_constants(text)))
    for arguments in ((0, False), (3, False), (3, True)):
        expected, actual = np.zeros((2, 8), np.int32)
        before.walk(*arguments, expected)
        after.walk(*arguments, actual)
        assert actual.tolist() == expected.tolist()


def test_indirect_and_masked_regions_access_expected_lanes():
    program = compile_module(
        """
    func.func @regions(%offset: i16, %out: memref<8xi32>) -> i32 {
      %0 = arith.constant 0 : index
      %v = genx.literal [10, 11, 12, 13, 14, 15, 16, 17] : vector<8xi32>
      %rows = genx.literal [24, 4] : vector<2xi16>
      %mask = genx.literal [1, 0, 1, 1] : vector<4xi1>
      %part = genx.rdregion %v[0 + %rows : vector<2xi16>] <0, 2, 1> : vector<8xi32> -> vector<4xi32>
      %w = genx.wrregion %part, %v[0 + %offset : i16] <0, 4, 2> mask(%mask : vector<4xi1>)
        : vector<4xi32> into vector<8xi32>
      vector.store %w, %out[%0] : memref<8xi32>, vector<8xi32>
      %lane = genx.rdregion %v[8 + %offset : i16] <0, 1, 0> : vector<8xi32> -> i32
      return %lane : i32
    }""",
        optimize=False,
    )
    out = np.zeros(8, np.int32)
    assert program.regions(4, out) == 13
    assert out.tolist() == [10, 16, 12, 13, 14, 11, 16, 12]


@pytest.mark.parametrize("name", ["strategies", "operands", "phis"])
def test_load_constants_is_idempotent(name):
    once = str(run_load_constants((ROOT / f"lit_tests/genx/{name}.mlir").read_text()))
    assert str(run_load_constants(once)) == once


def test_every_packed_float_code_decodes_to_its_value():
    for lane, code in Packing.VF.get_codes(32).items():
        exponent, fraction = code >> 4 & 7, code & 15
        magnitude = 2.0 ** (exponent - 3) * (1 + fraction / 16) if code & 0x7F else 0.0
        assert repr(bitcast_to_float(lane, 32)) == repr(-magnitude if code >> 7 else magnitude)
    assert len(Packing.VF.get_codes(32)) == 256
