"""Text with one mutated token either compiles, or gets a one-line error with its location."""

import os
import random
import re

import pytest
from support.commands import ROOT
from support.inputs import PROGRAMS, format_module
from xdsl.context import Context

from vdialects.errors import VdError
from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.genx.load_constants import LoadConstantsPass
from vdialects.patterns.pipelines import OptimizePass
from vdialects.patterns.polly.codegen import CodegenPass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.patterns.polly.expand import ExpandCopiesPass
from vdialects.patterns.polly.schedule import SchedulePass
from vdialects.tools.frontend import load_module, verify_module
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

MUTATION_COUNT = int(os.environ.get("VD_MUTATIONS", "12"))
"""The number of mutants of each program."""
_TOKEN = re.compile(r"[%#^@!]?[\w.]+|->|\S")
_EXTREME_TOKENS = (
    "0",
    "-1",
    "99999999999999999999999",
    "?",
    "f32",
    "index",
    "i1",
    "[]",
    '"',
    "\0",
    "²",
)


def mutate_token(text, line_filter, rng):
    """Return `text` with one token replaced, in a line that contains `line_filter`."""
    lines = re.finditer(rf"^(?! *//).*{re.escape(line_filter)}.*", text, re.MULTILINE)
    tokens = [token for line in lines for token in _TOKEN.finditer(text, *line.span())]
    target = rng.choice([t for t in tokens if t[0][-1].isalnum() or rng.random() < 0.2])
    similar_tokens = [token[0] for token in tokens if token[0][0] == target[0][0]]
    numbers = [str(rng.randrange(6))] if target[0].isdigit() else similar_tokens
    choices = [
        [""],
        [target[0] * 2],
        similar_tokens,
        numbers,
        _EXTREME_TOKENS,
        [rng.choice(tokens)[0]],
    ]
    replacement = rng.choice(rng.choice(choices))
    return text[: target.start()] + replacement + text[target.end() :]


def try_compile(text, passes, emit):
    """Return "compiled" or "refused", after checking the format of any error message."""
    try:
        module = load_module(text, "mutant")
        format_module(module)
        for module_pass in passes:
            module_pass.apply(Context(), module)
            verify_module(module)
        emit(module)
    except VdError as error:
        assert re.fullmatch(r"(mutant:\d+:\d+:|module:|unknown CPU|the triple) .+", str(error))
        return "refused"
    return "compiled"


def check_mutants(module, line_filter="", passes=(), emit=emit_llvm_ir):
    forms = format_module(module), format_module(module, print_generic_format=True)
    assert try_compile(forms[0], passes, emit) == "compiled"
    rng = random.Random(forms[0])
    mutants = (
        mutate_token(forms[number % 2], line_filter, rng) for number in range(MUTATION_COUNT)
    )
    assert "refused" in [try_compile(mutant, passes, emit) for mutant in mutants]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_mutated_upstream_ops_compile_or_are_refused(path):
    check_mutants(load_module(path))


GUARDED = """
func.func @f(%n: i32, %A: memref<?x?xf32>, %at: memref<?xindex>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  scf.for %k = %c0 to %n step %c1 : i32 {
    %next = arith.addi %k, %n : i32
    %i = arith.index_cast %next : i32 to index
    %sum = affine.for %j = 0 to 3 iter_args(%s = %zero) -> f32 {
      %row = memref.load %at[%j] : memref<?xindex>
      %a = memref.load %A[%row, %i] : memref<?x?xf32>
      %t = arith.addf %s, %a : f32
      affine.yield %t : f32
    }
    %x = arith.sitofp %k : i32 to f32
    %y = arith.addf %x, %sum : f32
    memref.store %y, %B[%i] : memref<?xf32>
  }
  return
}"""
STAGES = DetectPass(), SchedulePass(), CodegenPass(), ExpandCopiesPass()
NESTS = {"guarded": GUARDED, "gemm": ROOT / "examples" / "gemm.mlir"}


@pytest.mark.parametrize(
    ("nest", "pass_count"), [("guarded", 1), ("guarded", 2), ("guarded", 3), ("gemm", 2)]
)
def test_mutated_polly_ops_compile_or_are_refused_after_each_pass(nest, pass_count):
    module = load_module(NESTS[nest])
    get_machine_for_cpu("x86_64-unknown-linux-gnu", "haswell").write_attribute(module)
    for module_pass in STAGES[:pass_count]:
        module_pass.apply(Context(), module)
    check_mutants(module, "polly.", STAGES[pass_count:])


@pytest.mark.parametrize("name", ["imported-llvm", "lower-cpu", "pipes"])
def test_mutated_amdgpu_lib_and_llvm_ops_compile_or_are_refused(name):
    check_mutants(
        load_module(ROOT / "lit_tests" / "amdgpu_lib" / f"{name}.mlir"), passes=[OptimizePass()]
    )


@pytest.mark.parametrize("number", [500, -1])
def test_out_of_range_llvm_properties_are_refused(number):
    text = format_module(
        load_module(ROOT / "lit_tests/amdgpu_lib/imported-llvm.mlir"), print_generic_format=True
    )
    numbers = {
        (line.split('"')[1], match[1]): (line, match)
        for line in text.splitlines()
        for match in re.finditer(r"(\w+) = (\d+) : i", line.partition('"llvm.')[2] and line)
    }
    outcomes = [
        try_compile(
            text.replace(line, line.replace(match[0], f"{match[1]} = {number} : i")),
            (),
            emit_llvm_ir,
        )
        for line, match in numbers.values()
    ]
    assert outcomes.count("refused") >= 5


@pytest.mark.parametrize("name", ["arith.cmpi", "llvm.icmp", "arith.cmpf", "llvm.fcmp"])
def test_out_of_range_predicate_is_refused(name):
    type, last = ("f32", 15) if "f" in name else ("i32", 9)
    texts = (
        f"""func.func @f(%x: {type}) {{
          %c = "{name}"(%x, %x) <{{predicate = {number}}}> : ({type}, {type}) -> i1
          return
        }}"""
        for number in (last, last + 1)
    )
    assert [try_compile(text, (), emit_llvm_ir) for text in texts] == ["compiled", "refused"]


def test_global_initializer_cannot_use_function_argument():
    text = """llvm.mlir.global @g() : i32 { llvm.return %n : i32 }
      llvm.func @f(%n: i32) { llvm.return }"""
    assert try_compile(text, (), emit_llvm_ir) == "refused"


def test_mutated_strided_accesses_compile_or_are_refused():
    check_mutants(
        load_module(ROOT / "lit_tests" / "polly" / "statement_copy" / "strides.mlir"),
        "polly.",
        STAGES[-1:],
    )


def test_mutated_genx_ops_compile_or_are_refused():
    check_mutants(
        load_module(ROOT / "lit_tests" / "genx" / "ops.mlir"),
        "genx.",
        [LoadConstantsPass()],
        format_module,
    )
