"""The suite. A case is a module of several programs, since each compilation has a fixed cost."""

import time
from collections import Counter

from vdialects.patterns.engine import RuleSet
from vdialects.patterns.lowering import to_llvm
from vdialects.patterns.normalize import linalg, loops

from ..runner import Suite
from ..worker import WorkerError
from .elements import ELEMENTS, WIDE_INTEGER
from .execution import EMULATED_CPUS, MLIR, draw_configuration, run_module
from .generator import build_program, count_features
from .shrinking import shrink_program

PROGRAMS_PER_MODULE = 10
_SHRINK_SECONDS = 30
_EXCLUDED_PREFIXES = {
    "amdgpu_lib.": "test_math_accuracy.py holds these to their own error bounds",
    "genx.": "these describe registers of a GPU, and test_genx_loading.py runs them",
    "linalg.softmax": "it becomes `linalg.generic` ops, which test_tensor_syntax.py compares",
    "llvm.": "the rule handles only calls of the device library, which are `amdgpu_lib` ops",
    "polly.": "some of their lanes are unspecified, and test_narrow_lanes.py compares the others",
    "printf.": "their only effect is on standard output, which test_printf.py compares",
    "scf.forall": "the random tensor programs compare it with MLIR's",
    "vector.print": "its only effect is on standard output, which test_input_execution.py compares",
}


def list_lowered_ops():
    """Return the names of the ops that a rule of `vd-lower-to-llvm` matches."""
    rule_sets = [linalg.RULES, loops.RULES]
    rule_sets += [value for value in vars(to_llvm).values() if isinstance(value, RuleSet)]
    names = {name for rules in rule_sets for name in rules.by_root} | {"memref.alloca"}
    return sorted(name for name in names if not name.startswith(tuple(_EXCLUDED_PREFIXES)))


def _build_programs(module_seed, configuration):
    """Return each program with its builder."""
    seeds = range(module_seed * PROGRAMS_PER_MODULE, (module_seed + 1) * PROGRAMS_PER_MODULE)
    return [build_program(seed, is_portable=configuration.cpu == MLIR) for seed in seeds]


def _find_mismatches(programs, configuration, run=run_module):
    text = "".join(program.format_text() for program in programs)
    final_arenas = run(text, {program.name: program.arena for program in programs}, configuration)
    return [
        f"wrong result: @{program.name}: {mismatch}"
        for program, arena in zip(programs, final_arenas, strict=True)
        if (mismatch := program.find_mismatch(arena))
    ]


class LoweringSuite(Suite):
    batch_size = 4
    case_name = "modules"

    @property
    def features(self):
        cpus = [f"cpu {cpu}" for cpu in (MLIR, "native", *EMULATED_CPUS)]
        options = [f"{name}={flag}" for name in ("optimize", "checked") for flag in (False, True)]
        types = [f"type {name}" for name in (*ELEMENTS, WIDE_INTEGER)]
        return [*list_lowered_ops(), *types, *cpus, *options, "programs"]

    def prepare_cases(self, seeds, directory):
        return seeds

    def check_case(self, case):
        configuration = draw_configuration(case)
        programs = [program for program, _ in _build_programs(case, configuration)]
        counts = sum(map(count_features, programs), Counter())
        options = f"optimize={configuration.optimize}", f"checked={configuration.checked}"
        for name in ("programs", f"cpu {configuration.cpu}", *options):
            counts[name] = len(programs)
        return "\n".join(_find_mismatches(programs, configuration)) or None, counts

    def format_failure(self, case, error_message, worker):
        """Shrink the first program that fails by itself, or else return the whole module."""
        configuration = draw_configuration(case)
        pairs, deadline = _build_programs(case, configuration), time.monotonic() + _SHRINK_SECONDS

        def run_in_worker(*arguments):
            return worker.call(run_module, *arguments)

        def find_error(program):
            try:
                return "".join(_find_mismatches([program], configuration, run_in_worker))
            except WorkerError as error:
                return str(error).splitlines()[0]

        for program, builder in pairs:
            if kind := find_error(program).partition(":")[0]:

                def is_failing(program=program, kind=kind):
                    return time.monotonic() < deadline and find_error(program).startswith(kind)

                shrink_program(program, builder, is_failing)
                return (
                    f"// {configuration}\n// shrunk: {find_error(program)}\n"
                    f"// arena: {program.arena[: builder.arena_size].hex()}\n"
                    + program.format_text()
                )
        return f"// {configuration}\n" + "".join(program.format_text() for program, _ in pairs)
