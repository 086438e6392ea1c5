"""Traces the aliases of a memref through views, control flow and calls."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

from xdsl.dialects import arith, func, memref
from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import BlockArgument, Operation, SSAValue, Use
from xdsl.utils.symbol_table import SymbolTableCollection

from vdialects.upstream.types import match_memref

from .attributes import read_strings
from .values import get_constant_integer

VIEW_OPS = frozenset(
    [
        "memref.assume_alignment",
        "memref.cast",
        "memref.collapse_shape",
        "memref.expand_shape",
        "memref.extract_strided_metadata",
        "memref.memory_space_cast",
        "memref.reinterpret_cast",
        "memref.reshape",
        "memref.subview",
        "memref.transpose",
        "memref.view",
        "vector.type_cast",
    ]
)
"""The ops whose first result is a view of their first operand."""
IDENTITY_VIEWS = (
    "memref.assume_alignment",
    "memref.cast",
    "memref.distinct_objects",
    "memref.memory_space_cast",
)
"""The views whose subscripts are those of their source."""
DESCRIPTOR_OPS = VIEW_OPS | {
    "memref.dealloc",
    "memref.dim",
    "memref.distinct_objects",
    "memref.extract_aligned_pointer_as_index",
    "memref.prefetch",
    "memref.rank",
}
"""The ops that use the descriptor of their first operand, and none of its elements."""
_READ_ONLY_OPS = frozenset(
    [
        "affine.load",
        "affine.prefetch",
        "affine.vector_load",
        "gpu.host_register",
        "gpu.host_unregister",
        "memref.dealloc",
        "memref.dim",
        "memref.load",
        "memref.prefetch",
        "memref.rank",
        "memref.realloc",
        "polly.load",
        "polly.strided_load",
        "stencil.access",
        "stencil.load",
        "vector.expandload",
        "vector.gather",
        "vector.load",
        "vector.maskedload",
        "vector.transfer_read",
    ]
)
_FORWARDING_OPS = ("arith.select", "stencil.cast", "stencil.external_load")
_PAGE_BYTES = 4096
_YIELDS = ("affine.yield", "scf.yield", "memref.alloca_scope.return")


def find_view_source(array: SSAValue) -> SSAValue | None:
    """Return the memref that `array` is a view of, or None if `array` is not a view."""
    op = array.owner
    if isinstance(op, Operation) and op.name == "memref.distinct_objects":
        return op.operands[op.results.index(array)]
    return op.operands[0] if isinstance(op, Operation) and op.name in VIEW_OPS else None


def find_whole_array(array: SSAValue) -> SSAValue | None:
    """Return the root that has the subscripts of `array`. Any other view may reach outside it."""
    *views, root = walk_view_chain(array)
    owners = (view.owner for view in views)
    is_whole = all(isinstance(op, Operation) and op.name in IDENTITY_VIEWS for op in owners)
    return root if is_whole else None


def walk_view_chain(array: SSAValue) -> Iterator[SSAValue]:
    """Yield `array`, its source if it is a view, and so on up to the root."""
    yield array
    while (source := find_view_source(array)) is not None:
        yield (array := source)


def find_view_root(array: SSAValue) -> SSAValue:
    """Return the root of the view chain of `array`, which is `array` if it is not a view."""
    *_, root = walk_view_chain(array)
    return root


def _is_function_argument(value: SSAValue) -> bool:
    function = value.block.parent_op() if isinstance(value, BlockArgument) else None
    return isinstance(function, func.FuncOp) and value.owner is function.body.blocks[0]


def can_alias(first: SSAValue, second: SSAValue) -> bool:
    """Return False for views of an allocation and of another, an argument or a global."""
    roots = find_view_root(first), find_view_root(second)
    others = [x for x in roots if not isinstance(x.owner, memref.AllocOp | memref.AllocaOp)]
    is_older = all(
        _is_function_argument(x) or isinstance(x.owner, memref.GetGlobalOp) for x in others
    )
    return roots[0] is roots[1] or len(others) == 2 or not is_older


def is_read_only_use(op: Operation, index: int) -> bool:
    """Return whether `op` writes no element of its memref operand `index`."""
    if effects := read_strings(op.attributes.get("vd.effects")):  # Those of a compiled kernel.
        return "write" not in effects[index - len(op.operands)]
    if op.name == "gpu.memcpy":
        return index == len(op.operands) - 1
    if op.dialect_name() == "linalg" and op.name != "linalg.yield":
        return index < len(cast(Any, op).dps_inputs())
    return op.name in _READ_ONLY_OPS or (op.name, index) in (
        ("memref.copy", 0),
        ("memref.reshape", 1),
    )


def find_address_receivers(op: Operation) -> Sequence[SSAValue] | None:
    """Return the results of `op` that may hold an operand's address, or None if unknown.

    Neither an overlap comparison nor the low bits that align a loop retain an address.
    """
    if op.dialect_name() != "arith":
        return None
    mask = get_constant_integer(op.rhs) if isinstance(op, arith.AndIOp) else None
    if mask is not None and 0 <= mask < _PAGE_BYTES:
        return []
    return [result for result in op.results if result.type != i1]


def _find_local_receivers(use: Use[SSAValue]) -> Sequence[SSAValue] | None:
    """Return the values that `use` may flow into, or None if its op may have other effects."""
    op, parent = use.operation, use.operation.parent_op()
    # Loops and terminators forward a trailing group of operands, so indices count from the end.
    index_from_end = use.index - len(op.operands)
    if op.name in VIEW_OPS or op.name in _FORWARDING_OPS:
        return op.results[:1]
    if isinstance(op, memref.ExtractAlignedPointerAsIndexOp):
        return op.results
    if op.name == "memref.distinct_objects":
        return [op.results[use.index]]
    if op.name in ("scf.for", "affine.for"):
        return [op.results[index_from_end], op.regions[0].blocks[0].args[index_from_end]]
    if op.name == "scf.while":
        return [op.regions[0].blocks[0].args[index_from_end]]
    if op.name == "scf.condition" and parent is not None:
        return [parent.results[index_from_end], parent.regions[1].blocks[0].args[index_from_end]]
    if op.name in _YIELDS and parent is not None:
        is_loop = parent.name in ("scf.for", "affine.for", "scf.while")
        receivers: list[SSAValue] = (
            [] if parent.name == "scf.while" else [parent.results[index_from_end]]
        )
        return (
            [*receivers, parent.regions[0].blocks[0].args[index_from_end]] if is_loop else receivers
        )
    if op.successors:
        arguments = [argument for block in op.successors for argument in block.args]
        return [arguments[index_from_end]]
    return None


def _is_array(value: SSAValue) -> bool:
    is_other_array = value.type.name in ("stencil.field", "unranked_memref")
    return is_other_array or match_memref(value.type) is not None


class _AliasFlow:
    """Follows arrays through `module`, which is searched once for its calls and loads."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.symbols = SymbolTableCollection()

    def _find_callee(self, call: func.CallOp) -> Operation | None:
        return self.symbols.lookup_nearest_symbol_from(call, call.callee)

    @cached_property
    def _calls(self) -> dict[Operation | None, list[func.CallOp]]:
        calls: dict[Operation | None, list[func.CallOp]] = {}
        for call in (op for op in self.module.walk() if isinstance(op, func.CallOp)):
            calls.setdefault(self._find_callee(call), []).append(call)
        return calls

    @cached_property
    def _loaded_memrefs(self) -> Sequence[SSAValue] | None:
        """The loads that may produce a stored memref, or None if C code may load it."""
        ops = list(self.module.walk())
        if any(isinstance(op, func.FuncOp) and op.is_declaration for op in ops):
            return None
        loads = (op for op in ops if op.name.endswith((".load", "atomic_rmw")))
        return [result for op in loads for result in op.results if match_memref(result.type)]

    def find_receivers(self, value: SSAValue, use: Use[SSAValue]) -> Sequence[SSAValue] | None:
        """Return the values that `value` flows into at `use`, or None if that may write to it."""
        op = use.operation
        if not _is_array(value):
            return find_address_receivers(op)
        if isinstance(op, memref.StoreOp) and use.index == 0:
            is_local = isinstance(find_view_root(op.memref).owner, memref.AllocOp | memref.AllocaOp)
            return self._loaded_memrefs if is_local else None
        if isinstance(op, func.ReturnOp):
            return [call.results[use.index] for call in self._calls.get(op.parent_op(), ())]
        if isinstance(op, func.CallOp):
            callee = self._find_callee(op)
            if not isinstance(callee, func.FuncOp) or callee.is_declaration:
                return None
            return [callee.args[use.index]]
        if op.name == "gpu.launch_func":
            launch = cast(Any, op)
            kernel = self.symbols.lookup_symbol_in(self.module, launch.kernel)
            if kernel is not None and kernel.name == "gpu.func":
                pairs = zip(launch.kernelOperands, kernel.regions[0].blocks[0].args, strict=False)
                return [parameter for operand, parameter in pairs if operand is value]
        return () if is_read_only_use(op, use.index) else _find_local_receivers(use)


def find_written_arrays(module: ModuleOp, candidates: Iterable[SSAValue]) -> set[SSAValue]:
    """Return those of `candidates` that an op may write, directly or through an alias."""
    flow, arrays = _AliasFlow(module), list(filter(_is_array, candidates))
    senders: dict[SSAValue, list[SSAValue]] = {array: [] for array in arrays}
    worklist, written = list(senders), set[SSAValue]()
    while worklist:
        value = worklist.pop()
        for use in value.uses:
            if (receivers := flow.find_receivers(value, use)) is None:
                written.add(value)
                break
            for receiver in receivers:
                if receiver not in senders:
                    worklist.append(receiver)
                senders.setdefault(receiver, []).append(value)
    worklist = list(written)
    while worklist:
        worklist += (reached := set(senders[worklist.pop()]) - written)
        written |= reached
    return written.intersection(arrays)
