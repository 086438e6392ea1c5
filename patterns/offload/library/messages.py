"""Builds error messages. They lie in a ring of buffers, since one outlives its failed call."""

from .language import (
    WORD_BYTES,
    Global,
    Text,
    Words,
    allocate_words,
    get_value,
    increment_atomically,
)
from .libc import strlen, strncat

_BUFFER_COUNT, _BUFFER_BYTES = 64, 1024
_BUFFERS = Global("messages", _BUFFER_COUNT * _BUFFER_BYTES // WORD_BYTES)
_MESSAGE_COUNT = Global("message_count", 1)
_ZERO_DIGIT = ord("0")


def append_text(message: int, text: Text) -> int:
    strncat(message, text, _BUFFER_BYTES - 1 - strlen(message))
    return message


def append_number(message: int, number: int) -> int:
    """Append the magnitude of `number` to `message`."""
    if number // 10:
        append_number(message, number // 10)
    digit = allocate_words(1)
    digit[0] = _ZERO_DIGIT + abs(number % 10)
    return append_text(message, digit)


def join_texts(first: Text, second: Text, third: Text) -> int:
    """Return a new message, to which more text can be appended."""
    index = increment_atomically(get_value(_MESSAGE_COUNT)) % _BUFFER_COUNT
    message = Words(get_value(_BUFFERS) + index * _BUFFER_BYTES)
    message[0] = 0
    return append_text(append_text(append_text(message, first), second), third)
