"""Implements `polly-codegen`, which lowers a scop to `scf` loops around `polly.copy` ops."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import scf
from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import Block, Region, SSAValue

from vdialects import polly
from vdialects.errors import InputError

from ..builder import OpBuilder, move_region
from ..checks import is_checked
from ..engine import RulePass, RuleSet, rule
from ..internal_errors import report_internal_error
from ..isl.budget import BudgetExceededError
from ..loop_hints import mark_loops_final
from ..remarks import add_remark
from .loop_generation.allocation import ArrayAllocator
from .loop_generation.in_bounds import BoundsTest
from .loop_generation.loops import Grid, walk_code
from .loop_generation.overwrites import emit_discards
from .loop_generation.runtime_check import RuntimeCheck
from .loop_generation.scanner import Scanner
from .loop_generation.writer import LoopEmitter
from .offload.choice import can_offload
from .offload.kernel_scanner import GpuScanner
from .scop.dependences import Dependences
from .scop.indices import IndexEmitter, freeze_index
from .scop.legality import check_schedule
from .scop.model import (
    Scop,
    collect_used_names,
    drop_detached_users,
    guard_analysis,
    require_defined,
)
from .scop.tree import Band, walk_tree


def _move_ops(block: Block, build: OpBuilder) -> None:
    for op in list(block.ops):
        build.builder.insert(block.detach_op(op))


def _emit_short_circuit(
    first: SSAValue, block: Block, second: SSAValue | None, build: OpBuilder
) -> SSAValue:
    """Emit `first and second`, where `block` computes `second`. None means true."""
    inside, skipped = build.into(block), build.into(else_block := Block())
    inside.op(scf.YieldOp, [second or inside.constant(1, i1)])
    skipped.op(scf.YieldOp, [skipped.constant(0, i1)])
    return build.insert(scf.IfOp(first, [i1], Region(block), Region(else_block))).results[0]


def _generate_code(scop: Scop, build: OpBuilder) -> None:
    dependences = Dependences(scop)
    check_schedule(scop, dependences, scop.tree)
    if not scop.selection:
        return _move_ops(scop.op.otherwise.block, build)
    loops = [node.loop for node in walk_tree(scop.tree) if isinstance(node, Band)]
    for statement in scop.statements.values():
        defined = [*scop.parameters, *statement.iterators, *loops]
        used = collect_used_names(statement.op, scop.statements)
        require_defined(used, defined, f"@{statement.name}")
    scanner_class = GpuScanner if can_offload(scop.op) else Scanner
    code = scanner_class(scop, dependences).scan_schedule()
    parameters = {name: freeze_index(x, build) for name, x in scop.parameters.items()}
    emitter = IndexEmitter(build, parameters)
    is_always_selected = [] in (clauses := scop.selection.get_clauses())
    check_block = Block()
    check_emitter = emitter if is_always_selected else emitter.enter_block(check_block)
    check = RuntimeCheck(scop, check_emitter)
    condition = check.emit_check()
    if bounds := BoundsTest(scop, check_emitter) if is_checked(scop.op) else None:
        condition = bounds.extend_test(condition)
    condition = check.limit_parameters(condition, code)
    if not is_always_selected:
        # Either outcome is correct, so this test may wrap. Small sizes skip the other tests.
        is_selected = IndexEmitter(build, parameters, may_wrap=True).emit_condition(clauses)
        condition = _emit_short_circuit(is_selected, check_block, condition, build)
    block = Block()
    optimized = emitter if condition is None else emitter.enter_block(block)
    if any(isinstance(node, Grid) for node in walk_code(code)):
        emit_discards(scop, optimized)
    allocator = ArrayAllocator(scop, dependences, code, bounds)
    with allocator.open_scope(code, optimized, outermost=True) as inside:
        LoopEmitter(allocator).emit_code(code, inside, {})
    if condition is not None:
        if is_always_selected:
            mark_loops_final(scop.op)  # They run only for unusual arguments.
        regions = Region(block), move_region(scop.op.otherwise)
        for region in regions:
            build.into(region.block).op(scf.YieldOp)
        build.insert(scf.IfOp(condition, [], *regions))


def _generate_block(op: polly.ScopOp, build: OpBuilder) -> Block:
    """Return the generated code of `op`, or after a failure its original code."""
    block = Block()
    try:
        with guard_analysis(op):
            _generate_code(Scop(op), build.into(block))
        return block
    except BudgetExceededError as limit:
        add_remark(op, f"left to LLVM: its loops are too complex to generate within {limit}")
    except InputError:
        raise
    except Exception as error:
        report_internal_error(op, "left to LLVM", CodegenPass.name, error)
    block.drop_all_references()
    drop_detached_users([op])
    return op.otherwise.block


@rule(polly.ScopOp)
def generate_loops(root: polly.ScopOp, build: OpBuilder):
    """The schedule preserves every dependence, and a run-time check verifies the assumptions."""
    _move_ops(_generate_block(root, build), build)
    return ()


RULES = RuleSet.of_module(globals()).require()


@dataclass(frozen=True)
class CodegenPass(RulePass):
    """Check each scop's schedule and generate its loops. Each rewrite removes a scop."""

    name = "polly-codegen"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.apply_rules(RULES, op)
