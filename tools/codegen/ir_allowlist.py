"""An allowlist of the LLVM dialect that every CPU back end compiles without aborting."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, ModuleOp, f32, f64, i1, i8, i16, i32, i64
from xdsl.ir import Attribute, Operation

from vdialects.upstream.llvm.intrinsics import IMMEDIATE_PROPERTIES
from vdialects.upstream.llvm.memory import ATOMIC_RMW_KINDS, ORDERINGS
from vdialects.upstream.types import match_vector

from ...patterns.attributes import read_attribute
from ...patterns.lane_intrinsics import collect_intrinsic_names
from ...patterns.lowering.vector import OPAQUE_ZERO
from ...patterns.machine import Machine
from .llvm_properties import DROPPABLE_PROPERTIES, Properties

_OP_NAMES = frozenset(
    f"llvm.{name}"
    for name in """
    func mlir.global mlir.constant mlir.addressof mlir.zero mlir.poison mlir.undef
    return br cond_br switch unreachable call call_intrinsic select freeze alloca load store
    getelementptr atomicrmw cmpxchg add sub mul udiv sdiv urem srem and or xor shl lshr ashr
    fneg fadd fsub fmul fdiv frem trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp
    ptrtoint inttoptr bitcast extractelement insertelement shufflevector extractvalue insertvalue
    icmp fcmp
    """.split()
)
_INTRINSIC_NAME = re.compile(
    r"""llvm\.(abs|[su]min|[su]max|ctlz|cttz|ctpop|umul\.fix\.sat|fabs|copysign|sqrt|fma|fmuladd
    |floor|ceil|trunc|round|roundeven|(min|max)(imum|num|imumnum)|memcpy|memmove|memset|prefetch
    |expect|stacksave|compiler\.used|masked\.(load|store|gather|scatter)|vector\.reduce\.[a-z]+)
    (\.(v\d+)?[ifp]\d+)*""",
    re.VERBOSE,
)
_SCALAR_TYPES = (i64, f64, f32, i32, i1, i8, i16, llvm.LLVMVoidType())
_FUNCTION_ATTRIBUTES = (
    *"alwaysinline cold noimplicitfloat noinline nobuiltin nonlazybind noreturn optnone".split(),
    *("nounwind", "returns_twice", "willreturn", ("disable-tail-calls", "true")),
)
_VALUE_ATTRIBUTES = {f"llvm.{name}" for name in ("align", "noalias", "signext", "zeroext")}
_UNRESTRICTED_PROPERTIES = frozenset(
    """
    value constant thread_local_ alignment fastmathFlags overflowFlags isExact isDisjoint nonNeg
    predicate position mask rawConstantIndices noWrapFlags inbounds volatile_ weak case_values
    no_unwind will_return no_inline always_inline optimize_none
    """.split()
).union(IMMEDIATE_PROPERTIES, DROPPABLE_PROPERTIES - {"nontemporal"})


def _is_listed_type(type: Attribute) -> bool:
    if isinstance(type, llvm.LLVMPointerType):
        return not getattr(type.addr_space, "data", 0)
    if (vector := match_vector(type)) is not None:
        return _is_listed_type(vector.element_type)
    if isinstance(type, llvm.LLVMArrayType):
        return _is_listed_type(type.type)
    if isinstance(type, llvm.LLVMStructType):
        return all(map(_is_listed_type, type.types))
    if isinstance(type, llvm.LLVMFunctionType):
        return all(map(_is_listed_type, (*type.inputs, type.output)))
    return type in _SCALAR_TYPES


def _is_listed_symbol(name: str) -> bool:
    return not name.startswith("llvm.") or _INTRINSIC_NAME.fullmatch(name) is not None


def _is_listed_function_attribute(entry: Any) -> bool:
    is_pair = entry.__class__ is ArrayAttr
    key = tuple(map(read_attribute, entry)) if is_pair else read_attribute(entry)
    return key in _FUNCTION_ATTRIBUTES


def _are_listed_value_attributes(dictionaries: Iterable[Any]) -> bool:
    names = (name for dictionary in dictionaries for name in dictionary.data)
    return all(name in _VALUE_ATTRIBUTES or not name.startswith("llvm.") for name in names)


_PROPERTY_TESTS: dict[str, Callable[[Any], bool]] = {
    name: test
    for names, test in dict[str, Callable[[Any], bool]](
        {
            "elem_type function_type global_type var_callee_type": _is_listed_type,
            "sym_name intrin": _is_listed_symbol,
            "callee global_name": lambda symbol: _is_listed_symbol(symbol.root_reference.data),
            "arg_attrs res_attrs": _are_listed_value_attributes,
            "addr_space visibility_ unnamed_addr": lambda number: not number,
            "ordering success_ordering failure_ordering": lambda number: (
                not number or ORDERINGS[number] in ("monotonic", "acquire", "release", "acq_rel")
            ),
            "bin_op": lambda number: (
                ATOMIC_RMW_KINDS[number].lstrip("_") in "add sub and or xor fadd fsub".split()
            ),
            "linkage": lambda linkage: (
                linkage.linkage.data in ("external", "internal", "private", "weak", "appending")
            ),
            "CConv": lambda convention: convention.cconv_name == "ccc",
            "TailCallKind": lambda kind: kind.data.value == "none",
            "frame_pointer": lambda kind: kind.data.value == "all",
            "memory_effects": lambda effects: all(access == "none" for _, access in effects.data),
            "passthrough": lambda entries: all(map(_is_listed_function_attribute, entries)),
            "section": lambda name: name == "llvm.metadata",
        }
    ).items()
    for name in names.split()
}
"""The test that the value of a property must pass, by property name."""


def _is_listed_op(op: Operation) -> bool:
    """Return whether the name and the properties of `op` are on the allowlist."""
    if isinstance(op, llvm.InlineAsmOp):  # The lowering of masked stores emits this one.
        assembly = op.asm_string.data, op.constraints.data, op.operand_types, op.result_types
        return assembly == (OPAQUE_ZERO, "=r,0", (i32,), (i32,))
    if isinstance(op, llvm.CallIntrinsicOp) and not _is_listed_symbol(op.intrin.data):
        return op.intrin.data in collect_intrinsic_names(Machine.from_op(op))
    if op.name not in _OP_NAMES and not _INTRINSIC_NAME.fullmatch(op.name.replace(".intr.", ".")):
        return False
    return all(
        name in _PROPERTY_TESTS and _PROPERTY_TESTS[name](read_attribute(value))
        for name, value in Properties(op).unconsumed.items()
        if name not in _UNRESTRICTED_PROPERTIES
    )


def find_unlisted_op(module: ModuleOp) -> Operation | None:
    """Return the first op that is not on the allowlist, in a `module` that `Emitter` accepts.

    Examples are inline assembly, address spaces, uncommon types and target-specific intrinsics.
    """
    listed_type_ids = set[int]()  # Most ops share a few type objects, and hashing those is slow.
    for op in module.body.walk():
        blocks = (block for region in op.regions for block in region.blocks)
        for value in (*op.results, *(argument for block in blocks for argument in block.args)):
            if id(value.type) not in listed_type_ids and not _is_listed_type(value.type):
                return op
            listed_type_ids.add(id(value.type))
        if not _is_listed_op(op):
            return op
    return None
