"""Lanes of irregular widths, the last step of a loop, and slices of strided arrays."""

import random
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.commands import run_command
from support.lowering import compile_for_cpu, copy_to_guarded, for_each_cpu

from vdialects.errors import InputError, RunError
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

BIT_WIDTHS = (2, 3, 4, 12, 24, 33)


def pack_lanes(lanes, bit_width):
    return sum(lane << bit_width * k for k, lane in enumerate(lanes))


def unpack_lanes(number, bit_width, lane_count):
    return [number >> bit_width * k & (1 << bit_width) - 1 for k in range(lane_count)]


def draw_lanes(bit_width, lane_count):
    return unpack_lanes(
        random.Random(bit_width).getrandbits(bit_width * lane_count), bit_width, lane_count
    )


@for_each_cpu
def test_bitcasts_keep_bits_of_constants_and_of_variables(cpu):
    pairs = [(3, 8), (8, 3), (12, 8), (16, 12), (4, 32), (1, 3), (12, 1), (24, 16), (3, 12)]
    text = ""
    for old, new in pairs:
        source, result = f"vector<{new}xi{old}>", f"vector<{old}xi{new}>"
        text += f"""
        func.func @f{old}_{new}(%A: memref<?xi64>, %B: memref<2x{old}xi64>) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %w0 = arith.constant dense<{draw_lanes(old, new)}> : vector<{new}xi64>
          %w1 = vector.load %A[%c0] : memref<?xi64>, vector<{new}xi64>"""
        for k in range(2):
            text += f"""
          %x{k} = arith.trunci %w{k} : vector<{new}xi64> to {source}
          %y{k} = vector.bitcast %x{k} : {source} to {result}
          %z{k} = arith.extui %y{k} : {result} to vector<{old}xi64>
          vector.store %z{k}, %B[%c{k}, %c0] : memref<2x{old}xi64>, vector<{old}xi64>"""
        text += "\nreturn }"
    program = compile_for_cpu(text, cpu)
    for old, new in pairs:
        lanes, output = draw_lanes(old, new), copy_to_guarded([0] * 2 * old, "i8").reshape(2, old)
        program[f"f{old}_{new}"](copy_to_guarded(lanes, "i8"), output)
        assert output.tolist() == [unpack_lanes(pack_lanes(lanes, old), new, old)] * 2, (old, new)


COPIES = {
    "vector": "%v = vector.load %a[%c0] : A, V\nvector.store %v, %b[%c0] : A, V",
    "affine": "%v = affine.vector_load %a[0] : A, V\naffine.vector_store %v, %b[0] : A, V",
    "transfer": """%v = vector.transfer_read %a[%c0], %padding : A, V
        vector.transfer_write %v, %b[%c0] : V, A""",
    "masked": """%v = vector.maskedload %a[%c0], %all, %zeros : A, vector<8xi1>, V into V
        vector.maskedstore %b[%c0], %all, %v : A, vector<8xi1>, V""",
    "expanded": """%c8 = arith.constant 8 : index
        %full = vector.create_mask %c8 : vector<8xi1>
        %v = vector.expandload %a[%c0], %full, %zeros : A, vector<8xi1>, V into V
        vector.compressstore %b[%c0], %full, %v : A, vector<8xi1>, V""",
}


def make_copy_function(name, body, width):
    text = f"""
    func.func @{name}(%in: memref<?xi8>, %out: memref<?xi8>, %lanes: memref<8xi64>, %n: index) {{
      %c0 = arith.constant 0 : index
      %padding = arith.constant 0 : i{width}
      %zeros = vector.broadcast %padding : i{width} to V
      %all = arith.constant dense<true> : vector<8xi1>
      %a = memref.view %in[%c0][] : memref<?xi8> to A
      %b = memref.view %out[%c0][] : memref<?xi8> to A
      {body}
      %wide = arith.extui %v : V to vector<8xi64>
      vector.store %wide, %lanes[%c0] : memref<8xi64>, vector<8xi64>
      return
    }}"""
    return text.replace(" A", f" memref<8xi{width}>").replace(" V", f" vector<8xi{width}>")


