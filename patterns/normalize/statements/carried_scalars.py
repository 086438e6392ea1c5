"""Narrows the integer scalars that statements pass to each other, such as a running maximum."""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, MemRefType
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ...analysis.ranges import RangeAnalysis, get_signed_range, get_unsigned_range
from ...analysis.reduction_kinds import get_reduction_kind
from ...builder import OpBuilder
from ...values import get_constant_integer

_SCALAR_WIDTHS = (8, 16)


def narrow_scalar(scalar: polly.ArrayOp, statements: Sequence[polly.StatementOp]) -> polly.ArrayOp:
    """Return a narrower rank-0 array, if all stored values fit it whenever all loaded ones do.

    `s = max(s, ext(a))` becomes `s = trunc(max(ext(s), ext(a)))`, which the rules then narrow.
    """
    type = get_memref_type(scalar.result)
    if type.shape.data or not isinstance(type.element_type, IntegerType):
        return scalar
    accesses = _collect_accesses(scalar, statements)
    loaded = [op.result for op in accesses if isinstance(op, polly.LoadOp)]
    stored = [op.value for op in accesses if isinstance(op, polly.StoreOp)]
    # A reduction stays one only if its terms fit too.
    values = [*stored, *(term for value in stored for term in _find_reduction_terms(value, loaded))]
    for width in _SCALAR_WIDTHS:
        for limits, extend in (
            (get_unsigned_range(width), arith.ExtUIOp),
            (get_signed_range(width), arith.ExtSIOp),
        ):
            ranges = RangeAnalysis(dict.fromkeys(loaded, limits))
            is_narrower = stored and width < get_element_bit_width(stored[0].type)
            if is_narrower and all(ranges.is_within(value, limits) for value in values):
                return _retype_scalar(scalar, accesses, IntegerType(width), extend)
    return scalar


def fold_flag_selects(scalar: polly.ArrayOp, statements: Sequence[polly.StatementOp]) -> None:
    """If `scalar` only ever holds 0 or 1, rewrite `flag == 0 ? 1 : flag` and the like to constants.

    The new value of such a flag then no longer depends on the old one.
    """
    accesses = _collect_accesses(scalar, statements)
    loaded = [op.result for op in accesses if isinstance(op, polly.LoadOp)]
    if (
        not loaded
        or not isinstance(loaded[0].type, IntegerType)
        or get_memref_type(scalar.result).shape.data
    ):
        return
    ranges = RangeAnalysis(dict.fromkeys(loaded, (0, 1)))
    stored = [op.value for op in accesses if isinstance(op, polly.StoreOp)]
    if not all(ranges.is_within(value, (0, 1)) for value in stored):
        return
    for flag in loaded:
        for use in list(flag.uses):
            if not isinstance(op := use.operation, arith.SelectOp) or use.index == 0:
                continue
            test = op.cond.owner
            if not isinstance(test, arith.CmpiOp) or test.lhs is not flag:
                continue
            predicate = arith.CMPI_COMPARISON_OPERATIONS[test.predicate.value.data]
            if predicate in ("eq", "ne") and (constant := get_constant_integer(test.rhs)) in (0, 1):
                is_equal = (predicate == "eq") == (use.index == 1)
                value = int(is_equal == (constant == 1))
                if get_constant_integer(op.operands[3 - use.index]) == value:
                    Rewriter.replace_op(op, [], [op.operands[3 - use.index]])


def _collect_accesses(
    scalar: polly.ArrayOp, statements: Sequence[polly.StatementOp]
) -> list[polly.AccessOp]:
    members = set[Operation](statements)
    return [
        op
        for use in scalar.result.uses
        if isinstance(op := use.operation, polly.AccessOp) and op.get_toplevel_object() in members
    ]


def _find_reduction_terms(stored: SSAValue, loaded: Sequence[SSAValue]) -> Sequence[SSAValue]:
    if not isinstance(step := stored.owner, Operation) or get_reduction_kind(step) is None:
        return ()
    is_update = any(value in loaded and value.has_one_use() for value in step.operands)
    return step.operands if is_update and stored.has_one_use() else ()


def _retype_scalar(
    scalar: polly.ArrayOp,
    accesses: Sequence[polly.AccessOp],
    element_type: IntegerType,
    extend: type[Operation],
) -> polly.ArrayOp:
    narrow = polly.ArrayOp.build(
        properties=scalar.properties, result_types=[MemRefType(element_type, [])]
    )
    narrow.result.name_hint = scalar.result.name_hint
    for op in accesses:
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        if isinstance(op, polly.StoreOp):
            op.set_operands([build(arith.TruncIOp, op.value, type=element_type), narrow.result])
        else:
            (value,) = build.insert(polly.LoadOp(narrow.result, op.subscripts)).results
            Rewriter.replace_op(op, [], [build(extend, value, type=op.results[0].type)])
    return narrow
