"""Runs the pipeline of `passes=`, which lowers the ops of the user's own dialects.

The passes run in order. As soon as the loop optimiser can carry all of the user's ops that are
left, the rest are deferred until after it.
"""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr
from xdsl.ir import Attribute, Operation
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from vdialects.errors import InputError, UnsupportedError, VdError, format_single_line
from vdialects.upstream.types import match_memref

from ...patterns.analysis.purity import is_user_computation
from ...patterns.analysis.user_ops import is_user_name, is_user_op
from ...patterns.machine import Machine
from ...patterns.normalize.module_summary import ModuleSummary
from ...patterns.symbols import collect_referenced_names, get_symbol_name
from ..frontend import create_full_context, get_multiverse, serialize_module, verify_pass_output
from ..runtime.signature import collect_public_functions

_FINAL_PASS = "vd-lower-to-llvm"


def parse_passes(pipeline: str) -> list[ModulePass]:
    """Return the passes of `pipeline`, which is spelled as for `xdsl-opt -p`."""
    available, passes = get_multiverse().all_passes, list[ModulePass]()
    try:
        for spec in parse_pipeline(pipeline):
            if spec.name not in available:
                raise ValueError(
                    f"no installed package has the pass '{spec.name}'; "
                    "a package registers its passes through the entry point xdsl.universe"
                )
            if spec.name == _FINAL_PASS:
                raise ValueError(f"leave out {_FINAL_PASS}, which always runs last")
            passes.append(available[spec.name]().from_pass_spec(spec))
    except (ValueError, ArgSpecParseError) as error:
        cause = str(error).strip().rpartition("\n")[2]  # The earlier lines quote the pipeline.
        raise InputError(f"passes {pipeline!r}: {format_single_line(cause)}") from None
    return passes


def apply_passes(passes: Sequence[ModulePass], module: ModuleOp, machine: Machine) -> None:
    """Apply `passes`, which may read `machine` in `vd.target`, and verify the result of each."""
    ctx = create_full_context()
    for module_pass in passes:
        machine.write_attribute(module)
        try:
            module_pass.apply(ctx, module)
        except VdError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {format_single_line(error)}"
            raise InputError(f"the pass {module_pass.name} failed with {cause}") from error
        verify_pass_output(module, module_pass.name)
    machine.write_attribute(module)


@dataclass(frozen=True)
class DeferredPasses:
    """The passes that run after the loop optimiser."""

    pipeline: str
    first_index: int
    """The passes of `pipeline` before this one have run."""
    digest: str
    """Changes whenever their output may, so that it can be part of a cache key."""

    def apply(self, module: ModuleOp, machine: Machine) -> None:
        public_names = set(collect_public_functions(module))
        apply_passes(parse_passes(self.pipeline)[self.first_index :], module, machine)
        for name, function in collect_public_functions(module).items():
            if name not in public_names:  # Each part of a large module gets its own copy.
                function.sym_visibility = StringAttr("private")
        if (op := next(filter(is_user_op, module.walk()), None)) is not None:
            raise UnsupportedError.from_op(
                op,
                f"the passes {self.pipeline!r} lower it in the source, but not on "
                f"{op.result_types[0] if op.results else 'vectors'}; "
                "lower its vector form too, or remove its Elementwise trait",
            )


def _walk_types(op: Operation) -> Iterator[Attribute]:
    yield from op.result_types
    yield from (type for region in op.regions for b in region.blocks for type in b.arg_types)
    if isinstance(signature := op.properties.get("function_type"), FunctionType):
        yield from (*signature.inputs, *signature.outputs)


def _is_user_type(type: Attribute) -> bool:
    memref = match_memref(type)
    return is_user_name(type.name) if memref is None else _is_user_type(memref.element_type)


def _can_carry_user_ops(module: ModuleOp) -> bool:
    """Return whether `module` has ops of the user's, and the optimiser can take it as it is."""
    user_ops = list(filter(is_user_op, module.walk()))
    if not user_ops or not all(map(is_user_computation, user_ops)):
        return False
    try:
        ModuleSummary.from_module(module)
    except UnsupportedError:
        return False
    return not any(_is_user_type(type) for op in module.walk() for type in _walk_types(op))


def _describe_symbols(module: ModuleOp, names: set[str | None]) -> object:
    """Return the type of each function in `names`, and each reference to a symbol in `names`."""
    functions = (op for op in module.ops if isinstance(op, func.FuncOp))
    types = {(op.sym_name.data, op.function_type, op.sym_visibility) for op in functions}
    return {row for row in types if row[0] in names} | {
        (get_symbol_name(op), name)
        for op in module.ops
        for name in collect_referenced_names(op) & names
    }


def _is_local_lowering(module: ModuleOp, lowered: ModuleOp) -> bool:
    """Return whether `lowered` has none of the user's ops, and uses the symbols of `module` alike.

    The optimiser may drop, or compile separately, a symbol to which nothing refers yet.
    """
    names = set(map(get_symbol_name, module.ops))
    is_lowered = not any(map(is_user_op, lowered.walk()))
    return is_lowered and _describe_symbols(lowered, names) == _describe_symbols(module, names)


def _collect_source_files(classes: set[type]) -> Iterator[Path]:
    """Yield the Python files of the top-level packages that define `classes` and their bases."""
    names = {base.__module__.partition(".")[0] for cls in classes for base in cls.__mro__}
    # The cache key covers these already.
    for name in sorted(names - {"xdsl", "vdialects", *sys.stdlib_module_names}):
        package = sys.modules.get(name)
        for directory in getattr(package, "__path__", ()):
            yield from sorted(Path(directory).rglob("*.py"))
        yield from map(Path, filter(None, [getattr(package, "__file__", None)]))


def _compute_digest(passes: Sequence[ModulePass], module: ModuleOp, lowered: ModuleOp) -> str:
    """Hash what `passes` make of `module`, and the files that decide what they make of vectors."""
    digest = hashlib.sha256(serialize_module(lowered).encode(errors="surrogatepass"))
    options = (x for p in passes for values in p.spec().parameters.values() for x in values)
    named_files = [Path(option) for option in options if isinstance(option, str)]
    classes: set[type] = {type(item) for item in (*passes, *module.walk())}
    for path in filter(os.path.isfile, (*_collect_source_files(classes), *named_files)):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def apply_early_passes(
    pipeline: str, module: ModuleOp, machine: Machine, *, can_defer: bool
) -> DeferredPasses | None:
    """Apply the passes of `pipeline` that must precede the optimiser, and return the others."""
    passes = parse_passes(pipeline)
    for index, module_pass in enumerate(passes):
        if can_defer and _can_carry_user_ops(module):
            apply_passes(remaining := passes[index:], lowered := module.clone(), machine)
            if _is_local_lowering(module, lowered):
                return DeferredPasses(pipeline, index, _compute_digest(remaining, module, lowered))
        apply_passes([module_pass], module, machine)
    return None
