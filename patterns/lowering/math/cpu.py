"""Lowers the functions of the `amdgpu_lib` function table that are not elementary, for a CPU.

Fast-math flags are omitted, because LLVM would then use estimates for some vector widths only.
"""

from collections.abc import Sequence

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import f16, f32, f64

from vdialects.amdgpu_lib.functions import EXACT_BOUND, LibraryFunction
from vdialects.upstream.arith import RemfOp
from vdialects.upstream.types import get_element_bit_width

from ...llvm_builder.lanes import Lanes

INTRINSICS = {
    **{
        name: name
        for name in ["ceil", "copysign", "fabs", "floor", "fma", "ldexp", "round", "sqrt", "trunc"]
    },
    "rint": "roundeven",
    "mad": "fma",
}


def build_optimization_barrier(x: Lanes) -> Lanes:
    """Return `x` behind a fence, so that LLVM does not combine it with its user."""
    return x.call_intrinsic("arithmetic.fence")


def _build_f16_fma(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """Build an f16 FMA in f64, without LLVM's f64 to f16 call, which few C libraries have.

    Adding and subtracting a number whose ULP is that of the result performs the same rounding.
    """
    exact = x.convert_to(f64) * y.convert_to(f64) + z.convert_to(f64)
    binade = (exact.bitcast_to_int() & 0x7FF << 52).apply_op(arith.BitcastOp, element=f64)
    shift = binade.apply_op(arith.MaxnumfOp, 2.0**-14).apply_op(arith.MinnumfOp, 2.0**16) * (
        3 * 2.0**41
    )
    return build_optimization_barrier(
        (exact + shift - shift).copy_sign_from(exact).convert_to(f32)
    ).convert_to(f16)


def _expand_function(name: str, x: Lanes, *rest: Lanes) -> Lanes:
    """Build the function `name` from arithmetic and intrinsics."""
    match name:
        case "recip":
            return 1.0 / x
        case "divide":
            return x.apply_op(arith.DivfOp, *rest)
        case "fmod":
            return x.apply_op(RemfOp, *rest)
        case "fmax" | "fmin":
            return x.apply_op(arith.MaxnumfOp if name == "fmax" else arith.MinnumfOp, *rest)
        case "fdim":
            return (x - rest[0]).replace_where(x.compare_with("ole", rest[0]), 0.0)
        case "rsqrt":
            return 1.0 / x.apply_op(math.SqrtOp)
        case "fma" | "mad" if x.element_type == f16:
            return _build_f16_fma(x, *rest)
        case "ldexp" if x.element_type == f16:  # With AVX-512, LLVM 22 miscompiles it on vectors.
            return build_optimization_barrier(
                x.convert_to(f32).call_intrinsic(name, *rest)
            ).convert_to(f16)
        case _:
            return x.call_intrinsic(INTRINSICS[name], *rest)


def lower_math_function(function: LibraryFunction, operands: Sequence[Lanes]) -> list[Lanes]:
    """Build the result of `function`. Types narrower than f32 use f32, unless it is exact."""
    element = operands[0].element_type
    if get_element_bit_width(element) < 32 and function.wide_bound != EXACT_BOUND:
        operands = [operand.convert_to(f32) for operand in operands]
    return [_expand_function(function.name, *operands).convert_to(element)]
