"""The options that choose a parser. The command line imports this, so it loads nothing heavy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..io.reading import PathLike
from ..languages.codes import language_code

if TYPE_CHECKING:
    from ..models.ranking import AttentionRanking


@dataclass(frozen=True)
class ParserOptions:
    """None leaves a setting as the saved pipeline has it, or at its default."""

    pipeline: PathLike | None = None
    lang: str | None = None
    encoder: str | None = None
    method: str | None = None
    k: int | str | None = None
    ranking: "PathLike | AttentionRanking | None" = None
    min_confidence: float | None = None
    int8: bool | None = None
    gpu: bool = False
    labels: bool | None = None
    direction: str | None = None
    keep_tags: bool | None = None
    function_tags: bool | None = None

    def __post_init__(self) -> None:
        if self.lang is not None:
            from spacy.util import lang_class_is_loaded

            if not lang_class_is_loaded(self.lang):  # A program may have registered any name.
                vars(self)["lang"] = language_code(self.lang)

    @property
    def names_a_parser(self) -> bool:
        return bool(self.encoder or self.method or self.int8 or self.labels or self.direction)

    @property
    def names_a_language(self) -> bool:
        return bool(self.pipeline or self.lang)
