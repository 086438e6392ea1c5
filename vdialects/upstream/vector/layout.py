"""`vector` ops that xDSL lacks, and that only move lanes."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import I64, ArrayAttr, DenseArrayBase, IntegerAttr, VectorType
from xdsl.ir import Attribute
from xdsl.irdl import (
    BaseAttr,
    IRDLOperation,
    ParsePropInAttrDict,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure

from ..refinement import require_true
from ..types import get_element_type, get_integer_values, get_lane_count, get_vector_shape

_IntegerArray = ArrayAttr[IntegerAttr[I64]]


def verify_shape(type: Attribute, shape: Sequence[int], reference_type: Attribute) -> None:
    """Verify that `type` has the given `shape` and the element type of `reference_type`."""
    expected = VectorType(get_element_type(reference_type), shape)
    is_valid = get_vector_shape(type) == tuple(shape) and get_element_type(
        type
    ) == get_element_type(reference_type)
    require_true(is_valid, f"expected {expected}, got {type}")


def _verify_slice(offsets: Sequence[int], sizes: Sequence[int], vector_type: Attribute) -> None:
    is_in_bounds = all(
        offset >= 0 and size > 0 and offset + size <= extent
        for offset, size, extent in zip(offsets, sizes, get_vector_shape(vector_type), strict=False)
    )
    require_true(
        is_in_bounds,
        f"offsets {offsets} and sizes {list(sizes)} are out of bounds for {vector_type}",
    )


@irdl_op_definition
class ExtractStridedSliceOp(IRDLOperation):
    """Extract a subvector. Trailing dimensions that `sizes` omits keep their full extent."""

    name = "vector.extract_strided_slice"
    source = operand_def(VectorType)
    offsets = prop_def(_IntegerArray)
    sizes = prop_def(_IntegerArray)
    strides = prop_def(_IntegerArray)
    result = result_def(VectorType)
    traits = traits_def(Pure())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$source attr-dict `:` type($source) `to` type($result)"

    def verify_(self) -> None:
        offsets, sizes = get_integer_values(self.offsets), get_integer_values(self.sizes)
        shape = get_vector_shape(self.source.type)
        is_valid = len(offsets) == len(sizes) <= len(shape)
        require_true(is_valid, f"needs as many offsets as sizes, and at most {len(shape)}")
        require_true(
            get_integer_values(self.strides) == [1] * len(sizes),
            "needs a stride of 1 for each size",
        )
        _verify_slice(offsets, sizes, self.source.type)
        verify_shape(self.result.type, [*sizes, *shape[len(sizes) :]], self.source.type)


@irdl_op_definition
class InsertStridedSliceOp(IRDLOperation):
    """Return `dest` with `source` inserted at `offsets`, along its trailing dimensions."""

    name = "vector.insert_strided_slice"
    V: ClassVar = VarConstraint("V", BaseAttr(VectorType))
    source = operand_def(VectorType)
    dest = operand_def(V)
    offsets = prop_def(_IntegerArray)
    strides = prop_def(_IntegerArray)
    result = result_def(V)
    traits = traits_def(Pure())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$source `,` $dest attr-dict `:` type($source) `into` type($dest)"

    def verify_(self) -> None:
        offsets, sizes = get_integer_values(self.offsets), get_vector_shape(self.source.type)
        rank = len(get_vector_shape(self.dest.type))
        require_true(
            len(sizes) <= len(offsets) == rank, f"needs {rank} offsets and source rank <= {rank}"
        )
        require_true(
            get_integer_values(self.strides) == [1] * len(sizes), f"needs {len(sizes)} strides of 1"
        )
        verify_shape(self.source.type, sizes, self.dest.type)
        _verify_slice(offsets, [*[1] * (rank - len(sizes)), *sizes], self.dest.type)


def _compute_interleaved_shape(type: Attribute) -> list[int]:
    *outer, last = get_vector_shape(type) or (1,)
    return [*outer, 2 * last]


@irdl_op_definition
class InterleaveOp(IRDLOperation):
    """Alternate the lanes of `lhs` and `rhs` along the last dimension."""

    name = "vector.interleave"
    V: ClassVar = VarConstraint("V", BaseAttr(VectorType))
    lhs = operand_def(V)
    rhs = operand_def(V)
    result = result_def(VectorType)
    traits = traits_def(Pure())
    assembly_format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"

    def verify_(self) -> None:
        verify_shape(self.result.type, _compute_interleaved_shape(self.lhs.type), self.lhs.type)


@irdl_op_definition
class DeinterleaveOp(IRDLOperation):
    """Split the last dimension of `source` into its even lanes and its odd lanes."""

    name = "vector.deinterleave"
    V: ClassVar = VarConstraint("V", BaseAttr(VectorType))
    source = operand_def(VectorType)
    res1 = result_def(V)
    res2 = result_def(V)
    traits = traits_def(Pure())
    assembly_format = "$source attr-dict `:` type($source) `->` type($res1)"

    def verify_(self) -> None:
        verify_shape(self.source.type, _compute_interleaved_shape(self.res1.type), self.res1.type)


@irdl_op_definition
class ShapeCastOp(IRDLOperation):
    """Reshape `source`, preserving the row-major order of its lanes."""

    name = "vector.shape_cast"
    source = operand_def(VectorType)
    result = result_def(VectorType)
    traits = traits_def(Pure())
    assembly_format = "$source attr-dict `:` type($source) `to` type($result)"

    def verify_(self) -> None:
        source, result = self.source.type, self.result.type
        is_valid = (get_lane_count(source), get_element_type(source)) == (
            get_lane_count(result),
            get_element_type(result),
        )
        require_true(is_valid, f"{source} and {result} differ in lane count or element type")


@irdl_op_definition
class TransposeOp(IRDLOperation):
    """Transpose `vector`, so that result dimension `k` is its dimension `permutation[k]`."""

    name = "vector.transpose"
    vector = operand_def(VectorType)
    permutation = prop_def(DenseArrayBase[I64])
    result = result_def(VectorType)
    traits = traits_def(Pure())
    assembly_format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"

    def verify_(self) -> None:
        order, shape = list(self.permutation.get_values()), get_vector_shape(self.vector.type)
        is_permutation = sorted(order) == list(range(len(shape)))
        require_true(
            is_permutation, f"{order} does not permute the dimensions of {self.vector.type}"
        )
        verify_shape(self.result.type, [shape[dim] for dim in order], self.vector.type)
