"""Compiles each program with and without fusion, and checks its bits, arguments and heap."""

import mmap
import os
import re
import subprocess
from dataclasses import dataclass
from math import prod
from pathlib import Path
from unittest import mock

import numpy as np
from xdsl.context import Context

from vdialects.patterns.tensors.bufferization import state
from vdialects.patterns.tensors.fusion import stages
from vdialects.patterns.tensors.passes import BufferizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

from ..optimizer.firings import Probe, count_firings, probe_result, probe_rule
from ..reference import LOWERING_PASSES, build_reference_library, load_reference_function
from ..runner import Suite
from .builder import DTYPES
from .recipes import build_program

_BUFFERIZATION_PASSES = (
    "--convert-elementwise-to-linalg",
    # MLIR 22's in-place analysis can overwrite a live tensor that a region yields twice.
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map copy-before-write",
    "--convert-bufferization-to-memref",
)
_LOOP_PASSES = (
    "--scf-forall-to-for",
    "--lower-vector-mask",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--memref-expand",
    *LOWERING_PASSES,
)
_COPY = re.compile(r"memref\.copy (%\S+), (%\S+) : (memref<.*>) to (memref<.*>)")
_MLIR_TIMEOUT_SECONDS = 30
"""A crash in `mlir-opt` sometimes hangs it."""
OPTIMIZED_SHARE = 10
"""One program in this many also goes through the loop optimiser, which takes most of the time."""


def _probe_decision(name, function, count=None, callee=None):
    return Probe(f"bufferize: {name}", f"tensors.bufferization.{function}", callee, count)


_CHOICE, _INSERT = "tensor_ops:_choose_output_array", "tensor_ops:_convert_insert_slice"
_FOR, _DISPOSE = "control_flow:_ForConverter", "state:State._dispose_allocation"
PROBES = (
    *(probe_rule("fusion", rule.name) for rule in stages.ALL_RULES.rules),
    Probe("fusion: inlined call", "tensors.inlining:inline_tensor_calls", "inline_body"),
    _probe_decision(
        "output in place", _CHOICE, lambda result, state, output: result is state.arrays[output]
    ),
    _probe_decision(
        "output in an input",
        _CHOICE,
        lambda result, state, generic: any(
            result is state.arrays.get(x) for x in generic.op.inputs
        ),
    ),
    _probe_decision("output allocated", _CHOICE, callee="allocate_array"),
    _probe_decision("output copied", _CHOICE, callee="copy_tensor"),
    probe_result(
        "bufferize: input conflicts", "tensors.bufferization.tensor_ops:_reads_other_elements"
    ),
    probe_result("bufferize: read later", "tensors.bufferization.liveness:Liveness.is_read_later"),
    probe_result(
        "bufferize: read in another branch", "tensors.bufferization.liveness:_are_exclusive"
    ),
    probe_result(
        "bufferize: slice replaced later", "tensors.bufferization.liveness:Liveness._replaces_view"
    ),
    _probe_decision("slice in place", _INSERT, lambda is_in_place: is_in_place),
    _probe_decision("slice copied", _INSERT, callee="build_copy"),
    _probe_decision("slice overlaps", _INSERT, callee="copy_tensor"),
    _probe_decision("collapse copied", "tensor_ops:_convert_collapse", callee="copy_tensor"),
    _probe_decision("branches agree", "control_flow:_convert_branch", callee="bind_array"),
    _probe_decision(
        "branches differ", "control_flow:_convert_branch", lambda remaining: bool(remaining)
    ),
    _probe_decision(
        "loop in place", f"{_FOR}.convert_loop", lambda self, changed: len(self.phis) - len(changed)
    ),
    _probe_decision("loop moves", f"{_FOR}.convert_loop", lambda moved: len(moved)),
    _probe_decision("loop writes back", f"{_FOR}._write_back", callee="build_copy"),
    _probe_decision("loop alternates", f"{_FOR}._add_spare_buffers", lambda result: len(result)),
    _probe_decision("while loop", "control_flow:_convert_while"),
    _probe_decision("call", "functions:_convert_call"),
    _probe_decision("result copied", "state:State.move_tensor", callee="copy_tensor"),
    _probe_decision("allocation hoisted", _DISPOSE, callee="adopt_buffer"),
    _probe_decision("allocation on the stack", _DISPOSE, callee="build_allocation"),
    Probe("bufferize: buffer reused", "tensors.reuse:_reuse_in_block", "replace_op"),
)


@dataclass(frozen=True)
class Case:
    seed: int
    library: Path | None


