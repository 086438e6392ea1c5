"""Decides which constant operands need a register."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import StringAttr, bf16
from xdsl.ir import Operation

from vdialects.genx.devices import Device
from vdialects.genx.intrinsics import (
    CALL_OPS,
    get_intrinsic_name,
    is_immediate_write,
    is_region_read,
    is_region_write,
)
from vdialects.upstream.types import get_element_type, match_vector

from .classification import BINARY_OPS, Constant

_XOR_OPS = ("arith.xori", "llvm.xor")
_SELECT_OPS = ("arith.select", "llvm.select")
_BRANCH_OPS = ("cf.cond_br", "llvm.cond_br", "scf.if", "scf.condition")
_FLOAT_COMPARE_OPS = ("arith.cmpf", "llvm.fcmp")
_REGISTER_ONLY_OPS = ("math.fma", "vector.fma", "llvm.intr.fma")
_ABS_OPS = ("math.absi", "math.absf", "llvm.intr.fabs")
# Prefixes of intrinsic names, after `llvm.`.
_REGISTER_ONLY_INTRINSICS = (
    "fma.",
    "genx.ssmad",
    "genx.sumad",
    "genx.usmad",
    "genx.uumad",
    "genx.output",
    "vc.internal.packed.4bit.upconvert.",
)
_FIRST_IN_REGISTER_INTRINSICS = (
    "fabs.",
    "genx.abs",
    "genx.any.",
    "genx.all.",
    "genx.rdpredregion.",
    *("genx.lfsr.", "genx.qf.cvt.", "genx.hf8.cvt.", "vc.internal.round.to.tf32."),
    *("vc.internal.cast.from.bf16.", "vc.internal.cast.to.bf16."),
)
_SECOND_IN_REGISTER_INTRINSICS = ("vc.internal.stochastic.round.",)
_SAMPLER_INTRINSICS = ("vc.internal.sample.", "vc.internal.sampler.")
_TIED_FIRST_INTRINSICS = ("genx.wrpredregion.", "genx.wrpredpredregion.")
_MESSAGE_INTRINSICS = (
    *("genx.raw.send", "genx.lsc.", "vc.internal.lsc.", "genx.svm.", "genx.oword."),
    *("genx.gather", "genx.scatter", "genx.media.", "genx.dword.atomic", "genx.typed."),
    *("vc.internal.raw.send", "vc.internal.media.", "genx.dpas", "genx.bdpas.", "genx.4bit."),
    *_SAMPLER_INTRINSICS,
)
_TIED_LAST_INTRINSICS = (
    *("genx.gather", "genx.svm.gather", "genx.dword.atomic", "genx.svm.atomic"),
    *("genx.raw.send", "vc.internal.lsc.load", "vc.internal.lsc.atomic"),
)


def find_tied_operand(op: Operation) -> int | None:
    """Return the index of the operand whose register the result of `op` overwrites, if any."""
    if is_region_write(op):
        return 0
    name = get_intrinsic_name(op)
    if name.startswith(_TIED_FIRST_INTRINSICS):
        return 0
    if (
        name.startswith(_TIED_LAST_INTRINSICS)
        and op.results
        and op.result_types[-1:] == op.operand_types[-1:]
    ):
        return len(op.operands) - 1
    return None


def _is_exempt_asm_operand(op: llvm.InlineAsmOp, index: int) -> bool:
    """Return whether operand `index` is an immediate or an output. Only indirect outputs count."""
    constraints = [c for c in op.constraints.data.split(",") if c[:1] not in "=~" or "*" in c]
    return index < len(constraints) and (
        constraints[index] in ("n", "i", "F") or constraints[index].startswith("=")
    )


def _is_internal_return(op: Operation) -> bool:
    function = op.parent_op()
    if op.name not in ("func.return", "llvm.return") or function is None:
        return False
    if isinstance(function, llvm.FuncOp):
        return function.linkage.linkage.data in ("internal", "private")
    return function.properties.get("sym_visibility") == StringAttr("private")


def is_struct_register_required(op: Operation) -> bool:
    """Return whether `op` needs a struct constant in a register. A store, for one, does not."""
    return op.name in (*CALL_OPS, "llvm.insertvalue", "llvm.inline_asm") or _is_internal_return(op)


def _is_register_only_operand(op: Operation, index: int, constant: Constant) -> bool:
    name, intrinsic = op.name, get_intrinsic_name(op)
    if is_region_read(op):
        return index == 0 or match_vector(constant.type) is not None
    if is_region_write(op):
        if constant.is_predicate:
            return not constant.is_splat_of(1)
        return index == 0 or (index > 1 and match_vector(constant.type) is not None)
    if constant.is_predicate and name in BINARY_OPS:
        return not (name in _XOR_OPS and index == 1 and constant.is_splat_of(1))
    if get_element_type(constant.type) == bf16 and (
        intrinsic or name in BINARY_OPS or name in (*_FLOAT_COMPARE_OPS, *_SELECT_OPS)
    ):
        return True
    if name in (*_SELECT_OPS, *_BRANCH_OPS, *_ABS_OPS):
        return index == 0
    if name in _REGISTER_ONLY_OPS or intrinsic.startswith(_REGISTER_ONLY_INTRINSICS):
        return True
    if intrinsic.startswith((*_FIRST_IN_REGISTER_INTRINSICS, *_TIED_FIRST_INTRINSICS)):
        return index == 0
    if intrinsic.startswith(_SECOND_IN_REGISTER_INTRINSICS):
        return index == 1
    if intrinsic.startswith("genx.simdcf.goto."):
        return index == 2 and not constant.is_splat_of(0)
    if intrinsic.startswith(_MESSAGE_INTRINSICS):
        is_all_true = constant.is_predicate and constant.is_splat_of(1)
        return match_vector(constant.type) is not None and not is_all_true
    return not intrinsic and is_struct_register_required(op)


def _is_omitted_sampler_operand(op: Operation, index: int) -> bool:
    """Return whether all operands from `index` are zero or undefined, so the message omits them."""
    if not get_intrinsic_name(op).startswith(_SAMPLER_INTRINSICS):
        return False
    constants = map(Constant.from_value, op.operands[index:])
    return all(constant is not None and not any(constant.lanes) for constant in constants)


def is_register_required(op: Operation, index: int, constant: Constant, device: Device) -> bool:
    """Return whether `constant` must be loaded to be operand `index` of the non-phi `op`."""
    if constant.is_undefined or _is_omitted_sampler_operand(op, index):
        return False
    if isinstance(op, llvm.InlineAsmOp):
        return not _is_exempt_asm_operand(op, index)
    is_cache_control = constant.bit_width == 8 and len(constant.lanes) in (2, 3)
    if is_cache_control and get_intrinsic_name(op).startswith("vc.internal.lsc."):
        return False
    if is_immediate_write(op) and index == 1:
        return not constant.is_simple(device, op)
    return _is_register_only_operand(op, index, constant) or not constant.is_simple(device, op)
