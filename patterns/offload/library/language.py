"""The subset of Python in which the run-time library is written.

Python never runs these functions: `..translation` turns them into LLVM functions. Every value is a
signed 64-bit word, which may be an address. A string is the address of its C string. The statements
are assignments, `if`, `while`, `for` over `range(n)`, `break`, `continue` and `return`.
"""

from annotationlib import Format, get_annotations
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

WORD_BYTES = 8

type Text = int | str
"""A C string. A function that can fail returns its error as one, and else 0."""
type Pointer = int | str
type Int32 = int
"""These two give the C types in the signature of an external function. `int` has 64 bits."""

FIELD_INDICES: dict[str, int] = {}
"""A field's name determines its index, so the translation needs no types."""
EXTERNAL_SYMBOLS: dict[object, str] = {}


class Record(int):
    """The address of one word for each annotation. `Record(address)` is a cast."""

    WORD_COUNT: ClassVar[int]

    def __init_subclass__(cls) -> None:
        names = get_annotations(cls, format=Format.STRING)
        type.__setattr__(cls, "WORD_COUNT", len(names))
        for index, name in enumerate(names):
            assert FIELD_INDICES.setdefault(name, index) == index, name


class Words(int):
    """The address of an array of words."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: Text) -> None: ...


@dataclass(frozen=True)
class Global:
    """A variable that starts as zeros."""

    name: str
    word_count: int


@dataclass(frozen=True)
class Parameter:
    """A number or an address that the compiler supplies for each module."""

    name: str


def external[Function](symbol: str = "") -> Callable[[Function], Function]:
    """Declare the C function `symbol`, which defaults to the name of the decorated function."""

    def register_symbol(function: Function) -> Function:
        EXTERNAL_SYMBOLS[function] = symbol or getattr(function, "__name__", "")
        return function

    return register_symbol


def get_value(symbol: Global | Parameter | Callable[..., object]) -> int:
    """Return the address of a variable or a function, or the value of a parameter."""
    ...


def allocate_words(word_count: int) -> Words:
    """Return a constant number of zeroed words in the frame of the calling function."""
    ...


def load_byte(address: int) -> int: ...


def increment_atomically(address: int) -> int:
    """Add 1 to the word at `address`, and return its old value."""
    ...
