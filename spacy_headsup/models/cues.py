"""The cues' counts, as a part of a parser."""

from typing import Self

from ..cues.counts import CueCounts
from ..cues.direction import Direction
from ..io.formats import Format, typed
from ..io.reading import PathLike
from .files import Contents, Stored


class Cues(CueCounts, Stored):
    FILE, FORMAT = "cues.json", Format("headsup-cues", version=2)

    def contents(self) -> Contents:
        rows = {
            word: f"{count} {self.before_break[word]} {self.after_break[word]}"
            for word, count in sorted(self.total.items())
        }
        record = {"made_from": self.made_from, "direction": self.direction}
        return Contents(record | {"total_before_after": rows}, {})

    @classmethod
    def holding(cls, contents: Contents, source: PathLike) -> Self:
        record = contents.record
        cues = cls(
            made_from=typed(str, record["made_from"]), direction=Direction(record["direction"])
        )
        for word, row in record["total_before_after"].items():
            cues.total[word], cues.before_break[word], cues.after_break[word] = map(
                int, row.split()
            )
        return cues
