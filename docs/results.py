"""Fills the manual's tables of figures from the result files.

The text between `<!-- results: NAME.PART -->` and `<!-- end -->` is what `format_PART` of
`benchmarks/tables/NAME.py` makes of `benchmarks/results/NAME.json`.
"""

import json
import re
from importlib import import_module
from pathlib import Path

from harness.chart import draw_chart

ROOT = Path(__file__).parent.parent
RESULT_BLOCK = re.compile(
    r"^(<!-- results: (\w+)\.(\w+) -->\n).*?^(<!-- end -->)", re.MULTILINE | re.DOTALL
)


def load_results(name):
    return json.loads((ROOT / f"benchmarks/results/{name}.json").read_text())


def format_results(name, part):
    return getattr(import_module(f"tables.{name}"), f"format_{part}")(load_results(name)).strip()


def fill_result_blocks(text):
    def fill_block(match):
        start, name, part, end = match.groups()
        return f"{start}{format_results(name, part)}\n\n{end}"

    return RESULT_BLOCK.sub(fill_block, text)


def generate_result_pages():
    """Return the current text of each page of the manual and of its chart, by path."""
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    chart = {ROOT / "docs/performance.svg": draw_chart(load_results("loops"))}
    return {page: fill_result_blocks(page.read_text()) for page in pages} | chart


if __name__ == "__main__":
    for page, text in generate_result_pages().items():
        page.write_text(text)
