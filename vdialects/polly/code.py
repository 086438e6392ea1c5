"""The ops that `polly-codegen` emits: statement copies, and their strided vector accesses."""

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import (
    I64,
    ArrayAttr,
    DenseArrayBase,
    FlatSymbolRefAttrConstr,
    IndexType,
    MemRefType,
    StringAttr,
    SymbolRefAttr,
    VectorType,
    i1,
    i32,
    i64,
)
from xdsl.dialects.vector import CombiningKindAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoTerminator
from xdsl.utils.exceptions import VerifyException

from ..upstream.types import get_element_type, get_lane_count, get_memref_type, replace_element_type
from .syntax import (
    INDEX,
    MAX_LANES,
    SEGMENT_OPTIONS,
    StructuredOp,
    create_string_array,
    parse_bindings,
    parse_integers,
    print_bindings,
    verify_names,
)

NONZERO_TRIP_ATTR = "polly.entered"
"""Marks an `scf.for` whose trip count is at least 1."""
PREFETCH_ATTR = "polly.prefetch"
"""Marks the `scf.for` of a band that has the `prefetch` flag."""
ALIGNED_ATTR = "polly.aligned"
"""Marks an `scf.if` in whose first region each contiguous vector is aligned to its size."""
DISJOINT_ATTR = "polly.apart"
"""Marks the strided accesses whose indices a `polly.copy` lists in `apart`."""


@irdl_op_definition
class CodeOp(StructuredOp):
    """Hold statements and the loops that copy them. No written array in it aliases another."""

    name = "polly.code"
    body = region_def("single_block")
    traits = traits_def(NoTerminator())
    assembly_format = "attr-dict-with-keyword $body"


@irdl_op_definition
class ParallelOp(StructuredOp):
    """Split a range into chunks and run the body on each, in parallel if `work` is large enough.

    The body's arguments are the start and stop of its chunk. `work` is the estimated cycle count of
    the entire range. If it is 0, the range is a single chunk.
    """

    name = "polly.parallel"
    start = operand_def(IndexType)
    stop = operand_def(IndexType)
    work = operand_def(IndexType)
    body = region_def("single_block")
    traits = traits_def(NoTerminator())
    assembly_format = "$start `to` $stop `work` $work attr-dict-with-keyword $body"

    def verify_(self) -> None:
        if (types := self.body.block.arg_types) != (INDEX, INDEX):
            listed = ", ".join(map(str, types))
            raise VerifyException(f"the body takes two indices, got ({listed})")


@irdl_op_definition
class CopyOp(IRDLOperation):
    """Run a copy of `statement` with each of `names` bound to its entry in `values`.

        polly.copy @S0(i = %0, j = %1) lanes 8 (j: 1) mask %2 unroll 4 (i: 1) staged [@P] apart [0]

    `lanes 8 (j: 1)` runs 8 independent instances at once, with j increasing by 1 per lane, and
    `mask` disables some lanes; at least one is active. `unroll 4 (i: 1)` repeats those instances in
    order. `staged` lists the copy statements whose arrays are filled. The accesses whose indices
    are in `apart` are disjoint from all other accesses of the innermost loop.
    """

    name = "polly.copy"
    values = var_operand_def(IndexType)
    mask = opt_operand_def(VectorType)
    statement = prop_def(FlatSymbolRefAttrConstr)
    names = prop_def(ArrayAttr[StringAttr])
    lanes = opt_prop_def(DenseArrayBase.constr(i64))
    """The lane count, followed by the per-lane step of each of `names`."""
    unroll = prop_def(ArrayAttr[DenseArrayBase[I64]])
    staged = prop_def(ArrayAttr[StringAttr])
    apart = prop_def(DenseArrayBase.constr(i64))
    irdl_options = SEGMENT_OPTIONS

    def __init__(
        self,
        statement: str,
        names: Sequence[str],
        values: Sequence[SSAValue],
        lanes: Sequence[int] | None = None,
        unroll: Sequence[Sequence[int]] = (),
        mask: SSAValue | None = None,
        staged: Sequence[str] = (),
        apart: Sequence[int] = (),
    ) -> None:
        properties: dict[str, Attribute | None] = {
            "statement": SymbolRefAttr(statement),
            "names": create_string_array(names),
            "lanes": None if lanes is None else DenseArrayBase.from_list(i64, lanes),
            "unroll": ArrayAttr(DenseArrayBase.from_list(i64, steps) for steps in unroll),
            "staged": create_string_array(staged),
            "apart": DenseArrayBase.from_list(i64, apart),
        }
        super().__init__(operands=[values, mask], properties=properties)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        statement = parser.parse_symbol_name().data
        names, values = parse_bindings(parser)

        def parse_step() -> tuple[str, int]:
            if (name := parser.parse_identifier()) not in names:
                parser.raise_error(f"expected one of the names {names}, got '{name}'")
            parser.parse_punctuation(":")
            return name, parser.parse_integer()

        def parse_replication() -> list[int]:
            count = parser.parse_integer(allow_negative=False)
            steps = dict(parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_step))
            return [count, *(steps.get(name, 0) for name in names)]

        lanes = parse_replication() if parser.parse_optional_keyword("lanes") else None
        mask = None
        if lanes and parser.parse_optional_keyword("mask"):
            mask = parser.parse_operand(VectorType(i1, lanes[:1]))
        unroll: list[list[int]] = []
        while parser.parse_optional_keyword("unroll"):
            unroll.append(parse_replication())
        staged: list[StringAttr] = []
        if parser.parse_optional_keyword("staged"):
            square = parser.Delimiter.SQUARE
            staged = parser.parse_comma_separated_list(square, parser.parse_symbol_name)
        apart = parse_integers(parser) if parser.parse_optional_keyword("apart") else []
        return cls(statement, names, values, lanes, unroll, mask, [s.data for s in staged], apart)

    def print(self, printer: Printer) -> None:
        def print_replication(keyword: str, count_and_steps: Sequence[int]) -> None:
            pairs = zip(self.names, count_and_steps[1:], strict=True)
            steps = ", ".join(f"{name.data}: {step}" for name, step in pairs if step)
            printer.print_string(f" {keyword} {count_and_steps[0]} ({steps})")

        printer.print_string(f" {self.statement}")
        print_bindings(printer, self.names, self.values)
        if self.lanes is not None:
            print_replication("lanes", self.lanes.get_values())
        if self.mask is not None:
            printer.print_string(" mask ")
            printer.print_ssa_value(self.mask)
        for count_and_steps in self.unroll:
            print_replication("unroll", count_and_steps.get_values())
        if len(self.staged):
            names = ", ".join(str(SymbolRefAttr(name)) for name in self.staged)
            printer.print_string(f" staged [{names}]")
        if len(self.apart):
            printer.print_string(f" apart {list(self.apart.get_values())}")

    def verify_(self) -> None:
        verify_names(self.names, len(self.values))
        replications = [*self.unroll, *([] if self.lanes is None else [self.lanes])]
        for numbers in (replication.get_values() for replication in replications):
            if len(numbers) != len(self.names) + 1 or not 1 <= numbers[0] <= MAX_LANES:
                raise VerifyException(
                    f"expected a count from 1 to {MAX_LANES} and a step for each name, "
                    f"got {list(numbers)}"
                )
        if self.mask is not None and (
            self.lanes is None or get_lane_count(self.mask.type) != self.lanes.get_values()[0]
        ):
            raise VerifyException(f"mask {self.mask.type} must have the lane count of the copy")


