"""Reads `sparse<subscripts, values>` as the dense constant that has zeros elsewhere."""

import math
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import BytesAttr, DenseIntOrFPElementsAttr, TensorType, i64
from xdsl.parser import AttrParser
from xdsl.utils.exceptions import VerifyException

from .syntax import convert_literals, parse_nested_literals, verify_dense_type


def parse_sparse(parser: AttrParser, type: Any) -> Any:
    """Parse a constant after the keyword `sparse`. If `type` is None, parse a trailing `: type`."""
    start, subscripts, values, shapes = parser.pos, list[Any](), list[Any](), ([0], [0])
    with parser.in_angle_brackets():
        if cast(Any, parser).next_token.text != ">":
            subscript_shape = parse_nested_literals(parser, subscripts)
            parser.parse_punctuation(",")
            shapes = subscript_shape, parse_nested_literals(parser, values)
    if type is None:
        parser.parse_punctuation(":", " in a sparse constant")
        type = parser.parse_type()
    try:
        verify_dense_type(type)
    except VerifyException as error:
        parser.raise_error(str(error), start)
    shape, count = type.get_shape(), (shapes[0] or [1])[0]
    if shapes[0] == [count] and (len(shape) == 1 or not count):
        shapes[0].append(len(shape))
    subscript_data, value_data = (
        convert_literals(parser, literals, actual, TensorType(element, expected), start)
        for literals, actual, element, expected in (
            (subscripts, shapes[0], i64, [count, len(shape)]),
            (values, shapes[1], type.element_type, [count]),
        )
    )
    rows = np.frombuffer(subscript_data, np.int64).reshape(count, len(shape))
    if ((rows < 0) | (rows >= shape)).any():
        parser.raise_error(f"a subscript of the sparse constant is outside {type}", start)
    data = np.zeros(math.prod(shape), f"V{type.element_type.compile_time_size}")
    strides = np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.int64)
    data[rows @ strides] = np.frombuffer(value_data, data.dtype)
    return cast(Any, DenseIntOrFPElementsAttr(type, BytesAttr(data.tobytes())))
