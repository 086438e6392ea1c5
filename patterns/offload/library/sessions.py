"""Loads the kernels, and opens and closes the session around each call of a public function."""

from . import driver
from .buffers import record_error, release_buffer, trim_pool, wait_for_device
from .language import WORD_BYTES, Global, Record, Text, allocate_words, get_value
from .libc import (
    MUTEX_WORD_COUNT,
    READ_WRITE,
    UNRESERVED_PRIVATE_MAPPING,
    calloc,
    fail,
    free,
    get_top_record,
    mmap,
    munmap,
    pop_cleanup,
    pthread_mutex_lock,
    pthread_mutex_unlock,
    push_cleanup,
)
from .messages import join_texts
from .records import ARGUMENT, READ, RESIDENT, Buffer, Session, View
from .regions import add_region, copy_view, remove_region
from .transfers import ALIGNMENT_BYTES, check_kernels, move_to_device, move_to_host

MAX_POOL_BYTES, _MAX_POOL_COUNT = 1 << 30, 64
"""What a session keeps for the next call."""
_MAX_MIRRORED_BYTES = 1 << 20


class _State(Record):
    is_loaded: int
    idle_sessions: Session


_STATE = Global("state", _State.WORD_COUNT)
_MUTEX = Global("mutex", MUTEX_WORD_COUNT)


def report_error(session: Session) -> None:
    if session.error:
        fail(session.error)


def load_device() -> Text:
    """Open the device and load the kernels, unless that is done."""
    state, error = _State(get_value(_STATE)), 0
    pthread_mutex_lock(get_value(_MUTEX))
    if not state.is_loaded:
        if error := driver.open_device():
            driver.close_device()
        state.is_loaded = not error
    pthread_mutex_unlock(get_value(_MUTEX))
    return error


def _unmap_mirror(session: Session) -> None:
    if session.mirror:
        munmap(session.mirror, session.mirror_bytes)
    session.mirror, session.mirror_bytes, session.mirrored_bytes = 0, 0, 0


def unload_device() -> None:
    """Release everything. No call may be running."""
    state = _State(get_value(_STATE))
    is_attached = state.is_loaded and not driver.attach_thread()
    while session := state.idle_sessions:
        state.idle_sessions = session.next_session
        release_buffer(session, session.status_buffer)
        trim_pool(session, 0, 0)
        _unmap_mirror(session)
        free(session)
    if is_attached:
        driver.detach_thread()
    driver.close_device()
    state.is_loaded = 0


def _finish_session(session: Session) -> Text:
    """Return each array to where the caller has it, and return the error of the call, or 0.

    After a failure, this runs when the arrays of `memref.alloca` are already freed.
    """
    check_kernels(session)
    while region := session.regions:
        if region.kind == RESIDENT:
            move_to_device(session, region, READ)
        elif not region.owner:
            move_to_host(session, region, READ)
        remove_region(session, region)
    wait_for_device(session)
    if error := session.error:
        release_buffer(session, session.status_buffer)
        session.status_buffer = Buffer(0)
    trim_pool(session, 0 if error else MAX_POOL_BYTES, _MAX_POOL_COUNT)
    # The page faults of a new mirror cost several times as much as the copy into it.
    if session.mirror_bytes > MAX_POOL_BYTES and session.mirrored_bytes > _MAX_MIRRORED_BYTES:
        _unmap_mirror(session)
    driver.detach_thread()
    state = _State(get_value(_STATE))
    pthread_mutex_lock(get_value(_MUTEX))
    session.next_session, state.idle_sessions = state.idle_sessions, session
    pthread_mutex_unlock(get_value(_MUTEX))
    return error


def _abort_session(session: Session) -> None:
    _finish_session(session)


def open_session(location: Text) -> Session:
    if error := load_device() or driver.attach_thread():
        fail(join_texts(location, ": ", error))
    state = _State(get_value(_STATE))
    pthread_mutex_lock(get_value(_MUTEX))
    if session := state.idle_sessions:
        state.idle_sessions = session.next_session
    pthread_mutex_unlock(get_value(_MUTEX))
    if not (session := session or Session(calloc(Session.WORD_COUNT, WORD_BYTES))):
        driver.detach_thread()
        fail(join_texts(location, ": ", "the host is out of memory"))
    session.location, session.error, session.is_broken = location, 0, 0
    session.element_copy_count = 0
    push_cleanup(session, get_value(_abort_session), session)
    return session


def close_session(session: Session) -> None:
    pop_cleanup(session)
    if error := _finish_session(session):
        fail(error)


def find_session() -> Session:
    """Return the innermost session of this thread."""
    record = Session(get_top_record())
    while record and record.cleanup != get_value(_abort_session):
        record = record.outer_record
    if not record:
        fail("a kernel can be launched only below a public func.func, and on its thread")
    return record


def add_argument(session: Session, source: View) -> View:
    """Track an argument. After `map_arguments`, the result has the pointer for the host's code."""
    if not (view := copy_view(session, source)):
        report_error(session)
        return source
    is_on_device = allocate_words(1)
    record_error(session, driver.locate_address(view.start, is_on_device))
    add_region(session, view, RESIDENT if is_on_device[0] else ARGUMENT)
    report_error(session)
    return view


def map_arguments(session: Session) -> None:
    """Give the arguments on the device host addresses, whose pages exist only once touched."""
    byte_count, region = 0, session.regions
    while region:
        if region.kind == RESIDENT:
            byte_count += region.end - region.start + 2 * ALIGNMENT_BYTES
        region = region.next
    if byte_count > session.mirror_bytes:
        _unmap_mirror(session)
        mirror = int(mmap(0, byte_count, READ_WRITE, UNRESERVED_PRIVATE_MAPPING, -1, 0))
        if mirror == -1:
            record_error(session, "the host is out of address space")
            fail(session.error)
        session.mirror, session.mirror_bytes = mirror, byte_count
    address, region = session.mirror, session.regions
    while region:
        if region.kind == RESIDENT:
            shift = (address - region.start + ALIGNMENT_BYTES - 1) & -ALIGNMENT_BYTES
            region.device_handle, view = region.start, region.views
            region.start, region.end = region.start + shift, region.end + shift
            address = region.end
            while view:
                view.start, view.end = view.start + shift, view.end + shift
                view.aligned, view = view.aligned + shift, view.next
        region = region.next
