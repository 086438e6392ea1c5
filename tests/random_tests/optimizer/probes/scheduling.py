"""Probes for the scheduler."""

from .. import random_schedules
from ..firings import Probe, probe_remark, probe_result

_MARKER = "polly.scheduling.parallel:_Parallelizer."

PROBES_BY_GENERATOR = {
    "transposes": [probe_remark("schedule: transposed", "transposed")],
    "windows": [probe_remark("schedule: vectorised", "vectorised ")],
    "temporaries": [
        probe_remark("privatisation", "privatised"),
        Probe(
            "scalars: expansion", "polly.scop.temporaries:expand_live_range", "_declare_array_like"
        ),
        Probe(
            "scalars: contraction",
            "polly.scop.temporaries:_try_contract_array",
            "retarget_access",
        ),
        probe_remark("threads: any", "spread over threads"),
    ],
    "carried_scalars": [
        probe_result(
            "scalars: kept in an element", "polly.scop.temporaries:_map_scalar_to_array_element"
        )
    ],
    "column_updates": [
        probe_remark("schedule: edited at random", random_schedules.REMARK),
        probe_result("threads: columns", _MARKER + "_parallelize_columns"),
    ],
    "recurrences": [probe_remark("fission", " split")],
    "tables": [probe_remark("schedule: skewed", "skewed")],
    "contractions": [
        probe_remark("packing", "packed"),
        probe_remark("schedule: jammed", "jammed"),
        probe_remark("schedule: tiled", "tiled"),
        probe_remark("schedule: with masks", "with masks"),
    ],
    "pivots": [probe_result("threads: around a pivot", _MARKER + "_split_at_pivot")],
    "stencils": [probe_result("threads: wavefront", _MARKER + "_parallelize_wavefront")],
}
