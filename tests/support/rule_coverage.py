"""A pytest plugin that fails an unfiltered run if a shipped rule never fired.

Workers and the commands that tests start all append to one file, through `VD_RULE_REPORT`.
"""

import os
import tempfile
from pathlib import Path

import pytest

from vdialects.patterns.engine.driver import REPORT_VARIABLE
from vdialects.tools.prove import catalog

_FILTER_OPTIONS = "keyword markexpr deselect ignore ignore_glob lf stepwise collectonly".split()


def collect_shipped_rules():
    return catalog.collect_rules(catalog.load_modules(catalog.BUILTIN_RULES_PACKAGE))


def pytest_configure(config):
    is_unfiltered = config.args_source == pytest.Config.ArgsSource.TESTPATHS and not any(
        config.getoption(name, None) for name in _FILTER_OPTIONS
    )
    if is_unfiltered and not hasattr(config, "workerinput"):
        config.pluginmanager.register(RuleCoverage(config))


class RuleCoverage:
    def __init__(self, config):
        directory, environment = tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
        config.add_cleanup(directory.cleanup)
        config.add_cleanup(environment.undo)
        self.report_path = Path(directory.name) / "firings"
        self.report_path.touch()
        environment.setenv(REPORT_VARIABLE, str(self.report_path))
        self.unfired_rule_names = []
        self.has_skipped_tests = False

    def pytest_runtest_logreport(self, report):
        self.has_skipped_tests |= report.skipped and not hasattr(report, "wasxfail")

    def pytest_sessionfinish(self, session):
        if session.exitstatus != pytest.ExitCode.OK:
            return
        fired = {line.split(" ", 1)[1] for line in self.report_path.read_text().splitlines()}
        self.unfired_rule_names = sorted(
            {rule.full_name for rule in collect_shipped_rules()} - fired
        )
        # Outside CI, a test that lacks its oracle skips, and may be the one that fires a rule.
        if self.unfired_rule_names and (
            not self.has_skipped_tests or os.environ.get("VD_REQUIRE_TOOLS")
        ):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter):
        for name in self.unfired_rule_names:
            terminalreporter.line(f"no test fires the rule {name}", red=True)
