"""Merges a sine and a cosine of one angle.

sin(x), cos(x)  ->  sincos(x)
"""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.traits import MemoryEffectKind, get_effects

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME, MATH, STANDARD
from vdialects.upstream import create_op

from ..builder import OpBuilder
from ..engine import RuleSet, rule
from ..engine.flags import intersect_flags, make_flag_properties
from ..llvm_builder.attributes import is_simple_access
from .terms import (
    get_library_function,
    get_op_class,
    get_sibling_op,
    is_f32_or_f64,
    match_calls,
    require_functions,
    x,
)

_MAX_SCANNED_OPS = 30
_STORE_BY_LOAD = {
    "llvm.load": "llvm.store",
    "memref.load": "memref.store",
    "affine.load": "affine.store",
}
_ALLOCATION_OPS = ("llvm.alloca", "memref.alloca", "memref.alloc")
_SINCOS_FUNCTIONS = ("sin", "cos", "sincos")


def _is_allocation(value: SSAValue) -> bool:
    return isinstance(value, OpResult) and value.op.name in _ALLOCATION_OPS


def _find_available_value(load: Operation) -> SSAValue | None:
    """Return the value that an earlier op in the block stored or loaded at the same address."""
    address, op = list(load.operands), load
    for _ in range(_MAX_SCANNED_OPS):
        if (op := op.prev_op) is None:
            break
        if op.name in (load.name, _STORE_BY_LOAD[load.name]):
            if not is_simple_access(op):
                break
            value, *other_address = [*op.results, *op.operands]
            is_same_address = other_address == address and op.properties.get(
                "map"
            ) == load.properties.get("map")
            if is_same_address and value.type == load.results[0].type:
                return value
            are_disjoint = other_address[0] is not address[0] and all(
                map(_is_allocation, (other_address[0], address[0]))
            )
            if op.name != load.name and not are_disjoint:
                break
        elif (effects := get_effects(op)) is None or any(
            effect.kind != MemoryEffectKind.READ for effect in effects
        ):
            break
    return None


@rule(*match_calls("sin cos", x, forms=(STANDARD, MATH)))
def forward_angle(x: SSAValue, root: Operation):
    """No op in between may write that address. A sine and a cosine can then share their operand."""
    if (
        not isinstance(x, OpResult)
        or x.op.name not in _STORE_BY_LOAD
        or x.op.parent is not root.parent
    ):
        return None
    available = _find_available_value(x.op) if is_simple_access(x.op) else None
    return (
        None
        if available is None
        else get_sibling_op(root, get_library_function(root).name)(available)
    )


def _find_insertion_point(users: Sequence[Operation], angle: SSAValue) -> InsertPoint:
    """Return the point before the first user if it dominates the others, else after `angle`."""
    for user in users:
        block = cast(Block, user.parent)
        ancestors = {block.find_ancestor_op_in_block(other) for other in users}
        if None not in ancestors:
            return InsertPoint.before(next(op for op in block.ops if op in ancestors))
    owner = angle.owner
    return InsertPoint.at_start(owner) if isinstance(owner, Block) else InsertPoint.after(owner)


@require_functions("sincos")
@rule(*match_calls("sin cos", x, forms=(STANDARD, MATH)), when=is_f32_or_f64)
def merge_sin_and_cos(x: SSAValue, root: Operation, build: OpBuilder):
    """`sincos` has the same ULP bound. It gets only the flags that all merged calls share."""
    form = get_library_function(root).form
    users = [
        use.operation
        for use in x.uses
        if (function := FUNCTIONS_BY_OP_NAME.get(use.operation.name))
        and function.form == form
        and function.name in _SINCOS_FUNCTIONS
    ]
    if len({name for user in users for name in get_library_function(user).results}) < 2:
        return None
    cls, rewriter = get_op_class(form, "sincos"), cast(PatternRewriter, build.builder)
    merged = create_op(cls, [x], [x.type] * 2, make_flag_properties(cls, intersect_flags(users)))
    merged.location = root.location
    rewriter.insert(merged, _find_insertion_point(users, x))
    results = dict(zip(get_library_function(merged).results, merged.results, strict=True))
    for user in users:
        if user is not root:
            rewriter.replace(
                user, (), [results[name] for name in get_library_function(user).results]
            )
    return results[get_library_function(root).name]


RULES = RuleSet.of_module(globals())
