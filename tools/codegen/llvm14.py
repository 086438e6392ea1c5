"""What LLVM 14 reads: its attributes and flags, and the mangled names of its intrinsics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr
from xdsl.ir import Attribute

from vdialects.upstream.llvm.attributes import MemoryEffectsAttr, ModuleFlagAttr
from vdialects.upstream.llvm.syntax import get_annotations
from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

from ...patterns.genx import intrinsics
from .llvm_properties import Properties

INTEL_PREFIXES = ("llvm.genx.", "llvm.vc.")
"""Of the intrinsics that Intel's compiler adds."""
CALLING_CONVENTIONS = ("", "fastcc", "coldcc", "spir_func", "spir_kernel")
"""Those that mean something on an Intel GPU."""
ATOMIC_UPDATES = "xchg add sub _and nand _or _xor max min umax umin fadd fsub".split()
POINTEE_ATTRIBUTES = ("llvm.byval", "llvm.byref", "llvm.sret", "llvm.elementtype")
"""A parameter with one of these must point to the type that it names."""

_FUNCTION_KEYWORDS = frozenset(
    "alwaysinline argmemonly builtin cold convergent disable_sanitizer_instrumentation hot "
    "inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable minsize mustprogress "
    "naked nobuiltin nocallback nocf_check noduplicate nofree noimplicitfloat noinline nomerge "
    "nonlazybind noprofile norecurse noredzone noreturn nosanitize_coverage nosync nounwind "
    "null_pointer_is_valid optforfuzzing optnone optsize readnone readonly returns_twice safestack "
    "sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread "
    "shadowcallstack speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable "
    "willreturn writeonly".split()
)
_NEWER_VALUE_HINTS = frozenset(
    f"llvm.{name}"
    for name in "allocalign allocptr dead_on_return dead_on_unwind nofpclass range writable".split()
)
_ACCESS_KEYWORDS = {(): "readnone", ("read",): "readonly", ("write",): "writeonly"}
_LOCATION_KEYWORDS = {
    ("argMem",): "argmemonly",
    ("inaccessibleMem",): "inaccessiblememonly",
    ("argMem", "inaccessibleMem"): "inaccessiblemem_or_argmemonly",
}
_NEWER_FLAGS = ("disjoint", "nneg", "samesign")
_NEWER_FLAGS_BY_OP = {"llvm.trunc": ("nuw", "nsw"), "llvm.getelementptr": ("nusw", "nuw")}
_OPS_WITHOUT_FLAGS = ("llvm.fpext", "llvm.fptrunc")

RESULT = -1
"""The index of an intrinsic's result type in a list of its operand types and then that type."""
_INTRINSICS_BY_OVERLOADS = {
    (): "debugtrap donothing stackrestore stacksave trap",
    (RESULT,): (
        "abs bitreverse bswap canonicalize ceil copysign cos ctlz ctpop cttz exp exp2 expect fabs "
        "floor fma fmuladd fshl fshr log log10 log2 masked.expandload maximum maxnum minimum "
        "minnum nearbyint pow rint round roundeven sadd.sat sdiv.fix sdiv.fix.sat sin smax smin "
        "smul.fix smul.fix.sat sqrt sshl.sat ssub.sat trunc uadd.sat udiv.fix udiv.fix.sat umax "
        "umin umul.fix umul.fix.sat ushl.sat usub.sat"
    ),
    (0,): (
        "is.constant masked.compressstore sadd.with.overflow smul.with.overflow ssub.with.overflow "
        "uadd.with.overflow umul.with.overflow usub.with.overflow"
    ),
    (RESULT, 0): "fptosi.sat fptoui.sat llrint llround lrint lround masked.gather masked.load",
    (RESULT, 1): "powi ptrmask",
    (0, 1): "masked.scatter masked.store",
    (0, 2): "memset",
    (0, 1, 2): "memcpy memcpy.inline memmove",
}
OVERLOADS = {
    name: indices for indices, names in _INTRINSICS_BY_OVERLOADS.items() for name in names.split()
}
"""For each intrinsic, the indices of the types that its name ends with."""