@for_each_cpu
def test_vector_accesses_are_bit_packed(cpu):
    variants = list(product(COPIES, BIT_WIDTHS))
    text = "".join(
        make_copy_function(f"{form}{width}", COPIES[form], width) for form, width in variants
    )
    program = compile_for_cpu(text, cpu)
    for form, width in variants:
        data = draw_lanes(8, 64)
        arrays = copy_to_guarded(data, "u1"), copy_to_guarded([0] * 64, "u1")
        lanes = copy_to_guarded([0] * 8, "i8")
        program[f"{form}{width}"](*(array.view("i1") for array in arrays), lanes, 0)
        assert lanes.tolist() == unpack_lanes(pack_lanes(data, 8), width, 8), (form, width)
        assert arrays[1].tolist() == data[:width] + [0] * (64 - width), (form, width)


@pytest.mark.parametrize(("width", "dtype"), [(4, "u1"), (12, "u2"), (24, "u4")])
def test_variable_mask_accesses_unpacked_elements_as_in_mlir(width, dtype):
    body = "%all_n = vector.create_mask %n : vector<8xi1>\n" + COPIES["masked"]
    copy = compile_module(make_copy_function("copy", body.replace("%all,", "%all_n,"), width)).copy
    source, lanes = np.array(draw_lanes(width, 8), dtype), np.zeros(8, "i8")
    output = np.zeros_like(source)
    copy(source.view("i1"), output.view("i1"), lanes, 5)
    assert lanes.tolist() == output.tolist() == [*source[:5], 0, 0, 0]


FIRST_LANES = [
    "%t = arith.trunci %x : vector<1xi8> to BITS\n%b = vector.reduction <or>, %t : BITS into BIT",
    "%t = arith.trunci %x : vector<1xi8> to BITS\n%b = vector.extract %t[0] : BIT from BITS",
    "%t = vector.extract %x[0] : i8 from vector<1xi8>\n%b = arith.trunci %t : i8 to BIT",
    "%t = vector.bitcast %x : vector<1xi8> to BYTE\n%b = vector.extract %t[0] : BIT from BYTE",
]


@for_each_cpu
def test_sub_byte_lane_ignores_other_bits_of_its_byte(cpu):
    variants, text = list(product(FIRST_LANES, (1, 2, 4))), ""
    for k, (body, width) in enumerate(variants):
        function = f"""
        func.func @f{k}(%A: memref<1xi8>) {{
          %c0 = arith.constant 0 : index
          %x = vector.load %A[%c0] : memref<1xi8>, vector<1xi8>
          {body}
          %v = vector.broadcast %b : BIT to BITS
          %y = arith.extui %v : BITS to vector<1xi8>
          vector.store %y, %A[%c0] : memref<1xi8>, vector<1xi8>
          return
        }}"""
        function = function.replace("BYTE", f"vector<{8 // width}xBIT>")
        text += function.replace("BITS", "vector<1xBIT>").replace("BIT", f"i{width}")
    program = compile_for_cpu(text, cpu, optimize=False)
    for k, (body, width) in enumerate(variants):
        array = copy_to_guarded([0x76], "i1")
        program[f"f{k}"](array)
        assert array[0] == 0x76 % (1 << width), (body, width)


@for_each_cpu
def test_i1_slice_ignores_other_bits_of_its_byte(cpu):
    masks, text = [[0], [0, 0, 0, 0], [0, 1], [1, 0, 2], [0, 1, 2, 3]], ""
    for k, mask in enumerate(masks):
        count = len(mask)
        text += f"""
        func.func @f{k}(%A: memref<4xi8>) {{
          %x = affine.vector_load %A[0] : memref<4xi8>, vector<2xi8>
          %bits = vector.bitcast %x : vector<2xi8> to vector<16xi1>
          %slice = vector.shuffle %bits, %bits {mask} : vector<16xi1>, vector<16xi1>
          %y = arith.extui %slice : vector<{count}xi1> to vector<{count}xi8>
          affine.vector_store %y, %A[0] : memref<4xi8>, vector<{count}xi8>
          return
        }}"""
    program = compile_for_cpu(text, cpu, optimize=False)
    for k, mask in enumerate(masks):
        array = copy_to_guarded([0x76] * 4, "i1")
        program[f"f{k}"](array)
        assert array[: len(mask)].tolist() == [0x76 >> lane & 1 for lane in mask], mask


