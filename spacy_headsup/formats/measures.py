"""The table of measures: the names of its columns."""

from ..queries.by_word import WORD_COLUMNS
from ..queries.complexity import Tally
from .kinds import Unit

_PLACES = {
    Unit.file: ["file"],
    Unit.record: ["file", "id", "line"],
    Unit.sentence: ["file", "id", "line", "sentence", "text"],
}


def measure_header(by: Unit) -> list[str]:
    if by is Unit.word:
        return [*_PLACES[Unit.record], *WORD_COLUMNS, "language"]
    return [*_PLACES[by], *Tally().measures(), "language"]
