"""The polly passes one at a time, as users run them, and on schedules that users write."""

import random
import re

import numpy as np
from random_tests.guard_pages import allocate_with_guard_pages
from support.commands import ROOT, run_command
from support.loops import load_with_schedule
from xdsl.context import Context

from vdialects.errors import InputError
from vdialects.patterns.polly.codegen import CodegenPass
from vdialects.patterns.polly.expand import ExpandCopiesPass
from vdialects.tools.jit import compile_module

STAGES = {
    "polly-detect": "polly.scop",
    "polly-schedule": "polly.isolate",
    "polly-codegen": "polly.copy",
    "polly-expand-copies": "vector.load",
    "vd-lower-to-llvm": "llvm.func @_mlir_ciface_gemm",
}
GRID = "memref<40x40xi32>"


def run_xdsl_opt(*arguments, input=None):
    process = run_command("xdsl-opt", *arguments, input=input)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_xdsl_opt_runs_pipeline_and_parses_output_of_each_stage():
    path = ROOT / "examples/gemm.mlir"
    pipeline_output = run_xdsl_opt(path, "-p", ",".join(STAGES))
    text = run_xdsl_opt(path, "-p", "polly-detect")
    for name, expected_text in STAGES.items():
        if name != "polly-detect":
            text = run_xdsl_opt("-f", "vd", "-p", name, input=text)
        assert expected_text in text, name
    assert run_xdsl_opt("-f", "vd", input=text).count("\n") == text.count("\n")

    for lowered in (pipeline_output, text):
        dialects = re.findall(r'^ *(?:%\w+ = )?"?(\w+)\.', lowered, re.MULTILINE)
        assert set(dialects) == {"builtin", "llvm"}
        assert re.search(r"llvm.fmul .* vector<", lowered)


def make_nest(first, second):
    """Return a nest of two statements, which read the arrays and offsets `first` and `second`."""
    body = "".join(
        f"""
        %{read}{written} = affine.load %{read}[%i + {di}, %j + {dj}] : {GRID}
        %old{written} = affine.load %{written}[%i, %j] : {GRID}
        %new{written} = arith.subi %{read}{written}, %old{written} : i32
        affine.store %new{written}, %{written}[%i, %j] : {GRID}"""
        for written, (read, di, dj) in zip("AB", (first, second), strict=True)
    )
    return f"""func.func @f(%n: index, %A: {GRID}, %B: {GRID}) {{
      affine.for %i = 2 to %n {{ affine.for %j = 2 to %n {{ {body} }} }}
      return
    }}"""


def draw_schedule(choose):
    """Return a random, often illegal schedule that may skew, shift, reverse, tile or vectorise."""
    dimensions = choose(
        [("i", "j"), ("i", "j"), ("j", "i"), ("i", "i + j"), ("i + j", "i"), ("i", "-j")]
    )
    shift = choose([0, 0, 1, 2])

    def make_band(name, dimension, body, marks=""):
        values = f'S0 = "{dimensions[dimension]}", S1 = "{dimensions[dimension]} + {shift}"'
        return f'polly.band "{name}" = {{{values}}} {marks} {{ {body} }}'

    runs = [f"polly.run @S{k}" for k in choose([(0, 1), (0, 1), (1, 0)])]
    lane_count = choose([2, 4, 8])
    vectors = " ".join(
        make_band(f"l{k}", 1, run, f"vector {lane_count}") for k, run in enumerate(runs)
    )
    scalars = make_band("d", 1, " ".join(runs), choose(["", "", "unroll 2", "parallel"]))
    blocks = make_band("b", 1, vectors, f"tile {lane_count}")
    isolated = f"polly.isolate {{ {blocks} }} else {{ {make_band('d', 1, ' '.join(runs))} }}"
    jammed = make_band(
        "u", 0, make_band("d", 1, make_band("c", 0, " ".join(runs), "unroll 2")), "tile 2"
    )
    tree = choose([*(make_band("c", 0, x) for x in (scalars, vectors, blocks, isolated)), jammed])
    return make_band("t", 1, tree, "tile 8") if choose([0, 0, 1]) else tree


def collect_results(function):
    outputs = []
    for n in (0, 3, 13, 38):
        A, B = (allocate_with_guard_pages(1600, "i4", at_end=True) for _ in "AB")
        A[:], B[:] = np.random.default_rng(n).integers(0, 1000, (2, 1600))
        function(n, A.reshape(40, 40), B.reshape(40, 40))
        outputs += [A.tobytes(), B.tobytes()]
    return outputs


def test_edited_schedule_is_refused_or_keeps_results():
    refusals, accepted_count = [], 0
    for seed in range(40):
        choose = random.Random(seed).choice
        reads = [(choose("AB"), choose([-1, 0, 0, 1]), choose([-2, -1, 0, 1])) for _ in "AB"]
        source = make_nest(*reads)
        module = load_with_schedule(source, draw_schedule(choose))
        try:
            CodegenPass().apply(Context(), module)
        except InputError as error:
            refusals.append(str(error))
            continue
        ExpandCopiesPass(grouped=seed % 3 == 0, aligned=seed % 2 == 0).apply(Context(), module)
        scheduled, unoptimized = (compile_module(m, optimize=False).f for m in (module, source))
        assert collect_results(scheduled) == collect_results(unoptimized), seed
        accepted_count += 1
    assert min(accepted_count, len(refusals)) >= 10
    for refusal in refusals:
        assert re.search(r"@S\d\(i = \d+, j = \d+\) and then @S\d\(i = \d+, j = \d+\)", refusal)
