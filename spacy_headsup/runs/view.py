"""Drawing a corpus's trees: parsed, or read, and matched to gold trees."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any, TypeVar

from spacy.tokens import Doc, Span

from ..corpus.records import Item, Record, Reject
from ..errors import ConfigError, HeadsupWarning, InputError
from ..evaluation import match_predictions
from ..formats.outputs import PICTURES, Picture
from ..io.outputs import check_replaceable, write_or_print
from ..io.reading import display_name, suffix_of
from ..io.writing import check_apart, check_outside
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import place_sentence, sentence_spans
from ..processing.given_trees import GivenTrees
from ..processing.inputs import make_doc
from ..processing.language import for_texts, for_treebank
from ..processing.loading import load_pipeline
from ..processing.options import ParserOptions
from ..processing.pipelines import Choice, Pipeline, Pipelines
from ..processing.reading import Reading
from ..progress import progress_bar
from ..queries.forest import Kind, Place
from ..queries.patterns import Pattern
from ..render.forest import to_forest
from ..render.layout import Found
from ..render.page import Entry, to_page
from ..render.svg import to_svg
from ..render.terminal import to_text
from ..trees import GoldTree, Sentence, Treebank, read_treebank
from ..trees.dialects import get_dialect
from ..trees.tree import as_printed
from .search import Search

T = TypeVar("T")


@dataclass
class View:
    source: str | None
    gold: Path | None
    # The sentences' numbers, from 0. Only they are parsed.
    wanted: range
    reading: Reading
    dialect: str | None
    options: ParserOptions
    pattern: str | None = None
    # Whether the input goes on after the sentences that were asked for.
    has_more: bool = False
    origin: str = "The trees are the file's own."
    _has_heads: bool = False
    # The pipelines that have parsed, by their languages.
    _used: dict[str, Pipeline] = field(default_factory=dict)

    def draw(
        self,
        output: Path | None,
        picture: Picture | None,
        heads: bool,
        head: tuple[int, int] | None,
    ) -> None:
        if self.source is None and self.gold is None:
            raise ConfigError("Give INPUT, or --gold FILE, or both.")
        by_suffix = (
            p
            for p, kind in PICTURES.items()
            if suffix_of(output or "a.txt") in kind.suffixes.split()
        )
        if (picture := picture or next(by_suffix, None)) is None:
            raise ConfigError("End --output in .html, .svg, .tex or .txt, or give --format.")
        if (heads or self.gold) and picture is not Picture.html:
            raise ConfigError("--heads and --gold are for the page. Give --output page.html.")
        if self.pattern is not None and (heads or self.gold):
            raise ConfigError("--search does not go with --gold or --heads. Leave one out.")
        name, self._has_heads = self.source or str(self.gold), heads
        if output is not None:
            check_outside(name, output)
            check_apart(output, self.source, self.gold)
            check_replaceable(output)
        with warnings.catch_warnings():
            if self.dialect:  # The reader of INPUT doubts the dialect that it guesses.
                warnings.filterwarnings("ignore", ".*name the dialect", HeadsupWarning)
            entries = self._entries()
        if not entries:
            problem = (
                f"there is no sentence {self.wanted.stop}."
                if self.wanted.start
                else "it has no text."
                if self.pattern is None
                else "no sentence matches the pattern."
            )
            raise InputError(display_name(name), problem)
        parts: Iterable[str]
        if picture is Picture.html:
            parts = [
                self._page(
                    entries, display_name(name), self._probe(entries, head) if heads else None
                )
            ]
        elif picture is Picture.svg:
            parts = [
                to_svg(
                    [entry.tree for entry in entries],
                    bool(self._used),
                    [entry.found for entry in entries],
                )
            ]
        else:  # One at a time, because a deep tree's drawing is far larger than its brackets.
            drawn = (
                to_forest(e.tree, e.found)
                if picture is Picture.forest
                else to_text(e.tree, e.found) + "\n"
                for e in entries
            )
            parts = ("\n" * bool(number) + part for number, part in enumerate(drawn))
        write_or_print(output, parts)

    def _page(self, entries: list[Entry], name: str, heads: dict[str, Any] | None) -> str:
        code = next(iter(self._used), self.options.lang)
        is_cut = self.has_more and len(self.wanted) > 1
        return to_page(
            entries,
            title=Path(name).name or name,
            note=f"The first {len(entries):,} sentences. " * is_cut + self.origin,
            first=self.wanted.start + 1,
            language=code or "",
            heads=heads,
            has_confidence=bool(self._used),
        )

    def _probe(self, entries: list[Entry], head: tuple[int, int] | None) -> dict[str, Any]:
        from ..render.heads import heads_view

        # A heading of one word has no tree to show.
        entry = next((entry for entry in entries if len(entry.sentence.words) > 1), entries[0])
        if not (
            pipeline := self._used.get(entry.language) or next(iter(self._used.values()), None)
        ):
            options = for_texts(self.options, [entry.sentence.text for entry in entries])
            pipeline = Pipeline(*load_pipeline(options, tokenised=True))
        parser = pipeline.parser
        if parser.core().method.reads is None:
            raise ConfigError(f"The method {parser.method} has no attention heads to show.")
        if parser.ranking is None:
            raise ConfigError("This encoder has no ranking. Make one with `headsup rank`.")
        k = len(parser.ranking.best(parser.settings.k))
        return heads_view(parser.ranking, k, parser.encoder, entry.sentence, head)

    def _entries(self) -> list[Entry]:
        source, wanted = self.source, self.wanted
        treebank = (
            read_treebank(self.gold, self.dialect, self.reading.encoding) if self.gold else None
        )
        if source is None:
            assert treebank is not None
            return self._parsed_gold(treebank)
        pattern = None if self.pattern is None else Pattern(self.pattern)
        dialect = get_dialect(self.dialect) if self.dialect else None
        corpus = GivenTrees(source, self.reading, dialect)
        if dialect and not (treebank or corpus.is_treebank):
            raise ConfigError("--dialect is for bracketed trees, and INPUT has none. Leave it out.")
        if pattern is not None:
            search = Search(pattern, corpus, self.options)
            entries = self._taken(self._found(search, corpus))
            search.names.refuse_foreign()  # The search may have been cut short.
            return entries
        if corpus.is_treebank:
            given = (item for item in corpus if isinstance(item, Record) and item.written)
            if treebank is None:
                return [self._given(corpus, record, []) for record in self._taken(given)]
            return self._taken(_matched((r.written for r in given if r.written), treebank))
        entries = self._parsed_text(corpus)
        if treebank is None or not entries:
            return entries
        truths = [truth for truth in treebank.trees if truth.tree.tokens]
        truths = truths[wanted.start : wanted.stop if self.has_more else None]
        guesses = (
            GoldTree(entry.tree, entry.sentence.spaces, (True,) * len(entry.tree), source)
            for entry in entries
        )
        return _matched(guesses, replace(treebank, trees=tuple(truths)))

    def _given(self, corpus: GivenTrees, record: Record, places: list[Place]) -> Entry:
        # Attention is between words, so the page of heads has no traces.
        if self._has_heads and record.written:
            return Entry(record.written.sentence, record.written.tree)
        return corpus.entry(record, self.options.function_tags is not False, places)

    def _found(self, search: Search, corpus: GivenTrees) -> Iterator[Entry]:
        self.origin = f"The sentences that match {self.pattern}, with the matches marked."
        for number, (within, sentence, matches) in enumerate(search.sentences(), 1):
            if not (places := [match.hit.node for match in matches]):
                continue
            if within.record.uncleaned and not search.trees.uncleaned:
                yield replace(self._given(corpus, within.record, places), number=number)
            else:
                found = Found(
                    nodes={place.index for place in places if place.kind < Kind.tag},
                    words={place.index for place in places if place.kind >= Kind.tag},
                )
                spaces = (end < start for (_, end), (start, _) in pairwise(sentence.offsets))
                yield Entry(
                    sentence=Sentence(sentence.tree.tokens, (*spaces, False)),
                    tree=as_printed(sentence.tree),
                    found=found,
                    number=number,
                    language=within.record.language or "",
                )

    def _taken(self, items: Iterable[T]) -> list[T]:
        taken = list(islice(items, self.wanted.start, self.wanted.stop + 1))
        self.has_more = len(taken) > len(self.wanted)
        return taken[: len(self.wanted)]

    def _parsed_gold(self, treebank: Treebank) -> list[Entry]:
        options = for_treebank(self.options, treebank)
        nlp, parser = pipeline = Pipeline(*load_pipeline(options, tokenised=True))
        parser.count_cues(sentence_doc(nlp.vocab, gold.sentence) for gold in treebank.scorable())
        golds = self._taken(gold for gold in treebank.trees if gold.tree.tokens)
        entries = self._parsed((pipeline, sentence_doc(nlp.vocab, g.sentence)) for g in golds)
        return [replace(entry, gold=gold) for entry, gold in zip(entries, golds, strict=True)]

    def _parsed_text(self, corpus: GivenTrees) -> list[Entry]:
        pipelines = Pipelines(self.options)
        docs = _docs(pipelines, corpus)
        saved = self.options.pipeline and pipelines.load(Choice(self.options.lang, False))
        if saved and len(saved.nlp.pipeline) > 1:  # Another component may find the sentences.
            return self._taken(self._parsed(docs, batch_size=8))
        return list(self._parsed(self._taken(_sentence_docs(docs))))

    def _parsed(
        self, docs: Iterable[tuple[Pipeline, Doc]], batch_size: int = 100
    ) -> Iterator[Entry]:
        runs = groupby(docs, key=lambda pair: pair[0])
        entries = (
            entry
            for pipeline, pairs in runs
            for entry in self._parsed_by(pipeline, (doc for _, doc in pairs), batch_size)
        )
        return iter(progress_bar(entries, description="Parsing"))

    def _parsed_by(
        self, pipeline: Pipeline, docs: Iterable[Doc], batch_size: int
    ) -> Iterator[Entry]:
        nlp, parser = pipeline
        self._used[code := nlp.lang or ""] = pipeline
        methods = dict.fromkeys(used.parser.core().description for used in self._used.values())
        self.origin = f"Parsed by the method {' and '.join(methods)}."
        for doc in nlp.pipe(docs, batch_size=batch_size):
            for span, tree in zip(_spans_with_text(doc), parser.trees(doc), strict=True):
                yield Entry(place_sentence(span).sentence, as_printed(tree), language=code)


def _docs(pipelines: Pipelines, corpus: GivenTrees) -> Iterator[tuple[Pipeline, Doc]]:
    """Yield each record's Doc with the pipeline of its language, and warn of those skipped."""
    item: Item
    for item in pipelines.served(pipelines.records(corpus)):
        try:
            if isinstance(item, Reject):
                raise InputError(item.file, item.reason, item.line)
            yield (pipeline := pipelines.for_record(item)), make_doc(pipeline.nlp, item)
        except InputError as error:
            warnings.warn(f"Skipped {error}", HeadsupWarning, stacklevel=2)


def _spans_with_text(doc: Doc) -> list[Span]:
    return [span for span in sentence_spans(doc) if span.text.strip()]


def _sentence_docs(docs: Iterable[tuple[Pipeline, Doc]]) -> Iterator[tuple[Pipeline, Doc]]:
    """Split first, so that a page of a long book does not parse the whole book."""
    for pipeline, doc in docs:
        for span in _spans_with_text(doc):
            yield pipeline, sentence_doc(doc.vocab, place_sentence(span).sentence)


def _matched(guesses: Iterable[GoldTree], treebank: Treebank) -> list[Entry]:
    predicted = tuple(guesses)
    matched = match_predictions(replace(treebank, trees=predicted), treebank)
    sentences = {id(guess.tree): guess.sentence for guess in predicted}
    return [
        Entry(sentences[id(tree)], tree, gold)
        for gold in treebank.trees
        if (tree := matched.get(gold))
    ]
