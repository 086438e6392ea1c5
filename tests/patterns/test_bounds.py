"""Calls that would go out of bounds are refused, and no others."""

import itertools
import random
import re

import numpy as np
import pytest
from harness.kernel_suite import KERNELS

from vdialects.errors import ArgumentError
from vdialects.patterns.bounds import AccessRangeAnalysis, Bounds, Size, choose_sizes
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module


def make_function(body, declarations=""):
    return f"""
    func.func @f(%n: index, %k: i32, %A: memref<?xf64>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %x = arith.constant 1.0 : f64
      %m = arith.index_cast %k : i32 to index
      %size = memref.dim %A, %c0 : memref<?xf64>
      {body}
      return
    }}
    {declarations}""".replace("!A", "memref<?xf64>")


def make_refusal_predicate(source):
    """Return a predicate that tells whether a call of `source` with the given sizes is refused."""
    bounds = Bounds.from_analysis(AccessRangeAnalysis(load_module(source).body.block.first_op))
    test = bounds.compile_overrun_test()

    def is_refused(*sizes):
        values = [sizes[size.argument_index] for size in bounds.sizes]
        assert bool(test(*values)) == (bounds.describe_overrun(values, "nkA") is not None)
        return bool(test(*values))

    return is_refused


def assert_refuses_exactly(source, list_subscripts):
    """Assert that a call is refused if and only if one of `list_subscripts` is out of bounds."""
    is_refused = make_refusal_predicate(source)
    for n, m, size in itertools.product((-2, 0, 1, 4, 7), (-3, 0, 2, 5), (0, 1, 3, 6, 9)):
        is_outside = any(not 0 <= subscript < size for subscript in list_subscripts(n, m, size))
        assert is_refused(n, m, size) == is_outside, (n, m, size, source)


