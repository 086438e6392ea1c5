"""Wraps each call of a public function in a session of the library.

                              func.func private @f.local(%A) { ... }
func.func @f(%A) { ... }      func.func @f(%A) {
                       ==>      open_session; add_argument(%A); map_arguments
                                call @f.local(<%A at its host address>)
                                close_session
                              }
"""

from collections.abc import Container, Sequence

from xdsl.dialects import func, llvm
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Region, SSAValue

from vdialects.errors import format_location

from ..aliases import find_written_arrays
from ..llvm_builder.descriptor import Descriptor
from ..llvm_builder.symbols import SOURCE_NAME, get_source_name, rename_as_local
from ..llvm_builder.types import POINTER
from ..symbols import get_enclosing_module
from .calls import CallBuilder, CalledFunctions, SessionScope
from .library import operations, sessions
from .library.language import FIELD_INDICES
from .shared_arrays import select_arrays


def _map_arguments(call: func.CallOp, written: Container[int], calls: CallBuilder) -> None:
    """Track the array operands of `call`, and replace each with one that host code can use."""
    arrays = {
        call.operands.index(x): calls.build_descriptor(x) for x in select_arrays(call.operands)
    }
    views: list[SSAValue] = []
    for index, array in arrays.items():
        source = calls.build_view(array, is_written=index in written)
        views += calls.call_in_session(sessions.add_argument, source)
    calls.call_in_session(sessions.map_arguments)
    for (index, array), view in zip(arrays.items(), views, strict=True):
        record, fields = calls.build(llvm.IntToPtrOp, view, type=POINTER), array.fields
        address = calls.build_word_address(record, FIELD_INDICES["aligned"])
        fields[1] = calls.build(llvm.LoadOp, address, type=POINTER)
        call.operands[index] = Descriptor.from_fields(array.type, fields).build_memref(calls.build)


def _create_wrapper(body: func.FuncOp) -> func.FuncOp:
    """Create a function with the name and the type of `body`, and no ops yet."""
    region = Region(Block(arg_types=body.function_type.inputs.data))
    wrapper = func.FuncOp(body.sym_name.data, body.function_type, region, res_attrs=body.res_attrs)
    wrapper.location = body.location
    if SOURCE_NAME in body.attributes:
        wrapper.attributes[SOURCE_NAME] = body.attributes[SOURCE_NAME]
    return wrapper


def wrap_functions(
    functions: Sequence[func.FuncOp], called: CalledFunctions
) -> list[tuple[func.CallOp, SessionScope]]:
    """Make `functions` private, behind wrappers. Return the call in each wrapper, and its scope."""
    if not functions:
        return []
    module, wrappers = get_enclosing_module(functions[0]), list(map(_create_wrapper, functions))
    written = find_written_arrays(module, (x for function in functions for x in function.args))
    rename_as_local(functions)
    results: list[tuple[func.CallOp, SessionScope]] = []
    for body, wrapper in zip(functions, wrappers, strict=True):
        body.sym_visibility = StringAttr("private")
        call = func.CallOp(body.sym_name.data, wrapper.args, body.function_type.outputs.data)
        wrapper.body.block.add_ops([call, end := func.ReturnOp(*call.results)])
        call.location = end.location = body.location
        module.body.block.insert_op_after(wrapper, body)
        location = f"{format_location(body)}: @{get_source_name(body)}"
        scope = SessionScope(wrapper, called, sessions.open_session, location)
        _map_arguments(call, {x.index for x in body.args if x in written}, scope.at(call))
        for result in select_arrays(call.results):
            scope.at(end).call_on_array(operations.require_host_result, result)
        scope.at(end).call_in_session(sessions.close_session)
        results.append((call, scope))
    return results
