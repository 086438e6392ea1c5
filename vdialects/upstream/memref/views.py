"""The `memref` ops that create a view of an existing buffer."""

from collections.abc import Sequence
from math import prod
from typing import Any, Self

from xdsl.dialects import memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    MemRefType,
    NoneAttr,
    ShapedType,
    UnrankedMemRefType,
    i64,
)
from xdsl.dialects.utils import verify_dynamic_index_list
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect, Pure

from ..refinement import refine_op_class, require_true
from ..syntax import parse_memref_type, parse_operands, parse_types, print_items
from ..types import get_memref_type, match_memref
from .checks import is_compatible_shape, verify_same_element_type, verify_same_shape


@refine_op_class("$source attr-dict `:` type($source) `to` type($dest)")
class CastOp(memref.CastOp):
    def verify_(self) -> None:
        verify_same_shape(self)


@refine_op_class("$source attr-dict `:` type($source) `to` type($dest)")
class MemorySpaceCastOp(memref.MemorySpaceCastOp):
    pass


@refine_op_class(xdsl_verifier=False, unranked=("source",))
class ReinterpretCastOp(memref.ReinterpretCastOp):
    def verify_(self) -> None:
        for name in ("offsets", "sizes", "strides"):
            static = getattr(self, f"static_{name}").get_values()
            verify_dynamic_index_list(static, getattr(self, name), DYNAMIC_INDEX, f" in the {name}")
        is_valid = self.static_sizes.get_values() == get_memref_type(self.result).get_shape()
        require_true(is_valid, f"the sizes do not match the result type {self.result.type}")


@refine_op_class()
class SubviewOp(memref.SubviewOp):
    def verify_(self) -> None:
        verify_same_element_type(self)
        rank = get_memref_type(self.source).get_num_dims()
        lists = self.static_offsets, self.static_sizes, self.static_strides
        require_true(set(map(len, lists)) == {rank}, f"needs {rank} offsets, sizes and strides")
        require_true(
            find_kept_dimensions(self) is not None,
            f"the sizes do not match the result type {self.result.type}",
        )


def find_kept_dimensions(op: memref.SubviewOp) -> list[int] | None:
    """Return the source dimensions that the result of `op` keeps, or None if the sizes mismatch.

    A rank-reducing subview drops only dimensions of size 1.
    """
    source, result = get_memref_type(op.source), get_memref_type(op.result)
    sizes, steps = op.static_sizes.get_values(), op.static_strides.get_values()
    strides = [
        None if stride is None or step == DYNAMIC_INDEX else stride * step
        for stride, step in zip(source.get_strides() or [None] * len(steps), steps, strict=True)
    ]
    shape = result.get_shape()
    result_strides = result.get_strides() or [None] * len(shape)
    kept: list[int] = []
    for dim, size in enumerate(sizes):
        index = len(kept)
        is_match = index < len(shape) and is_compatible_shape([size], [shape[index]])
        # Among adjacent dimensions of size 1, the stride determines which one is kept.
        can_drop = size == 1 and len(sizes) - dim > len(shape) - index
        is_dropped = can_drop and is_match and (shape[index] != 1 or (
            strides[dim] != result_strides[index] and sizes[dim + 1] == 1
        ))  # fmt: skip
        if is_match and not is_dropped:
            kept.append(dim)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def get_reassociation(op: Any) -> list[list[int]]:
    """Return the dimensions of the expanded type that form each dimension of the collapsed type."""
    return [[dim.value.data for dim in group] for group in op.reassociation]


def verify_reassociation(op: Any, collapsed: ShapedType, expanded: ShapedType) -> None:
    verify_same_element_type(op)
    groups, shape = get_reassociation(op), expanded.get_shape()
    is_partition = [dim for group in groups for dim in group] == list(range(len(shape)))
    require_true(
        all(groups) and (is_partition or set(shape) == {1}),
        f"{groups} does not partition the dimensions of {expanded}",
    )
    group_shapes = [[shape[dim] for dim in group] for group in groups]
    sizes = [
        None if DYNAMIC_INDEX in group_shape else prod(group_shape) for group_shape in group_shapes
    ]
    require_true(
        is_compatible_shape(sizes, collapsed.get_shape()),
        f"{groups} does not collapse {expanded} to {collapsed}",
    )


