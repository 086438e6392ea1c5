"""The `genx` dialect: constant loads and register regions of Intel GPUs."""

from .ops import (
    KERNEL_ATTR,
    MAX_REGION_BYTES,
    STACK_CALL_ATTR,
    ConstantOp,
    ConstantPredOp,
    GenX,
    RdRegionOp,
    RegionOp,
    WrConstRegionOp,
    WrRegionOp,
)

__all__ = [
    "KERNEL_ATTR",
    "MAX_REGION_BYTES",
    "STACK_CALL_ATTR",
    "ConstantOp",
    "ConstantPredOp",
    "GenX",
    "RdRegionOp",
    "RegionOp",
    "WrConstRegionOp",
    "WrRegionOp",
]
