"""`polly.partial_sum` and `polly.lookup` compute what NumPy does, with each set of instructions."""

from itertools import product

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from random_tests.qemu import QEMU_TOOLS, EmulatedProgram
from support.commands import require_tool

from vdialects import polly
from vdialects.patterns.lowering.to_llvm import lower_module
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import Program
from vdialects.tools.targets.compilation import compile_for_machine
from vdialects.tools.targets.cpu import CpuTarget

SUMS = [
    *product(["signed", "unsigned", "mixed"], [8], [32], [32]),
    ("mixed", 8, 64, 16),
    *product(["signed"], [16], (32, 64), (4, 64)),
    *product(["distance"], [8], (32, 64), (16, 64)),
]
LOOKUPS = [(8, 10, 4), (8, 40, 64), (8, 256, 16), (32, 5, 4), (32, 40, 16)]


def format_sum(kind, width, sum_width, count):
    narrow, wide = f"{count}xi{width}", f"{count * width // sum_width}xi{sum_width}"
    return f"""func.func @{kind}_{width}_{sum_width}_{count}(
        %A: memref<{narrow}>, %B: memref<{narrow}>, %S: memref<{wide}>) {{
      %zero = arith.constant 0 : index
      %a = vector.load %A[%zero] : memref<{narrow}>, vector<{narrow}>
      %b = vector.load %B[%zero] : memref<{narrow}>, vector<{narrow}>
      %s = vector.load %S[%zero] : memref<{wide}>, vector<{wide}>
      %t = polly.partial_sum "{kind}" %s, %a, %b
        : vector<{narrow}>, vector<{narrow}>, vector<{wide}> -> vector<{wide}>
      vector.store %t, %S[%zero] : memref<{wide}>, vector<{wide}>
      return
    }}"""


def format_lookup(width, length, count):
    table, lanes = f"{length}xi{width}", f"{count}xi{width}"
    return f"""func.func @lookup_{width}_{length}(%T: memref<{table}>, %K: memref<{lanes}>) {{
      %zero = arith.constant 0 : index
      %t = vector.load %T[%zero] : memref<{table}>, vector<{table}>
      %k = vector.load %K[%zero] : memref<{lanes}>, vector<{lanes}>
      %x = polly.lookup %t[%k] : vector<{table}>, vector<{lanes}> -> vector<{lanes}>
      vector.store %x, %K[%zero] : memref<{lanes}>, vector<{lanes}>
      return
    }}"""


def compile_for_cpu(text, cpu):
    """Lower `text` with the instructions of `cpu`, which the host must have or QEMU emulate."""
    machine = choose_machine(cpu) if cpu else get_host_machine()
    compiled = compile_for_machine(machine, load_module(text), optimize=False, checked=False)
    if machine.architecture == get_host_machine().architecture:
        return Program(compiled)
    for tool in QEMU_TOOLS:
        require_tool(tool)
    return EmulatedProgram(compiled)


def copy_to_guarded(values, count, width):
    array = allocate_with_guard_pages(count, f"i{width // 8}", at_end=True)
    array[:] = values
    return array


def compute_terms(kind, lhs, rhs):
    pairs = zip((lhs, rhs), polly.SIGNED_OPERANDS[kind], strict=True)
    lhs, rhs = (x.view(f"{'i' if s else 'u'}{x.itemsize}").astype(object) for x, s in pairs)
    return abs(lhs - rhs) if kind == "distance" else lhs * rhs


@pytest.mark.parametrize("cpu", ["", "x86-64", "neoverse-n1"])
def test_partial_sum_of_extreme_lanes_is_exact(cpu):
    """Two products of the least integer overflow 32 signed bits, and bytes would saturate 16."""
    program = compile_for_cpu("".join(format_sum(*case) for case in SUMS), cpu)
    rng = np.random.default_rng(0)
    for kind, width, sum_width, count in SUMS:
        low, high = -(1 << width - 1), (1 << width - 1) - 1
        values = [
            (low, low),
            (-1, low),
            (-1, high),
            (low, high),
            rng.integers(low, high, (2, count)),
        ]
        function = program[f"{kind}_{width}_{sum_width}_{count}"]
        for pair in values:
            lhs, rhs = (copy_to_guarded(value, count, width) for value in pair)
            lanes = copy_to_guarded(-99, count * width // sum_width, sum_width)
            expected = int(lanes.sum()) + compute_terms(kind, lhs, rhs).sum()
            function(lhs, rhs, lanes)
            error = (sum(map(int, lanes)) - expected) % (1 << sum_width)
            assert error == 0, (kind, width, sum_width, count, pair)


def test_sum_of_least_squares_keeps_its_top_bit():
    program = compile_for_cpu(format_sum("signed", 16, 64, 16).replace("%a, %b", "%a, %a"), "")
    values, lanes = np.full(16, -(1 << 15), np.int16), np.zeros(4, np.int64)
    program["signed_16_64_16"](values, values, lanes)
    assert lanes.sum() == 16 << 30


@pytest.mark.parametrize("cpu", ["", "x86-64", "neoverse-n1"])
def test_lookup_reaches_every_entry(cpu):
    program = compile_for_cpu("".join(format_lookup(*case) for case in LOOKUPS), cpu)
    for width, length, count in LOOKUPS:
        entries = np.random.default_rng(length).permutation(256)[:length]
        table, function = (
            copy_to_guarded(entries, length, width),
            program[f"lookup_{width}_{length}"],
        )
        for start in range(0, length, count):
            indices = np.arange(start, start + count)[::-1] % length
            lanes = copy_to_guarded(indices, count, width)
            function(table, lanes)
            assert lanes.tolist() == table[indices].tolist(), (width, length, start)


@pytest.mark.parametrize(
    ("cpu", "instructions"),
    [
        ("znver3", "vpmaddwd vpsadbw vpshufb vpblendvb"),
        ("alderlake", "vpdpbusd vpsadbw"),
        ("znver5", "vpdpbusd vpdpwssd vpsadbw vperm"),
        ("neoverse-v2", "sdot udot usdot uabd tbl"),
    ],
)
def test_assembly_has_instructions_of_cpu(cpu, instructions):
    cases = [("signed", 16), ("signed", 8), ("mixed", 8), ("distance", 8)]
    text = "".join(format_sum(*case, 32, 64) for case in cases) + format_lookup(8, 256, 64)
    (machine := choose_machine(cpu)).write_attribute(module := load_module(text))
    lower_module(module)
    assembly = CpuTarget(machine).emit_assembly(module)
    assert [name for name in instructions.split() if f"\t{name}" not in assembly] == []
    assert "maddubsw" not in assembly