def verify_output_shape(op: Any, dynamic_sizes: Sequence[SSAValue]) -> None:
    static = op.static_output_shape.get_values()
    is_valid = is_compatible_shape(static, op.result.type.get_shape())
    has_operands = static.count(DYNAMIC_INDEX) == len(dynamic_sizes)
    require_true(is_valid and has_operands, f"output_shape does not match {op.result.type}")


@refine_op_class()
class CollapseShapeOp(memref.CollapseShapeOp):
    def verify_(self) -> None:
        verify_reassociation(self, get_memref_type(self.result), get_memref_type(self.src))


@refine_op_class()
class ExpandShapeOp(memref.ExpandShapeOp):
    def verify_(self) -> None:
        verify_reassociation(self, get_memref_type(self.src), get_memref_type(self.result))
        verify_output_shape(self, self.output_shape)


@irdl_op_definition
class ReshapeOp(IRDLOperation):
    """Return a view of `source` whose sizes are read from the memref `shape`."""

    name = "memref.reshape"
    source = operand_def(MemRefType | UnrankedMemRefType)
    shape = operand_def(MemRefType)
    result = result_def(MemRefType | UnrankedMemRefType)
    assembly_format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"

    def verify_(self) -> None:
        verify_same_element_type(self)
        source, result = match_memref(self.source.type), match_memref(self.result.type)
        is_valid = all(type is None or type.layout == NoneAttr() for type in (source, result))
        require_true(is_valid, "needs the identity layout")
        rank, shape = (
            "some" if result is None else result.get_num_dims(),
            get_memref_type(self.shape),
        )
        is_valid = shape.get_num_dims() == 1 and (result is None or shape.get_shape() == (rank,))
        is_valid &= shape.element_type.name in ("index", i64.name)
        require_true(is_valid, f"the shape must hold {rank} integers, got {shape}")


@irdl_op_definition
class TransposeOp(IRDLOperation):
    """Return a view whose dimension `k` is dimension `order[k]` of `source`."""

    name = "memref.transpose"
    source = operand_def(MemRefType)
    permutation = prop_def(AffineMapAttr)
    result = result_def(MemRefType)
    traits = traits_def(NoMemoryEffect())

    @property
    def order(self) -> list[int]:
        results = self.permutation.data.results
        return [expr.position if isinstance(expr, AffineDimExpr) else -1 for expr in results]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = parser.parse_unresolved_operand()
        permutation = AffineMapAttr(parser.parse_affine_map())
        attributes = parser.parse_optional_attr_dict()
        operand = parser.resolve_operand(source, parse_memref_type(parser))
        parser.parse_keyword("to")
        return cls.create(
            operands=[operand],
            result_types=[parser.parse_type()],
            properties={"permutation": permutation},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.source, f" {self.permutation.data}")
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.source.type, " to ", self.result.type)

    def verify_(self) -> None:
        verify_same_element_type(self)
        shape = get_memref_type(self.source).get_shape()
        is_permutation = sorted(self.order) == list(range(len(shape)))
        require_true(is_permutation, f"{self.permutation.data} does not permute {self.source.type}")
        is_valid = is_compatible_shape(
            [shape[dim] for dim in self.order], get_memref_type(self.result).get_shape()
        )
        require_true(is_valid, f"{self.permutation.data} does not produce {self.result.type}")


@irdl_op_definition
class DistinctObjectsOp(IRDLOperation):
    """Return the operands unchanged, with the assumption that they do not alias."""

    name = "memref.distinct_objects"
    arrays = var_operand_def(MemRefType)
    views = var_result_def(MemRefType)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        arrays = parse_operands(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        types = parse_types(parser)
        operands = parser.resolve_operands(arrays, types, parser.pos)
        return cls.create(operands=operands, result_types=types, attributes=attributes)

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.arrays)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.result_types)

    def verify_(self) -> None:
        is_valid = self.arrays and self.operand_types == self.result_types
        require_true(is_valid, "needs operands, and a result of the type of each")


OPS: tuple[type[Operation], ...] = (
    CastOp,
    CollapseShapeOp,
    DistinctObjectsOp,
    ExpandShapeOp,
    MemorySpaceCastOp,
    ReinterpretCastOp,
    ReshapeOp,
    SubviewOp,
    TransposeOp,
)
