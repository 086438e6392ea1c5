"""Builds ops from the terms that a rule returns."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from xdsl.dialects.builtin import MemRefType, i1
from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.traits import SingleBlockImplicitTerminator

from vdialects.upstream.types import get_element_type, replace_element_type

from ..attributes import Number
from ..builder import INDEX, OpBuilder
from ..properties import convert_property, create_op_from_data, get_declared_properties
from .declarations import (
    SEGMENT_SIZES,
    create_segment_sizes,
    find_declared_type,
    get_result_count,
    has_segment_sizes,
)
from .flags import (
    NO_FLAGS,
    POISON_GENERATING_FLAGS,
    VALUE_ASSUMPTION_FLAGS,
    Flags,
    get_fast_math_flags,
    intersect_flags,
    make_flag_properties,
)
from .terms import PREDICATES, Constant, RegionTerm, Term, Variable
from .verification import INHERITED_PROPERTY

_SELECT_OPS = ("arith.select", "llvm.select")
_F16_MAX = 65504
_get_item: Any = cast(Any, tuple).__getitem__  # xDSL's override for a tuple of values is slow.
_VALUE_CLASSES = frozenset[type]((OpResult, BlockArgument))


def compute_inherited_flags(term: Term, matched: Sequence[Operation]) -> Flags:
    """Return the flags that all `matched` ops share, for the outermost op of their replacement.

    `nnan` and `ninf` also constrain operands, so `term` inherits them only if it reads nothing but
    the root's operands and small constants.
    """
    flags = intersect_flags(matched)
    if flags.isdisjoint(POISON_GENERATING_FLAGS):
        return flags
    root = matched[0]
    root_operands = tuple(root.operands) if get_fast_math_flags(root) else ()
    for operand in term.operands:
        if not (_is_small_constant(operand) or operand in root_operands):
            return flags - POISON_GENERATING_FLAGS
    return flags


def _is_small_constant(operand: Any) -> bool:
    """Return whether `operand` is a constant that is finite in f16 and every wider type."""
    return (
        isinstance(operand, Constant)
        and isinstance(operand.value, Number)
        and abs(operand.value) <= _F16_MAX
    )


class _OpClassInfo:
    """What `TermBuilder` needs to know about an op class."""

    def __init__(self, cls: type[Operation]) -> None:
        self.has_segment_sizes = has_segment_sizes(cls)
        self.inherits_hint = INHERITED_PROPERTY in get_declared_properties(cls)
        self.result_types = [
            find_declared_type(cls, "results", index) for index in range(get_result_count(cls) or 1)
        ]
        """The declared type of each result, or None where it is not fixed."""


_get_class_info = cache(_OpClassInfo)


class TermBuilder:
    """Builds the terms of one rewrite. A term that is used twice is built once."""

    __slots__ = ("arguments", "build", "matched", "ops")

    def __init__(self, build: OpBuilder, matched: Sequence[Operation]) -> None:
        self.build, self.matched = build, matched
        self.ops: dict[Term, Operation] = {}
        self.arguments: dict[object, SSAValue] = {}
        """The arguments of the new blocks around `build`, by variable name or by `id`."""

    def build_value(self, term: Any, type: Attribute, flags: Flags = NO_FLAGS) -> SSAValue:
        """Build a term, number or value. `type` is its type unless it states one."""
        if term.__class__ is not Term:
            return self._build_leaf(term, type)
        types, index = _choose_result_types(term, type), int(term.result_index)
        op = self.ops.get(key := term.origin or term)
        if op is None or op.results[index].type != types[index]:
            op = self.ops[key] = self.build_op(term, types, flags)
        return _get_item(op.results, index)

    def _build_leaf(self, leaf: Any, type: Attribute) -> SSAValue:
        if self.arguments:
            key = leaf.name if isinstance(leaf, Variable) else id(leaf)
            leaf = self.arguments.get(key, leaf)
        if leaf.__class__ in _VALUE_CLASSES:
            return leaf
        if leaf.__class__ is Constant and isinstance(leaf.value, Number):
            return self.build.constant(leaf.value, leaf.type or type)
        if isinstance(leaf, SSAValue):
            return leaf  # pyright: ignore[reportUnknownVariableType]
        if isinstance(leaf, Number):
            return self.build.constant(leaf, type)
        raise InvalidResultError(f"{leaf!r}, which is not a value, term or number")

    def build_op(self, term: Term, types: Sequence[Attribute], flags: Flags) -> Operation:
        """Build the op of `term`, with the result `types`.

        An inner term takes its first value's type, and a number that of its siblings. Inner terms
        compute values that the original program did not, so they take only the `flags` that assume
        nothing about values. A term that sets its own flags keeps them.
        """
        cls, info = term.op, _get_class_info(term.op)
        operands: Sequence[Any] = term.operands
        if self.arguments or not _VALUE_CLASSES.issuperset(map(type, operands)):
            operands = self._build_operands(term, types, flags and flags - VALUE_ASSUMPTION_FLAGS)
        properties = make_flag_properties(cls, flags) if flags else {}
        if term.properties or info.inherits_hint:
            properties = properties | self._convert_properties(term, types)
        if info.has_segment_sizes:
            sizes = create_segment_sizes(cls, len(operands), term.group_sizes)
            properties = {SEGMENT_SIZES: sizes, **properties}
        regions = [self._build_region(cls, region, types) for region in term.regions]
        op = create_op_from_data(cls, operands, types, properties, self.build.location, regions)
        return self.build.builder.insert(op)

    def _build_operands(
        self, term: Term, types: Sequence[Attribute], flags: Flags
    ) -> list[SSAValue]:
        sibling_type = _infer_operand_type(term) or (types[0] if types else INDEX)
        if not types or sibling_type.__class__ is MemRefType:
            sibling_type = INDEX  # A number there is a subscript.
        return [
            self.build_value(
                operand,
                _infer_type(operand) or find_declared_type(term.op, "operands", k) or sibling_type,
                flags,
            )
            for k, operand in enumerate(term.operands)
        ]

    def _find_matched_op(self, cls: type[Operation]) -> Operation | None:
        return next((op for op in self.matched if op.name == cls.name), None)

    def _convert_properties(self, term: Term, types: Sequence[Attribute]) -> dict[str, Any]:
        old_op = self._find_matched_op(term.op)
        old = {} if old_op is None else old_op.attributes | old_op.properties
        properties = {INHERITED_PROPERTY: old.get(INHERITED_PROPERTY)}
        for name, data in term.properties.items():
            try:
                properties[name] = convert_property(term.op, name, data, types, old.get(name))
            except TypeError:
                raise InvalidResultError(f"{data!r} as {name} of {term.op.name}") from None
        return properties

    def _build_region(
        self, cls: type[Operation], term: RegionTerm, types: Sequence[Attribute]
    ) -> Region:
        if term.is_empty:
            return Region()
        arguments = dict(self.arguments)
        if isinstance(block := term.block, Block):
            cast(Region, block.parent).detach_block(block)
            terminator = cast(Operation, block.last_op)
        else:
            terminator = (term.terminator or self._find_terminator(cls)).create()
            block = Block([terminator])
            for index, arg in enumerate(list[Any](term.args or ())):
                if not isinstance(arg.type, Attribute):
                    raise InvalidResultError(f"a block argument {arg} without a type; use of_type")
                key = arg.name if isinstance(arg, Variable) else id(arg)
                arguments[key] = block.insert_arg(arg.type, index)
        build = OpBuilder.at(InsertPoint.before(terminator), self.build.location)
        build.builder.extend_from_listener(self.build.builder)
        inner = TermBuilder(build, self.matched)
        inner.ops, inner.arguments = dict(self.ops), arguments
        yields_results = cls.dialect_name() in ("scf", "affine") and len(term.operands) == len(
            types
        )
        values: list[SSAValue] = []
        for index, value in enumerate(term.operands):
            result_type = types[min(index, len(types) - 1)] if types else INDEX
            if not yields_results:
                result_type = _infer_type(value) or get_element_type(result_type)
            values.append(inner.build_value(value, result_type))
        terminator.set_operands(values)
        return Region(block)

    def _find_terminator(self, cls: type[Operation]) -> type[Operation]:
        if (trait := cls.get_trait(SingleBlockImplicitTerminator)) is not None:
            return trait.op_type
        old_op = self._find_matched_op(cls)
        for block in (b for region in (old_op.regions if old_op else ()) for b in region.blocks):
            if block.last_op is not None:
                return type(block.last_op)
        raise InvalidResultError(f"a region of {cls.name}, which needs yields(..., terminator=)")


def inline_block(
    block: Block, build: OpBuilder, arguments: Sequence[SSAValue] = ()
) -> tuple[SSAValue, ...]:
    """Move the ops of a captured `block`, except its terminator, to the position of `build`.

    `arguments` replace the block's own. Returns the operands of the terminator.
    """
    for old, new in zip(block.args, arguments, strict=True) if arguments else ():
        old.replace_all_uses_with(new)
    *ops, terminator = block.ops
    for op in ops:
        op.detach()
        build.builder.insert(op)
    return tuple(terminator.operands)


class InvalidResultError(Exception):
    """A rule's result cannot be built. The message describes what the rule returned."""


