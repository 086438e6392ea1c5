"""Compiles a module to assembly or object code for a CPU."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import UnsupportedError

from ...patterns.cpus import get_machine_for_cpu
from ...patterns.loop_hints import SCALAR_MODULE
from ...patterns.machine import Machine
from ...patterns.runtime.visibility import internalize_definitions
from ...patterns.symbols import get_symbol_name
from ..codegen.emitter import Emitter
from ..codegen.ir_allowlist import find_unlisted_op
from ..codegen.large_globals import fill_placeholders, require_addressable
from ..codegen.llvm_worker import CodeRequest, generate_code
from ..codegen.subprocesses import compile_in_subprocess
from ..host_detection import get_host_machine
from .base import BaseTarget
from .llvm_ir import emit_lowered_module

type Part = tuple[str, Mapping[bytes, bytes]]
"""Optimised LLVM IR, and the data of its placeholders."""


class CpuTarget(BaseTarget):
    """A CPU. A machine with no triple or CPU name stands for the host's baseline CPU."""

    def __init__(self, machine: Machine) -> None:
        resolved = get_machine_for_cpu(machine.triple or get_host_machine().triple, machine.cpu)
        super().__init__(replace(machine, triple=resolved.triple, cpu=resolved.cpu))

    def emit_assembly(self, module: ModuleOp) -> str:
        return self.generate_code(module, assembly=True).decode()

    def emit_object(self, module: ModuleOp, aliases: Mapping[str, str] = {}) -> bytes:
        """Return an object file that exports only the C interfaces, and their `aliases`."""
        internalize_definitions(module, export_interfaces=True)
        return self.generate_code(module, aliases=aliases)

    def emit_part(self, module: ModuleOp, aliases: Mapping[str, str]) -> Part:
        """Return `module` as optimised LLVM IR for `link_parts`, with its own `aliases`."""
        internalize_definitions(module, export_interfaces=True)
        symbols = set(map(get_symbol_name, module.ops))
        aliases = {alias: symbol for alias, symbol in aliases.items() if symbol in symbols}
        placeholders: dict[bytes, bytes] = {}
        return self._run_llvm(module, aliases, placeholders, is_part=True).decode(), placeholders

    def link_parts(self, parts: Sequence[Part]) -> bytes:
        """Return one object file for two or more results of `emit_part`."""
        machine, (first, *others) = self.machine, (text for text, _ in parts)
        placeholders = {marker: data for _, items in parts for marker, data in items.items()}
        require_addressable(placeholders)
        request = CodeRequest(first, machine.triple, machine.cpu, machine.features, assembly=False)
        code = compile_in_subprocess(request._replace(other_parts=others))
        return fill_placeholders(code, placeholders)

    def generate_code(
        self, module: ModuleOp, *, assembly: bool = False, aliases: Mapping[str, str] = {}
    ) -> bytes:
        """Compile `module` as it is, to assembly or to an object file."""
        if assembly:
            return self._run_llvm(module, aliases, None, assembly=True)
        placeholders: dict[bytes, bytes] = {}
        return fill_placeholders(self._run_llvm(module, aliases, placeholders), placeholders)

    def _run_llvm(
        self,
        module: ModuleOp,
        aliases: Mapping[str, str],
        placeholders: dict[bytes, bytes] | None,
        *,
        assembly: bool = False,
        is_part: bool = False,
    ) -> bytes:
        """Compile `module` in this process, or in a subprocess if LLVM might abort."""
        machine, host, emitter = self.machine, get_host_machine(), Emitter()
        emitter.placeholders = placeholders
        text = emit_lowered_module(module, emitter) + emitter.emit_aliases(aliases)
        require_addressable(placeholders or {})
        request = CodeRequest(text, machine.triple, machine.cpu, machine.features, assembly)
        request = request._replace(
            transforms_loops=SCALAR_MODULE not in module.attributes, is_part=is_part
        )
        is_host_target = machine.triple == host.triple and machine.features in ("", host.features)
        if not is_host_target or find_unlisted_op(module) is not None:
            return compile_in_subprocess(request)
        try:
            return generate_code(request)
        except RuntimeError as error:
            raise UnsupportedError(f"LLVM rejects the lowered program: {error}".strip()) from None
