"""Lowers `func` and `cf` to `llvm`, with MLIR's calling convention.

A memref argument is passed as its descriptor's fields, and several results as one struct. Each
public function also gets MLIR's C interface, `_mlir_ciface_<name>`, which takes a pointer to each
descriptor, after a pointer to the result if that is a struct.
"""

from collections.abc import Sequence
from itertools import accumulate, islice

from xdsl.dialects import cf, func, llvm
from xdsl.dialects.builtin import AnyFloat, ArrayAttr, DictionaryAttr, UnitAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.errors import format_location
from vdialects.upstream.llvm import branches
from vdialects.upstream.types import match_memref

from ..attributes import read_attribute
from ..builder import OpBuilder, move_region
from ..engine import RuleSet, rule
from ..floor.no_alias import NO_VECTORIZATION
from ..llvm_builder.declarations import declare_library_function
from ..llvm_builder.descriptor import (
    Descriptor,
    get_field_types,
    has_lowered_memrefs,
    pack_value,
    require_strided,
    unpack_value,
)
from ..llvm_builder.global_data import build_string_pointer
from ..llvm_builder.ops import build_aggregate, build_constant
from ..llvm_builder.symbols import SOURCE_NAME, get_interface_name, get_source_name
from ..llvm_builder.types import POINTER, get_llvm_type
from ..loop_hints import (
    FINAL_LOOP,
    FINAL_LOOP_ANNOTATION,
    NO_ALIAS,
    UNROLL_COUNT,
    create_unroll_annotation,
)
from ..machine import Machine
from ..runtime.library import REQUIRE, call_runtime
from ..symbols import is_public
from .abi import extend_arguments, extend_result
from .packed_lanes import is_packed, widen_packed_type

_MIN_INTERLEAVED_SUMS = 4


def get_return_type(results: Sequence[Attribute]) -> Attribute | None:
    """Return the LLVM return type for `results`: None, a single type or a struct.

    Packed lanes are widened, because LLVM misplaces them when it returns a result through memory.
    """
    types = [get_llvm_type(widen_packed_type(type)) for type in results]
    return llvm.LLVMStructType.from_type_list(types) if len(types) > 1 else next(iter(types), None)


def _get_argument_types(type: Attribute) -> list[Attribute]:
    return (
        [get_llvm_type(type)] if (memref := match_memref(type)) is None else get_field_types(memref)
    )


def _expand_argument_attributes(function: func.FuncOp) -> ArrayAttr[DictionaryAttr] | None:
    """Return one dictionary per LLVM argument. A memref's `llvm.noalias` goes to `aligned`."""
    if function.arg_attrs is None:
        return None
    expanded: list[DictionaryAttr] = []
    for type, attributes in zip(function.function_type.inputs, function.arg_attrs, strict=True):
        fields = [DictionaryAttr({})] * len(_get_argument_types(type))
        if len(fields) == 1:
            fields[0] = attributes
        elif NO_ALIAS in attributes.data:
            fields[1] = DictionaryAttr({NO_ALIAS: UnitAttr()})
        expanded += fields
    return ArrayAttr(expanded)


def _convert_arguments(block: Block, function: Operation, *, expand: bool) -> None:
    """Convert the arguments of `block` to LLVM types. `expand` splits a memref into fields."""
    build = OpBuilder.at(InsertPoint.at_start(block), function.location)
    for old in block.args:
        memref = match_memref(old.type)
        if memref is not None:
            require_strided(memref, function)
        elif get_llvm_type(old.type) is old.type:
            continue
        types = _get_argument_types(old.type) if expand else [get_llvm_type(old.type)]
        new = [block.insert_arg(type, old.index) for type in types]
        if memref is not None and expand:
            old.replace_all_uses_with(Descriptor.from_fields(memref, new).build_memref(build))
        else:
            old.replace_all_uses_with(unpack_value(new[0], old.type, build))
        block.erase_arg(old)


