"""Restrictions of the search space, under which the search finds plans unlike its first choice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .search_space.kernel import Kernel

type _Iterators = frozenset[tuple[str, str]]
"""Pairs of a statement's name and one of its iterators."""


def _collect_vector_iterators(kernel: Kernel) -> _Iterators:
    bases = kernel.vector.bases.items() if kernel.vector else ()
    return frozenset((statement.name, iterator) for statement, iterator in bases)


@dataclass(frozen=True)
class Restriction:
    """Limits the choices of a search. It holds only names and numbers, so it fits any clone."""

    description: str = ""
    is_jammed: bool | None = None
    """Whether each kernel must be jammed, or must not. None allows both."""
    register_count: int | None = None
    """The registers that the lanes of each kernel fill."""
    excluded_vectors: _Iterators = frozenset()
    may_mask: bool = True
    """Whether a kernel may be masked or aligned."""
    may_tile: bool = True
    """Whether cache tiles, strips and time tiles are allowed."""
    may_fuse: bool = True

    def _accepts_kernel(self, kernel: Kernel) -> bool:
        lane_count = self.register_count and self.register_count * kernel.body.native_lanes
        return (
            self.is_jammed in (None, kernel.jam is not None)
            and lane_count in (None, kernel.lane_count)
            and self.excluded_vectors.isdisjoint(_collect_vector_iterators(kernel))
            and (self.may_mask or not (kernel.masked or kernel.aligned))
            and (self.may_tile or not kernel.tiles)
        )

    def filter_kernels(self, kernels: list[Kernel]) -> list[Kernel]:
        """Return the `kernels` that satisfy the restriction, or all of them if none does."""
        return list(filter(self._accepts_kernel, kernels)) or kernels


UNRESTRICTED = Restriction()


def enumerate_restrictions(chosen: Sequence[Kernel]) -> Iterator[Restriction]:
    """Yield the restrictions that may exclude a plan with the `chosen` kernels."""
    yield Restriction("no tiles", may_tile=False)
    yield Restriction("no fusion", may_fuse=False)
    if any(kernel.jam for kernel in chosen):
        yield Restriction("no jam", is_jammed=False)
    if not all(kernel.jam for kernel in chosen):
        yield Restriction("a jam", is_jammed=True)
    if vectors := frozenset[tuple[str, str]]().union(*map(_collect_vector_iterators, chosen)):
        yield Restriction("another vector dimension", excluded_vectors=vectors)
    if any(kernel.masked or kernel.aligned for kernel in chosen):
        yield Restriction("no masks or alignment", may_mask=False)
    counts = {kernel.lane_count // kernel.body.native_lanes for kernel in chosen if kernel.vector}
    widest = max(counts, default=0)
    for count in dict.fromkeys((1, 2 * widest or 1, widest // 2 or 1)):
        if counts != {count}:
            yield Restriction(f"{count} register{'s' * (count > 1)} of lanes", register_count=count)
