"""A ranking of an encoder's attention heads."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..errors import ConfigError
from ..io.formats import Format, built
from ..io.outputs import FileKind
from ..io.reading import PathLike
from .files import Contents, Stored
from .identity import EncoderIdentity

RANKING_FILE = FileKind("a ranking", ".json")


def check_k(k: int | str) -> None:
    if k not in ("dynamic", "all") and not (type(k) is int and k > 0):
        raise ConfigError(f'k must be "dynamic", "all" or a positive number of heads, not {k!r}.')


@dataclass(frozen=True, repr=False)
class AttentionRanking(Stored):
    """An encoder's heads as (layer, head), counted from 0, best first. Lower scores are better."""

    FILE, FORMAT = "ranking.json", Format("headsup-ranking")

    heads: tuple[tuple[int, int], ...]
    scores: tuple[float, ...]
    # The dynamic K.
    k: int
    encoder: EncoderIdentity
    made_from: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        every = [divmod(n, self.encoder.heads_per_layer) for n in range(self.encoder.heads)]
        if sorted(self.heads) != every or len(self.scores) != len(every):
            raise ValueError("A ranking must hold each of its encoder's heads once, with a score.")
        if not 0 < self.k <= len(every):
            raise ValueError(f"K is {self.k}, but the encoder has {len(every)} heads.")

    def best(self, k: int | str = "dynamic") -> Sequence[int]:
        """Return the top heads, numbered through the layers."""
        check_k(k)
        count = self.k if k == "dynamic" else len(self.heads) if k == "all" else int(k)
        if count > len(self.heads):
            raise ConfigError(f"k is {k}, but {self.encoder.name} has {len(self.heads)} heads.")
        return [layer * self.encoder.heads_per_layer + head for layer, head in self.heads[:count]]

    def contents(self) -> Contents:
        record = {
            "made_from": dict(self.made_from),
            "k": self.k,
            "encoder": asdict(self.encoder),
            "heads": [
                {"layer": layer, "head": head, "score": score}
                for (layer, head), score in zip(self.heads, self.scores, strict=True)
            ],
        }
        return Contents(record, {})

    @classmethod
    def holding(cls, contents: Contents, source: PathLike) -> Self:
        rows = contents.record["heads"]
        heads = [(row["layer"], row["head"]) for row in rows]
        columns = {"heads": heads, "scores": [row["score"] for row in rows]}
        return built(cls, contents.record | columns)

    def __repr__(self) -> str:
        top = ", ".join(map(str, self.heads[:3]))
        chosen = f"k={self.k} of {len(self.heads)}"
        return f"AttentionRanking({self.encoder.name}, {chosen}, best: {top}, ...)"
