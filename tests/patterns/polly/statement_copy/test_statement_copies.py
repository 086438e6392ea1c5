"""Vector copies, and the accesses that they share, keep the source's order of memory effects."""

import numpy as np
import pytest
from support.loops import (
    load_with_schedule,
    make_bands,
    make_function,
    make_random_array,
    make_vector_schedule,
    run_guarded,
)
from support.plans import assert_same_results, compile_function, for_each_vector_width
from xdsl.context import Context

from vdialects.patterns.polly.codegen import CodegenPass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.patterns.polly.expand import ExpandCopiesPass
from vdialects.tools.frontend import load_module

ROW = "memref<?xi32>"


def make_sequence_schedule(lane_count, *statements):
    """Return a schedule that runs each of `statements` as a vector, in one loop over `i`."""
    values = ", ".join(f'{name} = "i"' for name in statements)
    vectors = " ".join(
        f'polly.band "lane{name}" = {{{name} = "i"}} vector {lane_count} {{ polly.run @{name} }}'
        for name in statements
    )
    return f'polly.band "block" = {{{values}}} tile {lane_count} {{ {vectors} }}'


@for_each_vector_width
@pytest.mark.parametrize("field_count", [2, 3, 4])
def test_field_store_stays_before_wide_load_of_records(field_count, vector_bits):
    """The last field is stored, and the next iteration reads it with the rest of a record."""
    records, last = f"memref<?x{field_count}xi32>", field_count - 1
    updates = "\n".join(
        f"""%old{k} = affine.load %A[%i + 1, {k}] : {records}
        %new{k} = arith.xori %old{k}, %previous : i32
        affine.store %new{k}, %A[%i + 1, {k}] : {records}"""
        for k in range(last)
    )
    source = make_function(
        f"%n: index, %X: {ROW}, %A: {records}",
        f"""affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : {ROW}
          affine.store %x, %A[%i + 1, {last}] : {records}
          %previous = affine.load %A[%i, {last}] : {records}
          {updates}
        }}""",
    )
    module = load_with_schedule(source, make_vector_schedule(vector_bits // 32))
    program = compile_function(module, vector_bits=vector_bits)
    assert_same_results(
        source, program, (50, make_random_array("i4", 50), make_random_array("i4", 51, field_count))
    )


def test_gather_across_records_sees_store_of_another_statement():
    """`A[k][1]` and `A[k + 1][0]` are adjacent, and the second one is stored twice."""
    records = "memref<9x2xi32>"
    source = make_function(
        f"%K: memref<8xindex>, %X: memref<8xi32>, %Y: memref<8xi32>, %A: {records}",
        f"""%one = arith.constant 1 : index
        %zero = arith.constant 0 : index
        %seven = arith.constant 7 : i32
        affine.for %i = 0 to 8 {{
          affine.store %seven, %A[%i, 0] : {records}
        }}
        affine.for %i = 0 to 8 {{
          %k = affine.load %K[%i] : memref<8xindex>
          %next = arith.addi %k, %one : index
          %a = memref.load %A[%k, %one] : {records}
          %b = memref.load %A[%next, %zero] : {records}
          %difference = arith.subi %a, %b : i32
          affine.store %difference, %Y[%i] : memref<8xi32>
        }}
        affine.for %i = 0 to 8 {{
          %x = affine.load %X[%i] : memref<8xi32>
          affine.store %x, %A[%i, 0] : {records}
        }}""",
    )
    schedule = make_sequence_schedule(8, "S0", "S1", "S2")
    program = compile_function(load_with_schedule(source, schedule))
    arguments = (
        np.arange(8)[::-1],
        make_random_array("i4", 8),
        make_random_array("i4", 8),
        make_random_array("i4", 9, 2),
    )
    assert_same_results(source, program, arguments)


def test_shifted_lanes_of_accumulator_are_not_hoisted():
    """`T[i + 1][0]` takes all but one lane from `T[i][0]`. The loop changes that lane too."""
    grid = "memref<33x16xi32>"
    source = make_function(
        f"%n: index, %T: {grid}",
        f"""affine.for %t = 2 to %n {{
          affine.for %i = 0 to 32 {{
            %a = affine.load %T[%i, 0] : {grid}
            %b = affine.load %T[%i, %t] : {grid}
            %c = arith.subi %b, %a : i32
            affine.store %c, %T[%i, 0] : {grid}
          }}
          affine.for %i = 0 to 32 {{
            %a = affine.load %T[%i + 1, 0] : {grid}
            %b = arith.muli %a, %a : i32
            affine.store %b, %T[%i + 1, 0] : {grid}
          }}
        }}""",
    )
    vectors = " ".join(
        f'polly.band "lane{name}" = {{{name} = "i"}} vector 32 {{ polly.run @{name} }}'
        for name in ("S0", "S1")
    )
    schedule = f"""polly.band "block" = {{S0 = "i", S1 = "i"}} tile 32 {{
      polly.band "time" = {{S0 = "t", S1 = "t"}} {{ {vectors} }} }}"""
    program = compile_function(load_with_schedule(source, schedule))
    assert_same_results(source, program, (6, make_random_array("i4", 33, 16) | 1))


SUBSCRIPT_LOADS = {
    "carried": """
        %k = affine.load %K[0] : memref<?xindex>
        memref.store %x, %A[%k] : memref<?xi32>
        %one = arith.constant 1 : index
        %next = arith.addi %k, %one : index
        affine.store %next, %K[0] : memref<?xindex>""",
    "invariant": """
        %k = affine.load %K[0] : memref<?xindex>
        %old = memref.load %A[%k] : memref<?xi32>
        %new = arith.subi %x, %old : i32
        memref.store %new, %A[%k] : memref<?xi32>""",
    "from the previous iteration": """
        %k = affine.load %K[%i] : memref<?xindex>
        memref.store %x, %A[%k] : memref<?xi32>
        %one = arith.constant 1 : index
        %next = arith.addi %k, %one : index
        affine.store %next, %K[%i + 1] : memref<?xindex>""",
    "forwarded into a branch": """
        affine.store %i, %K[%i] : memref<?xindex>
        %k = affine.load %K[%i] : memref<?xindex>
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : index
        %next = arith.addi %k, %one : index
        %is_positive = arith.cmpi sgt, %x, %zero : i32
        scf.if %is_positive {
          memref.store %x, %A[%next] : memref<?xi32>
        }""",
}


@pytest.mark.parametrize("kind", SUBSCRIPT_LOADS)
def test_promoted_subscript_load_preserves_results(kind):
    source = make_function(
        f"%n: index, %K: memref<?xindex>, %X: {ROW}, %A: {ROW}",
        f"""affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : {ROW}
          {SUBSCRIPT_LOADS[kind]}
        }}""",
    )
    DetectPass().apply(Context(), module := load_module(source))
    program = compile_function(module)
    assert_same_results(
        source,
        program,
        (9, np.ones(10, int), make_random_array("i4", 9), make_random_array("i4", 12)),
    )


def test_promoted_mask_load_preserves_results():
    source = make_function(
        "%n: index, %M: memref<8xi1>, %X: memref<?x8xi32>, %A: memref<8xi32>",
        """affine.for %j = 0 to %n {
          affine.for %i = 0 to 8 {
            %is_set = affine.load %M[%i] : memref<8xi1>
            scf.if %is_set {
              %x = affine.load %X[%j, %i] : memref<?x8xi32>
              %old = affine.load %A[%i] : memref<8xi32>
              %new = arith.subi %x, %old : i32
              affine.store %new, %A[%i] : memref<8xi32>
            }
          }
        }""",
    )
    program = compile_function(
        load_with_schedule(source, make_bands("i: tile 8", "j", "i: vector 8"))
    )
    arguments = 5, np.arange(8) % 3 == 0, make_random_array("i4", 5, 8), make_random_array("i4", 8)
    assert_same_results(source, program, arguments)


def make_sum_loop(subscript, type="i32"):
    return make_function(
        f"%n: index, %X: memref<?x?x{type}>, %S: memref<?x{type}>",
        f"""affine.for %i = 0 to %n {{
          affine.for %j = 0 to %n {{
            %x = affine.load %X[%i, %j] : memref<?x?x{type}>
            %old = affine.load %S[{subscript}] : memref<?x{type}>
            %new = arith.addi %old, %x : {type}
            affine.store %new, %S[{subscript}] : memref<?x{type}>
          }}
        }}""",
    )


def test_reduction_is_correct_when_only_some_lanes_share_elements():
    """Along a diagonal, `j` changes from lane to lane although the band names only `i`."""
    source = make_sum_loop("%j floordiv 8")
    program = compile_function(load_with_schedule(source, make_bands("i + j", "i: vector 4")))
    assert_same_results(
        source, program, (20, make_random_array("i4", 20, 20), make_random_array("i4", 3))
    )


def test_reordered_sum_of_negative_zeros_is_negative():
    source = make_sum_loop("%i", "f32").replace("addi %old, %x", "addf %old, %x fastmath<reassoc>")
    program = compile_function(load_with_schedule(source, make_bands("i", "j: vector 4")))
    program.f(9, np.full((9, 9), -0.0, "f4"), sums := np.full(9, -0.0, "f4"))
    assert np.signbit(sums).all()


def expand_copies(module):
    for stage in (CodegenPass(), ExpandCopiesPass()):
        stage.apply(Context(), module)
    return module


@pytest.mark.parametrize("band_specs", [("i", "-j"), ("-j", "i: vector 4")])
def test_reordered_sum_may_overflow_where_source_does_not(band_specs):
    """From the left, no partial sum of a row overflows. From the right, the second does."""
    source = make_sum_loop("%i").replace("addi %old, %x", "addi %old, %x overflow<nsw>")
    module = expand_copies(load_with_schedule(source, make_bands(*band_specs)))
    (check,) = (op for op in module.body.block.first_op.body.ops if op.name == "scf.if")
    sums = [op for op in check.true_region.walk() if op.name == "arith.addi"]
    flags = [op.overflow_flags.data for op in sums if "i32" in str(op.result.type)]
    assert flags and not any(flags)
    rows = np.tile(np.array([-(2**31), 2**31 - 1, 5], "i4"), (3, 1))
    compile_function(module, optimize=False).f(3, rows, totals := np.zeros(3, "i4"))
    assert totals.tolist() == [4, 4, 4]


def test_inactive_lanes_pass_no_poison_to_signed_division():
    """Lanes 5 to 7 shift by 32 bits or more, and the check for overflow reads every lane."""
    source = make_function(
        "%A: memref<5xi32>",
        """%one = arith.constant 1 : i32
        %seven = arith.constant 7 : i32
        affine.for %i = 0 to 5 {
          %a = affine.load %A[%i] : memref<5xi32>
          %counter = arith.index_cast %i : index to i32
          %bits = arith.muli %counter, %seven : i32
          %power = arith.shli %one, %bits : i32
          %quotient = arith.divsi %power, %a : i32
          affine.store %quotient, %A[%i] : memref<5xi32>
        }""",
    )
    module = load_with_schedule(source, make_bands("i: vector 8"))
    (division,) = (op for op in expand_copies(module.clone()).walk() if op.name == "arith.divsi")
    assert [operand.owner.name for operand in division.operands] == ["arith.select"] * 2
    compile_function(module).f(A := np.full(5, -1, "i4"))
    assert A.tolist() == [-(128**i) for i in range(5)]


def test_reduction_is_correct_in_grouped_copies():
    source = make_sum_loop("%i")
    module = load_with_schedule(source, make_bands("i", "j: vector 4"))
    for stage in (CodegenPass(), ExpandCopiesPass(grouped=True)):
        stage.apply(Context(), module)
    program = compile_function(module, optimize=False)
    assert_same_results(
        source, program, (11, make_random_array("i4", 11, 11), make_random_array("i4", 11))
    )


def test_reduction_of_vector_elements_verifies():
    source = make_sum_loop("%i", "vector<2xi32>")
    expand_copies(load_with_schedule(source, make_bands("i", "j: vector 4"))).verify()


def test_alignment_of_reversed_column_is_that_of_its_lowest_address():
    """The lanes run from row 8 down to row 5, which starts 20 bytes into the array."""
    column = "memref<9x1xi32>"
    source = make_function(
        f"%A: {column}, %B: memref<4xi32>",
        f"""affine.for %i = 0 to 4 {{
          %a = affine.load %A[8 - %i, 0] : {column}
          affine.store %a, %B[%i] : memref<4xi32>
        }}""",
    )
    module = load_with_schedule(source, make_bands("i: vector 4"))
    for stage in (CodegenPass(), ExpandCopiesPass(aligned=True)):
        stage.apply(Context(), module)
    (access,) = (op for op in module.walk() if op.name == "vector.load")
    assert access.properties["alignment"].value.data == 4


def run_with_accumulator(first_statement, run_first, row):
    """Run `first_statement`, then `T[row][0] = T[row][t] - T[row][0]`, as vectors along `i`.

    The loop over `t` may keep column 0 in registers. `run_first` is the reference for the first.
    """
    grid = "memref<8x16xi32>"
    vectors = " ".join(
        f'polly.band "lane" = {{{name} = "i"}} vector 4 {{ polly.run @{name} }}'
        for name in ("S0", "S1")
    )
    source = make_function(
        f"%T: {grid}, %Y: {grid}",
        f"""polly.scop() {{
          polly.stmt @S0(t, i) at [0, 0, 0] domain "2 <= t < 16 and 0 <= i < 4" {{
            {first_statement.replace("GRID", grid)}
          }}
          polly.stmt @S1(t, i) at [0, 1, 0] domain "2 <= t < 16 and 0 <= i < 4" {{
            %a = polly.load %T "[{row}, 0]" : {grid} -> i32
            %b = polly.load %T "[{row}, t]" : {grid} -> i32
            %c = arith.subi %b, %a : i32
            polly.store %c, %T "[{row}, 0]" : {grid}, i32
          }}
        }} schedule {{
          polly.band "block" = {{S0 = "i", S1 = "i"}} tile 4 {{
            polly.band "time" = {{S0 = "t", S1 = "t"}} {{ {vectors} }}
          }}
        }} otherwise {{ }}""",
    )
    T, Y, rows = make_random_array("i4", 8, 16), np.zeros((8, 16), "i4"), ROW_INDICES[row]
    actual = run_guarded(compile_function(load_module(source)).f, (T, Y))
    for t in range(2, 16):
        run_first(T, Y, t)
        T[rows, 0] = T[rows, t] - T[rows, 0]
    assert [array.tolist() for array in actual] == [T.tolist(), Y.tolist()]


UNEVEN_SUBSCRIPT = "floor(3i / 2)"
ROW_INDICES = {"i": [0, 1, 2, 3], UNEVEN_SUBSCRIPT: [0, 1, 3, 4]}


def test_scalar_copies_of_access_stay_ordered_with_accumulator():
    def run_first(T, Y, t):
        T[ROW_INDICES[UNEVEN_SUBSCRIPT], 0] ^= -1

    statement = f"""%ones = arith.constant -1 : i32
        %a = polly.load %T "[{UNEVEN_SUBSCRIPT}, 0]" : GRID -> i32
        %b = arith.subi %ones, %a : i32
        polly.store %b, %T "[{UNEVEN_SUBSCRIPT}, 0]" : GRID, i32"""
    run_with_accumulator(statement, run_first, "i")


def test_gather_of_neighbours_stays_ordered_with_accumulator():
    def run_first(T, Y, t):
        Y[:4, t] = T[ROW_INDICES[UNEVEN_SUBSCRIPT], 0] - T[ROW_INDICES[UNEVEN_SUBSCRIPT], 1]

    statement = f"""%a = polly.load %T "[{UNEVEN_SUBSCRIPT}, 0]" : GRID -> i32
        %b = polly.load %T "[{UNEVEN_SUBSCRIPT}, 1]" : GRID -> i32
        %c = arith.subi %a, %b : i32
        polly.store %c, %Y "[i, t]" : GRID, i32"""
    run_with_accumulator(statement, run_first, UNEVEN_SUBSCRIPT)


@pytest.mark.parametrize(
    ("distances", "overwritten", "load_count"),
    [((2,), None, 0), ((4, 1, 3), None, 0), ((5,), None, 1), ((3,), 1, 0), ((1, 3), 3, 1)],
)
def test_recurrence_is_carried_in_registers(distances, overwritten, load_count):
    """`A[i + 5]` depends on the elements `distances` before it. A second store may intervene."""
    lines = ["%sum0 = arith.index_cast %i : index to i32"]
    for k, distance in enumerate(distances):
        lines += [
            f"%a{k} = affine.load %A[%i + {5 - distance}] : {ROW}",
            f"%product{k} = arith.muli %a{k}, %a{k} : i32",
            f"%sum{k + 1} = arith.subi %product{k}, %sum{k} : i32",
        ]
    lines += [f"affine.store %sum{len(distances)}, %A[%i + 5] : {ROW}"]
    if overwritten:
        lines += [f"affine.store %sum0, %A[%i + {5 - overwritten}] : {ROW}"]
    body = f"affine.for %i = 0 to %n {{ {'\n'.join(lines)} }}"
    source = make_function(f"%n: index, %A: {ROW}", body)
    module = expand_copies(load_with_schedule(source, make_bands("i")))
    loop = next(op for op in module.walk() if op.name == "scf.for")
    assert sum(op.name == "memref.load" for op in loop.walk()) == load_count
    program = compile_function(module, optimize=False)
    for count in (1, 2, 11):
        assert_same_results(source, program, (count, make_random_array("i4", count + 5)))


@pytest.mark.parametrize(("stride", "load_count"), [(2, 3), (3, 5), (4, 9)])
def test_leftover_loads_take_overlapping_record(stride, load_count):
    """The last load ends the array, so a record that started at it would pass the end."""
    lines = ["%sum0 = arith.constant 1 : i32"]
    for k in range(load_count):
        lines += [
            f"%a{k} = affine.load %A[%i * {stride} + {k}] : {ROW}",
            f"%sum{k + 1} = arith.subi %a{k}, %sum{k} : i32",
        ]
    lines += [f"affine.store %sum{load_count}, %B[%i] : {ROW}"]
    body = f"affine.for %i = 0 to 8 {{ {'\n'.join(lines)} }}"
    source = make_function(f"%A: {ROW}, %B: {ROW}", body)
    module = expand_copies(load_with_schedule(source, make_bands("i: tile 4", "i: vector 4")))
    record_count = load_count // stride + 1
    assert sum(op.name == "vector.load" for op in module.walk()) == record_count * stride
    arguments = make_random_array("i4", 7 * stride + load_count), make_random_array("i4", 8)
    assert_same_results(source, compile_function(module, optimize=False), arguments)