@for_each_cpu
def test_one_narrow_lane_is_extended_before_it_leaves_its_block(cpu):
    results = {"maxsi": 2, "minsi": 7, "maxui": 7, "minui": 2, "divui": 3, "shrui": 1}
    text = "".join(
        f"""func.func @{op}(%A: memref<2xi8>, %condition: i1) {{
          %c0 = arith.constant 0 : index
          %two = arith.constant dense<2> : vector<1xi3>
          %byte = vector.load %A[%c0] : memref<2xi8>, vector<1xi8>
          %x = arith.trunci %byte : vector<1xi8> to vector<1xi3>
          %y = arith.{op} %x, %two : vector<1xi3>
          scf.if %condition {{
            %square = arith.muli %y, %y : vector<1xi3>
            %other = arith.extui %square : vector<1xi3> to vector<1xi8>
            affine.vector_store %other, %A[1] : memref<2xi8>, vector<1xi8>
          }}
          %wide = arith.extui %y : vector<1xi3> to vector<1xi8>
          vector.store %wide, %A[%c0] : memref<2xi8>, vector<1xi8>
          return
        }}"""
        for op in results
    )
    program = compile_for_cpu(text, cpu, optimize=False)
    for (op, expected), byte in product(results.items(), (0x07, -0x61)):
        array = copy_to_guarded([byte, 0], "i1")
        program[op](array, True)
        assert array[0] == expected, (op, byte)


