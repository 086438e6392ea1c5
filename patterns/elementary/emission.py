"""Builds a trace as `arith`, `math`, `vector` and `scf` ops, none of which has fast-math flags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xdsl.dialects import arith, math, scf, vector
from xdsl.dialects.builtin import f32, f64, i1, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import match_vector, replace_element_type

from ..builder import OpBuilder
from .tracing import Step, Trace
from .values import F32, F64, I1, I32, I64, Format

ELEMENT_TYPES: dict[Format, Attribute] = {I1: i1, I32: i32, I64: i64, F32: f32, F64: f64}
OP_CLASSES: dict[str, type[Operation]] = {
    cls.name.partition(".")[2]: cls for cls in (*arith.Arith.operations, *math.Math.operations)
}
"""The op of each operation of a trace."""

type Branch = Callable[[OpBuilder], Sequence[SSAValue]]

_ANY_LANE = vector.CombiningKindAttr(vector.CombiningKindFlag.OR)
_PREDICATES = {"cmpf": arith.CMPF_COMPARISON_OPERATIONS, "cmpi": arith.CMPI_COMPARISON_OPERATIONS}


@dataclass(frozen=True)
class TraceEmitter:
    """Emits traces inline, for a scalar or for a vector of one dimension, as `shape_type` is."""

    build: OpBuilder
    shape_type: Attribute

    def get_type(self, format: Format) -> Attribute:
        return replace_element_type(self.shape_type, ELEMENT_TYPES[format])

    def emit_trace(self, trace: Trace, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        """Build the steps of `trace` on `arguments`, and return its results."""
        return self.emit_steps(trace, trace.results, self.bind_arguments(trace, arguments))

    def bind_arguments(self, trace: Trace, arguments: Sequence[SSAValue]) -> dict[int, Any]:
        """Return `arguments` by step index. They are frozen: a branch on poison is undefined."""
        if trace.list_branches():
            arguments = [self.build(FreezeOp, argument) for argument in arguments]
        steps = enumerate(trace.steps)
        return {k: arguments[step.attribute] for k, step in steps if step.operation == "argument"}

    def emit_steps(self, trace: Trace, indices: Sequence[int], values: dict[int, Any]) -> list[Any]:
        """Return the results of the steps at `indices`. Build those that `values` lacks."""
        for index in indices:
            if index not in values:
                values[index] = self.emit_step(trace, trace.steps[index], values)
        return [values[index] for index in indices]

    def emit_step(self, trace: Trace, step: Step, values: dict[int, Any]) -> Any:
        type, operands = self.get_type(step.format), self.emit_steps(trace, step.operands, values)
        match step.operation:
            case "constant":
                number = float.fromhex(step.attribute) if step.format.is_float else step.attribute
                return self.build.constant(number, type)
            case "branch":
                return self._emit_branch(step.attribute, *operands)
            case "call":
                return self.emit_call(step.attribute, operands)
            case "result":
                return operands[0][step.attribute]
            case "cmpf" | "cmpi" as name:
                predicate = _PREDICATES[name].index(step.attribute)
                return self.build(OP_CLASSES[name], *operands, type=type, predicate=predicate)
            case name:
                return self.build(OP_CLASSES[name], *operands, type=type)

    def emit_call(self, trace: Trace, arguments: Sequence[SSAValue]) -> SSAValue:
        return self.emit_trace(trace, arguments)[0]

    def emit_branch_condition(self, is_rare: SSAValue) -> SSAValue:
        """Build whether any lane of `is_rare` is set."""
        if match_vector(is_rare.type) is None:
            return is_rare
        return self.build(vector.ReductionOp, is_rare, type=i1, kind=_ANY_LANE)

    def emit_if(self, is_rare: SSAValue, *branches: Branch) -> Sequence[SSAValue]:
        """Build an `scf.if` that takes the first of two `branches` if any lane is rare."""
        condition, blocks = self.emit_branch_condition(is_rare), [Block(), Block()]
        results: Sequence[SSAValue] = ()
        for block, emit_branch in zip(blocks, branches, strict=True):
            build = self.build.into(block)
            build.insert(scf.YieldOp(*(results := emit_branch(build))))
        types = [result.type for result in results]
        rare_region, common_region = map(Region, blocks)
        return self.build.insert(scf.IfOp(condition, types, rare_region, common_region)).results

    def _emit_branch(
        self, trace: Trace, is_rare: SSAValue, *operands: SSAValue
    ) -> Sequence[SSAValue]:
        commons, arguments = operands[: len(trace.results)], operands[len(trace.results) :]

        def emit_rare_path(build: OpBuilder) -> Sequence[SSAValue]:
            results = replace(self, build=build).emit_trace(trace, arguments)
            if match_vector(is_rare.type) is None:
                return results
            return [build.select(is_rare, *pair) for pair in zip(results, commons, strict=True)]

        return self.emit_if(is_rare, emit_rare_path, lambda _: commons)
