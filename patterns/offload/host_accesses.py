"""Finds the arrays that host code reads and writes."""

from collections.abc import Container
from dataclasses import dataclass, field

from xdsl.dialects import func, llvm, memref
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.traits import IsTerminator, is_side_effect_free

from vdialects.upstream.types import match_memref

from ..aliases import DESCRIPTOR_OPS, find_view_root, is_read_only_use
from ..llvm_builder.symbols import RUNTIME_PREFIX, VERBATIM_PREFIX
from ..runtime.linkage import is_library_name
from ..symbols import get_callee_name
from .library.records import READ, UNUSED, WRITE
from .shared_arrays import find_defined_callee

_MAX_CALL_DEPTH = 32


@dataclass
class Accesses:
    """The strongest use, `READ` or `WRITE`, of each array."""

    arrays: dict[SSAValue | str, int] = field(default_factory=dict[SSAValue | str, int])
    """By view root, or by the name of a global."""
    unknown: int = UNUSED
    """The use that any array may have."""

    def add_access(self, array: SSAValue | str, access: int) -> None:
        self.arrays[array] = max(access, self.arrays.get(array, UNUSED))


def _get_access(op: Operation, index: int) -> int:
    """Return how `op` itself uses the elements of its memref operand `index`."""
    if (op.name, index) == ("memref.reshape", 1):
        return READ
    is_forwarded = op.name.startswith(("scf.", "arith.")) or op.has_trait(IsTerminator)
    if is_forwarded or op.name in DESCRIPTOR_OPS or (op.name, index) == ("memref.store", 0):
        return UNUSED
    return READ if is_read_only_use(op, index) else WRITE


def _can_reach_any_array(op: Operation) -> bool:
    """Return whether `op` runs code that is not ours, or accesses memory through a raw pointer."""
    is_call = op.name in ("func.call", "func.call_indirect", "llvm.call", "llvm.inline_asm")
    if not is_call and (op.dialect_name() != "llvm" or is_side_effect_free(op)):
        return False
    callee = get_callee_name(op).removeprefix(VERBATIM_PREFIX)
    if callee.startswith(RUNTIME_PREFIX):
        return False
    return (is_call and not (callee and is_library_name(callee))) or any(
        isinstance(value.type, llvm.LLVMPointerType)
        and not isinstance(value.owner, llvm.AddressOfOp | llvm.AllocaOp)
        for value in op.operands
    )


class HostAccessAnalysis:
    """Summarises ops that launch no kernel. It ignores the allocations that are not `shared`."""

    def __init__(self, shared: Container[SSAValue]) -> None:
        self._shared = shared
        self._summaries: dict[func.FuncOp, Accesses] = {}

    def collect_accesses(self, scope: Operation, depth: int = 0) -> Accesses:
        """Return the accesses in `scope`, to arrays that are defined outside it or are globals."""
        inner = Accesses()
        for op in scope.walk():
            if (callee := find_defined_callee(op)) is not None:
                summary = self._summarize_function(callee, depth + 1)
                inner.unknown = max(inner.unknown, summary.unknown)
                for array, access in summary.arrays.items():
                    is_parameter = isinstance(array, BlockArgument)
                    inner.add_access(op.operands[array.index] if is_parameter else array, access)
                continue
            if _can_reach_any_array(op):
                inner.unknown = WRITE
            for index, value in enumerate(op.operands):
                if match_memref(value.type) is not None and (access := _get_access(op, index)):
                    inner.add_access(value, access)
        return self._resolve_roots(inner, scope)

    def _resolve_roots(self, inner: Accesses, scope: Operation) -> Accesses:
        outer = Accesses(unknown=inner.unknown)
        parameters = scope.args if isinstance(scope, func.FuncOp) else ()
        for array, access in inner.arrays.items():
            if isinstance(array, str):
                outer.add_access(array, access)
                continue
            owner = (root := find_view_root(array)).owner
            if isinstance(owner, memref.GetGlobalOp):
                outer.add_access(owner.name_.string_value(), access)
            elif isinstance(owner, memref.AllocOp | memref.AllocaOp) and root not in self._shared:
                continue
            elif root in parameters or not scope.is_ancestor(owner):
                outer.add_access(root, access)
            else:
                outer.unknown = max(outer.unknown, access)
        return outer

    def _summarize_function(self, function: func.FuncOp, depth: int) -> Accesses:
        if function not in self._summaries:
            self._summaries[function] = Accesses(unknown=WRITE)  # What a recursive call sees.
            if depth <= _MAX_CALL_DEPTH:
                self._summaries[function] = self.collect_accesses(function, depth)
        return self._summaries[function]
