"""The table of measures: the columns that say where a row is from, and its cells."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ..queries.complexity import Tally
from .kinds import Unit

Row = dict[str, Any]

PLACES = {
    Unit.file: ["file"],
    Unit.record: ["file", "id", "line"],
    Unit.sentence: ["file", "id", "line", "sentence", "text"],
}


def measure_cells(rows: Iterator[Row], by: Unit) -> Iterator[Iterable[object]]:
    first = list(islice(rows, 1))  # An input with no text is refused before the header.
    yield [*PLACES[by], *Tally().measures(), "language"]
    for row in chain(first, rows):
        yield [round(cell, 4) if isinstance(cell, float) else cell for cell in row.values()]
