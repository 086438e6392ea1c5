"""Places loads of constant phi inputs. A phi is a block argument, or a value that `scf` yields.

Phis that will share a register form a web, and each web loads each of its constants once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from vdialects.genx.intrinsics import get_intrinsic_name

from .classification import Constant
from .dominance import Dominance
from .operands import find_tied_operand

_BRANCH_OPS = ("cf.br", "cf.cond_br", "cf.switch", "llvm.br", "llvm.cond_br", "llvm.switch")
_LOOP_OPS = ("scf.for", "affine.for")
_CONDITIONAL_OPS = ("scf.if", "scf.index_switch", "scf.execute_region", "affine.if")
_NO_OP_CASTS = ("vector.bitcast", "arith.bitcast", "llvm.bitcast")
_EARLY_MODE_THRESHOLD_BITS = 256


class Operand(NamedTuple):
    op: Operation
    operand_index: int

    @property
    def value(self) -> SSAValue:
        return self.op.operands[self.operand_index]


def _get_forwarded_operands(op: Operation) -> Iterator[tuple[int, Sequence[SSAValue]]]:
    """Yield the first index of each operand range that `op` forwards, and the receiving phis."""
    parent = op.parent_op()
    if op.name in _BRANCH_OPS:
        index = len(op.operands) - sum(len(block.args) for block in op.successors)
        for block in op.successors:
            yield index, block.args
            index += len(block.args)
    elif op.name in _LOOP_OPS:
        first_index = len(op.operands) - len(op.results)
        yield first_index, op.regions[0].blocks[0].args[1:]
    elif op.name == "scf.while":
        yield 0, op.regions[0].blocks[0].args
    elif op.name == "scf.condition" and parent is not None:
        yield 1, parent.regions[1].blocks[0].args
        yield 1, parent.results
    elif op.name in ("scf.yield", "affine.yield") and parent is not None:
        if parent.name in _LOOP_OPS:
            yield 0, parent.regions[0].blocks[0].args[1:]
        if parent.name == "scf.while":
            yield 0, parent.regions[0].blocks[0].args
        elif parent.name in (*_LOOP_OPS, *_CONDITIONAL_OPS):
            yield 0, parent.results


def collect_phi_inputs(op: Operation) -> dict[int, list[SSAValue]]:
    """Map the index of each operand of `op` that is a phi input to its phis."""
    inputs: dict[int, list[SSAValue]] = {}
    for first_index, phis in _get_forwarded_operands(op):
        for index, phi in enumerate(phis, first_index):
            inputs.setdefault(index, []).append(phi)
    return inputs


def _get_simd_branch_kind(op: Operation | None) -> str:
    """Return `goto` or `join` if `op` branches on the result of that SIMD intrinsic, else ''."""
    if op is None or op.name not in ("cf.cond_br", "llvm.cond_br"):
        return ""
    condition = op.operands[0]
    if isinstance(condition, OpResult) and condition.op.name == "llvm.extractvalue":
        aggregate = condition.op.operands[0]
        name = get_intrinsic_name(aggregate.op) if isinstance(aggregate, OpResult) else ""
        return next((k for k in ("goto", "join") if name.startswith(f"genx.simdcf.{k}.")), "")
    return ""


def _hoist_from_simd_edge(insertion_point: Operation) -> Operation:
    """Move `insertion_point` out of a block that splits a SIMD edge, which must stay empty."""
    block: Block | None = insertion_point.parent
    if (
        block is None
        or block.first_op is not insertion_point
        or len(insertion_point.successors) != 1
    ):
        return insertion_point
    branches = [predecessor.last_op for predecessor in block.predecessors()]
    return (
        branches[0]
        if len(branches) == 1 and branches[0] and _get_simd_branch_kind(branches[0])
        else insertion_point
    )


class SharedLoad(NamedTuple):
    constant: Constant
    before: Operation
    operands: list[Operand]


class _Webs:
    def __init__(self) -> None:
        self.sets = DisjointSet[SSAValue]()
        self.members: set[SSAValue] = set()

    def find_web(self, value: SSAValue) -> SSAValue:
        if value not in self.members:
            self.members.add(value)
            self.sets.add(value)
        return self.sets.find(value)

    def merge_webs(self, a: SSAValue, b: SSAValue) -> None:
        self.sets.union(self.find_web(a), self.find_web(b))


def _is_for_early_mode(constant: Constant, op: Operation) -> bool:
    is_large = constant.bit_width * len(constant.lanes) > _EARLY_MODE_THRESHOLD_BITS
    return is_large and not constant.is_predicate and _get_simd_branch_kind(op) != "join"


def plan_shared_loads(ops: Sequence[Operation], *, early: bool) -> list[SharedLoad]:
    """Return one load for each constant of each web, dominating the edges that use it."""
    webs = _Webs()
    inputs: list[tuple[SSAValue, Constant, Operand]] = []
    tied_inputs: list[tuple[SSAValue, Constant, Operand]] = []
    for op in ops:
        coalesced_values = collect_phi_inputs(op)
        tied_index = 0 if op.name in _NO_OP_CASTS else find_tied_operand(op)
        if tied_index is not None:
            coalesced_values[tied_index] = [op.results[0]]
        for index, (first, *others) in coalesced_values.items():
            for other in others:
                webs.merge_webs(first, other)
            if (constant := Constant.from_value(op.operands[index])) is None:
                webs.merge_webs(first, op.operands[index])
            elif not constant.is_undefined and (not early or _is_for_early_mode(constant, op)):
                (tied_inputs if index == tied_index else inputs).append(
                    (first, constant, Operand(op, index))
                )

    groups: dict[object, tuple[Constant, list[Operand]]] = {}
    for phi, constant, operand in inputs:
        groups.setdefault((webs.find_web(phi), constant.bitcast_key), (constant, []))[1].append(
            operand
        )

    dominance = Dominance()
    loads: list[SharedLoad] = []
    by_group: dict[object, SharedLoad] = {}
    for key, (constant, operands) in groups.items():
        if (
            dominator := dominance.find_common_dominator([operand.op for operand in operands])
        ) is None:
            loads += (SharedLoad(constant, operand.op, [operand]) for operand in operands)
        else:
            by_group[key] = SharedLoad(constant, _hoist_from_simd_edge(dominator), operands)
    for result, constant, operand in tied_inputs:
        load = by_group.get((webs.find_web(result), constant.bitcast_key))
        if load is None or load.before.parent is operand.op.parent:
            continue
        if dominance.find_common_dominator([load.before, operand.op]) is load.before:
            load.operands.append(operand)
    return [*loads, *by_group.values()]
