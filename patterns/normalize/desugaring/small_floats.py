"""Converts between f64 and the bits of a float of at most 8 bits, such as `f8E4M3FN`."""

import math
from collections.abc import Callable
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, ReducedPrecisionFloatType, f64, i64
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.types import replace_element_type

from ...builder import OpBuilder

_FRACTION_BITS, _BIAS = 52, 1023
_INFINITY_BITS = 0x7FF << _FRACTION_BITS
_NAN_BITS = _INFINITY_BITS | 1 << _FRACTION_BITS - 1
_MAGNITUDE_MASK = (1 << 63) - 1

type _Word = SSAValue | int


class SmallFloatCodec:
    """Builds the conversions of one float type, for scalars or for vectors shaped like `like`."""

    def __init__(self, type: ReducedPrecisionFloatType, like: Attribute, build: OpBuilder) -> None:
        self._type, self._format, self._build = type, type.SEMANTICS, build
        self._shape_type: Callable[[Any], Attribute] = lambda t: replace_element_type(like, t)
        self._shift = _FRACTION_BITS - self._format.mantissa_bits
        self._bias_bits = _BIAS - self._format.exponent_bias << _FRACTION_BITS
        codes = range(1 << self._format.sign_shift)
        self._max_code = max(code for code in codes if math.isfinite(type.decode_bits(code)))
        # The last bit of this f64 has the weight of the smallest subnormal.
        self._subnormal_base = _BIAS + self._shift + 1 - self._format.exponent_bias
        self._subnormal_base <<= _FRACTION_BITS

    def _build_word(self, word: _Word) -> SSAValue:
        return self._build.constant(word, self._shape_type(i64)) if isinstance(word, int) else word

    def _apply(self, cls: type[Operation], lhs: _Word, rhs: _Word) -> SSAValue:
        return self._build(cls, self._build_word(lhs), self._build_word(rhs))

    def _apply_to_floats(self, cls: type[Operation], lhs: _Word, rhs: _Word) -> SSAValue:
        operands = (self._cast(arith.BitcastOp, self._build_word(x), f64) for x in (lhs, rhs))
        return self._cast(arith.BitcastOp, self._build(cls, *operands), i64)

    def _cast(self, cls: type[Operation], value: SSAValue, element: Attribute) -> SSAValue:
        return self._build(cls, value, type=self._shape_type(element))

    def _select(self, test: tuple[SSAValue, str, int], if_true: _Word, if_false: _Word) -> SSAValue:
        condition = self._build.compare(test[1], test[0], self._build_word(test[2]))
        return self._build.select(condition, self._build_word(if_true), self._build_word(if_false))

    def decode(self, bits: SSAValue) -> SSAValue:
        """Build the f64 that has the value of `bits`."""
        format, apply = self._format, self._apply
        bits = self._cast(arith.ExtUIOp, bits, i64)
        code = apply(arith.AndIOp, bits, (1 << format.sign_shift) - 1)
        result = apply(arith.AddiOp, apply(arith.ShLIOp, code, self._shift), self._bias_bits)
        if format.has_zero:
            shifted = apply(arith.OrIOp, code, self._subnormal_base)
            subnormal = self._apply_to_floats(arith.SubfOp, shifted, self._subnormal_base)
            result = self._select((code, "ule", format.max_mantissa), subnormal, result)
        result = self._select((code, "ugt", self._max_code), _NAN_BITS, result)
        if math.isinf(self._type.decode_bits(self._max_code + 1)):
            result = self._select((code, "eq", self._max_code + 1), _INFINITY_BITS, result)
        sign = apply(arith.ShLIOp, apply(arith.ShRUIOp, bits, format.sign_shift), 63)
        result = apply(arith.OrIOp, result, sign)
        if format.has_sign and math.isnan(self._type.decode_bits(1 << format.sign_shift)):
            result = self._select((bits, "eq", 1 << format.sign_shift), _NAN_BITS, result)
        return self._cast(arith.BitcastOp, result, f64)

    def _round_magnitude(self, magnitude: SSAValue) -> SSAValue:
        """Round to nearest even, with an exponent that has no upper limit."""
        apply, shift = self._apply, self._shift
        significand = apply(arith.OrIOp, magnitude, 1 << _FRACTION_BITS)
        parity = apply(arith.AndIOp, apply(arith.ShRUIOp, significand, shift), 1)
        increment = apply(arith.AddiOp, parity, (1 << shift - 1) - 1 - self._bias_bits)
        code = apply(arith.ShRSIOp, apply(arith.AddiOp, magnitude, increment), shift)
        if not self._format.has_zero:
            return apply(arith.MaxSIOp, code, 0)
        shifted = self._apply_to_floats(arith.AddfOp, magnitude, self._subnormal_base)
        subnormal = apply(arith.SubiOp, shifted, self._subnormal_base)
        min_normal = self._bias_bits + (1 << _FRACTION_BITS)
        return self._select((magnitude, "ult", min_normal), subnormal, code)

    def encode(self, number: SSAValue) -> SSAValue:
        """Build the bits of the f64 `number`. Overflow gives infinity, NaN or the maximum."""
        format, apply, encode_bits = self._format, self._apply, self._type.encode_bits
        bits = self._cast(arith.BitcastOp, number, i64)
        magnitude = apply(arith.AndIOp, bits, _MAGNITUDE_MASK)
        code = self._round_magnitude(magnitude)
        code = self._select((code, "ugt", self._max_code), encode_bits(math.inf), code)
        code = self._select((magnitude, "ugt", _INFINITY_BITS), encode_bits(math.nan), code)
        if format.has_sign:
            sign = apply(arith.ShLIOp, apply(arith.ShRUIOp, bits, 63), format.sign_shift)
            signed = apply(arith.OrIOp, code, sign)
            code = signed if encode_bits(-0.0) else self._select((code, "eq", 0), 0, signed)
        else:
            code = self._select((bits, "ugt", 1 << 63), encode_bits(math.nan), code)
        return self._cast(arith.TruncIOp, code, IntegerType(format.bitwidth))
