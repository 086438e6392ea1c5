"""The pass `vd-normalize`, and the loop normalisation that lowering shares with it."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter
from xdsl.traits import IsolatedFromAbove

from vdialects.upstream import refine_nested_ops
from vdialects.upstream.verifier import verify_module

from ..amdgpu_lib.source_folds import fold_source_powers
from ..engine import apply_greedily
from ..internal_errors import report_internal_error
from ..stencils import lower_stencils
from ..symbols import CALL_OPS
from . import affine, idioms, loops, views
from .alternation import unroll_alternating_loops
from .desugaring import vector_rows
from .desugaring.constructors import CONSTRUCTORS, DESTRUCTORS, add_tables
from .desugaring.function_values import lower_function_values
from .desugaring.index_arrays import remove_array_casts
from .desugaring.rounding_modes import expand_rounding_modes
from .desugaring.stored_numbers import store_as_integers
from .desugaring.unranked_memrefs import pad_unranked_memrefs
from .inlining import inline_calls_in_loops
from .module_summary import ModuleSummary
from .registrations import erase_registrations
from .scalars.phi_order import sort_phis
from .scalars.steps import normalize_scalars, simplify_function

_LOCAL_RULES = idioms.RULES + views.RULES
_LOOP_OPS = ("affine.for", "scf.for", "scf.while")
_POLLY_REGION_OPS = ("polly.scop", "polly.code")


def _desugar_module(module: ModuleOp, summary: ModuleSummary) -> ModuleSummary:
    """Remove function values, unranked memrefs and constructor lists. Return the new summary."""
    has_constructors = not summary.op_names.isdisjoint((CONSTRUCTORS, DESTRUCTORS))
    steps = [
        *[lower_function_values] * summary.has_function_values,
        *[pad_unranked_memrefs] * summary.has_unranked_memrefs,
        *[add_tables] * has_constructors,
    ]
    for step in steps:
        step(module)
    return ModuleSummary.from_module(module) if steps else summary


def normalize_loops(module: ModuleOp) -> ModuleSummary:
    """Rewrite all counted loops as `affine.for` or `scf.for`, and reject unsupported types."""
    erase_registrations(module)
    summary = ModuleSummary.from_module(module)
    if summary.has_stencils:
        lower_stencils(module)
        summary = ModuleSummary.from_module(module)
    summary = _desugar_module(module, summary)
    rules = loops.RULES
    if "vector.type_cast" in summary.op_names:
        rules += vector_rows.RULES
    if summary.has_dialect("linalg"):
        from . import linalg  # xDSL's dialect is slow to import.

        rules += linalg.RULES
    if summary.has_unsigned_loops or summary.op_names & (rules.by_root.keys() - {"scf.for"}):
        apply_greedily(rules, module)
    if summary.has_array_casts:
        remove_array_casts(module)
    if summary.has_rounding_modes:
        expand_rounding_modes(module)
    if summary.has_stored_numbers:  # By now, only scalar and vector ops compute with them.
        store_as_integers(module)
        summary = ModuleSummary.from_module(module)
    return summary


def _needs_normalization(function: Operation) -> bool:
    """Return whether `function` has loops, and no `polly` op whose regions must be preserved."""
    if not function.has_trait(IsolatedFromAbove, value_if_unregistered=False):
        return False  # A loop outside any function may have results, whose users are not analysed.
    names = {op.name for op in function.walk()}
    return not names.isdisjoint(_LOOP_OPS) and names.isdisjoint(_POLLY_REGION_OPS)


def _normalize_function(function: Operation) -> None:
    """Bring the loops of `function`, which are in `scf` form, into their normal form."""
    apply_greedily(_LOCAL_RULES, function)
    normalize_scalars(function)
    # Promotion and merged subexpressions expose the idioms that allocas and repeated loads hid.
    if apply_greedily(_LOCAL_RULES, function):
        simplify_function(function)
    if unroll_alternating_loops(function):
        simplify_function(function)
    sort_phis(function)
    function.verify()


def _try_normalize_function(module: ModuleOp, function: Operation) -> None:
    """Normalise `function`. After an internal error, restore it and add a remark."""
    snapshot = function.clone()
    try:
        _normalize_function(function)
    except Exception as error:
        Rewriter.replace_op(function, snapshot)
        verify_module(module)  # An invalid program is the user's error.
        report_internal_error(snapshot, "skipped normalisation", NormalizePass.name, error)


@dataclass(frozen=True)
class NormalizePass(ModulePass):
    """Give equivalent loops one form: `scf.for` nests, with their scalars in SSA values."""

    name = "vd-normalize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        fold_source_powers(op)
        if not normalize_loops(op).op_names.isdisjoint(CALL_OPS):
            inline_calls_in_loops(op)
        refine_nested_ops(op)
        for function in list(filter(_needs_normalization, op.ops)):
            apply_greedily(affine.RULES, function)
            _try_normalize_function(op, function)
