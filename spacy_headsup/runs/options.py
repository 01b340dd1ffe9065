"""The options that choose a parser. The command line imports this, so it loads nothing heavy."""

from dataclasses import dataclass

from ..io.reading import PathLike


@dataclass(frozen=True)
class ParserOptions:
    """None leaves a setting as the saved pipeline has it, or at its default."""

    pipeline: PathLike | None = None
    lang: str | None = None
    encoder: str | None = None
    method: str | None = None
    k: int | str | None = None
    ranking: PathLike | None = None
    min_confidence: float | None = None
    int8: bool | None = None
    gpu: bool = False
    labels: bool | None = None
    direction: str | None = None
    keep_tags: bool | None = None
    function_tags: bool | None = None

    @property
    def names_a_parser(self) -> bool:
        return bool(self.encoder or self.method or self.int8 or self.labels or self.direction)

    @property
    def names_a_language(self) -> bool:
        return bool(self.pipeline or self.lang)