LOOPS = {
    "signed": """%trips, %last = scf.for %i = %lb to %ub step %step
          iter_args(%count = %zero, %previous = %lb) -> (i64, T) : T {
        COUNT
        scf.yield %more, %i : i64, T
      }""",
    "affine": """%trips, %last = affine.for %i = %lb to %ub step 7
          iter_args(%count = %zero, %previous = %lb) -> (i64, T) {
        COUNT
        affine.yield %more, %i : i64, T
      }""",
    "parallel": """%trips, %last = scf.parallel (%i) = (%lb) to (%ub) step (%step)
          init (%zero, %lb) -> (i64, T) {
        scf.reduce(%one, %i : i64, T) {
        ^bb0(%count: i64, %term: i64):
          COUNT
          scf.reduce.return %more : i64
        }, {
        ^bb0(%x: T, %y: T):
          %greater = arith.maxsi %x, %y : T
          scf.reduce.return %greater : T
        }
      }""",
}
LOOPS["unsigned"] = LOOPS["signed"].replace("scf.for", "scf.for unsigned")
# The assertion ends a loop that has wrapped, and keeps LLVM from replacing it by a formula.
COUNTING_OPS = """%more = arith.addi %count, %one : i64
        %is_bounded = arith.cmpi ult, %more, %limit : i64
        cf.assert %is_bounded, "the loop does not end" """


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("form", "type"),
    [
        *product(["signed", "unsigned"], ["i8", "i32", "i64"]),
        *product(["signed", "affine", "parallel"], ["index"]),
    ],
)
def test_last_step_may_overflow_counter(form, type, optimize):
    text = f"""func.func @f(%lb: T, %ub: T, %step: T, %limit: i64) -> (i64, T) {{
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      {LOOPS[form].replace("COUNT", COUNTING_OPS)}
      return %trips, %last : i64, T
    }}"""
    count_trips = compile_module(text.replace("T", type), optimize=optimize).f
    modulus = 1 << (64 if type == "index" else int(type[1:]))
    min_value = 0 if form == "unsigned" else -modulus // 2
    max_value = min_value + modulus - 1

    def to_signed(number):
        return (number + modulus // 2) % modulus - modulus // 2

    bounds = [
        (max_value - 20, max_value, 7),
        (max_value - 3, max_value - 1, 7),
        (min_value, min_value + 2, 7),
    ]
    bounds += [(max_value, max_value, 7), (max_value, min_value, 7)]
    if form != "affine":
        bounds += [(min_value, max_value, modulus // 4 + 1), (1, max_value, modulus // 2 - 1)]
    for start, stop, step in bounds:
        counters = range(start, stop, step)
        expected = len(counters), to_signed(counters[-1] if counters else start)
        assert tuple(count_trips(*map(to_signed, (start, stop, step)), 1000)) == expected


def test_loop_without_overflow_keeps_simple_exit_test():
    text = """func.func @f(%n: index, %A: memref<?xf32>, %x: f32) {
      affine.for %tile = 0 to %n step 64 {
        affine.for %i = affine_map<(d) -> (d + 1)>(%tile) to %n step 8 {
          affine.store %x, %A[%i] : memref<?xf32>
        }
      }
      return
    }"""
    assert "smax" not in emit_llvm_ir(load_module(text))
    assert "smax" in emit_llvm_ir(load_module(text.replace("= 0 to", "= %n to")))


@pytest.mark.parametrize(
    ("prefix", "layout"),
    [
        ("affine.vector_", "strided<[3], offset: 1>"),
        ("affine.vector_", "strided<[?], offset: ?>"),
        ("vector.", "strided<[?], offset: ?>"),
    ],
)
def test_vector_accesses_follow_strides(prefix, layout):
    column = f"memref<4xi32, {layout}>"
    text = f"""func.func @double_column(%A: memref<4x3xi32>) {{
      %view = memref.subview %A[0, 1] [4, 1] [1, 1]
          : memref<4x3xi32> to memref<4xi32, strided<[3], offset: 1>>
      %column = memref.cast %view : memref<4xi32, strided<[3], offset: 1>> to {column}
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = {prefix}load %column[%c0] : {column}, vector<3xi32>
      %y = arith.addi %x, %x : vector<3xi32>
      {prefix}store %y, %column[%c1] : {column}, vector<3xi32>
      return
    }}"""
    array = np.arange(12, dtype=np.int32).reshape(4, 3)
    expected = array.copy()
    expected[1:, 1] = 2 * array[:3, 1]
    compile_module(text).double_column(array)
    assert_array_equal(array, expected)


def test_affine_vector_load_needs_slice_of_its_array():
    type = "vector<2x2xi32>"
    text = f"""func.func @f(%A: memref<4xi32>) -> {type} {{
      %x = affine.vector_load %A[0] : memref<4xi32>, {type}
      return %x : {type}
    }}"""
    with pytest.raises(InputError, match="is not a slice of memref<4xi32>"):
        compile_module(text)


@pytest.mark.parametrize(("op", "compute"), [("add", np.logical_or), ("mul", np.logical_and)])
def test_linalg_arithmetic_on_i1_is_boolean(op, compute):
    text = f"""func.func @f(%A: memref<4xi1>, %B: memref<4xi1>, %C: memref<4xi1>) {{
      linalg.{op} ins(%A, %B : memref<4xi1>, memref<4xi1>) outs(%C : memref<4xi1>)
      return
    }}"""
    lhs, rhs, output = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0] * 4], bool)
    compile_module(text).f(lhs, rhs, output)
    assert_array_equal(output, compute(lhs, rhs))


def test_atomic_update_may_branch():
    text = """func.func @double_if(%A: memref<i32>, %condition: i1) -> i32 {
      %before = memref.generic_atomic_rmw %A[] : memref<i32> {
      ^bb0(%old: i32):
        %new = scf.if %condition -> i32 {
          %sum = arith.addi %old, %old : i32
          scf.yield %sum : i32
        } else {
          scf.yield %old : i32
        }
        memref.atomic_yield %new : i32
      }
      return %before : i32
    }"""
    double_if, array = compile_module(text).double_if, np.array(3, np.int32)
    assert [double_if(array, True), double_if(array, False), array] == [3, 6, 6]


def test_linalg_index_belongs_to_innermost_op():
    traits = '{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
    text = f"""func.func @f(%A: memref<2xindex>, %B: memref<3xindex>) {{
      linalg.generic {traits} outs(%A : memref<2xindex>) {{
      ^bb0(%a: index):
        %i = linalg.index 0 : index
        linalg.generic {traits} outs(%B : memref<3xindex>) {{
        ^bb0(%b: index):
          %j = linalg.index 0 : index
          linalg.yield %j : index
        }}
        linalg.yield %i : index
      }}
      return
    }}"""
    outer, inner = np.full(2, 9), np.full(3, 9)
    compile_module(text).f(outer, inner)
    assert [outer.tolist(), inner.tolist()] == [[0, 1], [0, 1, 2]]


