"""The functions that generated code calls inside a session.

They identify an array by the `aligned` pointer and the first address of its view root.
"""

from . import driver
from .buffers import acquire_buffer, record_error, wait_for_device
from .language import Words, allocate_words
from .libc import fail, free
from .messages import append_number, append_text, join_texts
from .program import BLOCK_OFFSET, Launch
from .records import (
    ALLOCATION,
    DEVICE,
    FOREIGN,
    HOST,
    READ,
    RESIDENT,
    WRITE,
    Region,
    Session,
    View,
)
from .regions import add_region, copy_view, find_region, is_tracked, remove_region
from .sessions import report_error
from .transfers import STATUS_BYTES, check_kernels, copy_bytes, move_to_device, move_to_host

MAX_GRID_X, MAX_GRID_YZ = (1 << 31) - 1, 65535
"""CUDA's limits. They hold on OpenCL too, so that a program runs on both or on neither."""
_MAX_ELEMENT_COPIES = 8
_MAX_EAGER_BYTES = 1 << 14
"""A copy of this size takes little longer than that of one element."""


def add_allocation(session: Session, source: View, owner: int) -> None:
    """Track a new array, whose elements are undefined."""
    if (view := copy_view(session, source)) and (region := add_region(session, view, ALLOCATION)):
        region.valid_sides, region.owner = HOST | DEVICE, owner
    report_error(session)


def add_array(session: Session, source: View, kind: int) -> None:
    """Track an array on the host that may be tracked already."""
    if view := copy_view(session, source):
        if is_tracked(session, view):
            free(view)
        else:
            add_region(session, view, kind)
    report_error(session)


def release_array(session: Session, aligned: int, address: int) -> None:
    """Prepare for `memref.dealloc`, which frees an argument only if the caller allows that."""
    if region := find_region(session, aligned, address):
        if region.kind != ALLOCATION:
            move_to_host(session, region, WRITE)
        if region.kind <= FOREIGN:
            remove_region(session, region)
    report_error(session)


def release_owned_arrays(session: Session, owner: int) -> None:
    region = session.regions
    while region:
        following = region.next
        if region.owner == owner:
            remove_region(session, region)
        region = following


def discard_elements(session: Session, address: int, byte_count: int) -> None:
    """Make the elements of a contiguous array undefined, if it is a whole region."""
    region = find_region(session, 0, address)
    is_whole = region and region.start == address and region.end == address + byte_count
    if is_whole and region.kind != RESIDENT:
        region.valid_sides, region.is_discarded = HOST | DEVICE, 1


def use_on_host(session: Session, aligned: int, address: int, access: int) -> None:
    if region := find_region(session, aligned, address):
        move_to_host(session, region, access)
    report_error(session)


def finish_kernels(session: Session) -> None:
    check_kernels(session)
    wait_for_device(session)
    report_error(session)


def use_all_on_host(session: Session, access: int) -> None:
    region = session.regions
    while region:
        move_to_host(session, region, access)
        region = region.next
    finish_kernels(session)


def _copy_element(session: Session, region: Region, element: int, size: int, upload: int) -> None:
    if region.start <= element and element + size <= region.end:
        session.element_copy_count += 1
        offset = region.device_offset + element - region.start
        copy_bytes(session, element, region.device_handle, offset, size, upload)


def fetch_element(session: Session, aligned: int, address: int, element: int, size: int) -> None:
    """Prepare for a load of `size` bytes at `element`."""
    region = find_region(session, aligned, address)
    if region and not region.valid_sides & HOST:
        is_small = region.end - region.start <= _MAX_EAGER_BYTES
        if is_small or region.views.next or session.element_copy_count >= _MAX_ELEMENT_COPIES:
            move_to_host(session, region, READ)
        else:
            check_kernels(session)
            _copy_element(session, region, element, size, 0)
    report_error(session)


def publish_element(session: Session, aligned: int, address: int, element: int, size: int) -> None:
    """Follow a store of `size` bytes at `element`."""
    region = find_region(session, aligned, address)
    if region and region.valid_sides & DEVICE:
        if region.device_handle:
            _copy_element(session, region, element, size, 1)
        if not region.device_handle or session.element_copy_count >= _MAX_ELEMENT_COPIES:
            move_to_host(session, region, WRITE)
    report_error(session)


def require_host_result(session: Session, aligned: int, address: int) -> None:
    if (region := find_region(session, aligned, address)) and region.kind == RESIDENT:
        cause = "cannot return a view of an argument that is on the device"
        fail(join_texts(session.location, ": ", cause))


def bind_array(
    session: Session, aligned: int, address: int, first: int, access: int, parameters: Words
) -> None:
    """Store the buffer and the offset of `first`, which is the first address of a view."""
    parameters[0], parameters[1] = 0, 0
    if region := find_region(session, aligned, address):
        if region.valid_sides != DEVICE:
            move_to_device(session, region, access)
        parameters[0] = region.device_handle
        parameters[1] = region.device_offset + first - region.start


def bind_status(session: Session, parameter: Words) -> None:
    """Store the buffer of the status word, which stays zero until a check fails."""
    if not session.status_buffer:
        session.status_buffer = acquire_buffer(session, STATUS_BYTES)
        report_error(session)
        copy_bytes(session, allocate_words(1), session.status_buffer.handle, 0, STATUS_BYTES, 1)
    parameter[0], session.has_unread_status = session.status_buffer.handle, 1


def _describe_sizes(prefix: int | str, sizes: Words, suffix: int | str) -> int:
    message = join_texts(prefix, "", "")
    for axis in range(3):
        append_text(message, " x " if axis else " ")
        append_number(append_text(message, "-" if sizes[axis] < 0 else ""), sizes[axis])
    return append_text(message, suffix)


def launch_kernel(session: Session, launch: Launch) -> None:
    """Start a kernel, unless its grid is empty."""
    report_error(session)
    x, y, z, error = launch.grid_x, launch.grid_y, launch.grid_z, 0
    threads = launch.block_x | launch.block_y | launch.block_z
    if (x | y | z) < 0 or x > MAX_GRID_X or max(y, z) > MAX_GRID_YZ:
        limits = " is not between 0 and 2147483647 x 65535 x 65535"
        error = _describe_sizes("the grid", Words(launch), limits)
    elif min(launch.block_x, min(launch.block_y, launch.block_z)) < 1 or threads > MAX_GRID_YZ:
        error = _describe_sizes("the block", Words(launch + BLOCK_OFFSET), " is invalid")
    elif x and y and z:
        session.is_busy, session.element_copy_count = 1, 0
        error = driver.enqueue_kernel(launch)
    if error:
        session.location = launch.launch_location
        record_error(session, error)
        fail(session.error)
