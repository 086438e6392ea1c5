"""Replaces what LLVM's SPIR-V back end rejects or miscompiles, and lists what a device needs."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    ModuleOp,
    TensorType,
    bf16,
    f16,
    f32,
    f64,
    i8,
    i16,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import (
    get_allocation_size,
    get_element_bit_width,
    get_element_type,
    match_vector,
)

from ....attributes import read_attribute
from ....builder import OpBuilder
from ....llvm_builder.expansions import build_float_class_test
from ....llvm_builder.ops import build_constant, get_fast_math_attribute
from ....runtime.library import call_runtime
from ....symbols import get_callee_name
from ....values import get_constant_integer
from ..backends import SHARED_SPACE, create_pointer_type
from ..failures import append_parameter
from ..inlining import link_and_inline
from ..shared_memory import DYNAMIC_MEMORY
from .address_spaces import infer_address_spaces
from .helpers import SOURCES
from .promotion import Promoter
from .scalar_ops import build_binary
from .scalarization import Scalarizer
from .translation import build_copy, create_lack_error

_IDENTITIES = ("llvm.arithmetic.fence", "llvm.expect")
_HINTS = ("llvm.prefetch", "llvm.assume")
_MOVES = {f"llvm.{name}" for name in "bitcast br cond_br load mlir.constant select store".split()}
_INTEGER_CASTS = ("llvm.trunc", "llvm.zext", "llvm.sext")
_ATOMIC_OPS = ("llvm.atomicrmw", "llvm.cmpxchg")


def _compute_f16_in_f32(op: Operation, build: OpBuilder) -> SSAValue:
    """Rounding twice gives the same result, because f32 has over twice the precision of f16."""
    operands = [
        call_runtime("__extendhfsf2", [x], f32, build)[0] if x.type == f16 else x
        for x in op.operands
    ]
    type = op.results[0].type
    if op.name == "llvm.fptrunc" or (op.name == "llvm.fpext" and type == f32):
        (result,) = operands
    else:
        (result,) = build_copy(op, operands, [f32 if type == f16 else type], build)
    name = "__truncsfhf2" if result.type == f32 else "__truncdfhf2"
    return call_runtime(name, [result], f16, build)[0] if type == f16 else result


def _expand_scalar_op(op: Operation, build: OpBuilder) -> Sequence[SSAValue] | None:
    """Return the values that replace the results of `op`, or None to keep it."""
    if (callee := get_callee_name(op)) in _IDENTITIES or callee in _HINTS:
        return op.operands[: len(op.results)]
    if callee in ("llvm.memset", "llvm.memmove"):
        return call_runtime(callee.replace("llvm", "vd"), op.operands[:3], None, build)
    if callee == "llvm.is.fpclass":
        mask = get_constant_integer(op.operands[1]) or 0
        return [build_float_class_test(op.operands[0], mask, build)]
    if isinstance(op, llvm.AllocaOp):
        array = llvm.LLVMArrayType(max(get_constant_integer(op.size) or 0, 1), op.elem_type)
        one, type = build_constant(1, build), op.res.type
        return [build(llvm.AllocaOp, one, type=type, elem_type=array, alignment=op.alignment)]
    if isinstance(op, llvm.LoadOp) and read_attribute(op.properties.get("ordering")):
        return [build(llvm.LoadOp, op.ptr, type=op.results[0].type)]  # A retry loop follows it.
    if op.name in _ATOMIC_OPS and get_element_bit_width(type := op.operands[1].type) < 32:
        raise create_lack_error(op, f"an atomic update of {get_element_bit_width(type)} bits")
    is_move = op.name in _MOVES or isinstance(op, llvm.CallOp)
    if f16 in (*op.operand_types, *op.result_types) and not is_move:
        return [_compute_f16_in_f32(op, build)]
    return None


def _separate_casts(kernel: llvm.FuncOp) -> None:
    """Put an `or` with zero between two integer casts, which LLVM 22 merges with a wrong type."""
    for op in [op for op in kernel.walk() if op.name in _INTEGER_CASTS]:
        source = op.operands[0].owner
        if isinstance(source, Operation) and source.name in (*_INTEGER_CASTS, "llvm.mlir.constant"):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            op.operands[0] = build_binary(llvm.OrOp, op.operands[0], 0, build)


def _drop_fast_math_flags(kernel: llvm.FuncOp) -> None:
    """LLVM writes `reassoc` as SPIR-V's `Fast`, which also ignores NaN, infinities and -0."""
    for op in (op for op in kernel.walk() if "fastmathFlags" in op.properties):
        op.properties["fastmathFlags"] = get_fast_math_attribute(frozenset[str]())


def _convert_memory_type(type: Attribute) -> Attribute:
    """Return a type of the size of `type` that consists of legal scalars."""
    if isinstance(type, llvm.LLVMArrayType):
        return llvm.LLVMArrayType(max(type.size.data, 1), _convert_memory_type(type.type))
    if match_vector(type) is not None:
        element = _convert_memory_type(get_element_type(type))
        size = max(get_allocation_size(type) // get_allocation_size(element), 1)
        return llvm.LLVMArrayType(size, element if get_element_bit_width(element) >= 8 else i8)
    return i16 if type in (f16, bf16) else type


def _convert_memory_types(module: ModuleOp) -> None:
    for op in module.walk():
        for name in op.properties.keys() & {"elem_type", "global_type"}:
            op.properties[name] = _convert_memory_type(op.properties[name])
        value: Any = op.properties.get("value") if isinstance(op, llvm.GlobalOp) else None
        if isinstance(value, DenseIntOrFPElementsAttr) and value.get_element_type() in (f16, bf16):
            type = TensorType(i16, value.get_shape())
            op.properties["value"] = DenseIntOrFPElementsAttr(type, value.data)


def _pass_dynamic_memory(kernel: llvm.FuncOp) -> None:
    """Make the address of the dynamic shared memory the last parameter."""
    addresses = (op for op in kernel.walk() if isinstance(op, llvm.AddressOfOp))
    if users := [op for op in addresses if op.global_name.string_value() == DYNAMIC_MEMORY]:
        parameter = append_parameter(kernel, create_pointer_type(SHARED_SPACE))
        for op in users:
            Rewriter.replace_op(op, (), [parameter])


def _list_requirements(op: Operation) -> Iterator[str]:
    types = {*op.operand_types, *op.result_types}
    if f64 in types:
        yield "fp64"
    if f32 in types and op.name not in _MOVES:
        yield "fp32_denormals"
    if f32 in types and (get_callee_name(op) or op.name) in ("llvm.fdiv", "llvm.sqrt"):
        yield "fp32_divide_sqrt"
    if op.name in _ATOMIC_OPS and i64 in types:
        yield "int64_atomics"


def legalize_kernels(module: ModuleOp, kernels: Sequence[llvm.FuncOp]) -> set[str]:
    """Legalise the `kernels`, which call no functions. Return the features that they require."""
    for kernel in kernels:
        Scalarizer().translate_function(kernel)
        for op in list(kernel.body.walk()):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            if (results := _expand_scalar_op(op, build)) is not None:
                Rewriter.replace_op(op, (), results)
    link_and_inline(module, kernels, SOURCES)
    for kernel in kernels:
        Promoter().translate_function(kernel)
        _separate_casts(kernel)
        _drop_fast_math_flags(kernel)
        _pass_dynamic_memory(kernel)
        infer_address_spaces(kernel)
    _convert_memory_types(module)
    ops = (op for kernel in kernels for op in kernel.walk())
    return {requirement for op in ops for requirement in _list_requirements(op)}
