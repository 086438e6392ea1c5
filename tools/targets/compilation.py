"""Compiles a module to object code that Python can load and call."""

from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, UnitAttr

from ...patterns.amdgpu_lib.source_folds import POWERS_FOLDED, fold_source_powers
from ...patterns.checks import CHECKED
from ...patterns.device import CPU, get_device
from ...patterns.loop_hints import SCALAR_MODULE
from ...patterns.lowering.to_llvm import lower_module
from ...patterns.machine import Machine
from ...patterns.normalize.desugaring.constructors import CONSTRUCTORS, DESTRUCTORS, add_caller
from ...patterns.pipelines import OptimizePass, allow_fast_math, restore_loops
from ...patterns.remarks import TIMED_OUT, remarks_of
from ...patterns.runtime.library import FAIL
from ...patterns.runtime.tracking import HEAP, HOST_FUNCTIONS
from ...patterns.runtime.visibility import internalize_definitions
from ...patterns.symbols import get_symbol_name
from ...patterns.tensors.passes import bufferize_module
from ..codegen.function_labels import collect_function_labels
from ..codegen.large_globals import detach_large_data
from ..runtime.compiled_module import CompiledModule
from ..runtime.devices import LOAD
from ..runtime.global_data import GlobalData
from ..runtime.signature import Signature, collect_public_functions, collect_signatures
from .cpu import CpuTarget
from .entry_points import add_entry_point, collect_entry_labels
from .heap_roots import add_root_table
from .user_passes import DeferredPasses


def compile_any_kernels(module: ModuleOp) -> None:
    """Compile the kernels that the CPU code of `module` launches, if there can be any."""
    has_gpu_ops = any(op.name.startswith("gpu.") for op in module.walk())
    if (has_gpu_ops or get_device(module) != CPU) and not Machine.from_op(module).is_gpu:
        from .kernels import compile_kernels  # Most programs need none of its imports.

        compile_kernels(module)


def prepare_for_lowering(
    module: ModuleOp,
    machine: Machine,
    *,
    optimize: bool,
    fast_math: bool,
    passes: DeferredPasses | None = None,
) -> None:
    """Record `machine` in `module`, and run the passes that precede lowering, in place."""
    machine.write_attribute(module)
    fold_source_powers(module)
    if optimize:
        OptimizePass(fast_math).apply(Context(), module)
    else:
        restore_loops(module)
        module.attributes[SCALAR_MODULE] = UnitAttr()
        if fast_math:
            allow_fast_math(module)
    if passes is not None:
        # Optimisation may have made the operands of the user's ops constant.
        module.attributes[POWERS_FOLDED] = UnitAttr()
        old_ops = set(module.walk())
        passes.apply(module, machine)
        for op in module.walk() if fast_math else ():
            if op not in old_ops and not op.regions:
                allow_fast_math(op)
    compile_any_kernels(module)


def compile_for_machine(
    machine: Machine,
    module: ModuleOp,
    *,
    optimize: bool = True,
    fast_math: bool = False,
    checked: bool = True,
    passes: DeferredPasses | None = None,
) -> CompiledModule:
    """Lower `module` in place, and compile it for `machine` with an entry point per function."""
    bufferize_module(module, fuse=optimize)
    signatures, uncallable_errors = collect_signatures(module)
    callers = add_caller(module, CONSTRUCTORS), add_caller(module, DESTRUCTORS)
    hooks = [caller and Signature.from_function(caller, ()) for caller in callers]
    types = {name: op.function_type for name, op in collect_public_functions(module).items()}
    if checked:
        module.attributes[CHECKED] = UnitAttr()
    prepare_for_lowering(module, machine, optimize=optimize, fast_math=fast_math, passes=passes)
    is_reproducible = TIMED_OUT not in module.attributes
    returns_arrays = any(spec.kind == "array" for s in signatures for spec in s.results)
    lower_module(module, hosted=True, required=[HEAP] * returns_arrays)
    definitions = {get_symbol_name(op): op for op in module.ops}
    for name in definitions.keys() & {*HOST_FUNCTIONS, FAIL}:
        definitions[name].properties["linkage"] = llvm.LinkageAttr("external")
    internalize_definitions(module, export_interfaces=False)
    for signature in (*signatures, *filter(None, hooks)):
        add_entry_point(module, signature, types[signature.name], definitions)
    if has_heap := HEAP in definitions:
        add_root_table(module)
    global_data = tuple(GlobalData(*fields) for fields in detach_large_data(module))
    code = CpuTarget(machine).generate_code(module)
    remarks = tuple(remarks_of(module))
    labels = collect_function_labels(module) | collect_entry_labels(signatures)
    return CompiledModule(
        code,
        tuple(signatures),
        uncallable_errors,
        remarks,
        machine,
        is_reproducible,
        has_heap,
        labels,
        global_data,
        get_device(module) if LOAD in definitions else CPU,
        *(hook and hook.entry for hook in hooks),
    )
