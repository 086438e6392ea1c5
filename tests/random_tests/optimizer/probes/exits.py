"""Probes for loops whose trip counts depend on data."""

from ..firings import Probe, probe_rule

_DETECTION, _LOCKSTEP = "polly.detection.", "polly.statement_copy.lockstep:"
_REDIRECTED = "polly.recipes.redirected:Redirected."

PROBES_BY_GENERATOR = {
    "opaque_loops": [
        Probe("opaque loops: data bounds", _DETECTION + "opaque_loops:_convert_to_while"),
        Probe("opaque loops: loads hoisted", _DETECTION + "opaque_loops:_copy_loads"),
        Probe("opaque loops: counter separated", "normalize.scalars.exit_flags:_add_counter"),
        Probe("opaque loops: lockstep", _LOCKSTEP + "_LoopCopy._update_mask"),
        Probe("opaque loops: scalar end", "polly.statement_copy.remaining_lanes:finish_lanes"),
        Probe("opaque loops: redirected load", _REDIRECTED + "_emit_redirected"),
        Probe("opaque loops: unmasked row", _REDIRECTED + "emit_load", "materialize_value"),
        probe_rule("lowering", "divide_as_floats"),
    ],
    "searches": [
        Probe("searches: vectorised", "searches.passes:_insert_lookahead"),
        Probe("searches: descending", "searches.lookahead:_Iteration._emit_row", "permute"),
        Probe("searches: nest copied", "searches.short_ranges:SearchRanges.unswitch_nest", "IfOp"),
    ],
}
