"""Runs a few programs of `random_tests.tensors`."""

from support.commands import require_tool

from random_tests.reference import REFERENCE_TOOLS
from random_tests.runner import find_unreached_features, run_suite
from random_tests.tensors.suite import TensorSuite

SEEDS = [17, 25, 36, 47, 57, 69, 82, 90, 95, 103, 115, 134, 422]
"""Together, these reach every fusion rule and every decision of the bufferisation."""


def test_random_tensor_programs_match_mlir(tmp_path):
    for tool in REFERENCE_TOOLS:
        require_tool(tool)
    records = run_suite(TensorSuite(), SEEDS, tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.mlir")] == []
    assert find_unreached_features(TensorSuite(), records) == []
