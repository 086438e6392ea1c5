"""Lowers the `amdgpu_lib` function table for AMD GPUs, to intrinsics or device library calls."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntAttr, bf16, f32, f64, i32
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.amdgpu_lib.functions import FUNCTION_TABLE, MATH, NATIVE, STANDARD, LibraryFunction
from vdialects.amdgpu_lib.mangling import OPENCL_WIDTHS, PRIVATE_ADDRESS_SPACE, mangle_function_name
from vdialects.errors import UnsupportedError
from vdialects.upstream.llvm.ops import AddrSpaceCastOp
from vdialects.upstream.types import get_element_bit_width, get_lane_count

from ...amdgpu_lib.calls import build_library_call, get_or_declare_function
from ...amdgpu_lib.definitions import find_library_definition
from ...amdgpu_lib.powers import can_flush_subnormals
from ...builder import OpBuilder
from ...llvm_builder.lanes import Lanes, map_lanes
from ...llvm_builder.ops import build_constant
from ...llvm_builder.types import POINTER
from ...machine import Machine
from ...symbols import find_enclosing_function
from .cpu import INTRINSICS

_INTRINSICS = INTRINSICS | {"mad": "fmuladd", "fmax": "maxnum", "fmin": "minnum"}
# The back end expands these for f16 and f32, but not for f64.
_EXPANDED_FUNCTIONS = ("exp", "exp2", "log", "log2", "log10")
_APPROXIMATION_FLAGS = frozenset(("afn", "arcp", "contract"))
_F32_MIN_NORMAL = 2.0**-126
_PRIVATE_POINTER = llvm.LLVMPointerType(IntAttr(PRIVATE_ADDRESS_SPACE))


def _build_native_function(name: str, x: Lanes, *rest: Lanes) -> Lanes:
    """Build `native_<name>` with `afn`, under which the back end emits one instruction per op."""
    approximate = replace(x, flags=_APPROXIMATION_FLAGS)
    match name:
        case "recip":
            return 1.0 / approximate
        case "divide":
            return approximate * (1.0 / approximate.with_value(rest[0].value))
        case "rsqrt":
            return 1.0 / approximate.call_intrinsic("sqrt")
        case "tan":
            return approximate.call_intrinsic("sin") / approximate.call_intrinsic("cos")
        case "powr":
            return (approximate.call_intrinsic("log2") * rest[0]).call_intrinsic("exp2")
        case _:
            return replace(x, flags=x.flags | {"afn"}).call_intrinsic(name)


def _build_rsqrt_instruction(x: Lanes) -> Lanes:
    def call_on_lane(values: list[SSAValue]) -> list[SSAValue]:
        return [Lanes(values[0], x.build).call_intrinsic("amdgcn.rsq").value]

    return map_lanes([x], call_on_lane)[0]


def _build_rsqrt(x: Lanes, user: Operation) -> Lanes:
    """Build `rsqrt` of f16 or f32. The instruction is within 1 ULP, but flushes f32 subnormals."""
    if x.element_type != f32 or can_flush_subnormals(user):
        return _build_rsqrt_instruction(x)
    x = Lanes(x.value, x.build)
    is_tiny = x.compare_with("olt", _F32_MIN_NORMAL)
    root = _build_rsqrt_instruction(x.replace_where(is_tiny, x * 2.0**24))
    return root.replace_where(is_tiny, root * 2.0**12)


def _expand_function(
    function: LibraryFunction, user: Operation, x: Lanes, *rest: Lanes
) -> Lanes | None:
    """Build `function` from arithmetic and intrinsics, or return None if it needs the library."""
    name = function.name
    if function.form == NATIVE:
        return _build_native_function(name, x, *rest)
    if function.form != STANDARD:
        return None
    if name in ("recip", "divide"):
        return x / rest[0] if rest else 1.0 / x
    if name == "rsqrt" and x.element_type != f64:
        return _build_rsqrt(x, user)
    if name in _INTRINSICS or (name in _EXPANDED_FUNCTIONS and x.flags and x.element_type != f64):
        return x.call_intrinsic(_INTRINSICS.get(name, name), *rest)
    return None


def _allocate_stack_slot(type: Attribute, user: Operation) -> SSAValue:
    """Allocate `type` in the entry block, so that loops reuse the slot and LLVM promotes it."""
    function = find_enclosing_function(user)
    if function is None:
        raise UnsupportedError.from_op(user, "must be inside a function")
    build = OpBuilder.at(InsertPoint.at_start(function.regions[0].blocks[0]), user.location)
    pointer = _PRIVATE_POINTER if Machine.from_op(user).is_amdgpu else POINTER
    return build(llvm.AllocaOp, build_constant(1, build, i32), type=pointer, elem_type=type)


def _build_call(
    callee: llvm.FuncOp, values: list[SSAValue], x: Lanes, user: Operation
) -> list[SSAValue]:
    """Call `callee` and return its results, loading the cosine that `sincos` stores to memory."""
    *_, last = inputs = callee.function_type.inputs.data
    if len(inputs) == len(values):
        return [build_library_call(callee, values, x.build, x.flags)]
    type = values[0].type
    slot = _allocate_stack_slot(type, user)
    pointer = slot if slot.type == last else x.build(AddrSpaceCastOp, slot, type=last)
    sine = build_library_call(callee, [*values, pointer], x.build, x.flags)
    return [sine, x.build(llvm.LoadOp, slot, type=type)]


def call_linked_definition(
    function: LibraryFunction, operands: Sequence[Lanes], user: Operation
) -> list[Lanes] | None:
    """Call the module's vector or scalar definition of `function`, or return None without one."""
    x = operands[0]
    if isinstance(vector_callee := find_library_definition(function, x.type, user), llvm.FuncOp):
        return [
            x.with_value(r)
            for r in _build_call(vector_callee, [o.value for o in operands], x, user)
        ]
    if isinstance(
        scalar_callee := find_library_definition(function, x.element_type, user), llvm.FuncOp
    ):
        return map_lanes(operands, lambda values: _build_call(scalar_callee, values, x, user))
    return None


