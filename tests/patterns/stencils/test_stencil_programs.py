"""Runs stencil programs against NumPy."""

import random
from functools import reduce
from unittest.mock import patch

import numpy as np
import pytest
from harness.stencil_builder import StencilProgram
from harness.stencil_suite import build_horizontal_diffusion, build_shallow_water, build_wave
from harness.xdsl_route import PIPELINES, lower_with_xdsl
from numpy.testing import assert_array_equal
from support.commands import ROOT
from support.launches import count_launches, require_opencl_device

from vdialects.errors import InputError, UnsupportedError
from vdialects.patterns.normalize import alternation
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

SIZE, HALO = 6, 4
INTERIOR = np.s_[HALO:-HALO, HALO:-HALO]
TYPES = "!field = !stencil.field<[-2,10]xf64>\n!temp = !stencil.temp<?xf64>\n"


def make_apply(name, operand, offset, results="!temp"):
    return f"""%{name} = stencil.apply(%x = %{operand} : !temp) -> ({results}) {{
      %y = stencil.access %x[{offset}] : !temp
      %z = arith.addf %y, %y : f64
      stencil.return %z : f64 }}"""


def make_source(body):
    return f"""{TYPES}func.func @f(%a: !field, %b: !field) {{
      %t = stencil.load %a : !field -> !temp
      {body}
      return }}"""


STORE = " stencil.store %r to %b(<[0], [8]>) : !temp to !field"
COMBINE = f"""{make_apply("low", "t", -1)} {make_apply("high", "t", 1)}
    %c = stencil.combine 0 at 3 lower = (%low : !temp) upper = (%high : !temp) : !temp"""
CONDITIONAL = """%r = stencil.apply(%x = %t : !temp) -> (!temp) {
    %i = stencil.index 0 <[1]>
    %limit = arith.constant 4 : index
    %is_low = arith.cmpi slt, %i, %limit : index
    %result = scf.if %is_low -> (!stencil.result<f64>) {
      %y = stencil.access %x[1] : !temp
      %value = stencil.store_result %y : !stencil.result<f64>
      scf.yield %value : !stencil.result<f64>
    } else {
      %nothing = stencil.store_result : !stencil.result<f64>
      scf.yield %nothing : !stencil.result<f64>
    }
    stencil.return %result : !stencil.result<f64> }"""
UNROLLED = """%r = stencil.apply(%x = %t : !temp) -> (!temp) {
    %y = stencil.access %x[1] : !temp
    %z = stencil.access %x[0] : !temp
    stencil.return %y, %z unroll <[2]> : f64, f64 }"""
# The body, and the cells 0 to 7 of `b`. Cell `i` of `a` holds `i`, and `b` starts as -1.
CASES = {
    "combine": (COMBINE + STORE.replace("%r", "%c"), [-2, 0, 2, 8, 10, 12, 14, 16]),
    "read_combine": (COMBINE + make_apply("r", "c", 1) + STORE, [0, 4, 16, 20, 24, 28, 32, 36]),
    "empty_result": (CONDITIONAL + STORE, [1, 2, 3, -1, -1, -1, -1, -1]),
    "unroll": (UNROLLED + STORE, [1, 0, 3, 2, 5, 4, 7, 6]),
    "dyn_access": (
        f"""{make_apply("u", "t", 0)}
        %r = stencil.apply(%x = %u : !temp) -> (!temp) {{
          %i = stencil.index 0 <[0]>
          %one = arith.constant 1 : index
          %j = arith.xori %i, %one : index
          %y = stencil.dyn_access %x[%j] in <[-1]> : <[1]> : !temp
          stencil.return %y : f64 }} {STORE}""",
        [2, 0, 6, 4, 10, 8, 14, 12],
    ),
    "store_range": (  # The later stage needs more cells of `r` than the store may write.
        f"""{make_apply("r", "t", 0)} {make_apply("s", "r", 1)}
        stencil.store %r to %b(<[2], [4]>) : !temp to !field
        stencil.store %s to %b(<[5], [7]>) : !temp to !field""",
        [-1, -1, 4, 6, -1, 24, 28, -1],
    ),
    "alloc_and_external_store": (
        """%scratch = stencil.alloc : !field
        stencil.apply(%x = %a : !field) outs (%scratch : !field) {
          %y = stencil.access %x[2] : !field
          stencil.return %y : f64 } to <[-2], [8]>
        %array = builtin.unrealized_conversion_cast %b : !field to memref<12xf64>
        stencil.external_store %scratch to %array : !field to memref<12xf64>""",
        range(2, 10),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_op_computes_its_cells(name):
    body, expected = CASES[name]
    a, b = np.arange(-2.0, 10), np.full(12, -1.0)
    compile_module(make_source(body), optimize=False).f(a, b)
    assert b[2:10].tolist() == list(expected)


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        (make_apply("r", "t", 3) + STORE, InputError, r"4:7: .*\[3,11\] are needed.*\[-2,10\]"),
        (
            STORE.replace("%r", "%t").replace("[8]", "[11]"),
            InputError,
            r"writes the cells \[0,11\]",
        ),
        (UNROLLED + STORE.replace("[8]", "[7]"), InputError, r"unroll the cells \[0,7\] by \[2\]"),
        (CONDITIONAL + STORE + STORE, UnsupportedError, "may be empty needs one store"),
    ],
)
def test_invalid_program_is_refused(body, error, message):
    with pytest.raises(error, match=message):
        load_module(make_source(body))


