"""The lists of functions that run when a program is loaded and unloaded."""

from xdsl.dialects.builtin import I32, ArrayAttr, IntegerAttr, SymbolRefAttr
from xdsl.ir import Attribute
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def

from ..refinement import require_true

_FORMAT = "`{0}` `=` ${0} `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"


class _FunctionListOp(IRDLOperation):
    priorities = prop_def(ArrayAttr[IntegerAttr[I32]])
    data = prop_def(ArrayAttr[Attribute])
    """A linker may drop a function together with its entry here. We always keep it."""

    def verify_functions(self, functions: ArrayAttr[SymbolRefAttr]) -> None:
        is_valid = len(functions) == len(self.priorities) == len(self.data)
        require_true(is_valid, "needs a priority and a data entry for each function")


@irdl_op_definition
class GlobalConstructorsOp(_FunctionListOp):
    name = "llvm.mlir.global_ctors"
    functions = prop_def(ArrayAttr[SymbolRefAttr], prop_name="ctors")
    assembly_format = _FORMAT.format("ctors")

    def verify_(self) -> None:
        self.verify_functions(self.functions)


@irdl_op_definition
class GlobalDestructorsOp(_FunctionListOp):
    name = "llvm.mlir.global_dtors"
    functions = prop_def(ArrayAttr[SymbolRefAttr], prop_name="dtors")
    assembly_format = _FORMAT.format("dtors")

    def verify_(self) -> None:
        self.verify_functions(self.functions)
