"""Raises calls to the device libraries to `amdgpu_lib` ops.

llvm.call @_Z3sinf(%x)  ->  amdgpu_lib.sin %x
"""

import re
from collections.abc import Sequence

from xdsl.dialects import func, llvm, vector
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, i32
from xdsl.dialects.utils import FastMathAttrBase
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib import (
    FUNCTION_OPS,
    ReadPipeOp,
    WavefrontSizeOp,
    WritePipeOp,
    find_type_error,
)
from vdialects.amdgpu_lib.mangling import collect_symbol_names, find_function_by_symbol
from vdialects.upstream.types import match_vector, replace_element_type

from ..builder import OpBuilder
from ..engine import Op, RuleSet, Term, Variable, get_fast_math_flags, rule, satisfies
from ..engine.flags import make_flag_properties
from ..llvm_builder.attributes import has_attribute
from ..symbols import (
    collect_referenced_names,
    find_enclosing_function,
    find_symbol,
    get_callee_name,
    get_symbol_name,
    has_body,
    is_declaration,
)
from .definitions import is_inside_library
from .terms import arguments

CALL_PROPERTY_NAMES = ("callee", "CConv", "fastmathFlags", "op_bundle_sizes", "operandSegmentSizes")
_PIPE_NAME_PATTERN = re.compile(r"__(?:read|write)_pipe_([24])")
_WAVEFRONT_SIZE_INTRINSIC = "llvm.amdgcn.wavefrontsize"
# In OpenCL, the last operand of these may be a scalar that is broadcast to every lane.
_BROADCASTING_FUNCTIONS = ("fmax", "fmin", "ldexp")


def is_library_declaration(op: Operation) -> bool:
    return is_declaration(op) and find_function_by_symbol(get_symbol_name(op) or "") is not None


def erase_unused_declarations(module: ModuleOp) -> None:
    referenced = collect_referenced_names(module)
    for declaration in list(filter(is_library_declaration, module.ops)):
        if get_symbol_name(declaration) not in referenced:
            module.body.block.erase_op(declaration)


def _is_builtin(call: Operation, *, allow_definition: bool) -> bool:
    """Return whether `call` may be assumed to have the semantics of its library name."""
    callee, caller = find_symbol(get_callee_name(call), call), find_enclosing_function(call)
    if callee is None or (has_body(callee) and not allow_definition) or is_inside_library(call):
        return False
    # A call with relaxed flags has given up the exact rounding and exceptions of `strictfp`.
    is_relaxed = {"afn", "nnan", "ninf"} <= _get_call_flags(call)
    attribute_names = ("no-builtins",) if is_relaxed else ("no-builtins", "strictfp")
    if caller is not None and any(has_attribute(caller, name) for name in attribute_names):
        return False
    return not has_attribute(call, "nobuiltin") and not has_attribute(callee, "nobuiltin")


def _get_call_flags(call: Operation) -> frozenset[str]:
    """Return the flags of `call`. `func.call` has no flags property, but may have an attribute."""
    attribute = call.attributes.get("fastmath")
    if isinstance(attribute, FastMathAttrBase):
        return frozenset(flag.value for flag in attribute.data)
    return get_fast_math_flags(call)


def raise_math_call(
    call: Operation, build: OpBuilder, *, allow_definition: bool
) -> Sequence[SSAValue] | None:
    """Build the op for a math function `call`, or return None if its name and types disagree."""
    symbol = get_callee_name(call)
    if (function := find_function_by_symbol(symbol)) is None or not call.operands:
        return None
    operands, pointer, address_space = list(call.operands), None, None
    if function.name == "sincos":
        pointer = operands.pop()
        if not isinstance(pointer.type, llvm.LLVMPointerType) or not operands:
            return None
        address_space = getattr(pointer.type.addr_space, "data", 0)
    argument_types = [operand.type for operand in operands]
    types = argument_types
    if function.name in _BROADCASTING_FUNCTIONS and match_vector(argument_types[-1]) is None:
        types = [*argument_types[:-1], replace_element_type(argument_types[0], argument_types[-1])]
    if find_type_error(function, types) or tuple(call.result_types) != (types[0],):
        return None
    if symbol not in collect_symbol_names(
        function, argument_types, address_space
    ) or not _is_builtin(call, allow_definition=allow_definition):
        return None
    if types != argument_types:
        operands[-1] = build(vector.BroadcastOp, operands[-1], type=types[-1])
    cls = FUNCTION_OPS[function.op_name]
    flags = make_flag_properties(cls, _get_call_flags(call))
    results = build.op(cls, operands, [types[0]] * len(function.results), **flags).results
    if pointer is not None:
        build.op(llvm.StoreOp, [results[1], pointer])
    return results[:1]


def _match_calls(*operands: object, **properties: object) -> list[Term]:
    """Return patterns for a call in either dialect, without operand bundles."""
    return [
        Op(func.CallOp)(*operands, **properties),
        Op(llvm.CallOp)([*operands], [], **properties),
    ]


def _get_name(callee: SymbolRefAttr | None) -> str:
    """Return the name in `callee`, or "" for an indirect call."""
    return "" if callee is None else callee.root_reference.data


def _is_math_function(callee: SymbolRefAttr | None) -> bool:
    return find_function_by_symbol(_get_name(callee)) is not None


def _is_pipe_function(callee: SymbolRefAttr | None, arguments: Sequence[SSAValue]) -> bool:
    """The name has the count of the arguments before the packet's size and alignment."""
    match = _PIPE_NAME_PATTERN.fullmatch(_get_name(callee))
    return match is not None and len(arguments) == int(match[1]) + 2


callee = Variable("callee")
_CALLS = _match_calls(*arguments, callee=callee)
_calls_math_function = satisfies("{} names a math function", _is_math_function, callee)


@rule(*_CALLS, when=_calls_math_function)
def raise_declared_function(root: Operation, build: OpBuilder):
    """The device library defines the function with OpenCL's semantics."""
    return raise_math_call(root, build, allow_definition=False)


@rule(*_CALLS, when=_calls_math_function)
def raise_linked_function(root: Operation, build: OpBuilder):
    """A definition under a name that OpenCL reserves is the library's."""
    return raise_math_call(root, build, allow_definition=True)


@rule(
    *_CALLS, when=satisfies("{}(*{}) reads or writes a pipe", _is_pipe_function, callee, arguments)
)
def raise_pipe(arguments: Sequence[SSAValue], root: Operation, build: OpBuilder):
    """The op keeps the call's attributes until it is lowered to a call again."""
    if tuple(root.result_types) != (i32,) or not _is_builtin(root, allow_definition=False):
        return None
    cls = ReadPipeOp if get_callee_name(root).startswith("__read") else WritePipeOp
    pipe = build.op(cls, arguments, [i32])
    extra_properties = {
        name: value for name, value in root.properties.items() if name not in CALL_PROPERTY_NAMES
    }
    pipe.attributes.update(root.attributes | extra_properties)
    return pipe.results


@rule(
    *_match_calls(callee=SymbolRefAttr(_WAVEFRONT_SIZE_INTRINSIC), type=i32),
    Op(llvm.CallIntrinsicOp)([], [], intrin=_WAVEFRONT_SIZE_INTRINSIC, type=i32),
)
def raise_wavefront_size(root: Operation):
    """The op has the same semantics as the intrinsic."""
    return Op(WavefrontSizeOp)() if len(root.results) == 1 else None


RULES = RuleSet.of_module(globals())
