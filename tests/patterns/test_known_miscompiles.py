"""Programs of kinds that LLVM, Polly or MLIR once miscompiled, each with its expected value.

A number in a test's name is that of the issue or pull request in llvm/llvm-project.
"""

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from xdsl.context import Context

from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

ROW, GRID = "memref<?xi32>", "memref<?x?xi32>"
LONG_SIZE = 67
"""The reports' own sizes are too small for vectors, so each loop also runs at this one."""


def make_function(body, arguments=f"%n: index, %A: {ROW}, %B: {ROW}", result=""):
    terminator = f"return %result : {result}" if result else "return"
    return f"""func.func @f({arguments}) -> ({result}) {{
      %zero = arith.constant 0 : i32
      {body}
      {terminator}
    }}"""


def make_iota_array(count, dtype="i4"):
    array = allocate_with_guard_pages(count, dtype, at_end=True)
    array[:] = np.arange(1, count + 1)
    return array


def compile_vectorized(source):
    program = compile_module(source)
    assert "vectorised " in " ".join(program.remarks)
    return program.f


def optimize_to_text(source):
    OptimizePass().apply(Context(), module := load_module(source))
    return str(module)


def test_69090_convolution_over_flat_subscripts_compiles():
    body = f"""affine.for %y = 0 to %n {{ affine.for %x = 0 to %m {{
      %sum = affine.for %u = 0 to 5 iter_args(%outer = %zero) -> i32 {{
        %row = affine.for %v = 0 to 5 iter_args(%inner = %outer) -> i32 {{
          %a = affine.load %A[(%y + %u) * 500 + %x + %v] : {ROW}
          %w = affine.load %W[%u * 5 + %v] : {ROW}
          %product = arith.muli %a, %w : i32
          %next = arith.addi %inner, %product : i32
          affine.yield %next : i32
        }}
        affine.yield %row : i32
      }}
      affine.store %sum, %B[%y * 500 + %x] : {ROW}
    }} }}"""
    arguments = f"%n: index, %m: index, %A: {ROW}, %W: {ROW}, %B: {ROW}"
    A, W, B = make_iota_array(3500), make_iota_array(25), np.zeros((3, 500), "i4")
    compile_module(make_function(body, arguments)).f(3, 496, A, W, B.ravel())
    windows = np.lib.stride_tricks.sliding_window_view(A.reshape(7, 500), (5, 5))
    assert np.array_equal(B[:, :496], np.tensordot(windows, W.reshape(5, 5)))


def test_190128_truncated_parameter_keeps_its_wrapped_value():
    f = compile_module(
        make_function(f"""%ten = arith.constant 10 : i8
        affine.for %i = 0 to {LONG_SIZE} {{
          %narrow = arith.index_cast %n : index to i8
          %small = arith.cmpi slt, %narrow, %ten : i8
          scf.if %small {{ affine.store %zero, %A[%i] : {ROW} }}
        }}""")
    ).f
    for n, is_zeroed in {256: True, 9: True, 128: True, 10: False, 266: False, -200: False}.items():
        f(n, A := make_iota_array(LONG_SIZE), A)
        assert np.count_nonzero(A) == (0 if is_zeroed else LONG_SIZE)


def test_213656_scalar_that_is_never_assigned_keeps_its_value():
    body = f"""%seven = arith.constant 7 : i32
    %result = affine.for %i = 0 to %n iter_args(%s = %seven) -> i32 {{
      %never = arith.cmpi sgt, %i, %n : index
      %next = scf.if %never -> i32 {{
        %a = affine.load %A[%i] : {ROW}
        scf.yield %a : i32
      }} else {{ scf.yield %s : i32 }}
      affine.yield %next : i32
    }}"""
    f, A = compile_module(make_function(body, result="i32")).f, make_iota_array(LONG_SIZE)
    assert [f(n, A, A) for n in (0, 4, LONG_SIZE)] == [7, 7, 7]


@pytest.mark.parametrize("step", [1, 2], ids=["218120", "225247"])
def test_loop_stores_only_in_its_own_iterations(step):
    loop = f"affine.for %i = 0 to %n step {step} {{ affine.store %zero, %A[%i] : {ROW} }}"
    f = compile_module(make_function(loop)).f
    for n in (5, 8, LONG_SIZE):
        A, expected = make_iota_array(n + 3), make_iota_array(n + 3)
        f(n, A, A)
        expected[:n:step] = 0
        assert np.array_equal(A, expected)


