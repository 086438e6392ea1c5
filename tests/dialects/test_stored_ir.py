"""IR that a released version printed parses without loss.

`stored_ir/N` holds the output of format version N, in custom and in generic syntax. These files
never change.
"""

import re
from collections import Counter

import pytest
from support.commands import ROOT
from support.inputs import format_module

from vdialects.tools.frontend import load_module

GENERIC_FILES = sorted((ROOT / "tests" / "stored_ir").glob("*/*.generic.mlir"))


def count_tokens_by_line(text):
    """Count the tokens of each line, ignoring value names, token order and letter case."""
    lines = re.sub(r"[%^][\w.]+", "%", text).lower().strip().splitlines()
    return [Counter(re.findall(r"\w+|\S", line)) for line in lines]


def get_custom_file(generic_file):
    return generic_file.with_name(generic_file.name.replace(".generic", ""))


@pytest.mark.parametrize("path", GENERIC_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_stored_ir_parses_losslessly_in_both_syntaxes(path):
    generic, custom = load_module(path), load_module(get_custom_file(path))
    assert format_module(generic) == format_module(custom)
    # A later release may print more, such as a property's default value.
    reprinted = count_tokens_by_line(format_module(generic, print_generic_format=True))
    for before, after in zip(count_tokens_by_line(path.read_text()), reprinted, strict=True):
        assert before <= after


def test_stored_ir_covers_each_dialect():
    text = "".join(path.read_text() for path in GENERIC_FILES)
    assert all(f'"{dialect}.' in text for dialect in ("amdgpu_lib", "genx", "llvm", "polly"))
