"""Generates the names of variables and statements."""

import re
from collections.abc import Iterable

from .sets import (
    is_reserved,
)


class NameGenerator:
    """Generates names that are valid in isl and unique within a scop."""

    def __init__(self, used: Iterable[str] = ()) -> None:
        self.used = set(used)

    def create_name(self, hint: str) -> str:
        # A double underscore is reserved for internal suffixes.
        stem = re.sub("[^A-Za-z0-9]+", "_", hint).strip("_")
        if not stem[:1].isalpha() or is_reserved(stem) or is_reserved(stem + "0"):
            stem = "v" + stem
        name, count = stem, 0
        while name in self.used:
            name = f"{stem}{(count := count + 1)}"
        self.used.add(name)
        return name
