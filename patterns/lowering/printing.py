"""Lowers `vector.print` with the output of MLIR's runner, and `printf` ops with that of xDSL."""

from itertools import zip_longest

from xdsl.dialects import arith, llvm, printf, vector
from xdsl.dialects.builtin import (
    FixedBitwidthType,
    f64,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    get_vector_shape,
    is_float,
    match_vector,
)
from vdialects.upstream.vector.ops import ToElementsOp
from vdialects.upstream.vector.print_op import PUNCTUATION, PunctuationAttr

from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..engine import RuleSet, rule
from ..llvm_builder.declarations import call_library_function, declare_library_function
from ..llvm_builder.global_data import build_string_pointer
from ..llvm_builder.types import POINTER
from ..runtime.float_printing import FORMATS, PRINT_FLOAT
from ..runtime.library import call_runtime

_PRINTF_TYPE = llvm.LLVMFunctionType([POINTER], i32, is_variadic=True)


def _is_unsigned(type: Attribute) -> bool:
    return type == INDEX or get_element_bit_width(type) == 1 or str(type).startswith("ui")


def _extend_to_64_bits(lane: SSAValue, build: OpBuilder) -> SSAValue:
    if get_element_bit_width(lane.type) == 64:
        return lane
    if is_float(lane.type):
        return build(arith.ExtFOp, lane, type=f64)
    return build(llvm.ZExtOp if _is_unsigned(lane.type) else llvm.SExtOp, lane, type=i64)


def _build_printf_arguments(
    root: Operation, source: SSAValue, build: OpBuilder
) -> tuple[str, list[SSAValue]]:
    """Return the format string and the arguments that print `source`."""
    element = get_element_type(source.type)
    if (
        not (element == INDEX or isinstance(element, FixedBitwidthType))
        or get_element_bit_width(element) > 64
    ):
        raise UnsupportedError.from_op(root, f"requires numbers of up to 64 bits, got {element}")
    format = "%g" if is_float(element) else "%llu" if _is_unsigned(element) else "%lld"
    lanes = [source]
    if match_vector(source.type) is not None:
        lanes = build.op(ToElementsOp, lanes, [element] * get_lane_count(source.type)).results
        for size in reversed(get_vector_shape(source.type) or (1,)):
            format = f"( {', '.join([format] * size)} )"
    return format, [_extend_to_64_bits(lane, build) for lane in lanes]


def _call_printf(format: str, arguments: list[SSAValue], root: Operation, build: OpBuilder) -> None:
    callee = declare_library_function("printf", _PRINTF_TYPE, root).sym_name
    operands = [build_string_pointer(format, root, build), *arguments]
    build.insert(llvm.CallOp(callee, *operands, return_type=i32, var_callee_type=_PRINTF_TYPE))


def _flush_output(root: Operation, build: OpBuilder) -> tuple[()]:
    """Preserve the order with the caller's own output."""
    call_library_function("fflush", [build(llvm.ZeroOp, type=POINTER)], i32, root, build)
    return ()


@rule(vector.PrintOp)
def lower_print(root: Operation, build: OpBuilder):
    """A string is printed verbatim."""
    if (text := read_attribute(root.properties.get("stringLiteral"))) is not None:
        format, arguments = "%s", [build_string_pointer(text, root, build)]
    else:
        format, arguments = (
            _build_printf_arguments(root, root.operands[0], build) if root.operands else ("", [])
        )
        punctuation = root.properties.get("punctuation")
        format += (
            PUNCTUATION[punctuation.data] if isinstance(punctuation, PunctuationAttr) else "\n"
        )
    _call_printf(format, arguments, root, build)
    return _flush_output(root, build)


@rule(printf.PrintFormatOp)
def lower_print_format(root: printf.PrintFormatOp, build: OpBuilder):
    """Each `{}` is an operand, which prints as in Python. The other text is printed verbatim."""
    formats = [build_string_pointer(format, root, build) for format in FORMATS]
    for text, value in zip_longest(root.format_str.data.split("{}"), root.operands):
        if text:
            _call_printf(text.replace("%", "%%"), [], root, build)
        if value is not None:
            format, arguments = _build_printf_arguments(root, value, build)
            if format == "%g":
                call_runtime(PRINT_FLOAT, [*arguments, *formats], None, build)
            else:
                _call_printf("%lld" if value.type == INDEX else format, arguments, root, build)
    return _flush_output(root, build)


@rule(printf.PrintIntOp)
def lower_print_int(root: printf.PrintIntOp, build: OpBuilder):
    """The decimal digits are printed without a newline."""
    _call_printf(*_build_printf_arguments(root, root.int, build), root, build)
    return _flush_output(root, build)


@rule(printf.PrintCharOp)
def lower_print_char(root: printf.PrintCharOp, build: OpBuilder):
    """The operand is one byte of output."""
    _call_printf("%c", [build(llvm.ZExtOp, root.char, type=i32)], root, build)
    return _flush_output(root, build)


RULES = RuleSet.of_module(globals())