def _choose_result_types(term: Term, type: Attribute) -> Sequence[Attribute]:
    """Return the types that `term` states, or else those that its op declares, or else `type`."""
    if term.type.__class__ is tuple:
        return term.type
    declared_types = _get_class_info(term.op).result_types
    if declared_types == [None] and not term.result_index:
        return (term.type or type,)
    types = [declared or type for declared in declared_types]
    if term.result_index >= len(types):
        raise InvalidResultError(f"result {term.result_index} of {term.op.name}, without its type")
    if term.type is not None:
        types[term.result_index] = term.type
    return types


def _infer_type(term: Any) -> Attribute | None:
    type: Any = getattr(term, "type", None)
    if term.__class__ is not Term:
        return type
    if type is not None:
        return type[term.result_index] if type.__class__ is tuple else type
    if (type := find_declared_type(term.op, "results", term.result_index)) is not None:
        return type
    if term.regions and term.op.dialect_name() in ("scf", "affine"):
        return _infer_type(term.regions[0].operands[term.result_index])
    type = _infer_operand_type(term)
    return replace_element_type(type, i1) if type and term.op.name in PREDICATES else type


def _infer_operand_type(term: Term) -> Attribute | None:
    operands = term.operands[1:] if term.op.name in _SELECT_OPS else term.operands
    return next(filter(None, map(_infer_type, operands)), None)


def create_builder_before(op: Operation, rewriter: PatternRewriter) -> OpBuilder:
    rewriter.insertion_point = InsertPoint(cast(Block, op.parent), op)
    return OpBuilder(rewriter, op.location)
