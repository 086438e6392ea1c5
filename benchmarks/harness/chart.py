"""Draws the results of `loops.py` as an SVG chart, with a panel of bars for each group."""

from html import escape
from math import ceil, floor, log2
from statistics import geometric_mean

from .report import GROUP_TITLES, compute_speedup, format_caption, select_group

WIDTH, HEIGHT = 760, 330
LEFT, RIGHT, TOP, BOTTOM = 52, 745, 100, 290
PANEL_GAP = 30
GAIN_COLOR, LOSS_COLOR, TEXT_COLOR = "#2b6cb0", "#c05621", "#222"


def _draw_text(x, y, label, style=""):
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(label)}</text>'


def _draw_line(left, right, y, style):
    return f'<path d="M{left:.1f} {y:.1f}H{right:.1f}" {style}/>'


def _draw_panel(title, speedups, left, width, map_to_y):
    """Yield a bar for each of `speedups`, from the best to the worst, and a line at their mean."""
    step, mean = width / len(speedups), geometric_mean(speedups.values())
    for index, name in enumerate(sorted(speedups, key=speedups.get, reverse=True)):
        ratio = speedups[name]
        top, bottom = sorted([map_to_y(1), map_to_y(ratio)])
        color = GAIN_COLOR if ratio >= 1 else LOSS_COLOR
        yield (
            f'<rect x="{left + index * step:.1f}" y="{top:.1f}" width="{0.8 * step:.1f}" '
            f'height="{max(bottom - top, 1):.1f}" fill="{color}">'
            f"<title>{escape(name)}: {ratio:.2f}x</title></rect>"
        )
    right, y = left + width, map_to_y(mean)
    yield _draw_line(left, right, y, f'stroke="{TEXT_COLOR}" stroke-dasharray="5 3"')
    yield _draw_text(right, y - 7, f"{mean:.2f}x", 'text-anchor="end" font-size="20"')
    yield _draw_text(left, TOP - 16, title, 'font-size="14" font-weight="bold"')
    yield _draw_text(left, BOTTOM + 22, f"{len(speedups)} kernels, one bar each")


def draw_chart(results):
    """Return the chart of the speed-ups. Its log axis shows losses as clearly as gains."""
    panels = {
        title: {name: compute_speedup(row) for name, row in rows.items()}
        for group, title in GROUP_TITLES.items()
        if (rows := select_group(results, group)["kernels"])
    }
    powers = [log2(compute_speedup(row)) for row in results["kernels"].values()]
    low, high = floor(min(0, *powers)), ceil(max(1, *powers))

    def map_to_y(ratio):
        return BOTTOM - (log2(ratio) - low) / (high - low) * (BOTTOM - TOP)

    caption = f"The dashed line is the geometric mean; {format_caption(results['settings'])}."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'font-family="sans-serif" font-size="12" fill="{TEXT_COLOR}">',
        '<rect width="100%" height="100%" fill="white"/>',
        _draw_text(12, 28, "Speed-up over the fastest of GCC, Clang and Polly", 'font-size="18"'),
        _draw_text(12, 48, caption),
    ]
    for ratio in (2.0**power for power in range(low, high + 1)):
        y, color = map_to_y(ratio), TEXT_COLOR if ratio == 1 else "#ddd"
        parts.append(_draw_line(LEFT - 4, RIGHT, y, f'stroke="{color}"'))
        parts.append(_draw_text(LEFT - 8, y + 4, f"{ratio:g}x", 'text-anchor="end"'))
    step = (RIGHT - LEFT + PANEL_GAP) / len(panels)
    for index, (title, speedups) in enumerate(panels.items()):
        parts += _draw_panel(title, speedups, LEFT + index * step, step - PANEL_GAP, map_to_y)
    return "\n".join([*parts, "</svg>\n"])
