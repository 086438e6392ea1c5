"""Compiles the parts of a large module on all cores."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ...patterns.machine import Machine
from ...patterns.remarks import remarks_of
from ...patterns.runtime.linkage import is_definition
from ..frontend import load_module
from ..runtime.compiled_module import CompiledModule, SplitModule
from ..runtime.signature import collect_public_functions
from ..workers import run_tasks
from . import compilation, get_target
from .cpu import CpuTarget, Part
from .partition import split_module
from .user_passes import DeferredPasses


def _load_and_compile[Result](compile_part: Callable[[ModuleOp], Result], text: str) -> Result:
    return compile_part(load_module(text))


def _compile_parts[Result](
    module: ModuleOp, compile_part: Callable[[ModuleOp], Result]
) -> list[Result]:
    """Return the result for each part of `module`, or [] if it must be compiled in one piece."""
    # A part's text may exceed a limit of the parser. Any other `InputError` is raised again.
    with suppress(InputError):
        texts = split_module(module)
        return run_tasks([partial(_load_and_compile, compile_part, text) for text in texts])
    return []


def compile_for_python(
    machine: Machine, module: ModuleOp, **options: Any
) -> CompiledModule | SplitModule:
    """Compile `module` as `compile_for_machine` does, in parts if it is large."""
    compile_part = partial(compilation.compile_for_machine, machine, **options)
    if not (parts := _compile_parts(module, compile_part)):
        return compile_part(module)
    signatures = {signature.name: signature for part in parts for signature in part.signatures}
    return SplitModule(
        tuple(parts),
        tuple(signatures[name] for name in collect_public_functions(module) if name in signatures),
        {name: text for part in parts for name, text in part.uncallable_errors.items()},
        (*remarks_of(module), *(remark for part in parts for remark in part.remarks)),
        machine,
        all(part.is_reproducible for part in parts),
    )


def _lower_for_c(
    machine: Machine, fast_math: bool, passes: DeferredPasses | None, module: ModuleOp
) -> list[str]:
    """Optimise and lower `module` in place, and return its remarks."""
    compilation.prepare_for_lowering(
        module, machine, optimize=True, fast_math=fast_math, passes=passes
    )
    remarks = remarks_of(module)
    get_target(machine).lower_module(module)
    return remarks


def _optimize_part(
    machine: Machine,
    fast_math: bool,
    passes: DeferredPasses | None,
    aliases: Mapping[str, str],
    module: ModuleOp,
) -> tuple[Part, list[str]]:
    remarks = _lower_for_c(machine, fast_math, passes, module)
    return CpuTarget(machine).emit_part(module, aliases), remarks


def compile_for_c(
    machine: Machine,
    module: ModuleOp,
    aliases: Mapping[str, str],
    *,
    fast_math: bool,
    passes: DeferredPasses | None = None,
) -> tuple[bytes, list[str]]:
    """Return one object file for `module`, and its remarks. `aliases` are as in `emit_object`."""
    # C may call back into another part, whose failure would then not join this part's threads.
    may_nest_teams = machine.threads > 1 and not all(map(is_definition, module.ops))
    optimize_part = partial(_optimize_part, machine, fast_math, passes, aliases)
    if parts := [] if machine.is_gpu or may_nest_teams else _compile_parts(module, optimize_part):
        remarks = [*remarks_of(module), *(remark for _, texts in parts for remark in texts)]
        return CpuTarget(machine).link_parts([part for part, _ in parts]), remarks
    remarks = _lower_for_c(machine, fast_math, passes, module)
    return get_target(machine).emit_object(module, aliases), remarks
