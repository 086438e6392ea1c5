"""The traits by which other dialects describe their ops to the loop optimiser."""

from dataclasses import dataclass

from xdsl.traits import NoMemoryEffect


@dataclass(frozen=True)
class Elementwise(NoMemoryEffect):
    """Declare that an op has no effect, and that on vectors it computes each lane on its own.

    The vector form has the same attributes, and a vector of one length for each operand and
    result. Each lane must get the bits of the scalar form. With xDSL's `Pure` as well, the op may
    also run where the source does not run it, as in a lane that is turned off.

    `cost` is about how many machine instructions the op takes, for a scalar or for one register.
    """

    cost: float = 1

    def __post_init__(self) -> None:
        if not 0 <= self.cost < float("inf"):
            raise ValueError(f"cost must be finite and not negative, got {self.cost}")
