"""A static control part, its statements and their accesses."""

from collections.abc import Sequence
from typing import ClassVar, Self

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FlatSymbolRefAttrConstr,
    IndexType,
    MemRefElementTypeInterface,
    MemRefType,
    StringAttr,
    i64,
)
from xdsl.ir import Block, Region, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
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
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoMemoryEffect, NoTerminator
from xdsl.utils.exceptions import VerifyException

from ..upstream.types import get_memref_type
from .schedule import ScheduleNode
from .syntax import (
    SEGMENT_OPTIONS,
    StructuredOp,
    create_string_array,
    get_region_ops,
    parse_bindings,
    parse_integers,
    print_bindings,
    verify_children,
    verify_names,
)

NARROW_ATTR = "polly.narrow"
"""Marks a view whose subscripts the source computed in i32, so its offsets must fit in i32."""


@irdl_op_definition
class ArrayOp(IRDLOperation):
    """Allocate an array for the lifetime of its scop.

    A size may refer to parameters, and may be a `min(...)`.
    """

    name = "polly.array"
    sizes = prop_def(StringAttr)
    result = result_def(MemRefType)
    assembly_format = "$sizes attr-dict `:` type($result)"


@irdl_op_definition
class StatementOp(StructuredOp):
    """Define a statement, whose body runs once for each point of its iteration domain.

        polly.stmt @S0(i, j) at [0, 1, 0] domain "0 <= j <= i < n" { ... }

    `at [a, b, c]` gives the original order, as the vector (a, i, b, j, c) for iterators i and j.
    A statement without it is a copy statement, which a `polly.extension` schedules.
    """

    name = "polly.stmt"
    sym_name = prop_def(StringAttr)
    iterators = prop_def(ArrayAttr[StringAttr])
    domain = prop_def(StringAttr)
    position = opt_prop_def(DenseArrayBase.constr(i64))
    body = region_def("single_block")
    traits = traits_def(NoTerminator())

    def __init__(
        self,
        name: str,
        iterators: Sequence[str],
        domain: str,
        position: Sequence[int] | None,
        body: Region,
    ) -> None:
        properties = {
            "sym_name": StringAttr(name),
            "iterators": create_string_array(iterators),
            "domain": StringAttr(domain),
            "position": None if position is None else DenseArrayBase.from_list(i64, position),
        }
        super().__init__(properties=properties, regions=[body])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name = parser.parse_symbol_name().data
        names = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_identifier)
        position = parse_integers(parser) if parser.parse_optional_keyword("at") else None
        parser.parse_keyword("domain")
        domain = parser.parse_str_literal()
        return cls(name, names, domain, position, parser.parse_region([]))

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name.data)
        printer.print_string(f"({', '.join(name.data for name in self.iterators)})")
        if self.position is not None:
            printer.print_string(f" at {list(self.position.get_values())}")
        printer.print_string(f" domain {self.domain} ")
        printer.print_region(self.body, print_entry_block_args=False)

    def verify_(self) -> None:
        verify_names(self.iterators, len(self.iterators))
        if self.position is not None and len(self.position) != len(self.iterators) + 1:
            count = len(self.iterators)
            raise VerifyException(f"{count} iterators need a position of {count + 1} numbers")


@irdl_op_definition
class ScopOp(StructuredOp):
    """Define a static control part: statements, and the schedule of their instances.

        polly.scop(n = %0) assume "n >= 0" when "n >= 64" { ... } schedule { ... } otherwise { ... }

    `otherwise` holds the original code. It runs instead of the schedule if the parameters violate
    the assumption, or if a written array overlaps another array or itself. It also runs, with
    the arrays declared disjoint to LLVM, for parameters outside `when`.
    """

    name = "polly.scop"
    parameters = var_operand_def(IndexType)
    names = prop_def(ArrayAttr[StringAttr])
    assume = opt_prop_def(StringAttr)
    when = opt_prop_def(StringAttr)
    statements = region_def()
    schedule = region_def()
    otherwise = region_def()
    traits = traits_def(NoTerminator())

    def __init__(
        self,
        names: Sequence[str],
        parameters: Sequence[SSAValue],
        assume: str | None,
        regions: Sequence[Region],
        when: str | None = None,
    ) -> None:
        properties = {
            "names": create_string_array(names),
            "assume": StringAttr(assume) if assume else None,
            "when": None if when is None else StringAttr(when),
        }
        super().__init__(operands=[parameters], properties=properties, regions=regions)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        names, values = parse_bindings(parser)
        assume, when = (
            parser.parse_str_literal() if parser.parse_optional_keyword(keyword) else None
            for keyword in ("assume", "when")
        )
        regions = [parser.parse_region()]
        for keyword in ("schedule", "otherwise"):
            parser.parse_keyword(keyword)
            regions.append(parser.parse_region())
        regions = [region if region.blocks else Region(Block()) for region in regions]
        return cls(names, values, assume, regions, when)

    def print(self, printer: Printer) -> None:
        print_bindings(printer, self.names, self.parameters)
        if self.assume is not None:
            printer.print_string(f" assume {self.assume}")
        if self.when is not None:
            printer.print_string(f" when {self.when}")
        for keyword, region in zip((" ", " schedule ", " otherwise "), self.regions, strict=True):
            printer.print_string(keyword)
            printer.print_region(region, print_empty_block=False)

    def verify_(self) -> None:
        verify_names(self.names, len(self.parameters))
        verify_children(self, self.statements, (StatementOp, ArrayOp))
        verify_children(self, self.schedule, (ScheduleNode,))
        if any(len(region.blocks) != 1 for region in self.regions):
            raise VerifyException("each region of a polly.scop must have one block")
        names = [
            op.sym_name.data
            for op in get_region_ops(self.statements)
            if isinstance(op, StatementOp)
        ]
        if len(set(names)) != len(names):
            raise VerifyException(f"statements need distinct names, got {names}")


