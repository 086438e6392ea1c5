"""The transformations that random programs must reach, each with the event that shows it firing.

A new transformation needs a probe here, under a generator that gives it a count above zero.
"""

from collections import defaultdict
from itertools import chain

from . import (
    canonicalization,
    carried,
    detection,
    exits,
    floor,
    normalization,
    scheduling,
    statement_copy,
    vector,
    views,
)

PROBES_BY_GENERATOR = defaultdict(list)
"""Each probe stands under the generator that aims at it. Others may reach it too."""
for _module in (
    canonicalization,
    carried,
    detection,
    exits,
    floor,
    normalization,
    scheduling,
    statement_copy,
    vector,
    views,
):
    for _generator, _probes in _module.PROBES_BY_GENERATOR.items():
        PROBES_BY_GENERATOR[_generator] += _probes
PROBES = tuple(sorted(chain(*PROBES_BY_GENERATOR.values()), key=lambda probe: probe.name))
