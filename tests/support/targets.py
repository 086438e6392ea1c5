"""Compiles a module for the machine that it names."""

from vdialects.patterns.machine import Machine
from vdialects.tools.targets import get_target


def lower_for_target(module):
    """Lower `module` in place, and return its target."""
    target = get_target(Machine.from_op(module))
    target.lower_module(module)
    return target


def emit_assembly(module):
    return lower_for_target(module).emit_assembly(module)


def emit_object(module):
    return lower_for_target(module).emit_object(module)
