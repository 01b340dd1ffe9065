"""`headsup view`: drawing a corpus's trees, parsed or read, and matched to gold trees."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from spacy.tokens import Doc

from ..corpus.records import Record, Reject
from ..errors import ConfigError, HeadsupWarning, InputError
from ..evaluation import match_predictions
from ..formats.conllu import read_conllu
from ..formats.docbin import located
from ..formats.kinds import CONLLU, Picture
from ..io.outputs import check_replaceable, write_or_print, write_output
from ..io.reading import display_name, suffix_of
from ..io.writing import check_apart, check_outside
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import placed_sentences
from ..processing.given_trees import entry_of, with_traces
from ..processing.inputs import Corpus
from ..processing.language import for_texts, for_treebank
from ..processing.loading import Pipeline, load_pipeline
from ..processing.options import ParserOptions
from ..processing.pipelines import Choice, Pipelines
from ..processing.reading import Reading
from ..progress import progress_bar
from ..queries.forest import Place
from ..queries.patterns import Pattern
from ..render import pictures
from ..render.arcs import check_relations
from ..render.page import Entry, to_page
from ..render.style import USUAL, Style
from ..trees import GoldTree, Tree, Treebank, read_treebank
from ..trees.tree import with_function_tags
from .search import Search

T = TypeVar("T")


@dataclass
class View:
    source: str | None
    gold: Path | None
    # The sentences' numbers, from 0. Only they are parsed.
    wanted: range
    reading: Reading
    options: ParserOptions
    pattern: str | None = None
    style: Style = USUAL
    # Whether to add the attention heads, and the layer and number of the one to open.
    with_attention: bool = False
    head: tuple[int, int] | None = None
    # Whether the input goes on after the sentences that were asked for.
    has_more: bool = False
    origin: str = "The trees are the file's own."
    # The pipelines that have parsed, by their languages.
    _used: dict[str, Pipeline] = field(default_factory=dict)

    def draw(self, output: Path | None, picture: Picture | None) -> None:
        if self.source is None and self.gold is None:
            raise ConfigError("Give INPUT, or --gold FILE, or both.")
        if (picture := picture or Picture.for_name(output or "a.txt")) is None:
            raise ConfigError(
                "End --output in .html, .png, .pdf, .svg, .tex or .txt, or give --format."
            )
        if output is None and picture in (Picture.png, Picture.pdf):
            raise ConfigError(f"This picture needs a file. Give --output tree.{picture}.")
        if (self.with_attention or self.gold) and picture is not Picture.html:
            raise ConfigError("--heads and --gold are for the page. Give --output page.html.")
        if self.pattern is not None and (self.with_attention or self.gold):
            raise ConfigError("--search does not go with --gold or --heads. Leave one out.")
        roof = self.style.roof
        if roof is not None and self.gold:
            raise ConfigError("--roof would hide the marks of --gold. Leave one out.")
        needs_labels = self.style.arcs or (roof is not None and Pattern(roof).names_labels)
        if needs_labels and self.options.labels is None:
            self.options = replace(self.options, labels=True)
        name = self.source or str(self.gold)
        if output is not None:
            check_outside(name, output)
            check_apart(output, self.source, self.gold)
            check_replaceable(output)
        with warnings.catch_warnings():
            if self.reading.dialect:
                warnings.filterwarnings("ignore", ".*name the dialect", HeadsupWarning)
            entries = self._entries()
        if not entries:
            problem = (
                f"there is no sentence {self.wanted.stop}{' that matches' * bool(self.pattern)}."
                if self.wanted.start
                else "it has no text."
                if self.pattern is None
                else "no sentence matches the pattern."
            )
            raise InputError(display_name(name), problem)
        self._check_style([entry.tree for entry in entries])
        self._write(output, entries, picture, display_name(name))

    def _check_style(self, trees: list[Tree]) -> None:
        if self.style.arcs:
            check_relations(trees)
        if self.style.roof is not None and not any(map(self.style.roofs, trees)):
            message = f"No phrase matches --roof {self.style.roof}, so there is no triangle."
            warnings.warn(message, HeadsupWarning, stacklevel=2)

    def _write(self, output: Path | None, entries: list[Entry], form: Picture, name: str) -> None:
        trees, found = [entry.tree for entry in entries], [entry.found for entry in entries]
        if form is Picture.html:
            write_or_print(output, [self._page(entries, name)])
        elif form in (Picture.forest, Picture.text):
            write_or_print(output, pictures.written(trees, form, self.style, found))
        elif output is None:
            write_or_print(None, [pictures.to_svg(trees, bool(self._used), found, self.style)])
        else:
            write_output(output, pictures.picture(trees, form, self.style, found, bool(self._used)))

    def extent(self) -> str:
        """Say which of the sentences are drawn, if some are not."""
        start, count = self.wanted.start, len(self.wanted)
        if self.pattern is None:
            if start or not self.has_more:
                return f"sentence {start + 1:,}" * bool(start)
            return f"the first {count:,} sentences" if count > 1 else "the first sentence"
        if start or (self.has_more and count == 1):
            return f"number {start + 1:,} of the sentences that match {self.pattern}"
        return f"the {f'first {count:,} ' * self.has_more}sentences that match {self.pattern}"

    def _page(self, entries: list[Entry], name: str) -> str:
        code, extent = next(iter(self._used), self.options.lang), self.extent()
        return to_page(
            entries,
            title=Path(name).name or name,
            note=(extent and f"{extent[0].upper()}{extent[1:]}. ") + self.origin,
            first=self.wanted.start + 1,
            language=code or "",
            attention=self._probe(entries) if self.with_attention else None,
            has_confidence=bool(self._used),
            style=self.style,
        )

    def _probe(self, entries: list[Entry]) -> dict[str, Any]:
        from ..render.attention import attention_view

        # A heading of one word has no tree to show.
        entry = next((entry for entry in entries if len(entry.sentence.words) > 1), entries[0])
        if not (
            pipeline := self._used.get(entry.language) or next(iter(self._used.values()), None)
        ):
            options = for_texts(self.options, [entry.sentence.text for entry in entries])
            pipeline = load_pipeline(options, tokenised=True)
        parser = pipeline.parser
        if parser.core().method.reads is None:
            raise ConfigError(f"The method {parser.method} has no attention heads to show.")
        if parser.ranking is None:
            raise ConfigError("This encoder has no ranking. Make one with `headsup rank`.")
        k = len(parser.ranking.best(parser.settings.k))
        return attention_view(parser.ranking, k, parser.encoder, entry.sentence, self.head)

    def _entries(self) -> list[Entry]:
        source, wanted, reading = self.source, self.wanted, self.reading
        treebank = (
            read_treebank(self.gold, reading.dialect, reading.encoding) if self.gold else None
        )
        if source is None:
            assert treebank is not None
            return self._parsed_gold(treebank)
        pattern = None if self.pattern is None else Pattern(self.pattern)
        if self.style.arcs and suffix_of(source) == CONLLU.suffix and not (pattern or treebank):
            self.origin = "The arcs are the file's own, and the phrases follow from them."
            golds = self._taken(read_conllu(source, reading.encoding))
            return [Entry(gold.sentence, gold.tree) for gold in golds]
        corpus = Corpus(source, reading)
        if reading.dialect and not (treebank or corpus.is_treebank):
            raise ConfigError("--dialect is for bracketed trees, and INPUT has none. Leave it out.")
        if pattern is not None:
            search = Search(pattern, corpus, self.options)
            entries = self._taken(self._found(search))
            search.names.refuse_foreign()  # The search may have been cut short.
            return entries
        if corpus.is_treebank:
            given = (item for item in corpus if isinstance(item, Record) and item.written)
            if treebank is None:
                return [self._given(record, []) for record in self._taken(given)]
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

    def _given(self, record: Record, places: list[Place]) -> Entry:
        # Attention is between words, so the page of heads has no traces.
        if self.with_attention and record.written:
            return Entry(record.written.sentence, record.written.tree)
        return with_traces(record, self.options.function_tags is not False, places)

    def _found(self, search: Search) -> Iterator[Entry]:
        self.origin = "The matches are marked."
        for number, (within, sentence, matches) in enumerate(search.sentences(), 1):
            if places := [match.hit.node for match in matches]:
                yield entry_of(
                    within,
                    sentence,
                    places,
                    number,
                    is_uncleaned=search.trees.uncleaned,
                    with_functions=self.options.function_tags is not False,
                )

    def _taken(self, items: Iterable[T]) -> list[T]:
        taken = list(islice(items, self.wanted.start, self.wanted.stop + 1))
        self.has_more = len(taken) > len(self.wanted)
        return taken[: len(self.wanted)]

    def _parsed_gold(self, treebank: Treebank) -> list[Entry]:
        options = for_treebank(self.options, treebank)
        pipeline = load_pipeline(options, tokenised=True)
        pipeline.parser.count_cues(pipeline.docs(gold.sentence for gold in treebank.scorable()))
        golds = self._taken(gold for gold in treebank.trees if gold.tree.tokens)
        entries = self._parsed((pipeline, doc) for doc in pipeline.docs(g.sentence for g in golds))
        return [replace(entry, gold=gold) for entry, gold in zip(entries, golds, strict=True)]

    def _parsed_text(self, corpus: Corpus) -> list[Entry]:
        pipelines = Pipelines(self.options)
        docs = _docs(pipelines, corpus)
        saved = self.options.pipeline and pipelines.load(Choice(self.options.lang, False))
        if saved and len(saved.nlp.pipeline) > 1:  # Another component may find the sentences.
            return self._taken(self._parsed(docs, batch_size=8))
        return list(self._parsed(self._taken(_sentence_docs(docs))))

    def _parsed(
        self, docs: Iterable[tuple[Pipeline, Doc]], batch_size: int = 100
    ) -> Iterator[Entry]:
        with progress_bar(description="Parsing") as bar:
            for pipeline, pairs in groupby(docs, key=lambda pair: pair[0]):
                self._used[code := pipeline.nlp.lang or ""] = pipeline
                methods = (used.parser.core().description for used in self._used.values())
                self.origin = f"Parsed by the method {' and '.join(dict.fromkeys(methods))}."
                shows_functions = pipeline.parser.settings.function_tags
                for doc, trees in pipeline.parsed((doc for _, doc in pairs), batch_size):
                    for each in located(doc, trees):
                        tree = with_function_tags(each.tree) if shows_functions else each.tree
                        yield Entry(each.sentence, tree, language=code)
                        bar.update()


def _docs(pipelines: Pipelines, corpus: Corpus) -> Iterator[tuple[Pipeline, Doc]]:
    """Yield each record's Doc with the pipeline of its language, and warn of those skipped."""
    for made in map(pipelines.tokenised, pipelines.served(pipelines.records(corpus))):
        if isinstance(made, Reject):
            made.warn()
        else:
            yield pipelines.for_record(made[0]), made[1]


def _sentence_docs(docs: Iterable[tuple[Pipeline, Doc]]) -> Iterator[tuple[Pipeline, Doc]]:
    """Split first, so that a page of a long book does not parse the whole book."""
    for pipeline, doc in docs:
        for placed in placed_sentences(doc):
            yield pipeline, sentence_doc(doc.vocab, placed.sentence)


def _matched(guesses: Iterable[GoldTree], treebank: Treebank) -> list[Entry]:
    predicted = tuple(guesses)
    matched = match_predictions(replace(treebank, trees=predicted), treebank)
    sentences = {id(guess.tree): guess.sentence for guess in predicted}
    return [
        Entry(sentences[id(tree)], tree, gold)
        for gold in treebank.trees
        if (tree := matched.get(gold))
    ]
