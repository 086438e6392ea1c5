"""Reads the processor, the features and the float modes that AMD GPU code is compiled for."""

import re

from xdsl.ir import Operation

from ..llvm_builder.attributes import get_attribute_value
from ..machine import Machine
from ..symbols import find_enclosing_function


def compute_wavefront_size(cpu: str, features: str) -> int | None:
    """Return the wavefront size that `features` sets, or else the default of `cpu`, if known."""
    if sizes := re.findall(r"\+wavefrontsize(32|64)", features):
        return int(sizes[-1])
    generation = re.fullmatch(r"gfx(\d+)\w\w", cpu)
    return generation and (32 if int(generation[1]) >= 10 else 64)


def get_cpu_and_features(op: Operation) -> tuple[str, str]:
    """Return the processor and the features of the function that is or contains `op`."""
    machine = Machine.from_op(op)
    function = op if op.name == "llvm.func" else find_enclosing_function(op) or op
    function_features = get_attribute_value(function, "target_features")
    features = [
        machine.features,
        *(feature.data for feature in (function_features.features if function_features else ())),
    ]
    return get_attribute_value(function, "target_cpu") or machine.cpu, ",".join(features)


def has_flush_to_zero_mode(function: Operation, *, in_f32: bool) -> bool:
    mode = get_attribute_value(function, "denormal_fp_math_f32") if in_f32 else None
    mode = mode or get_attribute_value(function, "denormal_fp_math")
    return isinstance(mode, str) and mode.startswith(("preserve-sign", "positive-zero"))
