"""All that decides a training run but its data."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from ..errors import ConfigError, HeadsupWarning
from .checkpoints import checkpoint_version
from .plan import TrainingSettings
from .versions import in_version_1, since_version_2, version_of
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
    """Rarer words than `min_count` are unknown. Of those, `endings` kinds are told apart."""

    architecture: Architecture
    training: TrainingSettings
    vocabulary_size: int = 5000
    min_count: int = 2
    folds_digits: bool = since_version_2(False)
    endings: int = since_version_2(0)

    def vocabulary(self, sentences: Iterable[Sequence[str]]) -> Vocabulary:
        return Vocabulary.count(
            sentences,
            size=self.vocabulary_size,
            min_count=self.min_count,
            folds_digits=self.folds_digits,
            endings=self.endings,
        )

    def to_resume(self, folder: Path | None) -> Self:
        """Return the recipe of the run in this folder: as version 1 had it, if that began it."""
        if version_of(self) == 1 or checkpoint_version(folder) != "1":
            return self
        warnings.warn(
            f"An earlier release began the run in {folder}, so it goes on with that release's "
            "recipe. For today's, train in another folder, or with --restart.",
            HeadsupWarning,
            stacklevel=3,
        )
        return in_version_1(self)

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields of it or of its parts changed. None changes nothing."""
        changes = {name: value for name, value in changes.items() if value is not None}

        def own(part: Any, **parts: Any) -> Any:
            taken = {f.name: changes.pop(f.name) for f in fields(part) if f.name in changes}
            return replace(part, **{**parts, **taken})

        changed = own(self, architecture=own(self.architecture), training=own(self.training))
        if changes:
            raise ConfigError(f"A recipe has no setting called {', '.join(changes)}.")
        return changed