def _call_device_library(
    function: LibraryFunction, operands: Sequence[Lanes], user: Operation
) -> list[Lanes]:
    x = operands[0]

    def call_on_values(values: list[SSAValue]) -> list[SSAValue]:
        types = [value.type for value in values]
        is_pure = len(function.results) == 1
        name = mangle_function_name(function, types, None if is_pure else PRIVATE_ADDRESS_SPACE)
        inputs = types if is_pure else [*types, _PRIVATE_POINTER]
        return _build_call(
            get_or_declare_function(name, inputs, types[0], user, is_pure=is_pure), values, x, user
        )

    if get_lane_count(x.type) not in OPENCL_WIDTHS:
        return map_lanes(operands, call_on_values)
    return [
        x.with_value(result) for result in call_on_values([operand.value for operand in operands])
    ]


def lower_math_function(
    function: LibraryFunction, operands: Sequence[Lanes], user: Operation
) -> list[Lanes]:
    element = operands[0].element_type
    if function.form == MATH:
        function = FUNCTION_TABLE[STANDARD, function.name]
        if function.operands == "fi" and get_element_bit_width(operands[1].type) > 32:
            raise UnsupportedError.from_op(
                user, f"the library takes an i32, got {operands[1].type}"
            )
        operand_types = {"i": i32, "f": f32 if element == bf16 else element}
        operands = [
            o.convert_to(operand_types[k]) for k, o in zip(function.operands, operands, strict=True)
        ]
    if (result := _expand_function(function, user, *operands)) is not None:
        return [result.convert_to(element)]
    results = call_linked_definition(function, operands, user) or _call_device_library(
        function, operands, user
    )
    return [result.convert_to(element) for result in results]
