"""Builds the ops of one instance of a pattern, with random types, constants and context ops."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from math import isfinite
from random import Random
from typing import Any, cast

from xdsl.dialects import arith, llvm, math, scf, ub, vector
from xdsl.dialects.builtin import (
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    TensorType,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation, RegionDef
from xdsl.rewriter import InsertPoint
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from vdialects.errors import format_single_line
from vdialects.upstream import create_op, load_op_classes
from vdialects.upstream.types import (
    get_element_bit_width,
    get_lane_count,
    is_float,
    match_vector,
)

from ....patterns.attributes import (
    Number,
    convert_to_attribute,
    create_constant_attribute,
    read_attribute,
)
from ....patterns.builder import OpBuilder
from ....patterns.engine import Term, Variable
from ....patterns.engine.declarations import SEGMENT_SIZES
from ....patterns.engine.terms import Constant, Exact, RegionTerm, Variadic
from ....patterns.engine.validation import Pattern, collect_captures
from ....patterns.values import get_splat_constant
from ..evaluation import get_format, has_supported_types
from ..moves import MOVE_SEMANTICS
from .definitions import (
    InvalidInstanceError,
    choose_argument_types,
    find_terminator,
    get_definition,
    is_attribute,
)
from .signatures import (
    ConstantIndex,
    Signature,
    propose_signature,
)

MAX_SIGNATURE_ATTEMPTS = 12
_MIN_VALUES_FOR_ALIASING = 4
_LANE_CONSTANTS: tuple[Number, ...] = (0, 0, 1, -1, 2, 7)
_FLOAT_BODY_OPS = (arith.AddfOp, arith.SubfOp, arith.MulfOp)
_INTEGER_BODY_OPS = (arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.XOrIOp)


def get_root_class(pattern: Pattern) -> type[Operation]:
    return pattern.op if isinstance(pattern, Term) else pattern


def list_op_classes(pattern: Pattern) -> list[type[Operation]]:
    return [term.op for term in pattern.walk_terms()] if isinstance(pattern, Term) else [pattern]


@cache
def _list_context_ops(dialect: str) -> tuple[list[type[Operation]], list[type[Operation]]]:
    """Return the lane move ops and a few arithmetic ops to use around an op of `dialect`."""
    if dialect == "llvm":
        xdsl_dialect, compute_ops = llvm.LLVM, [llvm.FAddOp, llvm.FNegOp, llvm.AddOp, llvm.XOrOp]
    else:
        xdsl_dialect = vector.Vector
        compute_ops = [arith.AddfOp, arith.NegfOp, arith.AddiOp, math.AbsFOp, arith.SIToFPOp]
    ops_by_name = {
        op.name: op
        for op in (*xdsl_dialect.operations, *load_op_classes(xdsl_dialect.name).values())
    }
    move_ops = [op for name, op in ops_by_name.items() if name in MOVE_SEMANTICS]
    return move_ops + [op for op in move_ops if "shuffle" in op.name] * 3, list(compute_ops)


class InstanceBuilder:
    def __init__(
        self,
        rng: Random,
        numbers: Sequence[Number],
        pattern: Pattern,
        type: Attribute,
        preferred_constant: Number,
    ) -> None:
        """Start an empty block. The first unconstrained constant is `preferred_constant`."""
        self.rng = rng
        self.numbers = numbers
        self.root_type = type
        self.preferred_constants = [preferred_constant]
        self.block = Block()
        self.build = OpBuilder.at(InsertPoint.at_end(self.block))
        self.bindings: dict[str, Any] = {}
        self.built_ops: dict[Term, tuple[Operation, int]] = {}
        """The op for each term, which a term for another of its results must share."""
        self.values: list[SSAValue] = []
        move_classes = [cls for cls in list_op_classes(pattern) if cls.name in MOVE_SEMANTICS]
        self.dialect = (*move_classes, get_root_class(pattern))[0].dialect_name()
        self.matches_moves = bool(move_classes)
        self.move_signatures: dict[tuple[str, Attribute], Signature] = {}
        """The latest signature of each move op. Rules often require two moves with one mask."""
        # A guard may require equal variables, which is unlikely among many random inputs.
        names = {name for name, kind in collect_captures(pattern) if kind == "value"}
        self.has_two_inputs = len(names) >= _MIN_VALUES_FOR_ALIASING and self.rng.random() < 0.5

    def build_op(self, pattern: Pattern, type: Attribute, depth: int) -> Operation:
        """Build an op that matches `pattern`, with up to `depth` levels of random ops as inputs."""
        term = pattern if isinstance(pattern, Term) else None
        cls = get_root_class(pattern)
        self._bind_type(term, type)
        signature = self._choose_signature(cls, term, type)
        patterns = _list_operand_patterns(term, signature)
        if term is not None and self.matches_moves and cls.name not in MOVE_SEMANTICS:
            self._bind_constant_operand(patterns, signature)
        operands = [
            self.build_value(operand, operand_type, depth)
            for operand, operand_type in zip(patterns, signature.operands, strict=True)
        ]
        region_definitions = get_definition(cls).regions if issubclass(cls, IRDLOperation) else []
        region_terms = term.regions if term and term.regions else [None] * len(region_definitions)
        regions = [
            self._build_region(cls, definition, region_term, type, depth)
            for (_, definition), region_term in zip(region_definitions, region_terms, strict=False)
        ]
        op = self.build.insert(_create_instance_op(cls, operands, signature, type, regions))
        if regions:
            _require_valid_op(op)
        self.values += op.results
        if term is not None and term.variable is not None:
            self.bindings[term.variable.name] = op.results[term.result_index]
        return op

    def _bind_constant_operand(self, patterns: Sequence[Any], signature: Signature) -> None:
        """Often bind the last free operand of a binary op to a constant whose lanes may differ."""
        type = signature.operands[0]
        free = [p for p in patterns if isinstance(p, Variable) and self._is_unbound(p)]
        if (
            len(patterns) != 2
            or not free
            or isinstance(type, ConstantIndex)
            or self.rng.random() < 0.3
        ):
            return
        numbers = self.rng.sample(_LANE_CONSTANTS, self.rng.choice((1, 1, 3)))
        lanes = self.rng.choices(numbers, k=get_lane_count(type))
        if match_vector(type) is not None and len(set(signature.operands)) == 1:
            self.bindings[free[-1].name] = self._build_constant(lanes, type)

    def _build_region(
        self,
        cls: type[Operation],
        definition: RegionDef,
        term: RegionTerm | None,
        type: Attribute,
        depth: int,
    ) -> Region:
        """Build a region of one block that yields values of `type`.

        A variable is one of the block's arguments or is defined outside, unless the pattern
        captures the block: then it may be computed from the arguments.
        """
        if term is not None and term.is_empty:
            return Region()
        names = term.args if term and term.args is not None else None
        is_fixed = names is not None and not any(isinstance(name, Variadic) for name in names)
        count = 0 if cls.name == scf.IfOp.name else len(names or ()) if is_fixed else None
        block = Block(arg_types=choose_argument_types(definition.entry_args, count, type, self.rng))
        for name, argument in zip(list[Any](names or ()), block.args, strict=False):
            if isinstance(name, Variadic):
                break
            self.bindings[name.name] = argument
        patterns = [p for p in (term.operands if term else ()) if not isinstance(p, Variadic)]
        outer_build, self.build = self.build, self.build.into(block)
        try:
            is_open = term is None or term.block is not None
            values = [
                self._compute_from_arguments(block, pattern, type)
                if is_open and block.args and self._is_unbound(pattern)
                else self.build_value(pattern, type, depth)
                for pattern in patterns or [None]
            ]
            self.build.op(find_terminator(cls), values)
        finally:
            self.build = outer_build
            self.values = [value for value in self.values if not block.is_ancestor(value.owner)]
        return Region(block)

    def _is_unbound(self, pattern: Any) -> bool:
        return pattern is None or (
            isinstance(pattern, Variable) and pattern.name not in self.bindings
        )

    def _compute_from_arguments(self, block: Block, pattern: Any, type: Attribute) -> SSAValue:
        """Build a short random computation on the arguments of `block`, bound to `pattern`."""
        values: list[SSAValue] = [argument for argument in block.args if argument.type == type]
        values = values or [self._build_constant(self._choose_number(), type)]
        classes = _FLOAT_BODY_OPS if is_float(type) else _INTEGER_BODY_OPS
        for _ in range(self.rng.randrange(3)):
            operands = [*values, self._build_constant(self.rng.choice((1, 2, 3)), type)]
            values.append(
                self.build(self.rng.choice(classes), values[-1], self.rng.choice(operands))
            )
        if pattern is not None:
            self.bindings[pattern.name] = values[-1]
        return values[-1]

    def _get_required_type(self, pattern: Any) -> Attribute | None:
        """Return the type that `pattern` and the bindings require, if any."""
        if isinstance(pattern, Variable) and pattern.name in self.bindings:
            return self.bindings[pattern.name].type
        type = getattr(pattern, "type", None)
        if isinstance(type, Variable):
            return self.bindings.get(type.name)
        return type if isinstance(type, Attribute) else None  # The matcher tests other patterns.

    def _bind_type(self, pattern: Any, type: Attribute) -> None:
        if self._get_required_type(pattern) not in (None, type):
            raise InvalidInstanceError
        expected = getattr(pattern, "type", None)
        if isinstance(expected, Variable) and self.bindings.setdefault(expected.name, type) != type:
            raise InvalidInstanceError

    def _choose_signature(
        self, cls: type[Operation], term: Term | None, type: Attribute
    ) -> Signature:
        error_message = None
        for _ in range(MAX_SIGNATURE_ATTEMPTS):
            signature = propose_signature(cls, term, type, self.root_type, self.rng)
            if cls.name in MOVE_SEMANTICS:
                if (key := (cls.name, type)) in self.move_signatures and self.rng.random() < 0.3:
                    signature = self.move_signatures[key]
                self.move_signatures[key] = signature
            if term is not None:
                if len(_list_operand_patterns(term, signature)) != len(signature.operands):
                    continue
                signature = self._constrain_signature(signature, term)
            if (error_message := _find_signature_error(cls, signature, type)) is None:
                for name, expected in term.properties.items() if term else ():
                    if isinstance(expected, Variable):
                        self.bindings[expected.name] = signature.properties.get(name)
                return signature
        raise InvalidInstanceError(error_message or "")

    def _constrain_signature(self, signature: Signature, term: Term) -> Signature:
        """Return `signature` with the types and properties that `term` and the bindings fix."""
        properties = dict(signature.properties)
        for name, expected in term.properties.items():
            proposed = properties.get(name)
            expected = expected.value if isinstance(expected, Exact) else expected
            if isinstance(expected, Variable):
                expected = self.bindings.get(expected.name, proposed)
            if isinstance(proposed, DenseArrayBase) and isinstance(expected, Sequence):
                expected = DenseArrayBase.from_list(proposed.elt_type, expected)  # pyright: ignore
            elif isinstance(proposed, IntegerAttr | FloatAttr) and isinstance(expected, Number):
                expected = create_constant_attribute(expected, cast(Any, proposed).type)
            properties[name] = expected
        patterns = _list_operand_patterns(term, signature)
        operands = [
            self._get_required_type(pattern) or proposed
            for pattern, proposed in zip(patterns, signature.operands, strict=True)
        ]
        return Signature(operands, properties, signature.result_types)

    def build_value(self, pattern: Any, type: Attribute | ConstantIndex, depth: int) -> SSAValue:
        if isinstance(type, ConstantIndex):
            return self.build.constant(type.lane_index, i64)
        if isinstance(pattern, Term):
            op, index = self.built_ops.get(origin := pattern.origin or pattern, (None, 0))
            if op is None or index == pattern.result_index:
                op = self.build_op(pattern, type, depth)
                self.built_ops[origin] = op, pattern.result_index
            return op.results[pattern.result_index]
        self._bind_type(pattern, type)
        if isinstance(pattern, Constant):
            if not isinstance(number := pattern.value, Variable):
                return self._build_constant(number, type)
            if number.name not in self.bindings:
                self.bindings[number.name] = get_splat_constant(
                    self._build_constant(self._choose_number(), type)
                )
            return self._build_constant(self.bindings[number.name], type)
        if pattern is None:
            return self._build_arbitrary_value(type, depth)
        if pattern.name not in self.bindings:
            inner_build, self.build = self.build, self.build.into(self.block)
            self.bindings[pattern.name] = self._build_arbitrary_value(type, depth, pattern.name)
            self.build = inner_build
        return self.bindings[pattern.name]

    def _choose_number(self) -> Number:
        return (
            self.preferred_constants.pop()
            if self.preferred_constants
            else self.rng.choice(self.numbers)
        )

    def _build_constant(self, lanes: Number | list[Number], type: Attribute) -> SSAValue:
        if isa(type, TensorType):
            scalar = self._build_constant(lanes, type.element_type)
            return self.build.constant(cast(Number, get_splat_constant(scalar)), type)
        for number in lanes if isinstance(lanes, list) else [lanes]:
            if not is_float(type):
                if (
                    number % 1 != 0
                    or not -(sign_bit := 1 << get_element_bit_width(type) - 1)
                    <= number
                    < 2 * sign_bit
                ):
                    raise InvalidInstanceError
            elif isfinite(number) and abs(number) > get_format(type).max_finite:
                raise InvalidInstanceError
        if not is_float(type):
            lanes = list(map(int, lanes)) if isinstance(lanes, list) else int(lanes)
        return self.build.constant(lanes, type)

    def _build_arbitrary_value(
        self, type: Attribute, depth: int, name: str | None = None
    ) -> SSAValue:
        inputs = [argument for argument in self.block.args if argument.type == type]
        if self.has_two_inputs and len(inputs) >= 2:
            return self.rng.choice(inputs)
        if depth:
            with suppress(InvalidInstanceError):
                return self._build_context_value(type, depth - 1)
        argument = self.block.insert_arg(type, len(self.block.args))
        argument.name_hint = name or f"v{argument.index}"
        self.values.append(argument)
        return argument

    def _build_context_value(self, type: Attribute, depth: int) -> SSAValue:
        """Build or reuse a random value, as a rule's code may inspect definitions and uses."""
        rng, (move_ops, compute_ops) = self.rng, _list_context_ops(self.dialect)
        random_value, same_type_values = (
            rng.random(),
            [value for value in self.values if value.type == type],
        )
        if same_type_values and rng.random() < 0.35:
            return rng.choice(same_type_values)
        if not self.has_lane_moves and random_value < 0.3:
            raise InvalidInstanceError
        if (not self.has_lane_moves and random_value < 0.8) or random_value > 0.95:
            if match_vector(type) and rng.random() < 0.5:
                return self._build_constant(
                    [self._choose_number() for _ in range(get_lane_count(type))], type
                )
            return self._build_constant(self._choose_number(), type)
        if random_value > 0.88:
            is_llvm = self.dialect == "llvm"
            undefined_classes = [llvm.PoisonOp, llvm.UndefOp] if is_llvm else [ub.PoisonOp]
            return self.build(rng.choice(undefined_classes), type=type)
        for _ in range(4):
            with suppress(InvalidInstanceError):
                cls = rng.choice(
                    move_ops if self.has_lane_moves and random_value < 0.8 else compute_ops
                )
                return rng.choice(self.build_op(cls, type, depth).results)
        raise InvalidInstanceError

    @property
    def has_lane_moves(self) -> bool:
        return self.dialect in ("vector", "llvm")


