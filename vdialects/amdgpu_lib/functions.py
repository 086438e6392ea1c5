"""The table of library functions, from which the ops, symbols and lowerings are derived."""

from dataclasses import dataclass
from math import inf

from xdsl.dialects.builtin import f16, f32
from xdsl.ir import Attribute

EXACT_BOUND = 0.5
"""The error bound of a correctly rounded function, in ULP."""
MATH_BOUND = 4.0
"""The error bound of every `math` op that is not correctly rounded, in ULP."""

STANDARD, NATIVE, HALF, MATH = "", "native_", "half_", "math."
"""The forms of a function. The first three are OpenCL's prefixes."""

# Columns: the ULP bound for f32 and f64, the ULP bound for f16, and the function names.
_BOUNDS = (
    (
        EXACT_BOUND,
        EXACT_BOUND,
        "ceil copysign fabs fdim floor fma fmax fmin fmod ldexp rint round trunc",
    ),
    (EXACT_BOUND, EXACT_BOUND, "divide mad recip sqrt"),
    (2, 1, "rsqrt"),
    (2, 2, "cbrt log1p"),
    (3, 2, "exp exp10 exp2 expm1 log log10 log2"),
    (4, 2, "acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi"),
    (5, 2, "acospi asinpi atan atanh atanpi tan tanh"),
    (6, 2, "atan2 atan2pi tanpi"),
    (16, 4, "erf erfc pow pown powr rootn tgamma"),
)
_F32_BOUNDS = {"sqrt": 3.0, "divide": 2.5, "recip": 2.5}
_HALF_BOUND = 8192.0
_OPERAND_KINDS = {
    "ff": "atan2 atan2pi copysign divide fdim fmax fmin fmod hypot pow powr",
    "fi": "ldexp pown rootn",
    "fff": "fma mad",
}
_PREFIXED_FUNCTIONS = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan"
_MATH_FUNCTIONS = (
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs floor fma log log10 log1p log2 pow pown rint round rsqrt sin sincos sinh sqrt tan tanh "
    "trunc"
)
_MATH_NAMES = {"fabs": "absf", "pow": "powf", "pown": "fpowi", "rint": "roundeven"}


@dataclass(frozen=True)
class LibraryFunction:
    """Describes one library function in one form: standard, `native_`, `half_` or `math`."""

    name: str
    """OpenCL's name, without a prefix."""
    form: str
    operands: str
    """An `f` for each float operand and an `i` for each integer."""
    wide_bound: float
    f16_bound: float

    @property
    def op_name(self) -> str:
        if self.form == MATH:
            return MATH + _MATH_NAMES.get(self.name, self.name)
        return f"amdgpu_lib.{self.form}{self.name}"

    @property
    def results(self) -> tuple[str, ...]:
        """Return the name of the function that computes each result."""
        return ("sin", "cos") if self.name == "sincos" else (self.name,)

    def get_ulp_bound(self, element_type: Attribute) -> float:
        """Return the maximum error, in ULP, that an implementation for `element_type` may have."""
        if self.form == MATH:
            return EXACT_BOUND if self.wide_bound == EXACT_BOUND else MATH_BOUND
        if self.form != STANDARD:
            return inf if self.form == NATIVE else _HALF_BOUND
        if element_type == f16:
            return self.f16_bound
        return (
            _F32_BOUNDS.get(self.name, self.wide_bound) if element_type == f32 else self.wide_bound
        )


def _get_forms(name: str) -> list[str]:
    return (
        [STANDARD]
        + [NATIVE, HALF] * (name in _PREFIXED_FUNCTIONS.split())
        + [MATH] * (name in _MATH_FUNCTIONS.split())
    )


def _get_operand_kinds(name: str) -> str:
    return next((kinds for kinds, names in _OPERAND_KINDS.items() if name in names.split()), "f")


FUNCTION_TABLE: dict[tuple[str, str], LibraryFunction] = {
    (form, name): LibraryFunction(name, form, _get_operand_kinds(name), wide_bound, f16_bound)
    for wide_bound, f16_bound, names in _BOUNDS
    for name in names.split()
    for form in _get_forms(name)
}
"""The library functions, keyed by form and name."""

FUNCTIONS_BY_OP_NAME = {function.op_name: function for function in FUNCTION_TABLE.values()}
"""The library function that each `amdgpu_lib` and `math` op computes, keyed by op name."""
