import itertools

import pytest

from vdialects.tools.tuning.selection import Selection


def select(times, budget=100.0):
    """Run a selection in which each plan takes its `times` in turn. The first is the default."""
    streams = {plan: itertools.cycle(values) for plan, values in times.items()}
    trials, elapsed = [], []

    def measure(plan):
        trials.append(plan)
        elapsed.append(seconds := next(streams[plan]))
        return seconds

    default, *challengers = times
    selection = Selection(
        default, measure(default), measure, lambda: budget - sum(filter(None, elapsed))
    )
    selection.screen_plans(challengers)
    selection.repeat_trials()
    return selection.choose_winner(), trials


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ({"default": [1], "a": [0.9], "b": [0.8]}, "b"),
        ({"default": [1], "a": [0.98]}, "default"),
        ({"default": [1], "a": [None], "b": [0.9]}, "b"),
        ({"default": [3, 1, 1], "a": [1.1]}, "default"),
        ({"default": [1], "a": [0.8, *[1.05] * 9]}, "default"),
        ({"default": [1], "a": [1.4, 0.8, 0.8]}, "a"),
    ],
    ids=["fastest", "margin", "failure", "slow-first-default", "outlier", "slow-first-challenger"],
)
def test_challenger_wins_only_beyond_noise(times, expected):
    assert select(times)[0] == expected


def test_slow_plan_runs_once():
    _, trials = select({"default": [1], "slow": [2], "close": [0.95]})
    assert trials.count("slow") == 1
    assert trials.count("close") > 3


def test_budget_drops_last_plans_and_confirms_winner():
    winner, trials = select({"default": [1], "a": [0.8], **dict.fromkeys("bcdefgh", (1,))}, 7)
    assert winner == "a"
    assert "h" not in trials
    assert trials.count("a") == trials.count("default") == 2
