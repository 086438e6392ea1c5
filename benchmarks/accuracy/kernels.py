"""Loops that map one math function over arrays."""

import numpy as np
from xdsl.dialects.builtin import f16, f32, f64

from vdialects.amdgpu_lib.functions import MATH, STANDARD

TYPES = {"f16": (f16, np.float16), "f32": (f32, np.float32), "f64": (f64, np.float64)}


def get_type_names(function):
    return list(TYPES) if function.form in (STANDARD, MATH) else ["f32"]


def format_kernel_name(function, type_name, lane_count):
    return f"{function.op_name.replace('.', '_')}_{type_name}_{lane_count}"


def format_kernel(function, type_name, lane_count, flags=""):
    """Return MLIR that maps `function` over arrays, `lane_count` at a time. 1 uses scalars."""
    element_types = [type_name if kind == "f" else "i32" for kind in function.operands]
    operand_count = len(element_types)
    element_types += [type_name] * len(function.results)
    types = [e if lane_count == 1 else f"vector<{lane_count}x{e}>" for e in element_types]
    dialect = "memref" if lane_count == 1 else "vector"

    def format_access(k):
        return f"%a{k}[%i] : memref<?x{element_types[k]}>" + (
            f", {types[k]}" if lane_count > 1 else ""
        )

    names = [f"%v{k}" for k in range(len(types))]
    signature = ", ".join(types[: 2 if "i" in function.operands else 1])
    body = [
        *(f"%v{k} = {dialect}.load {format_access(k)}" for k in range(operand_count)),
        (
            f"{', '.join(names[operand_count:])} = {function.op_name} "
            f"{', '.join(names[:operand_count])} {flags} : {signature}"
        ),
        *(f"{dialect}.store %v{k}, {format_access(k)}" for k in range(operand_count, len(types))),
    ]
    arguments = ", ".join(f"%a{k}: memref<?x{e}>" for k, e in enumerate(element_types))
    return f"""func.func @{format_kernel_name(function, type_name, lane_count)}({arguments}) {{
      %zero = arith.constant 0 : index
      %step = arith.constant {lane_count} : index
      %n = memref.dim %a0, %zero : memref<?x{type_name}>
      scf.for %i = %zero to %n step %step {{
        {" ".join(body)}
      }}
      return
    }}"""


def run_kernel(program, function, type_name, lane_count, operands):
    results = [np.empty_like(operands[0]) for _ in function.results]
    program[format_kernel_name(function, type_name, lane_count)](*operands, *results)
    return results
