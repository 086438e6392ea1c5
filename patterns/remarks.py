"""Optimisation remarks, stored in the module attribute `vd.remarks`."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import ArrayAttr, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from vdialects.errors import format_location

REMARKS_ATTRIBUTE = "vd.remarks"
TIMED_OUT = "vd.timed_out"
"""Marks a module whose optimisation timed out, so that its code may not be reproducible."""


def remarks_of(module: Operation) -> list[str]:
    """Return the remarks that are recorded on `module`, in order."""
    recorded = module.attributes.get(REMARKS_ATTRIBUTE)
    return [text.data for text in recorded] if isa(recorded, ArrayAttr[StringAttr]) else []


def _get_top_level_module(op: Operation) -> Operation:
    module = op.get_toplevel_object()
    assert isinstance(module, Operation)
    return module


def mark_timed_out(op: Operation) -> None:
    _get_top_level_module(op).attributes[TIMED_OUT] = UnitAttr()


def append_remarks(module: Operation, texts: Sequence[str]) -> None:
    """Append `texts`, each of which starts with a location, to the remarks of `module`."""
    recorded = module.attributes.get(REMARKS_ATTRIBUTE)
    remarks = cast("ArrayAttr[Attribute]", recorded).data if isinstance(recorded, ArrayAttr) else ()
    if texts:
        module.attributes[REMARKS_ATTRIBUTE] = ArrayAttr((*remarks, *map(StringAttr, texts)))


def add_remark(op: Operation, text: str) -> None:
    """Append `text`, prefixed with the location of `op`, to the remarks of its module."""
    append_remarks(_get_top_level_module(op), [f"{format_location(op)}: {text}"])
