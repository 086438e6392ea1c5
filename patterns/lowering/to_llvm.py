"""The pass `vd-lower-to-llvm`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, UnrealizedConversionCastOp, bf16
from xdsl.passes import ModulePass

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.errors import UnsupportedError
from vdialects.upstream.hints import format_op_hint

from ..analysis.user_ops import is_user_op
from ..checks import is_checked
from ..checks.insertion import insert_checks
from ..device import CPU, get_device
from ..engine import RuleSet, apply_greedily
from ..floor.no_alias import keep_nests_vectorizable, outline_no_alias_regions
from ..genx import lowering as genx
from ..llvm_builder.signatures import attach_signatures, describe_functions
from ..machine import Machine
from ..normalize import affine
from ..normalize.module_summary import ModuleSummary
from ..normalize.passes import normalize_loops
from ..runtime import (
    half_floats,
    interrupts,
    linkage,
    recycling,
    stack_checks,
    team,
    tracking,
    unwinding,
)
from ..runtime import library as runtime
from ..runtime.unlinking import unlink_runtime
from ..runtime.use_after_free import insert_liveness_checks
from ..stencils import lower_stencils
from ..symbols import collect_referenced_names, find_symbol, get_callee_name, is_declaration
from ..tensors.passes import bufferize_module
from ..tensors.reuse import reuse_buffers
from . import (
    arith,
    atomics,
    control_flow,
    functions,
    memref,
    printing,
    threads,
    vector,
    vector_compute,
    vector_layout,
    vector_transfer,
    views,
)
from .allocation import allocas, global_arrays, heap
from .element_types import bfloat
from .element_types.bfloat_bits import retype_bf16_as_i16
from .element_types.one_lane import scalarize_single_lane_vectors
from .math import elementary
from .math import rules as math
from .narrow_lanes import lookups, partial_sums

if TYPE_CHECKING:
    from ..offload.lowering import HostLowering

_SHAPED_VECTOR_RULES = (
    vector_layout.RULES + vector_compute.RULES + vector_transfer.RULES + printing.RULES
)
_POLLY_RULES = partial_sums.RULES + lookups.RULES
_STRUCTURE_RULES = (genx.RULES + affine.RULES + _POLLY_RULES + _SHAPED_VECTOR_RULES).require()
_ELEMENTARY_RULES = elementary.CPU_RULES.require()
_BRANCH_RULES = (control_flow.RULES + atomics.RULES).require()
_SIGNATURE_RULES = RuleSet([functions.lower_function]).require()
_MEMORY_RULES = memref.RULES + views.RULES + heap.RULES + global_arrays.RULES
_OP_RULES = (arith.RULES + math.RULES + _MEMORY_RULES + vector.RULES + functions.RULES).require()
_CPU_OP_RULES = (bfloat.RULES + _OP_RULES).require()

_USER_OP_HINT = "; name a pass that lowers it in passes= or --passes, or before vd-lower-to-llvm"
_MATH_OP_NAMES = frozenset(FUNCTIONS_BY_OP_NAME)
_UNEXPANDED_OPS = {"polly.scop", "polly.code", "polly.strided_load", "polly.strided_store"}
_SCRATCH_CLEANUPS = (runtime.RELEASE_SCRATCH, tracking.RELEASE_TRACKED_SCRATCH)
_CLEANUP_USERS = {team.RUN_PARALLEL, unwinding.PUSH_CLEANUP}
_FALLIBLE_FUNCTIONS = {
    runtime.FAIL,
    runtime.REQUIRE,
    runtime.ALLOCATE,
    runtime.ALLOCATE_SCRATCH,
    recycling.TAKE_BLOCK,
    stack_checks.CHECK_STACK,
}


def expand_scops(module: ModuleOp) -> None:
    """Generate the code of the scops and the copies that remain in `module`."""
    if any(op.name in _UNEXPANDED_OPS for op in module.walk()):
        # isl is slow to import, and most modules come here without these ops.
        from ..polly.codegen import CodegenPass
        from ..polly.expand import ExpandCopiesPass

        for stage in (CodegenPass(), ExpandCopiesPass()):
            stage.apply(Context(), module)


def _lower_ops(
    module: ModuleOp,
    *,
    hosted: bool = False,
    offload: HostLowering | None = None,
    has_kernels: bool = False,
) -> ModuleSummary:
    """Run the lowering stages on `module`, and return its summary. This links no runtime."""
    summary = normalize_loops(module)
    if summary.op_names & _UNEXPANDED_OPS:
        expand_scops(module)
        summary = ModuleSummary.from_module(module)
    if "memref.dealloc" in summary.op_names:
        reuse_buffers(module)
    if is_checked(module):
        apply_greedily(_STRUCTURE_RULES, module)
        insert_checks(module)
        if hosted:
            insert_liveness_checks(module)
    nests = outline_no_alias_regions(module)
    outlined = threads.outline_parallel_loops(module)
    machine = Machine.from_op(module)
    is_cpu = not machine.is_gpu
    has_cpu_bits = is_cpu or has_kernels
    if not has_cpu_bits:
        memref.reject_memory_spaces(module)
    apply_greedily(_STRUCTURE_RULES, module)
    if summary.has_shaped_vectors:
        vector_layout.flatten_types(module)
    # Not from `summary`, which predates the expansion of ops such as `linalg.softmax`.
    if has_cpu_bits and any(op.name in _MATH_OP_NAMES for op in module.walk()):
        apply_greedily(_ELEMENTARY_RULES if is_cpu else elementary.KERNEL_RULES, module)
    if hosted:
        tracking.mark_tracked_ops(module)
    lifetimes = allocas.compute_lifetimes(module)
    if offload is not None:
        offload.place_data(lifetimes)
    apply_greedily(_BRANCH_RULES, module, reverse=True)
    for function in [op for op in module.ops if "function_type" in op.properties]:
        allocas.lower_allocas(function, lifetimes, has_heap=machine.has_libc)
    # Signatures go first, so that a library function that the module declares is known.
    apply_greedily(_SIGNATURE_RULES, module)
    apply_greedily(
        _CPU_OP_RULES if has_cpu_bits and summary.half_float_types else _OP_RULES, module
    )
    keep_nests_vectorizable(module, nests)
    threads.parallelize_calls(module, outlined)
    if is_cpu and bf16 in summary.half_float_types:
        retype_bf16_as_i16(module)
    if has_cpu_bits:
        scalarize_single_lane_vectors(module)
    return summary


def _reject_remaining_ops(module: ModuleOp) -> None:
    if remaining := [op for op in module.body.walk() if not op.name.startswith("llvm.")]:
        # A cast remains only because another op does, so that op is reported.
        failing_op = min(remaining, key=lambda op: isinstance(op, UnrealizedConversionCastOp))
        types = ", ".join(map(str, failing_op.result_types or failing_op.operand_types))
        message = f"cannot be lowered to LLVM{f' (types: {types})' if types else ''}"
        hint = format_op_hint(failing_op.name) or _USER_OP_HINT * is_user_op(failing_op)
        raise UnsupportedError.from_op(failing_op, message + hint)


def lower_device_ops(module: ModuleOp) -> None:
    """Lower the functions of kernels, whose `gpu` ops are gone. This links no runtime."""
    _lower_ops(module, has_kernels=True)
    _reject_remaining_ops(module)


def _link_runtime_variant(module: ModuleOp, required: list[str], *, hosted: bool) -> None:
    """Add the variant of the runtime that `module` needs."""
    calls = [op for op in module.walk() if isinstance(op, llvm.CallOp)]
    handler = find_symbol(runtime.FAIL_HANDLER, module)
    for call in calls if handler and is_declaration(handler) else ():
        # The program's own call of the handler is a failure like any other.
        if get_callee_name(call) == runtime.FAIL_HANDLER:
            call.properties["callee"] = SymbolRefAttr(runtime.FAIL)
    called = [*map(get_callee_name, calls), *required]
    machine = Machine.from_op(module)
    has_libc, sources = machine.has_libc, dict(runtime.SOURCES)
    if not has_libc:
        sources |= runtime.GPU_SOURCES
    elif hosted or (
        _FALLIBLE_FUNCTIONS.intersection(called) and _CLEANUP_USERS.intersection(called)
    ):
        sources |= unwinding.SOURCES
        if find_symbol(runtime.FAIL, module) is None:
            # From C, a callback's failure also unwinds the outer frames, which may still resume.
            cleanups = [team.JOIN_TEAM, *(_SCRATCH_CLEANUPS if hosted else ())]
            unwinding.register_cleanups(module, cleanups)
            called += [
                *sorted(collect_referenced_names(module)),
                *[unwinding.ATTEMPT, runtime.FAIL] * hosted,
            ]
    if hosted:
        sources |= unwinding.HOSTED_SOURCES | tracking.SOURCES
        sources |= stack_checks.DARWIN_SOURCES if machine.is_darwin else stack_checks.SOURCES
        sources |= recycling.SOURCES | ({} if machine.is_darwin else interrupts.SOURCES)
        called += [tracking.RUN_CALL] * (tracking.TRACK in called)
        if tracking.SOURCES.keys() & called:
            called += tracking.HOST_FUNCTIONS
    runtime.link_runtime(module, called, _lower_ops, sources, has_libc=has_libc)
    if hosted and not machine.is_darwin:
        helpers = interrupts.mark_critical_sections(module, sources)
        runtime.link_runtime(module, helpers, _lower_ops, sources, has_libc=has_libc)


def lower_module(module: ModuleOp, *, hosted: bool = False, required: Iterable[str] = ()) -> None:
    """Lower `module` in place, and define the runtime functions that are called or `required`.

    `hosted` code runs in this process: it tracks its allocations, and runs inside `vd.attempt`.
    """
    bufferize_module(module, fuse=False)
    offload = None
    if get_device(module) != CPU:
        from ..offload.lowering import HostLowering

        offload = HostLowering(module, hosted=hosted)
    if hosted:
        unlink_runtime(module)
    linkage.reserve_compiler_names(module, hosted=hosted)
    summary = _lower_ops(module, hosted=hosted, offload=offload)
    _reject_remaining_ops(module)
    machine = Machine.from_op(module)
    if machine.has_libc:
        linkage.reserve_library_names(module)
    if hosted and is_checked(module):
        stack_checks.insert_stack_checks(module)
    if offload is not None:
        offload.link_library()
    required = list(required)
    if machine.architecture in ("x86_64", "aarch64"):
        required += sorted(
            n for t in summary.half_float_types for n in half_floats.CONVERSIONS_BY_TYPE[t]
        )
    _link_runtime_variant(module, required, hosted=hosted)


@dataclass(frozen=True)
class LowerToLLVMPass(ModulePass):
    """Lower all ops to the LLVM dialect. Each rule moves an op closer to it, so this terminates."""

    name = "vd-lower-to-llvm"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lower_stencils(op)  # These two change the signatures.
        bufferize_module(op, fuse=False)
        signatures = {} if Machine.from_op(op).is_gpu else describe_functions(op)
        lower_module(op)
        attach_signatures(op, signatures)
