"""Implements `vd-version-loops`, which gives LLVM a fast copy of each of the source's loop nests.

for i in range(n):             if disjoint(A, B) and n <= len(A) and n <= len(B):
    B[i] = A[i]        ==>         noalias(A, B): for i in range(n): B[i] = A[i]  # no checks
                               else:
                                   for i in range(n): B[i] = A[i]  # checked, and never unrolled
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func, scf
from xdsl.dialects.builtin import BoolAttr, ModuleOp, UnitAttr, UnrankedMemRefType
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.scf import ExecuteRegionOp
from vdialects.upstream.types import get_memref_type, match_memref

from ..aliases import DESCRIPTOR_OPS, VIEW_OPS, find_view_root, walk_view_chain
from ..analysis.purity import is_pure_call, is_user_computation
from ..builder import OpBuilder
from ..checks import IN_BOUNDS, is_checked
from ..checks.folding import Condition, FoldingBuilder
from ..checks.limits import ArrayBoundsTable
from ..loop_hints import FINAL_LOOP, NO_ALIAS_REGION, is_loop, mark_loops_final
from ..machine import Machine
from ..values import find_defining_op
from .bounds import NestBoundsTest
from .overlap import emit_disjointness_test

_MAX_OP_COUNT = 2000
"""A copy of a larger nest would cost more compile time than its inner nests do alone."""
_DIALECTS = ("arith", "math", "amdgpu_lib", "vector", "ub")
_OTHER_OPS = frozenset(
    {
        *("scf.for", "scf.while", "scf.if", "scf.index_switch", "scf.yield", "scf.condition"),
        *("memref.load", "memref.store", "memref.dim", "memref.prefetch"),
        *("cf.assert", "llvm.freeze"),
    }
)


def _is_transparent(op: Operation) -> bool:
    """Return whether `op` reaches memory only through its memref operands, and their views."""
    if op.name in VIEW_OPS:
        return op.name != "memref.reshape" and match_memref(op.operands[0].type) is not None
    types = (*op.result_types, *(x.type for r in op.regions for b in r.blocks for x in b.args))
    return (
        (
            op.dialect_name() in _DIALECTS
            or op.name in _OTHER_OPS
            or is_user_computation(op)
            or is_pure_call(op)
        )
        and FINAL_LOOP not in op.attributes
        and op.get_attr_or_prop("unsignedCmp") is None
        and not any(match_memref(t) or isinstance(t, UnrankedMemRefType) for t in types)
    )


def collect_source_nests(block: Block) -> Iterator[Operation]:
    """Yield the outermost loops that hold no generated loop, impure call or allocation."""
    for op in block.ops:
        if FINAL_LOOP in op.attributes or NO_ALIAS_REGION in op.attributes:
            continue
        ops = list(op.walk()) if is_loop(op) else []
        if 0 < len(ops) <= _MAX_OP_COUNT and all(map(_is_transparent, ops)):
            yield op
        elif op.dialect_name() not in ("gpu", "polly"):
            for inner in (inner for region in op.regions for inner in region.blocks):
                yield from collect_source_nests(inner)


def _has_known_extent(array: SSAValue, *, checked: bool) -> bool:
    """Return whether the accesses to `array` stay within the sizes of its root."""
    *views, root = walk_view_chain(array)
    if match_memref(root.type) is None or get_memref_type(root).get_strides() is None:
        return False
    if any(find_defining_op(view, "memref.reshape") for view in views):
        return False  # It reads its shape from memory, so it cannot be rebuilt later.
    # A base buffer has rank 0, whatever its size.
    is_base_buffer = views and not get_memref_type(root).get_shape()
    return (checked or not is_base_buffer) and all(match_memref(view.type) for view in views)


def _test_arrays(
    nest: Operation, limits: ArrayBoundsTable, fold: FoldingBuilder
) -> Condition | None:
    """Emit the test that the roots of the arrays in `nest` are disjoint, or return None."""
    roots: dict[SSAValue, None] = {}
    written, checked = set[SSAValue](), is_checked(nest)
    for op in nest.walk():
        for array in op.operands:
            if isinstance(array.type, UnrankedMemRefType):
                return None
            if match_memref(array.type) is None or op.name in DESCRIPTOR_OPS:
                continue
            if not _has_known_extent(array, checked=checked):
                return None
            roots[root := find_view_root(array)] = None
            if not op.results:
                written.add(root)
    return emit_disjointness_test(roots, written, limits, fold)


def _build_region(op: Operation) -> Region:
    """Return a region that holds the detached `op` and yields its results."""
    terminator = scf.YieldOp(*op.results)
    terminator.location = op.location
    return Region(Block([op, terminator]))


def version_nest(nest: Operation, limits: ArrayBoundsTable) -> None:
    build = OpBuilder.at(InsertPoint.before(nest), nest.location)
    fold = FoldingBuilder(build)
    if (is_disjoint := _test_arrays(nest, limits, fold)) is None:
        return
    bounds = NestBoundsTest(nest, limits, fold)
    condition = fold.build_and([is_disjoint, bounds.emit_test() if is_checked(nest) else True])
    if condition is False:
        return
    fast, covered = nest.clone(), set(bounds.covered)
    for op, copy in zip(nest.walk(), fast.walk(), strict=True):
        if op in covered:
            copy.attributes[IN_BOUNDS] = BoolAttr.from_bool(True)
    # xDSL's own class prints no `scf.yield` without operands, and then cannot parse its output.
    replacement = ExecuteRegionOp(nest.result_types, _build_region(fast))
    replacement.attributes[NO_ALIAS_REGION], replacement.location = UnitAttr(), nest.location
    if condition is not True:
        mark_loops_final(slow := nest.clone())
        regions = _build_region(replacement), _build_region(slow)
        replacement = scf.IfOp(condition, nest.result_types, *regions)
        replacement.location = nest.location
    Rewriter.replace_op(nest, replacement)


@dataclass(frozen=True)
class VersionLoopsPass(ModulePass):
    """Give each source nest a copy whose arrays are disjoint, and whose subscripts are in bounds.

    A run-time test selects that copy, which LLVM may then vectorise.
    """

    name = "vd-version-loops"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if Machine.from_op(op).is_gpu:
            return
        limits = ArrayBoundsTable()
        for function in (inner for inner in op.ops if isinstance(inner, func.FuncOp)):
            for block in function.body.blocks:
                for nest in list(collect_source_nests(block)):
                    version_nest(nest, limits)
