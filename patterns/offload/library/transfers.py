"""Makes a region valid on the host or on the device. No copy touches the gaps of a view."""

from . import driver
from .buffers import acquire_buffer, record_error
from .language import WORD_BYTES, Words, allocate_words, get_value
from .program import FAILURES, Copy
from .records import DEVICE, HOST, RESIDENT, WRITE, Region, Session, View

ALIGNMENT_BYTES = 64
"""An element's host and device addresses are equal modulo this."""
STATUS_BYTES = 4
_MAX_PITCH_BYTES = (1 << 31) - 1


def get_axes(view: View) -> Words:
    return Words(view + WORD_BYTES * View.WORD_COUNT)


def _run_copy(session: Session, copy: Copy) -> None:
    if not session.is_broken:
        record_error(session, driver.copy_rows(copy))
        session.is_busy = copy.is_upload or session.is_broken


def copy_bytes(
    session: Session, address: int, handle: int, offset: int, byte_count: int, is_upload: int
) -> None:
    copy = Copy(allocate_words(Copy.WORD_COUNT))
    copy.host_address, copy.buffer, copy.buffer_offset = address, handle, offset
    copy.row_bytes, copy.row_count, copy.is_upload = byte_count, 1, is_upload
    _run_copy(session, copy)


def check_kernels(session: Session) -> None:
    """Read the status word if a kernel with checks has run since, and record its failure."""
    if session.has_unread_status:
        session.has_unread_status, status = 0, allocate_words(1)
        copy_bytes(session, status, session.status_buffer.handle, 0, STATUS_BYTES, 0)
        if status[0]:
            session.error = session.error or Words(get_value(FAILURES))[status[0] - 1]


def _copy_axes(session: Session, copy: Copy, view: View, axis: int, row_axis: int) -> None:
    """Repeat `copy` along each axis of `view` from `axis` on, except `row_axis`."""
    if axis == view.rank:
        _run_copy(session, copy)
        return
    address, offset, stride = copy.host_address, copy.buffer_offset, get_axes(view)[2 * axis + 1]
    for index in range(1 if axis == row_axis else get_axes(view)[2 * axis]):
        copy.host_address, copy.buffer_offset = address + index * stride, offset + index * stride
        _copy_axes(session, copy, view, axis + 1, row_axis)


def _copy_view(session: Session, region: Region, view: View, is_upload: int) -> None:
    copy, axes, row_axis = Copy(allocate_words(Copy.WORD_COUNT)), get_axes(view), -1
    copy.host_address, copy.buffer, copy.is_upload = view.start, region.device_handle, is_upload
    copy.buffer_offset = region.device_offset + view.start - region.start
    copy.row_bytes, copy.row_count = view.width, 1
    for axis in range(view.rank):
        if axes[2 * axis] > copy.row_count and axes[2 * axis + 1] <= _MAX_PITCH_BYTES:
            row_axis, copy.row_count, copy.pitch = axis, axes[2 * axis], axes[2 * axis + 1]
    _copy_axes(session, copy, view, 0, row_axis)


def _copy_region(session: Session, region: Region, is_upload: int) -> None:
    """Copy the views of `region`. Towards the caller's memory, copy only those that are written."""
    is_write_back, view = is_upload == (region.kind == RESIDENT), region.views
    while view and (view.width < region.end - region.start or view.is_written < is_write_back):
        view = view.next
    if view:  # It covers the others.
        _copy_view(session, region, view, is_upload)
        return
    view = region.views
    while view:
        if view.is_written or not is_write_back:
            _copy_view(session, region, view, is_upload)
        view = view.next


def move_to_host(session: Session, region: Region, access: int) -> None:
    if not region.valid_sides & HOST:
        check_kernels(session)
        if not (session.error and region.is_discarded):
            _copy_region(session, region, 0)
        if region.kind == RESIDENT:
            session.mirrored_bytes += region.end - region.start
    region.valid_sides = HOST if access == WRITE else region.valid_sides | HOST


def move_to_device(session: Session, region: Region, access: int) -> None:
    if not region.device_handle:
        region.device_offset = region.start % ALIGNMENT_BYTES
        region.storage = acquire_buffer(session, region.device_offset + region.end - region.start)
        if not region.storage:
            return
        region.device_handle = region.storage.handle
    if not region.valid_sides & DEVICE:
        _copy_region(session, region, 1)
    region.valid_sides = DEVICE if access == WRITE else region.valid_sides | DEVICE
