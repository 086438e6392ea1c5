"""Cuts instances out of a user's IR."""

from collections.abc import Callable, Container, Iterator

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ....patterns.analysis.slices import collect_backward_slice
from .generator import Instance


def extract_instances(
    module: ModuleOp, root_names: Container[str], has_semantics: Callable[[str], bool]
) -> Iterator[Instance]:
    """Yield an instance for each op with one of `root_names`, with the ops that it depends on.

    The results of an op without semantics, such as a load, become arguments.
    """
    for root in (op for op in module.walk() if op.name in root_names and op.results):
        slice = collect_backward_slice(
            root.results, lambda op, root=root: op is root or has_semantics(op.name)
        )
        block = Block(arg_types=[leaf.type for leaf in slice.leaves])
        copies = dict[SSAValue, SSAValue](zip(slice.leaves, block.args, strict=True))
        for leaf, argument in zip(slice.leaves, block.args, strict=True):
            argument.name_hint = f"{leaf.name_hint or 'v'}.{argument.index}.in"
        ops: list[Operation] = [op.clone(copies) for op in slice.ops]
        block.add_ops([*ops, func.ReturnOp(*ops[-1].results)])
        function = func.FuncOp("instance", (block.arg_types, root.result_types), Region(block))
        yield Instance(ModuleOp([function]), len(ops) - 1)