def _build_c_interface(function: func.FuncOp, build: OpBuilder) -> llvm.FuncOp:
    inputs = function.function_type.inputs.data
    result_type = get_return_type(function.function_type.outputs.data)
    is_indirect = isinstance(result_type, llvm.LLVMStructType)
    types = [get_llvm_type(type) if match_memref(type) is None else POINTER for type in inputs]
    block = Block(arg_types=[POINTER] * is_indirect + types)
    build = build.into(block)
    operands: list[SSAValue] = []
    for type, argument in zip(inputs, block.args[is_indirect:], strict=True):
        if (memref := match_memref(type)) is None:
            operands.append(argument)
        else:
            struct = build(llvm.LoadOp, argument, type=get_llvm_type(memref))
            operands += Descriptor.from_struct(memref, struct, build).fields
    name = function.sym_name.data
    results = build.insert(llvm.CallOp(name, *operands, return_type=result_type)).results
    if is_indirect:
        build.op(llvm.StoreOp, [results[0], block.args[0]])
    build.op(llvm.ReturnOp, [] if is_indirect else results)
    signature = llvm.LLVMFunctionType(block.arg_types, None if is_indirect else result_type)
    linkage = llvm.LinkageAttr("external")
    interface_name = get_interface_name(get_source_name(function))
    interface = llvm.FuncOp(interface_name, signature, linkage, body=Region(block))
    extend_result(interface, function)
    return interface


def _call_c_interface(declaration: func.FuncOp, lowered: llvm.FuncOp, build: OpBuilder) -> None:
    """Give `lowered` a body that calls the external C interface of `declaration`."""
    block = Block(arg_types=lowered.function_type.inputs.data)
    build_body, fields = build.into(block), iter(block.args)

    def allocate_slot(type: Attribute) -> SSAValue:
        return build_body(
            llvm.AllocaOp, build_constant(1, build_body), type=POINTER, elem_type=type
        )

    result_type = get_return_type(declaration.function_type.outputs.data)
    operands = [allocate_slot(result_type)] if isinstance(result_type, llvm.LLVMStructType) else []
    direct_type = None if operands else result_type
    for type in declaration.function_type.inputs:
        values = list(islice(fields, len(_get_argument_types(type))))
        if (memref := match_memref(type)) is not None:
            struct = Descriptor.from_fields(memref, values).build_struct(build_body)
            values = [allocate_slot(struct.type)]
            build_body.op(llvm.StoreOp, [struct, *values])
        operands += values
    name = get_interface_name(get_source_name(declaration))
    signature = llvm.LLVMFunctionType([value.type for value in operands], direct_type)
    interface = declare_library_function(name, signature, declaration)
    first_index = len(operands) - len(declaration.function_type.inputs)
    extend_arguments(interface, declaration, range(first_index, len(operands)))
    results = build_body.insert(
        llvm.CallOp(interface.sym_name, *operands, return_type=direct_type)
    ).results
    if result_type is not direct_type:
        results = [build_body(llvm.LoadOp, operands[0], type=result_type)]
    build_body.op(llvm.ReturnOp, results)
    lowered.body.add_block(block)
    lowered.linkage = llvm.LinkageAttr("internal")


def _has_interleaved_sums(function: llvm.FuncOp) -> bool:
    """Return whether a block of `function` carries `_MIN_INTERLEAVED_SUMS` floats or more.

    LLVM would vectorise them, and spend more time gathering the lanes than it saves.
    """
    return any(
        sum(isinstance(type, AnyFloat) for type in block.arg_types) >= _MIN_INTERLEAVED_SUMS
        for block in list(function.body.blocks)[1:]
    )


@rule(func.FuncOp)
def lower_function(root: func.FuncOp, build: OpBuilder):
    """A private function with a body gets internal linkage."""
    inputs = [field for type in root.function_type.inputs for field in _get_argument_types(type)]
    signature = llvm.LLVMFunctionType(inputs, get_return_type(root.function_type.outputs.data))
    is_defined, is_exported = not root.is_declaration, is_public(root)
    for index, block in enumerate(root.body.blocks):
        _convert_arguments(block, root, expand=index == 0)
    linkage = llvm.LinkageAttr("internal" if is_defined and not is_exported else "external")
    lowered = llvm.FuncOp(root.sym_name, signature, linkage, body=move_region(root.body))
    lowered.arg_attrs = _expand_argument_attributes(root)
    if _has_interleaved_sums(lowered):
        lowered.properties["passthrough"] = ArrayAttr([NO_VECTORIZATION])
    if "no_inline" in root.attributes:
        lowered.no_inline = UnitAttr()
    if not is_defined and "llvm.emit_c_interface" in root.attributes:
        _call_c_interface(root, lowered, build)
    elif not is_defined:
        field_counts = (len(_get_argument_types(type)) for type in root.function_type.inputs)
        extend_arguments(lowered, root, list(accumulate(field_counts, initial=0))[:-1])
    elif is_exported:
        extend_result(lowered, root)
    if SOURCE_NAME in root.attributes:
        lowered.attributes[SOURCE_NAME] = root.attributes[SOURCE_NAME]
    build.insert(lowered)
    if is_defined and is_exported:
        build.insert(_build_c_interface(root, build))
    return ()


