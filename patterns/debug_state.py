"""Holds the active `debug_rules` blocks, which a cache hit reads without importing the engine."""

from contextvars import ContextVar
from typing import Any

DEBUGGERS = ContextVar[tuple[Any, ...]]("debuggers", default=())


def is_debugging_rules() -> bool:
    """Return whether rule options are active, so that a compile must run, and in this process."""
    return bool(DEBUGGERS.get())