def _list_operand_patterns(term: Term | None, signature: Signature) -> list[Any]:
    """Return the pattern of each operand in `signature`. Those of a variadic part are None."""
    if term is None:
        return [None] * len(signature.operands)
    sizes = term.group_sizes and read_attribute(signature.properties.get(SEGMENT_SIZES))
    groups = term.groups if sizes else [term.operands]
    return [
        pattern
        for group, size in zip(groups, sizes or [len(signature.operands)], strict=True)
        for part in group
        for pattern in ([None] * (size + 1 - len(group)) if isinstance(part, Variadic) else [part])
    ]


def _create_instance_op(
    cls: type[Operation],
    operands: Sequence[SSAValue],
    signature: Signature,
    type: Attribute,
    regions: Sequence[Region] = (),
) -> Operation:
    values = {k: convert_to_attribute(v) for k, v in signature.properties.items() if v is not None}
    attributes = {name: values.pop(name) for name in list(values) if is_attribute(cls, name)}
    types = [type] if signature.result_types is None else signature.result_types
    return create_op(cls, operands, types, values, attributes=attributes, regions=regions)


def _require_valid_op(op: Operation) -> None:
    try:
        op.verify_()
    except VerifyException as error:
        raise InvalidInstanceError(f"{op.name}: {format_single_line(error)}") from None


def _find_signature_error(
    cls: type[Operation], signature: Signature, type: Attribute
) -> str | None:
    operands = tuple(i64 if isinstance(t, ConstantIndex) else t for t in signature.operands)
    properties = tuple(
        (k, convert_to_attribute(v)) for k, v in signature.properties.items() if v is not None
    )
    results = (type,) if signature.result_types is None else tuple(signature.result_types)
    return _find_op_error(cls, operands, results, properties)


@cache
def _find_op_error(
    cls: type[Operation],
    operands: tuple[Attribute, ...],
    results: tuple[Attribute, ...],
    properties: tuple[tuple[str, Attribute], ...],
) -> str | None:
    """Return why an op without regions is invalid, or None. One with regions is checked later."""
    if not results:
        return f"{cls.name} has no result"
    if issubclass(cls, IRDLOperation) and get_definition(cls).regions:
        return None
    if not has_supported_types(cls.name, operands, results):
        return f"{cls.name} has no semantics on these types"
    signature = Signature(operands, dict(properties), results)
    try:
        _require_valid_op(_create_instance_op(cls, Block(arg_types=operands).args, signature, i64))
    except InvalidInstanceError as error:
        return str(error)
    return None
