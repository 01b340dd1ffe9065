"""How the parser component learns: `fit`, `learn`, `distil` and `initialize`."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...errors import ConfigError, HeadsupWarning, TooLittleTextError, needing_full_install
from ...io.locks import claimed
from ...io.reading import PathLike
from ...models.cues import Cues
from ...models.learned import Learned
from ...parsing.method import Method
from ...training.options import ENOUGH_SENTENCES, MAX_SAMPLED_SENTENCES, DistilOptions, FitOptions
from ...trees import GoldTree, Sentence
from ...trees.cleaning import Cleaned
from ...trees.sampling import sample_sentences
from ...trees.treebank import gold_from_nltk
from ..gold import dependency_trees
from ..sentences import placed_sentences, tokenise
from .base import ParserBase
from .encoders import Encoders, outputs_of

# A bare nlp.initialize() makes up one Doc of these words.
_DUMMY_TEXT = ["x", "y", "z"]


class Teaching(ParserBase):
    def _sentences(self, texts: Iterable[str | Doc]) -> Iterator[Sentence]:
        for text in [texts] if isinstance(texts, str | Doc) else texts:
            doc = text if isinstance(text, Doc) else tokenise(self.nlp, text)
            yield from (Cleaned.of(placed.sentence).sentence for placed in placed_sentences(doc))

    def fit(
        self,
        texts: Iterable[str | Doc],
        *,
        max_sentences: int | None = None,
        rerank: bool | None = None,
        effort: str = FitOptions.effort,
        seed: int = 0,
        cache_mb: int = FitOptions.cache_mb,
        checkpoints: PathLike | None = None,
        progress: bool = True,
    ) -> Self:
        """Learn what the method needs from raw text. If this fails, the parser is as it was."""
        folder = None if checkpoints is None else Path(checkpoints)
        options = FitOptions(max_sentences, rerank, effort, seed, cache_mb, folder, progress)
        return self.fit_with(texts, options)

    def fit_with(
        self, texts: Iterable[str | Doc], options: FitOptions, kind: type[Method] | None = None
    ) -> Self:
        """Fit this kind of method, or else the best that may run."""
        parser, settings = self.core(), self.settings
        rerank = settings.rerank if options.rerank is None else options.rerank
        size = options.max_sentences or settings.max_sentences
        # The shipped rankings were made on English, and serve other languages better than theirs.
        options = replace(options, max_sentences=size, rerank=rerank or parser.language == "en")
        if not (kind := kind or parser.candidates[0]).can_fit:
            raise ConfigError(
                f"The method {kind.name!r} learns nothing from raw text alone. To teach a small "
                "model another method's trees, use parser.distil(texts) or `headsup distil`."
            )
        with needing_full_install("Fitting"):
            from ...training.fitting import fit
        with claimed(options.checkpoints):
            self.learned = self.learned.plus(
                *fit(parser.build(kind), self._sentences(texts), options)
            )
        return self

    def count_cues(self, texts: Iterable[str | Doc]) -> bool:
        """Count cues if the method wants them and the text is enough to tell the direction."""
        if not self.core().method.wants_counts:
            return False
        sample = sample_sentences(self._sentences(texts), MAX_SAMPLED_SENTENCES)
        if len(sample) >= ENOUGH_SENTENCES:
            self.learned = self.learned.plus(Cues.count(sample))
        return len(sample) >= ENOUGH_SENTENCES

    def learn(
        self,
        trees: Iterable[Any],
        *,
        partial: bool | None = None,
        seed: int = 0,
        checkpoints: PathLike | None = None,
        progress: bool = True,
    ) -> Self:
        """Learn from `nltk.Tree`s: their brackets, and their labels and tags if they have any.

        From Docs that have dependencies, it learns those.
        """
        with needing_full_install("Learning"):
            from ...training.given import given_trees
            from ...training.learning import learn
        listed: list[Any] = [trees] if isinstance(trees, Doc) else list(trees)
        folder = None if checkpoints is None else Path(checkpoints)
        if all(isinstance(tree, Doc) for tree in listed):
            listed = [gold for doc in listed for gold in dependency_trees(doc)]
        gold = listed if all(isinstance(t, GoldTree) for t in listed) else gold_from_nltk(listed)
        options = FitOptions(seed=seed, checkpoints=folder, progress=progress)
        with claimed(folder):
            parts, given = learn(self.core(), self._given, given_trees(gold, partial), options)
        self.learned, self._given = self.learned.plus(*parts), given
        return self

    def forget(self, start: Learned) -> None:
        """Go back to these parts, with no trees to rehearse."""
        self.learned, self._given = start, []

    def distil(
        self,
        texts: Iterable[str | Doc],
        *,
        max_sentences: int | None = None,
        epochs: int | None = None,
        seed: int = 0,
        checkpoints: PathLike | None = None,
        progress: bool = True,
    ) -> dict[str, float]:
        """Teach a small model this parser's trees, and parse with it. Return how far they agree."""
        folder = None if checkpoints is None else Path(checkpoints)
        options = DistilOptions(max_sentences, epochs, seed, folder, progress)
        with needing_full_install("Distilling"):
            from ...training.distilling import distil
        with claimed(folder):
            model, settings = distil(self.core(), self._sentences(texts), options)
        self.learned, self._encoders = self.learned.plus(model), Encoders(self)
        self.configure(**settings)
        return dict(model.design.made_from["agreement"])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        ranking: str | Path | None = None,
        fit: bool = True,
        effort: str | None = None,
        max_sentences: int | None = None,
        rerank: bool | None = None,
        seed: int = 0,
    ) -> None:
        """Fit on the examples' raw text. With "auto", only an `effort` asks for self-training."""
        gives = outputs_of(*self._earlier(self._pipelines))
        kind = replace(self.settings, labels=False).candidates(gives)[0 if effort else -1]
        # A named upstream that cannot serve is an error now, not after training.
        self._encoders.upstream(self._pipelines, self.settings.upstream, kind.reads)
        options = FitOptions(max_sentences, rerank, effort or FitOptions.effort, seed)
        if ranking is not None:
            self.ranking = ranking
        elif fit and kind.can_fit and get_examples:
            first = [[token.text for token in e.predicted] for e in islice(get_examples(), 2)]
            try:
                if first not in ([], [_DUMMY_TEXT]):
                    self.fit_with((example.predicted for example in get_examples()), options, kind)
            except TooLittleTextError as error:
                message = f"{self.name} keeps what it has. {error}"
                warnings.warn(message, HeadsupWarning, stacklevel=2)
