"""Probes for scop detection."""

from ..firings import Probe


def _probe_unrolling(kind, count):
    return Probe(
        f"unrolling: {kind}", "normalize.unrolling:unroll_short_loops", "_unroll_fully", count
    )


def _contains_op(loop, name):
    return any(op.name == name for op in loop.walk())


def _probe_split(name, count):
    return Probe(name, "normalize.piecewise:split_block", count=count)


def _probe_predication(kind, count):
    function = "polly.detection.nest:Nest._predicate_branch"
    return Probe(f"predication: {kind}", function, "_demote_results", count)


PROBES_BY_GENERATOR = {
    "wrapping": [
        Probe("assumption: no wrap", "polly.detect:_build_scop", count=lambda assume: assume),
        Probe(
            "conditions: guard as domain",
            "polly.detection.nest:Nest._visit_guard",
            "_demote_results",
        ),
    ],
    "cursors": [
        Probe(
            "scalars: demoted", "polly.detection.nest:Nest._demote_results", "replace_all_uses_with"
        )
    ],
    "short_loops": [
        _probe_unrolling("sum", lambda op, values: bool(op.results) and len(values) <= 9),
        _probe_unrolling("ordered sum", lambda op, values: bool(op.results) and len(values) > 9),
        _probe_unrolling("stores", lambda op: _contains_op(op, "memref.store")),
        _probe_unrolling("guards", lambda op: _contains_op(op, "scf.if")),
        Probe("unrolling: updates merged", "polly.detection.updates:merge_updates", "erase_op"),
        Probe("conditions: guard decided", "polly.detection.nest:_inline_branch"),
    ],
    "periodic": [Probe("unrolling: period", "normalize.unrolling:unroll_by_period")],
    "rolling_rows": [
        Probe(
            "unrolling: two rows",
            "normalize.unrolling:unroll_by_period",
            count=lambda loop: sum(op.name == "scf.for" for op in loop.walk()) > 1,
        )
    ],
    "knapsacks": [
        Probe(
            "scop: inner loop for an offset",
            "polly.detect:_convert_nests",
            "add_remark",
            lambda message: "affine only in its innermost loop" in str(message),
        )
    ],
    "borders": [
        _probe_split("borders: subscript", lambda pieces: bool(pieces[1:] and pieces[-1].values)),
        _probe_split("borders: guard", lambda borders: borders),
    ],
    "piecewise": [
        _probe_split("pieces: outer loop", lambda loops, pieces: bool(loops and pieces[1:])),
        _probe_split(
            "pieces: several affine", lambda pieces: sum(bool(p.values) for p in pieces) > 1
        ),
        Probe(
            "pieces: condition",
            "normalize.piecewise:read_piecewise_condition",
            "from_union",
        ),
    ],
    "guarded_loops": [
        _probe_predication("loop", lambda op: _contains_op(op, "scf.for")),
        _probe_predication("local array", lambda op: _contains_op(op, "memref.alloca")),
        Probe(
            "predication: loop skipped", "vector.masked_loops:skip_masked_loop", "wrap_in_branch"
        ),
        Probe(
            "predication: lane by lane", "vector.sparse_loops:add_sparse_version", "_emit_lane_loop"
        ),
        _probe_predication("nested", lambda scope: scope.mask is not None),
        Probe(
            "predication: scalar",
            "polly.detection.predication:mask_statement",
            count=lambda stores: stores,
        ),
    ],
    "branches": [
        Probe("conditions: unswitching", "polly.detection.predication:unswitch_loops", "clone")
    ],
    "carried_scalars": [
        Probe(
            "scalars: passed on",
            "polly.detection.statements:StatementBuilder._demote_shared_values",
            "create_scalar",
        )
    ],
}
