"""Collects the rules of vdialects or of a user's module."""

import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import walk_packages
from types import ModuleType

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vdialects.errors import InputError, VdError

from ...patterns.engine import Rule, RuleSet, Term
from ...patterns.pdl import PDLRule, load_pdl_file
from ..frontend import create_full_context, load_module

BUILTIN_RULES_PACKAGE = "vdialects.patterns"
_PDL_SUFFIXES = (".mlir", ".pdl", ".xdsl")
_CONVERSION_MODULES = tuple(
    f"{BUILTIN_RULES_PACKAGE}.{name}"
    for name in (
        *("lowering.", "runtime.", "genx.lowering", "genx.intrinsics", "tensors.decomposition"),
        *("normalize.affine", "normalize.generalization", "normalize.linalg", "normalize.loops"),
        "normalize.calls.raising",
    )
)
"""Their rules translate each op of one dialect to another, and optimise nothing."""


def load_modules(target: str) -> list[ModuleType]:
    """Import `target`: a Python file, a module, or a package with all its submodules.

    A file of PDL patterns becomes a module that holds their rules.
    """
    if target.endswith(_PDL_SUFFIXES):
        module = ModuleType(target)
        vars(module)["RULES"] = load_pdl_file(target, create_full_context())
        return [module]
    try:
        root_module = (
            _import_file(Path(target)) if target.endswith(".py") else import_module(target)
        )
        submodules = walk_packages(getattr(root_module, "__path__", []), f"{root_module.__name__}.")
        return [
            root_module,
            *(import_module(m.name) for m in submodules if not m.name.endswith(".__main__")),
        ]
    except VdError, OSError:
        raise
    except Exception as error:
        raise InputError(f"cannot import {target}: {type(error).__name__}: {error}") from None


def _import_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(path.stem, path)
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    sys.path.insert(0, str(path.resolve().parent))
    spec.loader.exec_module(module)
    return module


def _find_nested_rules(value: object, max_depth: int = 2) -> Iterator[Rule]:
    if isinstance(value, Rule):
        yield value
    elif isinstance(value, RuleSet):
        yield from value.rules
    elif max_depth and isinstance(value, dict | list | tuple):
        members: list[object] = list(value.values() if isinstance(value, dict) else value)  # pyright: ignore
        for member in members:
            yield from _find_nested_rules(member, max_depth - 1)


def collect_semantics(modules: list[ModuleType]) -> RuleSet:
    """Return the rules in each module's `MEANINGS`, which define ops in terms of other ops."""
    return RuleSet(
        rule for module in modules for rule in _find_nested_rules(vars(module).get("MEANINGS"))
    )


def collect_rules(modules: list[ModuleType]) -> list[Rule]:
    """Return the rules in the globals of `modules`, including sets, sorted by defining module."""
    rules = dict.fromkeys(
        rule for module in modules for rule in _find_nested_rules(vars(module), 3)
    )
    return sorted(rules, key=lambda rule: rule.module)


def load_instances(path: Path, modules: list[ModuleType], rules: list[Rule]) -> ModuleOp:
    """Parse `path`. Besides the installed dialects, it may use the ops of `modules` and `rules`."""
    ctx = create_full_context()
    patterns = [pattern for rule in rules for pattern in rule.patterns]
    terms = [term for p in patterns if isinstance(p, Term) for term in p.walk_terms()]
    classes = [term.op for term in terms] + [p for p in patterns if not isinstance(p, Term)]
    for module in dict.fromkeys([*modules, *(sys.modules.get(cls.__module__) for cls in classes)]):
        for value in vars(module).values() if module else ():
            if not isinstance(value, type) or not hasattr(value, "get_irdl_definition"):
                continue
            if (
                issubclass(value, Operation)
                and getattr(value, "name", "")
                and not ctx.get_optional_op(value.name)
            ):
                ctx.load_op(value)
    return load_module(path, ctx=ctx)


def get_provable_rule(rule: Rule) -> Rule:
    """Return `rule`, or for a PDL pattern the generalisation whose instances can be generated."""
    return (rule.generalized or rule) if isinstance(rule, PDLRule) else rule


def count_term_rules(rules: list[Rule]) -> tuple[int, int]:
    """Return how many optimising rules have only terms as patterns, and how many there are."""
    optimizing = [rule for rule in rules if not rule.module.startswith(_CONVERSION_MODULES)]
    term_count = sum(all(isinstance(p, Term) for p in rule.patterns) for rule in optimizing)
    return term_count, len(optimizing)
