"""The options that describe a call, and its tuning, which `vd-run` and `vd-build` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ..runtime.function import Function
from ..runtime.signature import collect_public_functions
from ..tuning.function import TunedFunction
from .argument_generation import GENERATED_PLACEHOLDER, copy_with_layout


def add_call_options(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "arguments",
        nargs="*",
        default=[],
        metavar="[NAME=]VALUE",
        help=(
            f"a number, a .npy file, a shape such as 30x40, or {GENERATED_PLACEHOLDER}; the rest "
            "are generated"
        ),
    )
    add_argument("--function", metavar="NAME", help="default: the only public one, or main")
    add_argument("--seed", type=int, default=0, help="for the generated arguments; default: 0")
    add_argument(
        "--tune", action="store_true", help="time several plans on the arguments; keep the fastest"
    )
    add_argument(
        "--save-ir", type=Path, metavar="FILE", help="write the module with the tuned schedules"
    )


def parse_call_options(parser: ArgumentParser, arguments: Sequence[str] | None) -> Namespace:
    options = parser.parse_intermixed_args(arguments)
    if options.seed < 0:
        parser.error(f"--seed must not be negative, got {options.seed}")
    if options.save_ir and not options.tune:
        parser.error("--save-ir needs --tune")
    if options.save_ir and options.file and options.save_ir.resolve() == options.file.resolve():
        parser.error(f"--save-ir would overwrite the input, {options.file}")
    return options


def choose_function(module: ModuleOp, name: str | None, file_name: str) -> func.FuncOp:
    """Return the public function `name`. The default is the only one, or else `main`."""
    functions = collect_public_functions(module)
    # An `llvm.func` is public by default, so beside a `func.func` it is likely to be a helper.
    preferred = [op for op in functions.values() if op.parent_op() is module]
    if name is None and len(preferred := preferred or list(functions.values())) == 1:
        return preferred[0]
    if (function := functions.get("main" if name is None else name.removeprefix("@"))) is not None:
        return function
    candidates = ", ".join(f"@{candidates}" for candidates in functions)
    if not candidates:
        raise InputError(f"{file_name} has no public function to run")
    raise InputError(
        f"choose one of {candidates} with --function" + (f", not '{name}'" if name else "")
    )


def tune_on_arguments(function: Function, arguments: Sequence[Any]) -> Sequence[str]:
    """Tune `function`, of a `TunedProgram`, on `arguments`, and return the remarks of that."""
    copies = map(copy_with_layout, arguments, function.signature.arguments, strict=True)
    return cast(TunedFunction, function).tune(*copies)
