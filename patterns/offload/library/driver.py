"""The interface of a driver. `cuda.py` and `opencl.py` each define all of these functions.

Launches, copies and reuses of memory take effect in the order of the calls. Each function that
returns a `Text` returns an error message, or 0.
"""

from .language import Text, Words
from .program import Copy, Launch


def open_device() -> Text:
    """Choose a device, and load the kernels."""
    ...


def close_device() -> None:
    """Release whatever `open_device` acquired, also if that failed."""


def attach_thread() -> Text:
    """Let this thread make the calls below, until `detach_thread`."""
    ...


def detach_thread() -> None: ...


def locate_address(address: int, is_on_device: Words) -> Text:
    """Store whether `address` is device memory. If so, it can serve as a buffer."""
    ...


def allocate_buffer(byte_count: int, buffer: Words) -> Text: ...


def free_buffer(buffer: int) -> None:
    """Free `buffer`, which no unfinished kernel uses."""


def copy_rows(copy: Copy) -> Text:
    """Copy between host and device. On return, the host's memory is no longer in use."""
    ...


def enqueue_kernel(launch: Launch) -> Text: ...


def wait_for_device() -> Text: ...
