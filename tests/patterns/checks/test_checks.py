"""The checks inside compiled code: each invalid call is a RunError, and no valid call is."""

from collections import Counter

import numpy as np
import pytest
from harness.kernel_suite import KERNELS
from random_tests.guard_pages import allocate_with_guard_pages
from random_tests.targets import CPUS, compile_program, force_threads
from xdsl.dialects.builtin import UnitAttr

from vdialects.errors import ArgumentError, RunError
from vdialects.patterns.checks import CHECKED
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.jit import compile_module
from vdialects.tools.targets.compilation import prepare_for_lowering

ARRAY = "memref<?xf32>"
VIEW = "memref<?xf32, strided<[1], offset: ?>>"
VECTOR = "vector<4xf32>"


def make_source(body, declarations=""):
    """Wrap `body` in a function that loads %n, so the check before the call cannot analyse it."""
    return f"""func.func @f(%N: memref<index>, %A: {ARRAY}) {{
      %n = memref.load %N[] : memref<index>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %x = arith.constant 1.0 : f32
      %v = arith.constant dense<1.0> : {VECTOR}
      %two = vector.create_mask %c2 : vector<4xi1>
      {body}
      return
    }}
    {declarations}"""


FILL = f"""func.func private @fill(%V: {VIEW}) attributes {{no_inline}} {{
  %x = arith.constant 1.0 : f32
  linalg.fill ins(%x : f32) outs(%V : {VIEW})
  return
}}"""
LIMITS = {
    "vector store": (f"vector.store %v, %A[%n] : {ARRAY}, {VECTOR}", 4),
    "masked store": (f"vector.maskedstore %A[%n], %two, %v : {ARRAY}, vector<4xi1>, {VECTOR}", 6),
    "compress": (
        f"""%ends = arith.constant dense<[true, false, false, true]> : vector<4xi1>
        vector.compressstore %A[%n], %ends, %v : {ARRAY}, vector<4xi1>, {VECTOR}""",
        6,
    ),
    "scatter": (
        f"""%k = arith.constant dense<[0, 3, 100, -100]> : vector<4xi32>
        vector.scatter %A[%n][%k], %two, %v : {ARRAY}, vector<4xi32>, vector<4xi1>, {VECTOR}""",
        4,
    ),
    "transfer": (f"vector.transfer_write %v, %A[%n] {{in_bounds = [true]}} : {VECTOR}, {ARRAY}", 4),
    "while loop": (
        f"""%end = scf.while (%i = %c0) : (index) -> index {{
          %more = arith.cmpi slt, %i, %n : index
          scf.condition(%more) %i : index
        }} do {{
        ^body(%i: index):
          memref.store %x, %A[%i] : {ARRAY}
          %next = arith.addi %i, %c1 : index
          scf.yield %next : index
        }}""",
        8,
    ),
    "flat subscript": (
        f"""affine.for %i = 0 to 2 {{ affine.for %j = 0 to %n {{
          affine.store %x, %A[%i * symbol(%n) + %j] : {ARRAY}
        }} }}""",
        4,
    ),
    "view passed to a callee": (
        f"""%V = memref.subview %A[1] [%n] [1] : {ARRAY} to memref<?xf32, strided<[1], offset: 1>>
        %W = memref.cast %V : memref<?xf32, strided<[1], offset: 1>> to {VIEW}
        func.call @fill(%W) : ({VIEW}) -> ()""",
        7,
    ),
    "reinterpret_cast": (
        f"""%V = memref.reinterpret_cast %A to offset: [%n], sizes: [%c2], strides: [1]
          : {ARRAY} to {VIEW}
        linalg.fill ins(%x : f32) outs(%V : {VIEW})""",
        6,
    ),
    "expand_shape": (
        f"""%V = memref.expand_shape %A [[0, 1]] output_shape [%n, 2] : {ARRAY} into memref<?x2xf32>
        linalg.fill ins(%x : f32) outs(%V : memref<?x2xf32>)""",
        4,
    ),
    "byte view": (
        f"""%B = memref.alloc() : memref<24xi8>
        %shift = arith.constant 4 : index
        %V = memref.view %B[%shift][%n] : memref<24xi8> to {ARRAY}
        linalg.fill ins(%x : f32) outs(%V : {ARRAY})
        memref.dealloc %B : memref<24xi8>""",
        5,
    ),
    "local array": (
        f"""affine.for %i = 0 to 8 {{
          %T = memref.alloca() : memref<3xf32>
          affine.for %j = 0 to %n {{ affine.store %x, %T[%j] : memref<3xf32> }}
          %t = affine.load %T[0] : memref<3xf32>
          affine.store %t, %A[%i] : {ARRAY}
        }}""",
        3,
    ),
    "copy": (
        f"""%B = memref.alloca(%n) : {ARRAY}
        memref.copy %B, %A : {ARRAY} to {ARRAY}""",
        8,
    ),
}
"""Each body, with the greatest %n that is valid for an array of 8."""


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(("body", "limit"), LIMITS.values(), ids=LIMITS)
def test_access_fails_one_past_its_limit(body, limit, optimize):
    function = compile_module(make_source(body, FILL), optimize).f
    array = allocate_with_guard_pages(8, "f4", at_end=True)
    function(np.array(limit), array)
    with pytest.raises(RunError, match=r"^<source>:\d+:\d+: "):
        function(np.array(limit + 1), array)


