"""The one table of what an op costs on a CPU, and of whether it can be speculated."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from xdsl.ir import Operation
from xdsl.traits import is_speculatable

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.traits import Elementwise
from vdialects.upstream.types import get_element_bit_width, is_float

from ..attributes import read_attribute
from ..elementary.operations import find_fused_trace
from ..elementary.tracing import Trace
from ..engine import get_fast_math_flags
from ..hardware.record import Hardware
from ..values import find_defining_op, get_constant_lanes
from .expansion_costs import estimate_expansion_cost
from .purity import PURE_CALL, is_opaque_op, is_pure, is_pure_call
from .user_ops import has_vector_form, is_user_op

type Port = Literal["load", "store", "add", "multiply", "simple", "shuffle", "slow"]
"""A class of execution ports. `slow` is the divider, which is not pipelined."""


@dataclass(frozen=True)
class OpCost:
    """The execution port of an op, its instructions per register, and their total latency."""

    port: Port
    count: float
    latency: float
    is_scalarized: bool = False
    """There is no vector instruction, so each lane takes `count` instructions."""
    has_extra_scalar_op: bool = False
    """The scalar form takes a second instruction: a compare, or a move between register files."""
    can_trap: bool = False
    is_library_call: bool = False
    """The op takes many instructions: an elementary function's expansion, or a call of libm."""

    @property
    def is_cheap(self) -> bool:
        """Whether the op takes a few cycles and cannot trap, so that it can be speculated."""
        return not (self.can_trap or self.is_library_call or self.port == "slow")


_FREE = OpCost("simple", 0, 0)
_SIMPLE = OpCost("simple", 1, 1)
_DIVIDE_BY_CONSTANT = OpCost("multiply", 3, 6, can_trap=True)
_DEFAULT_HARDWARE = Hardware()
_LANE_COUNTS = (4, 8, 16, 32, 64, 2)
_MAX_CHEAP_COUNT = 4
_CALL_OP_COUNT = 8
"""The instructions of a call and its return, with the spills around them."""


def _get_call_cost(cpu: Hardware) -> OpCost:
    count, latency = cpu.library_call_op_count, cpu.library_call_latency
    return OpCost("multiply", count, latency, is_library_call=True)


def _list_rows(cpu: Hardware) -> list[tuple[OpCost, dict[str, str]]]:
    """Return each cost, with the op names of each dialect that have it."""
    return [
        (
            _FREE,
            {
                "arith": "constant index_cast index_castui bitcast",
                "llvm": "bitcast",
                "scf": "yield",
                "polly": "index staged",
                "amdgpu_lib": "wavefront_size",
            },
        ),
        (
            _SIMPLE,
            {
                "arith": "addi addui_extended subi andi ori xori shli shrsi shrui cmpi select negf",
                "math": "absf absi ctlz cttz ctpop",
                "llvm": "add sub and or xor shl lshr ashr icmp select fneg intr.fabs",
                "scf": "if",
                "amdgpu_lib": "fabs",
            },
        ),
        (replace(_SIMPLE, has_extra_scalar_op=True), {"arith": "minsi maxsi minui maxui"}),
        (
            OpCost("shuffle", 1, cpu.shuffle_latency),
            {"arith": "extsi extui extf", "llvm": "sext zext fpext"},
        ),
        (
            OpCost("shuffle", 2, cpu.shuffle_latency),
            {"arith": "trunci truncf", "llvm": "trunc fptrunc"},
        ),
        (
            OpCost("multiply", 1, cpu.conversion_latency, has_extra_scalar_op=True),
            dict.fromkeys(("arith", "llvm"), "sitofp uitofp fptosi fptoui"),
        ),
        (
            OpCost("multiply", 1, cpu.integer_multiply_latency),
            {"arith": "muli mulsi_extended mului_extended", "llvm": "mul"},
        ),
        (
            OpCost("add", 1, cpu.float_add_latency),
            {
                "arith": "addf subf cmpf minimumf maximumf minnumf maxnumf",
                "math": "floor ceil trunc roundeven copysign isnan isinf isfinite isnormal",
                "llvm": "fadd fsub fcmp intr.ceil intr.floor intr.copysign intr.maxnum intr.minnum",
                "amdgpu_lib": "floor ceil trunc rint copysign fmin fmax",
            },
        ),
        (
            OpCost("add", 2, 2 * cpu.float_add_latency),
            {"math": "round clampf", "amdgpu_lib": "round fdim"},
        ),
        (
            OpCost("multiply", 1, cpu.float_multiply_latency),
            {
                "arith": "mulf",
                "math": "fma",
                "vector": "fma",
                "llvm": "fmul intr.fma",
                "amdgpu_lib": "fma mad",
            },
        ),
        (
            OpCost("slow", cpu.float_divide_cycles, cpu.float_divide_latency),
            {"arith": "divf", "llvm": "fdiv", "amdgpu_lib": "divide recip"},
        ),
        (
            OpCost("slow", cpu.square_root_cycles, cpu.square_root_latency),
            {"math": "sqrt", "llvm": "intr.sqrt", "amdgpu_lib": "sqrt"},
        ),
        (
            OpCost(
                "slow",
                cpu.float_divide_cycles + cpu.square_root_cycles,
                cpu.float_divide_latency + cpu.square_root_latency,
            ),
            {"math": "rsqrt", "amdgpu_lib": "rsqrt"},
        ),
        (
            OpCost(
                "slow",
                cpu.integer_divide_cycles,
                cpu.integer_divide_latency,
                is_scalarized=True,
                can_trap=True,
            ),
            {
                "arith": "divsi divui remsi remui floordivsi ceildivsi ceildivui",
                "llvm": "sdiv udiv srem urem",
            },
        ),
        # A multiplication for each bit of the exponent.
        (OpCost("slow", 15, 40), {"math": "ipowi"}),
        (
            replace(_get_call_cost(cpu), is_scalarized=True),
            {"arith": "remf", "llvm": "frem", "amdgpu_lib": "fmod ldexp"},
        ),
    ]


