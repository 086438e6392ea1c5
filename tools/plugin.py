"""The `xdsl-opt` plugin. Every `xdsl-opt` run imports this module, so everything loads lazily."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from xdsl.universe import Universe


def _create_lazy_loaders(paths: dict[str, str]) -> dict[str, Callable[[], Any]]:
    def create_loader(path: str) -> Callable[[], Any]:
        module, _, name = path.rpartition(".")
        return lambda: getattr(import_module(f"vdialects.{module}"), name)

    return {name: create_loader(path) for name, path in paths.items()}


UNIVERSE = Universe(
    all_dialects=_create_lazy_loaders(
        {
            "amdgpu_lib": "amdgpu_lib.AmdgpuLib",
            "genx": "genx.GenX",
            "polly": "polly.Polly",
        }
    ),
    all_passes=_create_lazy_loaders(
        {
            "amdgpu-lib-raise": "patterns.amdgpu_lib.passes.RaisePass",
            "amdgpu-lib-simplify": "patterns.amdgpu_lib.passes.SimplifyPass",
            "amdgpu-lib-use-native": "patterns.amdgpu_lib.passes.UseNativePass",
            "genx-load-constants": "patterns.genx.load_constants.LoadConstantsPass",
            "polly-codegen": "patterns.polly.codegen.CodegenPass",
            "polly-detect": "patterns.polly.detect.DetectPass",
            "polly-expand-copies": "patterns.polly.expand.ExpandCopiesPass",
            "polly-schedule": "patterns.polly.schedule.SchedulePass",
            "vd-apply-pdl": "patterns.pdl.passes.ApplyPDLPass",
            "vd-bufferize": "patterns.tensors.passes.BufferizePass",
            "vd-compile-kernels": "tools.targets.kernels.CompileKernelsPass",
            "vd-import-metadata": "tools.targets.metadata_import.ImportMetadataPass",
            "vd-expand-matrices": "patterns.lowering.math.matrices.ExpandMatricesPass",
            "vd-lower-kernels": "patterns.lowering.kernels.passes.LowerKernelsPass",
            "vd-lower-to-llvm": "patterns.lowering.to_llvm.LowerToLLVMPass",
            "vd-normalize": "patterns.normalize.passes.NormalizePass",
            "vd-optimize": "patterns.pipelines.OptimizePass",
            "vd-outline-kernels": "patterns.kernels.outlining.OutlineKernelsPass",
            "vd-set-target": "tools.host.SetTargetPass",
            "vd-shrink-loads": "patterns.vector.shrink_loads.ShrinkLoadsPass",
            "vd-simplify-shuffles": "patterns.vector.simplify_shuffles.SimplifyShufflesPass",
            "vd-vectorize-searches": "patterns.searches.passes.VectorizeSearchesPass",
            "vd-version-loops": "patterns.floor.versioning.VersionLoopsPass",
        }
    ),
    all_targets=_create_lazy_loaders(
        {
            "genx-llvm": "tools.genx_target.GenXTarget",
            "vd-asm": "tools.backend.AssemblyTarget",
            "vd-llvm": "tools.backend.LLVMTarget",
        }
    ),
    all_frontends=_create_lazy_loaders({"vd": "tools.frontend.VdFrontend"}),
)
