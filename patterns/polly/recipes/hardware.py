"""What a CPU's memory instructions can do, and how many ops the recipes around them take."""

from .base import LaneAccess

MIN_INDEXED_BIT_WIDTH = 32
"""The narrowest element of a gather, a lane shift, or a masked move without mask registers."""
REVERSED_MASK_OP_COUNT = 4
INDEX_TO_ADDRESS_OP_COUNT = 1.5
LANE_REDUCTION_SHUFFLE_COUNT = 6


def has_mask_registers(access: LaneAccess) -> bool:
    return access.machine.hardware.has_mask_registers


def has_masked_move(access: LaneAccess) -> bool:
    """Return whether one instruction makes a masked access to elements of this width."""
    is_wide = access.bit_width >= MIN_INDEXED_BIT_WIDTH
    return has_mask_registers(access) or (is_wide and access.machine.hardware.has_masked_moves)
