"""The recipe of a wavefront's access to a row that its lanes share."""

from .base import AccessCost, Recipe

MIN_CARRIED_LANE_COUNT = 4


class CarriedLanes(Recipe):
    """Each lane takes over the element of its neighbour, so only the end lanes access memory.

    for t: R[t:t-4:-1] = f(R[t:t-4:-1])   =>   for t: y = f(shuffle(R[t], y)); R[t - 3] = y[3]

    `statement_copy/carried_lanes.py` emits it, for all the accesses of an array at once.
    """

    def is_applicable(self) -> bool:
        access = self.access
        return (
            self.neighbors.is_row_shared_by_lanes
            and (self.neighbors.is_row_written or abs(access.stride or 0) > 1)
            and access.lane_count >= MIN_CARRIED_LANE_COUNT
            and not access.has_mask
        )

    def estimate_cost(self) -> AccessCost:
        """A store extracts its last lane. Of the loads in a row, only the foremost shifts."""
        access, count = self.access, self.access.vector_count
        if access.is_store:
            return AccessCost(accesses=1, shuffles=2)
        if max(self.neighbors.load_offsets) > 0:
            return AccessCost()
        return AccessCost(accesses=1, shuffles=2 * count)
