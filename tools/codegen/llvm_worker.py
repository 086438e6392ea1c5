"""Runs LLVM's optimiser and one of its back ends.

It imports nothing from vdialects, so that it starts quickly as a subprocess. As a script, it reads
a JSON request from stdin, and writes assembly or an object file to stdout.
"""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding

_llvm: Any = llvmlite.binding

_MASKED_STORE = "llvm.masked.store."
_OPAQUE_MASK_STORE = """
declare void @{intrinsic}({data}, {pointer}, {mask})
define linkonce_odr void @{name}({data} %data, {pointer} %pointer, {mask} %mask) alwaysinline {{
  %zero = call i32 asm "", "=r,0"(i32 0) nounwind willreturn memory(none)
  %is_set = icmp ne i32 %zero, 0
  %lanes = select i1 %is_set, {mask} zeroinitializer, {mask} %mask
  call void @{intrinsic}({data} %data, {pointer} %pointer, {mask} %lanes)
  ret void
}}
"""


class CodeRequest(NamedTuple):
    """The LLVM IR in `text`, and how to compile it. The defaults suit a CPU."""

    text: str
    triple: str
    cpu: str
    features: str
    assembly: bool
    """Whether the result is assembly, and not an object file."""
    speed_level: int = 3
    """The level of the optimiser, which does not run at 0."""
    transforms_loops: bool = True
    """Whether LLVM vectorises and unrolls the loops whose metadata does not forbid it."""
    parses_with_layout: bool = False
    """Whether the data layout gives the address spaces and alignments that `text` omits."""
    global_options: Sequence[str] = ()
    """Command-line options of LLVM. They last until the process ends."""
    library_paths: Sequence[str] = ()
    """Bitcode files to link, in order."""
    library_text: str = ""
    """LLVM IR to link after those files."""
    kernels: Sequence[str] = ()
    """The only functions that stay visible, if libraries are linked."""
    defers_inline_assembly: bool = False
    """Whether the result is bitcode if inline assembly remains, which llvmlite only parses for
    the host."""
    is_part: bool = False
    """Whether the result is optimised LLVM IR, for the `other_parts` of a later request."""
    other_parts: Sequence[str] = ()
    """Optimised LLVM IR to link with `text`, which is then optimised already too."""


@cache
def _initialize_llvm() -> None:
    _llvm.initialize_all_targets()
    _llvm.initialize_all_asmprinters()
    _llvm.initialize_native_asmparser()


def create_target_machine(triple: str, cpu: str, features: str, speed_level: int = 3) -> Any:
    _initialize_llvm()
    return _llvm.Target.from_triple(triple).create_target_machine(
        cpu=cpu, features=features, opt=3 if speed_level else 0, reloc="pic", codemodel="small"
    )


def _link_libraries(module: Any, request: CodeRequest, context: Any) -> None:
    """Link the libraries of `request` into `module`, and hide their definitions."""
    exported_names = {variable.name for variable in module.global_variables}
    libraries = [_llvm.parse_bitcode(Path(p).read_bytes(), context) for p in request.library_paths]
    for library in (*libraries, _llvm.parse_assembly(request.library_text, context)):
        library.triple, library.data_layout = module.triple, module.data_layout
        # ROCm's `printf` prints nothing, and LLVM only lowers the calls of an undefined one.
        with suppress(NameError):
            library.get_function("printf").name = "vd.unused_printf"
            library.get_function("__printf_alloc").linkage = "weak_odr"  # Links it unreferenced.
        module.link_in(library)
    for function in module.functions:
        if not function.is_declaration and function.name not in request.kernels:
            function.linkage = "internal"
    for variable in module.global_variables:
        is_external = variable.name in exported_names or variable.name.startswith("llvm.")
        if not variable.is_declaration and not is_external:
            variable.linkage = "internal"


def _run_passes(pass_manager: Any, module: Any, pass_builder: Any) -> None:
    pass_manager.run(module, pass_builder)
    # An empty `_dispose` precedes this one in the MRO, so `close` would free nothing.
    _llvm.newpassmanagers.NewPassManager._dispose(pass_manager)
    pass_manager.detach()


