"""Implements `polly-schedule`, which chooses the schedule and the local arrays of each scop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import inf

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from vdialects import polly
from vdialects.errors import InputError

from ..internal_errors import report_internal_error
from ..isl.budget import BudgetExceededError
from ..isl.sets import ScopError
from ..machine import Machine
from ..remarks import add_remark
from .offload.choice import NoOffloadError, can_offload, plan_offload
from .scheduling.floor_choice import can_use_floor, compare_with_floor, select_floor
from .scheduling.kernel_tree import TreeContext
from .scheduling.parallel import mark_parallel_loops
from .scheduling.restrictions import UNRESTRICTED, Restriction
from .scheduling.scalar_causes import explain_scalar_statements
from .scheduling.scop_variants import enumerate_variants
from .scheduling.search import ScheduleSearch
from .scheduling.size_threshold import restrict_to_large_sizes
from .scop.legality import check_schedule
from .scop.model import Scop, drop_detached_users, guard_analysis
from .scop.temporaries import contract_temporaries, expand_temporaries, find_temporaries
from .scop.tree import Tree, write_tree

_SCALAR_REMARK = "scheduled without vectors"

type _Scheduler = Callable[[Scop, set[SSAValue]], list[str]]
"""Schedules a scop with the given temporaries. Returns the remarks, or [] without a plan."""


@dataclass(frozen=True)
class PlanChoice:
    """Overrides the cost model: the best schedule of this variant and restriction is applied."""

    variant: str = ""
    """The description of a variant of the scop, or "" for the scop itself."""
    restriction: Restriction = UNRESTRICTED
    shape_rank: int | None = None
    """For the GPU: the index of each kernel's shape among its candidates, fastest first."""


def _apply_choice(scop: Scop, temporaries: set[SSAValue], choice: PlanChoice) -> list[str]:
    expand_temporaries(scop, temporaries)
    machine = Machine.from_op(op := scop.op)
    if choice.variant:
        scalar = (search := ScheduleSearch(Scop(op), machine)).find_unvectorized_statements()
        variants = enumerate_variants(search.scop, scalar, machine.threads)
        next(rewrite for description, _, rewrite in variants if description == choice.variant)(op)
    search = ScheduleSearch(Scop(op), machine).restrict(choice.restriction)
    if (remarks := _apply_best_plan(search, machine, 0)) and choice.variant:
        remarks[0] = f"{choice.variant}; {remarks[0]}"
    return remarks


def _apply_best_variant(search: ScheduleSearch, candidate_count: int) -> tuple[float, list[str]]:
    """Apply the cheapest variant and schedule. Return its cycles, and its remarks if it exists."""
    op, machine = search.scop.op, search.generator.machine
    scalar = search.find_unvectorized_statements()
    for description, max_ratio, rewrite in enumerate_variants(search.scop, scalar, machine.threads):
        clone = op.clone()
        try:
            rewrite(clone)
            variant_search = ScheduleSearch(Scop(clone), machine)
            if variant_search.cycles < max_ratio * search.cycles:
                summary, *details = _apply_best_plan(variant_search, machine, candidate_count)
                _replace_regions(op, clone.regions[:2])
                return variant_search.warm_cycles, [f"{description}; {summary}", *details]
        finally:
            clone.drop_all_references()
    return search.warm_cycles, _apply_best_plan(search, machine, candidate_count)


def _reschedule_scop(
    scop: Scop, temporaries: set[SSAValue], candidate_count: int, may_use_floor: bool
) -> list[str]:
    """Apply the best schedule, or select the floor. Return the remarks, or [] without a plan."""
    expand_temporaries(scop, temporaries)
    search = ScheduleSearch(Scop(scop.op), Machine.from_op(scop.op))
    floor_cycles = search.estimate_floor_cycles() if may_use_floor else inf
    cycles, remarks = _apply_best_variant(search, candidate_count)
    if remarks and (remark := compare_with_floor(scop.op, cycles, floor_cycles)):
        remarks[0] = remark
    elif remarks and may_use_floor:
        is_restricted = restrict_to_large_sizes(scop.op, search.extents, cycles, floor_cycles)
        remarks[0] += "; small sizes are left to LLVM" * is_restricted
    return remarks


def _replace_regions(op: polly.ScopOp, regions: Sequence[Region]) -> None:
    """Move the blocks of `regions` into the statements and the schedule of `op`."""
    for region, replacement in zip((op.statements, op.schedule), regions, strict=True):
        region.erase_block(region.block, safe_erase=False)
        replacement.move_blocks(region)


def _install_tree(op: polly.ScopOp, tree: Tree) -> None:
    op.schedule.erase_block(op.schedule.block)
    write_tree(tree).move_blocks(op.schedule)
    for array in polly.get_region_ops(op.statements):
        if isinstance(array, polly.ArrayOp) and not array.result.uses:
            Rewriter.erase_op(array)