VIEW = "memref<?xf64, strided<[2], offset: ?>>"
CASES = {
    "steps": (
        "scf.for %i = %m to %n step %c3 { memref.store %x, %A[%i] : !A }",
        lambda n, m, size: range(m, n, 3),
    ),
    "own extent": (
        "affine.for %i = 0 to %size { affine.store %x, %A[%i + symbol(%m)] : !A }",
        lambda n, m, size: range(m, m + size),
    ),
    "branches": (
        """scf.for %i = %c0 to %n step %c1 {
          %low = arith.cmpi slt, %i, %m : index
          %at = arith.cmpi eq, %i, %c3 : index
          %either = arith.ori %low, %at : i1
          scf.if %either { memref.store %x, %A[%i] : !A } else {
            %j = arith.divsi %i, %c3 : index
            memref.store %x, %A[%j] : !A
          }
        }""",
        lambda n, m, size: [i if i < m or i == 3 else i // 3 for i in range(n)],
    ),
    "clamped": (
        """affine.parallel (%i) = (0) to (symbol(%n)) {
          %j = arith.minsi %i, %m : index
          memref.store %x, %A[%j] : !A
        }""",
        lambda n, m, size: [min(i, m) for i in range(n)],
    ),
    "view": (
        f"""%V = memref.subview %A[%m] [%n] [2] : !A to {VIEW}
        affine.for %i = 0 to %n {{ affine.store %x, %V[%i] : {VIEW} }}""",
        lambda n, m, size: range(m, m + 2 * n, 2),
    ),
    "vector": ("%v = vector.load %A[%n] : !A, vector<4xf64>", lambda n, m, size: range(n, n + 4)),
    "call": ("func.call @g(%m, %A) : (index, !A) -> ()", lambda n, m, size: [m]),
    "linalg": (
        """%B = memref.alloc(%n) : !A
        linalg.add ins(%B, %A : !A, !A) outs(%B : !A)""",
        lambda n, m, size: range(n),
    ),
    "narrow sum": (
        """%one = arith.constant 1 : i32
        %sum = arith.addi %k, %one overflow<nsw> : i32
        %i = arith.index_cast %sum : i32 to index
        memref.store %x, %A[%i] : !A""",
        lambda n, m, size: [m + 1],
    ),
    "after a branch": (
        """cf.br ^next(%m : index)
        ^next(%i: index):
        %y = memref.atomic_rmw addf %x, %A[%i] : (f64, !A) -> f64""",
        lambda n, m, size: [m],
    ),
    "reinterpreted": (
        f"""%V = memref.reinterpret_cast %A to offset: [%m], sizes: [%n], strides: [2]
          : !A to {VIEW}
        affine.for %i = 0 to %n {{ affine.store %x, %V[%i] : {VIEW} }}""",
        lambda n, m, size: range(m, m + 2 * n, 2),
    ),
    "transfer": (
        "%v = vector.transfer_read %A[%n], %x {in_bounds = [true]} : !A, vector<4xf64>",
        lambda n, m, size: range(n, n + 4),
    ),
    "padded transfer": (
        "%v = vector.transfer_read %A[%n], %x : !A, vector<4xf64>",
        lambda n, m, size: [],
    ),
    "product": (
        """affine.for %i = 0 to %m { affine.for %j = 0 to %n {
          affine.store %x, %A[%i * symbol(%n) + %j] : !A
        }}""",
        lambda n, m, size: [i * n + j for i in range(m) for j in range(n)],
    ),
    "decided by data": (
        """%y = func.call @outside() : () -> i1
        scf.if %y { memref.store %x, %A[%n] : !A }""",
        lambda n, m, size: [],
    ),
}
DECLARATIONS = """
func.func private @outside() -> i1
func.func private @g(%i: index, %A: !A) {
  %y = memref.load %A[%i] : !A
  return
}"""


@pytest.mark.parametrize(("body", "subscripts"), CASES.values(), ids=CASES)
def test_refusal_condition_is_exact(body, subscripts):
    assert_refuses_exactly(make_function(body, DECLARATIONS), subscripts)


@pytest.mark.parametrize("seed", range(12))
def test_refusal_condition_is_exact_for_random_affine_nests(seed):
    choose = random.Random(seed).randint
    a, b, c, step, divisor = choose(-2, 3), choose(-2, 2), choose(0, 6), choose(1, 3), choose(1, 4)
    division, modulus = ("floordiv", "ceildiv", "mod")[seed % 3], choose(2, 3)
    body = f"""
    affine.for %i = 0 to %n step {step} {{
      affine.for %j = affine_map<(i) -> (i)>(%i) to min affine_map<()[m] -> (m + 3, 6)>()[%m] {{
        affine.if affine_set<(i, j) : ((i + j) mod {modulus} == 0)>(%i, %j) {{
          affine.store %x, %A[(%i * {a} + %j * {b} + {c}) {division} {divisor}] : !A
        }}
      }}
    }}"""

    def list_subscripts(n, m, size):
        pairs = [(i, j) for i in range(0, n, step) for j in range(i, min(m + 3, 6))]
        sums = [i * a + j * b + c for i, j in pairs if (i + j) % modulus == 0]
        return [(s // divisor, -(-s // divisor), s % divisor)[seed % 3] for s in sums]

    assert_refuses_exactly(make_function(body), list_subscripts)


def test_all_accesses_of_long_stencil_are_analyzed():
    loads = [f"%y{k} = affine.load %A[symbol(%n) + {k}] : !A" for k in range(400)]
    is_refused = make_refusal_predicate(make_function("\n".join(loads)))
    assert [is_refused(n, 0, 402) for n in (-1, 0, 2, 3)] == [True, False, False, True]


def test_unanalyzable_access_does_not_hide_other_accesses():
    loops = "".join(f"affine.for %i{k} = 0 to %n step {k + 2} {{" for k in range(12))
    sum = " + ".join(f"%i{k} * {2 * k + 3}" for k in range(12))
    complex_nest = f"{loops} affine.store %x, %A[({sum}) mod 1001] : !A {'}' * 12}"
    is_refused = make_refusal_predicate(
        make_function(complex_nest + "memref.store %x, %A[%m] : !A")
    )
    assert [is_refused(9, m, 1001) for m in (1000, 1001)] == [False, True]


def test_hash_that_wraps_is_not_refused():
    body = """%factor = arith.constant 5 : index
    %hash = arith.muli %n, %factor : index
    %i = arith.remsi %hash, %c3 : index
    memref.store %x, %A[%i] : !A"""
    array = np.zeros(3)
    compile_module(make_function(body)).f(-(2**61), 0, array)  # The product wraps to 3 * 2^61.
    assert array.tolist() == [1, 0, 0]


def test_access_after_deep_call_tree_is_analyzed():
    declarations = "func.func private @g0(%A: !A) { return }"
    for depth in range(40):
        call = f"call @g{depth}(%A) : (!A) -> ()\n"
        declarations += f"\nfunc.func private @g{depth + 1}(%A: !A) {{ {call * 2} return }}"
    body = "func.call @g40(%A) : (!A) -> ()\nmemref.store %x, %A[%n] : !A"
    is_refused = make_refusal_predicate(make_function(body, declarations))
    assert [is_refused(n, 0, 8) for n in (7, 8)] == [False, True]


def test_call_is_refused_before_it_runs():
    f = compile_module(make_function(CASES["steps"][0])).f
    A = np.zeros(5)
    message = "with n = 9, k = 2, A.shape[0] = 5, the memref.store at <source>:9:40 would reach "
    with pytest.raises(ArgumentError, match=re.escape(message + "index 8 on axis 0 of A, which")):
        f(9, 2, A)
    with pytest.raises(ArgumentError, match="index -1 on axis 0"):
        f(2, 2**32 - 1, A)
    assert not A.any()
    f(7, 1, A)
    assert A.tolist() == [0, 1, 0, 0, 1]


def test_default_sizes_are_inferred_from_given_arrays():
    function = load_module(KERNELS["jacobi-2d"].text).body.block.first_op
    sizes = choose_sizes(function, {Size(0): 3, Size(2, 0): 20, Size(2, 1): 30})
    assert (sizes[Size(1)], sizes[Size(3, 0)], sizes[Size(3, 1)]) == (20, 20, 20)


def test_extents_are_inferred_from_product_subscript():
    body = """affine.for %i = 0 to %m { affine.for %j = 0 to %n {
      %row = arith.muli %i, %n : index
      %subscript = arith.addi %row, %j : index
      memref.store %x, %A[%subscript] : !A
    }}"""
    function = load_module(make_function(body)).body.block.first_op
    assert choose_sizes(function, {Size(0): 7, Size(1): 9})[Size(2, 0)] == 63


WRAPPED_USES = {
    "guard": """%c = arith.cmpi ne, %p, %c0 : index
        scf.if %c { memref.store %x, %A[%c1] : memref<?xf32> }""",
    "bound": "scf.for %i = %c0 to %p step %c1 { memref.store %x, %A[%i] : memref<?xf32> }",
    "subscript": "memref.store %x, %A[%p] : memref<?xf32>",
}


@pytest.mark.parametrize("use", WRAPPED_USES)
@pytest.mark.parametrize(
    ("op", "argument"),
    [("muli %n, %n", 1 << 32), ("muli %n, %c4", 1 << 62), ("addi %n, %n", -(1 << 63))],
)
def test_arithmetic_that_wraps_to_zero_refuses_no_call(op, argument, use):
    program = compile_module(f"""func.func @f(%n: index, %A: memref<?xf32>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %x = arith.constant 1.0 : f32
      %p = arith.{op} : index
      {WRAPPED_USES[use]}
      return
    }}""")
    array = np.zeros(1, np.float32)
    program.f(argument, array)
    assert array[0] == (use == "subscript")
    with pytest.raises(ArgumentError):
        program.f(2, array)
