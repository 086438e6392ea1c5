"""Moves the region of an op into a function of its own."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from .aliases import VIEW_OPS
from .builder import move_region
from .symbols import get_symbol_name


def generate_function_names(module: ModuleOp, prefix: str) -> Iterator[str]:
    used_names = {get_symbol_name(op) for op in module.ops}
    return (name for number in count() if (name := f"{prefix}{number}") not in used_names)


def is_rebuildable_view(op: Operation) -> bool:
    """A view is rebuilt in the callee, so that all views of one array derive from one argument."""
    return op.name in VIEW_OPS - {"memref.reshape"} or op.name == "memref.distinct_objects"


def outline_region(
    op: Operation,
    name: str,
    results: Sequence[SSAValue] = (),
    can_clone: Callable[[Operation], bool] = lambda _: False,
) -> func.FuncOp:
    """Replace `op` with a call, and return the callee, which returns `results`.

    The single block of `op` has no terminator, and an argument for each operand. The values that it
    captures become further arguments, but for constants and the ops that `can_clone` accepts.
    """
    block = op.regions[0].block
    block.add_op(func.ReturnOp(*results))
    captures: list[SSAValue] = []
    users = list(block.walk())
    while users:
        inputs = (x for user in users for x in user.operands if not op.is_ancestor(x.owner))
        inputs, users = dict.fromkeys(inputs), list[Operation]()
        for value in inputs:
            owner = value.owner
            if value in captures:
                replacement = block.args[len(op.operands) + captures.index(value)]
            elif isinstance(owner, arith.ConstantOp) or (
                isinstance(owner, Operation) and can_clone(owner)
            ):
                Rewriter.insert_op(copy := owner.clone(), InsertPoint.at_start(block))
                replacement = copy.results[owner.results.index(value)]
                users.append(copy)
            else:
                captures.append(value)
                replacement = block.insert_arg(value.type, len(block.args))
                replacement.name_hint = value.name_hint
            value.replace_uses_with_if(replacement, lambda use: block.is_ancestor(use.operation))
    signature = block.arg_types, op.result_types
    function = func.FuncOp(name, signature, move_region(op.regions[0]), "private")
    call = func.CallOp(name, [*op.operands, *captures], op.result_types)
    function.location = call.location = op.location
    Rewriter.replace_op(op, call)
    return function
