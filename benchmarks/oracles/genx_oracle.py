"""Compiles constants with Intel's `ocloc`, and counts and simulates the emitted instructions."""

import io
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from xdsl.context import Context
from xdsl.dialects import get_all_dialects

from vdialects.genx import GenX
from vdialects.genx.bit_encoding import Packing, bitcast_to_float, to_signed
from vdialects.genx.devices import DEVICES
from vdialects.patterns.genx.load_constants import LoadConstantsPass
from vdialects.tools.frontend import VdFrontend
from vdialects.tools.genx_target import emit_genx_ir

_LLVM_FLOATS = {"f16": "half", "f32": "float", "f64": "double"}


def parse_genx_module(text):
    context = Context()
    for name, dialect in get_all_dialects().items():
        context.register_dialect(name, dialect)
    context.load_dialect(GenX)
    return VdFrontend().parse(context, io.BytesIO(text.encode()), "genx.mlir")


def format_literal(lanes, type):
    text = ", ".join("undef" if lane is None else hex(lane) for lane in lanes)
    return f"genx.literal [{text}] : {type}"


def _get_send_intrinsic(vector, device):
    """Return the send intrinsic that keeps `vector` live, and its register count (at most 15)."""
    name = f"llvm.genx.raw.send2.noresult.i1.v{len(vector.values)}{vector.element}"
    byte_count = len(vector.values) * vector.bit_width // 8
    return name, -(-byte_count // DEVICES[device].register_bytes)


def emit_vdialects_ir(vectors, device, **options):
    """Return LLVM IR with one kernel per constant, from `genx-load-constants` and `genx-llvm`."""
    kernels = []
    for k, vector in enumerate(vectors):
        name, register_count = _get_send_intrinsic(vector, device)
        kernels.append(f"""
func.func @k{k}() attributes {{genx.kernel}} {{
  %zero = arith.constant 0 : i8
  %true = arith.constant true
  %size = arith.constant {register_count} : i8
  %unit = arith.constant 10 : i8
  %extended = arith.constant 10 : i32
  %message = arith.constant {register_count << 25} : i32
  %payload = {format_literal(vector.lanes, vector.type)}
  llvm.call_intrinsic "{name}"(%zero, %zero, %true, %size, %unit, %extended, %message, %payload)
    : (i8, i8, i1, i8, i8, i32, i32, {vector.type}) -> ()
  return
}}""")
    module = parse_genx_module("".join(kernels))
    LoadConstantsPass(device=device, **options).apply(Context(), module)
    module.verify()
    return emit_genx_ir(module)


def emit_intel_ir(vectors, device):
    """Return the same kernels with each constant as an operand, for Intel's loader to build."""
    lines = {
        'target datalayout = "e-p:64:64-i64:64-n8:16:32:64"': None,
        'target triple = "spir64-unknown-unknown"': None,
    }
    for k, vector in enumerate(vectors):
        element_type = _LLVM_FLOATS.get(vector.element, vector.element)
        type = f"<{len(vector.values)} x {element_type}>"

        def format_lane(lane, vector=vector):
            if lane is None or vector.element[0] == "i":
                return "undef" if lane is None else to_signed(lane, vector.bit_width)
            return f"0x{np.float64(bitcast_to_float(lane, vector.bit_width)).view(np.uint64):016X}"

        name, register_count = _get_send_intrinsic(vector, device)
        constant = ", ".join(f"{element_type} {format_lane(lane)}" for lane in vector.lanes)
        lines[f"declare void @{name}(i8, i8, i1, i8, i8, i32, i32, {type})"] = None
        lines[
            f"""define dllexport spir_kernel void @k{k}() "VCFunction" {{
  call void @{name}(i8 0, i8 0, i1 true, i8 {register_count}, i8 10, i32 10,
    i32 {register_count << 25},
    {type} <{constant}>)
  ret void
}}"""
        ] = None
    return "\n".join(lines)


def compile_kernels(text, device):
    """Compile the LLVM IR `text` with `ocloc`, and return each kernel's assembly by name."""
    with tempfile.TemporaryDirectory() as directory:
        environment = os.environ | {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": directory}
        assemble_command = ["llvm-as-14", "-o", "k.bc"]
        compile_command = (
            f"ocloc compile -device {device} -llvm_input -file k.bc -options -vc-codegen"
        )
        for command in (assemble_command, compile_command.split()):
            process = subprocess.run(
                command, input=text, cwd=directory, env=environment, capture_output=True, text=True
            )
            if process.returncode:
                raise RuntimeError(f"{command[0]} failed: {process.stdout}{process.stderr}")
        return {p.stem.split("_", 2)[2]: p.read_text() for p in Path(directory).glob("*.asm")}


_INSTRUCTION_PATTERN = re.compile(r"(?:\(W\) +)?([\w.]+) +\((\d+)\|M\d+\) +([^{/]*)")
_REGISTER_PATTERN = re.compile(r"(-?)(r|acc)(\d+)\.(\d+)<(?:(\d+);)?(?:(\d+),)?(\d+)>:(\w+)")
_DTYPES = dict(
    zip(
        "b ub w uw d ud q uq hf f df".split(),
        "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(),
        strict=True,
    )
)
_OPERATORS = {
    "mov": lambda a: a,
    "add": lambda a, b: a + b,
    "add3": lambda a, b, c: a + b + c,
    "mul": lambda a, b: a * b,
    "mad": lambda a, b, c: a + b * c,
    "shl": lambda a, b: a << b,
    "shr": lambda a, b: a >> b,
    "asr": lambda a, b: a >> b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
}


class KernelAssembly:
    """The instructions that build a send's payload, without the thread's prologue and epilogue."""

    def __init__(self, assembly, device):
        self.register_bytes = DEVICES[device].register_bytes
        self.instructions = []
        for line in assembly.splitlines():
            if not (match := _INSTRUCTION_PATTERN.match(line.strip())):
                continue
            name, execution_size, operands = match[1], int(match[2]), match[3].split()
            if name.startswith("send") and operands[0].startswith("null"):
                self.payload_register = int(re.match(r"r(\d+)", operands[1])[1])
                break
            is_overhead = re.match("null|r127", operands[0]) or "r0.0<" in match[3]
            if not name.startswith(("send", "load", "sync")) and not is_overhead:
                # The assembly rounds floats, and prints their exact bits in a comment.
                if exact_bits := re.search(r"// *\((0x[0-9a-f]+:\w+)\)", line, re.IGNORECASE):
                    operands[-1] = exact_bits[1]
                self.instructions.append((name, execution_size, operands))

    def __len__(self):
        return len(self.instructions)

    def __str__(self):
        return "\n".join(f"{n} ({c}) {' '.join(operands)}" for n, c, operands in self.instructions)

    def _resolve_region(self, register_files, operand, execution_size):
        """Return the typed register file of `operand`, and the element indices of its region."""
        _, file, number, subregister, vstride, width, stride, type = _REGISTER_PATTERN.fullmatch(
            operand
        ).groups()
        dtype = np.dtype(_DTYPES[type])
        first_index = int(number) * self.register_bytes // dtype.itemsize + int(subregister)
        if vstride is not None and width is None:
            width = max(int(vstride) // max(int(stride), 1), 1)
        row, column = np.divmod(np.arange(execution_size), int(width or execution_size))
        return register_files[file].view(dtype), first_index + row * int(
            vstride or 0
        ) + column * int(stride)

    def _read_source(self, register_files, operand, execution_size, destination):
        if register := _REGISTER_PATTERN.fullmatch(operand):
            file, indices = self._resolve_region(register_files, operand, execution_size)
            values = file[indices]
            values = values if values.dtype.kind == "f" else values.astype(np.int64)
            return -values if register[1] else values
        text, type = operand.split(":")
        if type == "vf":
            lanes = Packing.VF.unpack_lanes(int(text, 16), 4, 32)
            return np.resize(np.array(lanes, np.uint32), execution_size).view(np.float32)
        if type in ("v", "uv"):
            words = np.array(Packing(type).unpack_lanes(int(text, 16), 8, 16), np.uint16).view(
                np.int16
            )
            # A dword destination takes every second word.
            return np.resize(
                words[:: 2 if destination.itemsize == 4 else 1], execution_size
            ).astype(np.int64)
        dtype = np.dtype(_DTYPES[type])
        if nan := re.fullmatch(r"(-?)([qs])nan\((\w+)\)", text):
            infinity = int(np.array(f"{nan[1]}inf", dtype).view(f"u{dtype.itemsize}"))
            quiet = (nan[2] == "q") << np.finfo(dtype).nmant - 1
            text = hex(infinity | quiet | int(nan[3], 16))
        if dtype.kind == "f" and "0x" not in text:
            return np.full(execution_size, float(text), dtype)
        bits = int(text, 0) % (1 << 8 * dtype.itemsize)
        values = np.full(execution_size, bits, f"u{dtype.itemsize}").view(dtype)
        return values if dtype.kind == "f" else values.astype(np.int64)

    @property
    def can_run(self):
        """Return whether all opcodes are modelled. Intel's carries and high products are not."""
        return all(name in _OPERATORS for name, _, _ in self.instructions)

    def is_payload_equal(self, vector):
        """Simulate the instructions, and return whether the payload has the bits of `vector`."""
        register_files = {
            name: np.full(128 * self.register_bytes, 0xA5, np.uint8) for name in ("r", "acc")
        }
        for name, execution_size, (destination, *operands) in self.instructions:
            file, indices = self._resolve_region(register_files, destination, execution_size)
            sources = [
                self._read_source(register_files, operand, execution_size, file.dtype)
                for operand in operands
            ]
            with np.errstate(all="ignore"):
                file[indices] = _OPERATORS[name](*sources).astype(file.dtype)
        payload = register_files["r"][self.payload_register * self.register_bytes :].view(
            f"u{vector.bit_width // 8}"
        )
        return all(
            lane in (None, int(actual)) for lane, actual in zip(vector.lanes, payload, strict=False)
        )


def compile_constant_kernels(emit_ir, vectors, device, **options):
    assembly = compile_kernels(emit_ir(vectors, device, **options), device)
    return [KernelAssembly(assembly[f"k{k}"], device) for k in range(len(vectors))]