@pytest.mark.parametrize(("type", "stop"), [("i64", 1 << 63), ("i64", -1), ("i128", 1 << 64)])
def test_unsigned_loop_runs_when_trip_count_exceeds_signed_index(type, stop):
    text = f"""func.func @f(%A: memref<?xi64>) {{
      %start = arith.constant 0 : {type}
      %stop = arith.constant {stop} : {type}
      %step = arith.constant 1 : {type}
      %length = arith.constant 3 : {type}
      scf.for unsigned %i = %start to %stop step %step : {type} {{
        %is_inside = arith.cmpi ult, %i, %length : {type}
        cf.assert %is_inside, "end of the array"
        %k = arith.index_cast %i : {type} to index
        %x = arith.index_cast %k : index to i64
        memref.store %x, %A[%k] : memref<?xi64>
      }}
      return
    }}"""
    array = np.full(3, 9)
    with pytest.raises(RunError, match="end of the array"):
        compile_module(text).f(array)
    assert array.tolist() == [0, 1, 2]


def test_value_names_may_exceed_llvm_name_limit():
    name = "x" * 2000
    text = f"""func.func @f(%{name}a: i64) -> i64 {{
      %{name}b = arith.addi %{name}a, %{name}a : i64
      return %{name}b : i64
    }}"""
    assert compile_module(text).f(2) == 4


@pytest.mark.parametrize("optimize", [False, True])
def test_sum_in_affine_map_wraps(optimize):
    source = """func.func @f(%a: index) -> i1 {
      %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
      %is_greater = arith.cmpi sgt, %next, %a : index
      return %is_greater : i1
    }"""
    function = compile_module(source, optimize).f
    assert (function(5), function(2**63 - 1)) == (True, False)


def test_dynamic_insert_into_one_bit_compiles_for_avx512():
    source = """func.func @f(%A: memref<1xi1>, %k: index, %bit: i1) {
      %c0 = arith.constant 0 : index
      %old = vector.load %A[%c0] : memref<1xi1>, vector<1xi1>
      %new = vector.insert %bit, %old[%k] : i1 into vector<1xi1>
      vector.store %new, %A[%c0] : memref<1xi1>, vector<1xi1>
      return
    }"""
    arguments = "-p", "vd-set-target{cpu=icelake-server}", "-t", "vd-asm"
    process = run_command("vd-opt", *arguments, input=source)
    assert process.returncode == 0, process.stderr
    compile_module(source).f(array := np.zeros(1, bool), 0, True)
    assert array.tolist() == [True]


@for_each_cpu
@pytest.mark.parametrize(("width", "lane_count"), [(12, 6), (3, 7), (4, 23), (24, 5)])
def test_packed_lanes_survive_return_through_memory(cpu, width, lane_count):
    lanes, wide = f"vector<{lane_count}xi{width}>", f"vector<{lane_count}xi32>"
    source = f"""
    func.func private @pair(%a: {lanes}) -> ({lanes}, {lanes}) attributes {{no_inline}} {{
      %b = arith.addi %a, %a : {lanes}
      return %a, %b : {lanes}, {lanes}
    }}
    func.func @f(%A: memref<?xi32>) {{
      %c0 = arith.constant 0 : index
      %loaded = vector.load %A[%c0] : memref<?xi32>, {wide}
      %a = arith.trunci %loaded : {wide} to {lanes}
      %x, %y = call @pair(%a) : ({lanes}) -> ({lanes}, {lanes})
      %sum = arith.addi %x, %y : {lanes}
      %stored = arith.extui %sum : {lanes} to {wide}
      vector.store %stored, %A[%c0] : memref<?xi32>, {wide}
      return
    }}"""
    values = [1234567 * k for k in range(1, lane_count + 1)]
    compile_for_cpu(source, cpu)["f"](array := copy_to_guarded(values, np.int32))
    assert array.tolist() == [3 * value % 2**width for value in values]


def test_fill_takes_index():
    source = """func.func @f(%k: index, %A: memref<3xindex>) {
      linalg.fill ins(%k : index) outs(%A : memref<3xindex>)
      return
    }"""
    compile_module(source).f(-2, array := np.zeros(3, np.int64))
    assert array.tolist() == [-2] * 3
