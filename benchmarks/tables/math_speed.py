"""Formats the saved errors and times as the tables of docs/math.md."""

from statistics import geometric_mean

from . import format_table

_TYPES = ("f32", "f64")


def _compute_speedups(times):
    """Return the speed-ups over libmvec and over SLEEF's fastest form, which is within 3.5 ULP."""
    sleef_time = min(time for peer, time in times.items() if peer.startswith("sleef"))
    return times["libmvec"] / times["vdialects"], sleef_time / times["vdialects"]


def _format_table(header, rows):
    return format_table(header, rows, numeric_columns=range(1, len(header)))


def _select_times(results, of_applications):
    """Return the times of the whole loops, which GCC also compiled, or else of the functions."""
    times = results["nanoseconds"]
    return {key: row for key, row in times.items() if ("gcc" in row) == of_applications}


def _list_names(keys):
    return list(dict.fromkeys(key.rpartition(" ")[0] for key in keys))


def format_functions(results):
    errors, times = results["errors"], _select_times(results, of_applications=False)
    speedups = {key: _compute_speedups(row) for key, row in times.items()}

    def format_cells(key):
        speeds = [times[key]["vdialects"], *speedups[key]] if key in times else [None] * 3
        numbers = [errors[key][1] if key in errors else None, *speeds]
        return ["" if number is None else f"{number:.2f}" for number in numbers]

    def format_row(name):
        bound = max((errors[key][0] for key in errors if key.startswith(f"{name} ")), default=0)
        return [
            f"`{name}`",
            f"{bound:g}",
            *(c for t in _TYPES for c in format_cells(f"{name} {t}")),
        ]

    columns = [c for t in _TYPES for c in (f"{t} error", "ns", "libmvec", "SLEEF")]
    table = _format_table(
        ["Function", "Bound", *columns], map(format_row, sorted(_list_names([*errors, *times])))
    )
    lines = []
    for index, peer in enumerate(("libmvec", "SLEEF") if speedups else ()):
        ratios = {key: pair[index] for key, pair in speedups.items()}
        worst = min(ratios, key=ratios.get)
        lines.append(
            f"- Over {peer}, the geometric mean is {geometric_mean(ratios.values()):.2f}, and the "
            f"worst case is {ratios[worst]:.2f} (`{worst.replace(' ', '` in ')})."
        )
    machine = f"The machine is {results['machine']}."
    return "\n\n".join([machine, table, "\n".join(lines)])


def format_applications(results):
    times = _select_times(results, of_applications=True)

    def format_row(name):
        rows = [times[f"{name} {t}"] for t in _TYPES]
        pairs = [
            (x["vdialects"], x["gcc"] / x["vdialects"], x["gcc"] / x["fast_math"]) for x in rows
        ]
        return [name, *(f"{number:.2f}" for numbers in pairs for number in numbers)]

    columns = [c for t in _TYPES for c in (f"{t} ns", "Speed-up", "With `fast_math`")]
    return _format_table(["Loop", *columns], map(format_row, _list_names(times)))
