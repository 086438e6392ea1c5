"""Compiles the body of a `pdl.rewrite` to steps, and runs them on a match."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, cast

from xdsl.context import Context
from xdsl.dialects import arith, pdl
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from vdialects.upstream.parser import OverlayContext

from ..builder import OpBuilder
from ..properties import convert_property, list_definitions

type _Step = Callable[[list[Any], PatternRewriter, OpBuilder], Any]
"""Computes one PDL value from the earlier ones, or edits the IR."""


def find_op_class(op: pdl.OperationOp, ctx: Context) -> type[Operation]:
    """Return the class of the ops that `op` names, or raise `LookupError`."""
    name = op.opName.data if op.opName else ""
    if (cls := ctx.get_optional_op(name) or OverlayContext(ctx).get_optional_op(name)) is None:
        raise LookupError(f"there is no op {name}")
    return cls


def get_constant(value: SSAValue) -> Attribute | None:
    """Return the constant of a `pdl.attribute` or a `pdl.type`, if it has one."""
    if isinstance(op := value.owner, pdl.AttributeOp):
        return op.value
    return op.constantType if isinstance(op, pdl.TypeOp) else None


class Rewrite:
    """The steps of a `pdl.rewrite`. Each stores its value in the next slot of a list."""

    def __init__(
        self,
        op: pdl.RewriteOp,
        ctx: Context,
        bound_values: Collection[SSAValue],
        op_indices: Mapping[SSAValue, int],
    ) -> None:
        """The match binds `bound_values`, and finds each `pdl.operation` at its index."""
        self._ctx, self._bound_values, self._op_indices = ctx, bound_values, op_indices
        self.captured_values: list[SSAValue] = []
        self._slots: dict[SSAValue, int] = {}
        self._steps: list[_Step] = []
        for inner in op.body.ops:
            if isinstance(inner, pdl.ReplaceOp | pdl.EraseOp):
                self._steps.append(self._compile_edit(inner))
            else:
                self._get_slot(inner.results[0])

    def run_steps(
        self,
        matched: Sequence[Operation],
        captures: Sequence[Any],
        rewriter: PatternRewriter,
        build: OpBuilder,
    ) -> None:
        slots: list[Any] = [matched, captures]
        for step in self._steps:
            slots.append(step(slots, rewriter, build))

    def _get_slot(self, value: SSAValue) -> int:
        """Return the index of `value` in the list, and add the steps that compute it."""
        if value not in self._slots:
            self._steps.append(self._compile_value(value))
            self._slots[value] = len(self._steps) + 1
        return self._slots[value]

    def _compile_value(self, value: SSAValue) -> _Step:
        op = cast(Operation, value.owner)
        if (constant := get_constant(value)) is not None:
            return lambda _slots, _rewriter, _build: constant
        if (op_index := self._op_indices.get(value)) is not None:
            return lambda slots, _rewriter, _build: slots[0][op_index]
        if isinstance(op, pdl.ResultOp):
            parent, index = self._get_slot(op.parent_), op.index.value.data
            return lambda slots, _rewriter, _build: slots[parent].results[index]
        if isinstance(op, pdl.OperationOp):
            return self._compile_creation(op)
        return self._compile_capture(value)

    def _compile_capture(self, value: SSAValue) -> _Step:
        if value not in self._bound_values:
            raise LookupError(f"its rewrite uses a {cast(Any, value.owner).name} that is not bound")
        index = len(self.captured_values)
        self.captured_values.append(value)
        return lambda slots, _rewriter, _build: slots[1][index]

    def _compile_creation(self, op: pdl.OperationOp) -> _Step:
        cls = find_op_class(op, self._ctx)
        operand_slots = list(map(self._get_slot, op.operand_values))
        type_slots = list(map(self._get_slot, op.type_values))
        pairs = zip(op.attributeValueNames, op.attribute_values, strict=True)
        data_slots = {name.data: self._get_slot(value) for name, value in pairs}
        if op.op in self._bound_values:  # A generalised constant, whose number alone is captured.
            self._steps.append(self._compile_capture(op.op))
            data_slots["value"] = len(self._steps) + 1
        property_names = {name for d in list_definitions(cls) for name in d.properties}

        def create_op(slots: list[Any], _: PatternRewriter, build: OpBuilder) -> Any:
            types = [slots[k] for k in type_slots]
            data = {name: slots[k] for name, k in data_slots.items()}
            if cls.name == arith.ConstantOp.name and isinstance(data.get("value"), int | float):
                constant = build.constant(data["value"], types[0])
                return _Results((constant,))
            properties: dict[str, Attribute] = {}
            attributes: dict[str, Attribute] = {}
            for name, value in data.items():
                if (attribute := convert_property(cls, name, value, types)) is not None:
                    (properties if name in property_names else attributes)[name] = attribute
            operands = [slots[k] for k in operand_slots]
            return build.insert(
                cls.create(
                    operands=operands,
                    result_types=types,
                    properties=properties,
                    attributes=attributes,
                )
            )

        return create_op

    def _compile_edit(self, op: pdl.ReplaceOp | pdl.EraseOp) -> _Step:
        old = self._get_slot(op.op_value)
        if isinstance(op, pdl.EraseOp):
            return lambda slots, rewriter, _: rewriter.erase(slots[old])
        if op.repl_operation is not None:
            new = self._get_slot(op.repl_operation)
            return lambda slots, rewriter, _: rewriter.replace(slots[old], (), slots[new].results)
        values = list(map(self._get_slot, op.repl_values))
        return lambda slots, rewriter, _: rewriter.replace(
            slots[old], (), [slots[k] for k in values]
        )


class _Results(NamedTuple):
    """Stands for a constant op under the prover, where a symbolic constant has no op."""

    results: Sequence[SSAValue]
