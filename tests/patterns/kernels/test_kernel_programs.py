"""Hand-written kernels run on the OpenCL device, and compile for the other devices."""

import numpy as np
import pytest
from support.commands import require_tool
from support.kernels import SHARED, assemble_ptx, compile_binary, format_launch, validate_spirv
from support.launches import require_opencl_device

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

HELPERS = """
memref.global "private" constant @weights : memref<4xf32> = dense<[1.0, 2.0, 4.0, 8.0]>
memref.global "private" @counter : memref<i32> = dense<5>

func.func private @weigh(%x: f32, %i: index) -> (f32, i32) {
  %weights = memref.get_global @weights : memref<4xf32>
  %counter = memref.get_global @counter : memref<i32>
  %weight = memref.load %weights[%i] : memref<4xf32>
  %product = arith.mulf %x, %weight : f32
  %count = memref.load %counter[] : memref<i32>
  return %product, %count : f32, i32
}
"""
FUNCTIONS = {
    "call(%A: memref<4xf32>, %counts: memref<4xi32>, %count: i32)": """
  %counter = memref.get_global @counter : memref<i32>
  memref.store %count, %counter[] : memref<i32>"""
    + format_launch(
        """
    %x = memref.load %A[%thread] : memref<4xf32>
    %y, %n = func.call @weigh(%x, %thread) : (f32, index) -> (f32, i32)
    memref.store %y, %A[%thread] : memref<4xf32>
    memref.store %n, %counts[%thread] : memref<4xi32>""",
        threads=4,
    ),
    "views(%A: memref<?x?xf64, strided<[?, ?], offset: ?>>, %B: memref<?xf64>, %row: index)": """
  %line = memref.subview %A[%row, 1] [1, 4] [1, 2]
    : memref<?x?xf64, strided<[?, ?], offset: ?>> to memref<4xf64, strided<[?], offset: ?>>
  %square = memref.reinterpret_cast %B to offset: [2], sizes: [2, 2], strides: [1, 2]
    : memref<?xf64> to memref<2x2xf64, strided<[1, 2], offset: 2>>"""
    + format_launch(
        """
    %i = affine.apply affine_map<(b, t) -> (2 * b + t)>(%block, %thread)
    %x = memref.load %line[%i] : memref<4xf64, strided<[?], offset: ?>>
    memref.store %x, %square[%block, %thread] : memref<2x2xf64, strided<[1, 2], offset: 2>>""",
        blocks=2,
        threads=2,
    ),
    "scalars(%out: memref<4xi64>, %flag: i1, %small: i8, %x: f32)": """
  %half = arith.truncf %x : f32 to f16
  %pair = vector.broadcast %small : i8 to vector<2xi8>"""
    + format_launch(
        """
    %lane = vector.extract %pair[%c1] : i8 from vector<2xi8>
    %a = arith.extsi %flag : i1 to i64
    %b = arith.extsi %lane : i8 to i64
    %c = arith.fptosi %half : f16 to i64
    %d = scf.index_switch %thread -> i64
    case 0 { scf.yield %a : i64 }
    case 1 { scf.yield %b : i64 }
    default { scf.yield %c : i64 }
    memref.store %d, %out[%thread] : memref<4xi64>""",
        threads=4,
    ),
    "masked(%A: memref<?xi16>, %B: memref<?xi16>)": format_launch(
        """
    %n = memref.dim %A, %c0 : memref<?xi16>
    %start = affine.apply affine_map<(t) -> (5 * t)>(%thread)
    %rest = arith.subi %n, %start : index
    %mask = vector.create_mask %rest : vector<5xi1>
    %zero = arith.constant dense<0> : vector<5xi16>
    %x = vector.maskedload %A[%start], %mask, %zero
      : memref<?xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
    %y = vector.gather %A[%c0] [%x], %mask, %zero
      : memref<?xi16>, vector<5xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
    vector.maskedstore %B[%start], %mask, %y : memref<?xi16>, vector<5xi1>, vector<5xi16>""",
        threads=3,
    ),
    "rotate(%A: memref<8xi32>, %steps: index)": format_launch(
        """
    %x = memref.load %A[%thread] : memref<8xi32>
    memref.store %x, %first[%thread] : !tile
    %last:2 = scf.for %step = %c0 to %steps step %c1 iter_args(%from = %first, %to = %second)
        -> (!tile, !tile) {
      gpu.barrier
      %next = affine.apply affine_map<(t) -> ((t + 1) mod 8)>(%thread)
      %y = memref.load %from[%next] : !tile
      memref.store %y, %to[%thread] : !tile
      scf.yield %to, %from : !tile, !tile
    }
    %z = memref.load %last#0[%thread] : !tile
    memref.store %z, %A[%thread] : memref<8xi32>""",
        threads=8,
        clauses="workgroup(%first: !tile, %second: !tile)",
    ),
    "reverse(%A: memref<8xi32>, %size: i32)": format_launch(
        f"""
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, {SHARED}>
    %tile = memref.view %bytes[%c0][] : memref<?xi8, {SHARED}> to !tile
    %x = memref.load %A[%thread] : memref<8xi32>
    memref.store %x, %tile[%thread] : !tile
    gpu.barrier
    memref.copy %tile, %own : !tile to memref<8xi32, 5>
    %other = affine.apply affine_map<(t) -> (7 - t)>(%thread)
    %y = memref.load %own[%other] : memref<8xi32, 5>
    memref.store %y, %A[%thread] : memref<8xi32>""",
        threads=8,
        clauses="dynamic_shared_memory_size %size private(%own: memref<8xi32, 5>)",
    ),
    "histogram(%keys: memref<?xi32>, %counts: memref<4xi32>, %sums: memref<4xf64>)": format_launch(
        """
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xi32>
    %bin = arith.index_cast %key : i32 to index
    %one = arith.constant 1 : i32
    %half = arith.constant 0.5 : f64
    %a = memref.atomic_rmw addi %one, %counts[%bin] : (i32, memref<4xi32>) -> i32
    %b = memref.atomic_rmw addf %half, %sums[%bin] : (f64, memref<4xf64>) -> f64""",
        blocks=4,
        threads=16,
    ),
    "exchange(%A: memref<40xi64>, %out: memref<4x40xi64>)": format_launch(
        """
    %x = memref.load %A[%thread] : memref<40xi64>
    %sum = gpu.all_reduce add %x uniform {} : (i64) -> i64
    %bits = gpu.all_reduce %x uniform {
    ^bb0(%p: i64, %q: i64):
      %both = arith.xori %p, %q : i64
      gpu.yield %both : i64
    } : (i64) -> i64
    %largest = gpu.subgroup_reduce maxsi %x : (i64) -> i64
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %previous, %is_valid = gpu.shuffle up %x, %one, %width : i64
    %shifted = arith.select %is_valid, %previous, %sum : i64
    affine.store %sum, %out[0, symbol(%thread)] : memref<4x40xi64>
    affine.store %bits, %out[1, symbol(%thread)] : memref<4x40xi64>
    affine.store %largest, %out[2, symbol(%thread)] : memref<4x40xi64>
    affine.store %shifted, %out[3, symbol(%thread)] : memref<4x40xi64>""",
        threads=40,
    ),
    # Thread 3 follows `%links`, and then decides how often all threads meet at the barrier.
    "chase(%links: memref<?xindex>, %out: memref<8xindex>, %divisor: index)": format_launch(
        """
    %is_positive = arith.cmpi sge, %divisor, %c0 : index
    cf.assert %is_positive, "the divisor is negative"
    %end = scf.while (%at = %thread) : (index) -> index {
      %next = memref.load %links[%at] : memref<?xindex>
      memref.store %next, %shared[%thread] : memref<8xindex, 3>
      gpu.barrier
      %leader = affine.load %shared[3] : memref<8xindex, 3>
      gpu.barrier
      %again = memref.load %links[%next] : memref<?xindex>
      memref.store %again, %out[%thread] : memref<8xindex>
      %goes_on = arith.cmpi ne, %leader, %c0 : index
      scf.condition(%goes_on) %next : index
    } do {
    ^bb0(%at: index):
      scf.yield %at : index
    }
    %quotient = arith.divui %end, %divisor : index
    memref.store %quotient, %out[%thread] : memref<8xindex>""",
        threads=8,
        clauses="workgroup(%shared: memref<8xindex, 3>)",
    ),
}
KERNEL_MODULE = """
gpu.module @written {
  func.func @weigh(%x: f32) -> f32 {
    %y = arith.negf %x : f32
    return %y : f32
  }
  gpu.func @"1st kernel"(%A: memref<?xf32>) kernel {
    %i = gpu.global_id y
    %n = gpu.block_dim y
    %is_inside = arith.cmpi ult, %i, %n : index
    cf.cond_br %is_inside, ^negate, ^done
  ^negate:
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %repeat = %c0 to %c1 step %c1 {
      %x = memref.load %A[%i] : memref<?xf32>
      %y = func.call @weigh(%x) : (f32) -> f32
      memref.store %y, %A[%i] : memref<?xf32>
    }
    cf.br ^done
  ^done:
    gpu.return
  }
}
func.func @negate(%A: memref<?xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch_func @written::@"1st kernel" blocks in (%c1, %c2, %c1) threads in (%c1, %n, %c1)
    args(%A : memref<?xf32>)
  return
}
"""
SOURCE = "\n".join(
    [
        f"!tile = memref<8xi32, {SHARED}>",
        HELPERS,
        KERNEL_MODULE,
        *(f"func.func @{header} {{{body}\n  return\n}}" for header, body in FUNCTIONS.items()),
    ]
)


