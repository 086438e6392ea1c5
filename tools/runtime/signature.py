"""Describes the arguments and results of a compiled function with NumPy dtypes and shapes."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    DictionaryAttr,
    IndexType,
    IntegerType,
    ModuleOp,
    f16,
    f32,
    f64,
)
from xdsl.ir import Attribute, SSAValue

from vdialects.errors import ArgumentError, UnsupportedError
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    is_zero_extended,
    match_memref,
    match_vector,
)

from ...patterns.aliases import find_written_arrays
from ...patterns.bounds import AccessRangeAnalysis, Bounds
from ...patterns.llvm_builder.signatures import find_stub, get_written_arguments
from ...patterns.symbols import is_public
from ...patterns.tensors import TENSOR

_FLOAT_DTYPES: dict[Attribute, str] = {f16: "float16", f32: "float32", f64: "float64"}
type _Annotations = ArrayAttr[DictionaryAttr] | None

_GENERATED_NAME = re.compile(r"|(arg|result)\d+")


@dataclass(frozen=True)
class ValueSpec:
    """The type and layout of an argument or result. None marks a dynamic size, stride or offset."""

    name: str
    type: str
    """The type in MLIR syntax."""
    kind: str
    """`scalar`, `vector` or `array`."""
    dtype: str
    shape: tuple[int | None, ...] = ()
    strides: tuple[int | None, ...] | None = None
    """The strides in elements, or None for the identity layout (contiguous and row-major)."""
    offset: int | None = 0
    is_written: bool = False
    is_tensor: bool = False
    """Whether it was a tensor, so that an argument may be copied, and a result is new."""


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[ValueSpec, ...]
    results: tuple[ValueSpec, ...]
    bounds: Bounds

    @staticmethod
    def from_function(function: func.FuncOp, written: Container[SSAValue]) -> Signature:
        name_hints = [value.name_hint or "" for value in function.args]
        # xDSL drops a suffix such as `_1`, so two arguments can have one hint.
        names = [
            name_hint
            if name_hints.count(name_hint) == 1 and not _GENERATED_NAME.fullmatch(name_hint)
            else f"arg{index}"
            for index, name_hint in enumerate(name_hints)
        ]
        arguments = [
            _create_value_spec(
                name, value.type, function, function.arg_attrs, value.index, value in written
            )
            for name, value in zip(names, function.args, strict=True)
        ]
        outputs = enumerate(function.function_type.outputs)
        results = [
            _create_value_spec(f"result{k}", type, function, function.res_attrs, k)
            for k, type in outputs
        ]
        bounds = Bounds.from_analysis(AccessRangeAnalysis(function))
        return Signature(function.sym_name.data, tuple(arguments), tuple(results), bounds)

    @property
    def entry(self) -> str:
        """Return the symbol of the entry point through which Python calls the function."""
        return f"vd.entry.{self.name.encode().hex()}"

    def require_in_bounds(self, bounds: Bounds, sizes: Sequence[int]) -> None:
        """Raise `ArgumentError` if `sizes`, the values of `bounds.sizes`, violate `bounds`."""
        if reason := bounds.describe_overrun(sizes, [spec.name for spec in self.arguments]):
            raise ArgumentError(f"@{self.name}: {reason}")


def collect_public_functions(module: ModuleOp) -> dict[str, func.FuncOp]:
    """Return the public functions by name, with a stub for each that is lowered already."""
    ops = (find_stub(op) or op for op in module.ops)
    functions = [op for op in ops if isinstance(op, func.FuncOp) and op.body.blocks]
    return {function.sym_name.data: function for function in functions if is_public(function)}


def collect_signatures(module: ModuleOp) -> tuple[list[Signature], dict[str, str]]:
    """Return the signatures of the public functions, and an error message per uncallable one."""
    signatures: list[Signature] = []
    error_messages: dict[str, str] = {}
    functions = collect_public_functions(module)
    stubs = {op for op in functions.values() if op.parent_op() is not module}
    arguments = (x for op in functions.values() if op not in stubs for x in op.args)
    written = find_written_arrays(module, arguments).union(*map(get_written_arguments, stubs))
    for name, function in functions.items():
        try:
            signatures.append(Signature.from_function(function, written))
        except UnsupportedError as error:
            error_messages[name] = str(error)
    return signatures, error_messages


def _get_dtype(
    type: Attribute, function: func.FuncOp, annotations: _Annotations, index: int
) -> str:
    if type.name in (IntegerType.name, IndexType.name) and get_element_bit_width(type) in (
        1,
        8,
        16,
        32,
        64,
    ):
        prefix = "u" if is_zero_extended(type, annotations, index) else ""
        return (
            "bool"
            if get_element_bit_width(type) == 1
            else f"{prefix}int{get_element_bit_width(type)}"
        )
    if type not in _FLOAT_DTYPES:
        name = function.sym_name.data
        raise UnsupportedError.from_op(function, f"@{name} cannot be called: NumPy has no {type}")
    return _FLOAT_DTYPES[type]


def _create_value_spec(
    name: str,
    type: Attribute,
    function: func.FuncOp,
    annotations: _Annotations,
    index: int,
    is_written: bool = False,
) -> ValueSpec:
    if (vector := match_vector(type)) is not None:
        dtype = _get_dtype(get_element_type(type), function, None, 0)
        return ValueSpec(name, str(type), "vector", dtype, vector.get_shape())
    if (memref := match_memref(type)) is None:
        return ValueSpec(name, str(type), "scalar", _get_dtype(type, function, annotations, index))
    shape = tuple(None if size == DYNAMIC_INDEX else size for size in memref.get_shape())
    strides = None if memref.layout.name == "none" else tuple(memref.get_strides() or ())
    dtype = _get_dtype(memref.element_type, function, None, 0)
    is_tensor = annotations is not None and TENSOR in annotations.data[index].data
    is_tensor = is_tensor and strides is None and not is_written
    text = str(type).replace("memref", "tensor", is_tensor)
    offset = memref.get_offset()
    return ValueSpec(name, text, "array", dtype, shape, strides, offset, is_written, is_tensor)