def test_view_may_be_read_before_its_start_within_its_array():
    body = f"""%V = memref.subview %A[%c2] [%c2] [1] : {ARRAY} to {VIEW}
    memref.store %x, %V[%n] : {VIEW}"""
    function, array = compile_module(make_source(body)).f, np.zeros(4, "f4")
    function(np.array(-2), array)
    assert array.tolist() == [1, 0, 0, 0]
    with pytest.raises(RunError, match="a subscript is outside %V"):
        function(np.array(-3), array)


LOOKUP = """func.func @f(%I: memref<?xi32>, %T: memref<?xf32>, %O: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %I, %c0 : memref<?xi32>
  %skip = arith.constant -7 : i32
  affine.for %i = 0 to %n {
    %k = affine.load %I[%i] : memref<?xi32>
    %is_used = arith.cmpi ne, %k, %skip : i32
    scf.if %is_used {
      %j = arith.index_cast %k : i32 to index
      %t = memref.load %T[%j] : memref<?xf32>
      %y = math.sqrt %t : f32
      affine.store %y, %O[%i] : memref<?xf32>
    }
  }
  return
}"""


@pytest.mark.parametrize("cpu", CPUS)
def test_indirect_subscript_is_checked_in_every_enabled_lane(cpu):
    with force_threads():
        program = compile_program(LOOKUP, cpu, machine_fields={"threads": 2})
    table = allocate_with_guard_pages(5, "f4", at_end=True)
    table[:] = 4
    indices, output = np.resize(np.array([0, -7, 4], "i4"), 70), np.zeros(70, "f4")
    for invalid_index in range(70):
        invalid = indices.copy()
        invalid[invalid_index] = (5, -1, 2**31 - 1)[invalid_index % 3]
        with pytest.raises(RunError, match=r":10:\d+: a subscript is outside %T"):
            program["f"](invalid, table, output)
    program["f"](indices, table, output)
    assert output.tolist() == [0 if index < 0 else 2 for index in indices]


@pytest.mark.parametrize("offset", [-1, 1])
def test_neighbor_under_condition_keeps_optimized_loops(offset, require_bounds_tests):
    function = compile_module(f"""func.func @f(%M: memref<?xi8>, %A: {ARRAY}, %O: {ARRAY}) {{
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i8
      %n = memref.dim %M, %c0 : memref<?xi8>
      affine.for %i = 0 to %n {{
        %m = affine.load %M[%i] : memref<?xi8>
        %has_neighbor = arith.cmpi ne, %m, %zero : i8
        scf.if %has_neighbor {{
          %a = affine.load %A[%i + {offset}] : {ARRAY}
          affine.store %a, %O[%i] : {ARRAY}
        }}
      }}
      return
    }}""").f
    values, output = allocate_with_guard_pages(64, "f4", at_end=offset > 0), np.zeros(64, "f4")
    values[:], mask = range(64), np.ones(64, "i1")
    with pytest.raises(RunError, match="a subscript is outside %A"):
        function(mask, values, output)
    mask[[0, -1]] = 0
    function(mask, values, output)
    assert output[1:-1].tolist() == [index + offset for index in range(1, 63)]


