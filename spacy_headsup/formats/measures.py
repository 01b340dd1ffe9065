"""The table of measures: the columns that say where a row is from, and its cells."""

from ..queries.complexity import Tally
from .kinds import Unit

_PLACES = {
    Unit.file: ["file"],
    Unit.record: ["file", "id", "line"],
    Unit.sentence: ["file", "id", "line", "sentence", "text"],
}


def measure_header(by: Unit) -> list[str]:
    return [*_PLACES[by], *Tally().measures(), "language"]
