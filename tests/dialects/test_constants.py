"""Constants keep every bit through parsing, printing, rewriting and code generation."""

import math
from io import StringIO
from random import Random

import pytest
from support.inputs import format_module, run_mlir_opt
from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerType, VectorType, bf16, f16, f32, f64
from xdsl.ir import Block
from xdsl.printer import Printer

from vdialects.errors import InputError
from vdialects.patterns.builder import OpBuilder
from vdialects.patterns.engine import Op, RuleSet, apply_greedily, const, rule, variables
from vdialects.patterns.values import get_constant_lanes, get_splat_constant
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.upstream.constants import decode_float, encode_float

# A signalling NaN, a negative one with the smallest payload, a quiet NaN with a payload, and -0.0.
FLOAT_BITS = {
    f16: [0x7D01, 0xFC01, 0x7E55, 0x8000],
    bf16: [0x7FA1, 0xFF81, 0x7FC5, 0x8000],
    f32: [0x7F900003, 0xFF800001, 0x7FC00055, 0x80000000],
    f64: [0x7FF4000000000003, 0xFFF0000000000001, 0x7FF8000000000055, 1 << 63],
}


def create_global(type, count, contents):
    return f'memref.global "private" constant @table : memref<{count}x{type}> = dense<{contents}>'


def read_global(text):
    return load_module(text).body.block.first_op.initial_value


@pytest.mark.parametrize("type", [f16, bf16], ids=str)
def test_float_encoding_round_trips_for_all_16_bit_patterns(type):
    patterns = list(range(1 << 16))
    assert [encode_float(decode_float(bits, type), type) for bits in patterns] == patterns


def test_nan_stays_nan_when_payload_is_truncated():
    assert encode_float(decode_float(0x7FF0000000000001, f64), f32) == 0x7FC00000


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("type", FLOAT_BITS, ids=str)
def test_compiled_floats_keep_their_bits(type, optimize):
    patterns, integer = FLOAT_BITS[type], f"i{type.bitwidth}"
    literals = ", ".join(map(hex, patterns))
    sources = {
        "scalar": f"%x = arith.constant {patterns[0]:#x} : {type}",
        "llvm": f"%x = llvm.mlir.constant({patterns[1]:#x} : {type}) : {type}",
        "vector": f"""%v = arith.constant dense<[{literals}]> : vector<4x{type}>
            %x = vector.extract %v[%i] : {type} from vector<4x{type}>""",
        "splat": f"""%v = arith.constant dense<{patterns[0]:#x}> : vector<4x{type}>
            %x = vector.extract %v[%i] : {type} from vector<4x{type}>""",
        "table_element": f"""%m = memref.get_global @table : memref<4x{type}>
            %x = memref.load %m[%i] : memref<4x{type}>""",
    }
    text = create_global(type, 4, f"[{literals}]") + "".join(
        f"""
        func.func @{name}(%i: index) -> {integer} {{
          {source}
          %bits = arith.bitcast %x : {type} to {integer}
          return %bits : {integer}
        }}"""
        for name, source in sources.items()
    )
    program = compile_module(format_module(load_module(text)), optimize=optimize)
    results = {n: [int(program[n](i)) % (1 << type.bitwidth) for i in range(4)] for n in sources}
    assert results == {
        "scalar": patterns[:1] * 4,
        "llvm": patterns[1:2] * 4,
        "vector": patterns,
        "splat": patterns[:1] * 4,
        "table_element": patterns,
    }


@pytest.mark.parametrize("printer", ["vdialects", "generic", "xdsl"])
def test_printed_floats_are_equivalent_in_mlir(printer):
    text = """
    llvm.mlir.global internal @scalar(0xFF800001 : f32) : f32
    llvm.mlir.global internal @zeros(dense<[0.0, -0.0]> : tensor<2xf32>) : !llvm.array<2 x f32>
    func.func @f() -> (bf16, f32, vector<2xf32>, vector<2xf64>, f8E5M2, tensor<2xcomplex<f32>>) {
      %a = arith.constant 0xFF81 : bf16
      %b = llvm.mlir.constant(0x7F900003 : f32) : f32
      %c = arith.constant dense<[0x7F900003, 1.0e40]> : vector<2xf32>
      %d = arith.constant dense<[-0.0, 0.0]> : vector<2xf64>
      %e = arith.constant 0xFD : f8E5M2
      %f = arith.constant dense<[(0x7F900003, 0.0), (1.5, -0.0)]> : tensor<2xcomplex<f32>>
      return %a, %b, %c, %d, %e, %f
        : bf16, f32, vector<2xf32>, vector<2xf64>, f8E5M2, tensor<2xcomplex<f32>>
    }"""
    output = format_module(load_module(text), print_generic_format=printer == "generic")
    if printer == "xdsl":
        Printer(stream := StringIO()).print_op(load_module(text))
        output = stream.getvalue()
    assert run_mlir_opt(output) == run_mlir_opt(text)


