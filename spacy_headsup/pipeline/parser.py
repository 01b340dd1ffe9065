"""The `headsup_parser` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..encoders.encoder import Encoder
from ..encoders.pieces import Source
from ..errors import ConfigError, HeadsupWarning, TooLittleTextError
from ..io.files import (
    PathLike,
    check_version,
    expecting_fields,
    pack_folder,
    read_versioned,
    replacing,
    unpacked_folder,
    write_versioned,
)
from ..parsing.heads.ranking import HeadRanking
from ..parsing.learned import Learned
from ..parsing.parser import Parser, lacks_cues
from ..parsing.refined import fitting
from ..trees import GoldTree, Sentence, Span, Tree
from ..trees.tree import span_within
from ..trees.treebank import gold_from_nltk
from . import encoders, upstream
from .batched import BatchedPipe
from .extensions import register_extensions
from .sentences import PlacedSentence, placed_sentences, set_sentence_starts
from .settings import Settings, default_encoder
from .stored import PlacedTree, store_trees, stored_trees

FORMAT, VERSION = "headsup-parser", 1

_DUMMY_TEXT = ["x", "y", "z"]


class HeadsupParser(BatchedPipe):
    """Give every sentence a constituency tree."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: Settings,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.nlp, self.name, self.settings, self.scorer = nlp, name, settings, scorer
        self.learned = Learned()
        self._own_encoder: Encoder | None = None
        self._borrowed_encoder: Encoder | None = None
        self._ready: tuple[Encoder, Learned, Parser] | None = None
        register_extensions(settings.prefix)
        encoders.make_forks_safe()

    def configure(self, **changes: Any) -> None:
        """Change settings for the command line, here and in the config that is saved."""
        self.settings, self._ready = replace(self.settings, **changes), None
        self.nlp.get_pipe_config(self.name).update(changes)
        if self._own_encoder is not None:
            self._own_encoder.int8 = self.settings.int8

    def _upstream(self) -> Any:
        settings = self.settings
        return upstream.find_upstream(self.nlp, self, settings.upstream, settings.upstream_output)

    @property
    def encoder(self) -> Encoder:
        """The upstream transformer's model if there is one, else our own, loaded on first use."""
        if component := self._upstream():
            self._borrowed_encoder = encoders.borrow_encoder(component, self._borrowed_encoder)
            return self._borrowed_encoder
        if self._own_encoder is None:
            name = self.settings.encoder or default_encoder(self.nlp.lang)
            self._own_encoder = encoders.load_encoder(name, int8=self.settings.int8)
        return self._own_encoder

    def _parser(self) -> Parser:
        """Return the parser, checked against the encoder once, so that it warns once."""
        encoder, settings = self.encoder, self.settings
        if not self._ready or self._ready[0] is not encoder or self._ready[1] is not self.learned:
            parser = Parser(settings.method, settings.k, self._with_shipped(), encoder.identity)
            self._ready = encoder, self.learned, parser
        return self._ready[2]

    def _with_shipped(self) -> Learned:
        return self.learned.with_shipped(self.encoder.identity, self.language, self.settings.method)

    @property
    def language(self) -> str:
        return self.nlp.lang or "xx"

    @property
    def ranking(self) -> HeadRanking | None:
        """The heads, best first, with their scores and K. None if the encoder has no ranking."""
        return self.learned.ranking or self._with_shipped().ranking

    @ranking.setter
    def ranking(self, ranking: HeadRanking | PathLike) -> None:
        ranking = ranking if isinstance(ranking, HeadRanking) else HeadRanking.load(ranking)
        self.encoder.identity.check_architecture(ranking.encoder, "ranking")
        self.learned = self.learned._replace(ranking=ranking)

    def predict(self, docs: Sequence[Doc]) -> list[list[PlacedTree]]:
        """Return each Doc's trees, and leave the Docs as they are."""
        placed = [placed_sentences(doc) for doc in docs]
        source: Source = self.encoder
        output = self.settings.upstream_output
        with_text = [doc for doc, own in zip(docs, placed, strict=True) if own]
        if self._upstream() and all(upstream.has_output(doc, output) for doc in with_text):
            source = upstream.UpstreamOutput(docs, placed)
        trees = iter(
            self._parser().parse(
                source,
                [sentence.sentence for own in placed for sentence in own],
                [spans for pair in zip(docs, placed, strict=True) for spans in self._whole(*pair)],
                self.settings.min_confidence,
            )
        )
        return [[PlacedTree(next(trees), sentence.positions) for sentence in own] for own in placed]

    def set_annotations(self, docs: Sequence[Doc], trees: Sequence[Sequence[PlacedTree]]) -> None:
        drops_attention = self._upstream() and not self.settings.keep_attention
        for doc, own in zip(docs, trees, strict=True):
            set_sentence_starts(doc)
            store_trees(doc, own, self.settings.spans_key, self.settings.prefix)
            if drops_attention:
                upstream.drop_attention(doc)

    def _whole(self, doc: Doc, sentences: Sequence[PlacedSentence]) -> list[list[Span]]:
        """Return each sentence's spans that must stay whole, over its leaves."""
        whole: list[list[Span]] = [[] for _ in sentences]
        spans = [span for name in self.settings.keep_whole for span in _named_spans(doc, name)]
        owner = {at: n for n, own in enumerate(sentences) for at in own.positions} if spans else {}
        for span in spans:
            for number in {owner[token.i] for token in span if token.i in owner}:
                positions = sentences[number].positions
                whole[number].append(span_within(positions, (span.start, span.end)))
        return whole

    def _sentences(self, texts: Iterable[str | Doc]) -> Iterator[Sentence]:
        for text in [texts] if isinstance(texts, str | Doc) else texts:
            doc = text if isinstance(text, Doc) else self.nlp.make_doc(text)
            yield from (placed.sentence for placed in placed_sentences(doc))

    def fit(
        self,
        texts: Iterable[str | Doc],
        *,
        max_sentences: int | None = None,
        rerank: bool | None = None,
        effort: str = "thorough",
        seed: int = 0,
        cache_mb: int = fitting.CACHE_MB,
        checkpoints: PathLike | None = None,
        progress: bool = True,
    ) -> Self:
        """Learn what the method needs from raw text. If this fails, the parser is as it was."""
        options = fitting.FitOptions(
            max_sentences=self.settings.max_sentences if max_sentences is None else max_sentences,
            rerank=self.nlp.lang == "en" or (self.settings.rerank if rerank is None else rerank),
            effort=effort,
            seed=seed,
            cache_mb=cache_mb,
            checkpoints=None if checkpoints is None else Path(checkpoints),
            progress=progress,
        )
        method, k, encoder = self.settings.method, self.settings.k, self.encoder
        # Counts and scorer start from the shipped ones each time, so a second fit is a fresh one.
        start = Learned(self.learned.ranking).with_shipped(encoder.identity, self.language, method)
        fitted = fitting.fit(start, method, k, encoder, self._sentences(texts), options)
        old = self.learned
        self.learned = Learned(fitted.ranking, fitted.cues or old.cues, fitted.scorer or old.scorer)
        return self

    def count_cues(self, texts: Iterable[str | Doc]) -> bool:
        """Count cues if the method wants them and has none, and tell whether that was done."""
        if not lacks_cues(self.settings.method, self._with_shipped()):
            return False
        self.learned = self.learned._replace(cues=fitting.count_cues(self._sentences(texts)))
        return self.learned.cues is not None

    def trees(self, doc: Doc) -> list[Tree]:
        return [placed.tree for placed in stored_trees(doc.spans[self.settings.spans_key])]

    def learn(
        self,
        trees: Iterable[Any],
        *,
        partial: bool | None = None,
        seed: int = 0,
        progress: bool = True,
    ) -> Self:
        """Train the span scorer on a few `nltk.Tree`s, and on their labels if they have any."""
        if self.settings.method != "refined":
            raise ConfigError('learn needs the component to have config={"method": "refined"}.')
        given = list(trees)
        gold = given if all(isinstance(tree, GoldTree) for tree in given) else gold_from_nltk(given)
        self.learned = fitting.learn(
            self._with_shipped(), self.encoder, gold, partial=partial, seed=seed, progress=progress
        )
        return self

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        ranking: str | Path | None = None,
        max_sentences: int | None = None,
        rerank: bool | None = None,
        seed: int = 0,
    ) -> None:
        """Fit on the examples' raw text. Without text, or given a ranking's file, do not."""
        self._upstream()  # A named upstream that cannot serve is an error now, not after training.
        if ranking is not None:
            self.ranking = ranking
            return
        first = list(islice(get_examples(), 2)) if get_examples else []
        # A bare nlp.initialize() makes up one Doc.
        if not get_examples or [[t.text for t in e.predicted] for e in first] in (
            [],
            [_DUMMY_TEXT],
        ):
            return
        try:
            docs = (example.predicted for example in get_examples())
            self.fit(docs, max_sentences=max_sentences, rerank=rerank, seed=seed)
        except TooLittleTextError as error:
            warnings.warn(f"{self.name} keeps what it has. {error}", HeadsupWarning, stacklevel=2)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{**options, "spans_key": self.settings.spans_key})

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save all that parsing needs, shipped parts too: a later release may ship others."""
        component = self._upstream()
        is_ready = component is None or component.model.transformer is not None
        has_encoder = component is None and "encoder" not in exclude
        with replacing(path) as folder:
            folder.mkdir()
            (self._with_shipped() if is_ready else self.learned).save(folder)
            if has_encoder:
                self.encoder.save(folder / "encoder")
            content = {"encoder": self.encoder.name if has_encoder else None}
            write_versioned(folder / "parser.json", FORMAT, VERSION, content)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        record = read_versioned(folder / "parser.json", FORMAT, VERSION)
        with expecting_fields(folder / "parser.json", FORMAT):
            name = record["encoder"]
        learned = Learned.load(folder)
        if name is not None and "encoder" not in exclude:
            int8 = self.settings.int8
            self._own_encoder = encoders.load_encoder(folder / "encoder", name=name, int8=int8)
        self.learned = learned
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        files = pack_folder(lambda folder: self.to_disk(folder, exclude=exclude))
        return srsly.msgpack_dumps({"format": FORMAT, "version": VERSION, "files": files})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with expecting_fields("The component's bytes", FORMAT):
            record: Any = srsly.msgpack_loads(data)
            check_version("The component's bytes", record, FORMAT, VERSION)
            files = record["files"]
        with unpacked_folder(files) as folder:
            return self.from_disk(folder, exclude=exclude)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pipe's own pickling drops attributes. Ours refer back to `nlp`, so they go in the state.
        state = {**self.__dict__, "name": self.name, "_borrowed_encoder": None, "_ready": None}
        return _unpickled, (type(self),), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        register_extensions(self.settings.prefix, warn=False)


def _unpickled(cls: type[HeadsupParser]) -> HeadsupParser:
    return cls.__new__(cls)


def _named_spans(doc: Doc, name: str) -> Iterable[Any]:
    if name == "noun_chunks" and not (doc.has_annotation("DEP") or len(doc) == 0):
        raise ConfigError('keep_whole has "noun_chunks", which needs a dependency parser first.')
    return getattr(doc, name) if name in ("ents", "noun_chunks") else doc.spans.get(name, ())
