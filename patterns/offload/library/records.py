"""The state of one call of a public function: a session, its regions and their views."""

from .language import Record, Text

HOST, DEVICE = 1, 2
"""The bits of `Region.valid_sides`."""
UNUSED, READ, WRITE = 0, 1, 2
"""How code uses an array. A write may be partial, so it needs the old elements too."""
ALLOCATION, FOREIGN, ARGUMENT, RESIDENT = 0, 1, 2, 3
"""The kinds of region: memory that the call allocated; that it found in a table or got from C; an
argument or global on the host; and an argument on the device, whose host addresses are a mirror."""


class View(Record):
    """The elements of one array. `rank` pairs of a size and a stride follow the record.

    Generated code gives the first element and its size, and strides in elements. The library's copy
    has the lowest address, the longest contiguous run, and positive strides in bytes.
    """

    next: View
    start: int
    end: int
    width: int
    rank: int
    is_written: int
    aligned: int
    """The descriptor's `aligned` pointer, which the views of this array share."""


class Buffer(Record):
    """A block of device memory."""

    next: Buffer
    handle: int
    capacity: int


class Region(Record):
    """The host addresses of views that overlap. No two regions of a session overlap."""

    next: Region
    start: int
    end: int
    views: View
    kind: int
    valid_sides: int
    """The sides that have the current elements. With undefined elements, both do."""
    device_handle: int
    device_offset: int
    """The position of `start` in `device_handle`."""
    storage: Buffer
    owner: int
    """For a `memref.alloca`, a number that identifies the op and its frame."""
    is_discarded: int
    """Whether the device may lack old elements, which a failed kernel would leave undefined."""


class Session(Record):
    """It starts with a record of `runtime.unwinding`. Later calls reuse it, with its buffers."""

    outer_record: Session
    cleanup: int
    cleanup_argument: int
    next_session: Session
    location: Text
    error: Text
    """The first failure. The library reports it when it is about to return to generated code."""
    is_broken: int
    """Whether the driver has failed, after which nothing is copied."""
    is_busy: int
    """Whether the device may have unfinished work."""
    regions: Region
    free_buffers: Buffer
    status_buffer: Buffer
    has_unread_status: int
    element_copy_count: int
    """The number of single elements that have been copied since the last launch."""
    mirror: int
    mirror_bytes: int
    mirrored_bytes: int
    """The size of the regions that have been copied to `mirror`, which the system backs lazily."""
