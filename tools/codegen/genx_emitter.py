"""Emits LLVM 14 IR with `llvm.genx.*` intrinsics, for Intel's vector compiler."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vdialects import genx
from vdialects.errors import UnsupportedError
from vdialects.upstream.llvm.intrinsics import IMMEDIATE_PROPERTIES
from vdialects.upstream.llvm.memory import ATOMIC_RMW_KINDS
from vdialects.upstream.llvm.syntax import get_annotations
from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

from ...patterns.attributes import read_attribute
from ...patterns.symbols import get_callee_name
from . import llvm14
from .emitter import Emitter
from .llvm_properties import Properties, format_module_flags, format_value_attributes
from .llvm_syntax import EmissionError, format_address_space, format_llvm_type, format_symbol

_MODULE_HEADER = """target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "spir64-unknown-unknown"
"""
_MASKED_ACCESSES = {
    "masked.load": (0, llvm14.RESULT),
    "masked.store": (1, 0),
    "masked.gather": (0, llvm14.RESULT),
    "masked.scatter": (1, 0),
    "masked.expandload": (0, llvm14.RESULT),
    "masked.compressstore": (1, 0),
}
"""The indices of the address and of the accessed vector among an intrinsic's types."""
_ALIGNED_ACCESSES = ("masked.load", "masked.store", "masked.gather", "masked.scatter")


def _format_typed_pointer(pointee: str, pointer: Attribute) -> str:
    """Return the type of a pointer to `pointee`, or of a vector of them if `pointer` is one."""
    text = f"{pointee}{format_address_space(get_element_type(pointer))}*"
    return text if match_vector(pointer) is None else f"<{get_lane_count(pointer)} x {text}>"


def _collect_pointees(op: Operation) -> dict[int, Attribute]:
    """Map the index of each parameter of a function or call to the pointee that it declares."""
    annotations: Any = op.get_attr_or_prop("arg_attrs")
    return {
        index: attributes[name]
        for index, attributes in enumerate(get_annotations(annotations, len(annotations or ())))
        for name in llvm14.POINTEE_ATTRIBUTES
        if name in attributes
    }


def _get_member_type(type: Attribute, index: int) -> Attribute:
    if isinstance(type, llvm.LLVMStructType):
        return type.types.data[index]
    return type.type if isinstance(type, llvm.LLVMArrayType) else get_element_type(type)


