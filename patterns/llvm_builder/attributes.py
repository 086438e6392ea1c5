"""Reads and sets the attributes of LLVM functions, calls and memory accesses."""

from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Operation

from ..attributes import read_attribute


def is_simple_access(op: Operation) -> bool:
    """Return whether the load or store `op` is neither volatile nor atomic."""
    return op.get_attr_or_prop("volatile_") is None and not get_attribute_value(op, "ordering")


def get_attribute_value(op: Operation, name: str) -> Any:
    """Return property or attribute `name` of `op`. xDSL parses unknown properties as attributes."""
    return read_attribute(op.get_attr_or_prop(name))


def has_attribute(op: Operation, name: str) -> bool:
    """Return whether function or call `op` has the LLVM attribute `name`, such as `nobuiltin`."""
    return name in op.attributes or StringAttr(name) in (
        get_attribute_value(op, "passthrough") or ()
    )


def add_attribute(function: llvm.FuncOp, name: str) -> None:
    if not has_attribute(function, name):
        function.passthrough = ArrayAttr([*(function.passthrough or ()), StringAttr(name)])
