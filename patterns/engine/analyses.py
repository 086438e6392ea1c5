"""Lets the guards of one driver run share analyses, so that each value is analysed once."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_ANALYSES = ContextVar[dict[object, Any] | None]("analyses", default=None)


@contextmanager
def share_analyses() -> Generator[None]:
    token = _ANALYSES.set({})
    try:
        yield
    finally:
        _ANALYSES.reset(token)


def get_analysis[Analysis](create: Callable[[], Analysis]) -> Analysis:
    """Return the result of `create()`, which is called once for each run of the driver.

    It is not invalidated: a rule replaces a value by an equal one, so facts about values hold on.
    """
    if (analyses := _ANALYSES.get()) is None:
        return create()
    if create not in analyses:
        analyses[create] = create()
    return analyses[create]
