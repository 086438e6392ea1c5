"""The user-facing exceptions, and the formatting of their source locations."""

from typing import Self

from xdsl.dialects.builtin import ArrayAttr, FileLineColLoc, StringAttr
from xdsl.ir import Attribute, Operation, ParametrizedAttribute
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.hints import isa


class VdError(DiagnosticException):
    """Reports an error that the user can correct. The message gives the location and the cause."""

    @classmethod
    def from_op(cls, op: Operation, message: str) -> Self:
        """Create an error whose `message` is prefixed with the location and name of `op`."""
        return cls(f"{format_location(op)}: {op.name}: {message}")


class InputError(VdError):
    """The program cannot be parsed, or does not verify."""


class UnsupportedError(VdError):
    """The program is valid, but uses an op, type or attribute that cannot be compiled."""


class ArgumentError(VdError):
    """The arguments of a call do not match the function's signature."""


class RunError(VdError):
    """Compiled code aborted, because an assertion or an allocation failed."""


def format_single_line(message: object, max_length: int = 400) -> str:
    """Return `message` on one line, elided to `max_length`, with unprintable characters escaped."""
    text = " ".join(str(message).split())
    text = text if len(text) <= max_length else f"{text[: max_length - 100]} ... {text[-95:]}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def find_file_location(location: Attribute) -> FileLineColLoc | None:
    """Return the first `FileLineColLoc` in a named, fused or call-site `location`, or None."""
    worklist, visited = [location], set[int]()
    while worklist:
        if isinstance(attribute := worklist.pop(), FileLineColLoc):
            return attribute
        if id(attribute) not in visited:
            visited.add(id(attribute))
            children = attribute.parameters if isinstance(attribute, ParametrizedAttribute) else ()
            worklist += reversed(attribute.data if isa(attribute, ArrayAttr) else children)
    return None


def format_location(op: Operation) -> str:
    """Return `file:line:column` for `op`, or without one the name of its outermost symbol."""
    if (location := find_file_location(op.location)) is not None:
        return f"{location.filename.data}:{location.line.data}:{location.column.data}"
    outermost = "module"
    ancestor: Operation | None = op
    while ancestor is not None:
        name = ancestor.properties.get("sym_name")
        if isinstance(name, StringAttr) and ancestor.name != "builtin.module":
            outermost = f"@{name.data}"
        ancestor = ancestor.parent_op()
    return outermost
