"""The minimax coefficients of the elementary functions. `benchmarks/minimax` writes the data."""

import json
from functools import cache
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent


@cache
def _load_entries() -> dict[str, dict[str, list[float]]]:
    return {
        key: entry
        for path in DATA_DIRECTORY.glob("*.json")
        for key, entry in json.loads(path.read_text()).items()
    }


def get_coefficients(name: str, bit_width: int) -> tuple[float, ...]:
    """Return the polynomial `name`, or the numerator of a rational one, lowest power first."""
    return tuple(_load_entries()[f"{name}_f{bit_width}"]["numerator"])


def get_denominator(name: str, bit_width: int) -> tuple[float, ...]:
    """Return the denominator of the rational function `name`, lowest power first."""
    return tuple(_load_entries()[f"{name}_f{bit_width}"]["denominator"])
