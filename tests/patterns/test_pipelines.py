"""`vd-optimize` is the sequence of passes that the architecture lists."""

from support.commands import ROOT
from xdsl.context import Context
from xdsl.passes import PassPipeline

from vdialects.patterns.pipelines import OptimizePass
from vdialects.patterns.remarks import remarks_of
from vdialects.tools.frontend import load_module
from vdialects.tools.plugin import UNIVERSE

STAGES = [
    "vd-normalize",
    "amdgpu-lib-raise{disable=raise_linked_function}",
    "amdgpu-lib-simplify{prelink=true disable=pow_to_powr,pow_to_pown,merge_sin_and_cos}",
    "polly-detect,polly-schedule,polly-codegen,polly-expand-copies",
    "vd-vectorize-searches,vd-simplify-shuffles,vd-shrink-loads,vd-version-loops",
]


def test_listed_passes_reproduce_vd_optimize():
    expected, actual = (load_module(ROOT / "examples" / "correlate.mlir") for _ in range(2))
    OptimizePass().apply(Context(), expected)
    PassPipeline.parse_spec(UNIVERSE.all_passes, ",".join(STAGES)).apply(Context(), actual)
    assert "vector.load" in str(expected)
    assert set(remarks_of(actual)) < set(remarks_of(expected))  # Which has one for each loop.
    assert str(actual.body.block.first_op) == str(expected.body.block.first_op)
