"""Compiles a module and loads it into this process."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from io import StringIO
from pathlib import Path
from typing import Any, cast

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError, UnsupportedError, VdError
from vdialects.upstream.printer import VdPrinter

from ..patterns.device import CPU, DEVICES, set_device
from ..patterns.machine import Machine
from .files import read_program
from .frontend import load_module, read_text, serialize_module
from .garbage_collection import defer_collections
from .host import choose_runnable_machine
from .host_detection import require_runnable
from .interrupts import guard_interrupts
from .runtime.cache import CacheEntry, get_cache_directory
from .runtime.compiled_module import CompiledModule, SplitModule
from .runtime.function import Function, load_functions
from .tuning.function import TunedFunction
from .tuning.request import TuningRequest, TuningResult

_MIN_COLLECTED_BYTES = 32 << 20

# xDSL loads dialects on first use and isl shares one context; neither is thread-safe. Acquire
# the lock before `fork`, so that the child inherits no partial compiler state or held locks.
# It must be acquired first, so no module that is imported later may register a fork lock.
_compiler_lock = threading.RLock()
os.register_at_fork(
    before=_compiler_lock.acquire,
    after_in_parent=_compiler_lock.release,
    after_in_child=_compiler_lock.release,
)


class UnknownFunctionError(VdError, KeyError, AttributeError):
    """Reports an unknown function name, as the error that `[]` or `getattr` callers expect."""

    def __str__(self) -> str:
        return self.args[0]


class _ProgramImage:
    """What a program and its functions pickle as. Those in one pickle share a loaded program."""

    def __init__(self, load: Callable[[], Program]) -> None:
        self._load = load

    def __reduce__(self) -> tuple[object, ...]:
        return _ProgramImage, (self._load,)

    @cached_property
    def _program(self) -> Program:
        with guard_interrupts():
            return self._load()

    def load_program(self) -> Program:
        return self._program

    def load_function(self, name: str) -> Function:
        return self._program[name]


class Program:
    """The public functions of a compiled module, as attributes and by name."""

    def __init__(self, compiled: CompiledModule | SplitModule) -> None:
        require_runnable(compiled.machine)  # A pickle may come from another machine.
        self._compiled = compiled
        loaded = {k: f for part in compiled.parts for k, f in self._load_part(part).items()}
        self._functions = {s.name: loaded[s.name] for s in compiled.signatures}
        # The image does not refer to this program, which is thus unloaded without a collection.
        self._image = _ProgramImage(self._create_loader())
        for name, function in self._functions.items():
            function.reduction = _ProgramImage.load_function, (self._image, name)
        vars(self).update({k: f for k, f in self._functions.items() if not k.startswith("_")})

    def _load_part(self, part: CompiledModule) -> Mapping[str, Function]:
        return load_functions(part)

    def _create_loader(self) -> Callable[[], Program]:
        return partial(Program, self._compiled)

    def __getitem__(self, name: str) -> Function:
        if name in self._compiled.uncallable_errors:
            raise UnsupportedError(self._compiled.uncallable_errors[name])
        if name not in self._functions:
            public_names = ", ".join(f"@{public_names}" for public_names in self) or "none"
            raise UnknownFunctionError(f"no public function @{name}; the module has {public_names}")
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __reduce__(self) -> tuple[object, ...]:
        return _ProgramImage.load_program, (self._image,)

    def __copy__(self) -> Program:
        """Load the program again. Through `__reduce__`, all copies would share their globals."""
        return _ProgramImage(self._create_loader()).load_program()

    @property
    def remarks(self) -> tuple[str, ...]:
        """Return, for each loop, the applied transformations or the reason for none."""
        return self._compiled.remarks


class TunedProgram(Program):
    """A program whose functions are each tuned by their first call."""

    def __init__(
        self,
        compiled: CompiledModule | SplitModule,
        request: TuningRequest,
        results: Mapping[str, TuningResult] = {},
    ) -> None:
        self._request, self._tuned_functions = request, dict[str, TunedFunction]()
        self._results: dict[str, TuningResult] = {}
        super().__init__(compiled)
        for name, result in results.items():
            self._tuned_functions[name].adopt_result(result)

    def _load_part(self, part: CompiledModule) -> Mapping[str, Function]:
        functions = {
            name: TunedFunction(function, part, self._request, self._results, _compiler_lock)
            for name, function in load_functions(part).items()
        }
        self._tuned_functions |= functions
        return functions

    def _collect_results(self) -> dict[str, TuningResult]:
        return {name: self._results[name] for name in self if name in self._results}

    def _create_loader(self) -> Callable[[], Program]:
        return partial(TunedProgram, self._compiled, self._request, self._results)

    @property
    def remarks(self) -> tuple[str, ...]:
        """Return the remarks of the compile, and then those of each tuning so far."""
        results = self._collect_results().values()
        return (*super().remarks, *(remark for result in results for remark in result.remarks))

    def build_tuned_module(self) -> ModuleOp:
        """Return the source, with the winning schedules of the functions that are tuned so far."""
        with guard_interrupts(), _compiler_lock, defer_collections():
            from .tuning.candidates import merge_schedules

            results = self._collect_results().items()
            texts = {name: result.text for name, result in results if result.text}
            return merge_schedules(self._request, texts)

    def format_tuned_ir(self) -> str:
        """Return that module as MLIR text, which compiles to the winners without tuning."""
        with _compiler_lock, defer_collections():
            VdPrinter(stream := StringIO()).print_op(self.build_tuned_module())
        return stream.getvalue() + "\n"


def _compile_or_read_cache(
    source: str | ModuleOp, name: str, machine: Machine, device: str, options: Mapping[str, Any]
) -> CompiledModule | SplitModule:
    cache_entry = None
    if cache_directory := get_cache_directory():
        text = source if isinstance(source, str) else serialize_module(source)
        if text is source or "dense_resource<" not in text:  # The text omits a resource's data.
            cache_entry = CacheEntry(
                cache_directory, (text, name, machine, device, *options.values())
            )
            if (cached := cache_entry.read_object()) is not None:
                return cached
    with _compiler_lock, defer_collections():
        # A third of the import time, which a cache hit avoids.
        from .targets.parallel import compile_for_python

        set_device(module := load_module(source, name), device)
        compiled = compile_for_python(machine, module, **options)
    if cache_entry and compiled.is_reproducible:
        cache_entry.write_object(compiled)
    return compiled


def _release_source_data(compiled: CompiledModule | SplitModule) -> None:
    """Collect the IR of a large model, so that loading frees each constant that it copies."""
    sizes = (len(item.data) for part in compiled.parts for item in part.global_data)
    if sum(sizes) >= _MIN_COLLECTED_BYTES:
        gc.collect()


def compile_module(
    source: str | Path | ModuleOp,
    optimize: bool = True,
    fast_math: bool = False,
    threads: int | None = None,
    cpu: str | None = None,
    checked: bool = True,
    tune: bool = False,
    passes: str | None = None,
    device: str = CPU,
) -> Program:
    """Compile MLIR text, a file or a module (which is left unchanged) for this machine.

    `threads` defaults to the cores that the process may use, capped by `OMP_NUM_THREADS`. `cpu`
    names an older CPU to generate code for, such as `haswell`. `checked=False` drops the checks
    of subscripts, divisors and steps that run inside the code. With `tune=True`, the first call
    of a function times several plans, and keeps the fastest. `passes` is a pipeline, spelled as
    for `xdsl-opt -p`, that lowers the ops of other dialects. With the `device` `"cuda"` or
    `"opencl"`, the parallel nests run on a GPU. Programs are cached on disk.
    """
    machine, name = choose_runnable_machine(cpu, threads), "<source>"
    if isinstance(source, Path):
        source, name = read_program(source)
    elif isinstance(source, str):
        source = read_text(source, name)
    elif not isinstance(cast(object, source), ModuleOp):
        raise InputError(f"source must be text, a Path or a ModuleOp, got {type(source).__name__}")
    options: dict[str, Any] = {
        "optimize": bool(optimize),
        "fast_math": bool(fast_math),
        "checked": bool(checked),
    }
    if device not in DEVICES:
        raise InputError(f"device must be one of {', '.join(map(repr, DEVICES))}, got {device!r}")
    if tune and not optimize:
        raise InputError("tune=True chooses between optimised plans, so it needs optimize=True")
    if not isinstance(cast(object, passes), str | None):
        raise InputError(f"passes must be text, as for xdsl-opt -p, got {type(passes).__name__}")
    with guard_interrupts():
        if passes:
            with _compiler_lock, defer_collections():
                from .targets.user_passes import apply_early_passes

                # The cache key is their output, so an edit of theirs cannot hit a stale entry.
                source = load_module(source, name)
                options["passes"] = apply_early_passes(passes, source, machine, can_defer=optimize)
        if not tune:
            compiled = _compile_or_read_cache(source, name, machine, device, options)
            del source
            _release_source_data(compiled)
            return Program(compiled)
        text = source if isinstance(source, str) else serialize_module(source)
        request = TuningRequest(
            text, name, machine, bool(fast_math), bool(checked), options.get("passes"), device
        )
        return TunedProgram(_compile_or_read_cache(source, name, machine, device, options), request)
