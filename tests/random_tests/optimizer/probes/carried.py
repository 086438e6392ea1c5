"""Probes for the copies whose lanes depend on each other."""

from ..firings import Probe

_COPIER = "polly.statement_copy.dependent_lanes.carried_copier:CarriedCopier."
_COMPACTION = "polly.statement_copy.dependent_lanes.compaction:CompactAccess."


def _probe_scan(name, count):
    return Probe(f"carried: {name}", _COPIER + "_emit_scan", count=count)


def _probe_lanes(lanes):
    function = _COPIER + "_emit_serial_update"
    return Probe(f"carried: {lanes} lanes", function, count=lambda update: update.lanes == lanes)


PROBES_BY_GENERATOR = {
    "scans": [
        _probe_scan("scan", lambda scan: not scan.is_segmented),
        _probe_scan("segmented scan", lambda scan: scan.is_segmented and not scan.is_delay),
        _probe_scan("scan by a select", lambda scan: bool(scan.extremum)),
        _probe_scan("scan through an array", lambda scan: scan.state.kind == "previous"),
        _probe_scan("scan with a factor", lambda scan: scan.factor != 1),
        _probe_scan("delay", lambda scan: scan.is_delay),
    ],
    "arg_reductions": [_probe_lanes(lanes) for lanes in ("best", "last", "remaining")],
    "compaction": [
        Probe("carried: compress", _COMPACTION + "emit_store"),
        Probe("carried: expand", _COMPACTION + "emit_load"),
        _probe_lanes("selected"),
    ],
    "histograms": [_probe_lanes("all")],
}
