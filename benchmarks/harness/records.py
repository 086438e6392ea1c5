"""Writes the hardware records in `patterns/hardware`."""

import json

from vdialects.patterns.hardware.families import RECORD_DIRECTORY, read_record_file


def update_record(family, **sections):
    """Replace the given `sections` in the record of `family`."""
    text = json.dumps(read_record_file(family) | sections, indent=2)
    (RECORD_DIRECTORY / f"{family}.json").write_text(f"{text}\n")
