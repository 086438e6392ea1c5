"""Defines a module's elementary functions for a CPU, one for each function and type.

Python then lowers their ops once, and LLVM inlines them at every call. The tests for rare arguments
come first, so that the common path keeps no value in a register for the rare one:

    %y = math.exp %x : vector<8xf32>   ==>   %y = scf.if <a lane of %x is rare> {
                                               yield call @vd.math.exp.v8f32.cold(%x)
                                             } else {
                                               yield <the common path>
                                             }

The cold function has both paths, and selects one for each lane.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import Any

from xdsl.dialects import arith, llvm
from xdsl.dialects.builtin import IntegerType, ModuleOp, i1
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_lane_count, match_vector

from ...builder import OpBuilder
from ...elementary.emission import TraceEmitter
from ...elementary.tracing import MAX_INTERLEAVED_REGISTERS, Step, Trace
from ...llvm_builder.attributes import add_attribute
from ...llvm_builder.lanes import Lanes, map_chunks, split_lanes
from ...llvm_builder.ops import build_aggregate, build_constant, build_intrinsic_call
from ...llvm_builder.symbols import RUNTIME_PREFIX
from ...machine import Machine
from ...symbols import find_symbol

FUNCTION_PREFIX = f"{RUNTIME_PREFIX}math."
_MAX_INLINED_OPERATIONS = 150
"""A longer function hides the cost of a call, and its copies would slow the compile."""
_MAX_INLINED_RARE_OPERATIONS = 40
"""A scalar keeps so short a rare path inline, since LLVM does not vectorise a loop with a call."""


def _is_long(trace: Trace) -> bool:
    return trace.count_operations().total() > _MAX_INLINED_OPERATIONS


def _count_rare_operations(trace: Trace) -> int:
    rare_traces = (step.attribute for step in trace.list_branches())
    return sum(t.count_operations().total() + _count_rare_operations(t) for t in rare_traces)


@dataclass(frozen=True)
class _CpuEmitter(TraceEmitter):
    """Marks each rare path as unlikely, and tests all registers of a mask at once."""

    table: FunctionTable
    register_lane_count: int

    def emit_call(self, trace: Trace, arguments: Sequence[SSAValue]) -> SSAValue:
        return self.table.build_calls(trace, arguments, self.build)[0]

    def emit_branch_condition(self, is_rare: SSAValue) -> SSAValue:
        if get_lane_count(is_rare.type) > self.register_lane_count:
            # LLVM would pack the lanes of a wide i1 vector before it combines them.
            element = IntegerType(self.table.machine.vector_bits // self.register_lane_count)
            mask = Lanes(is_rare, self.build).convert_to(element).value
            masks = split_lanes(mask, self.register_lane_count, self.build)
            union = Lanes(reduce(partial(self.build, arith.OrIOp), masks), self.build)
            is_rare = union.compare_with("slt", 0).value
        operands = [super().emit_branch_condition(is_rare), build_constant(0, self.build, i1)]
        return build_intrinsic_call("expect", operands, i1, self.build)[0]


class _CommonPathEmitter(_CpuEmitter):
    """Assumes that no lane is rare."""

    def emit_step(self, trace: Trace, step: Step, values: dict[int, Any]) -> Any:
        if step.operation != "branch":
            return super().emit_step(trace, step, values)
        return self.emit_steps(trace, step.operands[1 : 1 + len(step.attribute.results)], values)


class FunctionTable:
    """Builds calls to the elementary functions of `module`, and defines each on its first call."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.machine = Machine.from_op(module)
        self._functions: dict[tuple[Trace, Attribute, bool], llvm.FuncOp] = {}

    def build_calls(
        self, trace: Trace, arguments: Sequence[SSAValue], build: OpBuilder
    ) -> Sequence[SSAValue]:
        """Return the results of `trace`. A long vector takes a call for every few registers."""
        register_count = 1 if _is_long(trace) else MAX_INTERLEAVED_REGISTERS
        width = register_count * self._get_register_lane_count(trace)
        call = partial(self._build_call, trace, build=build, is_cold=False)
        if get_lane_count(arguments[0].type) <= width:
            return call(arguments)
        return map_chunks(arguments, width, call, build)

    def _get_register_lane_count(self, trace: Trace) -> int:
        return self.machine.vector_bits // trace.argument_formats[0].bit_width

    def _build_call(
        self, trace: Trace, arguments: Sequence[SSAValue], build: OpBuilder, *, is_cold: bool
    ) -> Sequence[SSAValue]:
        key = trace, arguments[0].type, is_cold
        if key not in self._functions:
            self._functions[key] = self._define_function(*key)
        function = self._functions[key]
        type = function.function_type.output
        results = build.insert(llvm.CallOp(function.sym_name, *arguments, return_type=type)).results
        if not isinstance(type, llvm.LLVMStructType):
            return results
        members = enumerate(type.types)
        return [build(llvm.ExtractValueOp, *results, type=t, position=[k]) for k, t in members]

    def _emit_with_cold_call(
        self, trace: Trace, arguments: Sequence[SSAValue], build: OpBuilder
    ) -> Sequence[SSAValue]:
        """Test for rare lanes, then build the common path. Scalars share the vectors' cold path."""
        width = self._get_register_lane_count(trace)
        emitter = _CommonPathEmitter(build, arguments[0].type, self, width)
        values = emitter.bind_arguments(trace, arguments)
        masks = emitter.emit_steps(trace, [s.operands[0] for s in trace.list_branches()], values)

        def emit_cold_calls(build: OpBuilder) -> Sequence[SSAValue]:
            call = partial(self._build_call, trace, build=build, is_cold=True)
            return map_chunks(arguments, width, call, build)

        def emit_common_path(build: OpBuilder) -> Sequence[SSAValue]:
            return replace(emitter, build=build).emit_steps(trace, trace.results, values)

        is_rare = reduce(partial(build, arith.OrIOp), masks)
        return emitter.emit_if(is_rare, emit_cold_calls, emit_common_path)

    def _choose_name(self, trace: Trace, shape_type: Attribute, is_cold: bool) -> str:
        shape = f"v{get_lane_count(shape_type)}" if match_vector(shape_type) else ""
        name = f"{FUNCTION_PREFIX}{trace.name}.{shape}{trace.argument_formats[0].name}"
        name += ".cold" * is_cold
        while find_symbol(name, self.module) is not None:
            name += "_"
        return name

    def _define_function(self, trace: Trace, shape_type: Attribute, is_cold: bool) -> llvm.FuncOp:
        build = OpBuilder.at(InsertPoint.at_end(block := Block()))
        emitter = _CpuEmitter(build, shape_type, self, self._get_register_lane_count(trace))
        for format in trace.argument_formats:
            block.insert_arg(emitter.get_type(format), len(block.args))
        max_inlined_count = 0 if match_vector(shape_type) else _MAX_INLINED_RARE_OPERATIONS
        if is_cold or _count_rare_operations(trace) <= max_inlined_count:
            results = emitter.emit_trace(trace, block.args)
        else:
            results = self._emit_with_cold_call(trace, block.args, build)
        if results[1:]:
            struct = llvm.LLVMStructType.from_type_list([result.type for result in results])
            results = [build_aggregate(struct, (((k,), r) for k, r in enumerate(results)), build)]
        build.op(llvm.ReturnOp, results)
        function = llvm.FuncOp(
            self._choose_name(trace, shape_type, is_cold),
            llvm.LLVMFunctionType(block.arg_types, results[0].type),
            llvm.LinkageAttr("internal"),
            body=Region(block),
        )
        inlining = "noinline" if _is_long(trace) else "alwaysinline"
        for attribute in ("cold", "noinline") if is_cold else (inlining,):
            add_attribute(function, attribute)
        self.module.body.block.add_op(function)
        return function


def create_function_tables() -> Callable[[ModuleOp], FunctionTable]:
    """Return a cached query of a module's table."""
    return cache(FunctionTable)
