"""Run-time checks that keep compiled code in bounds and prevent it from crashing the process."""

from xdsl.ir import Operation

CHECKED = "vd.checked"
"""A unit attribute on a module: `polly-codegen` and `vd-lower-to-llvm` then add the checks."""
IN_BOUNDS = "vd.in_bounds"
"""A Boolean on an array's definition in generated loops: whether its scop tested all accesses.

On a load or a store, it says that a test before the enclosing nest covers that access.
"""


def is_checked(op: Operation) -> bool:
    """Return whether the module that contains `op` requests run-time checks."""
    root = op.get_toplevel_object()
    return isinstance(root, Operation) and CHECKED in root.attributes
