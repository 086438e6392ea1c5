"""Reports a bug in an optimisation as a remark, so that the code compiles without it."""

import os

from xdsl.ir import Operation

from vdialects.errors import format_single_line

from .remarks import add_remark

STRICT_VARIABLE = "VD_STRICT"
"""If this environment variable is 1, internal errors are raised. The tests set it."""


class InternalError(Exception):
    """An optimisation failed, or detected that its own result is invalid."""


def is_strict() -> bool:
    return os.environ.get(STRICT_VARIABLE) == "1"


def report_internal_error(op: Operation, outcome: str, stage: str, error: Exception) -> None:
    """Add a remark on `op` that asks for a bug report. In strict mode, raise instead."""
    cause = (
        f"{stage} failed with an internal error ({type(error).__name__}: "
        f"{format_single_line(error)})"
    )
    if is_strict():
        raise InternalError(cause) from error
    add_remark(op, f"{outcome}: {cause}. Please report this bug, with the input")
