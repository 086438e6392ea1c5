"""Runs a compiled function repeatedly, for its outputs and its minimum time."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..runtime.function import Array, Function
from .argument_generation import copy_with_layout

_TIMING_SECONDS = 0.5
_MAX_RUN_COUNT = 1000


class TimedRun:
    """Runs a function on copies of `arguments`, and records its outputs and its minimum time."""

    def __init__(self, function: Function, arguments: Sequence[Any], *, timed: bool) -> None:
        specs, results = function.signature.arguments, function.signature.results
        copies = list(map(copy_with_layout, arguments, specs, strict=True))
        written_indices = [index for index, spec in enumerate(specs) if spec.is_written]
        self.seconds, self.run_count = math.inf, 0
        self.outputs: dict[str, Array] = {}
        deadline = time.perf_counter() + _TIMING_SECONDS
        while not self.run_count or (
            timed and self.run_count < _MAX_RUN_COUNT and time.perf_counter() < deadline
        ):
            for index in written_indices:
                copies[index][...] = arguments[index]
            start = time.perf_counter()
            returned = function(*copies)
            self.seconds = min(self.seconds, time.perf_counter() - start)
            self.run_count += 1
            # Record the outputs of the first run, because globals may keep state between runs.
            if self.run_count == 1:
                self.outputs = {specs[k].name: copies[k].copy() for k in written_indices}
                values: Any = [returned] if len(results) == 1 else returned or []
                for spec, value in zip(results, values, strict=True):
                    self.outputs[spec.name] = np.asarray(value, spec.dtype)


def format_duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:#.3g}".removesuffix(".") + f" {unit}"
