"""`scf` syntax and properties that xDSL lacks."""

from collections.abc import Sequence
from typing import Self, cast

from xdsl.dialects import scf
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    DenseArrayBase,
    TensorType,
    UnitAttr,
    i1,
    i64,
)
from xdsl.dialects.utils import get_dynamic_index_list, parse_assignment, split_dynamic_index_list
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, NoTerminator

from ..xdsl_internals import set_op_class
from .refinement import refine_op_class, require_true
from .syntax import (
    INDEX,
    append_terminator,
    parse_body,
    parse_branches,
    parse_indices,
    parse_result_types,
    print_body,
    print_items,
    print_result_types,
)

UNSIGNED_CMP = "unsignedCmp"


def _verify_yield(block: Block, types: Sequence[Attribute]) -> None:
    terminator = block.last_op
    require_true(
        isinstance(terminator, scf.YieldOp) and terminator.operand_types == tuple(types),
        f"expected an scf.yield of ({', '.join(map(str, types))})",
    )


@refine_op_class(unsignedCmp=UnitAttr)
class ForOp(scf.ForOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        unsigned = parser.parse_optional_keyword("unsigned")
        induction_var, start = parse_assignment(parser)
        bounds = [start]
        for keyword in ("to", "step"):
            parser.parse_keyword(keyword)
            bounds.append(parser.parse_unresolved_operand())
        iter_args = []
        if parser.parse_optional_keyword("iter_args"):
            paren = parser.Delimiter.PAREN
            iter_args = parser.parse_comma_separated_list(paren, lambda: parse_assignment(parser))
        types = parse_result_types(parser)
        type = parser.parse_type() if parser.parse_optional_punctuation(":") else INDEX
        unresolved = [*bounds, *(init for _, init in iter_args)]
        operands = parser.resolve_operands(unresolved, [type, type, type, *types], parser.pos)
        arguments = [name.resolve(t) for (name, _), t in zip(iter_args, types, strict=True)]
        return cls.create(
            operands=operands,
            result_types=types,
            properties={UNSIGNED_CMP: UnitAttr()} if unsigned else {},
            regions=[parse_body(parser, scf.YieldOp, [induction_var.resolve(type), *arguments])],
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(" unsigned" * (UNSIGNED_CMP in self.properties))
        scf.ForOp.print(self, printer)

    def verify_(self) -> None:
        require_true(self.iter_args.types == self.result_types, "needs a result for each iter_arg")


@refine_op_class()
class IfOp(scf.IfOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        condition = parser.parse_operand(i1)
        types = parse_result_types(parser)
        regions = parse_branches(parser, scf.YieldOp)
        attributes = parser.parse_optional_attr_dict()
        return cls.create(
            operands=[condition], result_types=types, regions=regions, attributes=attributes
        )

    def verify_(self) -> None:
        require_true(self.false_region.blocks or not self.results, "needs an else for its results")
        for block in (*self.true_region.blocks, *self.false_region.blocks):
            require_true(not block.args, "its regions take no arguments")
            _verify_yield(block, self.result_types)


@refine_op_class(xdsl_verifier=False)
class WhileOp(scf.WhileOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        iter_args = parser.parse_optional_comma_separated_list(
            parser.Delimiter.PAREN, lambda: parse_assignment(parser)
        )
        names, inits = [name for name, _ in iter_args or ()], [init for _, init in iter_args or ()]
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        operands = parser.resolve_operands(inits, type.inputs.data, parser.pos)
        before = parser.parse_region(
            [n.resolve(t) for n, t in zip(names, type.inputs, strict=True)]
        )
        parser.parse_keyword("do")
        after = parser.parse_region()
        attributes = parser.parse_optional_attr_dict_with_keyword()
        return cls.create(
            operands=operands,
            result_types=type.outputs.data,
            regions=[before, after],
            attributes=attributes.data if attributes else {},
        )

    def verify_(self) -> None:
        before, after = self.before_region.block, self.after_region.block
        require_true(
            before.arg_types == self.operand_types, "the first region must take the operands"
        )
        require_true(
            after.arg_types == self.result_types, "the second region must take the results"
        )
        end = before.last_op
        is_valid = isinstance(end, scf.ConditionOp) and end.args.types == self.result_types
        require_true(
            is_valid, "the first region must end in an scf.condition that passes the results"
        )
        _verify_yield(after, self.operand_types)


@refine_op_class()
class ParallelOp(scf.ParallelOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        paren = parser.Delimiter.PAREN
        induction_vars = parser.parse_comma_separated_list(
            paren, lambda: parser.parse_argument(expect_type=False).resolve(INDEX)
        )
        bounds = [
            (parser.parse_characters(separator), parse_indices(parser, paren))[1]
            for separator in ("=", "to", "step")
        ]
        inits = []
        if parser.parse_optional_keyword("init"):
            inits = parser.parse_comma_separated_list(paren, parser.parse_unresolved_operand)
        types = parse_result_types(parser)
        return cls.build(
            operands=[*bounds, parser.resolve_operands(inits, types, parser.pos)],
            result_types=[types],
            regions=[parse_body(parser, scf.ReduceOp, induction_vars)],
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " (", self.body.block.args, ") = (", self.lowerBound, ") to (")
        print_items(printer, self.upperBound, ") step (", self.step, ")")
        if self.initVals:
            print_items(printer, " init (", self.initVals, ")")
        print_result_types(printer, self)
        print_body(printer, self.body)
        printer.print_op_attributes(self.attributes)


@irdl_op_definition
class InParallelOp(IRDLOperation):
    """End the body of an `scf.forall`, with the slices that the iteration writes."""

    name = "scf.forall.in_parallel"
    region = region_def("single_block")
    traits = traits_def(IsTerminator(), NoTerminator())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        if not (region := parser.parse_region()).blocks:
            region.add_block(Block())
        return cls.create(regions=[region], attributes=parser.parse_optional_attr_dict())

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_region(self.region, print_empty_block=False)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        require_true(isinstance(self.parent_op(), ForallOp), "must end an scf.forall")
        is_valid = all(op.name == "tensor.parallel_insert_slice" for op in self.region.ops)
        require_true(is_valid, "may hold only tensor.parallel_insert_slice")


_FORALL_BOUNDS = "staticLowerBound", "staticUpperBound", "staticStep"


@irdl_op_definition
class ForallOp(IRDLOperation):
    """Run the body for each point of a box, in any order. Each writes slices of `outputs`."""

    name = "scf.forall"
    dynamic_lower_bound = var_operand_def(INDEX)
    dynamic_upper_bound = var_operand_def(INDEX)
    dynamic_step = var_operand_def(INDEX)
    outputs = var_operand_def(TensorType)
    staticLowerBound = prop_def(DenseArrayBase.constr(i64))
    staticUpperBound = prop_def(DenseArrayBase.constr(i64))
    staticStep = prop_def(DenseArrayBase.constr(i64))
    mapping = opt_prop_def(ArrayAttr)
    res = var_result_def(TensorType)
    body = region_def("single_block")
    irdl_options = (AttrSizedOperandSegments(),)

    def get_bounds(self) -> list[Sequence[SSAValue | int]]:
        """Return the lower bounds, the upper bounds and the steps."""
        dynamic = self.dynamic_lower_bound, self.dynamic_upper_bound, self.dynamic_step
        return [
            get_dynamic_index_list(getattr(self, name).get_values(), values, DYNAMIC_INDEX)
            for name, values in zip(_FORALL_BOUNDS, dynamic, strict=True)
        ]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        paren = parser.Delimiter.PAREN

        def parse_bound() -> SSAValue | int:
            number = parser.parse_optional_integer()
            return parser.parse_operand(INDEX) if number is None else number

        def parse_bounds(separator: str) -> list[SSAValue | int]:
            parser.parse_characters(separator)
            return parser.parse_comma_separated_list(paren, parse_bound)

        counters = parser.parse_comma_separated_list(
            paren, lambda: parser.parse_argument(expect_type=False).resolve(INDEX)
        )
        if parser.parse_optional_keyword("in"):
            stops = parser.parse_comma_separated_list(paren, parse_bound)
            bounds = [[0] * len(stops), stops, [1] * len(stops)]
        else:
            bounds = list(map(parse_bounds, ("=", "to", "step")))
        shared = []
        if parser.parse_optional_keyword("shared_outs"):
            shared = parser.parse_comma_separated_list(paren, lambda: parse_assignment(parser))
        types = parse_result_types(parser)
        outputs = parser.resolve_operands([value for _, value in shared], types, parser.pos)
        arguments = [name.resolve(type) for (name, _), type in zip(shared, types, strict=True)]
        body = parser.parse_region([*counters, *arguments])
        if not isinstance(body.blocks[-1].last_op, InParallelOp):
            body.blocks[-1].add_op(InParallelOp.create(regions=[Region(Block())]))
        attributes = parser.parse_optional_attr_dict()
        lists = [split_dynamic_index_list(entries, DYNAMIC_INDEX) for entries in bounds]
        properties = {
            name: DenseArrayBase.from_list(i64, static)
            for name, (static, _) in zip(_FORALL_BOUNDS, lists, strict=True)
        }
        return cls.build(
            operands=[*(dynamic for _, dynamic in lists), outputs],
            result_types=[types],
            properties={**properties, "mapping": attributes.pop("mapping", None)},
            attributes=attributes,
            regions=[body],
        )

    def print(self, printer: Printer) -> None:
        (starts, stops, steps), arguments = self.get_bounds(), self.body.block.args
        print_items(printer, " (", arguments[: len(starts)], ") = (", starts, ") to (", stops)
        print_items(printer, ") step (", steps, ")")
        if self.outputs:
            printer.print_string(" shared_outs(")
            pairs = zip(arguments[len(starts) :], self.outputs, strict=True)
            printer.print_list(pairs, lambda pair: print_items(printer, pair[0], " = ", pair[1]))
            printer.print_string(")")
        print_result_types(printer, self)
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False)
        mapping = {} if self.mapping is None else {"mapping": self.mapping}
        printer.print_op_attributes(mapping | self.attributes)

    def verify_(self) -> None:
        lists = [getattr(self, name).get_values() for name in _FORALL_BOUNDS]
        dynamic = self.dynamic_lower_bound, self.dynamic_upper_bound, self.dynamic_step
        is_valid = len(set(map(len, lists))) == 1 and all(
            static.count(DYNAMIC_INDEX) == len(values)
            for static, values in zip(lists, dynamic, strict=True)
        )
        require_true(is_valid, "needs two bounds and a step for each loop")
        require_true(self.outputs.types == self.result_types, "needs a result for each output")
        block, types = self.body.block, (*[INDEX] * len(lists[0]), *self.result_types)
        require_true(block.arg_types == types, "the body must take the counters and the outputs")
        require_true(isinstance(block.last_op, InParallelOp), "must end in scf.forall.in_parallel")


@refine_op_class(no_inline=UnitAttr)
class ExecuteRegionOp(scf.ExecuteRegionOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls.create(
            result_types=parse_result_types(parser),
            properties={"no_inline": UnitAttr()}
            if parser.parse_optional_keyword("no_inline")
            else {},
            regions=[parser.parse_region()],
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_result_types(printer, self)
        printer.print_string(" no_inline " if self.properties else " ")
        printer.print_region(self.region)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        require_true(not self.region.blocks[0].args, "its region takes no arguments")
        for block in self.region.blocks:
            if block.last_op is None or not block.last_op.successors:
                _verify_yield(block, self.result_types)


@refine_op_class()
class IndexSwitchOp(scf.IndexSwitchOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        op = scf.IndexSwitchOp.parse(parser)
        for region in op.regions:
            append_terminator(region, scf.YieldOp)
        set_op_class(op, cls)
        return cast(Self, op)


OPS: tuple[type[Operation], ...] = (
    ExecuteRegionOp,
    ForallOp,
    ForOp,
    IfOp,
    IndexSwitchOp,
    InParallelOp,
    ParallelOp,
    WhileOp,
)
