"""The `headsup_parser` component."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..cues.counts import CueCounts
from ..encoders.encoder import Encoder
from ..errors import ConfigError, EncoderError, HeadsupWarning, TooLittleTextError
from ..io.formats import pack_folder, unpacked_folder
from ..io.locks import claimed
from ..io.reading import PathLike
from ..parsing.heads.ranking import HeadRanking
from ..parsing.labels.given import Given, after, given_trees, labelled_by
from ..parsing.learned import ANY_LANGUAGE, Learned
from ..parsing.method import Method, Output
from ..parsing.methods import PARTS
from ..parsing.options import ENOUGH_SENTENCES, MAX_SAMPLED_SENTENCES, DistilOptions, FitOptions
from ..parsing.parser import Parser
from ..parsing.refined.method import Refined
from ..parsing.small.distilling import distil
from ..parsing.small.method import Small
from ..trees import GoldTree, Sentence, Tree
from ..trees.cleaning import Cleaned
from ..trees.sampling import sample_sentences
from ..trees.treebank import gold_from_nltk
from . import parser_folder, upstream
from .component import Component, Scorer
from .encoders import Encoders, earlier_transformers, outputs_of
from .language import warn_of_language
from .sentences import placed_sentences, tokenise, warn_of_characters, whole_spans
from .settings import Settings
from .stored import PlacedTree, stored_trees
from .tags import Tagging
from .tokens import mend_tokens

# A bare nlp.initialize() makes up one Doc of these words.
_DUMMY_TEXT = ["x", "y", "z"]


class HeadsupParser(Component):
    """Give every sentence a constituency tree."""

    settings: Settings
    # Whether to warn, once, of text in another language than the pipeline's.
    doubts_language = True

    def __init__(self, nlp: Language, name: str, settings: Settings, scorer: Scorer) -> None:
        # Those that it has been added to, in order. `add_pipe(source=...)` shares one object.
        self._pipelines = [nlp]
        self.learned, self._encoders = Learned(), Encoders(self)
        # The checksums of the files that it was loaded from, and so may be saved over.
        self.read_files: dict[Path, str] = {}
        # The trees that `learn` has had, which it rehearses. They are never saved.
        self._given: list[Given] = []
        self._ready: tuple[Any, Parser] | None = None
        super().__init__(name, settings, scorer)

    @property  # type: ignore[override]
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        # Setting its name is all that a pipeline tells a component which it takes from another.
        self._name, caller = name, sys._getframe(1).f_locals.get("self")
        if isinstance(caller, Language) and caller not in self._pipelines:
            self._pipelines.append(caller)

    @property
    def nlp(self) -> Language:
        return self._pipelines[-1]

    @property
    def language(self) -> str:
        return self.core().language

    @property
    def method(self) -> str:
        """The name of the method that runs. It is never "auto"."""
        candidates = self.core().candidates
        return (self.core().method if len(candidates) > 1 else candidates[0]).name

    @property
    def encoder(self) -> Encoder:
        """The upstream transformer's model if there is one, else our own, loaded on first use."""
        return self.core().encoder

    @property
    def ranking(self) -> HeadRanking | None:
        """The heads, best first, with their scores and K. None if the encoder has no ranking."""
        return self.learned.get(HeadRanking) or self.core().method.learned.get(HeadRanking)

    @ranking.setter
    def ranking(self, ranking: HeadRanking | PathLike) -> None:
        ranking = ranking if isinstance(ranking, HeadRanking) else HeadRanking.load(ranking)
        plainest = self.core().candidates[-1]  # Of those of "auto", only it parses by the ranking.
        encoder = self.core().encoder_giving(plainest.reads)
        encoder.identity.check_architecture(ranking.encoder, "ranking")
        self.learned = self.learned.plus(ranking)
        self.configure(method=plainest.name)

    def configure(self, **changes: Any) -> None:
        """Change settings, here and in the config that is saved."""
        self.settings = replace(self.settings, **changes)
        for nlp in self._pipelines:
            for name in (name for name, component in nlp.components if component is self):
                nlp.get_pipe_config(name).update(changes)

    def core(self, pipelines: Sequence[Language] = ()) -> Parser:
        """Return the parser for the last of the pipelines. It is kept, so that it warns once."""
        pipelines, settings = list(pipelines or self._pipelines), self.settings
        earlier = self._earlier(pipelines)
        key = pipelines, settings, self.learned, [(t, t.model.transformer) for t in earlier]
        if self._ready is None or self._ready[0] != key:
            candidates = settings.candidates(outputs_of(*earlier))
            encoders = partial(self._encoders.giving, pipelines, settings, bool(self.learned))
            language = pipelines[-1].lang or ANY_LANGUAGE
            choices = settings.k, settings.labels, settings.given_direction
            parser = Parser(candidates, language, self.learned, encoders, *choices)
            self._ready = key, parser
        return self._ready[1]

    def _earlier(self, pipelines: Sequence[Language]) -> list[Any]:
        name = self.settings.upstream
        each = (earlier_transformers(nlp, self, name) for nlp in reversed(pipelines))
        return next(filter(None, each), [])

    def _pipelines_up_to(self, docs: Sequence[Doc]) -> list[Language]:
        """Tell by their vocabulary which pipeline the Docs are going through."""
        own = (n for n, nlp in enumerate(self._pipelines, 1) if docs and nlp.vocab is docs[0].vocab)
        return self._pipelines[: max(own, default=None)]

    def _upstream(self, pipelines: Sequence[Language]) -> Output | None:
        """Return what is read of the last pipeline's transformer, if anything is."""
        reads = self.core(pipelines).method.reads
        return reads if self._encoders.upstream(pipelines, self.settings.upstream, reads) else None

    def _annotate(self, docs: Sequence[Doc]) -> None:
        nlp = self._pipelines_up_to(docs)[-1]
        for doc in docs:
            mend_tokens(nlp, doc)
        super()._annotate(docs)

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        pipelines, placed = self._pipelines_up_to(docs), [placed_sentences(doc) for doc in docs]
        parser, source = self.core(pipelines), None
        if output := self._upstream(pipelines):
            source = upstream.UpstreamOutput(docs, placed, output, parser.encoder)
        sentences, whole = [own.sentence for each in placed for own in each], []
        for doc, each in zip(docs, placed, strict=True):
            whole += whole_spans(doc, each, self.settings.keep_whole)
        warn_of_characters(pipelines[-1], sentences)
        if self.doubts_language and warn_of_language(pipelines[-1], sentences):
            self.doubts_language = False
        trees = iter(parser.parse(sentences, whole, self.settings.min_confidence, source))
        return [[PlacedTree(next(trees), own.positions) for own in each] for each in placed]

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[Any]) -> None:
        pipelines = self._pipelines_up_to(docs)
        tagging = Tagging.in_pipeline(pipelines[-1], self, self.settings.keep_tags)
        pairs = zip(docs, predictions, strict=True)
        super().set_annotations(docs, ([tagging(doc, own) for own in each] for doc, each in pairs))
        if not self.settings.keep_attention and self._upstream(pipelines):
            for doc in docs:
                upstream.drop_attention(doc)

    def trees(self, doc: Doc) -> list[Tree]:
        return [placed.tree for placed in stored_trees(doc.spans[self.settings.spans_key])]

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
        method = parser.build(kind or parser.candidates[0])
        with claimed(options.checkpoints):
            self.learned = self.learned.plus(*method.fit(self._sentences(texts), options))
        return self

    def count_cues(self, texts: Iterable[str | Doc]) -> bool:
        """Count cues if the method wants them and the text is enough to tell the direction."""
        if not self.core().method.wants_counts:
            return False
        sample = sample_sentences(self._sentences(texts), MAX_SAMPLED_SENTENCES)
        if len(sample) >= ENOUGH_SENTENCES:
            self.learned = self.learned.plus(CueCounts.count(sample))
        return len(sample) >= ENOUGH_SENTENCES

    def learner(self) -> Refined:
        if Refined not in self.core().candidates:
            raise ConfigError('Learning from trees needs the method "refined".')
        method = self.core().build(Refined)
        assert isinstance(method, Refined)
        return method

    def learn(
        self,
        trees: Iterable[Any],
        *,
        partial: bool | None = None,
        seed: int = 0,
        checkpoints: PathLike | None = None,
        progress: bool = True,
    ) -> Self:
        """Learn from `nltk.Tree`s: their brackets, and their labels and tags if they have any."""
        learner, listed = self.learner(), list(trees)
        gold = listed if all(isinstance(t, GoldTree) for t in listed) else gold_from_nltk(listed)
        new = given_trees(gold, partial)
        if learner.taught_labeller and not new[0].has_labels:
            new = labelled_by(self.core(), new)
        given, folder = after(self._given, new), None if checkpoints is None else Path(checkpoints)
        with claimed(folder):
            parts = learner.learn(
                given, FitOptions(seed=seed, checkpoints=folder, progress=progress)
            )
        self.learned, self._given = self.learned.plus(*parts), given
        return self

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
        with claimed(folder):
            student = distil(self.core(), self._sentences(texts), options)
        self.learned, self._encoders = self.learned.plus(student), Encoders(self)
        self.configure(method=Small.name, labels=student.has_labels)
        return dict(student.design.made_from["agreement"])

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

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save all that parsing needs, shipped parts too: a later release may ship others."""
        parser, name = self.core(), self.settings.upstream
        upstreams = (
            self._encoders.upstream(self._pipelines, name, m.reads) for m in parser.candidates
        )
        if any(own and own.model.transformer is None for own in upstreams):
            return parser_folder.save_parser(Path(path), self.learned, None, self.read_files)
        # Nothing tells which of its pipelines is being saved, so each must have what it needs.
        counts = range(1, len(self._pipelines) + 1)
        is_shared = all(self._upstream(self._pipelines[:count]) for count in counts)
        has_encoder = parser.method.reads and not is_shared and "encoder" not in exclude
        encoder = parser.encoder if has_encoder else None
        parser_folder.save_parser(Path(path), parser.parts, encoder, self.read_files)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        saved = parser_folder.SavedParser.open(Path(path), "encoder" not in exclude)
        learned = Learned.load(saved.folder, PARTS)
        if saved.encoder_name is not None and "encoder" not in exclude:
            self._encoders.load(saved.folder / parser_folder.ENCODER, saved.encoder_name)
        self.learned, self.read_files, self._given = learned, saved.checksums, []
        with suppress(EncoderError):  # An upstream transformer may have no weights yet.
            saved.check_nothing_stands_in(self.core(), self.settings)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return pack_folder(partial(self.to_disk, exclude=exclude), parser_folder.FORMAT)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with unpacked_folder(data, parser_folder.FORMAT) as folder:
            return self.from_disk(folder, exclude=exclude)

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, state = super().__reduce__()
        return make, arguments, {**state, "_ready": None, "_given": []}