@pytest.mark.parametrize("count", [1, 7, 8, 9, 131])
@pytest.mark.parametrize("width", [1, 3, 8, 12, 24, 40, 64, 65, 128])
def test_integers_agree_with_mlir_as_lists_and_as_hexadecimal(width, count):
    rng = Random(width * count)
    numbers = tuple(rng.getrandbits(width) - (1 << width - 1) for _ in range(count))
    text = create_global(f"i{width}", count, list(numbers))
    hexadecimal = run_mlir_opt(text, "--mlir-print-elementsattrs-with-hex-if-larger=0")
    assert read_global(text).get_values() == numbers
    assert read_global(hexadecimal).get_values() == numbers
    assert run_mlir_opt(format_module(load_module(text))) == run_mlir_opt(text)


@pytest.mark.parametrize(
    ("type", "data", "expected"),
    [
        ("i1", "FF", (-1,) * 12),
        ("i1", "FF00" * 6, (-1, 0) * 6),
        ("i24", "FEFFFF", (-2,) * 12),
        ("i24", "FEFFFFFF01000000" * 6, (-2, 1) * 6),
    ],
)
def test_hexadecimal_splats_and_xdsl_layout_are_parsed(type, data, expected):
    assert read_global(create_global(type, 12, f'"0x{data}"')).get_values() == expected


@pytest.mark.parametrize(
    ("type", "contents", "message"),
    [
        ("i1", '"0x010203"', "3 bytes are not the elements of tensor<12xi1>"),
        ("i8", '"0xZZ"', "pairs of hexadecimal digits"),
        ("i8", "256", "256 is out of range for type i8"),
        ("i8", "1.5", "expected an integer of type i8"),
        ("i8", "[1, 2]", r"the shape \[2\], but the type is tensor<12xi8>"),
        ("i8", "(1, 2)", "expected elements of type i8"),
        ("f16", "0x10000", "0x10000 is not a bit pattern of f16"),
        ("f16", "-0x1", "-0x1 is not a bit pattern of f16"),
    ],
)
def test_invalid_element_error_includes_location(type, contents, message):
    with pytest.raises(InputError, match=rf"^<source>:1:\d+: .*{message}"):
        load_module(create_global(type, 12, contents))


@pytest.mark.parametrize("width", [65, 128, 200])
def test_compiled_wide_integers_keep_their_bits(width):
    numbers = [-(1 << width - 1) + 5, (3 << width - 4) + 9, -2]
    shift, type = width - 64, f"i{width}"
    program = compile_module(f"""
    {create_global(type, 3, numbers)}
    func.func @high_bits(%i: index) -> i64 {{
      %m = memref.get_global @table : memref<3x{type}>
      %x = memref.load %m[%i] : memref<3x{type}>
      %v = arith.constant dense<{numbers}> : vector<3x{type}>
      %y = vector.extract %v[%i] : {type} from vector<3x{type}>
      %both = arith.andi %x, %y : {type}
      %shift = arith.constant {shift} : {type}
      %high = arith.shrsi %both, %shift : {type}
      %result = arith.trunci %high : {type} to i64
      return %result : i64
    }}""")
    assert [program.high_bits(i) for i in range(3)] == [number >> shift for number in numbers]


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        ("arith.constant 18446744073709551615 : index", -1),
        ("llvm.mlir.constant(-2.0 : f16) : i16", 0xC000 - (1 << 16)),
        ("llvm.mlir.constant(300 : i64) : i8", 44),
        ("llvm.mlir.constant(true) : i32", 1),
    ],
)
def test_constant_analysis_returns_run_time_value(constant, expected):
    assert (
        get_splat_constant(load_module(f"%x = {constant}").body.block.first_op.results[0])
        == expected
    )


@pytest.mark.parametrize("element", [IntegerType(8), IntegerType(128), IndexType()], ids=str)
def test_builder_wraps_vector_and_scalar_constants(element):
    build, number = OpBuilder(None).into(Block()), (1 << 130) - 3
    assert get_splat_constant(build.constant(number, element)) == -3
    assert get_constant_lanes(build.constant(number, VectorType(element, [2]))) == (-3, -3)


def test_different_nans_are_not_splat():
    build = OpBuilder(None).into(Block())
    assert get_splat_constant(build.constant([math.nan, -math.nan], VectorType(f32, [2]))) is None
    assert math.isnan(get_splat_constant(build.constant(math.nan, VectorType(f32, [2]))))


@pytest.mark.parametrize(("second", "firings"), [("0x7F900003", 1), ("0xFF900003", 0)])
def test_rule_matches_and_rebuilds_nan_by_its_bits(second, firings):
    condition, number = variables("condition number")
    pattern = Op(arith.SelectOp)(condition, const(number), const(number))
    module = load_module(f"""func.func @f(%c: i1) -> f32 {{
      %a = arith.constant 0x7F900003 : f32
      %b = arith.constant {second} : f32
      %x = arith.select %c, %a, %b : f32
      return %x : f32
    }}""")
    assert (
        apply_greedily(RuleSet([rule(pattern)(lambda number: number)]), module).total() == firings
    )
    assert "arith.constant 0x7f900003 : f32" in format_module(module)
