"""Finds the tolerance of each output of a function, from the ops that feed that output.

An abstract interpreter follows SSA values, memory, control flow and calls in program order. It
tracks buffers, not their elements, and assumes that the function's arguments are disjoint.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, f64
from xdsl.dialects.linalg.abstract_ops import DestinationStyleOperation
from xdsl.dialects.utils import FastMathAttrBase
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.traits import IsTerminator, is_side_effect_free

from vdialects.upstream.types import get_fraction_bit_width, is_float

from ...patterns.amdgpu_lib.passes import RAISE_DECLARED_PASS
from ...patterns.attributes import read_attribute
from ...patterns.engine.flags import POISON_GENERATING_FLAGS
from ...patterns.llvm_builder.signatures import find_stub
from ...patterns.llvm_builder.symbols import get_interface_name
from .output_comparison import Tolerance

_ADDRESS_TYPES = ("memref", "unranked_memref", "llvm.ptr")
_SHAPE_QUERIES = ("memref.dim", "memref.rank", "memref.extract_strided_metadata")
_WRITER_NAME_SUBSTRINGS = ("call", "atomic", "cmpxchg")
_POSITIONAL_YIELD_OPS = frozenset(
    "affine.for affine.if memref.alloca_scope scf.execute_region scf.for scf.if "
    "scf.index_switch".split()
)
_MAX_CALL_DEPTH = 32


class _AbstractState(NamedTuple):
    """The abstract state of an SSA value, or of a buffer's contents."""

    tolerance: Tolerance | None = None
    buffers: frozenset[Hashable] = frozenset()
    """The buffers that the value may point into."""


_EXACT = _AbstractState()


def _join_states(states: Iterable[_AbstractState]) -> _AbstractState:
    """Return the least upper bound of `states`: the largest tolerance and all their buffers."""
    states = list(states)
    tolerance = max((state.tolerance for state in states if state.tolerance), default=None)
    return _AbstractState(tolerance, _EXACT.buffers.union(*(state.buffers for state in states)))


class _StateTable(dict[Any, _AbstractState]):
    """Maps keys to states. States only grow, so iterating over a loop reaches a fixed point."""

    change_count = 0

    def __missing__(self, key: Any) -> _AbstractState:
        return _EXACT

    def merge_states(self, key: Any, *states: _AbstractState) -> None:
        if (joined := _join_states([self[key], *states])) != self[key]:
            self[key] = joined
            self.change_count += 1


def _create_tolerance(type: Attribute, reason: str) -> Tolerance:
    """Return a tolerance of half the mantissa bits of `type`."""
    return Tolerance(2 ** (-get_fraction_bit_width(type if is_float(type) else f64) / 2), reason)


def _find_inexactness_reason(op: Operation, fast_math: bool) -> str | None:
    """Return why optimisation may change the results of `op`, if it may."""
    for flags in op.properties.values():
        if isinstance(flags, FastMathAttrBase) and (
            fast_math or any(flag.value not in POISON_GENERATING_FLAGS for flag in flags.data)
        ):
            return "fast math" if fast_math else "fast-math flags"
    return None


def _is_address(value: SSAValue) -> bool:
    return value.type.name in _ADDRESS_TYPES


def _get_written_operands(op: Operation) -> Sequence[SSAValue]:
    if op.name == "memref.copy":
        return op.operands[1:]
    is_writer = not op.results or any(substring in op.name for substring in _WRITER_NAME_SUBSTRINGS)
    return list(filter(_is_address, op.operands)) if is_writer else []


def _get_symbol(op: Operation, *properties: str) -> str | None:
    references = (op.properties.get(name) for name in properties)
    return next((r.root_reference.data for r in references if isinstance(r, SymbolRefAttr)), None)


