"""Finds the cheapest plan for a constant, by branch and bound over the strategies."""

from functools import lru_cache

from vdialects.genx.devices import Device

from .classification import Constant
from .intel import compute_intel_plan
from .plan import Plan
from .strategies import LoadSubproblem, Strategies

_SEARCH_BUDGET_PER_LANE = 14
_SUBPROBLEM_OVERHEAD = 16
"""The fixed search cost of each subproblem, in lanes."""


@lru_cache(maxsize=1024)
def find_cheapest_plan(constant: Constant, device: Device) -> Plan:
    """Return the plan with the fewest instructions found, which costs no more than Intel's."""
    lanes, bit_width = constant.lanes, constant.bit_width
    search = _Search(device, budget=_SEARCH_BUDGET_PER_LANE * max(len(lanes), 64))
    fallback = compute_intel_plan(constant, device)
    return (
        search.solve_subproblem(LoadSubproblem.from_register(lanes, bit_width), fallback.cost + 1)
        or fallback
    )


class _Search:
    def __init__(self, device: Device, budget: int) -> None:
        self.device = device
        self.budget = budget
        """Once this is exhausted, only strategies that need no other register are tried."""
        self.solved: dict[LoadSubproblem, Plan] = {}
        self.lower_bounds: dict[LoadSubproblem, int] = {}
        """For each unsolved subproblem, a lower bound on the cost of its plans."""

    def solve_subproblem(self, subproblem: LoadSubproblem, cost_limit: int) -> Plan | None:
        """Return the cheapest plan for `subproblem`, if it costs less than `cost_limit`."""
        if (best := self.solved.get(subproblem)) is not None:
            return best if best.cost < cost_limit else None
        if cost_limit <= self.lower_bounds.get(subproblem, 0):
            return None
        self.budget -= _SUBPROBLEM_OVERHEAD + max(len(subproblem.lanes), subproblem.byte_size // 4)
        strategies = Strategies(
            self.device, self.solve_subproblem, cost_limit, can_nest=self.budget > 0
        )
        for steps in strategies.generate_candidates(subproblem):
            if len(steps) < strategies.cost_limit:
                plan = Plan.from_steps(subproblem.byte_size, steps, self.device)
                if plan.cost < strategies.cost_limit:
                    best, strategies.cost_limit = plan, plan.cost
        if best is None:
            self.lower_bounds[subproblem] = cost_limit
        else:
            self.solved[subproblem] = best
        return best
