"""Large constants keep their values through every stage, as bytes."""

import ctypes
import pickle
import subprocess
from io import BytesIO

import numpy as np
import pytest
from support.commands import require_tool
from support.inputs import format_module, run_mlir_opt
from xdsl.context import Context
from xdsl.dialects.builtin import TensorType, f32
from xdsl.parser import Parser

from vdialects.errors import InputError
from vdialects.patterns.tensors.passes import BufferizePass
from vdialects.tools import frontend
from vdialects.tools.commands import build
from vdialects.tools.frontend import create_full_context, load_module, read_text, serialize_module
from vdialects.tools.jit import compile_module
from vdialects.tools.targets import parallel, partition
from vdialects.tools.targets.llvm_ir import emit_llvm_ir
from vdialects.upstream import limits
from vdialects.upstream.dense import lists
from vdialects.upstream.dense.arrays import create_from_array, view_as_array

WEIGHTS = np.random.default_rng(0).standard_normal(3001, np.float32)
DIGITS = WEIGHTS.tobytes().hex()
ARRAY = "memref<3001xf32>"


def format_lookup(value, name="f", qualifier="constant", update=""):
    """Return a function that adds the element at its argument to the last one of a global."""
    return f"""
memref.global "private" {qualifier} @{name}_data : {ARRAY} = {value}
func.func @{name}(%i: index) -> f32 {{
  %data = memref.get_global @{name}_data : {ARRAY}
  %last = affine.load %data[3000] : {ARRAY}
  %element = memref.load %data[%i] : {ARRAY}
  %sum = arith.addf %element, %last : f32
  {update}
  return %sum : f32
}}"""


def format_resources(digits):
    return f'\n{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{digits}" }} }} #-}}'


def parse_constant(text):
    return load_module(f"%c = arith.constant {text}").body.block.first_op.value


LOOKUP = format_lookup(f'dense<"0x{DIGITS}">')
SPELLINGS = {
    "string": LOOKUP,
    "list": format_lookup(f"dense<[{', '.join(f'{x:.9e}' for x in WEIGHTS)}]>"),
    "resource": format_lookup("dense_resource<w>") + format_resources(DIGITS),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_weights_are_imported_and_survive_cache_and_pickle(spelling, tmp_path, monkeypatch):
    monkeypatch.delenv("VD_NO_CACHE")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path))
    first = compile_module(SPELLINGS[spelling], optimize=False)
    monkeypatch.delattr(parallel, "compile_for_python")
    cached = compile_module(SPELLINGS[spelling], optimize=False)
    for program in (first, cached, pickle.loads(pickle.dumps(first))):
        assert [program.f(k) for k in (0, 1234)] == list(WEIGHTS[[0, 1234]] + WEIGHTS[-1])
    assert WEIGHTS[:4].tobytes() not in first._compiled.code


def test_cache_key_covers_weights(tmp_path, monkeypatch):
    monkeypatch.delenv("VD_NO_CACHE")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path))
    for weights in (WEIGHTS, WEIGHTS[::-1]):
        source = format_lookup("dense_resource<w>") + format_resources(weights.tobytes().hex())
        for form in (source, load_module(source)):
            assert compile_module(form, optimize=False).f(1) == weights[1] + weights[-1]


def test_each_program_has_its_own_large_variable():
    update = f"memref.store %sum, %data[%i] : {ARRAY}"
    first = compile_module(format_lookup(f'dense<"0x{DIGITS}">', "f", "", update), optimize=False)
    once = WEIGHTS[5] + WEIGHTS[-1]
    assert [first.f(5), first.f(5)] == [once, once + WEIGHTS[-1]]
    assert pickle.loads(pickle.dumps(first)).f(5) == once


@pytest.mark.parametrize("is_split", [False, True])
def test_object_file_holds_weights(is_split, tmp_path, monkeypatch):
    if is_split:
        monkeypatch.setattr(partition, "MIN_SPLIT_WORK", 0)
        monkeypatch.setattr(partition, "MIN_PART_WORK", 0.01)
        monkeypatch.setattr(
            parallel,
            "run_tasks",
            lambda tasks: [pickle.loads(pickle.dumps(task))() for task in tasks],
        )
    update = f"affine.store %sum, %data[0] : {ARRAY}"
    source = LOOKUP + format_lookup(f'dense<"0x{WEIGHTS[::-1].tobytes().hex()}">', "g")
    source += format_lookup(f'dense<"0x{DIGITS}">', "h", "", update)
    (tmp_path / "w.mlir").write_text(source)
    assert bool(partition.split_module(load_module(source))) == is_split
    build.main([str(tmp_path / "w.mlir"), "-o", str(tmp_path / "w.o")])
    subprocess.run([require_tool("gcc"), "-shared", "w.o", "-o", "w.so"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "w.so"))
    for name, weights in zip("fgh", (WEIGHTS, WEIGHTS[::-1], WEIGHTS), strict=True):
        function = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_int64)(
            (f"_mlir_ciface_{name}", library)
        )
        assert [function(k) for k in (1, 2999)] == list(weights[[1, 2999]] + weights[-1])


def test_llvm_text_holds_weights_as_one_string():
    escaped = "".join(f"\\{byte:02X}" for byte in WEIGHTS.tobytes())
    assert f'constant [12004 x i8] c"{escaped}", align 64' in emit_llvm_ir(load_module(LOOKUP))


