"""`vd-rules prove` over every rule that we ship."""

from dataclasses import replace

import pytest
from support.commands import ROOT
from support.rule_coverage import collect_shipped_rules

from vdialects.tools.commands.rules import main
from vdialects.tools.prove.catalog import count_term_rules
from vdialects.tools.prove.check import check_rule

RULES = collect_shipped_rules()
EFFORT = 0.25
"""A share of the instances and cases that `vd-rules prove` tries."""

# These lower ops, reuse earlier ones, or touch memory, calls or the target. Only they may be out of
# the prover's reach; `rule_coverage.py` sees to it that some test runs each of them.
NOT_ALGEBRA = (
    "amdgpu_lib.raising.",
    "amdgpu_lib.specialization.fold_wavefront_size",
    "amdgpu_lib.sincos.forward_angle",
    "amdgpu_lib.specialization.specialize_pipe",
    "genx.",
    "lowering.",
    "normalize.affine.",
    "normalize.calls.raising.raise_llvm_fmuladd",
    "normalize.desugaring.vector_rows.",
    "normalize.generalization.",
    "normalize.linalg.",
    "normalize.loops.",
    "normalize.scalars.selects.inline_constant_guard",
    "normalize.statements.branches.sink_stores",
    "normalize.statements.narrowing.reuse_truncation",
    "normalize.views.",
    "polly.codegen.",
    "polly.expand.",
    "polly.strides.",
    "runtime.",
    "tensors.",
    "vector.shrink_loads.",
)


@pytest.mark.parametrize("module", sorted({rule.module for rule in RULES}))
def test_none_is_refuted_and_all_algebra_is_checked(module):
    for rule in (rule for rule in RULES if rule.module == module):
        is_algebra = not rule.full_name.removeprefix("vdialects.patterns.").startswith(NOT_ALGEBRA)
        verdict = check_rule(rule, effort=EFFORT)
        if is_algebra and verdict.outcome == "out of reach":
            verdict = check_rule(rule)
        assert verdict.outcome != "refuted", f"{rule.name}: {verdict.detail}"
        assert verdict.outcome != "out of reach" or not is_algebra, f"{rule.name}: {verdict.detail}"


@pytest.mark.parametrize(
    "name",
    ["drop_identity_of_first", "fma_of_zero", "pow_to_powr", "root_to_rsqrt", "powr_to_exp2"],
)
def test_a_rule_without_its_guard_is_refuted(name):
    (rule,) = (rule for rule in RULES if rule.name == name)
    assert check_rule(replace(rule, guard=None)).outcome == "refuted"


def test_most_optimizing_rules_match_terms(capsys):
    term_count, total = count_term_rules(RULES)
    assert term_count >= 0.8 * total > 0
    main(["list"])
    assert f"\n{term_count} of {total} optimising rules" in capsys.readouterr().out


def test_each_rule_says_why_it_holds():
    assert [rule.full_name for rule in RULES if not rule.reason] == []


def test_the_rule_reference_is_current(capsys):
    main(["list", "--markdown"])
    is_current = (ROOT / "docs/rules.md").read_text() == capsys.readouterr().out
    assert is_current, "run: vd-rules list --markdown > docs/rules.md"
