"""Tunes one function: compiles its candidates, times them, and returns the winner."""

import os
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from vdialects.errors import InputError, RunError, format_single_line

from ...patterns.internal_errors import InternalError, is_strict
from ..frontend import serialize_module
from ..progress import show_progress
from ..runtime.compiled_module import CompiledModule
from ..runtime.signature import Signature
from ..workers import Worker, WorkerError, run_tasks
from .argument_copies import ArgumentSnapshot
from .candidates import Candidate, TunedSource, apply_plans, combine_plans, compile_candidate
from .request import TuningRequest, TuningResult
from .selection import MIN_GAIN, Selection
from .trials import Trial, TrialRunner

BUDGET_SECONDS = 14.0
_BUDGET_CALLS = 12
"""A function that takes seconds gets the time of this many calls instead."""
_ENUMERATION_FRACTION, _COMPILATION_FRACTION = 0.3, 0.5
"""The fractions of the budget after which no further search, and no further compile, starts."""
_RESERVED_FRACTION = 0.15
"""Compiling and timing each get this fraction, however long the steps before them took."""
_TIMEOUT_RATIO, _TIMEOUT_MARGIN_SECONDS = 1.25, 0.25
"""A trial is killed at this multiple of the fastest time, plus its overhead and this margin."""
_CONFIRMATION_CALLS = 3
_FILL_PATTERN = 0xA5

read_clock = time.monotonic


def _print_message(text: str) -> None:
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


