"""The patterns of the `genx` ops, which both of their lowerings match."""

from xdsl.ir import Operation, SSAValue

from vdialects import genx
from vdialects.genx.literals import LiteralOp, PackedOp

from ..engine import Op, variables

value, source, old, new, indirect, mask, type = variables("value source old new indirect mask type")
rdregion, wrregion = Op(genx.RdRegionOp), Op(genx.WrRegionOp)
wrconstregion = Op(genx.WrConstRegionOp)

LITERALS = Op(LiteralOp)(type=type), Op(PackedOp)(type=type)
CONSTANT_LOADS = Op(genx.ConstantOp)(value), Op(genx.ConstantPredOp)(value)
REGION_READ = rdregion(source, *indirect, type=type)
REGION_WRITES = wrregion(old, new, [*indirect], [*mask]), wrconstregion(old, new)


def get_indirect_and_mask(write: Operation) -> tuple[SSAValue | None, SSAValue | None]:
    """Return the optional operands of a region `write`. `genx.wrconstregion` has neither."""
    return (write.indirect, write.mask) if isinstance(write, genx.WrRegionOp) else (None, None)
