"""What a parser has learned: at most one part of each kind, such as a ranking or a scorer."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from .cues import Cues
from .files import Contents, Stored, as_written
from .migrations import labeller_within
from .networks import LabellerModel, ScorerModel, SmallModel
from .ranking import AttentionRanking

PARTS: list[type[Stored]] = [AttentionRanking, Cues, ScorerModel, LabellerModel, SmallModel]

P = TypeVar("P", bound=Stored)


class Learned:
    def __init__(self, *parts: Stored | None, is_saved: bool = False) -> None:
        """Of two parts of a kind, the later is kept. `is_saved`: some come from a saved parser."""
        self._parts: dict[type, Any] = {type(part): part for part in parts if part is not None}
        self.is_saved = is_saved

    def __iter__(self) -> Iterator[Stored]:
        return iter(self._parts.values())

    def __len__(self) -> int:
        return len(self._parts)

    def get(self, kind: type[P]) -> P | None:
        return self._parts.get(kind)

    def plus(self, *parts: Stored | None) -> "Learned":
        return Learned(*self, *parts, is_saved=self.is_saved)

    @property
    def from_users_trees(self) -> "Learned":
        """The parts that `learn` has taught."""
        parts = self.get(ScorerModel), self.get(LabellerModel)
        return Learned(*(part for part in parts if part and part.design.is_taught))

    @property
    def is_taught(self) -> bool:
        """Whether a part has learnt from a user's trees or text, and so may have any labels."""
        small = self.get(SmallModel)
        return bool(self.from_users_trees or (small and small.design.is_distilled))

    @property
    def digest(self) -> str:
        """Tell these parts from any others."""
        digests = sorted(hashlib.sha256(part.to_bytes()).digest() for part in self)
        return hashlib.sha256(b"".join(digests)).hexdigest()[:16]

    @classmethod
    def load(cls, folder: Path) -> "Learned":
        parts = [kind.load(folder / kind.FILE) for kind in PARTS if (folder / kind.FILE).exists()]
        found = cls(*parts, is_saved=bool(parts))
        if (scorer := found.get(ScorerModel)) and not found.from_users_trees.get(LabellerModel):
            file, form = Path(scorer.source), scorer.FORMAT
            with form.expecting_fields(file):
                if within := labeller_within(*as_written(form, file.read_bytes(), file)):
                    return found.plus(LabellerModel.holding(Contents(*within), file))
        return found
