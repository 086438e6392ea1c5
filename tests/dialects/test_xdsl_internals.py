"""xDSL's private members are used in one module only, and each of them still exists."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import xdsl
from support.commands import ROOT
from xdsl.context import Context
from xdsl.dialects import test
from xdsl.dialects.builtin import i32
from xdsl.ir import Block
from xdsl.parser import AffineParser, Parser
from xdsl.utils.mlir_lexer import MLIRLexer

ADAPTER = ROOT / "vdialects" / "xdsl_internals.py"


def create_op():
    block = Block(arg_types=[i32])
    block.add_op(op := test.TestOp(block.args))
    return op


OWNERS = {
    "AffineParser": (lambda: AffineParser, "_create_binop_expr _parse_affine_expr"),
    "Block": (lambda: create_op().parent, "_first_op"),
    "MLIRLexer": (lambda: MLIRLexer, "_unescaped_characters_regex"),
    "Operation": (
        create_op,
        "_next_op _operand_uses _operands _prev_op _successor_uses _successors",
    ),
    "Parser": (
        lambda: Parser(Context(), ""),
        "_current_token _get_op_by_name _parse_alias_def _parse_location _parser_state "
        "_parse_builtin_dense_resource_attr _parse_file_metadata_dictionary _parse_resource "
        "_resume_from",
    ),
    "SSAValue": (lambda: create_op().operands[0], "_name_hint _type"),
    "Use": (lambda: create_op().operands[0].first_use, "_index _next_use _operation _prev_use"),
}
MEMBERS = [(owner, member) for owner, (_, names) in OWNERS.items() for member in names.split()]


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def find_class_members(tree):
    for cls in ast.walk(tree):
        for node in cls.body if isinstance(cls, ast.ClassDef) else ():
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            yield from (getattr(target, "id", getattr(node, "name", "")) for target in targets)


def find_private_names(text):
    """Return the private attributes that `text` accesses, and those that its classes define."""
    tree = ast.parse(text)
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    stored = [
        node.attr
        for node in attributes
        if isinstance(node.ctx, ast.Store) and getattr(node.value, "id", None) == "self"
    ]
    accessed = {node.attr for node in attributes if is_private(node.attr)}
    return accessed, set(filter(is_private, [*stored, *find_class_members(tree)]))


@cache
def find_xdsl_private_members():
    root = Path(xdsl.__file__).parent
    names = (
        "ir/*.py parser/*.py utils/*lexer.py builder.py context.py pattern_rewriter.py printer.py"
    )
    paths = [path for name in [*names.split(), "dialects/builtin.py"] for path in root.glob(name)]
    return set().union(*(find_private_names(path.read_text())[1] for path in paths))


def find_violations(text):
    """Return the private xDSL members that `text` overrides, or accesses without defining."""
    accessed, defined = find_private_names(text)
    overridden = {name for name in defined if hasattr(Parser, name) or hasattr(AffineParser, name)}
    return (accessed - defined) & find_xdsl_private_members() | overridden


@pytest.mark.parametrize(("owner", "member"), MEMBERS)
def test_private_member_exists(owner, member):
    exists = hasattr(OWNERS[owner][0](), member)
    assert exists, f"xDSL no longer has {owner}.{member}: update {ADAPTER.name}"


def test_every_private_member_of_adapter_is_listed():
    accessed, defined = find_private_names(ADAPTER.read_text())
    assert accessed | defined == {member for _, member in MEMBERS}


def test_no_other_module_uses_private_member():
    paths = [p for name in ("vdialects", "patterns", "tools") for p in (ROOT / name).rglob("*.py")]
    violations = {path: find_violations(path.read_text()) for path in paths}
    assert [path for path, names in violations.items() if names] == [ADAPTER], violations


@pytest.mark.parametrize("text", ["op._next_op", "class P(Parser):\n def _parse_location(s): ..."])
def test_private_member_is_detected(text):
    assert find_violations(text)


def test_xdsl_still_lacks_dense_constants_of_wide_integers():
    script = "from xdsl.dialects.builtin import IntegerType; IntegerType(128).pack([1])"
    stderr = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "NotImplementedError" in stderr, f"delete _extend_integer_type from {ADAPTER.name}"


def test_extension_ops_do_not_duplicate_xdsl_ops():
    from xdsl.dialects import get_all_dialects

    from vdialects.upstream import EXTENDED_DIALECTS, load_op_classes
    from vdialects.upstream.fallback_op import FallbackOp

    duplicates = [
        xdsl_class.name
        for dialect in EXTENDED_DIALECTS
        for xdsl_class in get_all_dialects()[dialect]().operations
        if not issubclass(
            load_op_classes(dialect).get(xdsl_class.name, xdsl_class), (xdsl_class, FallbackOp)
        )
    ]
    # xDSL's vector.print has a required operand, and neither punctuation nor a string.
    assert duplicates == ["vector.print"]
