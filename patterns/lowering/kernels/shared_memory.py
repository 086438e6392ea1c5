"""Places the buffers of kernels in the address spaces of a device.

A memref's descriptor holds generic pointers, so each address is cast once, where it is taken.
"""

from collections.abc import Collection
from math import prod

from xdsl.dialects import arith, func, llvm, memref
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    IntegerAttr,
    MemRefType,
    ModuleOp,
    UnitAttr,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.attributes import WORKGROUP, is_workgroup_type
from vdialects.upstream.gpu.ops import DynamicSharedMemoryOp
from vdialects.upstream.llvm.ops import AddrSpaceCastOp
from vdialects.upstream.types import get_memref_type

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...llvm_builder.descriptor import get_element_byte_count
from ...llvm_builder.ops import build_constant
from ...llvm_builder.types import POINTER
from ...outlining import generate_function_names
from ...symbols import collect_referenced_names, find_symbol, get_enclosing_module
from .backends import GLOBAL_SPACE, SHARED_SPACE, Backend, create_pointer_type
from .signatures import build_array

DYNAMIC_MEMORY = "dynamic_shared_memory"
VECTOR_ALIGNMENT = 16
"""The bytes of the widest access."""
_ADDRESS_OPERANDS = {
    **dict.fromkeys(("llvm.getelementptr", "llvm.load", "llvm.atomicrmw", "llvm.cmpxchg"), 0),
    "llvm.store": 1,
}


def build_shared_array(type: MemRefType, user: Operation, build: OpBuilder) -> SSAValue:
    """Return a new array in shared memory, which is a global of the module of `user`."""
    module = get_enclosing_module(user)
    name = next(generate_function_names(module, "shared"))
    if not is_workgroup_type(type):
        type = MemRefType(type.element_type, type.shape, type.layout, WORKGROUP)
    OpBuilder.at(InsertPoint.at_end(module.body.block), user.location).op(
        memref.GlobalOp,
        sym_name=name,
        sym_visibility="private",
        type=type,
        initial_value=UnitAttr(),
    )
    return build.insert(memref.GetGlobalOp(name, type)).results[0]


def lower_dynamic_memory(kernel: func.FuncOp) -> bool:
    """Lower the `gpu.dynamic_shared_memory` ops of `kernel`, and return whether it has any.

    Their size becomes the last parameter, and their address that of an external global.
    """
    if not (ops := [op for op in kernel.walk() if isinstance(op, DynamicSharedMemoryOp)]):
        return False
    entry = kernel.body.blocks[0]
    size = entry.insert_arg(i32, len(entry.args))
    kernel.function_type = FunctionType.from_lists(entry.arg_types, [])
    kernel.arg_attrs = ArrayAttr([*(kernel.arg_attrs or ()), DictionaryAttr({})])
    if find_symbol(DYNAMIC_MEMORY, kernel) is None:
        type = llvm.LLVMArrayType(0, i8)
        get_enclosing_module(kernel).body.block.add_op(
            llvm.GlobalOp(
                type, DYNAMIC_MEMORY, "external", SHARED_SPACE, alignment=VECTOR_ALIGNMENT
            )
        )
    for op in ops:
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        address = build.insert(llvm.AddressOfOp(DYNAMIC_MEMORY, create_pointer_type(SHARED_SPACE)))
        fields = [build_constant(0, build), build(arith.ExtUIOp, size, type=i64)]
        array = build_array(get_memref_type(op.result), address.results[0], fields, build)
        Rewriter.replace_op(op, (), [array])
    return True


def collect_shared_arrays(module: ModuleOp) -> dict[str, int]:
    """Return the size in bytes of each global in shared memory, before lowering."""
    return {
        op.sym_name.data: prod(op.type.get_shape()) * get_element_byte_count(op.type)
        for op in module.ops
        if isinstance(op, memref.GlobalOp) and is_workgroup_type(op.type)
    }


