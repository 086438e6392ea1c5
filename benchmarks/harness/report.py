"""Formats the results of `loops.py` as Markdown."""

from statistics import geometric_mean, median

VDIALECTS = "vdialects"
STATIC_SERIAL = "plain"
"""The untuned run with static shapes on one thread, added when the settings differ from that."""
LOSS_RATIO = 0.9
GROUP_TITLES = {
    "kernels": "PolyBench (tuned on)",
    "tuned": "Other loops (tuned on)",
    "held_out": "Everyday loops (not tuned on)",
}


def compute_speedup(row):
    return min(row["peers"].values()) / row["seconds"]


def select_group(results, group):
    rows = {name: row for name, row in results["kernels"].items() if row["group"] == group}
    return results | {"kernels": rows}


def has_static_serial_run(settings):
    return settings["dynamic"] or settings["threads"] > 1 or settings["tune"]


def _format_milliseconds(seconds):
    value = seconds * 1000
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _format_table_line(cells):
    return f"| {' | '.join(cells)} |"


def format_caption(settings):
    shapes = "dynamic" if settings["dynamic"] else "static"
    threads = "one thread" if settings["threads"] == 1 else f"{settings['threads']} threads"
    tuned = "tuned, " * settings["tune"]
    math = "fast math" if settings["fast_math"] else "exact"
    return f"{settings['size']} sizes, {shapes} shapes, {math}, {threads}, {tuned}{settings['cpu']}"


def format_heading(settings):
    baseline_lines = [f"- {name}: {description}" for name, description in settings["peers"].items()]
    columns = ["Kernel", *settings["peers"], VDIALECTS, "Speed-up", "Compile (s)", "Output"]
    columns[-2:-2] = ["Over the default"] * has_static_serial_run(settings)
    separator = ["---", *["---:"] * (len(columns) - 2), "---"]
    intro = f"Milliseconds, best of several runs: {format_caption(settings)}. Peers use one thread."
    return "\n".join(
        [intro, "", *baseline_lines, "", _format_table_line(columns), _format_table_line(separator)]
    )


def format_table_row(name, row):
    times = map(_format_milliseconds, [*row["peers"].values(), row["seconds"]])
    ratios = [
        compute_speedup(row),
        *([row[STATIC_SERIAL] / row["seconds"]] if STATIC_SERIAL in row else []),
    ]
    cells = [*times, *(f"{ratio:.2f}x" for ratio in ratios), f"{row['compile']:.2f}"]
    return _format_table_line([name, *cells, row["output"]])


def _format_speedups(rows):
    """Yield the mean and the worst speed-up over the fastest peer, and then over Clang."""
    over_clang = {name: row["peers"]["clang"] / row["seconds"] for name, row in rows.items()}
    over_fastest = {name: compute_speedup(row) for name, row in rows.items()}
    for peer, speedups in (("the fastest peer", over_fastest), ("Clang", over_clang)):
        worst = min(speedups, key=speedups.get)
        loss_count = sum(speedup < LOSS_RATIO for speedup in speedups.values())
        yield (
            f"Geometric mean over {len(rows)} kernels: {geometric_mean(speedups.values()):.2f}x "
            f"{peer}. Worst: {worst}, {speedups[worst]:.2f}x. Under {LOSS_RATIO}x: {loss_count}."
        )


def format_summary(results):
    rows = results["kernels"]
    compile_times = [row["compile"] for row in rows.values()]
    lines = [
        *_format_speedups(rows),
        (
            f"Compiling: {median(compile_times):.2f} s at the median, {max(compile_times):.2f} s "
            "at worst."
        ),
    ]
    if has_static_serial_run(results["settings"]):
        gains = {name: row[STATIC_SERIAL] / row["seconds"] for name, row in rows.items()}
        worst_gain = min(gains, key=gains.get)
        lines.append(
            f"Over our own untuned code with static shapes on one thread: "
            f"{geometric_mean(gains.values()):.2f}x. Worst: {worst_gain}, {gains[worst_gain]:.2f}x."
        )
    if results["settings"]["tune"]:
        untuned = {name: row | {"seconds": row[STATIC_SERIAL]} for name, row in rows.items()}
        tuning_times = [row["tuning"] for row in rows.values()]
        lines += [
            f"Tuning: {median(tuning_times):.1f} s at the median, {max(tuning_times):.1f} s at "
            "worst. Without it:",
            *_format_speedups(untuned),
        ]
    for name, row in rows.items():
        if "blas" in row:
            blas_fraction = row["blas"] / row["seconds"]
            lines.append(
                f"{name}: {blas_fraction:.0%} of the speed of NumPy's BLAS on one thread "
                f"({_format_milliseconds(row['blas'])} ms)."
            )
    if any(row["reused"] for row in rows.values()):
        lines.append("Not a joint run: some of the peers' times were reused.")
    return "\n" + "\n".join(lines)


def format_table(results):
    rows = [format_table_row(name, row) for name, row in results["kernels"].items()]
    return "\n".join([format_heading(results["settings"]), *rows, format_summary(results)])