@pytest.fixture(scope="module")
def program():
    require_opencl_device()
    return compile_module(SOURCE, device="opencl")


def find_line(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


def test_kernel_calls_function_that_reads_constant_and_mutable_globals(program):
    values, counts = np.full(4, 3, np.float32), np.zeros(4, np.int32)
    program.call(values, counts, 7)
    assert values.tolist() == [3, 6, 12, 24]
    assert counts.tolist() == [7] * 4


def test_kernel_captures_strided_views(program):
    matrix, target = np.arange(120.0).reshape(10, 12)[::-2, 1:], np.zeros(6)
    program.views(matrix, target, 3)
    assert target.tolist() == [0, 0, *matrix[3, [1, 5, 3, 7]]]


def test_kernel_takes_narrow_scalars_and_vectors(program):
    program.scalars(out := np.zeros(4, np.int64), True, -3, 2049.0)
    assert out.tolist() == [-1, -3, 2048, 2048]


def test_masked_lanes_are_not_accessed(program):
    permutation, out = np.random.default_rng(0).permutation(13).astype(np.int16), np.zeros(15, "i2")
    program.masked(permutation, out)
    assert out.tolist() == [*permutation[permutation], 0, 0]


def test_loop_swaps_shared_buffers(program):
    program.rotate(values := np.arange(8, dtype=np.int32), 3)
    assert values.tolist() == [3, 4, 5, 6, 7, 0, 1, 2]


def test_dynamic_shared_memory_has_size_of_launch(program):
    program.reverse(values := np.arange(8, dtype=np.int32), 32)
    assert values.tolist() == [7, 6, 5, 4, 3, 2, 1, 0]
    with pytest.raises(RunError, match="a subscript is outside %tile"):
        program.reverse(values, 28)


def test_atomic_updates_count_every_thread(program):
    keys = np.random.default_rng(0).integers(0, 4, 64, np.int32)
    program.histogram(keys, counts := np.zeros(4, np.int32), sums := np.zeros(4))
    assert counts.tolist() == np.bincount(keys).tolist() == (2 * sums).tolist()


def test_reductions_and_shuffles_handle_partial_subgroup(program):
    values = np.random.default_rng(0).integers(-(1 << 50), 1 << 50, 40)
    program.exchange(values, out := np.zeros((4, 40), np.int64))
    total = values.sum()
    assert out[0].tolist() == [total] * 40
    assert out[1].tolist() == [np.bitwise_xor.reduce(values)] * 40
    assert out[2].tolist() == [values[:32].max()] * 32 + [values[32:].max()] * 8
    assert out[3].tolist() == [total, *values[:31], total, *values[32:39]]


def test_launch_func_runs_kernel_with_dynamic_block_size(program):
    program.negate(values := np.ones(6, np.float32), 3)
    assert values.tolist() == [-1, -1, -1, 1, 1, 1]


@pytest.mark.parametrize(
    ("index", "link", "divisor", "text", "cause"),
    [
        (6, 1 << 40, 1, "%again = ", "a subscript is outside %links"),
        (1, -1, 1, "%again = ", "a subscript is outside %links"),
        (0, 0, 0, "%quotient = ", "integer division by zero"),
        (0, 0, -1, "cf.assert", "assertion failed: the divisor is negative"),
    ],
)
def test_failed_check_between_barriers_raises_error(program, index, link, divisor, text, cause):
    links, out = np.array([0, 0, 1, 2, 3, 4, 5, 6]), np.zeros(8, np.int64)
    broken = links.copy()
    broken[index] = link
    with pytest.raises(RunError, match=f":{find_line(text)}:[0-9]+: {cause}"):
        program.chase(broken, out, divisor)
    program.chase(links, out, 1)
    assert out.tolist() == [0, 0, 0, 0, 1, 2, 3, 4]


def test_spirv_is_valid():
    validate_spirv(compile_binary(SOURCE, "spirv"))


def test_ptx_assembles():
    report = assemble_ptx(compile_binary(SOURCE, "sm_75").payload, "-O0")
    assert report.count("Compiling entry function") == len(FUNCTIONS) + 1


def test_amd_code_object_links():
    require_tool("ld.lld-22")
    code = compile_binary(SOURCE, "gfx90a").payload
    assert code.startswith(b"\x7fELF") and b"exchange_kernel0.kd" in code
