"""Writing tables in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet runs a cell that starts so as a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[=+\-@＝＋－＠]")


def tsv_row(cells: Iterable[object]) -> str:
    texts = ("" if cell is None else str(cell) for cell in cells)
    row = io.StringIO()
    csv.writer(row, delimiter="\t").writerow(f"'{t}" if _FORMULA.match(t) else t for t in texts)
    return row.getvalue().removesuffix("\r\n") + "\n"
