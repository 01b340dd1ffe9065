"""The options of fitting and distilling. The commands import this, so it loads nothing heavy."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import ConfigError, HeadsupWarning, TooLittleTextError
from ..trees import Sentence
from ..trees.sampling import sample_sentences

# For each effort, how many grammars join the teachers before each round of self-training.
EFFORTS = {"quick": (0, 0), "thorough": (0, 2, 2)}
MAX_SAMPLED_SENTENCES, ENOUGH_SENTENCES, FEWEST_SENTENCES = 30_000, 100, 3


@dataclass(frozen=True)
class FitOptions:
    # None leaves these two to the component's config.
    max_sentences: int | None = None
    rerank: bool | None = None
    effort: str = "thorough"
    seed: int = 0
    cache_mb: int = 1024
    checkpoints: Path | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise ConfigError(f'effort must be "quick" or "thorough", not {self.effort!r}.')
        if self.max_sentences is not None and self.max_sentences < 1:
            raise ConfigError(f"max_sentences must be positive, not {self.max_sentences}.")

    def bar(self, name: str) -> str:
        return name if self.progress else ""

    def sample(self, text: Iterable[Sentence]) -> list[Sentence]:
        """Return a bounded, shuffled sample, and object if it is too small."""
        size = max(MAX_SAMPLED_SENTENCES, self.max_sentences or 0)
        sample = sample_sentences(text, size, self.seed)
        found = f"The text has only {len(sample)} distinct sentence(s) of two or more words"
        advice = "A thousand or more work well."
        if len(sample) < FEWEST_SENTENCES:
            raise TooLittleTextError(f"{found}, which is too little to fit on. {advice}")
        if len(sample) < ENOUGH_SENTENCES:
            message = f"{found}, so the fit will be poor. {advice}"
            warnings.warn(message, HeadsupWarning, stacklevel=5)
        return sample


@dataclass(frozen=True)
class DistilOptions:
    # None takes all of the text, and as many epochs as suit its size.
    max_sentences: int | None = None
    epochs: int | None = None
    seed: int = 0
    checkpoints: Path | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        for name in ("max_sentences", "epochs"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise ConfigError(f"{name} must be positive, not {count}.")
