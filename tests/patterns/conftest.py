import pytest


@pytest.fixture(autouse=True, scope="module")
def select_schedules(request):
    """Run our schedules, unless the test module sets `COMPARES_WITH_FLOOR`."""
    if not getattr(request.module, "COMPARES_WITH_FLOOR", False):
        request.getfixturevalue("always_run_schedules")
