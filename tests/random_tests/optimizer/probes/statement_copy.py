"""Probes for the expansion of statement copies."""

from functools import partial

from ..firings import Probe, probe_rule

_COPIER = "polly.statement_copy.copier:StatementCopier."

_PROMOTION = "polly.statement_copy.registers:_ScalarReplacement."

_CARRIER = "polly.statement_copy.carried_lanes:_LaneCarrier."

_SHARED = "polly.recipes.shared:"

_RECORDS = "polly.recipes.records:"

_PARTIAL_TERM = "polly.recipes.partial_sums:PartialSum._emit_term"

_GATHER = "polly.recipes.single:Gather.emit_access"

_STRIDE_RULES = """load_contiguous store_contiguous load_row_and_shuffle
    shuffle_and_store_row load_lane_by_lane store_lane_by_lane""".split()


def _is_term_kind(name, term):
    return term.kind == name


PROBES_BY_GENERATOR = {
    "wide_arithmetic": [Probe("lanes: op replicated", _COPIER + "_scalarize_ops")],
    "branches": [Probe("lanes: branch blended", _COPIER + "_predicate_branch")],
    "reductions": [
        Probe("reductions: across lanes", _COPIER + "_emit_reduction"),
    ],
    "narrow_sums": [
        *(
            Probe(f"partial sums: {name}", _PARTIAL_TERM, count=partial(_is_term_kind, name))
            for name in ("product", "distance", "value")
        ),
        probe_rule("partial sums", "accumulate_partial_sum"),
        Probe("reductions: shared tree", "polly.statement_copy.reduction_trees:_emit_tree"),
    ],
    "flat_records": [Probe("interleaving: flat", _RECORDS + "FlatRecords.convert_to_segments")],
    "lookups": [Probe("gathers: table in registers", "polly.recipes.tables:TableLookup.emit_load")],
    "narrow_records": [
        Probe("interleaving: words loaded", _RECORDS + "Words.convert_to_lanes"),
        Probe("interleaving: words stored", _RECORDS + "Words.convert_to_segments"),
        Probe("interleaving: gaps", _RECORDS + "InterleavedWithGaps.convert_to_lanes"),
    ],
    "records": [
        Probe("interleaving: records", _SHARED + "Interleaved.list_segments"),
        Probe(
            "interleaving: overlapping records",
            _SHARED + "Interleaved.list_segments",
            count=lambda start: start < 0,
        ),
        Probe("forwarding: load", "polly.statement_copy.forwarding:forward_values", "replace_load"),
    ],
    "strides": [
        *(probe_rule("strides", name) for name in _STRIDE_RULES),
        Probe("gathers: scatter", _GATHER, count=lambda stored: stored is not None),
    ],
    "transposes": [Probe("interleaving: transpose", _SHARED + "Transposed.list_segments")],
    "windows": [
        Probe("registers: sliding window", _SHARED + "SlidingWindow.emit_loads"),
        Probe(
            "prefetch", "polly.statement_copy.prefetch:insert_prefetches", "_make_prefetch_hints"
        ),
    ],
    "gathers": [
        Probe("gathers: gather", _GATHER, "build_zero"),
        Probe("gathers: run of neighbours", _SHARED + "LoadGroup.emit_loads"),
    ],
    "projections": [
        Probe("reductions: merged", "polly.statement_copy.forwarding:merge_reductions", "erase_op")
    ],
    "column_updates": [
        Probe(
            "forwarding: dead store", "polly.statement_copy.forwarding:forward_values", "erase_op"
        ),
        Probe("registers: load promoted", _PROMOTION + "_promote_invariant", "replace_load"),
        Probe("registers: store promoted", _PROMOTION + "_promote_invariant", "erase_op"),
    ],
    "recurrences": [
        Probe("registers: previous iteration", _PROMOTION + "_carry_reference"),
        Probe("registers: earlier iteration", _PROMOTION + "_carry_reference", "_carry_reference"),
    ],
    "rolling_rows": [
        Probe("carried lanes: load", _CARRIER + "_replace_loads"),
        Probe("carried lanes: store deferred", _CARRIER + "_plan_final_stores"),
    ],
    "tables": [Probe("forwarding: from next lanes", _SHARED + "ShiftedLanes.emit_load")],
}
