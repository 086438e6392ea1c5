"""The speed-ups over JAX that `benchmarks/tensors.py held_out` measures."""

from statistics import geometric_mean

from . import format_table

MODES = ("fast_math", "exact", "two_threads")
GROUPED_CONVOLUTION_BLOCKS = ("convnext", "grouped_conv", "inverted_bottleneck")


def compute_mean_speedup(rows, excluded_names=()):
    speedups = [row["speedup"] for name, row in rows.items() if name not in excluded_names]
    return geometric_mean(speedups)


def format_speedups(results):
    rows = [
        [
            f"`{name}`",
            f"{row['seconds'] * 1e3:.2f}",
            *(f"{results[mode][name]['speedup']:.2f}x" for mode in MODES),
        ]
        for name, row in results["fast_math"].items()
    ]
    means = [f"**{compute_mean_speedup(results[mode]):.2f}x**" for mode in MODES]
    header = ["Block", "Our time, ms", "With `fast_math`", "Exact", "Two threads"]
    table = format_table(header, [*rows, ["**Geometric mean**", "", *means]], range(1, 5))
    names = ", ".join(f"`{name}`" for name in GROUPED_CONVOLUTION_BLOCKS)
    mean = compute_mean_speedup(results["fast_math"], GROUPED_CONVOLUTION_BLOCKS)
    return (
        f"Measured in one run on a `{results['cpu']}` CPU, against JAX {results['jax']}.\n\n"
        f"{table}\n\n"
        "JAX is slow on grouped and depthwise convolutions, which raises the mean. Without the "
        f"blocks that have them\n({names}), the mean with `fast_math` is {mean:.2f}x."
    )
