"""Rewrites function values as addresses, and indirect calls as direct ones.

    %f = func.constant @inc             %f = llvm.mlir.addressof @inc
    func.call_indirect %g(%x)    ==>    if %g == addressof @inc: func.call @inc(%x)
                                        else: assert %g == addressof @dec; func.call @dec(%x)

So the analyses that follow calls see every callee.
"""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import cf, func, llvm, scf
from xdsl.dialects.builtin import FunctionType, ModuleOp, SymbolRefAttr, i64
from xdsl.ir import Attribute, Block, Region, SSAValue

from vdialects.errors import InputError, UnsupportedError
from vdialects.upstream.func import CallIndirectOp, ConstantOp

from ...builder import OpBuilder
from ...llvm_builder.global_data import build_address
from ...llvm_builder.types import POINTER
from ...symbols import find_symbol
from .retyping import SourceTypes, replace_types

type ArmBuilder = Callable[[OpBuilder], Sequence[SSAValue]]


def build_branch(
    condition: SSAValue, build_then: ArmBuilder, build_else: ArmBuilder, build: OpBuilder
) -> Sequence[SSAValue]:
    """Build an `scf.if` that yields the values of one of its two arms."""
    arms, types = (Block(), Block()), list[Attribute]()
    for arm, build_arm in zip(arms, (build_then, build_else), strict=True):
        types = build.into(arm).op(scf.YieldOp, build_arm(build.into(arm))).operand_types
    return build.insert(scf.IfOp(condition, types, Region(arms[0]), Region(arms[1]))).results


def _build_dispatch(call: Any, names: Sequence[str], build: OpBuilder) -> Sequence[SSAValue]:
    """Call the one of `names` whose address `call` has. Halving them keeps the nesting shallow."""
    pointer, *arguments = call.operands
    address, half = build(llvm.PtrToIntOp, pointer, type=i64), len(names) // 2
    is_match = None
    for name in names[: half or 1]:
        candidate = build(llvm.PtrToIntOp, build_address(name, build), type=i64)
        is_equal = build.compare("eq", address, candidate)
        is_match = is_equal if is_match is None else build.select(is_match, is_match, is_equal)
    assert is_match is not None
    if half:
        return build_branch(
            is_match,
            lambda build: _build_dispatch(call, names[:half], build),
            lambda build: _build_dispatch(call, names[half:], build),
            build,
        )
    build.insert(cf.AssertOp(is_match, "the callee comes from no func.constant in this module"))
    callee = SymbolRefAttr(names[0])
    return build.op(func.CallOp, arguments, call.result_types, callee=callee).results


def lower_function_values(module: ModuleOp) -> None:
    """Remove `func.constant`, `func.call_indirect` and the values of function type."""
    candidates: dict[Attribute, dict[str, None]] = {}
    for op in module.walk():
        if isinstance(op, ConstantOp):
            function = find_symbol(name := op.value.root_reference.data, op)
            if not isinstance(function, func.FuncOp) or function.function_type != op.result.type:
                raise InputError.from_op(op, f"there is no function @{name} of {op.result.type}")
            candidates.setdefault(op.result.type, {})[name] = None

    def rewrite_op(op: Any, types: SourceTypes, build: OpBuilder) -> Sequence[SSAValue] | None:
        if isinstance(op, ConstantOp):
            return [build_address(op.value.root_reference.data, build)]
        if not isinstance(op, CallIndirectOp):
            return None
        if (type := types.operands[0]) not in candidates:
            cause = f"no func.constant has the type {type}; call a pointer from C with llvm.call"
            raise UnsupportedError.from_op(op, cause)
        return _build_dispatch(op, list(candidates[type]), build)

    replace_types(module, lambda t: POINTER if t.__class__ is FunctionType else None, rewrite_op)
