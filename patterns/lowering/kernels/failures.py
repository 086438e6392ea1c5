"""Reports a kernel's failed checks through a status word, and ends the thread.

vd.require(condition, message)   ==>   if not condition:
                                           compare_and_swap(status, 0, number_of_message)
                                           return
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, i1, i32
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.llvm.memory import AtomicCmpXchgOp

from ...builder import OpBuilder
from ...llvm_builder.ops import build_constant
from ...runtime.library import REQUIRE
from ...symbols import get_callee_name
from ..control_flow import split_block_at
from .backends import GLOBAL_SPACE, create_pointer_type

_MONOTONIC = 2


def append_parameter(kernel: llvm.FuncOp, type: Attribute) -> SSAValue:
    entry = kernel.body.blocks[0]
    parameter = entry.insert_arg(type, len(entry.args))
    kernel.function_type = llvm.LLVMFunctionType(entry.arg_types)
    kernel.arg_attrs = ArrayAttr([*(kernel.arg_attrs or ()), DictionaryAttr({})])
    return parameter


class FailureTable:
    """Numbers the error messages of the kernels of `module`, from 1."""

    def __init__(self, module: ModuleOp) -> None:
        self.numbers: dict[str, int] = {}
        self._texts = {
            op.sym_name.data: op.value.data.removesuffix("\0")
            for op in module.ops
            if isinstance(op, llvm.GlobalOp) and isinstance(op.value, StringAttr)
        }

    def _take_message(self, call: Operation) -> int:
        """Erase the check `call` and the address of its message. Return the message's number."""
        address = call.operands[1].owner
        assert isinstance(address, llvm.AddressOfOp)
        text = self._texts[address.global_name.string_value()]
        Rewriter.erase_op(call)
        Rewriter.erase_op(address)
        return self.numbers.setdefault(text, len(self.numbers) + 1)

    def lower_checks(self, kernel: llvm.FuncOp) -> list[Block]:
        """Lower the checks of `kernel`, and return the blocks in which a thread reports a failure.

        A kernel that has any gets the status word as a further parameter.
        """
        calls = [op for op in kernel.walk() if get_callee_name(op) == REQUIRE]
        status = append_parameter(kernel, create_pointer_type(GLOBAL_SPACE)) if calls else None
        blocks: list[Block] = []
        for call in reversed(calls):
            assert status is not None
            condition, (before, after) = call.operands[0], split_block_at(call)
            kernel.body.add_block(failure := Block())
            build = OpBuilder.at(InsertPoint.at_end(failure), call.location)
            build.into(before).insert(llvm.CondBrOp(condition, after, [], failure, []))
            build(
                AtomicCmpXchgOp,
                status,
                build_constant(0, build, i32),
                build_constant(self._take_message(call), build, i32),
                type=llvm.LLVMStructType.from_type_list([i32, i1]),
                success_ordering=_MONOTONIC,
                failure_ordering=_MONOTONIC,
            )
            build.op(llvm.ReturnOp)
            blocks.append(failure)
        return blocks
