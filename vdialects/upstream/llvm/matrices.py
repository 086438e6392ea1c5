"""The `llvm.intr.matrix` ops on vectors, which hold a matrix column by column."""

from xdsl.dialects.builtin import I32, IntegerAttr, VectorType
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    ParsePropInAttrDict,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure

from ..refinement import require_true
from ..types import get_element_type


def _verify_matrix(
    op: Operation, matrix: SSAValue, rows: IntegerAttr[I32], columns: IntegerAttr[I32]
) -> None:
    row_count, column_count = rows.value.data, columns.value.data
    require_true(min(row_count, column_count) > 0, "the matrix sizes must be positive")
    expected = VectorType(get_element_type(op.result_types[0]), [row_count * column_count])
    require_true(matrix.type == expected, f"expected {expected}, got {matrix.type}")


@irdl_op_definition
class MatrixTransposeOp(IRDLOperation):
    name = "llvm.intr.matrix.transpose"
    matrix = operand_def(VectorType)
    rows = prop_def(IntegerAttr[I32])
    columns = prop_def(IntegerAttr[I32])
    res = result_def(VectorType)
    traits = traits_def(Pure())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$matrix attr-dict `:` type($matrix) `into` type($res)"

    def verify_(self) -> None:
        for matrix in (self.matrix, self.res):
            _verify_matrix(self, matrix, self.rows, self.columns)


@irdl_op_definition
class MatrixMultiplyOp(IRDLOperation):
    name = "llvm.intr.matrix.multiply"
    lhs = operand_def(VectorType)
    rhs = operand_def(VectorType)
    lhs_rows = prop_def(IntegerAttr[I32])
    lhs_columns = prop_def(IntegerAttr[I32])
    rhs_columns = prop_def(IntegerAttr[I32])
    res = result_def(VectorType)
    traits = traits_def(Pure())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)"

    def verify_(self) -> None:
        _verify_matrix(self, self.lhs, self.lhs_rows, self.lhs_columns)
        _verify_matrix(self, self.rhs, self.lhs_columns, self.rhs_columns)
        _verify_matrix(self, self.res, self.lhs_rows, self.rhs_columns)
