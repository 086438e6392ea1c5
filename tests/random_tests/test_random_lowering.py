"""A seeded run of `random_tests.lowering`, and tests of the model that it compares with."""

import random

import numpy as np
import pytest
from support.commands import require_tool

from random_tests.lowering.elements import ELEMENTS, F64
from random_tests.lowering.execution import Configuration, run_module
from random_tests.lowering.generator import build_program
from random_tests.lowering.literals import draw_lane
from random_tests.lowering.semantics import make_inexact_lane
from random_tests.lowering.shrinking import shrink_program
from random_tests.lowering.suite import LoweringSuite
from random_tests.qemu import QEMU_TOOLS
from random_tests.reference import REFERENCE_TOOLS
from random_tests.runner import find_unreached_features, run_suite

MODULE_SEEDS = range(45)


def test_random_programs_of_every_op_match_the_model(tmp_path):
    for tool in (*REFERENCE_TOOLS, *QEMU_TOOLS):
        require_tool(tool)
    records = run_suite(LoweringSuite(), MODULE_SEEDS, tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.mlir")] == []
    assert len(records) == len(MODULE_SEEDS)
    assert find_unreached_features(LoweringSuite(), records) == []


@pytest.mark.parametrize("name", ["f16", "f32"])
def test_model_rounds_like_numpy(name):
    element, rng, dtype = ELEMENTS[name], random.Random(0), np.dtype(f"float{name[1:]}")
    lanes = np.array([draw_lane(rng, F64) for _ in range(5000)], np.uint64)
    with np.errstate(all="ignore"):
        rounded = lanes.view(np.float64).astype(dtype).view(f"u{dtype.itemsize}")
    for lane, actual in zip(lanes.tolist(), rounded.tolist(), strict=True):
        assert element.is_match(element.round_number(F64.to_float(lane)), actual), hex(lane)


def test_library_function_may_be_4_ulp_off_and_no_more():
    element = ELEMENTS["f32"]
    expected, nearest = make_inexact_lane(element, 1.5), element.round_number(1.5)
    accepted = [ulp for ulp in range(-9, 9) if element.is_match(expected, nearest + ulp)]
    assert accepted == list(range(-4, 5))


def test_wrong_op_is_reported_and_shrunk():
    def is_failing(program):
        text = program.format_text().replace("arith.subi", "arith.addi")
        configuration = Configuration("native", None, optimize=False, checked=False)
        (arena,) = run_module(text, {program.name: program.arena}, configuration)
        return program.find_mismatch(arena) is not None

    program, builder = next(
        (program, builder)
        for program, builder in map(build_program, range(1000))
        if program.format_text().count("arith.subi") == 1
        and not any(statement.blocks for statement in program.body.statements)
        and len(program.body.statements) > 10
        and is_failing(program)
    )
    shrink_program(program, builder, lambda: is_failing(program))
    assert "arith.subi" in program.format_text()
    assert len(program.body.statements) <= 4
