"""Times model blocks on tensors against `jax.jit`, on the same cores and in alternation.

`harness/block_suite.py` describes a block's file. Needs the extra `bench`.
"""

import argparse
import json
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from harness.block_suite import check_results, find_blocks, load_block
from harness.timing import measure_min_times, time_call
lazy import jax

from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

# The thread count and the value of `fast_math`. XLA reassociates sums and contracts products.
MODES = {"fast_math": (1, True), "exact": (1, False), "two_threads": (2, True)}
CALLS_PER_ROUND = 5


def restrict_cores(core_count):
    """Confine this process to `core_count` cores, from which XLA sizes its thread pools."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-core_count:])
    # A call that blocks at once is faster without the hand-over to another thread.
    jax.config.update("jax_cpu_enable_async_dispatch", False)


def compile_twin(block):
    """Return a call of the JAX twin, whose arguments are already on the device."""
    function, arguments = jax.jit(block.twin), list(map(jax.device_put, block.arguments))
    return lambda: jax.block_until_ready(function(*arguments))


def time_round(call):
    """Return the least time of consecutive calls, the later of which find the caches warm."""
    return min(time_call(call) for _ in range(CALLS_PER_ROUND))


def measure_block(path, mode, round_count):
    block, (thread_count, fast_math) = load_block(path), MODES[mode]
    start = time.perf_counter()
    program = compile_module(block.source, fast_math=fast_math, threads=thread_count)
    compile_seconds = time.perf_counter() - start
    calls = [partial(program.forward, *block.arguments), compile_twin(block)]
    for call in calls:
        check_results(call(), block.expected)
    seconds, jax_seconds = measure_min_times(time_round, calls, round_count)
    return {
        "seconds": seconds,
        "jax_seconds": jax_seconds,
        "speedup": jax_seconds / seconds,
        "compile_seconds": compile_seconds,
    }


def measure_mode(paths, mode, round_count):
    """Print and return the measurements of `paths`, from a process of the mode's own."""
    print(f"\n{mode}\n\n| Block | Ours, ms | JAX, ms | Speed-up | Compile, s |\n{'|---' * 5}|")
    context, results = multiprocessing.get_context("spawn"), {}
    with ProcessPoolExecutor(1, context, restrict_cores, MODES[mode][:1]) as executor:
        for path in paths:
            row = results[path.stem] = executor.submit(
                measure_block, path, mode, round_count
            ).result()
            print(
                f"| {path.stem} | {row['seconds'] * 1e3:.3f} | {row['jax_seconds'] * 1e3:.3f} "
                f"| {row['speedup']:.2f} | {row['compile_seconds']:.1f} |",
                flush=True,
            )
    speedups = [row["speedup"] for row in results.values()]
    print(f"\nGeometric mean {geometric_mean(speedups):.2f}, least {min(speedups):.2f}")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["tuned"], help="blocks, tuned or held_out")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    os.environ["VD_NO_CACHE"] = "1"
    paths = find_blocks(options.names)
    results = {mode: measure_mode(paths, mode, options.rounds) for mode in options.modes}
    if options.json:
        environment = {"cpu": get_host_machine().cpu, "jax": jax.__version__}
        options.json.write_text(json.dumps(environment | results, indent=2) + "\n")


if __name__ == "__main__":
    main()
