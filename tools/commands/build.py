"""`vd-build`: compile a module ahead of time, to an object file and a C header."""

import sys
from argparse import Namespace
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ...patterns.device import CPU, set_device
from ...patterns.llvm_builder.symbols import get_interface_name
from ...patterns.machine import Machine
from ...patterns.runtime.visibility import is_exported
from ...patterns.symbols import has_body
from ...patterns.tensors.passes import bufferize_module
from ..codegen.line_tables import request_line_tables
from ..files import read_program, write_atomically
from ..frontend import load_module
from ..host import choose_machine, configure_threads
from ..host_detection import require_runnable
from ..jit import TunedProgram, compile_module
from ..progress import show_progress
from ..runtime.signature import collect_public_functions, collect_signatures
from ..targets.metadata_import import import_adjacent_metadata, import_metadata
from ..targets.parallel import compile_for_c
from ..targets.user_passes import apply_early_passes
from .argument_generation import make_arguments
from .c_header import assign_c_names, format_header
from .call_options import add_call_options, choose_function, parse_call_options, tune_on_arguments
from .common_options import create_compiler_parser, report_errors


def _collect_aliases(c_names: Mapping[str, str]) -> dict[str, str]:
    """Return, by its C name, each C interface whose symbol is not a valid C identifier."""
    interfaces = {c_name: get_interface_name(name) for name, c_name in c_names.items()}
    return {c_name: symbol for c_name, symbol in interfaces.items() if c_name != symbol}


def _require_signatures(module: ModuleOp, names: Collection[str]) -> None:
    """Refuse a header that would declare none of the functions that `module` exports."""
    exported = (op for op in module.ops if is_exported(op) and has_body(op))
    if not names and (op := next(exported, None)) is not None:
        raise InputError.from_op(
            op,
            "--header needs the types that this function had before it was lowered; "
            "pass the source, or the output of vd-lower-to-llvm, or leave out --header",
        )


def _tune_program(
    source: ModuleOp, module: ModuleOp, file_name: str, machine: Machine, options: Namespace
) -> tuple[TunedProgram, Sequence[str]]:
    """Tune one function on this machine. Return its program, and the remarks of the tuning.

    `module` is `source` after the user's early passes.
    """
    try:
        require_runnable(machine)
    except InputError as error:
        raise InputError(f"--tune runs the code, but {error}") from None
    function = choose_function(module, options.function, file_name)
    cpu = None if machine.features else machine.cpu
    with show_progress("compiling"):
        # An object file has no checks either.
        program = compile_module(
            source,
            True,
            options.fast_math,
            machine.threads,
            cpu,
            checked=False,
            tune=True,
            passes=options.passes,
            device=options.device,
        )
    assert isinstance(program, TunedProgram)
    tuned = program[function.sym_name.data]
    with show_progress("making arguments"):
        arguments = make_arguments(function, tuned.signature, options.arguments, options.seed)
    return program, tune_on_arguments(tuned, arguments)


def build_object_file(options: Namespace) -> None:
    """Compile `options.file`, and write the object file and the header atomically."""
    machine = configure_threads(choose_machine(options.cpu, options.triple), options.threads)
    if options.header and machine.is_gpu:
        raise InputError(f"--header is for code that C calls, not for {machine.triple}")
    if options.device != CPU and machine.is_gpu:
        raise InputError(f"--device needs a CPU to launch the kernels, not {machine.triple}")
    if options.metadata and not machine.is_amdgpu:
        raise InputError(f"--metadata is for an AMD GPU, not for {machine.triple}")
    named_paths = options.file, options.metadata, options.output, options.header, options.save_ir
    paths: list[Path] = [path for path in named_paths if path]
    for index, path in enumerate(paths):
        if path.resolve() in [other.resolve() for other in paths[:index]]:
            raise InputError(f"{path} is named twice; the input and the outputs must all differ")
    text, file_name = read_program(options.file)
    outputs: dict[Path, bytes] = {}
    with show_progress("reading"):
        source = module = load_module(text, file_name)
        passes = note = None
        if options.metadata:
            import_metadata(module, options.metadata)
        elif options.file and machine.is_amdgpu:
            note = import_adjacent_metadata(module, options.file)
        if options.passes:
            module = source.clone()
            passes = apply_early_passes(options.passes, module, machine, can_defer=True)
        bufferize_module(module, fuse=True)
        names = assign_c_names(collect_public_functions(module))
        if options.header:
            _require_signatures(module, names)
            header = format_header(collect_signatures(module)[0], names, options.device)
            outputs[options.header] = header.encode()
    if note:
        print(f"note: {note}", file=sys.stderr)
    tuning_remarks: Sequence[str] = ()
    if options.tune:
        program, tuning_remarks = _tune_program(source, module, file_name, machine, options)
        module = program.build_tuned_module()
        if options.save_ir:
            outputs[options.save_ir] = program.format_tuned_ir().encode()
    set_device(module, options.device)
    if options.line_tables:
        request_line_tables(module)
    with show_progress("compiling"):
        outputs[options.output], remarks = compile_for_c(
            machine, module, _collect_aliases(names), fast_math=options.fast_math, passes=passes
        )
    write_atomically(outputs)
    for remark in (*remarks, *tuning_remarks) if options.remarks else ():
        print(remark)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = create_compiler_parser("vd-build", "Compile a module to an object file.", threads=1)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the object file")
    add("--header", type=Path, metavar="FILE", help="also write a C header")
    add("--triple", help="such as aarch64-unknown-linux-gnu; default: what the CPU implies")
    add("--metadata", type=Path, metavar="FILE", help="the .ll file that AMD kernels came from")
    add("-g", "--line-tables", action="store_true", help="add DWARF line tables")
    add_call_options(parser)
    options = parse_call_options(parser, arguments)
    if not options.tune and (options.arguments or options.function):
        parser.error("a function and its arguments are only for --tune")
    with report_errors():
        build_object_file(options)
