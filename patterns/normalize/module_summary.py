"""Summarises the ops and types of a module in one walk, and rejects unsupported types."""

from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.dialects.builtin import (
    AnyFloat,
    ComplexType,
    Float32Type,
    Float64Type,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    ModuleOp,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
    bf16,
    f16,
)
from xdsl.ir import Attribute, Operation

from vdialects.errors import UnsupportedError
from vdialects.upstream.hints import CLANG_HINT, SCALABLE_VECTOR_HINT
from vdialects.upstream.scf import UNSIGNED_CMP

from .desugaring.index_arrays import INDEX_CASTS
from .desugaring.stored_numbers import find_storage_type

_COMMON_SCALAR_TYPES = frozenset([IndexType, IntegerType, Float32Type, Float64Type])


@dataclass
class ModuleSummary:
    """The ops and types in a module that decide which stages must run."""

    op_names: set[str] = field(default_factory=set[str])
    half_float_types: set[Attribute] = field(default_factory=set[Attribute])
    has_stencils: bool = False
    has_unranked_memrefs: bool = False
    has_function_values: bool = False
    has_stored_numbers: bool = False
    """Whether any type is a small float or a complex number, which becomes an integer."""
    has_array_casts: bool = False
    has_rounding_modes: bool = False
    has_unsigned_loops: bool = False
    has_shaped_vectors: bool = False
    """Whether any vector has a rank other than 1."""

    @staticmethod
    def from_module(module: ModuleOp) -> ModuleSummary:
        """Summarise `module`. Raise `UnsupportedError` at the first op with an unsupported type."""
        summary = ModuleSummary()
        for op in module.walk():
            summary.op_names.add(op.name)
            for result in op.results:
                if result.type.__class__ not in _COMMON_SCALAR_TYPES:
                    summary._record_type(result.type, op)
            if op.name == "arith.truncf":
                summary.has_rounding_modes |= "roundingmode" in op.properties
            elif op.name in INDEX_CASTS:
                summary.has_array_casts |= op.results[0].type.__class__ is MemRefType
            elif op.regions:
                summary._record_arguments(op)
            elif op.name == "memref.global":
                summary.has_stored_numbers |= bool(
                    find_storage_type(cast(Any, op).type.element_type)
                )
        return summary

    def has_dialect(self, dialect: str) -> bool:
        return any(name.partition(".")[0] == dialect for name in self.op_names)

    def _record_arguments(self, op: Operation) -> None:
        self.has_unsigned_loops |= UNSIGNED_CMP in op.properties
        types = [arg.type for region in op.regions for block in region.blocks for arg in block.args]
        if isinstance(signature := op.properties.get("function_type"), FunctionType):
            types += [*signature.inputs, *signature.outputs]
        for type in types:
            self._record_type(type, op)

    def _record_type(self, outer_type: Attribute, op: Operation) -> None:
        type: Any = outer_type
        error_message = None
        while isinstance(type, VectorType | MemRefType | UnrankedMemRefType):
            if isinstance(type, VectorType):
                self.has_shaped_vectors |= type.get_num_dims() != 1
                error_message = (
                    SCALABLE_VECTOR_HINT if type.get_num_scalable_dims() else error_message
                )
            elif isinstance(type, UnrankedMemRefType):
                self.has_unranked_memrefs = True
            elif type.layout.name == "affine_map":
                error_message = "a layout must be strided; run mlir-opt --normalize-memrefs first"
            type = cast(Any, type).element_type
        if type.__class__ in _COMMON_SCALAR_TYPES:
            pass
        elif type.name.startswith("stencil."):
            self.has_stencils = True
        elif type in (f16, bf16):
            self.half_float_types.add(type)
        elif isinstance(type, TensorType | UnrankedTensorType):
            error_message = "this pass takes memrefs; run vd-bufferize first"
        elif isinstance(type, FunctionType):
            self.has_function_values = True
        elif find_storage_type(type) is not None:
            self.has_stored_numbers = True
        elif isinstance(type, ComplexType):
            error_message = "the parts of a complex number must be f16, f32 or f64"
        elif isinstance(type, AnyFloat):
            error_message = (
                "the supported float types are f16, bf16, f32, f64 and those of up to 8 bits; "
                + ("use f32 instead" if type.name == "tf32" else f"use f64, or {CLANG_HINT}")
            )
        if error_message is not None:
            raise UnsupportedError.from_op(op, f"{outer_type}: {error_message}")
