"""Checks our isl binding, in which an incorrect declaration causes a leak or a double free."""

import ast
import re
import subprocess
from pathlib import Path

import pytest
from support.commands import require_tool

from vdialects.patterns import isl
from vdialects.patterns.isl.foreign import get_c_prefix

HEADERS = "aff ast ast_build constraint flow ilp map set union_map val".split()
SCALAR_C_TYPES = {
    "None": "void",
    "bool": "isl_bool|int",
    "int": "int|unsigned|isl_size|enum isl_dim_type",
}


def iterate_declarations():
    """Yield each function's name, with regexes for its result and parameters in a C header."""
    for cls in ast.parse(Path(isl.__file__).read_text()).body:
        for method in cls.body if isinstance(cls, ast.ClassDef) else ():
            if decorators := getattr(method, "decorator_list", None):
                consumed = getattr(isl, decorators[-1].id)(lambda: None).consumed
                parameters = [
                    format_c_type_pattern(
                        getattr(p.annotation, "id", cls.name), p.arg in consumed and "TAKE"
                    )
                    for p in method.args.args
                ]
                result = ast.unparse(method.returns)
                is_name = result == "str" and not method.name.startswith("to_")
                name = f"{get_c_prefix(cls.name)}_{method.name}"
                yield name, format_c_type_pattern(result, not is_name and "GIVE"), parameters


def format_c_type_pattern(kind, ownership):
    if kind in SCALAR_C_TYPES:
        return f"({SCALAR_C_TYPES[kind]})"
    name = "(const )?char" if kind == "str" else f"(struct )?{get_c_prefix(kind)}"
    return rf"{f'{ownership} ' if ownership else ''}{name} \*"


def test_declarations_match_isl_headers():
    clang = Path(require_tool("clang-22")).resolve()
    defines = ["-D__isl_take=TAKE", "-D__isl_give=GIVE", "-D__isl_keep="]
    text = subprocess.check_output(
        [clang, "-E", "-P", *defines, f"-I{clang.parent.parent}/include/polly", "-"],
        input="".join(f"#include <isl/{name}.h>\n" for name in HEADERS),
        text=True,
    )
    text = " ".join(text.split()).replace("( ", "(")
    patterns = {
        name: rf"[;}}] {result} ?{name}\({', '.join(p + r' ?[a-z_0-9]*' for p in parameters)}\);"
        for name, result, parameters in iterate_declarations()
    }
    assert len(patterns) > 80
    assert [name for name, pattern in patterns.items() if not re.search(pattern, text)] == []


@pytest.mark.parametrize("number", [0, -7, 2**53 + 1, -(2**63) - 1, 10**400])
def test_integer_conversion_is_exact(number):
    context = isl.Ctx()
    assert int(isl.Val.read_from_str(context, str(number))) == number


@pytest.mark.parametrize("text", ["infty", "NaN", "1/2"])
def test_integer_conversion_refuses_non_integers(text):
    context = isl.Ctx()
    with pytest.raises(isl.Error, match="not an integer"):
        int(isl.Val.read_from_str(context, text))
