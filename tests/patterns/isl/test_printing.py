"""isl's printers crash if the quota of operations runs out in them, so they run without it."""

import pytest

from vdialects.patterns import isl
from vdialects.patterns.isl.budget import BudgetExceededError, get_context, limit_resources


def test_set_prints_under_any_quota_which_then_still_applies():
    text = "[n] -> { [i] : 0 <= i < n and (i mod 3 = 0 or i >= 7 or 2i = n) }"
    union = isl.Set.read_from_str(get_context(), text)
    expected = union.to_str()
    for quota in range(1, 200):
        with limit_resources(quota, None):
            assert union.to_str() == expected
    with pytest.raises(BudgetExceededError), limit_resources(1, None):
        union.to_str()
        isl.Set.read_from_str(get_context(), text)
