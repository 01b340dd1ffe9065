"""The `headsup_lm` component."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from ...language_models import LanguageModel
from ...training.generative.recipe import check_counts
from ...trees import Sentence
from ..component import ModelComponent
from ..extensions.surprisals import Scored, register_extensions, store_surprisals
from ..sentences import placed_sentences


@dataclass(frozen=True)
class LMSettings:
    """The component's config. docs/language-models.md says what each key means."""

    model: str | None
    beam: int
    spans_key: str
    prefix: str

    def __post_init__(self) -> None:
        check_counts(beam=self.beam)


class HeadsupLM(ModelComponent):
    """Give each word its surprisal, and each sentence its log probability."""

    MODEL, SETTING = LanguageModel, "model"
    register_extensions = staticmethod(register_extensions)

    def surprisals(self, sentence: Sentence) -> list[float]:
        """Return that of each word, and then that of the sentence's end."""
        model = self.trained
        return model.surprisals(sentence, beam=self.settings.beam) if sentence.words else [0.0]

    def predict(self, docs: Sequence[Doc]) -> list[list[Scored]]:
        return [
            [Scored(placed, self.surprisals(placed.sentence)) for placed in placed_sentences(doc)]
            for doc in docs
        ]

    def store(self, doc: Doc, scores: Sequence[Any], /) -> None:
        store_surprisals(doc, scores, self.settings.spans_key, self.settings.prefix)
