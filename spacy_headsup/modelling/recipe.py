"""All that decides a training run but its data."""

from dataclasses import dataclass, fields, replace
from typing import Any, Generic, Self, TypeVar

from ..errors import ConfigError
from .training import TrainingSettings

# The longest sentence that gets one chart, whose time and memory are cubic in this.
MAX_WORDS = 200

Architecture = TypeVar("Architecture")


def check_counts(**counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, int) or count < 1:
            raise ConfigError(f"{name} must be a whole number above 0, not {count!r}.")


def check_max_words(max_words: int) -> None:
    if not 0 < max_words <= MAX_WORDS:
        raise ConfigError(f"max_words must be from 1 to {MAX_WORDS}, not {max_words}.")


@dataclass(frozen=True)
class BaseRecipe(Generic[Architecture]):
    """Rarer words than `min_count` are unknown."""

    architecture: Architecture
    training: TrainingSettings
    vocabulary_size: int = 5000
    min_count: int = 2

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
