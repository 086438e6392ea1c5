"""Views the arrays of other libraries, such as JAX and PyTorch, as NumPy arrays."""

from contextlib import suppress
from typing import Any

import numpy as np


def view_foreign_array(value: Any) -> np.ndarray[Any, Any]:
    """Return an array that shares the memory of `value`, and keeps it alive.

    Raises `TypeError` with the reason if `value` offers no memory on the CPU.
    """
    # The buffer protocol comes first, because DLPack before 1.0 cannot mark an array as read-only.
    with suppress(TypeError, ValueError, BufferError):
        return np.asarray(memoryview(value))
    name = type(value).__name__
    if not hasattr(value, "__dlpack__"):
        raise TypeError(f"needs an array that offers DLPack or the buffer protocol, got {name}")
    try:
        return np.from_dlpack(value)
    except Exception as error:  # Each library raises its own.
        raise TypeError(f"cannot use the memory of this {name}: {error}") from None