def _run_mlir_opt(text, passes):
    command = ["mlir-opt-22", "--mlir-disable-threading", *passes]
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(
        command,
        input=text,
        capture_output=True,
        text=True,
        check=True,
        env=environment,
        timeout=_MLIR_TIMEOUT_SECONDS,
    ).stdout


def _build_references(seeds, directory):
    """Return the library of each seed, or None if MLIR crashes or rejects its own output."""
    texts = (b.format_function(x, is_reference=True) for b, x in map(build_program, seeds))
    try:
        text = _run_mlir_opt("".join(texts), _BUFFERIZATION_PASSES)
        # A strided `memref.copy` would call MLIR's run-time library.
        text = _COPY.sub(r"linalg.copy ins(\1 : \3) outs(\2 : \4)", text)
        text = _run_mlir_opt(text, _LOOP_PASSES)
    except subprocess.SubprocessError:
        halves = seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]
        return (
            [x for half in halves for x in _build_references(half, directory)]
            if halves[0]
            else [None]
        )
    return [build_reference_library(text, directory, ())] * len(seeds)


def _run_reference(library, name, arguments, results):
    """Return the results of MLIR's code, or None if it crashes. It runs in a child process."""
    arrays = [
        np.ndarray(x.shape, DTYPES[x.element], mmap.mmap(-1, 4 * prod(x.shape) + 1))
        for x in results
    ]
    function = load_reference_function(library, name)
    if (process_id := os.fork()) == 0:
        function(*arguments, *arrays)
        os._exit(0)
    return None if os.waitpid(process_id, 0)[1] else arrays


def _as_list(results):
    return list(results) if isinstance(results, tuple) else [results]


def _run_function(function, arguments, expected):
    """Return an error message if the call differs from `expected`, or has any other effect."""
    copies = [np.copy(x) if isinstance(x, np.ndarray) else x for x in arguments]
    results = _as_list(function(*copies))
    arrays = [x for x in (*copies, *results) if isinstance(x, np.ndarray)]
    if any(np.shares_memory(x, y) for index, x in enumerate(arrays) for y in arrays[:index]):
        return "two arrays share memory"
    for index, (actual, reference) in enumerate(
        zip([*results, *copies], [*expected, *arguments], strict=True)
    ):
        is_nan = (
            (actual != actual) & (reference != reference)
            if np.shape(actual) == np.shape(reference)
            else None
        )
        if (
            is_nan is None
            or np.where(is_nan, 0, actual).tobytes() != np.where(is_nan, 0, reference).tobytes()
        ):
            kind = f"result {index}" if index < len(results) else f"argument {index - len(results)}"
            return f"{kind} differs\nexpected {reference}\ngot {actual}"
    del results, arrays, actual
    leak_count = count_allocations(function)
    return f"{leak_count} allocations leak" if leak_count else None


def count_allocations(function):
    return function._heap._scan_entries(lambda entries: int((entries["handle"] & 1).sum()))


class TensorSuite(Suite):
    batch_size = 10
    features = (*(probe.name for probe in PROBES), "compared with MLIR")

    def prepare_cases(self, seeds, directory):
        return list(map(Case, seeds, _build_references(seeds, directory), strict=True))

    def check_case(self, case):
        b, results = build_program(case.seed)
        text = b.format_function(results, is_reference=False)
        arguments = [value for _, value in b.arguments.values()]
        expected = case.library and _run_reference(case.library, b.name, arguments, results)
        reference_name = "compared with MLIR" if expected else "MLIR fails: compared unfused"
        expected = expected or _as_list(compile_module(text, optimize=False)[b.name](*arguments))
        # Without the stack, the checks see every buffer's lifetime.
        stack_bytes = -1 if case.seed % 3 else state._MAX_STACK_BYTES
        with (
            count_firings(PROBES) as counts,
            mock.patch.object(state, "_MAX_STACK_BYTES", stack_bytes),
        ):
            BufferizePass(fuse=case.seed % 4 > 0).apply(Context(), module := load_module(text))
            programs = {"vd-bufferize": compile_module(str(module), optimize=False)}
            if case.seed % OPTIMIZED_SHARE == 1:
                programs["optimised"] = compile_module(text, threads=1)
        counts[reference_name] = 1
        for name, program in programs.items():
            if error_message := _run_function(program[b.name], arguments, expected):
                return f"{name}: {error_message}", counts
        return None, counts

    def format_failure(self, case, error_message, worker):
        b, results = build_program(case.seed)
        return b.format_function(results, is_reference=False)