COLUMNS = """!field = !stencil.field<[-1,6]xtensor<10xf32>>
!temp = !stencil.temp<?xtensor<10xf32>>
!core = !stencil.temp<?xtensor<8xf32>>
func.func @f(%a: !field, %b: !field) {
  %t = stencil.load %a : !field -> !temp
  %r = stencil.apply(%x = %t : !temp) -> (!core) {
    %left = stencil.access %x[-1] : !temp
    %own = stencil.access %x[0] : !temp
    %low = tensor.extract_slice %left[2] [8] [1] : tensor<10xf32> to tensor<8xf32>
    %high = tensor.extract_slice %own[0] [8] [1] : tensor<10xf32> to tensor<8xf32>
    %sum = arith.addf %low, %high : tensor<8xf32>
    stencil.return %sum : tensor<8xf32>
  }
  stencil.store %r to %b(<[0], [5]>) : !core to !field
  return
}"""


@pytest.mark.parametrize(
    ("source", "target", "optimize"),
    [
        (COLUMNS, 1, False),
        (COLUMNS, 1, True),
        (COLUMNS.replace("to %b", "to %a"), 0, True),
        (COLUMNS.replace("to %b", "to %a").replace("[-1]", "[0]"), 0, True),
    ],
    ids=["unoptimized", "optimized", "in_place", "own_cell"],
)
def test_tensor_result_is_stored_in_the_center_of_its_cell(source, target, optimize):
    actual = np.random.default_rng(0).random((2, 7, 10), np.float32)
    expected, first_row = actual.copy(), int("[-1]" not in source)
    expected[target, 1:6, 1:9] = actual[0, first_row:][:5, 2:] + actual[0, 1:6, :8]
    compile_module(source, optimize=optimize).f(*actual)
    assert_array_equal(actual, expected)


def test_tensor_result_without_a_symmetric_halo_is_refused():
    with pytest.raises(InputError, match=r"14:3: .*cannot centre tensor<7xf32> in .*<10xf32>"):
        load_module(COLUMNS.replace("8", "7"))


def generate_program(rng):
    """Return a random program that loads and stores its fields in any order, and its model."""
    program = StencilProgram((SIZE, 2), HALO, 3, "f64")
    actions = []

    def build_step(*fields):
        depths = {}
        for _ in range(rng.randint(5, 12)):
            kind, index = rng.choice(["load", "apply", "apply", "store"]), rng.randrange(3)
            readable = [temp for temp, depth in depths.items() if depth < HALO]
            if kind == "load" or not readable:
                depths[temp := program.load(fields[index])] = 0
                actions.append(("load", temp, index))
            elif kind == "apply":
                temps = rng.choices(readable[-3:], k=2)
                i, j, k = rng.choices([-1, 0, 0, 0, 1], k=3) if rng.random() < 0.6 else (0, 0, 0)

                def function(u, v, i=i, j=j, k=k):
                    return u[i, 0] * 0.5 - v[j, 0] + u[k, 0]

                depths[temp := program.apply(function, *temps)] = 1 + max(map(depths.get, temps))
                actions.append(("apply", temp, (function, temps)))
            else:
                program.store(temp := rng.choice(list(depths)[-3:]), fields[index])
                actions.append(("store", temp, index))
        return [fields[index] for index in order]

    order = rng.choice([(0, 1, 2), (1, 0, 2), (1, 2, 0), (1, 1, 0)])
    program.repeat(rng.randint(1, 5), program.fields, build_step)

    def run_model(*fields):
        for _ in range(program.step_count):
            temps = {}
            for kind, temp, detail in actions:
                if kind == "load":
                    temps[temp] = fields[detail].copy()
                elif kind == "apply":
                    shifts = (
                        {(n, 0): np.roll(temps[x], -n, 0) for n in (-1, 0, 1)} for x in detail[1]
                    )
                    temps[temp] = detail[0](*shifts)
                else:
                    fields[detail][INTERIOR] = temps[temp][INTERIOR]
            fields = [fields[index] for index in order]

    return program, run_model


