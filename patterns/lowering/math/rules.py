"""The rules that lower `math` and `amdgpu_lib` to intrinsics, arithmetic or library calls."""

from xdsl.dialects import arith, llvm, math
from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Operation

from vdialects.amdgpu_lib import PipeOp, ReadPipeOp, WavefrontSizeOp, WritePipeOp
from vdialects.amdgpu_lib.functions import MATH
from vdialects.upstream import create_op
from vdialects.upstream import math as more_math
from vdialects.upstream.llvm.symbols import CallOp
from vdialects.upstream.llvm.syntax import extract_properties
from vdialects.upstream.types import get_element_bit_width, match_vector

from ...amdgpu_lib.calls import get_or_declare_function
from ...amdgpu_lib.terms import get_library_function, list_op_classes
from ...builder import OpBuilder
from ...elementary.catalog import FUNCTIONS as ELEMENTARY_FUNCTIONS
from ...engine import RuleSet, get_fast_math_flags, rule
from ...llvm_builder.lanes import Lanes
from ...llvm_builder.ops import build_constant, build_intrinsic_call
from ...llvm_builder.types import get_llvm_type
from ...machine import Machine
from ..element_types import bfloat
from . import cpu, gpu, integer_division, matrices, min_max, wide_integers

_INTRINSICS_WITH_POISON_FLAG: dict[type[Operation], str] = {
    math.AbsIOp: "abs",
    math.CountLeadingZerosOp: "ctlz",
    math.CountTrailingZerosOp: "cttz",
}
# LLVM's bits for the classes of floats: 2 NaNs, then the negative kinds, then the positive ones.
_FP_CLASS_MASKS: dict[type[Operation], int] = {
    more_math.IsNaNOp: 0b0000_0000_11,
    more_math.IsInfOp: 0b1000_0001_00,
    more_math.IsNormalOp: 0b0100_0010_00,
    more_math.IsFiniteOp: 0b0111_1110_00,
}


@rule(*list_op_classes())
def lower_function_of_table(root: Operation, build: OpBuilder):
    """Each target has its own lowering, but the module's own definition takes precedence."""
    vector = match_vector(root.results[0].type)
    if vector is not None and (vector.get_num_dims() != 1 or vector.get_num_scalable_dims()):
        return None
    function = get_library_function(root)
    if Machine.from_op(root).is_amdgpu:
        operands = [Lanes(operand, build, get_fast_math_flags(root)) for operand in root.operands]
        return [result.value for result in gpu.lower_math_function(function, operands, root)]
    operands = [Lanes(operand, build) for operand in root.operands]
    linked = None if function.form == MATH else gpu.call_linked_definition(function, operands, root)
    if linked is None and function.name in ELEMENTARY_FUNCTIONS:
        return None  # An earlier stage has expanded every type that it can.
    results = linked or cpu.lower_math_function(function, operands)
    users = (use.operation for use in root.results[0].uses)
    if function.name == "sqrt" and any("arcp" in get_fast_math_flags(user) for user in users):
        # A division by it would become an estimate, which is NaN at zero and at infinity.
        results = [cpu.build_optimization_barrier(results[0])]
    return [result.value for result in results]


@rule(ReadPipeOp, WritePipeOp)
def lower_pipe(root: PipeOp, build: OpBuilder):
    """The symbol encodes the operand count up to the packet's address, and any static size."""
    size = root.packet_size
    operand_count = len(root.arguments) - (2 if size is None else 0)
    suffix = "" if size is None else f"_{size.value.data}"
    name = f"__{root.name.partition('.')[2]}_{operand_count}{suffix}"
    callee = get_or_declare_function(name, root.operand_types, i32, root, is_pure=False)
    xdsl_call = llvm.CallOp(name, *root.arguments, return_type=i32, calling_convention=callee.CConv)
    xdsl_call.drop_all_references()
    properties = xdsl_call.properties
    attributes = extract_properties(CallOp, root.attributes, properties)
    return build.insert(
        create_op(CallOp, root.arguments, [i32], properties, attributes=attributes)
    ).results


@rule(WavefrontSizeOp)
def lower_wavefront_size(root: Operation, build: OpBuilder):
    """Only a GPU has wavefronts."""
    return (
        build_intrinsic_call("amdgcn.wavefrontsize", [], i32, build)
        if Machine.from_op(root).is_amdgpu
        else None
    )


@rule(*_INTRINSICS_WITH_POISON_FLAG)
def lower_bit_math(root: Operation, build: OpBuilder):
    """The last operand keeps the result defined at zero and at the minimum integer."""
    operands = [*root.operands, build_constant(0, build, i1)]
    type = get_llvm_type(root.results[0].type)
    return build_intrinsic_call(_INTRINSICS_WITH_POISON_FLAG[root.__class__], operands, type, build)


@rule(math.CtPopOp)
def lower_population_count(root: Operation, build: OpBuilder):
    """LLVM has the same operation."""
    return build_intrinsic_call("ctpop", root.operands, get_llvm_type(root.results[0].type), build)


@rule(*_FP_CLASS_MASKS)
def lower_classification(root: Operation, build: OpBuilder):
    """`llvm.is.fpclass` tests any set of float classes."""
    operands = [*root.operands, build_constant(_FP_CLASS_MASKS[root.__class__], build, i32)]
    return build_intrinsic_call("is.fpclass", operands, root.results[0].type, build)


@rule(more_math.ClampFOp)
def lower_clamp(root: Operation, build: OpBuilder):
    """A clamp is a minimum and then a maximum, both of which propagate NaN."""
    value, low, high = (
        Lanes(operand, build, get_fast_math_flags(root)) for operand in root.operands
    )
    return value.apply_op(arith.MinimumfOp, high).apply_op(arith.MaximumfOp, low).value


@rule(math.IPowIOp)
def lower_integer_power(root: Operation, build: OpBuilder):
    """This is branch-free square-and-multiply. A negative power is 0, except of 1 and -1."""
    base, exponent = (Lanes(operand, build) for operand in root.operands)
    result, square = base.convert_operand(1), base
    for bit in range(get_element_bit_width(base.type)):
        is_set = exponent.apply_op(arith.ShRUIOp, bit).is_odd()
        result = result.replace_where(is_set, result.apply_op(arith.MuliOp, square))
        square = square.apply_op(arith.MuliOp, square)
    is_not_unit = base.compare_with("ne", 1) & base.compare_with("ne", -1)
    return result.replace_where(exponent.compare_with("slt", 0) & is_not_unit, 0).value


RULES = (
    RuleSet.of_module(globals())
    + matrices.RULES
    + min_max.RULES
    + bfloat.SINGLE_ROUNDING_RULES
    + wide_integers.RULES
    + integer_division.RULES
)
