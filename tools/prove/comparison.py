"""Decides whether a rewritten block may replace the original."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from xdsl.ir import Block, Operation

from vdialects.upstream.types import get_lane_count

from ...patterns.engine import get_fast_math_flags
from .domain import Format, Lane, UnsupportedSemanticsError
from .evaluation import evaluate_block, get_format, list_lane_names
from .sampled import SampledDomain, compute_ulp, round_to_format
from .symbolic import Inputs, SymbolicDomain

RELAXING_FLAGS = frozenset(("reassoc", "arcp", "contract", "afn"))
"""The flags that let a rewrite round differently."""


@dataclass
class Rewrite:
    before: Block
    after: Block
    new_ops: Collection[Operation]

    @cached_property
    def inputs(self) -> dict[str, Format]:
        return {name: get_format(a.type) for a in self.before.args for name in list_lane_names(a)}

    @cached_property
    def outputs(self) -> list[Format]:
        *_, terminator = self.before.ops
        return [
            get_format(type)
            for type in terminator.operand_types
            for _ in range(get_lane_count(type))
        ]

    @cached_property
    def flags(self) -> frozenset[str]:
        return frozenset[str]().union(*map(get_fast_math_flags, self.before.walk()))

    @property
    def zero_flip_choices(self) -> list[Collection[Operation]]:
        """The sets of new ops that flip the sign of a zero result: none, or all that have `nsz`."""
        nsz_ops = [op for op in self.new_ops if "nsz" in get_fast_math_flags(op)]
        return [(), nsz_ops] if nsz_ops else [()]

    def find_counterexample(self, domain: SymbolicDomain) -> Inputs | None:
        """Return inputs on which the results differ, or None if z3 proves that there are none."""
        before = evaluate_block(self.before, domain)
        for zero_flipping_ops in self.zero_flip_choices:
            after = evaluate_block(self.after, domain, zero_flipping_ops)
            if any(lane.ulp_bound for lane in after):
                raise UnsupportedSemanticsError("a function that need not be correctly rounded")
            for old, new, format in zip(before, after, self.outputs, strict=True):
                if old is new:
                    continue
                if (
                    counterexample := domain.find_counterexample(
                        domain.is_refinement(old, new, format)
                    )
                ) is not None:
                    return counterexample
        return None

    def find_mismatch(self, inputs: Mapping[str, Lane]) -> str | None:
        """Describe the first sample of `inputs` on which the rewrite is incorrect, if any."""
        domain = SampledDomain(
            inputs, max((len(lane.value) for lane in inputs.values()), default=1)
        )
        with np.errstate(all="ignore"):
            before = evaluate_block(self.before, domain)
            for zero_flipping_ops in self.zero_flip_choices:
                after = evaluate_block(self.after, domain, zero_flipping_ops)
                for index, (old, new) in enumerate(zip(before, after, strict=True)):
                    mismatches = ~_is_within_bound(old, new, self.outputs[index], domain)
                    if (
                        mismatches.any()
                        and self.flags & RELAXING_FLAGS
                        and self.outputs[index].is_float
                    ):
                        mismatches &= ~self._compare_unrounded(
                            index, old, new, domain, zero_flipping_ops
                        )
                    if mismatches.any():
                        return self._describe_mismatch(
                            index, old, new, inputs, int(mismatches.argmax())
                        )
        return None

    def _compare_unrounded(
        self,
        index: int,
        old: Lane,
        new: Lane,
        rounded_domain: SampledDomain,
        zero_flipping_ops: Collection[Operation],
    ) -> Any:
        """Return where unrounded results agree to half the bits, as new constants are rounded."""
        domain, format = (
            SampledDomain(rounded_domain.inputs, rounded_domain.sample_count, is_rounding=False),
            self.outputs[index],
        )
        expected = evaluate_block(self.before, domain)[index]
        actual = evaluate_block(self.after, domain, zero_flipping_ops)[index]
        tolerance = np.abs(expected.value) * 2.0 ** -(format.precision // 2) + format.min_normal
        f64_names = [
            name
            for name, input_format in self.inputs.items()
            if input_format.is_float and input_format.bit_width == 64
        ]
        magnitudes: list[Any] = [np.abs(rounded_domain.inputs[name].value) for name in f64_names]
        # Steps in f64 still round, and where terms cancel, that error is all that is left.
        tolerance += sum(np.nan_to_num(magnitude, posinf=0) for magnitude in magnitudes) * 2.0**-50
        is_near = np.isfinite(expected.value) & (np.abs(actual.value - expected.value) <= tolerance)
        overflows = np.isinf(round_to_format(np.abs(expected.value) + tolerance, format))
        rounded_results = (
            round_to_format(expected.value, format),
            round_to_format(actual.value, format),
        )
        is_near |= overflows & domain.is_identical(*rounded_results, format)
        agree = domain.is_refinement(expected, actual, format) | (is_near & ~actual.poison)
        # f64 inputs get no extra range, so a step could overflow where a real number would not.
        for magnitude in magnitudes:
            agree |= np.isfinite(magnitude) & (magnitude > 0) & (np.abs(np.log2(magnitude)) > 60)
        return agree & (~new.poison | overflows)

    def _describe_mismatch(
        self, index: int, old: Lane, new: Lane, inputs: Mapping[str, Lane], sample_index: int
    ) -> str:
        input_text = ", ".join(
            f"{name} = {_format_sample(inputs[name], format, sample_index)}"
            for name, format in self.inputs.items()
        )
        format = self.outputs[index]
        location = f"lane {index} of the results" if len(self.outputs) > 1 else "the result"
        text = (
            f"{location} was {_format_sample(old, format, sample_index)} and is now "
            f"{_format_sample(new, format, sample_index)}"
        )
        if (
            old.ulp_bound
            and 0 < (error := _compute_ulp_error(old, new, format)[sample_index]) < np.inf
        ):
            text += f": {error:.3g} ULP off, where {old.ulp_bound:g} are allowed"
        return f"with {input_text}: {text}" if input_text else text


def _compute_ulp_error(old: Lane, new: Lane, format: Format) -> Any:
    """Return the error of `new` in ULP. Infinity counts as the power of two above the maximum."""
    high, low = old.exact
    limit = np.minimum(
        format.max_finite + compute_ulp(format.max_finite, format), np.finfo(float).max
    )
    expected, actual = (np.clip(value, -limit, limit) for value in (high, new.value))
    error = np.abs(actual - expected - low * (expected == high)) / compute_ulp(expected, format)
    is_prescribed = ~np.isfinite(high) | ((high == 0) & (low == 0))
    return np.where(is_prescribed | (np.signbit(high) != np.signbit(actual)), np.inf, error)


def _is_within_bound(old: Lane, new: Lane, format: Format, domain: SampledDomain) -> Any:
    is_refinement = domain.is_refinement(old, new, format)
    if not old.ulp_bound or new.is_undef:
        return is_refinement
    return is_refinement | (~new.poison & (_compute_ulp_error(old, new, format) <= old.ulp_bound))


def _format_sample(lane: Lane, format: Format, sample_index: int) -> str:
    if lane.poison[sample_index] or lane.is_undef:
        return "undef" if lane.is_undef else "poison"
    value = lane.value[sample_index]
    if format.is_float:
        return repr(float(value))
    return str(
        value - (value >> format.bit_width - 1 << format.bit_width)
        if format.bit_width > 1
        else value
    )
