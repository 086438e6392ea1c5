"""Allocates device memory from a pool, and records the errors of the driver."""

from . import driver
from .language import WORD_BYTES, Text, allocate_words
from .libc import calloc, free
from .messages import append_number, append_text, join_texts
from .records import Buffer, Session

_MIN_GRANULE_BYTES, _MAX_GRANULE_BYTES = 512, 1 << 26


def record_error(session: Session, cause: Text) -> None:
    """Make `cause`, unless it is 0, the end of the session's use of the device."""
    if cause:
        session.is_broken = 1
        session.error = session.error or join_texts(session.location, ": ", cause)


def allocate_record(session: Session, word_count: int) -> int:
    if not (record := int(calloc(word_count, WORD_BYTES))):
        record_error(session, "the host is out of memory")
    return record


def wait_for_device(session: Session) -> None:
    if session.is_busy:
        record_error(session, driver.wait_for_device())
    session.is_busy = 0


def trim_pool(session: Session, max_bytes: int, max_count: int) -> None:
    """Free the pool's buffers, except for the most recently used ones within the limits."""
    buffer, previous, total_bytes, count = session.free_buffers, Buffer(0), 0, 0
    while buffer:
        following = buffer.next
        if total_bytes + buffer.capacity <= max_bytes and count < max_count:
            previous, total_bytes, count = buffer, total_bytes + buffer.capacity, count + 1
        else:
            if previous:
                previous.next = following
            else:
                session.free_buffers = following
            wait_for_device(session)
            driver.free_buffer(buffer.handle)
            free(buffer)
        buffer = following


def acquire_buffer(session: Session, byte_count: int) -> Buffer:
    """Return a buffer of at least `byte_count` bytes, or null after an error.

    Sizes are rounded up by at most an eighth, so that a growing temporary needs few buffers.
    """
    granule = _MIN_GRANULE_BYTES
    while 16 * granule <= byte_count and granule < _MAX_GRANULE_BYTES:
        granule = 2 * granule
    capacity, buffer, previous = (
        (byte_count + granule - 1) & -granule,
        session.free_buffers,
        Buffer(0),
    )
    while buffer and buffer.capacity != capacity:
        previous, buffer = buffer, buffer.next
    if previous and buffer:
        previous.next = buffer.next
    elif buffer:
        session.free_buffers = buffer.next
    elif not session.is_broken:
        return _create_buffer(session, capacity)
    return buffer


def _create_buffer(session: Session, capacity: int) -> Buffer:
    if not (buffer := Buffer(allocate_record(session, Buffer.WORD_COUNT))):
        return buffer
    handle = allocate_words(1)
    if driver.allocate_buffer(capacity, handle):
        trim_pool(session, 0, 0)
        if cause := driver.allocate_buffer(capacity, handle):
            message = append_number(join_texts("cannot allocate ", "", ""), capacity)
            record_error(
                session, append_text(append_text(message, " bytes on the device: "), cause)
            )
            free(buffer)
            return Buffer(0)
    buffer.handle, buffer.capacity = handle[0], capacity
    return buffer


def release_buffer(session: Session, buffer: Buffer) -> None:
    """Return `buffer`, unless it is null, to the pool. Its next use is ordered after its last."""
    if buffer:
        buffer.next, session.free_buffers = session.free_buffers, buffer
