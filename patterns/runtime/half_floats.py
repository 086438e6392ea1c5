"""Software f16 and bf16 conversions, for CPUs without conversion instructions.

LLVM calls compiler-rt functions on such CPUs. A Python process may lack them, so a module that uses
these types carries its own weak definitions.
"""

from xdsl.dialects.builtin import bf16, f16
from xdsl.ir import Attribute


def _format_f64_truncation(name: str, type: str, fraction_bits: int) -> str:
    """Return the source of `@name`, which rounds an f64 to the nearest `type`, ties to even.

    Adding a power of two whose ULP is the result's does the rounding, and leaves the significand in
    the low bits of the sum. A carry propagates into the exponent.
    """
    bias = (1 << 14 - fraction_bits) - 1
    infinity = 2 * bias + 1 << fraction_bits
    return f"""
func.func private @{name}(%x: f64) -> {type} {{
  %c48 = arith.constant 48 : i64
  %c52 = arith.constant 52 : i64
  %fraction_bits = arith.constant {fraction_bits} : i64
  %dropped_bits = arith.constant {52 - fraction_bits} : i64
  %min_exponent = arith.constant {1024 - bias} : i64
  %max_exponent = arith.constant {1024 + bias} : i64
  %infinity = arith.constant {infinity} : i64
  %nan = arith.constant {infinity | 1 << fraction_bits - 1} : i64
  %magnitude_mask = arith.constant 0x7FFFFFFFFFFFFFFF : i64
  %bits = arith.bitcast %x : f64 to i64
  %magnitude = arith.andi %bits, %magnitude_mask : i64
  %absolute = arith.bitcast %magnitude : i64 to f64
  %exponent_field = arith.shrui %magnitude, %c52 : i64
  %normal = arith.maxui %exponent_field, %min_exponent : i64
  %exponent = arith.minui %normal, %max_exponent : i64
  %bias_exponent = arith.addi %exponent, %dropped_bits : i64
  %bias_bits = arith.shli %bias_exponent, %c52 : i64
  %rounding_bias = arith.bitcast %bias_bits : i64 to f64
  %sum = arith.addf %absolute, %rounding_bias : f64
  %sum_bits = arith.bitcast %sum : f64 to i64
  %significand = arith.subi %sum_bits, %bias_bits : i64
  %binades = arith.subi %exponent, %min_exponent : i64
  %exponent_bits = arith.shli %binades, %fraction_bits : i64
  %rounded = arith.addi %exponent_bits, %significand : i64
  %clamped = arith.minui %rounded, %infinity : i64
  %is_nan = arith.cmpf uno, %x, %x : f64
  %result = arith.select %is_nan, %nan, %clamped : i64
  %sign = arith.xori %bits, %magnitude : i64
  %low_sign = arith.shrui %sign, %c48 : i64
  %signed = arith.ori %result, %low_sign : i64
  %narrow = arith.trunci %signed : i64 to i16
  %y = arith.bitcast %narrow : i16 to {type}
  return %y : {type}
}}"""


def _format_f32_truncation(name: str, type: str, f64_callee: str) -> str:
    return f"""
func.func private @{name}(%x: f32) -> {type} {{
  %wide = arith.extf %x : f32 to f64
  %y = call @{f64_callee}(%wide) : (f64) -> {type}
  return %y : {type}
}}"""


# Scaling by 2^112 moves the exponent to f32's bias, for subnormals too.
_EXTEND_F16 = """
func.func private @__extendhfsf2(%x: f16) -> f32 {
  %c13 = arith.constant 13 : i32
  %c16 = arith.constant 16 : i32
  %magnitude_mask = arith.constant 0x7FFF : i32
  %infinity = arith.constant 0x7C00 : i32
  %wide_infinity = arith.constant 0x7F800000 : i32
  %scale = arith.constant 0x77800000 : f32
  %narrow = arith.bitcast %x : f16 to i16
  %bits = arith.extui %narrow : i16 to i32
  %magnitude = arith.andi %bits, %magnitude_mask : i32
  %aligned = arith.shli %magnitude, %c13 : i32
  %unscaled = arith.bitcast %aligned : i32 to f32
  %scaled = arith.mulf %unscaled, %scale : f32
  %finite = arith.bitcast %scaled : f32 to i32
  %special = arith.ori %aligned, %wide_infinity : i32
  %is_finite = arith.cmpi ult, %magnitude, %infinity : i32
  %result = arith.select %is_finite, %finite, %special : i32
  %sign = arith.xori %bits, %magnitude : i32
  %high_sign = arith.shli %sign, %c16 : i32
  %signed = arith.ori %result, %high_sign : i32
  %y = arith.bitcast %signed : i32 to f32
  return %y : f32
}"""

CONVERSIONS = {
    "__extendhfsf2": _EXTEND_F16,
    "__truncdfhf2": _format_f64_truncation("__truncdfhf2", "f16", 10),
    "__truncsfhf2": _format_f32_truncation("__truncsfhf2", "f16", "__truncdfhf2"),
    "__truncdfbf2": _format_f64_truncation("__truncdfbf2", "bf16", 7),
    "__truncsfbf2": _format_f32_truncation("__truncsfbf2", "bf16", "__truncdfbf2"),
}
CONVERSIONS_BY_TYPE: dict[Attribute, list[str]] = {
    type: [name for name in CONVERSIONS if code in name]
    for type, code in ((f16, "hf"), (bf16, "bf"))
}
