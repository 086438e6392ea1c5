"""Converts a long list of decimal numbers with NumPy, instead of token by token."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType

from ..constants import pack_numbers
from ..types import INDEX_BITS
from .arrays import get_storage_dtype, wrap_integers

_MIN_LIST_LENGTH = 256
"""In characters."""
_LIST = r"(?:[\[\s]*+(?:{0})[\]\s]*+,)*+[\[\s]*+(?:{0})[\]\s]*+(?=>)"
_INTEGER_LIST = re.compile(_LIST.format(r"-?[0-9]{1,18}+"), re.ASCII)
_FLOAT_LIST = re.compile(_LIST.format(r"-?[0-9]++\.[0-9]*+(?:[eE][+-]?[0-9]++)?"), re.ASCII)
_DELETE_NUMBERS = str.maketrans("", "", "0123456789+-.eE \t\n\r\v\f")
_DELETE_BRACKETS = str.maketrans("", "", "[]")


def match_long_list(text: str, offset: int) -> re.Match[str] | None:
    """Match a long nested list at `offset`, of integers alone or of floats alone, before a `>`."""
    if not text.startswith("[", offset):
        return None
    match = _FLOAT_LIST.match(text, offset) or _INTEGER_LIST.match(text, offset)
    return match if match and match.end() - offset >= _MIN_LIST_LENGTH else None


def _format_punctuation(shape: Sequence[int]) -> str:
    """Return the brackets and commas of a list of `shape`."""
    if not shape:
        return ""
    row = _format_punctuation(shape[1:])
    return f"[{f'{row},' * (shape[0] - 1)}{row}]"


def convert_long_list(match: re.Match[str], type: Any) -> bytes | None:
    """Return the storage of the list `match`, or None if it does not fit the shaped `type`."""
    text, element_type = match[0], type.element_type
    if text.count(",") + 1 != type.element_count():
        return None
    if text.translate(_DELETE_NUMBERS) != _format_punctuation(type.get_shape()):
        return None
    is_float_list, dtype = match.re is _FLOAT_LIST, get_storage_dtype(element_type)
    numbers: Any = np.fromstring(
        text.translate(_DELETE_BRACKETS), np.float64 if is_float_list else np.int64, sep=","
    )
    if isinstance(element_type, AnyFloat):
        if dtype.kind != "f":
            return pack_numbers(numbers.astype(np.float64).tolist(), element_type)
        with np.errstate(over="ignore"):
            return numbers.astype(np.float64, copy=False).astype(dtype).tobytes()
    if is_float_list or not isinstance(element_type, IntegerType | IndexType) or dtype.kind == "V":
        return None
    is_index = isinstance(element_type, IndexType)
    low, high = (IntegerType(INDEX_BITS) if is_index else element_type).value_range()
    is_in_range = low <= int(numbers.min()) and int(numbers.max()) < high
    return wrap_integers(numbers, type.element_type).tobytes() if is_in_range else None
