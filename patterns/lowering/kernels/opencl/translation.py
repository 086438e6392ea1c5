"""Rewrites a lowered function so that each value of an illegal type becomes some legal values."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.dominance import sort_reverse_postorder
from vdialects.errors import UnsupportedError
from vdialects.upstream import create_op

from ....builder import OpBuilder

Parts = list[SSAValue]


def build_copy(
    op: Operation, operands: Sequence[SSAValue], types: Sequence[Attribute], build: OpBuilder
) -> Sequence[SSAValue]:
    """Build an op like `op`, with other operands and result types."""
    cls = getattr(op, "XDSL_CLASS", op.__class__)
    return build.insert(create_op(cls, operands, types, op.properties)).results


def create_lack_error(op: Operation, feature: object) -> UnsupportedError:
    return UnsupportedError.from_op(op, f"OpenCL kernels do not support {feature}")


class Translator(ABC):
    """Visits the ops of a function in dominance order, and replaces those that it must."""

    @abstractmethod
    def split_type(self, type: Attribute) -> list[Attribute]:
        """Return the types of the parts of a value of `type`, which is `[type]` if it is legal."""

    @abstractmethod
    def translate_op(self, op: Operation, operands: list[Parts], build: OpBuilder) -> Parts:
        """Build the parts of the result of `op`, from the parts of its operands."""

    def must_translate(self, op: Operation) -> bool:
        return any(self.split_type(x) != [x] for x in (*op.operand_types, *op.result_types))

    def _translate_branch(self, op: Operation, operands: list[Parts], build: OpBuilder) -> None:
        def join(groups: list[Parts]) -> Parts:
            return [part for parts in groups for part in parts]

        if isinstance(op, llvm.CondBrOp):
            end = 1 + len(op.then_arguments)
            edges = op.then_block, join(operands[1:end]), op.else_block, join(operands[end:])
            build.insert(llvm.CondBrOp(op.cond, *edges))
        else:
            build.insert(llvm.BrOp(op.successors[0], *join(operands)))

    def translate_function(self, function: llvm.FuncOp) -> None:
        """Translate `function`, whose signature is legal, and whose blocks are all reachable."""
        blocks = sort_reverse_postorder(function.body.blocks[0])
        parts: dict[SSAValue, Parts] = {}
        old_arguments: list[BlockArgument] = []
        for block in blocks[1:]:
            for old in block.args:
                if (types := self.split_type(old.type)) != [old.type]:
                    parts[old] = [block.insert_arg(type, old.index) for type in types]
                    old_arguments.append(old)
        old_ops: list[Operation] = []
        for op in [op for block in blocks for op in block.ops]:
            operands = [parts.get(operand, [operand]) for operand in op.operands]
            if not self.must_translate(op):
                continue
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            old_ops.append(op)
            if op.successors:
                self._translate_branch(op, operands, build)
                continue
            results = self.translate_op(op, operands, build)
            for result in op.results:
                if self.split_type(result.type) == [result.type]:
                    result.replace_all_uses_with(results[0])
                else:
                    parts[result] = results
        for op in reversed(old_ops):
            Rewriter.erase_op(op)
        for argument in old_arguments:
            argument.block.erase_arg(argument)
