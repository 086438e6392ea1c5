"""Makes the cycle collector run less often while the compiler does."""

import gc
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def defer_collections() -> Generator[None]:
    """Raise the collector's thresholds. With the defaults, it takes up to a tenth of a compile."""
    previous = gc.get_threshold()
    if previous[0]:  # 0 disables the collector.
        gc.set_threshold(50_000, 4, 4)
    try:
        yield
    finally:
        gc.set_threshold(*previous)
