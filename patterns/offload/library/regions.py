"""Keeps the list of a session's regions."""

from .buffers import allocate_record, release_buffer
from .language import WORD_BYTES
from .libc import free, memcmp, memcpy
from .records import ALLOCATION, DEVICE, HOST, READ, RESIDENT, Region, Session, View
from .transfers import get_axes, move_to_host


def copy_view(session: Session, source: View) -> View:
    """Return the library's form of `source`, or null if it is empty or after an error."""
    word_count = View.WORD_COUNT + 2 * source.rank
    for axis in range(source.rank):
        if get_axes(source)[2 * axis] <= 0:
            return View(0)
    if not (view := View(allocate_record(session, word_count))):
        return view
    memcpy(view, source, WORD_BYTES * word_count)
    axes, view.next, view.end = get_axes(view), View(0), view.start + view.width
    for axis in range(view.rank):
        span = (axes[2 * axis] - 1) * axes[2 * axis + 1] * view.width
        view.start, view.end = view.start + min(span, 0), view.end + max(span, 0)
        axes[2 * axis + 1] = abs(axes[2 * axis + 1]) * view.width
    index = 0
    while index < view.rank:
        if axes[2 * index] > 1 and axes[2 * index + 1] <= view.width:  # It extends the run.
            view.width += (axes[2 * index] - 1) * axes[2 * index + 1]
            axes[2 * index], index = 1, 0
        else:
            index += 1
    return view


def _has_pointer(region: Region, aligned: int) -> int:
    view = region.views
    while view and view.aligned != aligned:
        view = view.next
    return view


def find_region(session: Session, aligned: int, address: int) -> Region:
    """Return the region of the array with these `aligned` and first addresses, or null.

    The first address of a `memref.reinterpret_cast` may lie outside its source, and a
    `memref.view` has an `aligned` pointer of its own.
    """
    region, related, enclosing = session.regions, Region(0), Region(0)
    while region:
        if region.start <= address and address < region.end:
            if _has_pointer(region, aligned):
                return region
            enclosing = region
        elif _has_pointer(region, aligned):
            related = region
        region = region.next
    return related or enclosing


def remove_region(session: Session, region: Region) -> None:
    """Forget `region` without copying it."""
    if session.regions == region:
        session.regions = region.next
    else:
        previous = session.regions
        while previous.next != region:
            previous = previous.next
        previous.next = region.next
    while view := region.views:
        region.views = view.next
        free(view)
    release_buffer(session, region.storage)
    free(region)


def is_tracked(session: Session, view: View) -> int:
    """Return whether a region already has all elements of `view`."""
    region = session.regions
    while region and (view.start < region.start or region.end < view.end):
        region = region.next
    if not region or region.kind == ALLOCATION or region.kind == RESIDENT:
        return region
    other = region.views
    while other:
        if other.is_written and other.start <= view.start and view.end <= other.start + other.width:
            return 1
        byte_count = WORD_BYTES * (View.WORD_COUNT - 1 + 2 * view.rank)
        if other.rank == view.rank and not memcmp(
            other + WORD_BYTES, view + WORD_BYTES, byte_count
        ):
            return 1
        other = other.next
    return 0


def add_region(session: Session, view: View, kind: int) -> Region:
    """Add a region that owns `view`, and absorbs those that overlap it. Return null on an error.

    A region that overlaps a new allocation is stale: C code has freed its memory.
    """
    if not (region := Region(allocate_record(session, Region.WORD_COUNT))):
        free(view)
        return region
    region.start, region.end, region.views, region.kind = view.start, view.end, view, kind
    region.valid_sides = DEVICE if kind == RESIDENT else HOST
    other = session.regions
    while other:
        following = other.next
        if other.start < view.end and view.start < other.end:
            if kind != ALLOCATION:
                _absorb_region(session, region, other)
            remove_region(session, other)
        other = following
    region.next, session.regions = session.regions, region
    return region


def _absorb_region(session: Session, region: Region, other: Region) -> None:
    if region.kind != RESIDENT:
        move_to_host(session, other, READ)
    region.start, region.end = min(region.start, other.start), max(region.end, other.end)
    region.kind = max(region.kind, other.kind)
    while view := other.views:
        other.views, view.next, region.views = view.next, region.views, view
