"""The parser component's settings. docs/reference.md says what each means."""

from dataclasses import dataclass

from ..errors import ConfigError
from ..parsing.heads.ranking import check_k
from ..parsing.parser import METHODS


def default_encoder(language: str | None) -> str:
    return "FacebookAI/roberta-base" if language == "en" else "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Settings:
    encoder: str | None
    upstream: str | None
    keep_attention: bool
    method: str
    k: int | str
    spans_key: str
    prefix: str
    max_sentences: int
    rerank: bool
    min_confidence: float
    keep_whole: tuple[str, ...]
    int8: bool

    def __post_init__(self) -> None:
        check_k(self.k)
        if self.method not in METHODS:
            raise ConfigError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        if not 0 <= self.min_confidence <= 1:
            raise ConfigError(f"min_confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.max_sentences < 1:
            raise ConfigError(f"max_sentences must be positive, not {self.max_sentences}.")

    @property
    def upstream_output(self) -> str:
        return "hidden_states" if self.method == "refined" else "attentions"
