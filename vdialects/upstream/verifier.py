"""xDSL's verifier, with one-line messages and the checks that it lacks."""

from collections.abc import Collection
from functools import cache
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, ModuleOp
from xdsl.ir import Block, Operation, Region
from xdsl.utils.exceptions import DiagnosticException

from ..dominance import DominatorTree
from ..errors import InputError, VdError, format_single_line
from .refinement import require_true
from .types import get_vector_shape
from .vector.compute import verify_combining_kind


def verify_module(module: ModuleOp) -> None:
    """Verify `module`, and raise an `InputError` that names the innermost invalid op."""
    try:
        module.verify()
    except VdError:
        raise
    except Exception as error:  # xDSL's verifiers raise arbitrary exceptions on invalid IR.
        for op in module.walk(region_first=True):
            _run_check_with_location(op, _verify_single_op)
        raise InputError.from_op(module, _format_error(error)) from None
    for op in module.walk():
        if op.name.startswith("llvm."):
            _run_check_with_location(op, _check_enum_properties)
    _check_functions(module)


def _check_functions(module: Operation) -> None:
    """Check dominance and the op-specific constraints in each function and global of `module`."""
    ops = [op for block in module.regions[0].blocks for op in block.ops]
    symbols = {op.properties.get("sym_name"): op for op in ops}
    for op in ops:
        if op.name in ("builtin.module", "gpu.module"):
            _check_functions(op)
        elif op.regions and ("function_type" in op.properties or op.name == "llvm.mlir.global"):
            _DominanceChecker(symbols).check_region(op.regions[0])


def _format_error(error: Exception) -> str:
    text = format_single_line(error).removeprefix("Operation does not verify: ")
    return (
        text if isinstance(error, DiagnosticException) else f"is malformed ({text or 'assertion'})"
    )


def _run_check_with_location(op: Operation, check: Any, *arguments: object) -> None:
    """Run `check` on `op`, and convert any exception to an `InputError` located at `op`."""
    try:
        check(op, *arguments)
    except Exception as error:
        raise InputError.from_op(op, _format_error(error)) from None


def _verify_single_op(op: Operation) -> None:
    """Verify `op` and its empty blocks, but not its nested ops."""
    op.verify_()
    op.verify(verify_nested_ops=False)
    for region in op.regions:
        for block in region.blocks:
            if block.first_op is None:
                block.verify()


@cache
def _get_enum_values() -> dict[str, Collection[int]]:
    """Return the valid values of each `llvm` enum property, importing the dialect lazily."""
    from .llvm.memory import ATOMIC_RMW_KINDS, ORDERING_NAMES, ORDERINGS
    from .llvm.symbols import SYMBOL_KEYWORDS

    symbol_enums = {name: range(len(keywords)) for name, keywords in SYMBOL_KEYWORDS.items()}
    return {**symbol_enums, **dict.fromkeys(ORDERING_NAMES, ORDERINGS), "bin_op": ATOMIC_RMW_KINDS}


def _check_enum_properties(op: Any) -> None:
    for name, attribute in op.properties.items():
        if (allowed := _get_enum_values().get(name)) is not None:
            number = attribute.value.data
            allowed = (
                [0, *allowed] if op.name in ("llvm.load", "llvm.store") else allowed
            )  # Not atomic.
            require_true(number in allowed, f"{name} must be one of {list(allowed)}, got {number}")


def _check_predicate(op: Any, symbols: object) -> None:
    count, number = _PREDICATE_COUNTS[op.name], op.properties["predicate"].value.data
    require_true(0 <= number < count, f"the predicate is from 0 to {count - 1}, got {number}")


def _check_position(op: Any, symbols: object) -> None:
    shape = get_vector_shape((op.vector if op.name == "vector.extract" else op.dest).type)
    subvector_type = (op.result if op.name == "vector.extract" else op.source).type
    position = op.static_position.get_values()
    for index, size in zip(position, shape, strict=False):
        require_true(
            index == DYNAMIC_INDEX or -1 <= index < size,
            f"position {index} is outside 0..{size - 1}",
        )
    require_true(
        get_vector_shape(subvector_type) == shape[len(position) :],
        f"the value at that position does not have type {subvector_type}",
    )


