"""Writing tables in which users' text stays text."""

import codecs
import csv
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .outputs import replacing_output
from .reading import suffix_of
from .writing import writing_to

# A spreadsheet runs a cell that starts so as a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[=+\-@＝＋－＠]")


def delimiter_for(name: Path | str) -> str:
    return "\t" if suffix_of(name) == ".tsv" else ","


def write_table(rows: Iterable[Iterable[object]], output: Path | None) -> None:
    """Write CSV, or TSV to a file of that suffix."""
    delimiter = delimiter_for(output or "")
    lines = (table_row(row, delimiter) for row in rows)
    with writing_to(output or "standard output"):
        if output is None:
            sys.stdout.writelines(lines)
            return
        with tempfile.TemporaryFile() as table:
            is_ascii = True
            for line in lines:
                table.write(line.encode())
                is_ascii &= line.isascii()
            table.seek(0)
            with replacing_output(output) as file:
                # Excel needs the mark to read UTF-8, but it trips up other programs.
                file.write(b"" if is_ascii else codecs.BOM_UTF8)
                shutil.copyfileobj(table, file)


def table_row(cells: Iterable[object], delimiter: str = "\t") -> str:
    texts = ("" if cell is None else str(cell) for cell in cells)
    row = io.StringIO()
    csv.writer(row, delimiter=delimiter).writerow(
        f"'{t}" if _FORMULA.match(t) else t for t in texts
    )
    return row.getvalue().removesuffix("\r\n") + "\n"
