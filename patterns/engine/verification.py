"""Finds what a rule's result gets wrong: invalid ops, lost properties and values out of scope."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation
from xdsl.irdl import IRDLOperation, traits_def
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import HasAncestor, HasParent, IsTerminator, SymbolUserOpInterface

from vdialects.errors import format_single_line
from vdialects.xdsl_internals import get_signature, get_signature_ids

from ..properties import get_declared_properties
from .analyses import get_analysis
from .flags import find_flags_property
from .terms import Term

INHERITED_PROPERTY = "nontemporal"
"""A cache hint, which a rebuilt op takes from the matched one."""
POISON_FLAG_PROPERTIES = ("overflowFlags", "isExact", "isDisjoint", "nonNeg")
_CONTEXT_TRAITS = (HasAncestor, HasParent, IsTerminator, SymbolUserOpInterface)
_MAX_CACHED_SIGNATURES = 4096
_VALID_SIGNATURES = set[object]()


class _SignaturesByIds(dict[object, object]):
    """Valid signatures by their attributes' `id`s. The value keeps those from being reused."""


@cache
def _get_verifier(cls: type[Operation]) -> Callable[[Any], None]:
    """Return the verifier of `cls`, or only its declared constraints if it reads other ops.

    Those may be invalid until later rewrites, such as an undeclared callee or an old terminator.
    """
    if not issubclass(cls, IRDLOperation):
        return cls.verify_
    definition = cls.get_irdl_definition()
    declarations = (*definition.properties.values(), *definition.attributes.values())
    reads_other_ops = (
        definition.regions
        or definition.successors
        or any(isinstance(trait, _CONTEXT_TRAITS) for trait in definition.traits)
        or any(SymbolRefAttr in (d.constr.get_bases() or ()) for d in declarations)
    )
    return replace(definition, traits=traits_def()).verify if reads_other_ops else cls.verify_


def find_op_error(op: Operation) -> str | None:
    """Return why the new `op` is invalid. Ops with equal types and properties are verified once."""
    signatures_by_ids = get_analysis(_SignaturesByIds)
    if (ids := get_signature_ids(op)) in signatures_by_ids:
        return None
    signature = get_signature(op)
    try:
        is_known = signature in _VALID_SIGNATURES
    except TypeError:  # An attribute holds unhashable data.
        return _run_verifier(op)
    if not is_known and (error_message := _run_verifier(op)) is not None:
        return error_message
    for signatures in (signatures_by_ids, _VALID_SIGNATURES):
        if len(signatures) >= _MAX_CACHED_SIGNATURES:
            signatures.clear()
    signatures_by_ids[ids] = signature
    if not is_known:
        _VALID_SIGNATURES.add(signature)
    return None


def _run_verifier(op: Operation) -> str | None:
    try:
        _get_verifier(op.__class__)(op)
    except Exception as error:  # xDSL's verifiers raise arbitrary exceptions on invalid IR.
        types = (
            f"({', '.join(map(str, op.operand_types))}) -> ({', '.join(map(str, op.result_types))})"
        )
        data = ", ".join(f"{k} = {v}" for k, v in (op.properties | op.attributes).items())
        return format_single_line(f"{op.name} {{{data}}} : {types}") + (
            f": {format_single_line(error) or type(error).__name__}"
        )
    return None


@cache
def _list_significant_properties(cls: type[Operation]) -> tuple[str, ...]:
    """Return the properties of `cls`, except those that follow from the operands or only permit."""
    ignored = {*POISON_FLAG_PROPERTIES, "op_bundle_sizes", *(find_flags_property(cls) or ())[:1]}
    if cls.dialect_name() in ("memref", "vector") and cls.name.endswith(("load", "store")):
        ignored.add("alignment")
    declared = get_declared_properties(cls)
    return tuple(n for n in declared if n not in ignored and not n.endswith("SegmentSizes"))


def collect_unnamed_properties(patterns: Sequence[Any]) -> dict[str, list[str]]:
    """Return, by op name, the significant properties that a term of `patterns` omits."""
    unnamed: dict[str, list[str]] = {}
    for pattern in patterns:
        terms = pattern.walk_terms() if isinstance(pattern, Term) else ()
        pairs: list[tuple[Any, Any]] = [(term.op, term.properties) for term in terms]
        for cls, named in pairs or [(cast(Any, pattern), ())]:
            names = _list_significant_properties(cls)
            unnamed.setdefault(cls.name, []).extend(name for name in names if name not in named)
    return {op_name: list(dict.fromkeys(names)) for op_name, names in unnamed.items() if names}


def find_lost_properties(
    result: Any, unnamed: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, str]]:
    """Yield the op name and property name wherever `result` omits one of the `unnamed`."""
    for part in cast(Sequence[Any], result) if isinstance(result, list | tuple) else (result,):
        for term in part.walk_terms() if isinstance(part, Term) else ():
            for name in unnamed.get(term.op.name, ()):
                if name not in term.properties and name != INHERITED_PROPERTY:
                    yield term.op.name, name


def has_custom_property(op: Operation, name: str) -> bool:
    """Return whether `op` has the property `name`, with a value other than its default."""
    declarations = get_declared_properties(op.__class__).get(name, ())
    return op.get_attr_or_prop(name) not in (None, *(d.default_value for d in declarations))


def format_lost_property(op_name: str, name: str) -> str:
    return (
        f"a new {op_name} without the matched one's {name}; capture {name} in the pattern and "
        f"pass it on, or write {name}=None in the result to drop it"
    )


def find_escaping_value(op: Operation, values: Sequence[Any]) -> Any:
    """Return a value of the regions of `op` that is used outside them or is among `values`.

    A constant is not returned, but moved out.
    """
    for block in (block for region in op.regions for block in region.blocks):
        for value in (*block.args, *(result for inner in block.ops for result in inner.results)):
            if value in values or not all(op.is_ancestor(use.operation) for use in value.uses):
                owner = value.owner
                if not isinstance(owner, arith.ConstantOp) or op.parent is None:
                    return value
                owner.detach()
                Rewriter.insert_op(owner, InsertPoint.at_start(op.parent))
    return None
