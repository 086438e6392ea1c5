"""Stable wrappers for every private member of xDSL that vdialects uses.

`tests/dialects/test_xdsl_internals.py` reports any member that an xDSL release removes.
"""

# pyright: reportPrivateUsage=false

import re
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from xdsl.context import Context
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects.builtin import IntegerType, LocationAttr, Signedness
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues
from xdsl.ir.affine import AffineExpr
from xdsl.ir.core import _Operand
from xdsl.parser import AffineParser, AttrParser, Parser, ParserState
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken

# Parsing.


class _Lexer(MLIRLexer):
    # Without the possessive quantifiers, an unterminated string takes exponential time.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


def seek_parser(parser: AttrParser, offset: int) -> None:
    """Continue parsing at the character `offset`."""
    parser._resume_from(offset)


class ContextView(Context):
    """Shares its tables with `base`, so a dialect that either context loads is loaded in both."""

    def __init__(self, base: Context) -> None:
        super().__init__(**vars(base))


class ExtensibleParser(Parser):
    """Exposes the private methods of xDSL's parser that subclasses override as public methods."""

    def __init__(self, ctx: Context, text: str, name: str) -> None:
        super().__init__(ctx, "", name)
        self._resume_from(ParserState(_Lexer(Input(text, name))))

    @property
    def next_token(self) -> MLIRToken:
        return self._current_token

    def parse_alias_definition(self) -> None:
        super()._parse_alias_def()

    def parse_location_body(self) -> LocationAttr:
        """Parse the contents of `loc(...)`."""
        return super()._parse_location()

    def reject_unknown_op(self, name: str) -> type[Operation]:
        return super()._get_op_by_name(name)

    def parse_metadata(self) -> None:
        """Parse `{-# ... #-}`."""
        self._parse_file_metadata_dictionary()

    def parse_resource(self, dialect_name: str, interface: OpAsmDialectInterface) -> None:
        """Parse `name: "0x..."` in the dialect resources."""
        super()._parse_resource(dialect_name, interface)

    def parse_dense_resource(self) -> Attribute:
        """Parse what follows the keyword `dense_resource`."""
        return super()._parse_builtin_dense_resource_attr()

    def _parse_resource(self, dialect_name: str, interface: OpAsmDialectInterface) -> None:
        self.parse_resource(dialect_name, interface)

    def _parse_builtin_dense_resource_attr(self) -> Any:
        return self.parse_dense_resource()

    def _parse_alias_def(self) -> None:
        self.parse_alias_definition()

    def _parse_location(self) -> LocationAttr:
        return self.parse_location_body()

    def _get_op_by_name(self, name: str) -> type[Operation]:
        op_class = self.ctx.get_optional_op(name, dialect_stack=self._parser_state.dialect_stack)
        return op_class or self.reject_unknown_op(name)


class ExtensibleAffineParser(AffineParser):
    """Extends xDSL's affine parser with public hooks, and shares the lexer state of `parser`."""

    def __init__(self, parser: Parser) -> None:
        super().__init__(parser._parser_state)

    def parse_expression(self, parse_variable: Callable[[], AffineExpr | None]) -> AffineExpr:
        return super()._parse_affine_expr(parse_variable)

    def create_binary(self, lhs: AffineExpr, rhs: AffineExpr, operator: MLIRToken) -> AffineExpr:
        return super()._create_binop_expr(lhs, rhs, operator)

    def _parse_affine_expr(self, parse_optional_bare_id: Callable[[], AffineExpr | None]):
        return self.parse_expression(parse_optional_bare_id)

    def _create_binop_expr(self, lhs: AffineExpr, rhs: AffineExpr, binop: MLIRToken) -> AffineExpr:
        return self.create_binary(lhs, rhs, binop)


# Editing IR. These skip the checks, views and generators that dominate the cost of a rewrite.

OPERANDS_FIELD = "_operands"
get_operands: Callable[[Operation], Sequence[SSAValue]] = attrgetter(OPERANDS_FIELD)


def get_signature(op: Operation) -> tuple[object, ...]:
    """Return the class, types, properties and attributes of `op`, as a key."""
    return (
        op.__class__,
        *[value._type for value in op._operands],
        None,
        *[value._type for value in op.results],
        *op.properties.items(),
        *op.attributes.items(),
    )


def set_op_class(op: Operation, subclass: type[Operation]) -> None:
    """Make `op` an instance of `subclass`, which adds methods but no fields."""
    op.__class__ = subclass


def collect_nested_ops(scope: Operation, ops: list[Operation]) -> list[Operation]:
    """Append the ops nested in `scope` to `ops`, in the order of `scope.walk()`. Return `ops`."""
    for region in scope.regions:
        for block in region.blocks:
            op = block._first_op
            while op is not None:
                ops.append(op)
                if op.regions:
                    collect_nested_ops(op, ops)
                op = op._next_op
    return ops


def collect_users(op: Operation, depth: int, users: dict[int, Operation]) -> None:
    """Add the transitive users of `op` up to `depth`, and then `op`, to `users`, keyed by `id`."""
    if depth > 0:
        for result in op.results:
            use = result.first_use
            while use is not None:
                if depth > 1:
                    collect_users(use._operation, depth - 1, users)
                else:
                    users.setdefault(id(use._operation), use._operation)
                use = use._next_use
    users.setdefault(id(op), op)


