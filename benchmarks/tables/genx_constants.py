"""Formats the results of `genx_constants.py`."""

from . import format_table

_GROUPS = {"table": "reference", "seeded": "random"}


def format_devices(results):
    header = ["Device", "Constants", "vdialects", "Intel", "Ratio", "Longer than Intel", "Left out"]
    rows = [
        [
            f"`{device}`",
            f"{totals['constants']} {label}",
            totals["vdialects"],
            totals["intel"],
            f"{totals['vdialects'] / totals['intel']:.2f}x",
            totals["longer"],
            totals["left_out"],
        ]
        for group, label in _GROUPS.items()
        for device, totals in results[group].items()
    ]
    caption = (
        f"Machine instructions with IGC {results['igc']}, for `--seed {results['seed']} "
        f"--count {results['count']}`:"
    )
    return f"{caption}\n\n{format_table(header, rows, range(2, 7))}"


def format_known(results):
    keys = ("vdialects", "known", "newer_intel")
    rows = [
        [
            f"`{row['type']}`",
            ", ".join(map(str, [*row["first_values"], "...", row["last_value"]])),
            *(row[key] for key in keys),
        ]
        for row in results["known"]
    ]
    rows.append(["All", "", *(sum(row[key] for row in results["known"]) for key in keys)])
    return format_table(["Type", "Lanes", "vdialects", "Known sequence", "Intel"], rows, (2, 3, 4))


def format_planning(results):
    times = results["planning_milliseconds"]
    return (
        f"Planning a constant of 64 lanes takes {times['median']:.1f} ms of CPU time at the "
        f"median and {times['worst']:.1f} ms at worst,\nover 200 constants and four devices, on "
        f"one `{results['cpu']}` core."
    )
