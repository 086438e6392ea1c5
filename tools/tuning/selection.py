"""Decides which plans are timed how often, and which of them wins."""

from collections.abc import Callable, Iterable

MIN_GAIN = 0.03
"""A smaller gain over the default counts as noise."""
_SINGLE_SAMPLE_NOISE = 0.25
_MAX_RATIOS = (1.5, 1.25, 1.15, 1.1, 1.1, 1.05)
"""For each further round, how much slower than the fastest plan one may be to take part."""


class Selection[Plan]:
    """The times of `default` and of its challengers. Noise only adds time, so the least counts.

    `measure` returns the seconds of one trial, or None if the plan failed or was far too slow.
    """

    def __init__(
        self,
        default: Plan,
        default_seconds: float,
        measure: Callable[[Plan], float | None],
        get_remaining_seconds: Callable[[], float],
    ) -> None:
        self.default, self._measure = default, measure
        self._get_remaining_seconds = get_remaining_seconds
        self.samples = {default: [default_seconds]}
        """The sorted times of each plan that was run. They are empty if its first trial failed."""

    def get_seconds(self, plan: Plan) -> float:
        return min(self.samples.get(plan, ()), default=float("inf"))

    def get_fastest(self) -> Plan:
        return min(self.samples, key=self.get_seconds)

    def _sample_plan(self, plan: Plan) -> None:
        samples = self.samples.setdefault(plan, [])
        if (seconds := self._measure(plan)) is not None:
            samples[:] = sorted([*samples, seconds])

    def screen_plans(self, plans: Iterable[Plan]) -> None:
        """Run the first of `plans` once, and each other while there is time to confirm a winner."""
        for plan in plans:
            fastest_seconds = self.get_seconds(self.get_fastest())
            required_seconds = self.get_seconds(self.default) + 2 * fastest_seconds
            if len(self.samples) == 1 or self._get_remaining_seconds() > required_seconds:
                self._sample_plan(plan)

    def repeat_trials(self) -> None:
        """Time the fastest plans in turn, so that a change of the machine's load affects all."""
        for max_ratio in _MAX_RATIOS:
            limit = max_ratio * self.get_seconds(self.get_fastest())
            ranked = sorted(self.samples, key=self.get_seconds)
            challengers = [p for p in ranked if p != self.default and self.get_seconds(p) <= limit]
            is_decided = len(self.samples[self.default]) > 1
            needs_default = not is_decided or self.get_seconds(self.default) <= 1.25 * limit
            for plan in [self.default] * needs_default + challengers if challengers else ():
                if self._get_remaining_seconds() > self.get_seconds(plan):
                    self._sample_plan(plan)

    def _estimate_noise(self, plan: Plan) -> float:
        """Return the relative gap between the two least times of `plan`."""
        first, *others = self.samples[plan]
        return others[0] / first - 1 if others else _SINGLE_SAMPLE_NOISE

    def choose_winner(self) -> Plan:
        """Return the fastest plan that beats the default by more than noise, or the default."""
        default_seconds = self.get_seconds(self.default)
        for plan in sorted(filter(self.samples.get, self.samples), key=self.get_seconds):
            noise = max(MIN_GAIN, self._estimate_noise(plan), self._estimate_noise(self.default))
            if self.get_seconds(plan) * (1 + noise) < default_seconds:
                return plan
        return self.default