def get_signature_ids(op: Operation) -> tuple[object, ...]:
    """Like `get_signature`, with the `id` of each attribute, which is much faster to hash."""
    key: list[object] = [op.__class__, len(op.results), *op.properties, *op.attributes]
    for value in op._operands:
        key.append(id(value._type))
    for value in op.results:
        key.append(id(value._type))
    return (*key, *map(id, op.properties.values()), *map(id, op.attributes.values()))


def create_flat_op(
    cls: type[Operation],
    operands: Sequence[SSAValue],
    result_types: Sequence[Attribute],
    properties: dict[str, Attribute],
    location: LocationAttr,
) -> Operation:
    """Create an op without regions, successors or attributes. `__post_init__` is not called."""
    op: Any = object.__new__(cls)
    uses: list[_Operand] = []
    for index, operand in enumerate(operands):
        uses.append(use := _Operand(op, index, None, next_use := operand.first_use))  # pyright: ignore[reportArgumentType]
        if next_use is not None:
            next_use._prev_use = use
        operand.first_use = use
    op._operands, op._operand_uses = SSAValues(operands), tuple(uses)
    op.results = SSAValues([OpResult(type, op, k) for k, type in enumerate(result_types)])
    op.properties, op.attributes, op.location = properties, {}, location
    op._successors = op._successor_uses = op.regions = ()
    return op


def erase_flat_op(op: Operation, producers: dict[int, Operation]) -> bool:
    """Erase `op` and add the ops that define its operands to `producers`, keyed by `id`.

    Returns False, and does nothing, for an op with regions or successors or at an end of its block.
    """
    previous, following = op._prev_op, op._next_op
    if previous is None or following is None or op.regions or op._successors:
        return False
    previous._next_op, following._prev_op = following, previous
    op.parent = op._prev_op = op._next_op = None
    operand: Any
    for operand, use in zip(op._operands, op._operand_uses):  # noqa: B905
        previous_use, next_use = use._prev_use, use._next_use
        if previous_use is None:
            operand.first_use = next_use
        else:
            previous_use._next_use = next_use
        if next_use is not None:
            next_use._prev_use = previous_use
        if operand.__class__ is OpResult:
            producers.setdefault(id(operand.op), operand.op)
    op._operand_uses = ()
    return True


def link_op_before(op: Operation, next_op: Operation, block: Block) -> None:
    """Insert `op`, which has no parent and no regions, before `next_op` in `block`."""
    op.parent, op._next_op, op._prev_op = block, next_op, next_op._prev_op
    if next_op._prev_op is None:
        block._first_op = op
    else:
        next_op._prev_op._next_op = op
    next_op._prev_op = op


def redirect_uses(old: SSAValue, new: SSAValue, depth: int, users: dict[int, Operation]) -> None:
    """Replace all uses of `old` with `new`, and call `collect_users` on each modified op."""
    if not new._name_hint:
        new._name_hint = old._name_hint
    use, old.first_use = old.first_use, None
    while use is not None:
        next_use, user = use._next_use, use._operation
        new.add_use(use)
        operands = list(user._operands)
        operands[use._index] = new
        user._operands = SSAValues(operands)
        collect_users(user, depth, users)
        use = next_use


# Dense constants of integers that are wider than 64 bits. xDSL raises NotImplementedError for them,
# and its attribute and its integer type are final classes, so the methods are extended in place.


def _get_wide_byte_count(type: IntegerType) -> int:
    return -(-type.bitwidth // 8)


def _pack_wide_integers(type: IntegerType, values: Sequence[int]) -> bytes:
    size, is_signed = _get_wide_byte_count(type), type.signedness.data != Signedness.UNSIGNED
    return b"".join(value.to_bytes(size, "little", signed=is_signed) for value in values)


def _iterate_wide_integers(type: IntegerType, data: bytes) -> Iterator[int]:
    size, is_signed = _get_wide_byte_count(type), type.signedness.data != Signedness.UNSIGNED
    for start in range(0, len(data), size):
        yield int.from_bytes(data[start : start + size], "little", signed=is_signed)


def _unpack_wide_integers(type: IntegerType, data: bytes, count: int) -> tuple[int, ...]:
    return tuple(_iterate_wide_integers(type, data))


def _extend_integer_type(name: str, fallback: Callable[..., Any]) -> None:
    """Patch `IntegerType.<name>` to call `fallback` where xDSL raises NotImplementedError."""
    member = getattr(IntegerType, name)
    xdsl_method = getattr(member, "fget", member)

    def call_with_fallback(type: IntegerType, *arguments: Any) -> Any:
        try:
            return xdsl_method(type, *arguments)
        except NotImplementedError:
            return fallback(type, *arguments)

    setattr(
        IntegerType,
        name,
        call_with_fallback if xdsl_method is member else property(call_with_fallback),
    )


_extend_integer_type("compile_time_size", _get_wide_byte_count)
_extend_integer_type("iter_unpack", _iterate_wide_integers)
_extend_integer_type("pack", _pack_wide_integers)
_extend_integer_type("unpack", _unpack_wide_integers)
