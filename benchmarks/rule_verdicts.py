"""Records the verdict of `vd-rules prove` on each shipped rule, by package."""

import argparse
import json
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from tables.rule_verdicts import format_packages

from vdialects.tools.prove import catalog
from vdialects.tools.prove.check import check_rule


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    verdicts = defaultdict(lambda: defaultdict(list))
    for rule in catalog.collect_rules(catalog.load_modules(catalog.BUILTIN_RULES_PACKAGE)):
        package = rule.module.removeprefix(f"{catalog.BUILTIN_RULES_PACKAGE}.").partition(".")[0]
        verdict = check_rule(catalog.get_provable_rule(rule)).outcome.value
        verdicts[package][verdict].append(rule.name)
    results = {"z3": version("z3-solver"), "packages": verdicts}
    print(format_packages(results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