def _offload_scop(
    shape_rank: int, is_forced: bool, scop: Scop, temporaries: set[SSAValue]
) -> list[str]:
    expand_temporaries(scop, temporaries)
    tree, remark = plan_offload(scop.op, shape_rank, is_forced)
    _install_tree(scop.op, tree)
    return [remark]


def _apply_best_plan(search: ScheduleSearch, machine: Machine, candidate_count: int) -> list[str]:
    scop, dependences, op = search.scop, search.bands.dependences, search.scop.op
    if (plan := search.find_best_plan()) is None:
        return []
    context = TreeContext(dependences, scop.create_name_generator(), [], [])
    tree = plan.build_tree(context)
    if machine.threads > 1:
        tree = mark_parallel_loops(tree, context, search.extents, machine.threads)
    check_schedule(scop, dependences, tree)
    causes = explain_scalar_statements(search, context.rankings)
    contract_temporaries(scop, dependences, tree)
    _install_tree(op, tree)
    summary = "; ".join(context.remarks) or _SCALAR_REMARK
    rankings = (enumerate(ranking[:candidate_count], 1) for ranking in context.rankings)
    return [summary, *causes, *(f"candidate {k}: {kernel}" for k, kernel in chain(*rankings))]


def has_fixed_schedule(op: polly.ScopOp) -> bool:
    """Return whether the local arrays of `op` depend on its schedule."""
    return any(isinstance(inner, polly.ExtensionOp) for inner in op.schedule.walk()) or any(
        isinstance(inner, polly.AccessOp) and inner.local for inner in op.statements.walk()
    )


def _try_scheduler(op: polly.ScopOp, schedule: _Scheduler, outcome: str) -> bool:
    """Apply `schedule`, and add its remarks. If it fails, restore `op` and remark on `outcome`."""
    temporaries = find_temporaries(op)  # Before the clones add uses of the arrays.
    saved = [region.clone() for region in (op.statements, op.schedule)]
    remarks: list[str] = []
    reason = "no better order was found"
    failure = None
    try:
        with guard_analysis(op):
            scop = Scop(op)  # An error here is in the input; a later one is in a candidate.
            try:
                remarks = schedule(scop, temporaries)
            except ScopError as error:
                reason = f"the best candidate was refused ({error})"
            except NoOffloadError as error:
                reason = str(error)
    except BudgetExceededError as limit:
        reason = f"it is too complex to schedule within {limit}"
    except InputError:
        raise
    except Exception as error:
        failure = error
    if remarks:
        for region in saved:
            region.drop_all_references()
    else:
        _replace_regions(op, saved)
        drop_detached_users([op])
    if failure is not None:
        report_internal_error(op, outcome, SchedulePass.name, failure)
    for remark in remarks or [f"{outcome}: {reason}"] * (failure is None):
        add_remark(op, remark)
    return bool(remarks)


def schedule_scop(
    op: polly.ScopOp, candidate_count: int = 0, choice: PlanChoice | None = None, floor: bool = True
) -> None:
    if has_fixed_schedule(op):
        return add_remark(op, "kept its schedule, which its local arrays depend on")
    may_use_floor = floor and can_use_floor(op)
    if can_offload(op) and (choice is None or choice.shape_rank is not None):
        shape_rank, is_forced = (
            (choice and choice.shape_rank) or 0,
            bool(choice) or not may_use_floor,
        )
        if _try_scheduler(op, partial(_offload_scop, shape_rank, is_forced), "runs on the CPU"):
            return

    def schedule(scop: Scop, temporaries: set[SSAValue]) -> list[str]:
        if choice:
            return _apply_choice(scop, temporaries, choice)
        return _reschedule_scop(scop, temporaries, candidate_count, may_use_floor)

    outcome = "left to LLVM" if may_use_floor else "kept its order"
    if not _try_scheduler(op, schedule, outcome) and may_use_floor:
        select_floor(op)


@dataclass(frozen=True)
class SchedulePass(ModulePass):
    """Give each scop the cheapest legal schedule for the machine in `vd.target`."""

    name = "polly-schedule"
    candidates: int = 0
    """Add a remark, with the estimated cycles, for this many of each kernel's best candidates."""
    floor: bool = True
    """Leave a scop to LLVM unless its schedule is cheaper. `false` always runs the schedule."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.candidates < 0:
            raise InputError(f"{self.name}: candidates must be at least 0, got {self.candidates}")
        for scop in [inner for inner in op.walk() if isinstance(inner, polly.ScopOp)]:
            schedule_scop(scop, self.candidates, floor=self.floor)
