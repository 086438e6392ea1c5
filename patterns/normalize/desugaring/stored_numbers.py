"""Stores small floats and complex numbers as integers that have the same bits.

    %z = arith.addf %x, %y : f8E4M3FN    ==>    %z = encode(decode(%x) + decode(%y)) : i8

The arithmetic is in f64, which is so wide that its rounding never changes the final one. A complex
number has its real part in the low half. Only the ops that build it and take it apart are read.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import (
    BytesAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    IntegerType,
    ModuleOp,
    ReducedPrecisionFloatType,
    TensorType,
    f16,
    f32,
    f64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.constants import encode_float, wrap_integer
from vdialects.upstream.hints import format_op_hint
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    is_float,
    replace_element_type,
)

from ...builder import OpBuilder
from ...symbols import is_declaration
from .retyping import SourceTypes, hide_definitions, list_functions, replace_types
from .small_floats import SmallFloatCodec

_MOVING_DIALECTS = ("affine", "cf", "func", "memref", "scf", "ub", "vector")
_COMBINING_OPS = frozenset(
    """memref.atomic_rmw vector.contract vector.multi_reduction vector.outerproduct
    vector.reduction vector.scan""".split()
)
"""The ops of those dialects that compute with elements, apart from the `_WIDENED_OPS`."""
_WIDENED_OPS = ("vector.fma", "vector.print")


def find_storage_type(type: Any) -> IntegerType | None:
    """Return the integer type that stores a small float or a complex `type`, or else None."""
    if type.name == ComplexType.name and type.element_type in (f16, f32, f64):
        return IntegerType(2 * type.element_type.bitwidth)
    if isinstance(type, ReducedPrecisionFloatType) and type.bitwidth <= 8:
        return IntegerType(type.bitwidth)
    return None


def _is_stored(type: Attribute) -> bool:
    return find_storage_type(get_element_type(type)) is not None


def _convert_dense_constant(dense: Any) -> Attribute:
    storage, data = find_storage_type(dense.type.element_type), dense.data.data
    assert storage is not None
    if storage.bitwidth < 8:  # xDSL stores such an integer with its sign extended.
        data = data.translate(bytes(wrap_integer(byte, storage) % 256 for byte in range(256)))
    type: Any = replace_element_type(dense.type, storage)
    return DenseIntOrFPElementsAttr(type, BytesAttr(data))


def _clamp_to_integers(number: SSAValue, cast: Operation, build: OpBuilder) -> SSAValue:
    """Clamp `number` to the range of the result of `cast`, as MLIR's emulation of them does."""
    count = 2.0 ** min(get_element_bit_width(cast.result_types[0]), 256)
    low = -count / 2 if cast.name == "arith.fptosi" else 0.0
    number = build(arith.MaximumfOp, number, build.constant(low, number.type))
    return build(arith.MinimumfOp, number, build.constant(low + count - 1, number.type))


def _widen_op(op: Operation, types: SourceTypes, build: OpBuilder) -> Sequence[SSAValue]:
    """Build `op` on f64 in place of each small float."""

    def create_codec(type: Any) -> SmallFloatCodec:
        return SmallFloatCodec(get_element_type(type), type, build)  # pyright: ignore

    operands = [
        create_codec(type).decode(value) if _is_stored(type) else value
        for value, type in zip(op.operands, types.operands, strict=True)
    ]
    wide_types = [replace_element_type(t, f64) if _is_stored(t) else t for t in types.results]
    if op.name in ("arith.fptosi", "arith.fptoui"):
        operands = [_clamp_to_integers(operands[0], op, build)]
    if op.name not in ("arith.extf", "arith.truncf"):
        results = build.op(op.__class__, operands, wide_types, **op.properties).results
    elif "roundingmode" in op.properties:
        cause = (
            f"{types.results[0]} has no rounding modes; remove the mode to round to nearest even"
        )
        raise UnsupportedError.from_op(op, cause)
    elif operands[0].type == wide_types[0]:
        results = operands
    else:
        cast = arith.ExtFOp if get_element_type(wide_types[0]) == f64 else arith.TruncFOp
        results = [build(cast, *operands, type=wide_types[0])]
    return [
        create_codec(type).encode(value) if _is_stored(type) else value
        for value, type in zip(results, types.results, strict=True)
    ]


def _rewrite_complex_op(op: Any, types: SourceTypes, build: OpBuilder) -> SSAValue:
    type: Any = next(filter(_is_stored, (*types.operands, *types.results)))
    width = type.element_type.bitwidth
    half, whole = IntegerType(width), IntegerType(2 * width)
    match op.name:
        case "complex.constant":
            real, imaginary = (encode_float(x.value.data, type.element_type) for x in op.value)
            return build.constant(imaginary << width | real, whole)
        case "complex.create":
            parts = (build(arith.BitcastOp, part, type=half) for part in op.operands)
            low, high = (build(arith.ExtUIOp, part, type=whole) for part in parts)
            return build(arith.OrIOp, low, build(arith.ShLIOp, high, build.constant(width, whole)))
        case "complex.re" | "complex.im":
            shift = build.constant(width * (op.name == "complex.im"), whole)
            bits = build(arith.TruncIOp, build(arith.ShRUIOp, *op.operands, shift), type=half)
            return build(arith.BitcastOp, bits, type=type.element_type)
        case _:
            raise UnsupportedError.from_op(op, f"cannot be lowered{format_op_hint(op.name)}")


def _rewrite_op(op: Any, types: SourceTypes, build: OpBuilder) -> Sequence[SSAValue] | None:
    stored_types = list(filter(_is_stored, (*types.operands, *types.results)))
    dialect = op.dialect_name()
    if not stored_types or op.name == "arith.select":
        return None
    if dialect == "complex":
        return [_rewrite_complex_op(op, types, build)]
    if op.name == "arith.constant":
        if op.value.__class__ is DenseIntOrFPElementsAttr:
            op.value = _convert_dense_constant(op.value)
            return None
        return [build.constant(encode_float(op.value.value.data, op.value.type), op.result.type)]
    if op.name == "arith.bitcast":
        return tuple(op.operands) if op.operand_types == op.result_types else None
    if dialect in ("arith", "math") or op.name in _WIDENED_OPS:
        if all(map(is_float, stored_types)):
            return _widen_op(op, types, build)
    elif dialect in _MOVING_DIALECTS and op.name not in _COMBINING_OPS:
        return None
    hint = "extend it with arith.extf" if is_float(stored_types[0]) else "use its parts"
    raise UnsupportedError.from_op(op, f"does not support {stored_types[0]}; {hint} instead")


def store_as_integers(module: ModuleOp) -> None:
    """Replace the small floats and the complex numbers of `module` with integers."""
    hide_definitions(functions := list_functions(module, ComplexType))
    for declaration in filter(is_declaration, functions):
        cause = "a C function cannot take or return a complex number; pass its parts instead"
        raise UnsupportedError.from_op(declaration, cause)
    for op in module.ops:
        value: Any = op.properties.get("initial_value") if isinstance(op, memref.GlobalOp) else None
        type: Any = getattr(value, "type", None)
        if type.__class__ is TensorType and _is_stored(type.element_type):
            op.properties["initial_value"] = _convert_dense_constant(value)
    replace_types(module, find_storage_type, _rewrite_op)