class _Interpreter:
    def __init__(self, module: ModuleOp, fast_math: bool) -> None:
        self.fast_math = fast_math
        self.symbols = {read_attribute(op.properties.get("sym_name")): op for op in module.ops}
        self.memory = _StateTable()
        self.call_stack: list[str] = []
        self.summaries: dict[Hashable, list[_AbstractState]] = {}

    def read_memory(self, address: _AbstractState) -> _AbstractState:
        return _join_states(
            [_AbstractState(address.tolerance), *(self.memory[key] for key in address.buffers)]
        )

    def write_memory(self, address: _AbstractState, *states: _AbstractState) -> None:
        for key in address.buffers:
            self.memory.merge_states(key, _AbstractState(address.tolerance), *states)

    def compute_op_inexactness(self, op: Operation) -> _AbstractState:
        """Return the state with the tolerance that `op` itself introduces."""
        reason = _find_inexactness_reason(op, self.fast_math)
        floats = filter(is_float, op.result_types)
        return _join_states(
            _AbstractState(_create_tolerance(type, reason)) for type in floats if reason
        )

    def call_function(
        self, name: str, arguments: Sequence[_AbstractState], control: _AbstractState
    ) -> list[_AbstractState]:
        """Return the result states of the function `name`, memoised by arguments and memory.

        `control` has the tolerance of the conditions under which the call runs.
        """
        key = (name, tuple(arguments), control, self.memory.change_count)
        if key not in self.summaries:
            body, frame = self.symbols[name].regions[0], _Frame(self)
            frame.assign_states(body.blocks[0].args, arguments)
            self.call_stack.append(name)
            self.summaries[key] = frame.run_region(body, control)
            self.call_stack.pop()
        return self.summaries[key]

    def can_enter(self, name: str | None) -> bool:
        if name not in self.symbols or not self.symbols[name].regions[0].blocks:
            return False
        return name not in self.call_stack and len(self.call_stack) < _MAX_CALL_DEPTH

    def summarize_references(self, name: str) -> _AbstractState:
        """Return the largest tolerance and the globals that are reachable from symbol `name`.

        This summarises code that is not interpreted, such as a recursive call.
        """
        names, states = [name], list[_AbstractState]()
        seen = {name}
        for current in names:
            for op in self.symbols[current].walk():
                states.append(self.compute_op_inexactness(op))
                referenced = _get_symbol(op, "callee", "name", "global_name")
                if referenced and referenced in self.symbols and referenced not in seen:
                    seen.add(referenced)
                    names.append(referenced)
        globals_ = frozenset(n for n in names if self.symbols[n].name.endswith("global"))
        return _join_states([*states, _AbstractState(None, globals_)])


