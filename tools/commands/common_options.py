"""Options and error reporting that all commands share."""

import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from xdsl.utils.exceptions import DiagnosticException, ParseError

from ...patterns.device import CPU, DEVICES
from ..frontend import format_parse_error
from ..interrupts import guard_interrupts


@contextmanager
def report_errors() -> Generator[None]:
    """Exit with a one-line message and no traceback on an error that the user can correct."""
    try:
        with guard_interrupts():
            yield
    except ParseError as error:
        sys.exit(f"error: {format_parse_error(error)}")
    except DiagnosticException as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)  # The pipe is closed, so flushing would fail again.
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror}")
    except MemoryError as error:
        sys.exit(f"error: out of memory. {error}".strip())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def create_compiler_parser(name: str, description: str, threads: int | None) -> ArgumentParser:
    """Return a parser with the compiler options. `threads` is the default of `--threads`."""
    parser = ArgumentParser(name, description=description)
    add_argument = parser.add_argument
    add_argument(
        "file", type=lambda text: None if text == "-" else Path(text), help="MLIR; - reads stdin"
    )
    add_argument(
        "--fast-math", action="store_true", help="allow reassociation, fma and approximations"
    )
    add_argument("--threads", type=int, default=threads, help=f"default: {threads or 'all cores'}")
    add_argument("--cpu", help="generate code for this CPU, such as haswell; default: this machine")
    add_argument(
        "--device", choices=DEVICES, default=CPU, help="run the parallel nests there; default: cpu"
    )
    add_argument(
        "--passes", metavar="PIPELINE", help="lower your own ops with these, as for xdsl-opt -p"
    )
    add_argument("--remarks", action="store_true", help="print a remark for each loop")
    return parser
