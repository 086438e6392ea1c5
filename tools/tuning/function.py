"""A function whose first call tunes it. A cache hit here imports no part of the compiler."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from vdialects.errors import RunError

from ...patterns.device import CUDA
from ..garbage_collection import defer_collections
from ..interrupts import guard_interrupts
from ..runtime.cache import CacheEntry, get_cache_directory
from ..runtime.compiled_module import CompiledModule
from ..runtime.dlpack import is_on_cuda_device
from ..runtime.function import Array, Function, load_functions
from ..runtime.signature import Signature, ValueSpec
from .request import TuningRequest, TuningResult


def _classify_sizes(signature: Signature, arguments: Sequence[Any]) -> list[int]:
    """Return the bit length of each extent, and of each integer that bounds an access."""
    pairs = zip(signature.arguments, arguments, strict=True)
    extents = [n for spec, value in pairs if spec.kind == "array" for n in value.shape]
    integers = [arguments[index] for index, axis in signature.bounds.sizes if axis is None]
    return [int(size).bit_length() for size in (*extents, *integers)]


class TunedFunction(Function):
    """Runs `default`, a function of `compiled`, until a winner replaces it."""

    def __init__(
        self,
        default: Function,
        compiled: CompiledModule,
        request: TuningRequest,
        results: dict[str, TuningResult],
        compiler_lock: AbstractContextManager[object],
    ) -> None:
        super().__init__(default.signature, default.address, default._entry, default)
        self._compiled, self._request, self._compiler_lock = compiled, request, compiler_lock
        self._results = results  # Those of the program, by name.
        self._winner = default
        self.result: TuningResult | None = None

    def _view_array(self, value: Any, spec: ValueSpec) -> Array:
        """The trials run in another process, so they need a host copy of a device array."""
        if self._compiled.device != CUDA or not is_on_cuda_device(value):
            return super()._view_array(value, spec)
        try:
            return np.array(np.from_dlpack(value, device="cpu"))
        except Exception as error:  # Each library raises its own.
            hint = "call the function's tune() on NumPy arrays first"
            raise TypeError(f"cannot be copied to the host for tuning ({error}); {hint}") from None

    def adopt_result(self, result: TuningResult) -> None:
        if result.compiled is not None:
            self._winner = load_functions(result.compiled)[self.signature.name]
            self.address = self._winner.address
        self.result = self._results[self.signature.name] = result

    def _find_result(self, request: TuningRequest, arguments: Sequence[Any]) -> TuningResult:
        cache_entry = None
        if cache_directory := get_cache_directory():
            sizes = _classify_sizes(self.signature, arguments)
            cache_entry = CacheEntry(cache_directory, (request, self.signature.name, sizes))
            if (cached := cache_entry.read_object()) is not None:
                return cached
        from .tuner import tune_function

        result = tune_function(request, self.signature, self._compiled, arguments)
        if cache_entry and result.is_reproducible:
            cache_entry.write_object(result)
        return result

    def tune(self, *arguments: Any) -> tuple[str, ...]:
        """Tune on copies of `arguments`, unless that is done, and return the remarks of that."""
        self.pack_arguments(views := self.view_arguments(arguments))
        request = replace(self._request, has_device_arrays=any(map(is_on_cuda_device, arguments)))
        with guard_interrupts(), self._compiler_lock, defer_collections():
            if (result := self.result) is None:
                self.adopt_result(result := self._find_result(request, views))
        return result.remarks

    def __call__(self, *arguments: Any) -> Any:
        if self.result is None:
            # The call below fails too, and leaves the arrays as a failed call does.
            with suppress(RunError):
                self.tune(*arguments)
        return self._winner(*arguments)
