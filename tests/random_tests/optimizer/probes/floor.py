"""Probes for the loops that are left to LLVM."""

from ..firings import Probe, probe_result

PROBES_BY_GENERATOR = {
    "wrapping": [
        Probe("floor: nest versioned", "floor.versioning:version_nest", "mark_loops_final"),
        Probe("floor: overlap tested", "floor.overlap:emit_disjointness_test", "build_or"),
        Probe("floor: access covered", "floor.bounds:NestBoundsTest._test_access", "append"),
        probe_result("floor: noalias", "floor.no_alias:outline_no_alias_regions"),
    ],
    "guarded_loops": [
        probe_result(
            "branches: common integer hoisted",
            "normalize.scalars.subexpressions:_hoist_common_integers",
        )
    ],
}
