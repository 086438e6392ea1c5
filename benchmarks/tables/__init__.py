"""Formats the result files of `benchmarks/results` for the manual.

`format_PART` of module NAME takes the contents of NAME.json. `docs/results.py` calls it.
"""


def format_table(header, rows, numeric_columns=()):
    """Return a Markdown table, in which the columns at `numeric_columns` are right-aligned."""
    separator = ["---:" if index in numeric_columns else "---" for index in range(len(header))]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |"
        for line in [header, separator, *rows]
    )
