"""The entry points of the installed commands, which run before any large import."""

import atexit
import gc
from collections.abc import Callable
from importlib import import_module

from .garbage_collection import defer_collections


def _create_entry_point(module: str) -> Callable[[], None]:
    def run_command() -> None:
        atexit.register(gc.freeze)  # A last collection would take a tenth of the run time.
        with defer_collections():
            import_module(f"{__package__}.commands.{module}").main()

    return run_command


opt, run, build, rules = map(_create_entry_point, ("opt", "run", "build", "rules"))