def _optimize_module(module: Any, target: Any, request: CodeRequest, context: Any) -> None:
    options = _llvm.create_pipeline_tuning_options(speed_level=request.speed_level)
    options.slp_vectorization = True
    options.loop_vectorization = request.transforms_loops
    options.loop_interleaving = options.loop_unrolling = request.transforms_loops
    pass_builder = _llvm.create_pass_builder(target, options)
    # Where arrays are `noalias`, what LLVM still tests are rows of one array. Hoisted out of the
    # outer loop, such a test always fails. The option is global, so llvmlite's reentrant lock
    # keeps other threads out of LLVM until its default is restored.
    with _llvm.ffi.lib._lock:
        _llvm.set_option("vdialects", "-hoist-runtime-checks=false")
        try:
            _run_passes(pass_builder.getModulePassManager(), module, pass_builder)
        finally:
            _llvm.set_option("vdialects", "-hoist-runtime-checks=true")
    if module.triple.startswith("x86") and _hide_constant_masks(module, context):
        (inliner := _llvm.create_new_module_pass_manager()).add_always_inliner_pass()
        _run_passes(inliner, module, _llvm.create_pass_builder(target, options))


def _collect_constant_mask_stores(module: Any) -> set[str]:
    """Return the intrinsics for masked integer stores that `module` calls with a constant mask."""
    stores = {
        function.name
        for function in module.functions
        if function.name.startswith(_MASKED_STORE)
        and next(next(function.arguments).type.elements).type_kind == _llvm.TypeKind.integer
    }
    blocks = (block for function in module.functions if stores for block in function.blocks)
    calls = ([*op.operands] for block in blocks for op in block.instructions if op.opcode == "call")
    return {call[-1].name for call in calls if call[-1].name in stores and call[-2].is_constant}


def _hide_constant_masks(module: Any, context: Any) -> bool:
    """Replace those intrinsics with wrappers that make the mask opaque. Return whether any exist.

    Given a constant mask of one lane and a truncated value, LLVM 22 stores the untruncated lane
    with AVX-512. Its vectoriser and unroller make such stores from a condition on the counter.
    """
    for intrinsic in (intrinsics := sorted(_collect_constant_mask_stores(module))):
        function = module.get_function(intrinsic)
        data, pointer, mask = (argument.type for argument in function.arguments)
        function.name = f"vd.{intrinsic}"  # llvmlite cannot change a call, but can rename a callee.
        wrapper = _OPAQUE_MASK_STORE.format(
            name=function.name, intrinsic=intrinsic, data=data, pointer=pointer, mask=mask
        )
        wrappers = _llvm.parse_assembly(wrapper, context)
        wrappers.triple, wrappers.data_layout = module.triple, module.data_layout
        module.link_in(wrappers)
    return bool(intrinsics)


def _has_inline_assembly(module: Any) -> bool:
    blocks = (block for function in module.functions for block in function.blocks)
    calls = ([*op.operands] for block in blocks for op in block.instructions if op.opcode == "call")
    return any(call[-1].value_kind == _llvm.ValueKind.inline_asm for call in calls)


def generate_code(request: CodeRequest) -> bytes:
    """Return assembly or an object file. Invalid IR raises `RuntimeError` before any pass runs."""
    for option in request.global_options:
        _llvm.set_option("vdialects", option)
    target = create_target_machine(
        request.triple, request.cpu, request.features, request.speed_level
    )
    layout = str(target.target_data)
    text = f'target datalayout = "{layout}"\n' * request.parses_with_layout + request.text
    # The module must be disposed of before its context.
    with _llvm.create_context() as context, _llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = request.triple, layout
        module.verify()
        if request.library_paths:
            _link_libraries(module, request, context)
        for part in request.other_parts:
            module.link_in(_llvm.parse_assembly(part, context))
        if request.speed_level and not request.other_parts:
            _optimize_module(module, target, request, context)
        if request.is_part:
            return str(module).encode()
        if request.assembly:
            return target.emit_assembly(module).encode()
        if request.defers_inline_assembly and _has_inline_assembly(module):
            return module.as_bitcode()
        return target.emit_object(module)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(generate_code(CodeRequest(**json.load(sys.stdin))))
    except RuntimeError as error:
        sys.exit(str(error))
