"""MLIR's syntax for affine expressions, including semi-affine ones and those over SSA values."""

from collections.abc import Callable, Sequence
from typing import cast

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Block, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.mlir_lexer import MLIRToken

from ...xdsl_internals import ExtensibleAffineParser
from ..limits import MAX_EXPRESSION_DEPTH
from ..syntax import INDEX, parse_indices, print_items

_KINDS_BY_TOKEN = {kind.get_token(): kind for kind in AffineBinaryOpKind}
_SUM, _PRODUCT = range(2)


def _compute_depth(expr: AffineExpr) -> int:
    if isinstance(expr, AffineBinaryOpExpr):
        return 1 + max(_compute_depth(expr.lhs), _compute_depth(expr.rhs))
    return 0


class SemiAffineParser(ExtensibleAffineParser):
    """Parses affine expressions, and products and quotients of two non-constant operands."""

    def parse_expression(self, parse_variable: Callable[[], AffineExpr | None]):
        start = self.pos
        expr = super().parse_expression(parse_variable)
        for node in expr.dfs():
            if isinstance(node, AffineConstantExpr) and not -1 << 63 <= node.value < 1 << 63:
                self.raise_error(f"{node.value} does not fit in 64 bits", start)
        return expr

    def create_binary(self, lhs: AffineExpr, rhs: AffineExpr, operator: MLIRToken) -> AffineExpr:
        if operator.text.isalpha() and isinstance(rhs, AffineConstantExpr) and rhs.value <= 0:
            self.raise_error(f"{operator.text} needs a positive divisor, got {rhs}", operator.span)
        try:
            expr = super().create_binary(lhs, rhs, operator)
        except NotImplementedError:
            expr = AffineBinaryOpExpr(_KINDS_BY_TOKEN[operator.text], lhs, rhs)
        if _compute_depth(expr) > MAX_EXPRESSION_DEPTH:
            message = f"an affine expression may be at most {MAX_EXPRESSION_DEPTH} operators deep"
            self.raise_error(message, operator.span)
        return expr


class SSAExpressionParser(SemiAffineParser):
    """Parses expressions such as `%i + symbol(%n)`, and collects the SSA values that they use."""

    def __init__(self, parser: Parser) -> None:
        super().__init__(parser)
        self._parser = parser
        self._dims: dict[SSAValue, int] = {}
        self._symbols: dict[SSAValue, int] = {}

    def _parse_value(self) -> AffineExpr | None:
        if self.parse_optional_keyword("symbol"):
            with self.in_parens():
                value = self._parser.parse_operand(INDEX)
            return AffineSymExpr(self._symbols.setdefault(value, len(self._symbols)))
        if (value := self._parser.parse_optional_operand(INDEX)) is None:
            return None
        return AffineDimExpr(self._dims.setdefault(value, len(self._dims)))

    def parse_ssa_expression(self) -> AffineExpr:
        return self.parse_expression(self._parse_value)

    def build_map(self, results: Sequence[AffineExpr]) -> tuple[AffineMapAttr, list[SSAValue]]:
        """Return the affine map of `results` over the values parsed so far, and its operands."""
        map = AffineMap(len(self._dims), len(self._symbols), tuple(results))
        return AffineMapAttr(map), [*self._dims, *self._symbols]


def parse_subscripts(parser: Parser) -> tuple[AffineMapAttr, list[SSAValue]]:
    reader = SSAExpressionParser(parser)
    return reader.build_map(
        parser.parse_comma_separated_list(parser.Delimiter.SQUARE, reader.parse_ssa_expression)
    )


def is_loop_variant(value: SSAValue) -> bool:
    """Return whether `value` derives from a block argument of an `affine` op.

    MLIR rejects such a value as a symbol, but xDSL's parser makes every subscript one.
    """
    worklist, visited = [value], {value}
    while worklist:
        owner = worklist.pop().owner
        if isinstance(owner, Block):
            if (loop := owner.parent_op()) is not None and loop.dialect_name() == "affine":
                return True
        elif owner.name == "affine.apply":
            worklist += (operand for operand in owner.operands if operand not in visited)
            visited.update(owner.operands)
    return False


def print_expression(
    printer: Printer,
    expr: AffineExpr,
    dim_count: int,
    operands: Sequence[SSAValue],
    min_precedence: int = _SUM,
) -> None:
    """Print `expr` over `operands`, in parentheses if its precedence is below `min_precedence`."""
    if isinstance(expr, AffineConstantExpr):
        return printer.print_int(expr.value)
    if isinstance(expr, AffineDimExpr):
        return print_items(printer, operands[expr.position])
    if isinstance(expr, AffineSymExpr):
        value = operands[dim_count + expr.position]
        return print_items(printer, *[value] if is_loop_variant(value) else ["symbol(", value, ")"])
    expr = cast(AffineBinaryOpExpr, expr)
    precedence = _SUM if expr.kind is AffineBinaryOpKind.Add else _PRODUCT
    token, rhs = expr.kind.get_token(), expr.rhs
    if precedence == _SUM and (subtrahend := _find_subtrahend(rhs)) is not None:
        token, rhs = "-", subtrahend
    printer.print_string("(" * (precedence < min_precedence))
    print_expression(printer, expr.lhs, dim_count, operands, precedence)
    printer.print_string(f" {token} ")
    print_expression(printer, rhs, dim_count, operands, precedence + 1)
    printer.print_string(")" * (precedence < min_precedence))


def _find_subtrahend(term: AffineExpr) -> AffineExpr | None:
    """Return `-term` if the coefficient of `term` is negative, or else None."""
    is_product = isinstance(term, AffineBinaryOpExpr) and term.kind is AffineBinaryOpKind.Mul
    coefficient = cast(AffineBinaryOpExpr, term).rhs if is_product else term
    return -term if isinstance(coefficient, AffineConstantExpr) and coefficient.value < 0 else None


def print_expressions(
    printer: Printer, exprs: Sequence[AffineExpr], dim_count: int, operands: Sequence[SSAValue]
) -> None:
    printer.print_list(exprs, lambda expr: print_expression(printer, expr, dim_count, operands))


def parse_map_operands(parser: Parser, map_or_set: AffineMap | AffineSet) -> list[SSAValue]:
    """Parse `(dims)[symbols]` for `map_or_set`. The symbol list is optional."""
    start = parser.pos
    dims = parse_indices(parser, parser.Delimiter.PAREN)
    symbols = parser.parse_optional_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: parser.parse_operand(INDEX)
    )
    if (len(dims), len(symbols or ())) != (map_or_set.num_dims, map_or_set.num_symbols):
        expected = f"{map_or_set.num_dims} dimensions and {map_or_set.num_symbols} symbols"
        parser.raise_error(f"expected {expected}, got {len(dims)} and {len(symbols or ())}", start)
    return [*dims, *(symbols or ())]


def print_map_operands(
    printer: Printer, map_or_set: AffineMap | AffineSet, operands: Sequence[SSAValue]
) -> None:
    print_items(printer, "(", operands[: map_or_set.num_dims], ")")
    if map_or_set.num_symbols:
        print_items(printer, "[", operands[map_or_set.num_dims :], "]")
