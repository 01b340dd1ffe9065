"""The `headsup_lm` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import NotFittedError
from ..io.files import PathLike
from ..language_models import LanguageModel
from ..language_models.settings import check_counts
from ..trees import Sentence
from .batched import BatchedPipe
from .encoders import make_forks_safe
from .lm_stored import Scored, register_extensions, store_surprisals
from .sentences import placed_sentences, set_sentence_starts


class HeadsupLM(BatchedPipe):
    """Give each word its surprisal, and each sentence its log probability."""

    def __init__(
        self, name: str, folder: str | None, beam: int, spans_key: str, prefix: str
    ) -> None:
        check_counts(beam=beam)
        self.name, self.folder, self.beam = name, folder, beam
        self.spans_key, self.prefix = spans_key, prefix
        self._loaded: LanguageModel | None = None
        register_extensions(prefix)
        make_forks_safe()

    # Not `model`: spaCy takes an attribute of that name for a Thinc model.
    @property
    def language_model(self) -> LanguageModel:
        """It is read on first use, so a saved pipeline never needs the old folder."""
        if self._loaded is not None:
            return self._loaded
        if self.folder is None:
            advice = 'Train one with `headsup lm train`, and give config={"model": "its/folder"}.'
            raise NotFittedError(f"{self.name} has no language model. {advice}")
        self._loaded = LanguageModel.load(self.folder)
        return self._loaded

    def predict(self, docs: Sequence[Doc]) -> list[list[Scored]]:
        """Return each Doc's scored sentences, and leave the Docs as they are."""
        model = self.language_model

        def surprisals(sentence: Sentence) -> list[float]:
            return model.surprisals(sentence, beam=self.beam) if sentence.words else [0.0]

        return [[Scored(p, surprisals(p.sentence)) for p in placed_sentences(doc)] for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], scores: Sequence[Sequence[Scored]]) -> None:
        for doc, own in zip(docs, scores, strict=True):
            set_sentence_starts(doc)
            store_surprisals(doc, own, self.spans_key, self.prefix)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Read the model now, so that a wrong folder is an error before training starts."""
        self._loaded = self.language_model

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.language_model.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._loaded = LanguageModel.from_bytes(data, "The component's bytes")
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.language_model.save(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self._loaded = LanguageModel.load(path)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Pipe's own pickling drops the name.
        settings = self.name, self.folder, self.beam, self.spans_key, self.prefix
        return type(self), settings, {"loaded": self._loaded}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._loaded = state["loaded"]
