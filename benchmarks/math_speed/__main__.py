"""Times each math function, and four loops that call them, beside libmvec and SLEEF.

Run it as `PYTHONPATH=benchmarks python -m math_speed`. `VD_SLEEF` is the path of libsleef.so, if
the system has none. `make docs` puts the saved results in docs/math.md.
"""

import argparse
import json
import platform
import re
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from accuracy.measurement import FUNCTIONS
from harness.timing import measure_min_times, time_call
from tables.math_speed import format_applications, format_functions

from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

from . import peers
from .loops import APPLICATIONS, FUNCTION_NAMES, make_function_loop

RESULT_PATH = Path(__file__).parent.parent / "results" / "math_speed.json"
DTYPES = {"f32": np.float32, "f64": np.float64}
_ARRAY_BYTES = 8192
"""Three arrays fit in L1."""
_ARRAY_DISTANCE_BYTES = _ARRAY_BYTES + 320
"""No load shares its low address bits with a recent store."""
_REPETITION_COUNT = 20
_ERROR_ROW = re.compile(r"^\| `(\w+)` \| (f32|f64) \| ([\d.]+) \| ([\d.]+) \|", re.MULTILINE)


def parse_errors(text):
    """Return the bound and the error of each function and type in the output of `accuracy`."""
    rows = _ERROR_ROW.findall(text)
    return {f"{name} {type}": [float(bound), float(error)] for name, type, bound, error in rows}


def make_arrays(loop, type_name):
    """Return `a`, `b` and `out`, each aligned to a cache line."""
    memory = np.zeros(3 * _ARRAY_DISTANCE_BYTES + 64, np.uint8)
    starts = (-memory.ctypes.data % 64 + k * _ARRAY_DISTANCE_BYTES for k in range(3))
    views = (memory[start:][:_ARRAY_BYTES].view(DTYPES[type_name]) for start in starts)
    a, b, out = (view[: loop.max_element_count] for view in views)
    rng = np.random.default_rng(0)
    a[:], b[:] = rng.uniform(*loop.a_range, len(a)), rng.uniform(*loop.b_range, len(b))
    return a, b, out


def build_alternatives(name, type_name):
    """Return the length of the arrays, and the loops by name, which take a repetition count."""
    loop = APPLICATIONS.get(name) or make_function_loop(name)
    arrays, text = make_arrays(loop, type_name), loop.format_mlir(type_name)
    loops = {"vdialects": partial(compile_module(text, threads=1).run, *arrays)}
    if name in APPLICATIONS:
        loops["fast_math"] = partial(compile_module(text, threads=1, fast_math=True).run, *arrays)
        function = peers.compile_c(loop.format_c(type_name))
        loops["gcc"] = peers.bind_arrays(function, arrays, len(arrays[0]))
    else:
        loops |= peers.bind_library_loops(name, len(FUNCTIONS[name].operands), arrays)
    out, outputs = arrays[2], []
    for run in loops.values():
        out[:] = np.nan
        run(1)
        outputs.append(out.copy())
    tolerance = 200 * np.finfo(out.dtype).eps
    atol = tolerance * np.abs(outputs[0]).max() * (name in APPLICATIONS)  # Their sums cancel.
    for actual in outputs[1:]:
        np.testing.assert_allclose(actual, outputs[0], tolerance, atol, False, name)
    return len(out), loops


def time_alternatives(length, loops, round_count):
    """Return the nanoseconds per element of each loop, less the time of an empty call."""
    calls = [partial(run, count) for run in loops.values() for count in (0, _REPETITION_COUNT)]
    times = np.diff(np.reshape(measure_min_times(time_call, calls, round_count), (-1, 2)))[:, 0]
    return dict(
        zip(loops, (times * 1e9 / _REPETITION_COUNT / length).round(4).tolist(), strict=True)
    )


def describe_machine():
    gcc = subprocess.check_output([peers.GCC, "-dumpfullversion"], text=True).strip()
    machine, libc = get_host_machine(), " ".join(platform.libc_ver())
    return f"`{machine.cpu}` with {machine.vector_bits}-bit vectors, {libc} and GCC {gcc}"


def main():
    names = [*FUNCTION_NAMES, *APPLICATIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=names, metavar="NAME", help="default: all")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--errors", type=Path, help="the output of `make accuracy`")
    parser.add_argument("--save", action="store_true", help=f"write {RESULT_PATH.name}")
    options = parser.parse_args()
    if options.save and options.names:
        parser.error("--save needs a run of every loop")
    alternatives = {
        (n, t): build_alternatives(n, t) for n in options.names or names for t in DTYPES
    }
    if options.errors:
        errors = parse_errors(options.errors.read_text())
    else:
        errors = json.loads(RESULT_PATH.read_text())["errors"]
    times = {
        f"{n} {t}": time_alternatives(*x, options.rounds) for (n, t), x in alternatives.items()
    }
    results = {"machine": describe_machine(), "errors": errors, "nanoseconds": times}
    print(format_functions(results), format_applications(results), sep="\n\n")
    if options.save:
        RESULT_PATH.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
