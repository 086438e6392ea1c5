"""`vd-rules`: list or prove the rewrite rules of vdialects or of a user's module."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ...patterns.engine import Rule, RuleSet, Term
from ..prove import catalog
from .common_options import report_errors

_PREFACE = """\
# Rule reference

`vd-rules list --markdown > docs/rules.md` generates this page from the rules.
[Writing rules](writing-rules.md) explains the notation and how the rules are checked.
"""
_MAX_PATTERN_TEXT_LENGTH = 240


def _format_patterns(rule: Rule) -> list[str]:
    """Return the patterns of `rule` as text, truncated to `_MAX_PATTERN_TEXT_LENGTH`."""
    patterns = [str(p) if isinstance(p, Term) else p.name for p in rule.patterns]
    shown_count = 1
    while (
        shown_count < len(patterns)
        and sum(map(len, patterns[: shown_count + 1])) < _MAX_PATTERN_TEXT_LENGTH
    ):
        shown_count += 1
    return patterns[:shown_count] + [f"and {len(patterns) - shown_count} more"] * (
        shown_count < len(patterns)
    )


def _format_reason(rule: Rule) -> str:
    return " ".join(rule.reason.split())


def format_rule_list(rules: Sequence[Rule]) -> Iterator[str]:
    for module, module_rules in groupby(rules, lambda rule: rule.module):
        yield module
        for rule in module_rules:
            yield f"  {rule.name}: {_format_reason(rule)}"
            yield f"    matches {' | '.join(_format_patterns(rule))}"
            if rule.guard is not None:
                yield f"    when {rule.guard.text}"
            if rule.benefit:
                yield f"    benefit {rule.benefit}"


def format_term_share(rules: Sequence[Rule]) -> str:
    term_count, total = catalog.count_term_rules(list(rules))
    return f"{term_count} of {total} optimising rules ({term_count / total:.0%}) match terms"


def format_rule_reference(rules: Sequence[Rule]) -> Iterator[str]:
    """Yield the lines of the Markdown reference, with one table of `rules` for each module."""
    yield _PREFACE.rstrip()
    for module, module_rules in groupby(rules, lambda rule: rule.module):
        yield f"\n## `{module}`\n\n| Rule | Matches | When | Why it holds |\n|---|---|---|---|"
        for rule in module_rules:
            matches = "<br>".join(
                m if m.startswith("and ") else f"`{m}`" for m in _format_patterns(rule)
            )
            when = "" if rule.guard is None else f"`{rule.guard.text}`"
            cells = (f"`{rule.name}`", matches, when, _format_reason(rule))
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _prove_rules(
    rules: Sequence[Rule], semantics: RuleSet, instances: Sequence[ModuleOp], options: Namespace
) -> None:
    """Print the verdict on each of `rules`. Exit with 1 if any is refuted or below `--require`."""
    if find_spec("z3") is None:
        raise InputError("proving needs z3: pip install 'vdialects[prove]'")
    from ..prove.check import Outcome, check_rule

    outcomes: dict[Rule, Outcome] = {}
    for module, module_rules in groupby(rules, lambda rule: rule.module):
        print(module)
        for rule in module_rules:
            verdict = check_rule(rule, semantics, options.effort, instances)
            outcomes[rule] = verdict.outcome
            first_line, *other_lines = verdict.detail.splitlines()
            print(f"  {verdict.outcome:12}  {rule.name}: {first_line}", flush=True)
            print("".join(f"    {line}\n" for line in other_lines), end="")
    outcome_counts = Counter(outcomes.values())
    print(
        ", ".join(
            f"{outcome_counts[outcome]} {outcome}" for outcome in Outcome if outcome_counts[outcome]
        )
    )
    if outcome_counts[Outcome.REFUTED]:
        sys.exit(1)
    weaker = list(Outcome)[list(Outcome).index(Outcome(options.require)) + 1 :]
    if names := [rule.name for rule, outcome in outcomes.items() if outcome in weaker]:
        sys.exit(f"error: --require {options.require} does not hold for {', '.join(names)}")


def _parse_options(arguments: Sequence[str] | None) -> Namespace:
    common_parser = ArgumentParser(add_help=False)
    common_parser.add_argument(
        "module",
        nargs="?",
        default=catalog.BUILTIN_RULES_PACKAGE,
        help="a Python file, module or package that holds rules, or a .mlir file of PDL patterns "
        "(default: the rules of vdialects)",
    )
    common_parser.add_argument(
        "--only", default="*", metavar="NAME", help="such as 'drop_*' or '*.powers.*'"
    )
    parser = ArgumentParser("vd-rules", description="List rewrite rules, or check them.")
    commands = parser.add_subparsers(dest="command", required=True)
    list_parser = commands.add_parser(
        "list", parents=[common_parser], help="show what each rule matches"
    )
    list_parser.add_argument("--markdown", action="store_true", help="write the rule reference")
    prove_parser = commands.add_parser(
        "prove", parents=[common_parser], help="look for a counterexample"
    )
    prove_parser.add_argument(
        "--effort", type=int, default=1, metavar="N", help="try N times as many instances"
    )
    prove_parser.add_argument(
        "--instances",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also check each rule on the ops of this MLIR file; repeatable",
    )
    prove_parser.add_argument(
        "--require",
        choices=("proved", "sampled"),
        default="out of reach",
        help="fail unless every rule reaches at least this verdict",
    )
    options = parser.parse_args(arguments)
    if getattr(options, "effort", 1) < 1:
        prove_parser.error(f"--effort must be at least 1, got {options.effort}")
    return options


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse_options(arguments)
    # As `python -m` does, find a module in the current directory.
    sys.path.append("")
    with report_errors():
        modules = catalog.load_modules(options.module)
        semantics = catalog.collect_semantics(modules)
        rules = [
            rule
            for rule in catalog.collect_rules(modules)
            if fnmatchcase(rule.name, options.only) or fnmatchcase(rule.full_name, options.only)
        ]
        if options.command == "prove":
            rules = [catalog.get_provable_rule(r) for r in rules if r not in semantics.rules]
        if not rules:
            name_filter = "" if options.only == "*" else f" called {options.only}"
            raise InputError(f"{options.module} holds no rule{name_filter}")
        if options.command == "prove":
            known = [*rules, *semantics.rules]
            instances = [catalog.load_instances(path, modules, known) for path in options.instances]
            _prove_rules(rules, semantics, instances, options)
        else:
            print(
                *(format_rule_reference if options.markdown else format_rule_list)(rules), sep="\n"
            )
            is_whole_catalog = (options.module, options.only) == (
                catalog.BUILTIN_RULES_PACKAGE,
                "*",
            )
            if is_whole_catalog and not options.markdown:
                print(format_term_share(rules))
