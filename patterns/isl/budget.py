"""Holds the isl context, and limits the operations and the CPU time of an analysis."""

import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import lru_cache
from typing import cast

from .. import isl
from .timeout import abort_on_timeout


class BudgetExceededError(Exception):
    """An analysis exceeded the budget that the message names."""


class TimeBudgetExceededError(BudgetExceededError):
    """The CPU time limit was exceeded. Unlike the operation quota, this is not deterministic."""


_CONTEXTS = [isl.Ctx()]
"""The last context is current. The others are kept alive, because a timer may still abort them."""
_CACHE_CLEARERS: list[Callable[[], None]] = []


def _is_quota_exhausted(context: isl.Ctx) -> bool:
    try:
        isl.Val.zero(context)
    except isl.Error:
        return True
    return False


@contextmanager
def limit_resources(max_operations: int, seconds: float | None) -> Generator[None]:
    """Limit isl to `max_operations` (deterministic) and `seconds` of CPU time. Wraps all uses."""
    with isl.LOCK:
        context, start = _CONTEXTS[-1], time.thread_time()
        context.reset_operations()
        context.set_max_operations(max_operations)
        try:
            with abort_on_timeout(context, seconds):
                yield
        except Exception:
            if context.aborted():
                raise TimeBudgetExceededError(f"the time budget of {seconds:g} s") from None
            if _is_quota_exhausted(context):
                raise BudgetExceededError("isl's quota of operations") from None
            raise
        finally:
            context.set_max_operations(0)
            if seconds is not None and time.thread_time() - start >= seconds:
                _CONTEXTS.append(isl.Ctx())
            # Cache hits cost no quota, so they would make one scop's result depend on another's.
            for clear_cache in _CACHE_CLEARERS:
                clear_cache()


def get_context() -> isl.Ctx:
    return _CONTEXTS[-1]


def cache_within_budget[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Cache the results of `function` until the current `limit_resources` ends."""
    cached = lru_cache(maxsize=8192)(function)
    _CACHE_CLEARERS.append(cached.cache_clear)
    return cast("Callable[Arguments, Result]", cached)