class _Frame:
    """The abstract states of the SSA values in one function call."""

    def __init__(self, interpreter: _Interpreter) -> None:
        self.interpreter = interpreter
        self.values = _StateTable()

    def get_states(self, values: Iterable[SSAValue]) -> list[_AbstractState]:
        return [self.values[value] for value in values]

    def assign_states(
        self, values: Iterable[SSAValue], states: Iterable[_AbstractState], *extra: _AbstractState
    ) -> None:
        for value, state in zip(values, states, strict=False):
            tolerance, buffers = _join_states([state, *extra])
            if tolerance and is_float(value.type):
                # Rounding to a narrower type can amplify any difference to one ULP of that type.
                tolerance = max(tolerance, _create_tolerance(value.type, tolerance.reason))
            self.values.merge_states(value, _AbstractState(tolerance, buffers))

    def count_changes(self) -> int:
        return self.values.change_count + self.interpreter.memory.change_count

    def run_region(self, region: Region, control: _AbstractState) -> list[_AbstractState]:
        """Return the operands of the terminators that leave `region`, joined by position."""
        while True:
            previous, exits = (self.count_changes(), control), list[list[_AbstractState]]()
            for block in region.blocks:
                for op in block.ops:
                    if op.successors:
                        control = _join_states([control, self.run_branch(op, control)])
                    elif op.has_trait(IsTerminator) and not op.regions:
                        exits.append(self.get_states(op.operands))
                    else:
                        self.run_op(op, control)
            if len(region.blocks) <= 1 or previous == (self.count_changes(), control):
                return [_join_states([*states, control]) for states in zip(*exits, strict=False)]

    def run_branch(self, op: Operation, control: _AbstractState) -> _AbstractState:
        """Propagate the successor operands of `op`, and return the state of its condition."""
        arguments = [argument for block in op.successors for argument in block.args]
        states = self.get_states(op.operands)
        condition_count = len(states) - len(arguments)
        self.assign_states(arguments, states[condition_count:], control)
        return _AbstractState(_join_states(states[:condition_count]).tolerance)

    def run_op(self, op: Operation, control: _AbstractState) -> None:
        if op.regions:
            previous_change_count = -1
            while previous_change_count != self.count_changes():
                previous_change_count = self.count_changes()
                self.run_structured_op(op, control)
        elif self.interpreter.can_enter(callee := _get_symbol(op, "callee")) and callee:
            arguments = self.get_states(op.operands)
            self.assign_states(
                op.results, self.interpreter.call_function(callee, arguments, control)
            )
        else:
            self.run_opaque_op(op, control)

    def run_opaque_op(
        self, op: Operation, control: _AbstractState, nested: _AbstractState = _EXACT
    ) -> _AbstractState:
        """Propagate all operands to all results and written buffers, and return their join."""
        interpreter, inputs = self.interpreter, self.get_states(op.operands)
        symbol = _get_symbol(op, "callee", "name", "global_name")
        referenced = _EXACT
        if symbol is not None and symbol in interpreter.symbols:
            referenced = interpreter.summarize_references(symbol)
        addresses = _join_states([referenced, *self.get_states(filter(_is_address, op.operands))])
        scalars = [
            state for v, state in zip(op.operands, inputs, strict=True) if not _is_address(v)
        ]
        data = _join_states(
            [
                nested,
                interpreter.compute_op_inexactness(op),
                _AbstractState(addresses.tolerance),
                *scalars,
            ]
        )
        is_pure = is_side_effect_free(op) or op.name in _SHAPE_QUERIES
        if not is_pure:
            data = _join_states([data, interpreter.read_memory(addresses)])
            if op.name == "llvm.store":
                data = _join_states([data, inputs[0]])
            for address in (referenced, *self.get_states(_get_written_operands(op))):
                interpreter.write_memory(address, data, control)
        for result in op.results:
            buffers = data.buffers
            if _is_address(result):
                buffers = buffers | addresses.buffers or frozenset([result])
            elif is_pure and op.name not in _SHAPE_QUERIES:
                buffers |= addresses.buffers
            self.assign_states([result], [_AbstractState(data.tolerance, buffers)])
        return data

    def run_structured_op(self, op: Operation, control: _AbstractState) -> None:
        """Interpret the regions of `op` once."""
        interpreter, inputs = self.interpreter, self.get_states(op.operands)
        if op.name in _POSITIONAL_YIELD_OPS:
            carried_count = len(op.results) if op.name.endswith(".for") else 0
            bound_count = len(inputs) - carried_count
            control = _AbstractState(_join_states([control, *inputs[:bound_count]]).tolerance)
            self.assign_states(op.results, inputs[bound_count:])
            for region in op.regions:
                if region.blocks:
                    self.assign_states(
                        region.blocks[0].args, [control, *self.get_states(op.results)]
                    )
                self.assign_states(op.results, self.run_region(region, control))
        elif op.name == "scf.while":
            before, after = op.regions
            self.assign_states(before.block.args, inputs)
            condition, *forwarded = self.run_region(before, control)
            control = _AbstractState(condition.tolerance)
            self.assign_states([*after.block.args, *op.results], forwarded * 2, control)
            self.assign_states(before.block.args, self.run_region(after, control))
        elif isinstance(op, DestinationStyleOperation):
            self.assign_states(op.regions[0].block.args, map(interpreter.read_memory, inputs))
            yielded = self.run_region(op.regions[0], control)
            for address, state in zip(inputs[len(inputs) - len(yielded) :], yielded, strict=True):
                interpreter.write_memory(address, state)
        else:
            terminators = [inner for inner in op.walk() if inner.has_trait(IsTerminator)]
            yielded = _join_states(
                self.get_states(v for inner in terminators for v in inner.operands)
            )
            data = self.run_opaque_op(op, control, yielded)
            control = _AbstractState(_join_states([control, *inputs]).tolerance)
            for region in op.regions:
                if region.blocks:
                    arguments = region.blocks[0].args
                    is_parallel = op.name.endswith(".parallel")
                    self.assign_states(
                        arguments, [control if is_parallel else data] * len(arguments)
                    )
                self.run_region(region, control)


class OutputTolerances(NamedTuple):
    """The tolerances by argument and result index. None requires identical bits."""

    arguments: list[Tolerance | None]
    results: list[Tolerance | None]


def find_tolerances(module: ModuleOp, function_name: str, fast_math: bool) -> OutputTolerances:
    """Return the tolerance of each argument and result of the function `function_name`."""
    module = module.clone()
    RAISE_DECLARED_PASS.apply(Context(), module)  # `fast_math` applies to library calls too.
    interpreter = _Interpreter(module, fast_math)
    if (interface_name := get_interface_name(function_name)) not in interpreter.symbols:
        interface_name = function_name  # An `llvm.func` may be its own interface.
    interface = interpreter.symbols.get(interface_name)
    if interface is not None and (stub := find_stub(interface)) is not None:
        # The arrays of lowered code are not told apart, so all outputs share one tolerance.
        tolerance, type = (
            interpreter.summarize_references(interface_name).tolerance,
            stub.function_type,
        )
        return OutputTolerances([tolerance] * len(type.inputs), [tolerance] * len(type.outputs))
    parameters = interpreter.symbols[function_name].regions[0].blocks[0].args
    arguments = [_AbstractState(None, frozenset([p] if _is_address(p) else [])) for p in parameters]
    results = interpreter.call_function(function_name, arguments, _EXACT)
    return OutputTolerances(
        [interpreter.read_memory(state).tolerance for state in arguments],
        [interpreter.read_memory(state).tolerance for state in results],
    )
