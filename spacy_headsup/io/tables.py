"""Writing tables in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet runs a cell that starts so as a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[=+\-@＝＋－＠]")


def table_row(cells: Iterable[object], delimiter: str = "\t") -> str:
    texts = ("" if cell is None else str(cell) for cell in cells)
    row = io.StringIO()
    csv.writer(row, delimiter=delimiter).writerow(
        f"'{t}" if _FORMULA.match(t) else t for t in texts
    )
    return row.getvalue().removesuffix("\r\n") + "\n"
