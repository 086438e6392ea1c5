"""Generate the API, dialect and pass references from the code. `make docs` runs this script."""

import ast
import inspect
import textwrap
from dataclasses import MISSING, fields
from itertools import groupby, pairwise
from math import inf
from pathlib import Path

from api_reference import generate_api_reference
from tables import format_table
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import f16, f32, f64

from vdialects import upstream
from vdialects.amdgpu_lib import FunctionOp, SinCosOp
from vdialects.patterns.engine import RulePass
from vdialects.tools.plugin import UNIVERSE

GENERATED_NOTICE = "`make docs` generates this page from the code."
GUIDE_PAGES = {"amdgpu_lib": "amdgpu-lib.md", "genx": "genx.md", "polly": "polly.md"}


def collect_own_bases(cls):
    return [base for base in cls.__mro__ if base.__module__.startswith("vdialects.")]


def format_description(cls):
    """Return the docstrings of `cls` and of its vdialects base classes. At least one must exist."""
    docstrings = dict.fromkeys(
        inspect.cleandoc(b.__doc__) for b in collect_own_bases(cls) if b.__doc__
    )
    assert docstrings, f"{cls.name} has no docstring"
    return "\n\n".join(docstrings)


def format_op_section(op):
    """Return the Markdown for `op`. An op with a custom parser has an example in its docstring."""
    section = f"### `{op.name}`\n\n{format_description(op)}"
    if op.assembly_format is None:
        assert f"{op.name} " in section or f"{op.name}(" in section, f"{op.name} shows no example"
        return section
    wrapped = textwrap.fill(f"{op.name} {op.assembly_format}", 100, subsequent_indent="    ")
    return f"{section}\n\n```text\n{wrapped}\n```"


def generate_function_sections(ops):
    """Yield the description, ULP bounds and syntax of the `amdgpu_lib` function `ops`."""

    def format_columns(op):
        bounds = [op.FUNCTION.get_ulp_bound(type) for type in (f16, f32, f64)]
        cells = ["unspecified" if bound == inf else f"{bound:g}" for bound in bounds]
        operands = ", ".join({"f": "float", "i": "i32"}[kind] for kind in op.FUNCTION.operands)
        return [operands, *(["", cells[1], ""] if op.FUNCTION.form else cells)]

    rows = [
        [" ".join(f"`{op.name.partition('.')[2]}`" for op in group), *key]
        for key, group in groupby(
            sorted(ops, key=lambda op: (format_columns(op), op.name)), format_columns
        )
    ]
    yield f"### Functions\n\n{format_description(FunctionOp)}"
    yield "The bounds are in ULP, where 0.5 is correctly rounded. An op lacks the types left blank."
    yield format_table(["Ops", "Operands", "f16", "f32", "f64"], rows)
    syntaxes = {op.assembly_format: op.name for op in reversed(ops) if op is not SinCosOp}
    lines = sorted(f"{name} {syntax}" for syntax, name in syntaxes.items())
    yield "\n".join(["```text", *lines, "```"])


def generate_upstream_rows():
    """Yield a table row for each extended dialect, with its added ops and its extended ops."""
    xdsl_dialects = get_all_dialects()
    for dialect in upstream.EXTENDED_DIALECTS:
        xdsl_names = {op.name for op in xdsl_dialects[dialect]().operations}
        names = sorted(upstream.load_op_classes(dialect))
        cells = [
            " ".join(f"`{n.partition('.')[2]}`" for n in names if (n in xdsl_names) == is_in_xdsl)
            for is_in_xdsl in (False, True)
        ]
        if names:
            yield [f"`{dialect}`", *cells]


def generate_dialect_reference():
    yield "# Dialect reference"
    yield (
        f"{GENERATED_NOTICE} Syntax is in the notation of MLIR's assembly formats:\n"
        "`$name` is a part of the op, backquotes hold literal text, and `(...)?` is optional."
    )
    for name, load in sorted(UNIVERSE.all_dialects.items()):
        ops = sorted(load().operations, key=lambda op: op.name)
        yield f"## `{name}`\n\n[The guide]({GUIDE_PAGES[name]}) has examples."
        if functions := [op for op in ops if issubclass(op, FunctionOp)]:
            yield from generate_function_sections(functions)
        yield from (format_op_section(op) for op in ops if op not in functions or op is SinCosOp)
    yield "## MLIR's ops"
    yield (
        "`vd-opt` and `-f vd` add these to xDSL's dialects, or extend xDSL's op with more of\n"
        "MLIR's syntax, types or checks. They mean what they mean in MLIR 22."
    )
    yield format_table(["Dialect", "Added", "Extended"], generate_upstream_rows())


def format_option_table(cls):
    """Return the table of the fields that `cls` declares, with their attribute docstrings."""
    body = ast.parse(inspect.getsource(cls)).body[0].body
    docstrings = {
        field.target.id: " ".join(docstring.value.value.split())
        for field, docstring in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(docstring, ast.Expr)
    }

    def format_default(value):
        return "" if value in (MISSING, (), "") else f"`{str(value).lower()}`"

    own_fields = [field for field in fields(cls) if field.name in inspect.get_annotations(cls)]
    rows = [
        [f"`{field.name}`", format_default(field.default), docstrings[field.name]]
        for field in own_fields
    ]
    return [format_table(["Option", "Default", "Meaning"], rows)] if rows else []


def generate_pass_reference():
    yield "# Pass reference"
    yield f"{GENERATED_NOTICE} Options go in braces, as in `-p 'pass{{one=1 two=a,b}}'`."
    groups = [
        ("Passes", UNIVERSE.all_passes),
        ("Targets, for `-t`", UNIVERSE.all_targets),
        ("Frontends, for `-f`", UNIVERSE.all_frontends),
    ]
    for title, members in groups:
        yield f"## {title}"
        for name, load in sorted(members.items()):
            cls = load()
            yield f"### `{name}`\n\n{inspect.cleandoc(cls.__doc__)}"
            options_link = " It takes the [rule options](#rule-options)." * issubclass(
                cls, RulePass
            )
            yield f"In Python, `{cls.__module__}.{cls.__name__}`.{options_link}"
            yield from format_option_table(cls)
    yield "## Rule options\n\nThe [rule reference](rules.md) has the names of the rules."
    yield from format_option_table(RulePass)


def generate_pages():
    """Return the Markdown of each generated page, by file name."""
    sections = {
        "api.md": generate_api_reference(GENERATED_NOTICE),
        "dialects.md": generate_dialect_reference(),
        "passes.md": generate_pass_reference(),
    }
    return {name: "\n\n".join(parts) + "\n" for name, parts in sections.items()}


if __name__ == "__main__":
    for name, text in generate_pages().items():
        Path(__file__).with_name(name).write_text(text)
