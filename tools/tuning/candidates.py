"""Builds the candidates of a function: its IR, with one plan applied to each scop."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from xdsl.dialects import func, llvm, memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.utils import FastMathAttrBase
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter
from xdsl.traits import IsTerminator, is_side_effect_free

from vdialects.errors import format_location
from vdialects.upstream.types import is_float

from ...patterns.device import set_device
from ...patterns.engine.flags import POISON_GENERATING_FLAGS
from ...patterns.internal_errors import is_strict
from ...patterns.llvm_builder.signatures import SIGNATURE
from ...patterns.llvm_builder.symbols import get_interface_name
from ...patterns.pipelines import detect_scops
from ...patterns.polly.plans import (
    DEFAULT_PLAN,
    UNCONDITIONAL_PLAN,
    CandidatePlan,
    collect_scops,
    enumerate_plans,
)
from ...patterns.polly.scheduling.floor_choice import can_use_floor
from ...patterns.remarks import REMARKS_ATTRIBUTE, remarks_of
from ...patterns.runtime.linkage import is_definition, is_library_name
from ...patterns.symbols import get_symbol_name, has_body
from ...patterns.tensors.passes import bufferize_module
from ..frontend import load_module, serialize_module
from ..runtime.compiled_module import CompiledModule
from ..targets.compilation import compile_for_machine
from ..targets.partition import SymbolGraph
from .request import TuningRequest

type Plans = tuple[CandidatePlan | None, ...]
"""One plan for each scop of a function. None keeps the schedule that the scop came with."""


@dataclass(frozen=True, eq=False)
class Candidate:
    plans: Plans
    text: str
    """The function and its callees, with scheduled scops."""
    remarks: tuple[str, ...]
    compiled: CompiledModule
    compile_seconds: float = 0

    def describe_plans(self) -> str:
        return "; ".join(plan.description for plan in self.plans if plan)


def _is_math_function(op: Operation) -> bool:
    """Return whether `op` declares a function of the C library from floats to a float."""
    if not isinstance(op, func.FuncOp) or not is_library_name(op.sym_name.data):
        return False
    inputs, outputs = op.function_type.inputs.data, op.function_type.outputs.data
    return bool(inputs and outputs) and all(map(is_float, inputs + outputs))


def _find_side_effect(op: Operation, graph: SymbolGraph) -> str | None:
    """Return what `op` does that a trial, or a separately loaded winner, must not do."""
    if isinstance(op, memref.GlobalOp | llvm.GlobalOp) and op.constant is None:
        return f"it uses the variable @{op.sym_name.data}"
    for symbol in () if op.regions else graph.find_referenced_symbols(op):
        if not is_definition(symbol) and not _is_math_function(symbol):
            return f"it uses @{get_symbol_name(symbol)}, which is defined outside the module"
    if op.dialect_name() != "llvm" or get_symbol_name(op) or op.has_trait(IsTerminator):
        return None
    if op.name == "llvm.inttoptr" or not is_side_effect_free(op):
        return f"the {op.name} at {format_location(op)} may reach outside the arguments"
    return None


def _load_source(request: TuningRequest) -> ModuleOp:
    """Load the source on memrefs, so that every function agrees on signatures and globals."""
    bufferize_module(module := load_module(request.source, request.file_name), fuse=True)
    set_device(module, request.device)
    return module


class TunedSource:
    """The function `name` and all that it refers to, with scops that are not scheduled yet."""

    def __init__(self, request: TuningRequest, name: str) -> None:
        graph = SymbolGraph(_load_source(request))
        root = graph.symbols.get(get_interface_name(name))
        root = root if root and SIGNATURE in root.attributes else graph.symbols[name]
        self.request, self.module = request, graph.extract_module([root])
        closure = set(map(get_symbol_name, self.module.ops))
        self.has_unrelated_declarations = any(
            not is_definition(op) and symbol not in closure for symbol, op in graph.symbols.items()
        )
        request.machine.write_attribute(self.module)
        self._lowered_ops: list[Operation] = []
        if request.passes:
            request.passes.apply(lowered := self.module.clone(), request.machine)
            self._lowered_ops += lowered.walk()
        input_scops = set(collect_scops(self.module))
        detect_scops(self.module, request.fast_math)
        self.module.attributes.pop(REMARKS_ATTRIBUTE, None)
        self.default_plans: Plans = tuple(
            None if op in input_scops else DEFAULT_PLAN for op in collect_scops(self.module)
        )
        self.text = serialize_module(self.module)

    def find_obstacle(self) -> str | None:
        """Return why the function cannot be tuned, if it cannot."""
        graph = SymbolGraph(self.module)
        for op in self.module.walk():
            if (reason := _find_side_effect(op, graph)) is not None:
                return reason
        return None if any(self.default_plans) else "it has no loop nest to schedule"

    def is_exact(self) -> bool:
        """Return whether no fast-math flag lets the plans differ in their bits."""
        return all(
            flag.value in POISON_GENERATING_FLAGS
            for op in (*self.module.walk(), *self._lowered_ops)
            for flags in op.properties.values()
            if isinstance(flags, FastMathAttrBase)
            for flag in flags.data
        )

    def list_challengers(
        self, scheduled: ModuleOp, should_continue: Callable[[], bool]
    ) -> list[Plans]:
        """Return the plans that differ from `scheduled`, the default, in one scop each.

        They are in the order of their rank in their scop, and then of the cost of that scop.
        """
        rows: list[tuple[float, list[Plans]]] = []
        all_plans = enumerate_plans(self.module, should_continue=should_continue)
        defaults = self.default_plans
        for index, (op, plans) in enumerate(zip(collect_scops(scheduled), all_plans, strict=True)):
            has_floor = can_use_floor(op) and not self.request.has_device_arrays
            floor = [plan for plan in plans if plan.is_floor and has_floor]
            # A GPU shape has no estimate, and keeps the threshold that `polly-schedule` gives it.
            schedules = [
                replace(plan, has_size_threshold=plan.cycles is not None)
                for plan in plans
                if plan.choice
            ]
            if op.when is not None and op.when.data == "false":
                others = schedules
            else:  # The cheapest schedule is usually the default.
                others = [*floor, *schedules[1:], *schedules[:1]]
                if op.when is not None:  # The threshold may be too high for this call.
                    others.append(UNCONDITIONAL_PLAN)
            if defaults[index] is not None:
                cycles = max((plan.cycles or 0 for plan in plans), default=0)
                rows.append(
                    (cycles, [(*defaults[:index], p, *defaults[index + 1 :]) for p in others])
                )
        ranks = zip_longest(*(row for _, row in sorted(rows, key=lambda row: -row[0])))
        return [plans for rank in ranks for plans in rank if plans is not None]


def apply_plans(text: str, plans: Plans) -> tuple[ModuleOp, tuple[str, ...]]:
    """Return the module `text` with `plans` applied to its scops, and their remarks."""
    module = load_module(text)
    for op, plan in zip(collect_scops(module), plans, strict=True):
        if plan is not None:
            plan.apply_to(op)
    remarks = tuple(remarks_of(module))
    module.attributes.pop(REMARKS_ATTRIBUTE, None)
    return module, remarks


def compile_candidate(
    request: TuningRequest, text: str, plans: Plans, known_text: str = ""
) -> Candidate | None:
    """Schedule and compile `text`. Return None if the schedules are those of `known_text`."""
    start = time.thread_time()
    try:
        module, remarks = apply_plans(text, plans)
        if (scheduled := serialize_module(module)) == known_text:
            return None
        # The text is compiled, as it is when a user has kept it.
        compiled = compile_for_machine(
            request.machine,
            load_module(scheduled),
            fast_math=request.fast_math,
            checked=request.checked,
            passes=request.passes,
        )
    except Exception:
        if is_strict():
            raise
        return None  # The default plan has compiled, so the program does not need this one.
    return Candidate(plans, scheduled, remarks, compiled, time.thread_time() - start)


def combine_plans(default: Plans, improvements: Sequence[Plans]) -> Plans:
    """Return, for each scop, the first plan in `improvements` that is not its default."""
    return tuple(
        next((plans[index] for plans in improvements if plans[index] != plan), plan)
        for index, plan in enumerate(default)
    )


def merge_schedules(request: TuningRequest, texts: Mapping[str, str]) -> ModuleOp:
    """Return the source of `request`, with the functions in `texts` instead of its own.

    `texts` has each tuned function with its callees, by name. A tuned callee keeps its own winner.
    """
    module = _load_source(request)
    symbols = {get_symbol_name(op): op for op in module.ops}
    ops = [(root, op) for root, text in texts.items() for op in load_module(text).ops]
    for root, op in ops:
        op.detach()
        if (name := get_symbol_name(op)) not in symbols:
            module.body.block.add_op(symbols.setdefault(name, op))
        elif isinstance(op, func.FuncOp) and has_body(op) and (name == root or name not in texts):
            Rewriter.replace_op(symbols[name], op)
            symbols[name] = op
    return module
