"""Keeps the signature of each public function on its C interface, through lowering.

A memref becomes pointers and integers, from which its shape and element type cannot be recovered.
"""

from collections.abc import Mapping

from xdsl.dialects import func, llvm
from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    FunctionType,
    IntegerType,
    ModuleOp,
    StringAttr,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import InputError

from ..aliases import find_written_arrays
from ..attributes import read_attribute
from ..symbols import find_symbol, get_symbol_name, has_body, is_public
from .symbols import C_INTERFACE_PREFIX, RUNTIME_PREFIX, SOURCE_NAME, get_interface_name

SIGNATURE = "vd.signature"
_ANNOTATIONS = ("arg_attrs", "res_attrs")


def describe_functions(module: ModuleOp) -> dict[str, Attribute]:
    """Return the `SIGNATURE` of each public function, by the name of its C interface."""
    definitions = (op for op in module.ops if isinstance(op, func.FuncOp) and has_body(op))
    functions = list(filter(is_public, definitions))
    written = find_written_arrays(module, (value for op in functions for value in op.args))
    return {
        get_interface_name(op.sym_name.data): DictionaryAttr(
            {
                "name": op.sym_name,
                "type": op.function_type,
                "arguments": ArrayAttr(StringAttr(value.name_hint or "") for value in op.args),
                "written": DenseArrayBase.from_list(
                    i64, [x.index for x in op.args if x in written]
                ),
                **{key: op.properties[key] for key in _ANNOTATIONS if key in op.properties},
            }
        )
        for op in functions
    }


def attach_signatures(module: ModuleOp, signatures: Mapping[str, Attribute]) -> None:
    for op in module.ops:
        if (signature := signatures.get(get_symbol_name(op) or "")) is not None:
            op.attributes[SIGNATURE] = signature


def _build_stub(interface: Operation, fields: Mapping[str, Attribute]) -> func.FuncOp:
    name, type = read_attribute(fields["name"]), fields["type"]
    symbol = get_interface_name(name) if SIGNATURE in interface.attributes else name
    if not isinstance(type, FunctionType) or symbol != get_symbol_name(interface):
        raise ValueError
    stub = func.FuncOp(name, type)
    stub.properties.update({key: fields[key] for key in _ANNOTATIONS if key in fields})
    stub.attributes["written"], stub.location = fields["written"], interface.location
    for value, hint in zip(stub.args, read_attribute(fields["arguments"]), strict=True):
        value.name_hint = read_attribute(hint) or None
    call = func.CallOp(get_interface_name(name), stub.args, type.outputs.data)
    stub.body.block.add_ops([call, func.ReturnOp(*call.results)])
    stub.verify(verify_nested_ops=False)
    get_written_arguments(stub)
    ModuleOp([stub])
    return stub


def _describe_llvm_function(op: Operation) -> dict[str, Attribute] | None:
    """Describe a public `llvm.func` on numbers that serves as its own C interface."""
    if not isinstance(op, llvm.FuncOp) or not has_body(op) or op.parent is None:
        return None
    name, type = op.sym_name.data, op.function_type
    results = [] if isinstance(type.output, llvm.LLVMVoidType) else [type.output]
    if (
        (op.linkage.linkage.data, op.CConv.cconv_name) != ("external", "ccc")
        or type.is_variadic
        or not all(isinstance(x, IntegerType | AnyFloat) for x in (*type.inputs, *results))
        or name.startswith((C_INTERFACE_PREFIX, RUNTIME_PREFIX))
        or SOURCE_NAME in op.attributes
        or find_symbol(get_interface_name(name), op) is not None
    ):
        return None
    return {
        "name": op.sym_name,
        "type": FunctionType.from_lists(type.inputs.data, results),
        "arguments": ArrayAttr(StringAttr(x.name_hint or "") for x in op.body.blocks[0].args),
        "written": DenseArrayBase.from_list(i64, []),
        **{key: op.properties[key] for key in _ANNOTATIONS if key in op.properties},
    }


def find_stub(op: Operation) -> func.FuncOp | None:
    """If `op` has a `SIGNATURE` or is its own C interface, return a function that calls `op`.

    The stub lies in a module of its own, so analyses know nothing of its callee.
    """
    if (signature := op.attributes.get(SIGNATURE)) is None:
        fields = _describe_llvm_function(op)
        return None if fields is None else _build_stub(op, fields)
    try:
        return _build_stub(op, getattr(signature, "data", {}))
    except Exception:
        raise InputError.from_op(op, f"{SIGNATURE} is malformed: {signature}") from None


def get_written_arguments(stub: func.FuncOp) -> list[SSAValue]:
    return [stub.args[index] for index in read_attribute(stub.attributes["written"])]
