"""Lists a few different plans for each scop, so that they can be timed against each other.

The runners-up of one search are near twins. So the search is repeated under restrictions, with one
dependence analysis and one cost model for each variant of the scop.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from vdialects import polly

from ..isl.budget import BudgetExceededError
from ..machine import Machine
from ..remarks import add_remark
from .offload.choice import can_offload
from .schedule import PlanChoice, has_fixed_schedule, schedule_scop
from .scheduling.floor_choice import can_use_floor, select_floor
from .scheduling.kernel_tree import TreeContext
from .scheduling.restrictions import enumerate_restrictions
from .scheduling.scop_variants import enumerate_variants
from .scheduling.search import ScheduleSearch
from .scheduling.search_space.extents import estimate_extents
from .scheduling.search_space.kernel import Kernel
from .scheduling.size_threshold import restrict_to_large_sizes
from .scop.model import Scop, guard_analysis
from .scop.temporaries import expand_temporaries, find_temporaries
from .scop.tree import write_tree

MAX_COST_RATIO = 4.0
"""A plan whose estimate exceeds the cheapest one by more than this factor is dropped."""
_GPU_SHAPE_COUNT = 5
_ASSUMED_SPEEDUP = 2
"""Over the floor, for the size threshold of a plan that is run although the model would not."""


@dataclass(frozen=True)
class CandidatePlan:
    """One way to run a scop. It can be pickled, and applies to any clone of that scop."""

    description: str
    choice: PlanChoice | None = None
    """None for what `polly-schedule` chooses, and for the floor."""
    is_floor: bool = False
    may_use_floor: bool = True
    """Whether `polly-schedule` may leave some sizes, or all, to the floor."""
    has_size_threshold: bool = False
    """Whether the schedule of `choice` leaves small sizes to the floor."""
    cycles: float | None = None
    """The cost model's estimate, if there is a `choice`."""
    floor_cycles: float = 0
    fingerprint: str = ""
    """The variant and the schedule tree as text, if there is a `choice`."""

    def apply_to(self, op: polly.ScopOp) -> None:
        """Schedule `op`, which is as `polly-detect` left it."""
        if self.is_floor:
            select_floor(op)
            add_remark(op, "left to LLVM, as chosen")
        else:
            schedule_scop(op, choice=self.choice, floor=self.may_use_floor)
        if self.has_size_threshold and op.parameters and can_use_floor(op):
            self._add_size_threshold(op)

    def _add_size_threshold(self, op: polly.ScopOp) -> None:
        assert self.cycles is not None
        cycles, floor_cycles = max(self.cycles, 1), self.floor_cycles
        if floor_cycles <= Machine.from_op(op).hardware.floor_margin * cycles:
            floor_cycles = _ASSUMED_SPEEDUP * cycles
        with guard_analysis(op):
            if restrict_to_large_sizes(op, estimate_extents(Scop(op)), cycles, floor_cycles):
                add_remark(op, "small sizes are left to LLVM")


DEFAULT_PLAN = CandidatePlan("the cost model's choice")
UNCONDITIONAL_PLAN = CandidatePlan("the best schedule at any size", may_use_floor=False)
FLOOR_PLAN = CandidatePlan("LLVM's own loops", is_floor=True)


def _format_best_tree(search: ScheduleSearch) -> tuple[str, list[Kernel]]:
    """Return the text and the kernels of the best tree of `search`, and leave its scop as it is."""
    scop, plan = search.scop, search.find_best_plan()
    assert plan is not None
    original_ops = set(scop.op.statements.walk())
    statements, arrays = dict(scop.statements), list(scop.local_arrays)
    context = TreeContext(search.bands.dependences, scop.create_name_generator(), [], [])
    text = "".join(map(str, write_tree(plan.build_tree(context)).ops))
    # Packing adds arrays, copy statements, and a `polly.staged` around each packed value.
    for op in reversed([op for op in scop.op.statements.walk() if op not in original_ops]):
        if isinstance(op, polly.StagedOp):
            op.result.replace_all_uses_with(op.operands[0])
        Rewriter.erase_op(op)
    scop.statements, scop.local_arrays = statements, arrays
    return text, [ranking[0].kernel for ranking in context.rankings]


