import os

import pytest
from random_tests.targets import force_schedules
from xdsl.dialects import cf

from vdialects.patterns.polly.loop_generation.in_bounds import BoundsTest
from vdialects.tools import workers

pytest_plugins = ["support.rule_coverage"]

# An internal error in an optimisation fails the test. Users get only a remark.
os.environ["VD_STRICT"] = "1"


@pytest.fixture(autouse=True, scope="session")
def disable_disk_cache():
    """Disable the disk cache, in subprocesses too, so that tests compile and leave no files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VD_NO_CACHE", "1")
        yield


@pytest.fixture(autouse=True, scope="session")
def fail_on_deprecation_in_subprocesses():
    """Make deprecations errors in subprocesses, which pytest's `filterwarnings` does not reach."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONWARNINGS", "error::DeprecationWarning")
        yield


@pytest.fixture(scope="module")
def always_run_schedules():
    """Skip the comparison with the floor, which would leave most small test inputs to LLVM."""
    with force_schedules():
        yield


@pytest.fixture(autouse=True, scope="session")
def disable_compile_workers():
    """Compile in the test's own process, where its mocks apply and rule firings are counted."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "_MAX_WORKER_COUNT", 0)
        yield


@pytest.fixture
def require_bounds_tests(monkeypatch):
    """Make a failing bounds test an error. Otherwise its scop gives correct results, slowly."""
    emit = BoundsTest._emit_test

    def emit_and_require(self):
        is_inside = self.fold.materialize_value(emit(self))
        self.fold.build.insert(cf.AssertOp(is_inside, "the bounds test of a scop failed"))
        return is_inside

    monkeypatch.setattr(BoundsTest, "_emit_test", emit_and_require)
