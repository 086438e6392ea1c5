"""Evaluates a library op on constants: correctly rounded, or as its expansion would."""

from collections.abc import Sequence

from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Attribute, Operation

from vdialects.amdgpu_lib.constant_evaluation import FLOAT_FORMATS, evaluate_function
from vdialects.upstream.types import get_element_bit_width, get_element_type

from ..attributes import Number
from ..elementary.evaluation import evaluate_trace
from ..elementary.operations import find_trace
from .definitions import calls_linked_definition
from .terms import get_library_function


def _evaluate_reciprocal_root(x: float, element: Attribute) -> float:
    """Round the root and then its reciprocal, in f32 or wider, as the lowering does."""
    wide = f64 if element == f64 else f32
    result = evaluate_function("recip", [evaluate_function("sqrt", [x], wide)], wide)
    return FLOAT_FORMATS[element].round_value(result)


def evaluate_op(
    op: Operation, operands: Sequence[Sequence[Number]], is_correctly_rounded: bool
) -> list[list[float]] | None:
    """Return the lanes of each result of `op` for the lanes of `operands`, or None if unknown."""
    function, element = get_library_function(op), get_element_type(op.results[0].type)
    if element not in FLOAT_FORMATS:
        return None
    lanes = list(zip(*operands, strict=True))
    if not is_correctly_rounded:
        if calls_linked_definition(op) or max(map(get_element_bit_width, op.operand_types)) > 64:
            return None
        if (trace := find_trace(op)) is not None:
            results = evaluate_trace(trace, *operands)
            return [list(map(FLOAT_FORMATS[element].round_value, r.tolist())) for r in results]
        if function.name == "rsqrt":
            return [[_evaluate_reciprocal_root(x, element) for (x,) in lanes]]
    return [[evaluate_function(name, x, element) for x in lanes] for name in function.results]
