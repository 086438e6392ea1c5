"""Fits the costs of a hardware record, so that the plans that it chooses lose the least time."""

from dataclasses import asdict, fields

import numpy as np

from vdialects.patterns.hardware.record import FittedCosts

from .cost_formulas import TRACED_FIELDS, FormulaBatch

FLOOR_KEY = "floor"
PRIOR = asdict(FittedCosts())
FITTED_FIELDS = [field.name for field in fields(FittedCosts)]

_BELOW_FLOOR_WEIGHT = 2
"""A choice that is slower than the floor also pays this many times that loss."""
_TEMPERATURE = 0.04
"""Plans whose log prices differ by about this much share the choice, which makes it smooth."""
_RATIO_ERROR_WEIGHT = 3
"""For the error in the price ratios within a kernel, which also informs plans not yet sampled."""
_RATIO_ERROR_SCALE = 0.15
_PRIOR_WEIGHT = 1.5
"""A value e times its prior costs as much as this log regret on one kernel."""
_MAX_PRIOR_RATIO = 3
"""No value leaves its prior by more than this factor, since one kernel may be all its evidence."""
_MIN_MARGIN = 1.15
_STEP_COUNT = 250
_LEARNING_RATE = 0.05
_FITTED_INDICES = [TRACED_FIELDS.index(name) for name in FITTED_FIELDS]
_MARGIN_INDEX = TRACED_FIELDS.index("floor_margin")


class SampleSet:
    """The timed plans of some kernels. `samples` maps each kernel's name to its plans by key."""

    def __init__(self, samples):
        self.names = list(samples)
        rows = [(k, *item) for k, plans in enumerate(samples.values()) for item in plans.items()]
        self.kernels = np.array([index for index, _, _ in rows])
        self.is_floor = np.array([key == FLOOR_KEY for _, key, _ in rows])
        self.descriptions = [plan["description"] for _, _, plan in rows]
        self.log_times = np.log([plan["seconds"] for _, _, plan in rows])
        self.batch = FormulaBatch([plan["formula"] for _, _, plan in rows], TRACED_FIELDS)
        self.starts = np.searchsorted(self.kernels, range(len(samples)))
        self.regrets = self.log_times - self._reduce(np.minimum, self.log_times)
        self.floor_losses = self.log_times - self._reduce(np.add, self.log_times * self.is_floor)
        self.losses = self.regrets + _BELOW_FLOOR_WEIGHT * np.maximum(0, self.floor_losses)

    def _reduce(self, function, values):
        """Reduce `values` within each kernel, and return the result for each of its plans."""
        return function.reduceat(values, self.starts)[self.kernels]

    def _center(self, values):
        return values - self._reduce(np.add, values) / np.bincount(self.kernels)[self.kernels]

    def _compute_scores(self, values):
        """Return the price of each plan, and the logarithm that the scheduler compares."""
        prices = self.batch.compute_prices(values)
        return prices, np.log(prices) - self.is_floor * np.log(values[_MARGIN_INDEX])

    def choose_plans(self, record):
        """Return the index of the plan that `record` chooses for each kernel."""
        _, scores = self._compute_scores([record[name] for name in TRACED_FIELDS])
        parts = np.split(scores, self.starts[1:])
        return self.starts + [np.argmin(part) for part in parts]

    def compute_ratio_error(self, record):
        """Return the mean error of the log prices, relative to the other plans of each kernel."""
        prices, _ = self._compute_scores([record[name] for name in TRACED_FIELDS])
        return np.abs(self._center(np.log(prices) - self.log_times)).mean()

    def _compute_gradient(self, values, weights):
        """Return the gradient of the smoothed loss by the logarithm of each fitted value."""
        prices, scores = self._compute_scores(values)
        shares = np.exp((self._reduce(np.minimum, scores) - scores) / _TEMPERATURE)
        shares /= self._reduce(np.add, shares)
        expected_losses = self._reduce(np.add, shares * self.losses)
        by_score = weights[self.kernels] * shares * (expected_losses - self.losses) / _TEMPERATURE
        errors = self._center(np.log(prices) - self.log_times)
        # The derivative of an absolute error that is smooth at 0, which outliers cannot dominate.
        by_error = self._center(errors / np.hypot(errors, _RATIO_ERROR_SCALE))
        by_error *= _RATIO_ERROR_WEIGHT * (weights / np.bincount(self.kernels))[self.kernels]
        gradient = self.batch.compute_gradient((by_score + by_error) / prices) * values
        gradient[_MARGIN_INDEX] -= by_score[self.is_floor].sum()
        return gradient[_FITTED_INDICES]

    def fit_costs(self, record, weights):
        """Return the `FittedCosts` for `record`, given the weight of each kernel. Uses Adam."""
        values = np.array([record[name] for name in TRACED_FIELDS], float)
        prior = np.array(list(PRIOR.values()), float)
        limit = np.log(_MAX_PRIOR_RATIO)
        is_margin = np.array(FITTED_FIELDS) == "floor_margin"
        lower_limits = np.where(is_margin, np.log(_MIN_MARGIN / prior), -limit)
        exponents, mean, variance = np.zeros((3, len(prior)))
        for step in range(1, _STEP_COUNT + 1):
            values[_FITTED_INDICES] = prior * np.exp(exponents)
            gradient = self._compute_gradient(values, weights) + 2 * _PRIOR_WEIGHT * exponents
            mean += 0.1 * (gradient - mean)
            variance += (gradient**2 - variance) / min(step, 100)
            rate = _LEARNING_RATE * (1 - step / _STEP_COUNT)
            exponents -= rate * mean / (np.sqrt(variance) + 1e-9)
            exponents = np.clip(exponents, lower_limits, limit)
        fitted = zip(FITTED_FIELDS, prior * np.exp(exponents), strict=True)
        return {name: float(f"{value:.3g}") for name, value in fitted}
