"""Times alternatives in turn, so that noise affects all of them equally."""

import time


def time_call(function, *arguments, clock=time.perf_counter):
    start = clock()
    function(*arguments)
    return clock() - start


def measure_min_times(measure, alternatives, round_count):
    """Return the minimum of `measure(alternative)` for each alternative, in alternation."""
    rounds = [list(map(measure, alternatives)) for _ in range(round_count)]
    return list(map(min, zip(*rounds, strict=True)))
