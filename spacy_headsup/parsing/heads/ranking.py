"""Ranking attention heads on raw text, and choosing how many to keep."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from jaxtyping import Float

from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...errors import ConfigError, TooLittleTextError
from ...io.formats import Format, typed
from ...io.outputs import FileKind, forcing, write_output
from ...io.reading import PathLike

FORMAT = Format("headsup-ranking")
RANKING_FILE = FileKind("a ranking", ".json")
PAPER_FIXED_K = 30


def choose_k(scores: Float[np.ndarray, " heads"], *, smoothing: int = 3) -> int:
    """Return how many heads to keep: the rank at which the sorted scores rise fastest."""
    # The steepest rise is always at an end of the curve, so only the middle is searched. The
    # paper starts at 30; an encoder with under 72 heads starts at the same share, 30 of 144.
    heads = len(scores)
    highest = max(3 * heads // 4, 1)
    lowest = PAPER_FIXED_K if heads >= 72 else min(math.ceil(heads * 30 / 144), highest)
    ordered = np.sort(scores)

    def slope(rank: int) -> float:
        steps = [j for j in range(-smoothing, smoothing + 1) if j and 0 <= rank + j < heads]
        return sum((ordered[rank + j] - ordered[rank]) / j for j in steps) / max(len(steps), 1)

    return max(range(lowest, highest + 1), key=lambda k: slope(k - 1))


def check_k(k: int | str) -> None:
    if k not in ("dynamic", "all") and not (type(k) is int and k > 0):
        raise ConfigError(f'k must be "dynamic", "all" or a positive number of heads, not {k!r}.')


@dataclass(frozen=True, repr=False)
class HeadRanking:
    """An encoder's heads as (layer, head), counted from 0, best first. Lower scores are better."""

    FILE: ClassVar = "ranking.json"

    heads: tuple[tuple[int, int], ...]
    scores: tuple[float, ...]
    # The dynamic K.
    k: int
    encoder: EncoderIdentity
    made_from: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        every = [divmod(n, self.encoder.heads_per_layer) for n in range(self.encoder.heads)]
        if sorted(self.heads) != every or len(self.scores) != len(every):
            raise ValueError("A ranking must hold each of its encoder's heads once, with a score.")
        if not 0 < self.k <= len(every):
            raise ValueError(f"K is {self.k}, but the encoder has {len(every)} heads.")

    @classmethod
    def from_scores(
        cls, per_sentence: Iterable[Float[np.ndarray, "heads kinds"]], encoder: EncoderIdentity
    ) -> "HeadRanking":
        """Rank heads by their mean score over the sentences and the kinds of score."""
        total, sentences = np.zeros(encoder.heads), 0
        for scores in per_sentence:
            total += scores.mean(axis=1)
            sentences += 1
        if not sentences:
            raise TooLittleTextError("Ranking heads needs sentences of two or more words.")
        order = np.argsort(total, kind="stable").tolist()
        return cls(
            tuple(divmod(head, encoder.heads_per_layer) for head in order),
            tuple(round(float(total[head] / sentences), 6) for head in order),
            choose_k(total),
            encoder,
            {"sentences": sentences},
        )

    def best(self, k: int | str = "dynamic") -> Sequence[int]:
        """Return the top heads, numbered through the layers."""
        check_k(k)
        count = self.k if k == "dynamic" else len(self.heads) if k == "all" else int(k)
        if count > len(self.heads):
            raise ConfigError(f"k is {k}, but {self.encoder.name} has {len(self.heads)} heads.")
        return [layer * self.encoder.heads_per_layer + head for layer, head in self.heads[:count]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "made_from": dict(self.made_from),
            "k": self.k,
            "encoder": self.encoder.to_dict(),
            "heads": [
                {"layer": layer, "head": head, "score": score}
                for (layer, head), score in zip(self.heads, self.scores, strict=True)
            ],
        }

    def save(self, path: PathLike, *, force: bool = False) -> None:
        with forcing(force):
            write_output(path, FORMAT.text(self.to_dict()))

    @classmethod
    def load(cls, path: PathLike) -> "HeadRanking":
        record = FORMAT.read(path)
        with FORMAT.expecting_fields(path):
            heads = [(row["layer"], row["head"]) for row in record["heads"]]
            return cls(
                tuple(typed(list[tuple[int, int]], heads)),
                tuple(typed(list[float], [row["score"] for row in record["heads"]])),
                typed(int, record["k"]),
                EncoderIdentity.from_dict(record["encoder"]),
                typed(dict[str, Any], record["made_from"]),
            )

    def __repr__(self) -> str:
        top = ", ".join(map(str, self.heads[:3]))
        return (
            f"HeadRanking({self.encoder.name}, k={self.k} of {len(self.heads)}, best: {top}, ...)"
        )


def rank_heads(observations: Iterable[Observation], encoder: EncoderIdentity) -> HeadRanking:
    """Rank on observations that were made with `rank=True`."""
    scores = (seen.charts.ranking_scores for seen in observations if len(seen.sentence.words) > 1)
    return HeadRanking.from_scores(scores, encoder)
