"""The data of a large global, which a program's code imports as a symbol."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(eq=False)
class GlobalData:
    symbol: str
    data: bytes | NDArray[np.uint8]
    alignment: int
    is_constant: bool

    def load_memory(self) -> NDArray[np.uint8]:
        """Return aligned memory with the data. A constant's replaces `data`, and is shared."""
        source = np.frombuffer(self.data, np.uint8)
        if self.is_constant and not source.ctypes.data % self.alignment:
            return source
        buffer = np.empty(len(source) + self.alignment, np.uint8)
        memory = buffer[-buffer.ctypes.data % self.alignment :][: len(source)]
        memory[:] = source
        if self.is_constant:
            self.data = memory
        return memory
