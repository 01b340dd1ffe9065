"""The parser component's settings. docs/reference.md says what each means."""

from dataclasses import dataclass

from ...cues.direction import Direction
from ...errors import ConfigError
from ...models.ranking import check_k
from ...parsing.method import Method, Output
from ...parsing.methods import methods_named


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
    labels: bool
    direction: str = "auto"
    keep_tags: bool = False
    function_tags: bool = False
    dependencies: bool = True

    def __post_init__(self) -> None:
        check_k(self.k)
        if not self._methods:
            raise ConfigError(
                f'The method {self.method!r} gives no labels. Use "auto", or turn labels off.'
            )
        if self.direction not in ("auto", *Direction):
            choices = ", ".join(["auto", *Direction])
            raise ConfigError(f"direction must be one of {choices}, not {self.direction!r}.")
        if not 0 <= self.min_confidence <= 1:
            raise ConfigError(f"min_confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.max_sentences < 1:
            raise ConfigError(f"max_sentences must be positive, not {self.max_sentences}.")

    @property
    def given_direction(self) -> Direction | None:
        return None if self.direction == "auto" else Direction(self.direction)

    @property
    def _methods(self) -> tuple[type[Method], ...]:
        return tuple(
            kind for kind in methods_named(self.method) if kind.can_label or not self.labels
        )

    def candidates(self, upstream_gives: set[Output]) -> tuple[type[Method], ...]:
        """Return the methods that may run, best first: those that honour what the user has said."""
        wanted = upstream_gives if self.upstream and upstream_gives else set(Output)
        if self.k != "dynamic" or self.keep_attention or upstream_gives == {Output.attentions}:
            wanted = {Output.attentions}
        methods = self._methods
        return tuple(method for method in methods if method.reads in wanted) or methods[-1:]
