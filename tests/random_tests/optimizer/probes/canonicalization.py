"""Probes for the rules that canonicalise a statement."""

from ..firings import Probe, probe_rule

_IDIOM_RULES = """drop_absolute_value halve_right_shift hoist_guarded_update hoist_skipped_update
narrow_absolute_value narrow_left_shift narrow_select narrow_signed_comparison
narrow_signed_division narrow_signed_extreme narrow_signed_shift narrow_unsigned_comparison
narrow_unsigned_division narrow_unsigned_extreme narrow_unsigned_shift raise_ceiling_division
raise_floor_division raise_modulo reuse_truncation swapped_select_to_min_or_max""".split()


def _probe_rules(*names):
    return [probe_rule("canonicalisation", name) for name in names]


PROBES_BY_GENERATOR = {
    "narrowing": [
        *_probe_rules("cancel_extension", "narrow_modular_op", "split_truncation"),
        Probe("narrowing: carried scalar", "normalize.statements.carried_scalars:_retype_scalar"),
    ],
    "idioms": _probe_rules(*_IDIOM_RULES),
    "narrow_sums": _probe_rules(
        "narrow_summed_factors", "narrow_summed_byte", "narrow_summed_value"
    ),
    "borders": [probe_rule("borders", "select_to_min_or_max")],
    "branches": _probe_rules("sink_stores", "speculate_branch"),
    "rolling_rows": _probe_rules("raise_flipped_parity"),
    "reductions": _probe_rules("hoist_selected_update", "reassociate_update"),
    "gathers": _probe_rules("move_offset_after_cast"),
}
