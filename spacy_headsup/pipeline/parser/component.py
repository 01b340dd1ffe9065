"""The `headsup_parser` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import spacy
import wrapt
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...errors import (
    ConfigError,
    EncoderError,
    HeadsupError,
    HeadsupWarning,
    InputError,
    NotParsedError,
    TooLittleTextError,
    needing_full_install,
)
from ...io.checksums import DAMAGE_ADVICE
from ...io.formats import pack_folder, unpacked_folder
from ...io.locks import claimed
from ...io.reading import PathLike
from ...models.cues import Cues
from ...models.folder import ENCODER, MANIFEST, SavedParser, save_parser
from ...models.learned import Learned
from ...models.ranking import HeadRanking
from ...models.shipped import ANY_LANGUAGE
from ...parsing.method import Method, Output
from ...parsing.parser import Parser
from ...queries.head_words import scored_dependencies
from ...training.options import ENOUGH_SENTENCES, MAX_SAMPLED_SENTENCES, DistilOptions, FitOptions
from ...trees import GoldTree, Sentence, Tree
from ...trees.cleaning import Cleaned
from ...trees.sampling import sample_sentences
from ...trees.treebank import gold_from_nltk
from ..codec import read_trees
from ..component import Component, Scorer
from ..extensions.stored import TREES, PlacedTree, placed_tree, stored_trees
from ..sentences import place_sentence, placed_sentences, tokenise, warn_of_characters, whole_spans
from ..tokens import mend_tokens
from .encoders import Encoders, earlier_transformers, outputs_of
from .language import check_served, warn_of_language
from .settings import Settings
from .tags import Tagging

if TYPE_CHECKING:
    import nltk

    from ...encoders.encoder import Encoder
    from ...training.given import Given

# A bare nlp.initialize() makes up one Doc of these words.
_DUMMY_TEXT = ["x", "y", "z"]


class HeadsupParser(Component):
    """Give every sentence a constituency tree."""

    settings: Settings
    # Whether to warn, once, of text in another language than the pipeline's.
    doubts_language = True
    # Whether a pipeline for any language refuses text in one that its model lacks.
    checks_served = True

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

    def join(self, nlp: Language) -> None:
        if nlp not in self._pipelines:
            self._pipelines.append(nlp)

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
    def encoder(self) -> "Encoder":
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

    def share_encoders(self, encoders: "dict[str, Encoder]") -> None:
        """Take its encoder from these, by name, or load it into them."""
        self._encoders.shared = encoders

    def core(self, pipelines: Sequence[Language] = ()) -> Parser:
        """Return the parser for the last of the pipelines. It is kept, so that it warns once."""
        pipelines, settings = list(pipelines or self._pipelines), self.settings
        earlier = self._earlier(pipelines)
        key = pipelines, settings, self.learned, [(t, t.model.transformer) for t in earlier]
        if self._ready is None or self._ready[0] != key:
            candidates = settings.candidates(outputs_of(*earlier))
            encoders = partial(self._encoders.giving, pipelines, settings, bool(self.learned))
            language = pipelines[-1].lang or ANY_LANGUAGE
            choices = settings.k, settings.labels, settings.given_direction, settings.function_tags
            parser = Parser(candidates, language, self.learned, encoders, *choices)
            self._ready = key, parser
        return self._ready[1]

    def _earlier(self, pipelines: Sequence[Language]) -> list[Any]:
        name = self.settings.upstream
        each = (earlier_transformers(nlp, self, name) for nlp in reversed(pipelines))
        return next(filter(None, each), [])

    def _pipelines_up_to(self, docs: Sequence[Doc]) -> list[Language]:
        """Tell by their vocabulary which pipeline the Docs are going through."""
        counts = (
            n for n, nlp in enumerate(self._pipelines, 1) if docs and nlp.vocab is docs[0].vocab
        )
        return self._pipelines[: max(counts, default=None)]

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
            from .upstream import UpstreamOutput

            source = UpstreamOutput(docs, placed, output, parser.encoder)
        sentences, whole = [place.sentence for each in placed for place in each], []
        for doc, each in zip(docs, placed, strict=True):
            whole += whole_spans(doc, each, self.settings.keep_whole)
        warn_of_characters(pipelines[-1], sentences)
        if self.checks_served:
            check_served(parser, sentences)
        if self.doubts_language and warn_of_language(pipelines[-1], sentences):
            self.doubts_language = False
        found = iter(parser.analyse(sentences, whole, self.settings.min_confidence, source))
        return [
            [
                PlacedTree(
                    a.tree, place.positions, heads=scored_dependencies(a.tree), chances=a.chances
                )
                for place, a in zip(each, found, strict=False)
            ]
            for each in placed
        ]

    def best_trees(
        self, sentence: Span | Doc | str, k: int = 10
    ) -> list[tuple["nltk.Tree", float]]:
        """Return up to k trees of one sentence with their probabilities, the parse first."""
        from ...render.notebook import drawable

        doc = tokenise(self.nlp, sentence) if isinstance(sentence, str) else sentence
        span = doc[:] if isinstance(doc, Doc) else doc
        if isinstance(doc, Doc) and len(placed_sentences(doc)) > 1:
            raise HeadsupError("best_trees takes one sentence. Call it on each of doc.sents.")
        return [(drawable(tree), chance) for tree, chance in self.ranked([span], k)[0]]

    def ranked(self, sentences: Sequence[Span], k: int) -> list[list[tuple[Tree, float]]]:
        """Where a sentence has a stored tree, all of its trees have the tags of that one."""
        settings, placed = self.settings, list(map(place_sentence, sentences))
        if not all(place.positions for place in placed):
            raise HeadsupError("A sentence of only white space has no tree.")
        pairs = list(zip((span.doc for span in sentences), placed, strict=True))
        whole = [whole_spans(doc, [place], settings.keep_whole)[0] for doc, place in pairs]
        parser = self.core(self._pipelines_up_to([doc for doc, _ in pairs]))
        leaves = [place.sentence for place in placed]
        if self.checks_served:
            check_served(parser, leaves)
        found = parser.best_trees(leaves, k, whole, settings.min_confidence)
        for (doc, place), each in zip(pairs, found, strict=True):
            with suppress(NotParsedError):
                stored = placed_tree(TREES.sentence_at(doc, settings.prefix, place.positions[0]))
                if stored.positions == place.positions:
                    each[:] = [(replace(tree, tags=stored.tree.tags), p) for tree, p in each]
        return found

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[Any]) -> None:
        pipelines = self._pipelines_up_to(docs)
        tagging = Tagging.in_pipeline(pipelines[-1], self, self.settings.keep_tags)
        pairs = zip(docs, predictions, strict=True)
        super().set_annotations(
            docs, ([tagging(doc, tree) for tree in each] for doc, each in pairs)
        )
        if not self.settings.keep_attention and self._upstream(pipelines):
            from .upstream import drop_attention

            for doc in docs:
                drop_attention(doc)

    def parsed(self, nlp: Language, docs: Sequence[Doc]) -> list[tuple[Doc, list[PlacedTree]]]:
        """Run Docs through a pipeline that it is in, and return each with its trees."""
        key, prefix = self.settings.spans_key, self.settings.prefix
        return [(d, read_trees(d, prefix) if d.spans[key] else []) for d in nlp.pipe(docs)]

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
        """Learn from `nltk.Tree`s: their brackets, and their labels and tags if they have any."""
        with needing_full_install("Learning"):
            from ...training.given import given_trees
            from ...training.learning import learn
        listed, folder = list(trees), None if checkpoints is None else Path(checkpoints)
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

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save all that parsing needs, shipped parts too: a later release may ship others."""
        parser, name = self.core(), self.settings.upstream
        upstreams = (
            self._encoders.upstream(self._pipelines, name, m.reads) for m in parser.candidates
        )
        if any(upstream and upstream.model.transformer is None for upstream in upstreams):
            return save_parser(Path(path), self.learned, None, self.read_files)
        # Nothing tells which of its pipelines is being saved, so each must have what it needs.
        counts = range(1, len(self._pipelines) + 1)
        is_shared = all(self._upstream(self._pipelines[:count]) for count in counts)
        has_encoder = parser.method.reads and not is_shared and "encoder" not in exclude
        encoder = parser.encoder if has_encoder else None
        save_parser(Path(path), parser.parts, encoder, self.read_files)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        saved = SavedParser.open(folder := Path(path), "encoder" not in exclude)
        if saved.encoder_name is not None and "encoder" not in exclude:
            self._encoders.load(folder / ENCODER, saved.encoder_name)
        self.learned, self.read_files, self._given = saved.learned, saved.checksums, []
        if not saved.lists_its_files:
            with suppress(EncoderError):  # An upstream transformer may have no weights yet.
                _check_nothing_stands_in(folder, self.core(), self.settings)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return pack_folder(partial(self.to_disk, exclude=exclude), MANIFEST.format)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with unpacked_folder(data, MANIFEST.format) as folder:
            return self.from_disk(folder, exclude=exclude)

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, state = super().__reduce__()
        return make, arguments, {**state, "_ready": None, "_given": []}


def _check_nothing_stands_in(folder: Path, parser: Parser, settings: Settings) -> None:
    """A saved parser holds a copy of each shipped part that it uses, so a lacking one was lost."""
    if not (config := folder.parent / "config.cfg").is_file():
        return
    saved = spacy.util.load_config(config).get("components", {}).get(folder.name)
    choices = {"method": settings.method, "labels": settings.labels, "k": settings.k}
    if not saved or any(saved.get(key, False) != value for key, value in choices.items()):
        return
    for part in replace(parser, learned=Learned(*parser.learned)).method.learned:
        if parser.learned.get(type(part)) is None:
            raise InputError(folder / part.FILE, f"the file is missing. {DAMAGE_ADVICE}")


@wrapt.patch_function_wrapper(Language, "create_pipe_from_source")
def _tell_a_taken_parser(take: Any, nlp: Language, arguments: Any, options: Any) -> Any:
    """spaCy has no hook for this. Docs cannot stand in for one: `fit` and `to_disk` get none."""
    component, factory = take(*arguments, **options)
    if isinstance(component, HeadsupParser):
        component.join(nlp)
    return component, factory
