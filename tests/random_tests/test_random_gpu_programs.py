"""A seeded run of the random programs on the OpenCL device."""

import pytest
from support.commands import require_tool
from support.launches import require_opencl_device

from random_tests.gpu.suite import LAUNCHED, PROGRAMS, GpuSuite
from random_tests.reference import REFERENCE_TOOLS
from random_tests.runner import run_suite

SEEDS = range(2)


@pytest.fixture(autouse=True)
def require_tools():
    require_opencl_device()
    for tool in REFERENCE_TOOLS:
        require_tool(tool)


def test_random_programs_launch_kernels_and_match_reference(tmp_path):
    records = run_suite(GpuSuite(shrink_seconds=0), SEEDS, tmp_path)
    assert [record["error"] for record in records] == [None] * len(SEEDS)
    for record in records:
        assert record["counts"][LAUNCHED] > record["counts"][PROGRAMS] / 2
        assert record["counts"]["shared memory"] and record["counts"]["register"]
