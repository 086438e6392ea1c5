"""Printers for the cases in which xDSL's output does not round-trip."""

from functools import cached_property

from xdsl.ir import Attribute, Operation
from xdsl.printer import Printer

from . import refine_nested_ops
from .dense.syntax import print_constant


class ExactPrinter(Printer):
    """Prints constants bit-exactly."""

    def print_attribute(self, attribute: Attribute) -> None:
        print_constant(self, attribute)


class BlobPrinter(ExactPrinter):
    """Adds the data of large constants to `blobs`, and prints references for a `ModuleText`."""

    @cached_property
    def blobs(self) -> dict[str, bytes]:
        return {}


class VdPrinter(ExactPrinter):
    """Also prints xDSL's ops in the syntax of their refined subclasses."""

    def print_op(self, op: Operation) -> None:
        if op.parent is None:
            refine_nested_ops(op)
        super().print_op(op)