class GenXEmitter(Emitter):
    """Emits LLVM 14's typed pointers: each pointer is an `i8*`, and is cast at each access."""

    has_opaque_pointers = False
    poison = "undef"

    def __init__(self) -> None:
        super().__init__()
        self.declarations: dict[str, str] = {}
        self.pointee_types: dict[str, str] = {}
        self.pending_instructions: list[str] = []
        self.temporary_count = 0
        self.functions: dict[str, llvm.FuncOp] = {}
        self.parameter_pointees: dict[int, Attribute] = {}
        """For the function or call that is being emitted, the pointees that are not `i8`."""
        self.is_in_body = False
        self.op_emitters["llvm.module_flags"] = self.emit_module_flags

    def emit_module(self, module: ModuleOp) -> str:
        for op in module.ops:
            if isinstance(op, llvm.GlobalOp):
                self.pointee_types[op.sym_name.data] = self.format_type(op.global_type)
            elif isinstance(op, llvm.FuncOp):
                self.functions[op.sym_name.data] = op
                inputs = self.format_parameter_types(
                    op.function_type.inputs.data, _collect_pointees(op)
                )
                inputs += ["..."] * op.function_type.is_variadic
                self.pointee_types[op.sym_name.data] = (
                    f"{self.format_type(op.function_type.output)} ({', '.join(inputs)})"
                )
        body = super().emit_module(module)
        declarations = (
            t for name, t in self.declarations.items() if name not in self.pointee_types
        )
        return "\n".join([_MODULE_HEADER, body, *declarations, ""])

    def format_type(self, type: Attribute) -> str:
        return format_llvm_type(type, typed_pointers=True)

    def emit_module_flags(self, op: Operation, properties: Properties) -> str:
        llvm14.downgrade_module_flags(properties)
        return format_module_flags(properties)

    def emit_function(self, op: llvm.FuncOp, properties: Properties) -> str:
        llvm14.downgrade_attributes(properties)
        self.parameter_pointees = _collect_pointees(op)
        return super().emit_function(op, properties)

    def format_calling_convention(self, properties: Properties) -> str:
        convention = super().format_calling_convention(properties)
        if convention not in llvm14.CALLING_CONVENTIONS:
            raise EmissionError(f"genx-llvm cannot write the calling convention {convention}")
        return convention

    def format_function_convention(self, op: llvm.FuncOp, properties: Properties) -> str:
        convention = super().format_function_convention(op, properties)
        # MLIR does not import `dllexport`, which Intel's compiler needs on a kernel.
        is_public = op.linkage.linkage.data == "external" and bool(op.body.blocks)
        is_kernel = genx.KERNEL_ATTR in op.attributes or (is_public and convention == "spir_kernel")
        return "dllexport spir_kernel" if is_kernel else convention

    def list_target_attributes(self, op: llvm.FuncOp) -> list[str]:
        if op.sym_name.data.startswith("llvm."):
            return []
        is_kernel = genx.KERNEL_ATTR in op.attributes
        is_stack_call = genx.STACK_CALL_ATTR in op.attributes and not is_kernel
        return ['"VCFunction"', *['"VCStackCall"'] * is_stack_call]

    def format_parameter_types(
        self, types: Sequence[Attribute], pointees: Mapping[int, Attribute]
    ) -> list[str]:
        return [
            _format_typed_pointer(self.format_type(pointees[index]), type)
            if index in pointees
            else self.format_type(type)
            for index, type in enumerate(types)
        ]

    def format_parameters(
        self, types: Sequence[Attribute], values: Sequence[SSAValue], properties: Properties
    ) -> list[str]:
        """Also cast each pointer in `parameter_pointees`: before a call, or in the entry block."""
        attributes = format_value_attributes(properties, "arg_attrs", len(types), self.format_type)
        pointees, self.parameter_pointees = self.parameter_pointees, {}
        parameters: list[str] = []
        for index, type in enumerate(self.format_parameter_types(types, pointees)):
            words = ["nocapture" if w == "captures(none)" else w for w in attributes[index]]
            name = self.names[values[index]] if values else ""
            if values and index in pointees and self.is_in_body:
                name = self.insert_instruction(
                    f"bitcast {self.format_operand(values[index])} to {type}"
                )
            elif values and index in pointees:
                self.names[values[index]] = self.insert_instruction(
                    f"bitcast {type} {name} to {self.format_type(types[index])}"
                )
            parameters.append(" ".join(filter(None, [type, *words, name])))
        return parameters

    def emit_global(self, op: llvm.GlobalOp, properties: Properties) -> str:
        if any(member.name == llvm.GEPOp.name for member in op.body.walk()):
            raise EmissionError(f"genx-llvm cannot write {llvm.GEPOp.name} in an initialiser")
        return super().emit_global(op, properties)

    def emit_body(
        self, blocks: Sequence[Block], instructions: dict[Block, list[Operation]]
    ) -> Iterator[str]:
        self.is_in_body = True
        lines = super().emit_body(blocks, instructions)
        yield next(lines)  # The label of the entry block precedes the casts of the parameters.
        for line in lines:
            yield from self.pending_instructions
            self.pending_instructions.clear()
            yield line
        self.is_in_body = False

    def format_inline_constant(self, op: Operation) -> str | None:
        text = super().format_inline_constant(op)
        if isinstance(op, llvm.AddressOfOp):
            type = op.result.type
            pointer_type = _format_typed_pointer(
                self.pointee_types[op.global_name.root_reference.data], type
            )
            return f"bitcast ({pointer_type} {text} to {self.format_type(type)})"
        return text

    def list_flags(self, op: Operation, properties: Properties) -> list[str]:
        return llvm14.select_flags(op.name, super().list_flags(op, properties))

    def insert_instruction(self, instruction: str) -> str:
        """Insert `instruction` before the current one, and return the name of its result."""
        self.temporary_count += 1
        self.pending_instructions.append(f"  %p{self.temporary_count} = {instruction}")
        return f"%p{self.temporary_count}"

    def format_pointer_operand(self, pointer: SSAValue, pointee: Attribute) -> str:
        type = _format_typed_pointer(self.format_type(pointee), pointer.type)
        cast = self.insert_instruction(f"bitcast {self.format_operand(pointer)} to {type}")
        return f"{type} {cast}"

    def emit_alloca(self, op: llvm.AllocaOp, properties: Properties) -> str:
        allocation = self.insert_instruction(super().emit_alloca(op, properties))
        type = _format_typed_pointer(self.format_type(op.elem_type), op.res.type)
        return f"bitcast {type} {allocation} to {self.format_type(op.res.type)}"

    def emit_gep(self, op: Operation, properties: Properties) -> str:
        pointee, result = op.properties["elem_type"], op.results[0].type
        address = self.insert_instruction(super().emit_gep(op, properties))
        indices: Any = op.properties["rawConstantIndices"]
        for index in indices.get_values()[1:]:
            pointee = _get_member_type(pointee, index)
        return (
            f"bitcast {_format_typed_pointer(self.format_type(pointee), result)} {address} to "
            f"{self.format_type(result)}"
        )

    def emit_memory_access(self, op: Operation, properties: Properties) -> str:
        if (update := read_attribute(op.properties.get("bin_op"))) is not None:
            kind, type = ATOMIC_RMW_KINDS[update], op.results[0].type
            is_number = match_vector(type) is None and not isinstance(type, llvm.LLVMPointerType)
            if kind not in llvm14.ATOMIC_UPDATES or not is_number:
                raise EmissionError(f"LLVM 14 has no atomic {kind.lstrip('_')} of {type}")
        return super().emit_memory_access(op, properties)

    def emit_inline_assembly(self, op: llvm.InlineAsmOp, properties: Properties) -> str:
        self.parameter_pointees = _collect_pointees(op)
        return super().emit_inline_assembly(op, properties)

    def format_indirect_callee(self, op: llvm.CallOp, pointer: SSAValue) -> str:
        signature: Any = op.properties.get("var_callee_type")
        types = signature.inputs.data if signature else op.operand_types[1:]
        inputs = self.format_parameter_types(types, self.parameter_pointees)
        inputs += ["..."] if signature else []
        result = self.format_type(op.result_types[0]) if op.results else "void"
        type = _format_typed_pointer(f"{result} ({', '.join(inputs)})", pointer.type)
        return self.insert_instruction(f"bitcast {self.format_operand(pointer)} to {type}")

    def emit_call(self, op: llvm.CallOp, properties: Properties) -> str:
        llvm14.downgrade_attributes(properties)
        self.parameter_pointees = _collect_pointees(self.functions.get(get_callee_name(op), op))
        return super().emit_call(op, properties)

    def emit_intrinsic_call(self, op: llvm.CallIntrinsicOp, properties: Properties) -> str:
        properties.consume("intrin")
        if op.op_bundle_operands:
            raise UnsupportedError.from_op(op, "cannot carry operand bundles into LLVM IR")
        return self.emit_declared_call(op, op.intrin.data, properties)

    def emit_intrinsic_op(self, op: Operation, properties: Properties) -> str:
        return self.emit_declared_call(op, op.name.replace(".intr.", "."), properties)

    def emit_declared_call(self, op: Operation, name: str, properties: Properties) -> str:
        """Emit a call to the intrinsic `name`, with the type-mangled declaration LLVM 14 needs."""
        llvm14.downgrade_attributes(properties)
        is_intel = name.startswith(llvm14.INTEL_PREFIXES)
        if (base_name := "" if is_intel else llvm14.find_base_name(name)) is None:
            raise EmissionError(f"genx-llvm cannot write {name}, as LLVM 14 or GenX lacks it")
        types, pointees = [*op.operand_types, *op.result_types], dict[int, Attribute]()
        if base_name in _MASKED_ACCESSES:
            address_index, vector_index = _MASKED_ACCESSES[base_name]
            is_whole = base_name in ("masked.load", "masked.store")
            vector = types[vector_index]
            pointees[address_index] = vector if is_whole else get_element_type(vector)
        if not is_intel:
            suffixes = (
                llvm14.mangle_type(types[index], pointees.get(index))
                for index in llvm14.OVERLOADS[base_name]
            )
            name = ".".join(["llvm", base_name, *suffixes])
        arguments, parameter_types = self.format_intrinsic_arguments(
            op, base_name, pointees, properties
        )
        result = self.format_type(op.result_types[0]) if op.results else "void"
        text = f"declare {result} {format_symbol(name)}({', '.join(parameter_types)})"
        if self.declarations.setdefault(name, text) != text:
            raise EmissionError(f"{name} is called with two signatures; mangle its name")
        flags, result = self.format_flags(op, properties), self.format_call_result(op, properties)
        return f"call{flags} {result} {format_symbol(name)}({', '.join(arguments)})"

    def format_intrinsic_arguments(
        self, op: Operation, base_name: str, pointees: dict[int, Attribute], properties: Properties
    ) -> tuple[list[str], list[str]]:
        """Return the arguments and their types, with those that MLIR holds as properties."""
        annotations = get_annotations(properties.unconsumed.get("arg_attrs"), len(op.operands))
        self.parameter_pointees = pointees
        arguments = self.format_parameters(op.operand_types, op.operands, properties)
        types = self.format_parameter_types(op.operand_types, pointees)
        for name in IMMEDIATE_PROPERTIES:
            if (number := properties.consume(name)) is not None:
                types.append("i1")
                arguments.append(f"i1 {number}")
        if base_name in _ALIGNED_ACCESSES and len(op.operands) == 3:
            (index,) = pointees
            alignment = read_attribute(annotations[index].get("llvm.align"))
            types.insert(index + 1, "i32")
            arguments.insert(index + 1, f"i32 {properties.consume('alignment') or alignment or 1}")
        return arguments, types
