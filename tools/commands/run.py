"""`vd-run`: compile a function, run it, check its results and time it."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects.builtin import UnitAttr

from ...patterns.floor import FLOOR_ONLY
from ...patterns.tensors import has_tensors
from ..files import read_program, write_atomically
from ..frontend import load_module
from ..host import choose_runnable_machine
from ..jit import TunedProgram, compile_module
from ..progress import show_progress
from ..runtime.function import Array
from ..runtime.signature import Signature
from .argument_generation import make_arguments
from .call_options import add_call_options, choose_function, parse_call_options, tune_on_arguments
from .common_options import create_compiler_parser, report_errors
from .crashes import report_crashes
from .output_comparison import check_outputs
from .timing import TimedRun, format_duration


def _describe_call(signature: Signature, arguments: Sequence[Any]) -> str:
    def format_argument(value: Any) -> str:
        if hasattr(value, "shape"):
            return "x".join(map(str, value.shape)) or f"[{value}]"
        return f"{value:g}" if isinstance(value, float) else str(value)

    pairs = zip(signature.arguments, arguments, strict=True)
    bindings = ", ".join(f"{spec.name}={format_argument(value)}" for spec, value in pairs)
    return f"@{signature.name}({bindings})"


def _describe_output(array: Array) -> str:
    text = " ".join(np.array2string(array.ravel(), threshold=16, edgeitems=2).split())
    nan_count = np.count_nonzero(array != array)
    return (
        str(array)
        if not array.ndim
        else text + (f" ({nan_count} of {array.size} are NaN)" if nan_count else "")
    )


def _encode_outputs(outputs: Mapping[str, Array], output_directory: Path) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    for name, array in outputs.items():
        np.save(stream := BytesIO(), array)
        files[output_directory / f"{name}.npy"] = stream.getvalue()
    return files


def run_function(options: Namespace) -> None:
    text, file_name = read_program(options.file)
    with show_progress("reading"):
        module = load_module(text, file_name)
        standard_module = module
        if options.passes:  # Sizes and tolerances follow from the ops that we read.
            from ..targets.user_passes import apply_passes, parse_passes

            machine = choose_runnable_machine(options.cpu, options.threads)
            apply_passes(parse_passes(options.passes), standard_module := module.clone(), machine)
        if has_tensors(standard_module):  # The reference of `--check` has no fusion either.
            from ...patterns.tensors.passes import bufferize_module

            bufferize_module(standard_module := standard_module.clone(), fuse=False)
    function = choose_function(standard_module, options.function, file_name)
    name = function.sym_name.data
    with show_progress("compiling"):
        program = compile_module(
            module,
            True,
            options.fast_math,
            options.threads,
            options.cpu,
            checked=not options.unchecked,
            tune=options.tune,
            passes=options.passes,
            device=options.device,
        )
    if options.remarks:
        print(*program.remarks or ["no loop nest to remark on"], sep="\n")
    signature = program[name].signature
    with show_progress("making arguments"):
        arguments = make_arguments(function, signature, options.arguments, options.seed)
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
    print(_describe_call(signature, arguments), flush=True)
    if isinstance(program, TunedProgram):
        tuning_remarks = tune_on_arguments(program[name], arguments)
        if options.remarks:
            print(*tuning_remarks, sep="\n")

    with report_crashes("running", name):
        optimized_run = TimedRun(program[name], arguments, timed=options.time)
    for output, array in optimized_run.outputs.items():
        print(f"{output} = {_describe_output(array)}", flush=True)
    settings: dict[str, Any] = {"threads": 1, "cpu": options.cpu, "checked": not options.unchecked}
    if any(op.dialect_name() == "gpu" for op in standard_module.walk()):
        settings["device"] = options.device  # The program's own kernels cannot run on the CPU.
    if options.check:
        from .tolerance import find_tolerances  # Imports passes, which a cache hit avoids.

        with show_progress("compiling unoptimised"):
            unoptimized_program = compile_module(standard_module, optimize=False, **settings)
        with report_crashes("running unoptimised", name):
            unoptimized_run = TimedRun(unoptimized_program[name], arguments, timed=False)
        output_tolerances = find_tolerances(standard_module, name, options.fast_math)
        names = [spec.name for spec in (*signature.arguments, *signature.results)]
        tolerances = dict(
            zip(names, [*output_tolerances.arguments, *output_tolerances.results], strict=False)
        )
        print(f"check: {check_outputs(optimized_run.outputs, unoptimized_run.outputs, tolerances)}")
    if options.time:
        standard_module.attributes[FLOOR_ONLY] = UnitAttr()
        with show_progress("compiling with LLVM alone"):
            floor_program = compile_module(standard_module, fast_math=options.fast_math, **settings)
        with report_crashes("running with LLVM alone", name):
            floor_run = TimedRun(floor_program[name], arguments, timed=True)
        print(
            f"time: {format_duration(optimized_run.seconds)}, against "
            f"{format_duration(floor_run.seconds)} with LLVM alone: "
            f"{floor_run.seconds / optimized_run.seconds:.2f}x (best of "
            f"{optimized_run.run_count} and of {floor_run.run_count})"
        )
    files = _encode_outputs(optimized_run.outputs, options.save) if options.save else {}
    if options.save_ir and isinstance(program, TunedProgram):
        files[options.save_ir] = program.format_tuned_ir().encode()
    write_atomically(files)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = create_compiler_parser("vd-run", "Compile a function and run it.", threads=None)
    add_argument = parser.add_argument
    add_call_options(parser)
    add_argument(
        "--check", action="store_true", help="compare the outputs with the unoptimised program's"
    )
    add_argument(
        "--unchecked",
        action="store_true",
        help="drop the checks of subscripts, divisors and steps that run inside the code",
    )
    add_argument(
        "--time", action="store_true", help="compare the time with that of LLVM's optimiser alone"
    )
    add_argument(
        "--save", type=Path, metavar="DIRECTORY", help="write each output there as NAME.npy"
    )
    options = parse_call_options(parser, arguments)
    with report_errors():
        run_function(options)
