"""Compares the scops of equivalent programs, and runs scops without their fallback code."""

from harness.schedule_summary import detect_scops, summarize_schedules
from xdsl.context import Context

from support.loops import run_guarded
from vdialects import polly
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module


def get_plans(source):
    """Return the schedule of each scop in `source`, without names."""
    return summarize_schedules(detect_scops(source, "znver3"), has_names=False)


def assert_scops_compute_results(source, calls):
    """Assert that `@f` gives the unoptimised results even with each `otherwise` region emptied."""
    module = load_module(source)
    for stage in (NormalizePass(), DetectPass()):
        stage.apply(Context(), module)
    scops = [op for op in module.walk() if isinstance(op, polly.ScopOp)]
    assert scops
    for scop in scops:
        for op in reversed(list(scop.otherwise.block.ops)):
            scop.otherwise.block.erase_op(op)
    actual, expected = compile_module(module, threads=1).f, compile_module(source, optimize=False).f
    for arguments in calls:
        outputs = [[x.tobytes() for x in run_guarded(f, arguments)] for f in (actual, expected)]
        assert outputs[0] == outputs[1]