@pytest.mark.parametrize("chunk_bytes", [1, 777, 8195, 1 << 20])
def test_long_literals_are_extracted_at_any_chunk_boundary(chunk_bytes, monkeypatch):
    monkeypatch.setattr(frontend, "_CHUNK_BYTES", chunk_bytes)
    digits = DIGITS[:8200]
    attribute = f'{{note = "0x{digits}"}}'
    source = f"""// dense<"0x{digits}A, cut short
    %a = arith.constant dense< "0x{digits}"> : tensor<1025xf32>
    %b = arith.constant {attribute} dense_resource<w> : tensor<1025xf32>"""
    text = read_text(BytesIO((source + format_resources(digits)).encode()), "weights")
    assert text.count(digits) == 1
    first, second = load_module(text).ops
    assert first.value.data.data is second.value.data.data
    assert view_as_array(first.value).tolist() == WEIGHTS[:1025].tolist()
    assert second.attributes["note"].data == f"0x{digits}"
    assert second.location.line.data == 3


def test_serialized_module_shares_weights_and_printed_module_holds_them():
    module = load_module(LOOKUP)
    text = serialize_module(module)
    assert len(text) < 2000
    assert load_module(text).ops.first.initial_value.data.data is next(iter(text.blobs.values()))
    assert DIGITS.upper() in format_module(module)


@pytest.mark.parametrize("element", ["i1", "i4", "i24", "i100", "bf16"])
def test_raw_data_of_any_width_is_read_as_mlir_prints_it(element):
    bit_width = int(element.lstrip("ibf"))
    numbers = np.random.default_rng(0).integers(1 << min(bit_width, 60), size=40_000)
    listed = f"dense<{(numbers + 0.5 if element == 'bf16' else numbers).tolist()}>"
    source = f"%c = arith.constant {listed} : tensor<40000x{element}>"
    module = load_module(run_mlir_opt(source))
    assert module.ops.first.value == load_module(source).ops.first.value
    assert load_module(serialize_module(module)).ops.first.value == module.ops.first.value


@pytest.mark.parametrize(
    ("row", "element"),
    [
        ("-0.0, 1.e-320, 65520.0, 1.0e39", "f16 bf16 f32 f64"),
        ("-128, 255, 007, -0", "i8 i9 i64 i128 index f32"),
        ("0, 1, -1, 1", "i1 ui8"),
        ("1, 2, 3, 256", "i8"),
        ("1.0, 2.0, 3.0, 4.0", "i32"),
        ("1, 2, 3], [4", "i32"),
        ("1, 2, 3, 4[]", "i32"),
    ],
)
def test_long_list_gives_result_of_token_parser(row, element, monkeypatch):
    def parse(type):
        try:
            return parse_constant(f"dense<[{', '.join([f'[{row}]'] * 30)}]> : tensor<30x4x{type}>")
        except InputError as error:
            return str(error)

    actual = [parse(type) for type in element.split()]
    monkeypatch.setattr(lists, "_MIN_LIST_LENGTH", 1 << 30)
    assert actual == [parse(type) for type in element.split()]


def test_array_round_trips_through_constant():
    matrix = WEIGHTS[:6].reshape(2, 3).T
    constant = create_from_array(matrix, TensorType(f32, [3, 2]))
    assert list(constant.get_values()) == matrix.ravel().tolist()
    assert np.array_equal(view_as_array(constant), matrix)


EXPORTED = """
module attributes {torch.debug_module_name = "Net"} {
  ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
  ml_program.global private @bias(dense_resource<w> : tensor<2xf32>) : tensor<2xf32>
  func.func @forward(%x: tensor<2xf32>) -> tensor<2xf32> {
    %bias = ml_program.global_load_const @bias : tensor<2xf32>
    %sum = arith.addf %x, %bias : tensor<2xf32>
    return %sum : tensor<2xf32>
  }
}""" + format_resources("0000803F00000040")


def test_exported_module_runs_from_either_parser():
    stock_module = Parser(create_full_context(), EXPORTED).parse_module()
    BufferizePass().apply(Context(), bufferized := stock_module.clone())
    for source in (EXPORTED, stock_module, bufferized):
        forward = compile_module(source, optimize=False).forward
        assert forward(np.float32([10, 20])).tolist() == [11, 22]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (format_lookup("dense_resource<__elided__>"), "2:.*__elided__ has no data"),
        (SPELLINGS["resource"].replace(DIGITS, DIGITS[8:]), "2:.*12004 bytes, but the resource w"),
        (LOOKUP.replace(DIGITS, DIGITS + "0"), "2:.*pairs of hexadecimal digits"),
        (LOOKUP.replace(DIGITS, DIGITS + "xy"), "2:.*pairs of hexadecimal digits"),
        (EXPORTED.replace("const @bias", "const @global_seed"), "6:.*is no immutable global"),
    ],
    ids=["elided", "short", "odd", "letters", "mutable"],
)
def test_invalid_weights_error_names_location_and_cause(source, message):
    with pytest.raises(InputError, match=f"^<source>:{message}"):
        load_module(source)


def test_data_past_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DATA_BYTES", 20_000)
    with pytest.raises(InputError, match="the constants may hold at most"):
        load_module(LOOKUP * 2)


def test_unregistered_attribute_keeps_its_long_literal():
    attribute = f'#other.weights<dense<"0x{DIGITS.upper()}">>'
    (ctx := create_full_context()).allow_unregistered = True
    module = load_module(f'"other.op"() {{value = {attribute}}} : () -> ()', ctx=ctx)
    assert attribute in format_module(module)


def test_tuned_program_keeps_weights():
    source = f"""
func.func @scale(%x: tensor<3001xf32>) -> tensor<3001xf32> {{
  %w = arith.constant dense<"0x{DIGITS}"> : tensor<3001xf32>
  %y = arith.mulf %x, %w : tensor<3001xf32>
  return %y : tensor<3001xf32>
}}"""
    program = compile_module(source, tune=True, threads=1)
    assert np.array_equal(program.scale(WEIGHTS), WEIGHTS * WEIGHTS)
    assert DIGITS.upper() in program.format_tuned_ir()
