"""The pipeline `vd-optimize`."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.utils import FastMathAttrBase, FastMathFlag
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import InputError, UnsupportedError
from vdialects.polly import ScopOp
from vdialects.upstream.verifier import verify_module

from .amdgpu_lib.passes import RAISE_DECLARED_PASS, PipelineSimplifyPass
from .engine import RulePipeline
from .floor import FLOOR_ONLY
from .floor.remarks import collect_loop_locations, remark_on_remaining_loops
from .floor.versioning import VersionLoopsPass
from .internal_errors import is_strict, report_internal_error
from .kernels.outlining import outline_kernels
from .machine import Machine
from .normalize.passes import NormalizePass
from .polly.codegen import CodegenPass
from .polly.detect import DetectPass
from .polly.expand import ExpandCopiesPass
from .polly.schedule import SchedulePass, schedule_scop
from .remarks import add_remark
from .searches.passes import VectorizeSearchesPass
from .tensors.passes import bufferize_module
from .vector.shrink_loads import ShrinkLoadsPass
from .vector.simplify_shuffles import SimplifyShufflesPass

FAST_MATH_FLAGS = frozenset(map(FastMathFlag, ("reassoc", "contract", "nsz", "arcp", "afn")))
_MATH_STAGES = (RAISE_DECLARED_PASS, PipelineSimplifyPass())
_GENERATION_STAGES = (CodegenPass(), ExpandCopiesPass())
_VECTOR_STAGES = (SimplifyShufflesPass(), ShrinkLoadsPass())


def _collect_scops(module: ModuleOp) -> list[ScopOp]:
    return [op for op in module.walk() if isinstance(op, ScopOp)]


def _is_never_selected(scop: ScopOp) -> bool:
    return scop.when is not None and scop.when.data == "false"


def _restore_loop(scop: ScopOp) -> None:
    Rewriter.inline_block(scop.otherwise.block, InsertPoint.before(scop))
    Rewriter.erase_op(scop)


def restore_loops(module: ModuleOp) -> None:
    """Replace each scop with the original code in its `otherwise` region."""
    for scop in _collect_scops(module):
        _restore_loop(scop)


@dataclass(frozen=True)
class _Failure:
    stage: str
    error: Exception


def _try_stages(stages: Sequence[ModulePass], ctx: Context, module: ModuleOp) -> _Failure | None:
    """Apply `stages` and verify `module`. On an exception, roll back and return the failure."""
    snapshot = module.clone()
    stage_name = OptimizePass.name
    try:
        for stage in stages:
            stage_name = stage.name
            stage.apply(ctx, module)
        stage_name = OptimizePass.name
        verify_module(module)
    except Exception as error:
        module.body.detach_block(module.body.block)
        snapshot.body.move_blocks(module.body)
        module.attributes.clear()
        module.attributes.update(snapshot.attributes)
        return _Failure(stage_name, error)
    return None


def _apply_optional_stages(stages: Sequence[ModulePass], ctx: Context, module: ModuleOp) -> None:
    """Apply `stages`, or skip them with a remark if they fail with an internal error."""
    if (failure := _try_stages(stages, ctx, module)) is not None:
        if isinstance(failure.error, UnsupportedError):
            raise failure.error
        report_internal_error(module, "skipped an optimisation", failure.stage, failure.error)


def _try_scop(index: int, stages: Sequence[ModulePass], module: ModuleOp) -> _Failure | None:
    """Apply `stages` to a copy of `module` that retains only the scop at `index`."""
    copy = module.clone()
    for other_index, scop in enumerate(_collect_scops(copy)):
        if other_index != index:
            _restore_loop(scop)
    return _try_stages(stages, Context(), copy)


def _generate_code(ctx: Context, module: ModuleOp, is_from_input: Sequence[bool]) -> None:
    """Generate code for each scop that compiles in isolation, and restore the other loops.

    `is_from_input` says whether each scop was in the input, which makes its errors user errors.
    """
    failures = [_try_scop(index, _GENERATION_STAGES, module) for index in range(len(is_from_input))]
    for scop, is_user_scop, failure in zip(
        _collect_scops(module), is_from_input, failures, strict=True
    ):
        if failure is None:
            continue
        if is_user_scop and isinstance(failure.error, InputError):
            raise failure.error
        report_internal_error(scop, "left to LLVM", failure.stage, failure.error)
        _restore_loop(scop)
    for stage in _GENERATION_STAGES:
        stage.apply(ctx, module)


def _schedule_loops(ctx: Context, module: ModuleOp, loop_locations: Sequence[str]) -> list[bool]:
    """Detect and schedule scops. Return, for each scop, whether it was in the input."""
    if FLOOR_ONLY in module.attributes:
        restore_loops(module)
        return []
    input_scops = set(_collect_scops(module))
    DetectPass().apply(ctx, module)
    for scop in (scops := _collect_scops(module)):
        if scop not in input_scops:
            schedule_scop(scop)
        elif _is_never_selected(scop):
            add_remark(scop, "left to LLVM: its `when` is false; delete that to run its schedule")
        else:
            add_remark(scop, "kept the schedule that it came with")
    remark_on_remaining_loops(module, loop_locations)
    for scop in filter(_is_never_selected, scops):
        if scop not in input_scops:  # Spares `polly-codegen` the check of an unused schedule.
            _restore_loop(scop)
    return [scop in input_scops for scop in _collect_scops(module)]


@dataclass(frozen=True)
class _ScheduleLoopsPass(ModulePass):
    name = SchedulePass.name
    loop_locations: Sequence[str]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _schedule_loops(ctx, op, self.loop_locations)


def allow_fast_math(root: Operation) -> None:
    """Add `FAST_MATH_FLAGS` to every op. NaN and infinities keep their semantics."""
    for op in root.walk():
        for name, flags in op.properties.items():
            if isinstance(flags, FastMathAttrBase):
                op.properties[name] = type(flags)(tuple(flags.data | FAST_MATH_FLAGS))


def _normalize_module(ctx: Context, module: ModuleOp, fast_math: bool) -> None:
    if fast_math:
        RAISE_DECLARED_PASS.apply(ctx, module)  # A `func.call` has no flags to set.
        allow_fast_math(module)
    NormalizePass().apply(ctx, module)
    outline_kernels(module)  # Kernels get copies of their callees before those become CPU code.


def detect_scops(module: ModuleOp, fast_math: bool) -> None:
    """Apply the stages of `vd-optimize` that precede `polly-schedule`."""
    bufferize_module(module, fuse=True)
    _normalize_module(ctx := Context(), module, fast_math)
    for stage in (*_MATH_STAGES, DetectPass()):
        stage.apply(ctx, module)


@dataclass(frozen=True)
class OptimizePass(RulePipeline):
    """Apply the default optimisations. Without fast-math flags, no result changes."""

    name = "vd-optimize"
    fast_math: bool = False
    """Give every op the flags `reassoc`, `contract`, `nsz`, `arcp` and `afn`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        bufferize_module(op, fuse=True)
        loop_locations = collect_loop_locations(op)
        _normalize_module(ctx, op, self.fast_math)
        searches = () if FLOOR_ONLY in op.attributes else (VectorizeSearchesPass(),)
        stages = (
            *_MATH_STAGES,
            _ScheduleLoopsPass(loop_locations),
            *_GENERATION_STAGES,
            *searches,
            *_VECTOR_STAGES,
            VersionLoopsPass(),
        )
        if (failure := _try_stages(stages, ctx, op)) is None:
            return
        verify_module(op)  # An invalid program or target is the user's error.
        Machine.from_op(op)
        # Retry with a snapshot for each step, so that only the failing step is skipped.
        _apply_optional_stages(_MATH_STAGES, ctx, op)
        _generate_code(ctx, op, _schedule_loops(ctx, op, loop_locations))
        _apply_optional_stages((*searches, *_VECTOR_STAGES), ctx, op)
        _apply_optional_stages((VersionLoopsPass(),), ctx, op)
        if is_strict():  # The failure did not reproduce.
            report_internal_error(op, "optimised again", failure.stage, failure.error)