def test_float_out_of_range_gives_no_unchecked_subscript():
    source = """func.func @f(%x: f32, %H: memref<256xi32>) {
      %byte = arith.fptoui %x : f32 to i8
      %k = arith.index_castui %byte : i8 to index
      %one = arith.constant 1 : i32
      memref.store %one, %H[%k] : memref<256xi32>
      return
    }"""
    histogram = allocate_with_guard_pages(256, "i4", at_end=True)
    compile_module(source).f(300.0, histogram)
    assert histogram.sum() == 1


@pytest.mark.parametrize("op", "divsi divui remsi remui floordivsi ceildivsi ceildivui".split())
def test_invalid_division_is_run_error(op):
    source = f"""func.func @f(%A: memref<37xi32>, %B: memref<37xi32>, %d: i32) {{
      affine.for %i = 0 to 37 {{
        %a = affine.load %A[%i] : memref<37xi32>
        %b = affine.load %B[%i] : memref<37xi32>
        %q = arith.{op} %a, %b : i32
        %r = arith.{op} %q, %d : i32
        affine.store %r, %A[%i] : memref<37xi32>
      }}
      return
    }}"""
    function, ones = compile_module(source).f, np.ones(37, "i4")
    function(ones.copy(), ones, 1)
    with pytest.raises(RunError, match=r":6:\d+: integer division by zero"):
        function(ones.copy(), ones, 0)
    for invalid_index in (0, 36):
        divisors = np.where(np.arange(37) == invalid_index, 0, ones)
        with pytest.raises(RunError, match=r":5:\d+: integer division by zero"):
            function(ones.copy(), divisors, 1)
    if op.endswith("si"):
        with pytest.raises(RunError, match="division of -2147483648 by -1 overflows"):
            function(np.full(37, -(2**31), "i4"), -ones, 1)


@pytest.mark.parametrize("shape", [(), (1,), (2, 3)])
def test_each_lane_of_vector_division_is_checked(shape):
    type = f"vector<{''.join(f'{size}x' for size in shape)}i8>"
    function = compile_module(f"""func.func @f(%a: {type}, %b: {type}) -> {type} {{
      %q = arith.divsi %a, %b : {type}
      return %q : {type}
    }}""").f
    dividends, divisors = np.full(shape, -128, "i1"), np.full(shape, 2, "i1")
    assert np.all(function(dividends, divisors) == -64)
    for divisor, cause in ((0, "by zero"), (-1, "overflows")):
        divisors.flat[-1] = divisor
        with pytest.raises(RunError, match=cause):
            function(dividends, divisors)


@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %c0 to %end step %n { BODY }",
        "scf.for unsigned %i = %c0 to %end step %n { BODY }",
        "scf.parallel (%i) = (%c0) to (%end) step (%n) { BODY scf.reduce }",
    ],
)
def test_step_of_zero_is_run_error(loop):
    loop = loop.replace("BODY", f"memref.store %x, %A[%c0] : {ARRAY}")
    function = compile_module(make_source(f"%end = memref.dim %A, %c0 : {ARRAY}\n{loop}")).f
    function(np.array(1), np.zeros(2, "f4"))
    with pytest.raises(RunError, match=r"<source>:10:1: .*(not positive|zero)"):
        function(np.array(0), np.zeros(2, "f4"))


def test_assertion_in_loop_fails_before_access_that_it_guards():
    body = f"""affine.for %i = 0 to %n {{
      %is_valid = arith.cmpi slt, %i, %c2 : index
      cf.assert %is_valid, "too long"
      affine.store %x, %A[%i] : {ARRAY}
    }}"""
    with pytest.raises(RunError, match="too long"):
        compile_module(make_source(body)).f(np.array(3), np.zeros(2, "f4"))


