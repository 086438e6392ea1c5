"""The data layout syntax of Polygeist and of older MLIR releases."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects import dlti
from xdsl.dialects.builtin import ArrayAttr, DenseIntOrFPElementsAttr, i32, i64
from xdsl.ir import Attribute, Operation
from xdsl.parser import AttrParser

from .types import get_element_type, replace_element_type


def _parse_entry(parser: AttrParser) -> dlti.DataLayoutEntryAttr:
    key = parser.parse_attribute()
    if isinstance(key, dlti.DataLayoutEntryAttr):
        key, value = key.key, key.value
    else:
        parser.parse_punctuation("=")
        value = parser.parse_attribute()
    dense: Any = value
    if isinstance(value, DenseIntOrFPElementsAttr) and get_element_type(dense.type) == i32:
        # MLIR now refuses sizes and alignments that are not 64 bits wide.
        value = dense.from_list(replace_element_type(dense.type, i64), dense.get_values())
    return dlti.DataLayoutEntryAttr.new((key, cast(Attribute, value)))


class _DataLayoutSpecParser(dlti.DLTIEntryMap):
    """Parses a data layout specification into xDSL's attribute. It is never instantiated."""

    name = dlti.DataLayoutSpecAttr.name

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Any:
        angle = parser.Delimiter.ANGLE
        return (ArrayAttr(parser.parse_comma_separated_list(angle, lambda: _parse_entry(parser))),)

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> Any:
        return dlti.DataLayoutSpecAttr.new(params)


OPS: tuple[type[Operation], ...] = ()
ATTRIBUTES: tuple[type[Attribute], ...] = (_DataLayoutSpecParser,)
