"""The table of elementary functions, by their names in `amdgpu_lib`."""

from .functions import (
    exponential,
    hyperbolic,
    inverse_trigonometric,
    logarithm,
    power,
    roots,
    special,
    trigonometric,
)
from .tracing import Definition, Trace, trace_function
from .values import Format

# Each module has `FUNCTIONS`, and `APPROXIMATIONS` for those that are shorter under `afn`.
_MODULES = (
    exponential,
    hyperbolic,
    inverse_trigonometric,
    logarithm,
    power,
    roots,
    special,
    trigonometric,
)

APPROXIMATION_BOUND = 64.0
"""The error bound of an op with the flag `afn`, in ULP."""

COMMON_ARGUMENTS = {
    **dict.fromkeys(
        "acosh atan2 atan2pi cbrt hypot log log10 log2 pow pown powr rootn".split(), 1.0
    ),
    **dict.fromkeys(("atanh", "log1p"), 0.0),
}
"""A first argument that is not rare, for the functions whose rare ones include small numbers."""

FUNCTIONS: dict[str, Definition] = {k: f for m in _MODULES for k, f in m.FUNCTIONS.items()}
APPROXIMATIONS: dict[str, Definition] = {
    k: f for m in _MODULES for k, f in m.APPROXIMATIONS.items()
}


def get_trace(name: str, *formats: Format, is_approximate: bool = False) -> Trace:
    """Return the trace of the function `name` for arguments of `formats`."""
    definition = APPROXIMATIONS.get(name) if is_approximate else None
    return trace_function(definition or FUNCTIONS[name], *formats)