@irdl_op_definition
class IndexOp(IRDLOperation):
    """Evaluate an expression of the iterators and parameters. Each statement copy recomputes it."""

    name = "polly.index"
    expression = prop_def(StringAttr)
    result = result_def(IndexType)
    traits = traits_def(NoMemoryEffect())
    assembly_format = "$expression attr-dict"


class AccessOp(IRDLOperation):
    """Each `_` in `subscripts` stands for the next `indirect` operand, which isl cannot model.

    With `via`, a local array and its subscripts (which may refer to loops) replace `array`.
    """

    array = operand_def(MemRefType)
    indirect = var_operand_def(IndexType)
    local = opt_operand_def(MemRefType)
    subscripts = prop_def(StringAttr)
    local_subscripts = opt_prop_def(StringAttr)
    irdl_options = SEGMENT_OPTIONS

    def verify_access(self, value: SSAValue) -> None:
        for array in (self.array, self.local or self.array):
            if get_memref_type(array).element_type != value.type:
                raise VerifyException(f"the element type of {array.type} is not {value.type}")
        if (self.local is None) != (self.local_subscripts is None):
            raise VerifyException(
                "`local` and `local_subscripts` must both be set or both be absent"
            )


_ACCESS_FORMAT = (
    "$array $subscripts (`(` $indirect^ `)`)? (`via` $local^ $local_subscripts `:` type($local))? "
    "attr-dict `:` type($array)"
)


@irdl_op_definition
class LoadOp(AccessOp):
    """Read an array element in a statement."""

    name = "polly.load"
    result = result_def()
    traits = traits_def(MemoryReadEffect())
    assembly_format = _ACCESS_FORMAT + " `->` type($result)"

    def __init__(
        self, array: SSAValue, subscripts: StringAttr, indirect: Sequence[SSAValue] = ()
    ) -> None:
        super().__init__(
            operands=[array, indirect, []],
            properties={"subscripts": subscripts},
            result_types=[get_memref_type(array).element_type],
        )

    def verify_(self) -> None:
        self.verify_access(self.result)


@irdl_op_definition
class StoreOp(AccessOp):
    """Write an array element in a statement."""

    name = "polly.store"
    value = operand_def()
    traits = traits_def(MemoryWriteEffect())
    assembly_format = "$value `,` " + _ACCESS_FORMAT + " `,` type($value)"

    def __init__(
        self,
        value: SSAValue,
        array: SSAValue,
        subscripts: StringAttr,
        indirect: Sequence[SSAValue] = (),
    ) -> None:
        super().__init__(
            operands=[value, array, indirect, []], properties={"subscripts": subscripts}
        )

    def verify_(self) -> None:
        self.verify_access(self.value)


@irdl_op_definition
class StagedOp(IRDLOperation):
    """Return `value`, loaded from `local` within the extension of the copy `statement`."""

    name = "polly.staged"
    T: ClassVar = VarConstraint.get("T", MemRefElementTypeInterface)
    value = operand_def(T)
    local = operand_def(MemRefType.constr(T))
    subscripts = prop_def(StringAttr)
    statement = prop_def(FlatSymbolRefAttrConstr)
    result = result_def(T)
    traits = traits_def(MemoryReadEffect())
    assembly_format = "$value `in` $local $subscripts `by` $statement attr-dict `:` type($local)"