INVALID_MEMREFS = {
    "used after its memref.dealloc": (
        f"""%B = memref.alloc(%n) : {ARRAY}
        memref.dealloc %B : {ARRAY}
        memref.store %x, %B[%c0] : {ARRAY}""",
        "",
    ),
    "not initialised": (
        """%G = memref.get_global @g : memref<memref<4xf32>>
        %B = memref.load %G[] : memref<memref<4xf32>>
        memref.store %x, %B[%c0] : memref<4xf32>""",
        'memref.global "private" @g : memref<memref<4xf32>> = uninitialized',
    ),
}


@pytest.mark.parametrize("cause", INVALID_MEMREFS)
def test_freed_or_uninitialized_memref_is_run_error(cause):
    function = compile_module(make_source(*INVALID_MEMREFS[cause])).f
    with pytest.raises(RunError, match=cause):
        function(np.array(1 << 24), np.zeros(1, "f4"))


def test_false_alignment_attribute_does_not_crash():
    body = f"vector.store %v, %A[%n] {{alignment = 64}} : {ARRAY}, {VECTOR}"
    array = allocate_with_guard_pages(5, "f4", at_end=False)
    compile_module(make_source(body)).f(np.array(1), array)
    assert array.tolist() == [0, 1, 1, 1, 1]


def test_unchecked_drops_only_inner_checks():
    array = np.zeros(4, "f4")
    source = make_source(f"memref.store %x, %A[%n] : {ARRAY}\nmemref.store %x, %A[%c1] : {ARRAY}")
    function = compile_module(source, checked=False).f
    function(np.array(3), array[:2])
    assert array.tolist() == [0, 1, 0, 1]
    with pytest.raises(ArgumentError, match="would reach index 1"):
        function(np.array(0), array[:1])


READERS = {
    "linalg input": f"linalg.copy ins(%R : {ARRAY}) outs(%W : {ARRAY})",
    "callee": f"func.call @copy(%R, %W) : ({ARRAY}, {ARRAY}) -> ()",
    "loop-carried": f"""%r, %w = affine.for %i = 0 to 2 iter_args(%a = %R, %b = %W)
        -> ({ARRAY}, {ARRAY}) {{ affine.yield %a, %b : {ARRAY}, {ARRAY} }}
        memref.copy %r, %w : {ARRAY} to {ARRAY}""",
    "branch": f"""cf.br ^next(%R, %W : {ARRAY}, {ARRAY})
        ^next(%r: {ARRAY}, %w: {ARRAY}):
        memref.copy %r, %w : {ARRAY} to {ARRAY}""",
    "returned": f"""%r = func.call @identity(%R) : ({ARRAY}) -> {ARRAY}
        memref.copy %r, %W : {ARRAY} to {ARRAY}""",
}


@pytest.mark.parametrize("body", READERS.values(), ids=READERS)
def test_read_only_array_is_accepted_where_it_is_only_read(body):
    function = compile_module(f"""
    func.func private @identity(%R: {ARRAY}) -> {ARRAY} {{ return %R : {ARRAY} }}
    func.func private @copy(%R: {ARRAY}, %W: {ARRAY}) {{
      memref.copy %R, %W : {ARRAY} to {ARRAY}
      return
    }}
    func.func @f(%R: {ARRAY}, %W: {ARRAY}) {{ {body}\n return }}""").f
    source, output = np.ones(3, "f4"), np.zeros(3, "f4")
    source.flags.writeable = False
    function(source, output)
    assert output.tolist() == [1, 1, 1]
    with pytest.raises(ArgumentError, match=r"argument 1 .* is read-only"):
        function(output, source)


def test_long_chain_of_views_compiles():
    casts = [f"%A{k + 1} = memref.cast %A{k} : {ARRAY} to {ARRAY}" for k in range(1500)]
    body = "\n".join([*casts, f"memref.store %x, %A1500[%n] : {ARRAY}"]).replace("%A0 ", "%A ")
    array = np.zeros(2, "f4")
    compile_module(make_source(body)).f(np.array(1), array)
    assert array.tolist() == [0, 1]


