"""The syntax that several `gpu` ops share: tokens, and memory attributions."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import gpu
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, i64
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..refinement import require_true
from ..syntax import print_items
from ..types import match_memref

TOKEN = gpu.AsyncTokenType()
WORKGROUP_COUNT = "workgroup_attributions"


def parse_tokens(parser: Parser) -> tuple[list[Attribute], list[SSAValue]]:
    """Parse `async [%a, %b]`, of which both parts are optional. Return result types and tokens."""
    types: list[Attribute] = [TOKEN] if parser.parse_optional_keyword("async") else []
    tokens = parser.parse_optional_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: parser.parse_operand(TOKEN)
    )
    return types, list(tokens or ())


def print_tokens(printer: Printer, op: Any) -> None:
    printer.print_string(" async" * (op.asyncToken is not None))
    if op.asyncDependencies:
        print_items(printer, " [", op.asyncDependencies, "]")


def parse_arguments(parser: Parser) -> tuple[list[Parser.Argument], Attribute | None]:
    """Parse `(%a: type {attributes}, ...)`. The second result is None without any attributes."""

    def parse_argument() -> tuple[Parser.Argument, DictionaryAttr]:
        argument, attributes = parser.parse_argument(), parser.parse_optional_attr_dict()
        parser.parse_optional_location()
        return argument, DictionaryAttr(attributes)

    pairs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_argument)
    annotations = ArrayAttr(attributes for _, attributes in pairs)
    return [a for a, _ in pairs], annotations if any(a.data for a in annotations) else None


def print_arguments(
    printer: Printer, arguments: Sequence[BlockArgument], annotations: Any = None
) -> None:
    def print_argument(index: int) -> None:
        print_items(printer, arguments[index], ": ", arguments[index].type)
        printer.print_op_attributes(annotations.data[index].data if annotations else {})

    with printer.in_parens():
        printer.print_list(range(len(arguments)), print_argument)


def parse_attributions(
    parser: Parser, properties: dict[str, Attribute]
) -> tuple[list[Parser.Argument], dict[str, Attribute]]:
    """Parse `workgroup(...) private(...)`. Return the arguments, and the attribute that counts."""
    groups: list[list[Parser.Argument]] = []
    for keyword in ("workgroup", "private"):
        is_present = parser.parse_optional_keyword(keyword)
        arguments, annotations = parse_arguments(parser) if is_present else ([], None)
        groups.append(arguments)
        if annotations is not None:
            properties[f"{keyword}_attrib_attrs"] = annotations
    return [*groups[0], *groups[1]], {WORKGROUP_COUNT: IntegerAttr(len(groups[0]), i64)}


def get_attributions(op: Operation) -> tuple[Sequence[BlockArgument], Sequence[BlockArgument]]:
    """Return the workgroup and the private buffers of a `gpu.launch` or a `gpu.func`."""
    owner: Any = op
    is_launch = isinstance(op, gpu.LaunchOp)
    start = owner.num_config_region_args if is_launch else len(owner.function_type.inputs)
    count: Any = op.attributes.get(WORKGROUP_COUNT)
    arguments = op.regions[0].blocks[0].args[start:]
    count = count.value.data if count else 0
    return arguments[:count], arguments[count:]


def print_attributions(printer: Printer, op: Operation) -> None:
    for keyword, arguments in zip(("workgroup", "private"), get_attributions(op), strict=True):
        if arguments:
            printer.print_string(f" {keyword}")
            print_arguments(printer, arguments, op.properties.get(f"{keyword}_attrib_attrs"))


def verify_attributions(op: Operation) -> None:
    for argument in (argument for group in get_attributions(op) for argument in group):
        memref = match_memref(argument.type)
        require_true(
            memref is not None and memref.has_static_shape(),
            f"an attribution must be a memref with a static shape, got {argument.type}",
        )