def _check_broadcast(op: Any, symbols: object) -> None:
    source, shape = get_vector_shape(op.source.type), get_vector_shape(op.vector.type)
    is_compatible = all(n in (1, m) for n, m in zip(source[::-1], shape[::-1], strict=False))
    is_valid = is_compatible and len(source) <= len(shape)
    require_true(is_valid, f"cannot broadcast {op.source.type} to {op.vector.type}")


def _check_reduction(op: Any, symbols: object) -> None:
    verify_combining_kind(op.kind, op.dest.type)


def _check_metadata(op: Any, symbols: object) -> None:
    rank = op.source.type.get_num_dims()
    is_valid = len(op.sizes) == rank and not op.base_buffer.type.get_num_dims()
    require_true(
        is_valid, f"must return a rank-0 memref, an offset, {rank} sizes and {rank} strides"
    )


def _check_reinterpret_cast(op: Any, symbols: object) -> None:
    rank = len(op.static_sizes)
    is_valid = len(op.static_offsets) == 1 and len(op.static_strides) == rank
    require_true(is_valid, f"needs one offset and {rank} strides")


def _check_global_use(op: Any, symbols: dict[Any, Operation]) -> None:
    global_op = symbols.get(op.name_.root_reference)
    type = None if global_op is None else global_op.properties.get("type")
    require_true(type == op.memref.type, f"there is no global {op.name_} of type {op.memref.type}")


def _check_branch(op: Any, symbols: object) -> None:
    if op.name == "cf.switch":
        successor_operands = [op.default_operands, *op.case_operand]
    else:
        successor_operands = (
            [op.arguments] if op.name == "cf.br" else [op.then_arguments, op.else_arguments]
        )
    for block, values in zip(op.successors, successor_operands, strict=True):
        require_true(block.prev_block is not None, "cannot branch to the entry block")
        types = tuple(value.type for value in values)
        expected = ", ".join(map(str, block.arg_types))
        require_true(types == block.arg_types, f"the successor expects arguments ({expected})")


_PREDICATE_COUNTS = {"arith.cmpi": 10, "llvm.icmp": 10, "arith.cmpf": 16, "llvm.fcmp": 16}
_CHECKS_BY_OP_NAME = {
    **dict.fromkeys(_PREDICATE_COUNTS, _check_predicate),
    "cf.br": _check_branch,
    "cf.cond_br": _check_branch,
    "cf.switch": _check_branch,
    "memref.extract_strided_metadata": _check_metadata,
    "memref.get_global": _check_global_use,
    "memref.reinterpret_cast": _check_reinterpret_cast,
    "vector.broadcast": _check_broadcast,
    "vector.extract": _check_position,
    "vector.insert": _check_position,
    "vector.reduction": _check_reduction,
}


class _DominanceChecker:
    """Checks that the definition of each value dominates its uses."""

    def __init__(self, symbols: dict[Any, Operation]) -> None:
        self.symbols = symbols
        self.current_blocks: dict[int, Block] = {}
        """The block being checked in each enclosing region, keyed by the `id` of the region."""
        self.visited_ops: set[int] = set()
        self.trees: dict[int, DominatorTree] = {}
        """The dominator tree of each multi-block region, keyed by the `id` of the region."""

    def find_use_error(self, owner: Operation | Block) -> str | None:
        """Return why a value that `owner` defines cannot be used in the current op, or None."""
        block = owner if isinstance(owner, Block) else owner.parent
        if block is None or (current := self.current_blocks.get(id(block.parent))) is None:
            return "is used before it is defined"
        if current is block:
            is_defined = owner is block or id(owner) in self.visited_ops
            return None if is_defined else "is used before it is defined"
        if self.trees[id(block.parent)].is_dominator(block, current):
            return None
        return "is defined in a block that does not dominate this use"

    def check_region(self, region: Region) -> None:
        if region.first_block is not region.last_block:
            self.trees[id(region)] = DominatorTree(region)
        for block in region.blocks:
            self.current_blocks[id(region)] = block
            for op in block.ops:
                for index, operand in enumerate(op.operands):
                    if error_message := self.find_use_error(operand.owner):
                        name = f"%{operand.name_hint}" if operand.name_hint else index
                        raise InputError.from_op(op, f"operand {name} {error_message}")
                if op.name in _CHECKS_BY_OP_NAME:
                    _run_check_with_location(op, _CHECKS_BY_OP_NAME[op.name], self.symbols)
                for inner in op.regions:
                    self.check_region(inner)
                self.visited_ops.add(id(op))
        self.current_blocks.pop(id(region), None)