@pytest.mark.parametrize(
    ("subscript", "part"),
    [("%i * 2", lambda n: slice(0, None, 2)), ("%n - 1 - %i", lambda n: slice(n - 1, None, -1))],
)
def test_196973_subscript_keeps_its_coefficient(subscript, part):
    f = compile_module(
        make_function(f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[{subscript.replace("%n", "symbol(%n)")}] : {ROW}
          affine.store %a, %B[%i] : {ROW}
        }}""")
    ).f
    for n in (4, LONG_SIZE):
        f(n, A := make_iota_array(2 * n - 1), B := make_iota_array(n))
        assert np.array_equal(B, A[part(n)])


def test_192858_distance_of_minus_one_is_kept():
    body = f"""affine.for %i = 1 to %n {{ affine.for %j = 0 to %n {{
      %a = affine.load %A[%i - 1, %j + 1] : {GRID}
      affine.store %a, %A[%i, %j] : {GRID}
    }} }}"""
    f = compile_vectorized(make_function(body, f"%n: index, %A: {GRID}"))
    f(3, A := make_iota_array(12).reshape(3, 4))
    assert A[-1].tolist() == [3, 4, 8, 12]
    A, expected = (
        make_iota_array(LONG_SIZE * (LONG_SIZE + 1)).reshape(LONG_SIZE, -1) for _ in range(2)
    )
    f(LONG_SIZE, A)
    for i in range(1, LONG_SIZE):
        expected[i, :-1] = expected[i - 1, 1:]
    assert np.array_equal(A, expected)


def test_210585_unanalyzable_access_is_not_independent():
    f = compile_module(
        make_function(f"""affine.for %i = 1 to %n {{
          %b = affine.load %B[%i - 1] : {ROW}
          %at = arith.index_cast %b : i32 to index
          %a = memref.load %A[%at] : {ROW}
          affine.store %a, %A[%i] : {ROW}
        }}""")
    ).f
    f(LONG_SIZE, A := make_iota_array(LONG_SIZE), np.arange(LONG_SIZE, dtype="i4"))
    assert A.tolist() == [1] * LONG_SIZE


def test_212032_fusion_keeps_read_before_write():
    f = compile_vectorized(
        make_function(f"""affine.for %i = 0 to %n {{
          %first = affine.load %A[0] : {ROW}
          %a = affine.load %A[%i] : {ROW}
          %sum = arith.addi %first, %a : i32
          affine.store %sum, %B[%i] : {ROW}
        }}
        affine.for %i = 0 to %n {{
          %b = affine.load %B[%i] : {ROW}
          affine.store %b, %A[%i] : {ROW}
        }}""")
    )
    for n in (3, LONG_SIZE):
        f(n, A := make_iota_array(n), make_iota_array(n))
        assert A.tolist() == list(range(2, n + 2))


@pytest.mark.parametrize("n", [3, LONG_SIZE])
def test_216535_two_values_may_alias_one_global(n):
    type = f"memref<{n}xi32>"
    body = f"""%p = memref.get_global @g : {type}
    %q = memref.get_global @g : {type}
    %nine = arith.constant 9 : i32
    affine.for %i = 0 to {n} {{
      %x = affine.load %p[%i] : {type}
      %y = arith.addi %x, %x : i32
      affine.store %y, %p[%i] : {type}
    }}
    affine.for %i = 0 to {n} {{
      %x = affine.load %q[%i] : {type}
      affine.store %x, %B[%i] : {type}
    }}
    affine.for %i = 0 to {n} {{
      %x = affine.load %p[%i] : {type}
      %y = arith.addi %x, %nine : i32
      affine.store %y, %p[%i] : {type}
    }}"""
    variable = f'memref.global "private" @g : {type} = dense<{make_iota_array(n).tolist()}>'
    compile_module(variable + make_function(body, f"%B: {type}")).f(B := np.zeros(n, "i4"))
    assert np.array_equal(B, 2 * make_iota_array(n))


@pytest.mark.parametrize("bound", ["0", "%n"])
def test_189165_store_is_not_hoisted_out_of_empty_loop(bound):
    loop = f"affine.for %i = 0 to {bound} {{ affine.store %zero, %A[0] : {ROW} }}"
    f, A = compile_module(make_function(loop)).f, make_iota_array(1)
    f(0, A, A)
    assert A.tolist() == [1]
    f(0, A[1:], A)  # Even a load of its first element would fault.


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("s ceildiv 2", {-(2**63): -(2**62), 2**63 - 1: 2**62, -3: -1}),
        ("s floordiv 2", {-(2**63): -(2**62), -3: -2}),
        ("((s ceildiv 2) * 3) ceildiv s", {1: 3, 4: 2}),
    ],
    ids=["89382", "89382-floor", "107508"],
)
def test_affine_division_is_exact(expression, values, optimize):
    body = f"%result = affine.apply affine_map<()[s] -> ({expression})>()[%s]"
    f = compile_module(make_function(body, "%s: index", "index"), optimize).f
    assert {s: f(s) for s in values} == values


def test_113425_poison_does_not_replace_undef():
    body = """%y = vector.load %B[%n] : memref<?xi32>, vector<2xi32>
    %x = vector.load %A[%n] : memref<?xi32>, vector<2xi32>
    %poison = ub.poison : i32
    %undef = llvm.mlir.undef : i32
    %poisoned = vector.insert %poison, %y[0] : i32 into vector<2xi32>
    %x0 = vector.extract %x[0] : i32 from vector<2xi32>
    %y1 = vector.extract %poisoned[1] : i32 from vector<2xi32>
    %first = arith.muli %x0, %undef : i32
    %second = arith.muli %y1, %y1 : i32
    %result = vector.from_elements %first, %second : vector<2xi32>"""
    f = compile_module(make_function(body, result="vector<2xi32>")).f
    assert f(0, np.array([0, 8], "i4"), np.array([5, 3], "i4")).tolist() == [0, 9]


def test_75438_insert_at_dynamic_index_is_kept():
    body = """%base = ub.poison : vector<3xi32>
    %a = vector.insert %five, %base[%p] : i32 into vector<3xi32>
    %b = vector.insert %one, %a[0] : i32 into vector<3xi32>
    %result = vector.insert %two, %b[1] : i32 into vector<3xi32>"""
    source = make_function(body, "%p: index, %five: i32, %one: i32, %two: i32", "vector<3xi32>")
    assert compile_module(source).f(2, 5, 1, 2).tolist() == [1, 2, 5]


def test_178920_poison_lane_stays_poison_when_load_narrows():
    body = f"""%all = vector.load %A[%n] : {ROW}, vector<8xi32>
    %result = vector.shuffle %all, %all [2, -1, 3] : vector<8xi32>, vector<8xi32>"""
    source, A = make_function(body, result="vector<3xi32>"), make_iota_array(8)
    assert "[0, -1, 1]" in optimize_to_text(source)
    assert compile_module(source).f(0, A, A)[::2].tolist() == [3, 4]


def make_pointer_function(body, result, dtype="i32"):
    prelude = f"""%index = memref.extract_aligned_pointer_as_index %A : memref<?x{dtype}> -> index
    %address = arith.index_cast %index : index to i64
    %p = llvm.inttoptr %address : i64 to !llvm.ptr
    """
    return make_function(prelude + body, f"%A: memref<?x{dtype}>", result)


def make_lane_load(load, type, lane):
    return f"""%all = llvm.load {load} : !llvm.ptr -> vector<{type}>
    %result = vector.extract %all[{lane}] : {type.partition("x")[2]} from vector<{type}>"""


def test_185099_lanes_of_i1_are_bits():
    f = compile_module(make_pointer_function(make_lane_load("%p", "8xi1", 2), "i1", "i8")).f
    assert f(np.array([4, 0, 0], "i1")) is True
    assert f(np.array([3, 1, 1], "i1")) is False


@pytest.mark.parametrize("load", ["%p atomic acquire", "volatile %p"])
def test_200263_atomic_or_volatile_load_keeps_its_width(load):
    source = make_pointer_function(
        make_lane_load(load + " {alignment = 8 : i64}", "2xi32", 1), "i32"
    )
    (line,) = (line for line in optimize_to_text(source).splitlines() if "llvm.load" in line)
    assert load in line
    assert "vector<2xi32>" in line


def test_210903_huge_offset_does_not_wrap_to_lane():
    """The base lies 16 GiB before the array, so only the untruncated offset reaches it."""
    body = f"""%back = arith.constant {-(2**32)} : i64
    %far = arith.constant {2**32 + 1} : i64
    %base = llvm.getelementptr %p[%back] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %element = llvm.getelementptr %base[%far] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %x = llvm.load %element : !llvm.ptr -> i32
    %none = ub.poison : vector<4xi32>
    %result = vector.insert %x, %none[0] : i32 into vector<4xi32>"""
    assert (
        compile_module(make_pointer_function(body, "vector<4xi32>")).f(make_iota_array(2))[0] == 2
    )


@pytest.mark.parametrize(("alignment", "expected"), [(16, 4), (1, 1)])
def test_65212_narrowing_never_raises_alignment(alignment, expected):
    source = make_pointer_function(
        make_lane_load(f"%p {{alignment = {alignment} : i64}}", "4xi32", 1), "i32"
    )
    (line,) = (line for line in optimize_to_text(source).splitlines() if "llvm.load" in line)
    assert f"alignment = {expected} " in line
    assert "vector" not in line
    assert compile_module(source).f(make_iota_array(4)) == 2
