"""Runs the commands and snippets of the manual. CONTRIBUTING.md says how blocks are marked."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import generate
import pytest
from api_reference import PUBLIC_NAMES, list_public_names
from support import fork_server
from support.commands import BIN_DIRECTORY, ROOT, require_tool
from support.launches import require_opencl_device

from vdialects.tools.commands import opt
from vdialects.tools.frontend import create_full_context, load_module
from vdialects.upstream.parser import VdParser

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*) ?(\w*) ?([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# `.ci/check-install` tests the installation, and benchmark timings cannot be asserted.
SKIPPED_COMMANDS = re.compile(r"^(pip install|python benchmarks/).*\n", re.MULTILINE)
EXTERNAL_TOOLS = re.compile(r"(?:^|\| )(cc|ocloc|[\w.-]+-\d\d) ", re.MULTILINE)

parametrize_pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def has_excerpt(output, excerpt):
    """Return whether the parts of `excerpt` between each `...` occur in `output`, in order.

    Whitespace and SSA names are ignored.
    """
    remaining, excerpt = (
        re.sub(r"\s+", "", re.sub(r"%\w+", "%", text)) for text in (output, excerpt)
    )
    for part in filter(None, excerpt.split("...")):
        _, found, remaining = remaining.partition(part)
        if not found:
            return False
    return True


@pytest.fixture(scope="module")
def shell_prelude():
    """Start a fork server, and yield the shell functions that run our commands on it."""
    # A path under pytest's `tmp_path` may exceed the length limit of a socket's address.
    with tempfile.TemporaryDirectory() as directory, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{directory}/socket")
        listener.listen()
        command = [sys.executable, "-P", fork_server.__file__, "serve", str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            listener.close()  # If the server dies, clients then fail instead of waiting.
            yield fork_server.format_shell_functions(address)
            server.terminate()


def run_commands(prelude, script, should_fail):
    for tool in EXTERNAL_TOOLS.findall(script):
        require_tool(tool)
    environment = {"PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}
    if "VD_CACHE_DIR" in script:
        environment["VD_NO_CACHE"] = "0"
    process = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", prelude + SKIPPED_COMMANDS.sub("", script)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert process.returncode == should_fail, script + process.stdout
    return process.stdout


def parse_fragment(text):
    """Parse the ops before and after `// becomes`, whose operands may be undefined."""
    for version in re.split(r"^// becomes.*", text, flags=re.MULTILINE):
        parser = VdParser(create_full_context(), version, "snippet")
        while parser.parse_optional_operation():
            pass
        assert not version[parser.pos :].strip(), version


def apply_pipeline(source, pipeline):
    """Return what `vd-opt -p pipeline` prints for the IR `source`, without a new process."""
    Path("before.mlir").write_text(source)
    opt.main(["before.mlir", "-p", pipeline, "-o", "after.mlir"])
    return Path("after.mlir").read_text()


def check_transformation(source, pipeline, excerpt):
    """Assert that `pipeline` produces `excerpt` from `source`, and return its whole output."""
    output = apply_pipeline(source, pipeline)
    assert has_excerpt(output, excerpt), f"{excerpt}\nis not in\n{output}"
    assert not has_excerpt(apply_pipeline(source, ""), excerpt), f"the input has\n{excerpt}"
    return output


@parametrize_pages
def test_page_snippets_run_and_match_their_output(
    page, tmp_path, monkeypatch, capsys, shell_prelude
):
    for directory in ("examples", "benchmarks"):
        shutil.copytree(ROOT / directory, tmp_path / directory)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "snippets", scope := ModuleType("snippets"))
    blocks = CODE_BLOCK.findall(page.read_text())
    prose = CODE_BLOCK.sub("", page.read_text())
    output = source = ""
    for index, (language, marker, argument, text) in enumerate(blocks):
        if file_comment := re.match(r"(?://|#) ([\w-]+\.\w+)\n", text):
            assert f"`{file_comment[1]}`" in prose, "the page must tell the reader to save the file"
            (tmp_path / file_comment[1]).write_text(text)
        if re.search(r'device[= ]"?opencl', text):
            require_opencl_device()
        if marker == "output":
            assert has_excerpt(output, text), f"{text}\nis not in\n{output}"
        elif marker == "before":
            source = Path(argument).read_text() if argument else text
            assert has_excerpt(source, text), f"{text}\nis not in {argument}"
        elif marker == "after":
            output = check_transformation(source, argument, text)
        elif language == "sh":
            following = blocks[index + 1 : index + 2]
            should_fail = any(m == "output" and t.startswith("error:") for _, m, _, t in following)
            output = run_commands(shell_prelude, text, should_fail)
        elif language == "python":
            exec(text, {} if file_comment else vars(scope))  # A file's names must be imported.
            output = capsys.readouterr().out
        elif language == "mlir":
            (load_module if "func.func" in text else parse_fragment)(text)
        elif language == "c":
            syntax_check_command = [require_tool("cc"), "-fsyntax-only", "-x", "c", "-"]
            subprocess.run(syntax_check_command, input=text, text=True, check=True)
        else:
            assert language == "text", f"nothing checks a block of '{language}'"


def test_excerpt_matches_only_parts_in_order():
    assert has_excerpt("%0 = a\n  b c", "%x = a ... c")
    assert not has_excerpt("a b c", "c ... a")
    assert not has_excerpt("a b c", "a c")


def test_after_block_must_show_what_pipeline_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = (ROOT / "examples/correlate.mlir").read_text()
    check_transformation(source, "polly-detect", "polly.scop")
    with pytest.raises(AssertionError, match="is not in"):
        check_transformation(source, "polly-detect", "polly.copy")
    with pytest.raises(AssertionError, match="the input has"):
        check_transformation(source, "polly-detect", "func.func @correlate")


def test_forked_command_has_streams_and_status_of_its_shell(shell_prelude):
    script = "echo 'bad.op' | vd-opt 2>&1 >/dev/null"
    assert run_commands(shell_prelude, script, should_fail=True).startswith("error: stdin:1:")


def collect_anchors(page):
    headings = re.findall(r"^#+ (.*)$", CODE_BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@parametrize_pages
def test_page_links_and_scripts_exist(page):
    prose = re.sub(r"`[^`\n]*`", "", CODE_BLOCK.sub("", page.read_text()))
    for name, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in collect_anchors(target), f"{name}#{anchor}"
    for script in re.findall(r"\b(?:benchmarks|tests)/\w+\.py", page.read_text()):
        assert (ROOT / script).exists(), script


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_generated_references_are_current():
    stale = [
        n
        for n, text in generate.generate_pages().items()
        if (ROOT / "docs" / n).read_text() != text
    ]
    assert stale == [], "run `make docs`"


def test_references_cover_every_name_that_manual_imports():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    text = "".join(page.read_text() for page in pages)
    imports = re.findall(r"^from (vdialects\.[\w.]+) import (\([^)]*\)|.*)", text, re.MULTILINE)
    passes = (ROOT / "docs/passes.md").read_text()
    missing = [
        f"{module}.{name}"
        for module, names in imports
        for name in re.findall(r"\w+", names)
        if f"`{module}.{name}`" not in passes
        and (module not in PUBLIC_NAMES or name not in list_public_names(module))
    ]
    assert imports
    assert missing == []
