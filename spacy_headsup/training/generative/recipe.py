"""All that decides a training run but its data."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Generic, Self, TypeVar

from ...errors import ConfigError
from ..plan import TrainingSettings
from .vocabulary import Vocabulary

# The longest sentence that gets one chart, whose time and memory are cubic in this.
MAX_WORDS = 200

Architecture = TypeVar("Architecture")


def check_counts(**counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, int) or count < 1:
            raise ConfigError(f"{name} must be a whole number above 0, not {count!r}.")


def check_max_words(max_words: int, limit: int = MAX_WORDS) -> None:
    if not 0 < max_words <= limit:
        raise ConfigError(f"max_words must be from 1 to {limit}, not {max_words}.")


@dataclass(frozen=True)
class BaseRecipe(Generic[Architecture]):
    """Rarer words than `min_count` are unknown. `Vocabulary.count` has the rest."""

    architecture: Architecture
    training: TrainingSettings
    vocabulary_size: int = 5000
    min_count: int = 2
    _: KW_ONLY
    folds_digits: bool = False
    endings: int = 0
    letters: int = 0
    # A step's softmax has its own words and about so many others. With 0 it has all.
    sampled_words: int = 0

    def vocabulary(self, sentences: Iterable[Sequence[str]]) -> Vocabulary:
        return Vocabulary.count(
            sentences,
            size=self.vocabulary_size,
            min_count=self.min_count,
            folds_digits=self.folds_digits,
            endings=self.endings,
            letters=self.letters,
        )

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields of it or of its parts changed. None changes nothing."""
        changes = {name: setting for name, setting in changes.items() if setting is not None}

        def updated(part: Any, **parts: Any) -> Any:
            taken = {f.name: changes.pop(f.name) for f in fields(part) if f.name in changes}
            return replace(part, **{**parts, **taken})

        changed = updated(
            self, architecture=updated(self.architecture), training=updated(self.training)
        )
        if changes:
            raise ConfigError(f"A recipe has no setting called {', '.join(changes)}.")
        return changed