class _Tuner:
    def __init__(self, name: str, source: TunedSource, worker: Worker, start: float) -> None:
        self.name, self.source, self.worker = name, source, worker
        self.start, self.budget = start, BUDGET_SECONDS
        self.is_exact = source.is_exact()
        self.errors: list[str] = []

    def get_remaining_seconds(self, fraction: float = 1) -> float:
        return self.start + fraction * self.budget - read_clock()

    def reserve_time(self, fraction: float) -> None:
        """Move the deadlines, if too little time is left before the one at `fraction`."""
        self.start += max(
            0, _RESERVED_FRACTION * self.budget - self.get_remaining_seconds(fraction)
        )

    @contextmanager
    def show_step(self, step: str) -> Generator[None]:
        """Show `step` in a terminal's status line, or else print it, as for a notebook."""
        if not os.isatty(2):
            _print_message(f"tuning @{self.name}: {step}")
        with show_progress(f"tuning @{self.name}: {step}"):
            yield

    def run_default(self, compiled: CompiledModule, fill_pattern: int = 0) -> Trial:
        if isinstance(trial := self.worker.call(compiled, self.is_exact, fill_pattern), RunError):
            raise trial
        return trial

    def report_mismatch(self, candidate: Candidate) -> None:
        cause = f"the plan '{candidate.describe_plans()}' changed the outputs of @{self.name}"
        if is_strict():
            raise InternalError(cause)
        self.errors.append(
            f"@{self.name}: dropped a plan: {cause}. Unless they depend on uninitialised memory "
            "or on the payload of a NaN, please report this bug, with the input"
        )

    def start_selection(self, default: Candidate) -> Selection[Candidate]:
        """Run `default`, which sets the budget, and the outputs that the challengers must give."""
        self.worker.start()
        before = read_clock()
        first = self.run_default(default.compiled)
        overhead = _TIMEOUT_MARGIN_SECONDS + max(0, read_clock() - before - first.seconds)
        self.budget = max(BUDGET_SECONDS, _BUDGET_CALLS * first.seconds)

        def measure(candidate: Candidate) -> float | None:
            needs_checksum = self.is_exact and not selection.samples[candidate]
            timeout = overhead + _TIMEOUT_RATIO * selection.get_seconds(selection.get_fastest())
            timeout += first.seconds * (candidate is default)
            try:
                trial = self.worker.call(candidate.compiled, needs_checksum, timeout=timeout)
            except TimeoutError, WorkerError:
                return None
            if isinstance(trial, RunError):
                return None  # The memory for its local arrays was refused.
            if needs_checksum and trial.checksum != first.checksum:
                if self.run_default(default.compiled, _FILL_PATTERN).checksum == first.checksum:
                    return self.report_mismatch(candidate)
                self.is_exact = False  # The outputs include uninitialised memory.
            return trial.seconds

        selection = Selection(default, first.seconds, measure, self.get_remaining_seconds)
        return selection

    def compile_challengers(
        self, tasks: Sequence[Callable[[], Candidate | None]], call_seconds: float
    ) -> list[Candidate | None]:
        """Run the first of `tasks`: as many as can be compiled, and then timed, in the budget."""
        self.reserve_time(_COMPILATION_FRACTION)
        started_counts = count(1)

        def can_start_task() -> bool:
            required_seconds = (next(started_counts) + _CONFIRMATION_CALLS) * call_seconds
            is_affordable = self.get_remaining_seconds() > required_seconds
            return is_affordable and self.get_remaining_seconds(_COMPILATION_FRACTION) > 0

        return run_tasks(tasks, can_start_task)

    def compile_combination(self, selection: Selection[Candidate]) -> list[Candidate]:
        """Compile the fastest plan of each scop together, if several scops have gained."""
        limit = selection.get_seconds(selection.default) / (1 + MIN_GAIN)
        ranked = sorted(selection.samples, key=selection.get_seconds)
        improvements = [c.plans for c in ranked if selection.get_seconds(c) < limit]
        plans = combine_plans(selection.default.plans, improvements)
        if not improvements or plans in improvements:
            return []
        trial_seconds = selection.get_seconds(selection.default) + 2 * selection.get_seconds(
            ranked[0]
        )
        if self.get_remaining_seconds() < ranked[0].compile_seconds + trial_seconds:
            return []
        candidate = compile_candidate(self.source.request, self.source.text, plans)
        return [candidate] if candidate else []

    def tune_function(self, compiled: CompiledModule) -> TuningResult:
        source = self.source
        compile_plans = partial(compile_candidate, source.request, source.text)
        with self.show_step("listing plans"):
            module, remarks = apply_plans(source.text, source.default_plans)
            default = Candidate(source.default_plans, serialize_module(module), remarks, compiled)
            if source.has_unrelated_declarations:  # The worker could not link `compiled`.
                default = compile_plans(default.plans) or default
            selection = self.start_selection(default)
            challengers = source.list_challengers(
                module, lambda: self.get_remaining_seconds(_ENUMERATION_FRACTION) > 0
            )
        with self.show_step(f"compiling up to {len(challengers)} plans"):
            tasks = [partial(compile_plans, plans, default.text) for plans in challengers]
            results = self.compile_challengers(tasks, selection.get_seconds(default))
        candidates = {candidate.compiled.code: candidate for candidate in results if candidate}
        with self.show_step(f"timing {1 + len(candidates)} plans"):
            self.reserve_time(1)
            selection.screen_plans(candidates.values())
            selection.screen_plans(self.compile_combination(selection))
            selection.repeat_trials()
        winner = selection.choose_winner()
        prefix, suffix = f"@{self.name}: tuned:", f"({len(selection.samples)} timed)"
        if winner is default:
            summary = f"{prefix} no other plan was faster {suffix}"
            return TuningResult((summary, *self.errors), default.text, None, not self.errors)
        gain = selection.get_seconds(default) / selection.get_seconds(winner)
        summary = (
            f"{prefix} '{winner.describe_plans()}' is {gain:.2f}x as fast as the default {suffix}"
        )
        remarks = (summary, *winner.remarks, *self.errors)
        return TuningResult(remarks, winner.text, winner.compiled, not self.errors)


def _tune_or_decline(
    request: TuningRequest, signature: Signature, compiled: CompiledModule, arguments: Sequence[Any]
) -> TuningResult:
    start, name, is_reproducible = read_clock(), signature.name, False
    try:
        source = TunedSource(request, name)
        if (reason := source.find_obstacle()) is None:
            with Worker(TrialRunner(name, ArgumentSnapshot(signature, arguments))) as worker:
                return _Tuner(name, source, worker, start).tune_function(compiled)
        is_reproducible = True
    except RunError:
        raise
    except WorkerError:
        reason = "the process that runs it on copies of its arguments crashed, or could not start"
    except InputError as error:  # The text of a module may exceed a limit of the parser.
        reason = str(error)
    except Exception as error:
        if is_strict():
            raise
        reason = f"internal error ({format_single_line(repr(error))}). Please report this bug"
    return TuningResult((f"@{name}: not tuned: {reason}",), is_reproducible=is_reproducible)


def tune_function(
    request: TuningRequest, signature: Signature, compiled: CompiledModule, arguments: Sequence[Any]
) -> TuningResult:
    """Tune the function of `compiled` that has `signature`, and print the outcome to stderr.

    `arguments` are left unchanged. A `RunError` of the default plan on their copies is raised.
    """
    result = _tune_or_decline(request, signature, compiled, arguments)
    _print_message(result.remarks[0])
    return result