@pytest.mark.parametrize(("seeds", "optimize"), [(range(16), False), (range(24, 27), True)])
def test_random_program_keeps_the_value_semantics_of_temps(seeds, optimize):
    programs = {seed: generate_program(random.Random(seed)) for seed in seeds}
    source = "\n".join(x.source.replace("@run", f"@run{seed}") for seed, (x, _) in programs.items())
    with patch.object(
        alternation, "_unroll_with_guards", wraps=alternation._unroll_with_guards
    ) as unroll:
        compiled = compile_module(source, optimize=optimize)
    assert unroll.called == optimize
    for seed, (program, run_model) in programs.items():
        actual, expected = program.create_arguments(), program.create_arguments()
        compiled[f"run{seed}"](*actual)
        run_model(*expected[:3])
        assert_array_equal(actual[:3], expected[:3], f"seed {seed}")


def compute_laplacian(u):
    return (u[:-2, 1:-1] + u[2:, 1:-1]) + (u[1:-1, :-2] + u[1:-1, 2:]) - 4 * u[1:-1, 1:-1]


def test_diffusion_example_matches_numpy():
    program = compile_module(ROOT / "examples/diffusion.mlir")
    for step_count in (0, 4, 5):
        old, new = fields = np.random.default_rng(0).random((2, 260, 260))
        result = program.diffuse(*fields.copy(), step_count)
        for _ in range(step_count):
            new[2:-2, 2:-2] = old[2:-2, 2:-2] - compute_laplacian(compute_laplacian(old)) / 64
            old, new = new, old
        assert_array_equal(result, old)


@pytest.mark.parametrize("target", [0, 1])
def test_strips_cover_the_grid_unless_they_would_overwrite_their_input(target):
    def smooth(u):
        return reduce(lambda total, x: total * 0.5 + x, (u[o] for o in offsets * 3))

    offsets, stencil = [(-1, 0), (1, 0), (0, 1), (0, -1), (0, 0)], StencilProgram((101, 900), 2, 2)
    result = stencil.apply(smooth, stencil.apply(smooth, stencil.load(stencil.fields[0])))
    stencil.store(result, stencil.fields[target])
    assert ("%strip" in str(load_module(stencil.source))) == (target == 1)
    actual, expected = stencil.create_arguments(), stencil.create_arguments()
    compile_module(stencil.source, optimize=False).run(*actual)
    cells = expected[0]
    for _ in range(2):
        cells = smooth({o: np.roll(cells, np.negative(o), (0, 1)) for o in offsets})
    expected[target][2:-2, 2:-2] = cells[2:-2, 2:-2]
    assert_array_equal(actual, expected)


def test_time_loop_with_a_variable_start_is_tiled():
    stencil = build_shallow_water((300, 400), "f64")
    programs = [compile_module(stencil.source, optimize=x, threads=1) for x in (True, False)]
    assert any("tiled time" in remark for remark in programs[0].remarks)
    actual, expected = (stencil.create_arguments()[:3] for _ in programs)
    programs[0].run(*actual, -3, 37)
    programs[1].run(*expected, -3, 37)
    assert_array_equal(actual, expected)


def test_three_rotating_fields_are_tiled_in_time():
    stencil = build_wave((400, 600), "f64")
    programs = [compile_module(stencil.source, optimize=x, threads=1) for x in (True, False)]
    assert any("tiled time" in remark for remark in programs[0].remarks)
    assert not any("; S0 S1" in remark for remark in programs[0].remarks)  # No sweeps are fused.
    for start, end in [(3, 3), (2, -7), (0, 1), (5, 7), (-1, 40), (2**63 - 5, 2**63 - 1)]:
        actual, expected = (stencil.create_arguments()[:4] for _ in programs)
        programs[0].run(*actual, start, end)
        programs[1].run(*expected, start, end)
        assert_array_equal(actual, expected)


@pytest.mark.parametrize("is_lowered_by_xdsl", [False, True])
def test_opencl_gives_the_bits_of_the_cpu(is_lowered_by_xdsl):
    require_opencl_device()
    stencil = build_horizontal_diffusion((16, 128, 128), "f64")
    source = stencil.source
    if is_lowered_by_xdsl:
        source = lower_with_xdsl(source, PIPELINES["materialized"])
    actual, expected = stencil.create_arguments(), stencil.create_arguments()
    with count_launches() as launches:
        compile_module(source, device="opencl").run(*actual)
    compile_module(stencil.source, optimize=False).run(*expected)
    assert launches
    assert_array_equal(actual, expected)