TABLE = f"""%T = memref.alloca() : memref<{ARRAY}>
    memref.store %A, %T[] : memref<{ARRAY}>
    %V = memref.load %T[] : memref<{ARRAY}>
"""
ADDRESS = f"%p = memref.extract_aligned_pointer_as_index %A : {ARRAY} -> index\n"
INDIRECT_USES = {
    "load through a table": (f"{TABLE}%y = memref.load %V[%n] : {ARRAY}", False),
    "store through a table": (f"{TABLE}memref.store %x, %V[%n] : {ARRAY}", True),
    "compared address": (
        f'{ADDRESS}%c = arith.cmpi ne, %p, %c0 : index\ncf.assert %c, "null"',
        False,
    ),
    "store through an address": (
        f"""{ADDRESS}%i = arith.index_cast %p : index to i64
        %q = llvm.inttoptr %i : i64 to !llvm.ptr
        llvm.store %x, %q : f32, !llvm.ptr""",
        True,
    ),
}


@pytest.mark.parametrize(("body", "is_written"), INDIRECT_USES.values(), ids=INDIRECT_USES)
def test_read_only_array_is_tracked_through_tables_and_addresses(body, is_written):
    program = compile_module(make_source(body))
    array = np.zeros(8, np.float32)
    array.flags.writeable = False
    if is_written:
        with pytest.raises(ArgumentError, match="read-only"):
            program.f(np.array(0), array)
    else:
        program.f(np.array(0), array)
    assert not array.any()


def test_undersized_scop_array_is_run_error():
    program = compile_module(f"""func.func @f(%n: index, %m: index, %A: {ARRAY}) {{
      polly.scop(n = %n, m = %m) {{
        %T = polly.array "[m]" : {ARRAY}
        polly.stmt @S0(i) at [0, 0] domain "0 <= i < n" {{
          %x = polly.load %A "[i]" : {ARRAY} -> f32
          polly.store %x, %T "[i]" : {ARRAY}, f32
        }}
        polly.stmt @S1(i) at [1, 0] domain "0 <= i < n" {{
          %x = polly.load %T "[n - 1 - i]" : {ARRAY} -> f32
          polly.store %x, %A "[i]" : {ARRAY}, f32
        }}
      }} schedule {{
        polly.band "c0" = {{S0 = "i"}} {{ polly.run @S0 }}
        polly.band "c0" = {{S1 = "i"}} {{ polly.run @S1 }}
      }} otherwise {{
      }}
      return
    }}""")
    array = np.arange(8, dtype=np.float32)
    program.f(8, 8, array)
    assert array.tolist() == list(range(7, -1, -1))
    with pytest.raises(RunError, match="a subscript is outside"):
        program.f(8, 7, array)


def test_result_too_large_for_numpy_is_run_error():
    function = compile_module("""func.func @f(%n: index) -> memref<?x0xf64> {
      %A = memref.alloc(%n) : memref<?x0xf64>
      return %A : memref<?x0xf64>
    }""").f
    assert function(3).shape == (3, 0)
    with pytest.raises(RunError):
        function(2**62)


def test_only_taken_branch_is_checked():
    function = compile_module(f"""
    func.func @f(%c: i1, %K: memref<index>, %A: {ARRAY}, %B: {ARRAY}) {{
      %k = memref.load %K[] : memref<index>
      %x = arith.constant 1.0 : f32
      scf.if %c {{ memref.store %x, %A[%k] : {ARRAY} }}
      else {{ memref.store %x, %B[%k] : {ARRAY} }}
      return
    }}""").f
    short, long = np.zeros(2, "f4"), np.zeros(4, "f4")
    function(True, np.array(3), long, short)
    function(False, np.array(2), short, long)
    assert long.tolist() == [0, 0, 1, 1]
    for condition, arrays, name in ((True, (short, long), "A"), (False, (long, short), "B")):
        with pytest.raises(RunError, match=f"outside %{name}"):
            function(condition, np.array(2), *arrays)


def test_checks_do_not_change_optimized_loops():
    kernel, counts = KERNELS["seam-carving"], []
    for checked in (False, True):
        module = load_module(kernel.format_mlir(kernel.get_sizes("large"), static=True))
        if checked:
            module.attributes[CHECKED] = UnitAttr()
        prepare_for_lowering(module, choose_machine("haswell"), optimize=True, fast_math=False)
        counts.append(Counter(op.name for op in module.walk() if op.name != "memref.cast"))
    assert counts[0]["memref.prefetch"] > 0
    assert counts[0] == counts[1]