class StridedOp(IRDLOperation):
    """Lane k is `array[subscripts + k * strides]`. A scalar has one lane.

    Masked-off lanes are not accessed. If every stride is 0, at least one lane is active.
    """

    array = operand_def(MemRefType)
    subscripts = var_operand_def(IndexType)
    mask = opt_operand_def(VectorType)
    strides = prop_def(DenseArrayBase.constr(i64))
    irdl_options = SEGMENT_OPTIONS

    def verify_lanes(self, type: Attribute) -> None:
        array_type = get_memref_type(self.array)
        if not len(self.subscripts) == len(self.strides) == array_type.get_num_dims():
            raise VerifyException(
                f"{array_type} needs {array_type.get_num_dims()} subscripts and strides"
            )
        if array_type.element_type not in (type, get_element_type(type)):
            raise VerifyException(f"{array_type} and {type} have different element types")
        if self.mask is not None and self.mask.type != replace_element_type(type, i1):
            raise VerifyException(f"{type} cannot be masked by {self.mask.type}")


_STRIDED_FORMAT = (
    "$array `[` $subscripts `]` `stride` $strides (`mask` $mask^ `:` type($mask))? attr-dict "
    "`:` type($array)"
)


@irdl_op_definition
class StridedLoadOp(StridedOp):
    """Load lanes at a constant stride."""

    name = "polly.strided_load"
    result = result_def()
    traits = traits_def(MemoryReadEffect())
    assembly_format = _STRIDED_FORMAT + " `->` type($result)"

    def verify_(self) -> None:
        self.verify_lanes(self.result.type)


@irdl_op_definition
class StridedStoreOp(StridedOp):
    """Store lanes in order. With `combine`, each lane is reduced into the element in memory."""

    name = "polly.strided_store"
    value = operand_def()
    kind = opt_prop_def(CombiningKindAttr)
    traits = traits_def(MemoryWriteEffect())
    assembly_format = "(`combine` $kind^)? $value `,` " + _STRIDED_FORMAT + " `,` type($value)"

    def verify_(self) -> None:
        self.verify_lanes(self.value.type)
        if self.kind is not None and any(self.strides.get_values()):
            raise VerifyException("lanes can be combined only into one element, at stride 0")


def create_strided_access(
    array: SSAValue,
    subscripts: Sequence[SSAValue],
    strides: Sequence[int],
    mask: SSAValue | None,
    data: SSAValue | Attribute,
) -> StridedOp:
    """Create a strided store if `data` is a value, or a strided load if it is the result type."""
    operands = [array, *subscripts, *([] if mask is None else [mask])]
    segment_sizes = [1, len(subscripts), int(mask is not None)]
    is_store = isinstance(data, SSAValue)
    properties = {
        "strides": DenseArrayBase.from_list(i64, strides),
        "operandSegmentSizes": DenseArrayBase.from_list(i32, [1] * is_store + segment_sizes),
    }
    if isinstance(data, SSAValue):
        return StridedStoreOp.create(operands=[data, *operands], properties=properties)
    return StridedLoadOp.create(operands=operands, result_types=[data], properties=properties)
