"""The syntax and the checks that `linalg` ops share."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, ShapedType, TensorType
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorTypeAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..refinement import require_true
from ..syntax import parse_operands, parse_types, print_items
from .bodies import get_element_types

MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""MLIR's cache of the indexing maps, which its generic form may hold."""


def parse_ins_and_outs(parser: Parser) -> list[Sequence[SSAValue]]:
    """Parse `ins(...) outs(...)`, either of which may be absent."""
    operands: list[Sequence[SSAValue]] = []
    for keyword in ("ins", "outs"):
        operands.append(())
        if parser.parse_optional_keyword(keyword):
            with parser.in_parens():
                names = parse_operands(parser)
                parser.parse_punctuation(":")
                operands[-1] = parser.resolve_operands(names, parse_types(parser), parser.pos)
    return operands


def print_ins_and_outs(printer: Printer, op: Any) -> None:
    for keyword, values in (("ins", op.dps_inputs()), ("outs", op.dps_inits())):
        if values:
            print_items(printer, f" {keyword}(", values, " : ", [v.type for v in values], ")")


def print_tensor_results(printer: Printer, op: Operation) -> None:
    if len(op.results) == 1:
        print_items(printer, " -> ", op.result_types)
    elif op.results:
        print_items(printer, " -> (", op.result_types, ")")


def get_tensor_types(values: Sequence[SSAValue]) -> list[Attribute]:
    return [value.type for value in values if value.type.name == TensorType.name]


def get_rank(value: SSAValue) -> int:
    """Return the number of dimensions of `value`, which is 0 for a scalar."""
    return value.type.get_num_dims() if isinstance(value.type, ShapedType) else 0


def create_projection(loop_count: int, dropped_loops: Sequence[int]) -> AffineMap:
    """Return the identity map on `loop_count` iterators, without the results `dropped_loops`."""
    kept_loops = (loop for loop in range(loop_count) if loop not in dropped_loops)
    return AffineMap(loop_count, 0, tuple(map(AffineDimExpr, kept_loops)))


def create_map_array(maps: Sequence[AffineMap]) -> ArrayAttr[AffineMapAttr]:
    return ArrayAttr(AffineMapAttr(map) for map in maps)


def infer_iterator_types(output_map: AffineMap) -> ArrayAttr[IteratorTypeAttr]:
    """Return `parallel` for each iterator that `output_map` uses, and `reduction` for the rest."""
    used = output_map.used_dims()
    parallel, reduction = IteratorTypeAttr.parallel(), IteratorTypeAttr.reduction()
    return ArrayAttr(parallel if k in used else reduction for k in range(output_map.num_dims))


def verify_results(op: Any) -> None:
    """Verify that `op` has one result for each of its `outs` that is a tensor, of that type."""
    expected = get_tensor_types(op.dps_inits())
    require_true(
        list(op.result_types) == expected,
        f"the results must have the types of the tensors in outs, ({_format_types(expected)})",
    )


def _format_types(types: Sequence[Attribute]) -> str:
    return ", ".join(map(str, types))


def verify_structure(op: Any) -> None:
    """Verify the maps, shapes, body and results of a structured `op`."""
    LinalgStructuredOperation.verify_(op)
    verify_results(op)
    expected = get_element_types(op.dps_inits())
    terminator = cast(Operation | None, op.body.block.last_op)
    require_true(
        terminator is not None and list(terminator.operand_types) == expected,
        f"the body must yield an element of each operand in outs, ({_format_types(expected)})",
    )