@cache
def _build_cost_table(cpu: Hardware) -> dict[str, OpCost]:
    listed = {
        f"{dialect}.{name}": cost
        for cost, dialects in _list_rows(cpu)
        for dialect, names in dialects.items()
        for name in names.split()
    }
    # On a CPU, a `native_` or `half_` form is lowered like the standard one. `get_op_cost`
    # prices an elementary function, whose expansion depends on the type.
    functions = {
        name: listed.get(f"amdgpu_lib.{f.name}", _get_call_cost(cpu))
        for name, f in FUNCTIONS_BY_OP_NAME.items()
    }
    return functions | listed


OP_COSTS = _build_cost_table(_DEFAULT_HARDWARE)
"""By op name, for the decisions that do not depend on the target."""


@cache
def _get_expansion_cost(trace: Trace, cpu: Hardware, bit_width: int) -> OpCost:
    """Return the cost of `trace` as that of the multiplications that take as long."""
    table = _build_cost_table(cpu)
    cycles, latency = estimate_expansion_cost(
        trace, cpu, lambda name: ((cost := table[name]).port, cost.count, cost.latency)
    )
    count = cycles * cpu.multiply_pipes * trace.argument_formats[0].bit_width / bit_width
    return OpCost("multiply", count, latency, is_library_call=True)


def get_op_cost(op: Operation, hardware: Hardware = _DEFAULT_HARDWARE) -> OpCost:
    """Return the entry of `op` in the table. An op without one is priced once for each lane."""
    table = _build_cost_table(hardware)
    if (cost := table.get(op.name)) is not None:
        if cost.is_library_call and (trace := find_fused_trace(op)):
            return _get_expansion_cost(trace, hardware, get_element_bit_width(op.result_types[0]))
        return cost
    if is_pure_call(op):
        cost, op_count = _get_call_cost(hardware), read_attribute(op.attributes[PURE_CALL])
        is_known = isinstance(op_count, int) and op_count > 0
        count = _CALL_OP_COUNT + op_count if is_known else cost.count
        return replace(cost, count=count, is_scalarized=True, can_trap=True)
    has_float = any(map(is_float, op.operand_types))
    cost = replace(table["arith.addf"] if has_float else _SIMPLE, is_scalarized=True)
    return _apply_traits(op, cost) if is_user_op(op) and is_pure(op) else cost


def _apply_traits(op: Operation, unit: OpCost) -> OpCost:
    """Return the cost of a user's pure op, each of whose instructions costs `unit`."""
    trait = op.get_trait(Elementwise)
    count = sum(1 for _ in op.walk()) if trait is None else trait.cost
    return replace(
        unit,
        count=count,
        latency=count * unit.latency,
        is_scalarized=not any(has_vector_form(op, lane_count) for lane_count in _LANE_COUNTS),
        can_trap=bool(op.regions) or not is_speculatable(op),
    )


def is_float_division(op: Operation) -> bool:
    """Return whether `op` is an integer division whose vector form the lowering does in floats."""
    return (
        op.name in ("arith.divsi", "arith.divui", "arith.remsi", "arith.remui")
        and get_element_bit_width(op.result_types[0]) in (8, 16, 32)
        and get_constant_lanes(op.operands[1]) is None
    )


def estimate_op_cost(op: Operation, hardware: Hardware) -> OpCost:
    """Return the cost of `op` after instruction selection, which also looks at its operands."""
    cost = get_op_cost(op, hardware)
    if is_opaque_op(op):
        return cost
    if cost.can_trap and find_defining_op(op.operands[1], "arith.constant"):
        return _DIVIDE_BY_CONSTANT
    if is_float_division(op):
        return replace(cost, is_scalarized=False)  # A register takes about as long as a scalar.
    if op.name == "arith.muli":
        return replace(cost, count=max(1, get_element_bit_width(op.result_types[0]) // 16))
    is_fused = (
        op.name in ("arith.addf", "arith.subf")
        and "contract" in get_fast_math_flags(op)
        and any(find_defining_op(x, "arith.mulf") and x.has_one_use() for x in op.operands)
    )
    return replace(cost, count=0) if is_fused else cost


def is_cheap(op: Operation) -> bool:
    """Return whether `op` is an elementwise op that takes a few cycles and cannot trap."""
    if is_user_op(op) and op.get_trait(Elementwise) is not None and is_pure(op):
        return (cost := get_op_cost(op)).is_cheap and cost.count <= _MAX_CHEAP_COUNT
    is_elementwise = op.name in OP_COSTS and op.dialect_name() not in ("scf", "polly")
    return is_elementwise and OP_COSTS[op.name].is_cheap
