import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wasabi import MarkdownRenderer


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], aligns: Any = None) -> str:
    cells = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    return MarkdownRenderer().table(cells[1:], cells[0], aligns) + "\n"


def mean_and_spread(values: Sequence[float]) -> str:
    """Return the mean and, for several values, their standard deviation."""
    spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{spread}"


def grid_table(rows: Mapping[str, Mapping[str, float | str]]) -> str:
    """Lay out cells given by row and column. A cell that is missing says so."""
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    if not columns:
        return "Not run.\n"

    def cell(value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:.1f}"

    lines = ([name, *(cell(row.get(c, "not run")) for c in columns)] for name, row in rows.items())
    return markdown_table(["", *columns], lines, ["l", *"r" * len(columns)])


def titled_tables(by_title: Mapping[str, Mapping[str, Mapping[str, float | str]]]) -> str:
    return "\n".join(f"## {title}\n\n{grid_table(rows)}" for title, rows in by_title.items())


def mean_and_range(values: Sequence[float]) -> str:
    """Return the seeds' mean, and their range if there are several."""
    dash = " to " if min(values) < 0 else "–"
    extremes = f" ({min(values):.1f}{dash}{max(values):.1f})" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{extremes}"
