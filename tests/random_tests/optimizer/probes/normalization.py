"""Probes for the normalisation of scalars and loops."""

from ..firings import Probe, probe_result, probe_rule

_LOADS = "normalize.scalars.invariant_loads:_LoadHoister._hoist_load"
_INDUCTION = "normalize.scalars.induction:_InductionRewriter"
_WHILE_LOOPS = "normalize.scalars.while_loops"

PROBES_BY_GENERATOR = {
    "invariant_offsets": [
        Probe("invariants: load reused", _LOADS, count=lambda earlier: earlier is not None),
    ],
    "invariant_loads": [
        Probe("invariants: load hoisted", _LOADS, count=lambda earlier: earlier is None),
    ],
    "induction_variables": [
        probe_result("induction: closed form", f"{_INDUCTION}.try_replace_linear"),
        probe_result("induction: wrap-around", f"{_INDUCTION}.try_replace_wrap_around"),
        Probe(
            "scalars: phis sorted", "normalize.scalars.phi_order:_sort_phis_of_op", "select_phis"
        ),
    ],
    "rolling_rows": [Probe("scalars: alternation unrolled", "normalize.alternation:_unroll_loop")],
    "spellings": [
        probe_result("scalars: alloca promoted", "normalize.scalars.promotion:promote_allocas"),
        Probe(
            "scalars: dead phi", "normalize.scalars.dead_code:eliminate_dead_code", "select_phis"
        ),
        Probe("while: converted", f"{_WHILE_LOOPS}:_convert_loop", "clone"),
        Probe(
            "while: do-while converted",
            f"{_WHILE_LOOPS}:_convert_loop",
            count=lambda after, final: after.args[0] in final,
        ),
        Probe("while: nest versioned", f"{_WHILE_LOOPS}:_insert_fallback"),
    ],
    "calls": [
        Probe("inlining", "normalize.inlining:_Inliner.inline_call", "_inline_template"),
        Probe(
            "inlining: nested", "normalize.inlining:_Inliner._create_template", "_inline_template"
        ),
        Probe("inlining: guarded block", "normalize.calls.branches:_move_ops", "IfOp"),
        probe_rule("inlining", "raise_llvm_op"),
        Probe(
            "calls: copied lane by lane",
            "polly.statement_copy.copier:StatementCopier._copy_opaque_op",
            "_scalarize_ops",
        ),
    ],
    "general": [
        Probe("invariants: op hoisted", "normalize.scalars.invariants:_move_before"),
        Probe(
            "scalars: equal ops merged",
            "normalize.scalars.subexpressions:_merge_in_block",
            "replace_op",
        ),
    ],
}
