"""Rectangular sets of grid cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from xdsl.dialects.stencil import StencilBoundsAttr
from xdsl.ir import SSAValue


@dataclass(frozen=True)
class Box:
    axes: tuple[range, ...]

    @staticmethod
    def from_bounds(bounds: StencilBoundsAttr) -> Box:
        return Box(tuple(map(range, bounds.lb, bounds.ub, strict=True)))

    def to_bounds(self) -> StencilBoundsAttr:
        return StencilBoundsAttr.from_bounds([(axis.start, axis.stop) for axis in self.axes])

    @property
    def origin(self) -> tuple[int, ...]:
        return tuple(axis.start for axis in self.axes)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def cell_count(self) -> int:
        return prod(self.shape)

    def __str__(self) -> str:
        return "x".join(f"[{axis.start},{axis.stop}]" for axis in self.axes)

    def __and__(self, other: Box) -> Box:
        pairs = zip(self.axes, other.axes, strict=True)
        return Box(tuple(range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs))

    def contains(self, other: Box) -> bool:
        return len(self.axes) == len(other.axes) and self & other == other

    def shift(self, offset: Iterable[int]) -> Box:
        pairs = zip(self.axes, offset, strict=True)
        return Box(tuple(range(axis.start + n, axis.stop + n) for axis, n in pairs))

    def split(self, axis: int, index: int) -> tuple[Box, Box]:
        """Return the cells below `index` on `axis`, and the others."""
        before, cells, after = self.axes[:axis], self.axes[axis], self.axes[axis + 1 :]
        count = max(0, index - cells.start)
        return Box((*before, cells[:count], *after)), Box((*before, cells[count:], *after))


def compute_hull(boxes: Sequence[Box]) -> Box | None:
    """Return the smallest box that contains `boxes`, or None if there are none."""
    axes = zip(*(box.axes for box in boxes), strict=True)
    hull = tuple(range(min(r.start for r in rs), max(r.stop for r in rs)) for rs in axes)
    return Box(hull) if boxes else None


def get_declared_box(value: SSAValue) -> Box | None:
    """Return the bounds in the type of a field or temp, or None if they are unknown."""
    type: Any = value.type
    return Box.from_bounds(type.bounds) if isinstance(type.bounds, StencilBoundsAttr) else None