def find_base_name(name: str) -> str | None:
    """Return the key in `OVERLOADS` of the intrinsic `name`, which may have type suffixes."""
    words = name.removeprefix("llvm.").split(".")
    # A type suffix, unlike the last word of a key, has a bit width or an address space.
    while words and ".".join(words) not in OVERLOADS and not words[-1].isalpha():
        words.pop()
    return base_name if (base_name := ".".join(words)) in OVERLOADS else None


def mangle_type(type: Attribute, pointee: Attribute | None) -> str:
    """Return the suffix for `type`, whose pointers point to `pointee`, or else to bytes."""
    if not isinstance(element := get_element_type(type), llvm.LLVMPointerType):
        return intrinsics.mangle_type(type)
    address_space = getattr(element.addr_space, "data", 0)
    prefix = "" if match_vector(type) is None else f"v{get_lane_count(type)}"
    return f"{prefix}p{address_space}{'i8' if pointee is None else mangle_type(pointee, None)}"


def select_flags(op_name: str, flags: Sequence[str]) -> list[str]:
    """Return the `flags` that LLVM 14 has on the op. Dropping a flag is always valid."""
    dropped = (*_NEWER_FLAGS, *_NEWER_FLAGS_BY_OP.get(op_name, ()))
    return [flag for flag in flags if flag not in dropped and op_name not in _OPS_WITHOUT_FLAGS]


def _generate_memory_keywords(effects: MemoryEffectsAttr) -> Iterator[str]:
    """Yield the strongest keywords that `effects` implies."""
    accesses = {"other": "readwrite"} | dict(effects.data)
    accesses = dict.fromkeys(("argMem", "inaccessibleMem"), accesses["other"]) | accesses
    accesses = {location: access for location, access in accesses.items() if access != "none"}
    if keyword := _ACCESS_KEYWORDS.get(tuple(set(accesses.values()))):
        yield keyword
    if keyword := _LOCATION_KEYWORDS.get(tuple(sorted(accesses))):
        yield keyword


def _is_newer_keyword(entry: Attribute) -> bool:
    name = entry.data if isinstance(entry, StringAttr) else ""
    return name.islower() and name.replace("_", "").isalpha() and name not in _FUNCTION_KEYWORDS


def _drop_newer_hints(attributes: Mapping[str, Attribute]) -> DictionaryAttr:
    return DictionaryAttr({k: v for k, v in attributes.items() if k not in _NEWER_VALUE_HINTS})


def downgrade_attributes(properties: Properties) -> None:
    """Rewrite the attributes of a function or a call. Those that LLVM 14 lacks are only hints."""
    unconsumed: dict[str, Any] = properties.unconsumed
    entries = [entry for entry in unconsumed.get("passthrough", ()) if not _is_newer_keyword(entry)]
    if isinstance(effects := unconsumed.get("memory_effects"), MemoryEffectsAttr):
        del unconsumed["memory_effects"]
        entries += map(StringAttr, _generate_memory_keywords(effects))
    if unconsumed.pop("passthrough", None) is not None or entries:
        unconsumed["passthrough"] = ArrayAttr(entries)
    for name in unconsumed.keys() & {"arg_attrs", "res_attrs"}:
        annotations = get_annotations(unconsumed[name], len(unconsumed[name]))
        unconsumed[name] = ArrayAttr(map(_drop_newer_hints, annotations))


def downgrade_module_flags(properties: Properties) -> None:
    """Give flags with the behaviour `min` the behaviour `max`, as Clang 14 did."""
    flags: Any = properties.unconsumed["flags"]
    properties.unconsumed["flags"] = ArrayAttr(
        ModuleFlagAttr(flag.data._replace(behavior="max"))
        if isinstance(flag, ModuleFlagAttr) and flag.data.behavior == "min"
        else flag
        for flag in flags
    )
