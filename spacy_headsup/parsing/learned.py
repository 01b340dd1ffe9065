"""What a parser learns from text, and the parts of it that ship with the package."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..encoders.identity import EncoderIdentity
from .cued.counts import CueCounts
from .heads.ranking import HeadRanking
from .refined.scorer import SpanScorer

SHIPPED = Path(__file__).parent.parent / "data"
ANY_LANGUAGE = "xx"

_RANKING, _CUES, _SCORER = "ranking.json", "cues.json", "scorer.safetensors"


class Learned(NamedTuple):
    """None of these is changed in place, so they can be shared."""

    ranking: HeadRanking | None = None
    cues: CueCounts | None = None
    scorer: SpanScorer | None = None

    def with_shipped(self, encoder: EncoderIdentity, language: str, method: str) -> "Learned":
        """Fill in what the method needs and is missing, where the package has it."""
        ranking, cues, scorer = self
        if ranking is None:
            ranking = next(
                (r for r in _shipped_rankings() if encoder.descends_from(r.encoder)), None
            )
        if cues is None and method != "heads":
            cues = _shipped_cues(language)
        if scorer is None and method == "refined":
            scorers = _shipped_scorers(language) + _shipped_scorers(ANY_LANGUAGE)
            scorer = next((s for s in scorers if encoder.descends_from(s.encoder)), None)
        return Learned(ranking, cues, scorer).suiting(cues)

    def suiting(self, text: CueCounts | None) -> "Learned":
        """Drop a shipped scorer if the text is head-final: they all learnt on English."""
        is_unsuited = self.scorer and self.scorer.is_as_shipped and text and text.direction < 0
        return self._replace(scorer=None) if is_unsuited else self

    def save(self, folder: Path) -> None:
        for part, name in zip(self, (_RANKING, _CUES, _SCORER), strict=True):
            if part is not None:
                part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Learned":
        return cls(
            HeadRanking.load(folder / _RANKING) if (folder / _RANKING).exists() else None,
            CueCounts.load(folder / _CUES) if (folder / _CUES).exists() else None,
            SpanScorer.load(folder / _SCORER) if (folder / _SCORER).exists() else None,
        )


@cache
def _shipped_rankings() -> list[HeadRanking]:
    return [HeadRanking.load(file) for file in sorted(SHIPPED.glob("rankings/*.json"))]


@cache
def _shipped_cues(language: str) -> CueCounts | None:
    file = SHIPPED / language / _CUES
    return CueCounts.load(file) if file.exists() else None


@cache
def _shipped_scorers(language: str) -> list[SpanScorer]:
    return [SpanScorer.load(file) for file in sorted((SHIPPED / language).glob("*.safetensors"))]
