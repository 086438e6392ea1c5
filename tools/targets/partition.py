"""Splits a module into parts that share no state, so that each can be compiled on its own."""

from collections.abc import Collection, Iterable

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.disjoint_set import DisjointSet

from vdialects.upstream.types import match_memref

from ...patterns.llvm_builder.symbols import C_INTERFACE_PREFIX, RUNTIME_PREFIX
from ...patterns.remarks import REMARKS_ATTRIBUTE
from ...patterns.runtime.library import FAIL_HANDLER
from ...patterns.runtime.linkage import is_definition
from ...patterns.symbols import collect_referenced_names, get_symbol_name, is_public
from ..frontend import serialize_module

MIN_SPLIT_WORK = 32
"""In loops, which take about 0.1 s each. Less work does not repay the start of a worker."""
MIN_PART_WORK = 8
_MAX_PART_COUNT = 64
"""Each part has its own copy of the runtime, and is loaded on its own."""
_OPS_PER_LOOP = 200
"""So many other ops take as long to compile as a loop."""
_MAX_COPIED_ELEMENTS = 1 << 14
_LOOP_SUFFIXES = (".for", ".while", ".parallel", ".forall")
_RESERVED_PREFIXES = (C_INTERFACE_PREFIX, RUNTIME_PREFIX, FAIL_HANDLER, "llvm.")
"""Lowering resolves the conflicts of these names across the whole module."""


class SymbolGraph:
    """The top-level ops of a module, and the references between them."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.symbols = {get_symbol_name(op): op for op in module.ops}
        self._indices = {op: index for index, op in enumerate(module.ops)}
        self.references = {op: self.find_referenced_symbols(op) for op in module.ops}

    def find_referenced_symbols(self, scope: Operation) -> list[Operation]:
        names = sorted(collect_referenced_names(scope))
        return [self.symbols[name] for name in names if name in self.symbols]

    def collect_closure(self, roots: Iterable[Operation]) -> list[Operation]:
        """Return `roots` and all that they refer to, in the order of the module."""
        reached = set(worklist := list(roots))
        while worklist:
            worklist += (new := set(self.references[worklist.pop()]) - reached)
            reached |= new
        return sorted(reached, key=self._indices.__getitem__)

    def extract_module(self, roots: Iterable[Operation]) -> ModuleOp:
        """Return a new module with the closure of `roots`, and no remarks."""
        attributes = {k: v for k, v in self.module.attributes.items() if k != REMARKS_ATTRIBUTE}
        part = ModuleOp([op.clone() for op in self.collect_closure(roots)], attributes)
        part.location = self.module.location
        return part


def _estimate_work(op: Operation) -> float:
    names = [inner.name for inner in op.walk()]
    loop_count = sum(name.endswith(_LOOP_SUFFIXES) or name.startswith("linalg.") for name in names)
    return loop_count + len(names) / _OPS_PER_LOOP


def _can_copy(op: Operation, work: float) -> bool:
    """Return whether several parts may each have a copy of `op`, given its references."""
    if not is_definition(op):
        return True
    if isinstance(op, memref.GlobalOp) and (type := match_memref(op.type)) is not None:
        return "constant" in op.properties and type.element_count() <= _MAX_COPIED_ELEMENTS
    # Less work than one loop also means that there is no remark to repeat.
    return isinstance(op, func.FuncOp) and not is_public(op) and work < 1


def _find_components(graph: SymbolGraph, copyable: Collection[Operation]) -> list[list[Operation]]:
    """Group the ops that call each other or share a variable, in the order of the module."""
    users: dict[Operation, list[Operation]] = {op: [] for op in graph.references}
    for user, references in graph.references.items():
        for op in references:
            users[op].append(user)
    unique = set(worklist := [op for op in users if op not in copyable])
    groups = DisjointSet(list(users))
    while worklist:
        for user in users[op := worklist.pop()]:
            groups.union(op, user)
            worklist += [user] * (user not in unique)
            unique.add(user)
    # Ops that nothing uses are compiled too, for their errors.
    roots = unique | users.keys() - graph.collect_closure(unique)
    components: dict[Operation, list[Operation]] = {}
    for op in filter(roots.__contains__, users):
        components.setdefault(groups.find(op), []).append(op)
    return list(components.values())


def split_module(module: ModuleOp) -> list[str]:
    """Return the texts of the parts of `module`, or [] if it is small or cannot be split.

    The parts depend only on the module, so the code is the same for any number of workers.
    """
    work = {op: _estimate_work(op) for op in module.ops}
    names = map(get_symbol_name, work)
    if (total := sum(work.values())) < MIN_SPLIT_WORK or any(
        name is None or name.startswith(_RESERVED_PREFIXES) for name in names
    ):
        return []
    graph, min_work = SymbolGraph(module), max(MIN_PART_WORK, total / _MAX_PART_COUNT)
    parts, part_work = list[list[Operation]](), min_work
    for component in _find_components(graph, {op for op in work if _can_copy(op, work[op])}):
        if part_work >= min_work:
            parts.append([])
            part_work = 0
        parts[-1] += component
        part_work += sum(work[op] for op in component)
    return [serialize_module(graph.extract_module(part)) for part in parts] if parts[1:] else []
