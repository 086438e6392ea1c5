"""Makes the scheduler choose at random, so that plans which seldom win are tested too."""

import random
from collections import defaultdict
from contextlib import contextmanager
from unittest import mock

from vdialects.patterns.polly.scheduling import scop_variants, search

_ANY_COST = 1e9
_MARGINS = ("_MAX_PRIVATIZED_COST_RATIO", "_MAX_SPLIT_COST_RATIO", "_MAX_THREADED_COST_RATIO")


def _choose_kernel(kernels, rng):
    """Choose uniformly among kinds of vector kernel, preferring small ones, which compile fast."""
    kinds = defaultdict(list)
    for k in [kernel for kernel in kernels if kernel.vector or kernel.jam] or kernels:
        features = (k.vector, k.vector is k.loop, k.jam, k.masked, k.aligned, k.tiles, k.panels)
        kinds[*map(bool, features), k.unroll > 1].append(k)
    candidates = rng.choices(rng.choice(list(kinds.values())), k=3)
    return min(candidates, key=lambda kernel: kernel.lane_count * kernel.jam_factor)


@contextmanager
def choose_plans_randomly(seed):
    """Take a random one of the proposed kernels, and always privatise and split statements."""
    rng, rank_kernels = random.Random(seed), search.rank_kernels

    def price_random_kernel(kernels, *arguments):
        return rank_kernels([_choose_kernel(kernels, rng)], *arguments)

    with (
        mock.patch.object(search, "rank_kernels", price_random_kernel),
        mock.patch.multiple(scop_variants, **dict.fromkeys(_MARGINS, _ANY_COST)),
    ):
        yield
