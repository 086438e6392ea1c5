"""Lowers the matrix intrinsics, which the default pipeline of LLVM does not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, SSAValue
from xdsl.passes import ModulePass

from vdialects.upstream.llvm.matrices import MatrixMultiplyOp, MatrixTransposeOp
from vdialects.upstream.types import is_float

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...engine import RuleSet, apply_greedily, rule
from ...llvm_builder.ops import build_shuffle


def _build_transpose(matrix: SSAValue, rows: int, columns: int, build: OpBuilder) -> SSAValue:
    mask = [column * rows + row for row in range(rows) for column in range(columns)]
    return build_shuffle(matrix, matrix, mask, build)


def _build_product(
    lhs: SSAValue, rhs: SSAValue, sizes: Iterable[Attribute], build: OpBuilder
) -> SSAValue:
    """Sum the outer products of two column-major matrices, in order."""
    rows, depth, columns = map(read_attribute, sizes)
    elements = [(row, column) for column in range(columns) for row in range(rows)]
    multiply, add = (llvm.FMulOp, llvm.FAddOp) if is_float(lhs.type) else (llvm.MulOp, llvm.AddOp)
    products = [
        build(
            multiply,
            build_shuffle(lhs, lhs, [k * rows + row for row, _ in elements], build),
            build_shuffle(rhs, rhs, [column * depth + k for _, column in elements], build),
        )
        for k in range(depth)
    ]
    return reduce(lambda total, product: build(add, total, product), products)


@rule(MatrixTransposeOp)
def expand_matrix_transpose(root: Any, build: OpBuilder):
    """A matrix is stored column by column."""
    return _build_transpose(root.matrix, root.rows.value.data, root.columns.value.data, build)


@rule(MatrixMultiplyOp)
def expand_matrix_multiply(root: Any, build: OpBuilder):
    """The product is a sum of outer products, in order. A matrix is stored column by column."""
    sizes = root.lhs_rows, root.lhs_columns, root.rhs_columns
    return _build_product(root.lhs, root.rhs, sizes, build)


RULES = RuleSet.of_module(globals())


@rule(MatrixTransposeOp)
def expand_row_major_transpose(root: Any, build: OpBuilder):
    """A row-major matrix has the lanes of its column-major transpose."""
    return _build_transpose(root.matrix, root.columns.value.data, root.rows.value.data, build)


@rule(MatrixMultiplyOp)
def expand_row_major_multiply(root: Any, build: OpBuilder):
    """The transpose of a product is the product of the transposes, in reverse order."""
    sizes = root.rhs_columns, root.lhs_columns, root.lhs_rows
    return _build_product(root.rhs, root.lhs, sizes, build)


_ROW_MAJOR_RULES = RuleSet([expand_row_major_transpose, expand_row_major_multiply])


@dataclass(frozen=True)
class ExpandMatricesPass(ModulePass):
    """Expand `llvm.intr.matrix` products and transposes. Each rule removes one, so this ends."""

    name = "vd-expand-matrices"
    row_major: bool = False
    """Read matrices row by row, like LLVM's `-matrix-default-layout=row-major`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_greedily(_ROW_MAJOR_RULES if self.row_major else RULES, op)