def _create_plan(search: ScheduleSearch, variant: str, floor_cycles: float) -> CandidatePlan:
    return CandidatePlan(
        ", ".join(filter(None, (variant, search.restriction.description))) or "the best schedule",
        PlanChoice(variant, search.restriction),
        cycles=search.warm_cycles,
        floor_cycles=floor_cycles,
        fingerprint=f"{variant}\n{_format_best_tree(search)[0]}",
    )


def _search_plans(op: polly.ScopOp) -> Iterator[CandidatePlan]:
    """Yield the best plan of each variant, and then the best variant's restricted plans."""
    machine = Machine.from_op(op)
    with guard_analysis(op):
        expand_temporaries(Scop(op), find_temporaries(op))
        searches = {"": (search := ScheduleSearch(Scop(op), machine))}
        floor_cycles = search.estimate_floor_cycles() if can_use_floor(op) else 0
        scalar = search.find_unvectorized_statements()
        for variant, _, rewrite in enumerate_variants(search.scop, scalar, machine.threads):
            rewrite(clone := op.clone())
            searches[variant] = ScheduleSearch(Scop(clone), machine)
        searches = {name: search for name, search in searches.items() if search.find_best_plan()}
        plans = [_create_plan(search, name, floor_cycles) for name, search in searches.items()]
        if not plans:
            return
        best = min(searches, key=lambda variant: searches[variant].cycles)
        _, kernels = _format_best_tree(searches[best])
    yield from plans
    for restriction in enumerate_restrictions(kernels):
        with guard_analysis(op):  # Each has the budget that it will have in `apply_to`.
            search = searches[best].restrict(restriction)
            plan = search.find_best_plan() and _create_plan(search, best, floor_cycles)
        if plan is not None:
            yield plan


def collect_scops(root: Operation) -> list[polly.ScopOp]:
    return [op for op in root.walk() if isinstance(op, polly.ScopOp)]


def _list_plans(
    op: polly.ScopOp, max_cost_ratio: float, should_continue: Callable[[], bool]
) -> list[CandidatePlan]:
    if can_offload(op) and not has_fixed_schedule(op):
        ranks = range(_GPU_SHAPE_COUNT)
        shapes = (CandidatePlan(f"GPU shape {k + 1}", PlanChoice(shape_rank=k)) for k in ranks)
        return [DEFAULT_PLAN, FLOOR_PLAN, *shapes]
    distinct: dict[str, CandidatePlan] = {}
    with suppress(BudgetExceededError):
        for plan in () if has_fixed_schedule(op) or not should_continue() else _search_plans(op):
            distinct.setdefault(plan.fingerprint, plan)
            if not should_continue():
                break
    plans = sorted(distinct.values(), key=lambda plan: plan.cycles or 0)
    limit = max_cost_ratio * (plans[0].cycles or 0) if plans else 0
    return [DEFAULT_PLAN, FLOOR_PLAN, *(plan for plan in plans if (plan.cycles or 0) <= limit)]


def enumerate_plans(
    module: ModuleOp,
    max_cost_ratio: float = MAX_COST_RATIO,
    should_continue: Callable[[], bool] = lambda: True,
) -> list[list[CandidatePlan]]:
    """Return the plans of each scop of `module`, which is as `polly-detect` left it.

    Each list has `DEFAULT_PLAN`, `FLOOR_PLAN`, and then distinct schedules, cheapest first. The
    default is the floor or one of those schedules. The search ends when `should_continue` is false.
    """
    return [
        _list_plans(op, max_cost_ratio, should_continue) for op in collect_scops(module.clone())
    ]
