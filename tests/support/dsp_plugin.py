"""Another project's dialect, with one op for each case of the loop optimiser."""

from dataclasses import dataclass

from xdsl.dialects import arith, func, memref, scf
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    MemRefType,
    VectorType,
    f32,
)
from xdsl.ir import Block, Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    attr_def,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
)
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect
from xdsl.universe import Universe

from vdialects.traits import Elementwise

VECTOR_GAIN = 1.0
"""A test edits this, to change only the lowering of vectors."""


@irdl_op_definition
class GainOp(IRDLOperation):
    name = "dsp.gain"
    value, result, gain = operand_def(), result_def(), attr_def(FloatAttr)
    traits = traits_def(Pure(), Elementwise())

    def lower(self):
        gain, type = self.gain, self.result.type
        if isinstance(type, VectorType):
            gain = DenseIntOrFPElementsAttr.from_list(type, [gain.value.data * VECTOR_GAIN])
        return [constant := arith.ConstantOp(gain), arith.MulfOp(self.value, constant)]


@irdl_op_definition
class DivideOp(IRDLOperation):
    """It may trap."""

    name = "dsp.divide"
    lhs, rhs, result = operand_def(), operand_def(), result_def()
    traits = traits_def(Elementwise(cost=10))

    def lower(self):
        return [arith.DivSIOp(self.lhs, self.rhs)]


@irdl_op_definition
class NegateOp(IRDLOperation):
    """Its vector form does not verify."""

    name = "dsp.negate"
    value, result = operand_def(f32), result_def(f32)
    traits = traits_def(Pure(), Elementwise())

    def lower(self):
        return [arith.NegfOp(self.value)]


@irdl_op_definition
class ScalarCopyOp(IRDLOperation):
    """Its vector form verifies, but is not lowered."""

    name = "dsp.scalar_copy"
    value, result = operand_def(), result_def()
    traits = traits_def(Pure(), Elementwise())

    def lower(self):
        return None if isinstance(self.result.type, VectorType) else [arith.NegfOp(self.value)]


@irdl_op_definition
class WindowOp(IRDLOperation):
    """It is lowered to a call of the module's own @window."""

    name = "dsp.window"
    value, result = operand_def(f32), result_def(f32)
    traits = traits_def(Pure())

    def lower(self):
        return [func.CallOp("window", [self.value], [f32])]


@irdl_op_definition
class ApplyOp(IRDLOperation):
    name = "dsp.apply"
    value, result, body = operand_def(), result_def(), region_def("single_block")
    traits = traits_def(RecursiveMemoryEffect())

    def lower(self):
        terminator = self.body.block.last_op
        Rewriter.inline_block(self.body.block, InsertPoint.before(self), [self.value])
        self.result.replace_all_uses_with(terminator.value)
        Rewriter.erase_op(terminator)
        Rewriter.erase_op(self)


@irdl_op_definition
class YieldOp(IRDLOperation):
    name = "dsp.yield"
    value = operand_def()
    traits = traits_def(IsTerminator(), Pure())


@irdl_op_definition
class AmplifyOp(IRDLOperation):
    """It is lowered to a loop around a `dsp.gain`."""

    name = "dsp.amplify"
    signal = operand_def()


@irdl_attr_definition
class SignalType(ParametrizedAttribute, TypeAttribute):
    name = "dsp.signal"


@dataclass(frozen=True)
class ToLoopsPass(ModulePass):
    name = "dsp-to-loops"

    def apply(self, ctx, op):
        for inner in list(op.walk()):
            if isinstance(inner, func.FuncOp):
                for value in [x for x in inner.args if x.type == SignalType()]:
                    Rewriter.replace_value_with_new_type(value, MemRefType(f32, [256]))
                    inner.update_function_type()
            elif isinstance(inner, AmplifyOp):
                Rewriter.replace_op(inner, build_amplifying_loop(inner.signal))


def build_amplifying_loop(signal):
    bounds = [arith.ConstantOp.from_int_and_width(n, IndexType()) for n in (0, 256, 1)]
    body = Block(arg_types=[IndexType()])
    load = memref.LoadOp.get(signal, body.args)
    gain = GainOp(operands=[load], result_types=[f32], attributes={"gain": FloatAttr(2.0, f32)})
    body.add_ops([load, gain, memref.StoreOp.get(gain, signal, body.args), scf.YieldOp()])
    return [*bounds, scf.ForOp(*bounds, [], body)]


@dataclass(frozen=True)
class ToArithPass(ModulePass):
    name = "dsp-to-arith"

    def apply(self, ctx, op):
        for inner in list(op.walk(region_first=True)):
            if inner.dialect_name() == "dsp" and (ops := getattr(inner, "lower", list)()):
                Rewriter.replace_op(inner, ops)


OPS = [GainOp, DivideOp, NegateOp, ScalarCopyOp, WindowOp, ApplyOp, YieldOp, AmplifyOp]
UNIVERSE = Universe(
    all_dialects={"dsp": lambda: Dialect("dsp", OPS, [SignalType])},
    all_passes={"dsp-to-loops": lambda: ToLoopsPass, "dsp-to-arith": lambda: ToArithPass},
)
