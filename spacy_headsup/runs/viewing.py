"""Getting the trees that `headsup view` draws: parsed, or read, and matched to gold trees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..cli.options import load_pipeline
from ..corpus.reading import Reading
from ..corpus.records import Record
from ..evaluation import match_predictions
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import place_sentence, sentence_spans
from ..progress import progress_bar
from ..render.page import Entry
from ..trees import GoldTree, Treebank, read_treebank
from .inputs import Corpus
from .preparing import prepare

if TYPE_CHECKING:
    from ..pipeline.parser import HeadsupParser

T = TypeVar("T")


@dataclass
class Viewed:
    reading: Reading
    dialect: str | None
    # The arguments of `load_pipeline`.
    options: dict[str, Any]
    # Whether the input goes on after the sentences that were asked for.
    has_more: bool = False
    origin: str = "The trees are the file's own."
    _loaded: tuple[Language, "HeadsupParser"] | None = None

    @property
    def language(self) -> str:
        code = self._loaded[0].lang if self._loaded else self.options["lang"]
        return "" if code in (None, "xx") else code

    def pipeline(self, *, tokenised: bool) -> tuple[Language, "HeadsupParser"]:
        self._loaded = self._loaded or load_pipeline(**self.options, tokenised=tokenised)
        return self._loaded

    def entries(self, source: str | None, gold: Path | None, wanted: range) -> list[Entry]:
        """Return the sentences with these numbers. Only they are parsed."""
        treebank = read_treebank(gold, self.dialect, self.reading.encoding) if gold else None
        if source is None:
            assert treebank is not None
            return self._parsed_gold(treebank, wanted)
        corpus = Corpus(source, self.reading)
        if corpus.is_treebank:
            given = (item.written for item in corpus if isinstance(item, Record) and item.written)
            if treebank is None:
                return [Entry(own.sentence, own.tree) for own in self._taken(given, wanted)]
            return self._taken(_matched(given, treebank), wanted)
        nlp, parser = self.pipeline(tokenised=corpus.is_tokenised)
        prepare(nlp, parser, corpus)
        if len(nlp.pipeline) == 1:
            entries = list(self._parsed(self._taken(_sentence_docs(corpus.docs(nlp)), wanted)))
        else:  # Another component may be the one that finds the sentences.
            entries = self._taken(self._parsed(corpus.docs(nlp), batch_size=8), wanted)
        if treebank is None or not entries:
            return entries
        truths = [truth for truth in treebank.trees if truth.tree.tokens]
        truths = truths[wanted.start : wanted.stop if self.has_more else None]
        guesses = (
            GoldTree(entry.tree, entry.sentence.spaces, (True,) * len(entry.tree), source)
            for entry in entries
        )
        return _matched(guesses, replace(treebank, trees=tuple(truths)))

    def _taken(self, items: Iterable[T], wanted: range) -> list[T]:
        taken = list(islice(items, wanted.start, wanted.stop + 1))
        self.has_more = len(taken) > len(wanted)
        return taken[: len(wanted)]

    def _parsed_gold(self, treebank: Treebank, wanted: range) -> list[Entry]:
        if not (self.options["pipeline"] or self.options["lang"]):
            dialect = treebank.dialect
            self.options["lang"] = "en" if dialect.name == "generic" else dialect.language
        nlp, parser = self.pipeline(tokenised=True)
        parser.count_cues(sentence_doc(nlp.vocab, gold.sentence) for gold in treebank.scorable())
        golds = self._taken((gold for gold in treebank.trees if gold.tree.tokens), wanted)
        entries = self._parsed([sentence_doc(nlp.vocab, gold.sentence) for gold in golds])
        return [replace(entry, gold=gold) for entry, gold in zip(entries, golds, strict=True)]

    def _parsed(self, docs: Iterable[Doc], batch_size: int = 100) -> Iterator[Entry]:
        nlp, parser = self.pipeline(tokenised=True)
        self.origin = f"Parsed by the method {parser.settings.method}, on {parser.encoder.name}."
        entries = (
            Entry(place_sentence(span).sentence, tree)
            for doc in nlp.pipe(docs, batch_size=batch_size)
            for span, tree in zip(_spans_with_text(doc), parser.trees(doc), strict=True)
        )
        return iter(progress_bar(entries, description="Parsing"))


def _spans_with_text(doc: Doc) -> list[Span]:
    return [span for span in sentence_spans(doc) if span.text.strip()]


def _sentence_docs(docs: Iterable[Doc]) -> Iterator[Doc]:
    """Split first, so that a page of a long book does not parse the whole book."""
    for doc in docs:
        for span in _spans_with_text(doc):
            yield sentence_doc(doc.vocab, place_sentence(span).sentence)


def _matched(guesses: Iterable[GoldTree], treebank: Treebank) -> list[Entry]:
    own = tuple(guesses)
    matched = match_predictions(replace(treebank, trees=own), treebank)
    sentences = {id(guess.tree): guess.sentence for guess in own}
    return [
        Entry(sentences[id(matched[gold])], matched[gold], gold)
        for gold in treebank.trees
        if gold in matched
    ]
