"""The import order of the source tree, and the size of its directories."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest
from support.commands import ROOT

LAYERS = {
    "vdialects": {"xdsl", "numpy", "mpmath"},
    "patterns": {"islpy"},
    "tools": {"llvmlite", "z3"},
}
"""The layers from the bottom up, with the libraries that each adds to those of lower layers."""
STAGES = {
    "vdialects.patterns": [
        "engine isl",
        "analysis bounds llvm_builder",
        "vector",
        "amdgpu_lib stencils",
        "genx normalize runtime",
        "checks",
        "kernels",
        "offload",
        "polly",
        "floor searches tensors",
        "lowering pipelines",
    ],
    "vdialects.patterns.polly": [
        "carried",
        "scop",
        "recipes",
        "strides",
        "detection scheduling loop_generation statement_copy",
        "offload",
        "detect schedule codegen expand",
        "plans",
    ],
    "vdialects.patterns.polly.scheduling": ["search_space", "cost", "search"],
    "vdialects.tools": [
        "codegen",
        "runtime",
        "targets",
        "tuning",
        "backend genx_target jit prove",
        "commands",
    ],
}
"""The members of a package, from the bottom up. Each may import only from earlier rows."""
MAX_FILE_COUNT = 18


def collect_imports(text, package):
    """Yield the absolute name of each import in `text`, and whether the import is relative."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{module}.{alias.name}", node.level > 0) for alias in node.names)


def find_forbidden_imports(text, directories):
    allowed_layers = list(LAYERS)[: list(LAYERS).index(directories[0]) + 1]
    libraries = sys.stdlib_module_names.union(*(LAYERS[layer] for layer in allowed_layers))
    package = ".".join(
        directories if directories[0] == "vdialects" else ["vdialects", *directories]
    )
    for name, is_relative in collect_imports(text, package):
        top, second, *_ = [*name.split("."), ""]
        if top != "vdialects":
            is_allowed = top in libraries
        else:
            is_allowed = second not in LAYERS or (second in allowed_layers and is_relative)
        if not is_allowed:
            yield name


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_imports_only_lower_layers(layer):
    paths = [path.relative_to(ROOT) for path in (ROOT / layer).rglob("*.py")]
    assert paths
    violations = [
        (p, name)
        for p in paths
        for name in find_forbidden_imports((ROOT / p).read_text(), p.parts[:-1])
    ]
    assert violations == []


@pytest.mark.parametrize(
    ("directory", "text"),
    [
        ("vdialects", "from . import patterns"),
        ("vdialects", "import islpy"),
        ("patterns/polly", "def late():\n    from ...tools.host import get_host_machine"),
        ("patterns", "import llvmlite.binding"),
        ("tools", "from vdialects.patterns import engine"),
        ("tools", "from patterns import engine"),
    ],
)
def test_forbidden_import_is_detected(directory, text):
    assert len(list(find_forbidden_imports(text, directory.split("/")))) == 1


def test_plugin_import_loads_no_other_module():
    script = (
        "import sys, xdsl.universe; before = set(sys.modules); import vdialects.tools.plugin;"
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded == ["vdialects", "vdialects.tools", "vdialects.tools.plugin"]


def get_module_name(path):
    parts = path.with_suffix("").parts
    return ".".join(parts if parts[0] == "vdialects" else ("vdialects", *parts))


def collect_source_paths():
    return [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def build_sibling_graphs(sources):
    """Map each package to the imports between its members, given each module's text by name.

    A subpackage counts as one member, and so does `__init__`.
    """
    graphs = defaultdict(lambda: defaultdict(set))
    for module, text in sources.items():
        for name, _ in collect_imports(text, module.rpartition(".")[0]):
            parent = name.rpartition(".")[0]
            candidates = (name, f"{name}.__init__", parent, f"{parent}.__init__")
            if (imported := next((c for c in candidates if c in sources), None)) is None:
                continue
            pairs = list(zip(module.split("."), imported.split("."), strict=False))
            if (depth := next((k for k, (a, b) in enumerate(pairs) if a != b), None)) is not None:
                package = ".".join(module.split(".")[:depth])
                graphs[package][pairs[depth][0]].add(pairs[depth][1])
    return graphs


def find_cycles(graphs):
    for package, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield package, error.args[1]


@pytest.fixture(scope="module")
def sibling_graphs():
    paths = collect_source_paths()
    return build_sibling_graphs({get_module_name(p): (ROOT / p).read_text() for p in paths})


def test_source_has_no_import_cycle(sibling_graphs):
    assert list(find_cycles(sibling_graphs)) == []


def test_cycle_through_subpackages_is_detected():
    sources = {"p.a.x": "from ..b.y import f", "p.b.y": "", "p.b.z": "from ..a import x"}
    assert [package for package, _ in find_cycles(build_sibling_graphs(sources))] == ["p"]


@pytest.mark.parametrize("package", STAGES)
def test_stages_import_only_earlier_stages(package, sibling_graphs):
    rows = {name: index for index, row in enumerate(STAGES[package]) for name in row.split()}
    edges = [(a, b) for a, imported in sibling_graphs[package].items() for b in imported]
    ordered_edges = [(a, b) for a, b in edges if a in rows and b in rows]
    assert ordered_edges
    assert [(a, b) for a, b in ordered_edges if rows[a] <= rows[b]] == []


def test_directories_stay_within_file_limit():
    paths = [p for top in (*LAYERS, "tests", "benchmarks") for p in (ROOT / top).rglob("*.py")]
    file_counts = Counter(path.parent for path in paths)
    assert [path for path, count in file_counts.items() if count > MAX_FILE_COUNT] == []


def test_pyproject_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {get_module_name(p).rpartition(".")[0] for p in collect_source_paths()}


def test_architecture_page_names_every_package_and_no_other():
    page = (ROOT / "docs/architecture.md").read_text()
    named = set(re.findall(r"`((?:vdialects|patterns|tools)/[\w/]*)`", page))
    packages = {path.parent for path in collect_source_paths()}
    assert named <= {f"{package}/" for package in packages}
    omitted = [
        package
        for package in packages
        if f"{package}/" not in named and f"`{package.name}/`" not in page
    ]
    assert {str(package.parent) for package in omitted} <= {"vdialects/upstream"}


def test_python_started_in_checkout_finds_all_layers_there():
    # `-S` hides the editable install, which would find them too.
    script = "from vdialects import patterns, tools; print(*patterns.__path__, *tools.__path__)"
    output = subprocess.check_output([sys.executable, "-ESc", script], cwd=ROOT, text=True)
    assert output == f"{ROOT / 'patterns'} {ROOT / 'tools'}\n"