@rule(func.ReturnOp, when=has_lowered_memrefs)
def lower_return(root: func.ReturnOp, build: OpBuilder):
    """Multiple results are returned as one struct."""
    values = [
        build(llvm.ZExtOp, value, type=widen_packed_type(value.type))
        if is_packed(value.type)
        else pack_value(value, build)
        for value in root.operands
    ]
    if len(values) > 1 and (struct := get_return_type(root.operand_types)) is not None:
        values = [build_aggregate(struct, (((k,), value) for k, value in enumerate(values)), build)]
    return build.op(llvm.ReturnOp, values).results


@rule(func.CallOp, when=has_lowered_memrefs)
def lower_call(root: func.CallOp, build: OpBuilder):
    """Operands and results follow the same convention as the lowered signature."""
    operands = [
        field
        for value in root.operands
        for field in (
            [value] if match_memref(value.type) is None else Descriptor.from_memref(value).fields
        )
    ]
    types = root.result_types
    call = llvm.CallOp(root.callee, *operands, return_type=get_return_type(types))
    results: Sequence[SSAValue] = build.insert(call).results
    if len(types) > 1:
        results = [
            build(llvm.ExtractValueOp, results[0], type=get_return_type([type]), position=[index])
            for index, type in enumerate(types)
        ]
    return [
        build(llvm.TruncOp, value, type=type)
        if is_packed(type)
        else unpack_value(value, type, build)
        for value, type in zip(results, types, strict=True)
    ]


def _annotate_loop(root: Operation) -> dict[str, Attribute]:
    """Return the properties of the LLVM branch that replaces `root`."""
    count = read_attribute(root.attributes.get(UNROLL_COUNT))
    if isinstance(count, int) and count > 0:
        return {"loop_annotation": create_unroll_annotation(count)}
    if FINAL_LOOP not in root.attributes or Machine.from_op(root).is_gpu:
        return {}
    return {"loop_annotation": FINAL_LOOP_ANNOTATION}


@rule(cf.BranchOp, when=has_lowered_memrefs)
def lower_branch(root: cf.BranchOp, build: OpBuilder):
    """A memref is passed to another block as one struct."""
    operands = [pack_value(value, build) for value in root.arguments]
    properties = _annotate_loop(root)
    branch = (branches.BrOp if properties else llvm.BrOp)(root.successor, *operands)
    branch.properties.update(properties)
    return build.insert(branch).results


@rule(cf.ConditionalBranchOp, when=has_lowered_memrefs)
def lower_conditional_branch(root: cf.ConditionalBranchOp, build: OpBuilder):
    """A memref is passed to another block as one struct."""
    then_values = [pack_value(value, build) for value in root.then_arguments]
    else_values = [pack_value(value, build) for value in root.else_arguments]
    properties = _annotate_loop(root)
    op_class = branches.CondBrOp if properties else llvm.CondBrOp
    branch = op_class(root.cond, root.then_block, then_values, root.else_block, else_values)
    branch.properties.update(properties)
    return build.insert(branch).results


@rule(cf.AssertOp)
def lower_assert(root: cf.AssertOp, build: OpBuilder):
    """A failure is reported with the op's source location."""
    # The op goes unnamed, since passes insert assertions at the locations of other ops.
    text = f"{format_location(root)}: assertion failed: {root.msg.data}"
    message = build_string_pointer(text, root, build)
    return call_runtime(REQUIRE, [root.arg, message], None, build)


RULES = RuleSet.of_module(globals())
