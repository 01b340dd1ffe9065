"""A corpus's records as Docs and sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar, cast

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.left_out import LeftOut
from ..corpus.records import Item, Lookahead, Record, Reject, characters
from ..corpus.texts import TEXTS, Texts
from ..errors import HeadsupError, InputError
from ..formats.docbin import read_docbin
from ..io.reading import display_name
from ..languages.codes import ENGLISH, are_twins
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import placed_sentences, set_sentence_starts, tokenise
from ..trees import Sentence
from .language import announce, in_language, with_languages
from .loading import Pipeline, load_pipeline
from .options import ParserOptions
from .reading import Reading, Source, path_of, read_given, read_records

_FIRST_RECORDS = 100
# What a command with one pipeline tells its language from.
_SAMPLED_RECORDS, _SAMPLED_CHARS = 3000, 300_000

T = TypeVar("T")


class Corpus:
    """An input's records. It is opened at once, so a mistake shows before a model is loaded."""

    def __init__(self, source: Source, reading: Reading, reports: bool = True) -> None:
        """Unless it `reports`, the caller is to say what was left out."""
        path = path_of(source)
        self.source, self.is_in_memory = TEXTS if path is None else path, path is None
        self.left_out, self._reports = LeftOut(), reports
        if path is None:
            read = read_given(cast(Texts, source), reading)
        else:
            read = read_records(path, reading, read_docbin, self.left_out)
        self._items = Lookahead(read, characters)
        first = list(self.head(_FIRST_RECORDS))
        records = [item for item in first if isinstance(item, Record)]
        if 0 < len(first) < _FIRST_RECORDS and not records:
            raise HeadsupError(f"No record can be read. {first[0]}")
        self.is_tokenised = bool(records) and all(record.is_tokenised for record in records)
        self.is_treebank = bool(records) and all(record.written for record in records)
        self._language: str | None = None

    def head(self, most_items: int, most_size: int = 200_000) -> Iterator[Item]:
        return self._items.head(most_items, most_size)

    def __iter__(self) -> Iterator[Item]:
        try:
            yield from self._items
        finally:
            if self._reports:
                self.left_out.report()

    def in_languages(self, given: str | None) -> Iterator[Item]:
        """Yield each record with its language: the one that is given, or else that of its text."""
        items = iter(self) if self.is_in_memory else needing_text(self, self.source)
        if given is None:
            return with_languages(items)
        return (replace(i, language=given) if isinstance(i, Record) else i for i in items)

    def with_language(self, options: ParserOptions, *, keeps_all: bool = False) -> ParserOptions:
        """For a command with one pipeline: fill in the language, unless it is given.

        It is that of most of the first text. From then on, records in others are left out,
        unless it `keeps_all` for an output that is matched to its input by position.
        """
        if options.names_a_language:
            return options
        if self._language is None:
            told, sizes = Lookahead(with_languages(self._items), characters), Counter[str]()
            for item in told.head(_SAMPLED_RECORDS, _SAMPLED_CHARS):
                if isinstance(item, Record) and item.language:
                    sizes[item.language] += len(item.text)
            self._language = max(sizes, key=sizes.__getitem__, default=ENGLISH)
            kept = told if keeps_all else self._only_in(self._language, told)
            self._items = Lookahead(kept, characters)
            announce(self._language, "Most of the text" if len(sizes) > 1 else "The text")
        return in_language(options, self._language)

    def _only_in(self, language: str, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Record) and not are_twins(item.language or language, language):
                self.left_out[f"records in the language {item.language!r}"] += 1
            else:
                yield item

    def docs(self, nlp: Language) -> Iterator[Doc]:
        """Yield a tokenised Doc for each record, and warn of those that are skipped."""
        for item in self:
            try:
                yield make_doc(nlp, item)
            except InputError as error:
                Reject.of(error).warn()

    def pipeline(self, options: ParserOptions) -> Pipeline:
        """For a command with one pipeline: load it, in the corpus's language."""
        return load_pipeline(self.with_language(options), tokenised=self.is_tokenised)

    def tokeniser(self, options: ParserOptions) -> Language:
        # The parser that comes with the pipeline is never run, so it loads no encoder.
        return self.pipeline(ParserOptions(options.pipeline, options.lang)).nlp

    def each_sentence(self, options: ParserOptions) -> Iterator[Sentence]:
        """Yield the sentences. Of a treebank, only the tokens are kept."""
        docs = self.docs(self.tokeniser(options))
        return (placed.sentence for doc in docs for placed in placed_sentences(doc))

    def sentences(self, options: ParserOptions) -> list[Sentence]:
        return list(self.each_sentence(options))


def needing_text(
    items: Iterable[T], source: str = "The input", may_be_blank: bool = False
) -> Iterator[T]:
    """Yield nothing until some text has come, so that no output is replaced by an empty one."""
    stream, held = iter(items), []
    for item in stream:
        held.append(item)
        if not (isinstance(item, Reject) or (isinstance(item, Record) and not item.text.strip())):
            yield from held
            yield from stream
            return
    if rejects := [item for item in held if isinstance(item, Reject)]:
        raise HeadsupError(f"No record can be parsed. {rejects[0]}")
    if not may_be_blank:
        raise InputError(display_name(source), "it has no text.")
    yield from held


def make_doc(nlp: Language, item: Item) -> Doc:
    """Return the record's Doc, or raise an InputError that says why there is none."""
    if not isinstance(item, Record):
        raise InputError(item.file, item.reason, item.line)
    if item.doc_bytes is not None:
        return Doc(nlp.vocab).from_bytes(item.doc_bytes)
    if item.sentence is not None:
        return sentence_doc(nlp.vocab, item.sentence)
    try:
        doc = tokenise(nlp, item.text)
    except MemoryError:
        raise
    except Exception as error:  # Each segmenter has errors of its own.
        raise InputError(item.file, f"the tokenizer failed ({error}).", item.line) from error
    if item.is_one_sentence and len(doc):
        set_sentence_starts(doc, [0])
    return doc
