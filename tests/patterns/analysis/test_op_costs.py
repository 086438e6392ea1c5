"""The op cost table is complete, and agrees with how ops are lowered."""

import re

import pytest
from xdsl.dialects import arith, math

from vdialects.amdgpu_lib import AmdgpuLib, PipeOp
from vdialects.patterns.analysis.op_costs import OP_COSTS
from vdialects.upstream import load_op_classes

ELEMENTWISE_OP_NAMES = {
    *(op.name for op in (*arith.Arith.operations, *math.Math.operations)),
    *(op.name for op in AmdgpuLib.operations if not issubclass(op, PipeOp)),
    *load_op_classes("arith"),
    *load_op_classes("math"),
}


def test_table_lists_exactly_the_elementwise_ops():
    listed = {name for name in OP_COSTS if re.match(r"(arith|math|amdgpu_lib)\.", name)}
    assert listed == ELEMENTWISE_OP_NAMES


@pytest.mark.parametrize(
    ("name", "is_library_call", "can_trap", "is_cheap"),
    [
        ("arith.remf", True, False, False),
        ("arith.remsi", False, True, False),
        ("arith.divf", False, False, False),
        ("math.ctpop", False, False, True),
        ("math.round", False, False, True),
        ("math.exp", True, False, False),
        ("amdgpu_lib.native_divide", False, False, False),
    ],
)
def test_op_is_classified(name, is_library_call, can_trap, is_cheap):
    cost = OP_COSTS[name]
    assert (cost.is_library_call, cost.can_trap) == (is_library_call, can_trap)
    assert cost.is_cheap == is_cheap