def check_shared_size(kernel: Operation, sizes: dict[str, int], backend: Backend) -> None:
    names = collect_referenced_names(kernel) & sizes.keys()
    total = sum(-(-sizes[name] // VECTOR_ALIGNMENT) * VECTOR_ALIGNMENT for name in names)
    if (limit := backend.MAX_SHARED_BYTES) is not None and total > limit:
        message = f"uses {total} bytes of shared memory, but a block has at most {limit}"
        raise UnsupportedError.from_op(kernel, message)


def reject_allocations(module: ModuleOp) -> None:
    """Raise an error for an array that is neither in a register nor on a thread's stack."""
    for op in module.walk():
        if isinstance(op, memref.AllocOp | memref.AllocaOp):
            type = get_memref_type(op.memref)
            if is_workgroup_type(type):
                hint = "declare it as a workgroup(...) attribution of the launch or the kernel"
                raise UnsupportedError.from_op(op, f"cannot allocate shared memory; {hint}")
            if isinstance(op, memref.AllocOp) or not type.has_static_shape():
                hint = "use a memref.alloca of a static shape, or allocate it before the launch"
                raise UnsupportedError.from_op(op, f"a kernel has no heap; {hint}")


def _cast_to_generic(op: Operation, type: Attribute) -> None:
    """Give the generic pointer that `op` returns the `type`, and cast it back for its users."""
    if op.results[0].type == POINTER != type:
        uses = list(op.results[0].uses)
        pointer = Rewriter.replace_value_with_new_type(op.results[0], type)
        build = OpBuilder.at(InsertPoint.after(op), op.location)
        generic = build(AddrSpaceCastOp, pointer, type=POINTER)
        for use in uses:
            use.operation.operands[use.index] = generic


def _sink_cast(cast: Operation) -> None:
    """Make accesses use the operand of `cast`, whose result hides the array's alignment."""
    source, generic = cast.operands[0], cast.results[0]
    for use in list(generic.uses) if generic.type == POINTER else ():
        op = use.operation
        if _ADDRESS_OPERANDS.get(op.name) != use.index:
            continue
        if op.name != llvm.GEPOp.name:
            op.operands[use.index] = source
        elif op.results[0].type == POINTER:
            op.operands[use.index] = source
            _cast_to_generic(op, source.type)
            assert op.next_op is not None
            _sink_cast(op.next_op)
    if not generic.uses:
        Rewriter.erase_op(cast)


def assign_address_spaces(module: ModuleOp, shared: Collection[str], backend: Backend) -> None:
    """Move the lowered globals and allocas out of the generic address space."""
    types: dict[str, Attribute] = {}
    for op in (op for op in module.ops if isinstance(op, llvm.GlobalOp)):
        space = op.addr_space.value.data
        if op.sym_name.data in shared:
            space, op.value, op.linkage = SHARED_SPACE, None, llvm.LinkageAttr("internal")
            op.properties.pop("constant", None)
            op.alignment = IntegerAttr(max(read_attribute(op.alignment), VECTOR_ALIGNMENT), i64)
            for block in list(op.body.blocks):
                op.body.erase_block(block, safe_erase=False)
        elif not space and op.value is None and not op.body.blocks:
            raise UnsupportedError.from_op(op, "a device cannot link an external global")
        elif not space:
            space = GLOBAL_SPACE if op.constant is None else backend.CONSTANT_SPACE
            op.linkage = llvm.LinkageAttr("internal")
        op.addr_space, types[op.sym_name.data] = IntegerAttr(space, i32), create_pointer_type(space)
    for op in list(module.walk()):
        if isinstance(op, llvm.AddressOfOp):
            _cast_to_generic(op, types.get(op.global_name.string_value(), POINTER))
        elif isinstance(op, llvm.AllocaOp):
            _cast_to_generic(op, create_pointer_type(backend.PRIVATE_SPACE))
    for op in [op for op in module.walk() if isinstance(op, AddrSpaceCastOp)]:
        _sink_cast(op)
