"""Probes for shuffle and load rewrites."""

from ..firings import probe_rule

_SHUFFLE_RULES = """drop_identity_of_first drop_identity_of_second extract_through_shuffle
    drop_reinsert forward_extract reuse_equal_vector merge_moves rebuild_network""".split()

PROBES_BY_GENERATOR = {
    "vector_code": [
        *(probe_rule("shuffles", name) for name in _SHUFFLE_RULES),
        probe_rule("load shrinking", "shrink_vector_load"),
    ],
}
