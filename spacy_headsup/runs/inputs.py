"""A corpus's records as Docs and sentences."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.language import SAMPLE_CHARS
from ..corpus.left_out import LeftOut
from ..corpus.reading import Reading, read_records
from ..corpus.records import Item, Lookahead, Record, Reject, characters
from ..errors import HeadsupError, HeadsupWarning, InputError
from ..pipeline.gold import sentence_doc
from ..pipeline.sentences import placed_sentences, set_sentence_starts, tokenise
from ..trees import Sentence
from .docbin import read_docbin
from .language import for_texts, unless_english
from .loading import load_pipeline
from .options import ParserOptions

_FIRST_RECORDS = 100
_OTHER_LANGUAGE = (
    "it is in another language ({}) than the English files beside it. Give it apart, or give "
    "--lang xx for a folder of several languages."
)


class Corpus(Lookahead[Item]):
    """An input's records. It is opened at once, so a mistake shows before a model is loaded."""

    def __init__(self, source: str, reading: Reading, reports: bool = True) -> None:
        """Unless it `reports`, the caller is to say what was left out."""
        self.source, self.left_out, self._reports = source, LeftOut(), reports
        super().__init__(read_records(source, reading, read_docbin, self.left_out), characters)
        first = list(self.head(_FIRST_RECORDS))
        records = [item for item in first if isinstance(item, Record)]
        if 0 < len(first) < _FIRST_RECORDS and not records:
            raise HeadsupError(f"No record can be read. {first[0]}")
        self.is_tokenised = bool(records) and all(record.is_tokenised for record in records)
        self.is_treebank = bool(records) and all(record.written for record in records)
        self._first_texts = [record.text for record in records]
        self._told: ParserOptions | None = None

    def with_language(self, options: ParserOptions) -> ParserOptions:
        """Fill in the language, unless it is given. It is told once, from the first records."""
        if options.names_a_language:
            return options
        self._told = self._told or for_texts(ParserOptions(), self._first_texts)
        return replace(options, lang=self._told.lang)

    def __iter__(self) -> Iterator[Item]:
        try:
            yield from self._in_one_language()
        finally:
            if self._reports:
                self.left_out.report()

    def _in_one_language(self) -> Iterator[Item]:
        """In a folder that was taken for English, a file in another language is a reject."""
        is_folder = Path(self.source).is_dir()
        for file, items in groupby(super().__iter__(), key=lambda item: item.file):
            own, code = Lookahead(items, characters), None
            if is_folder and self._told and self._told.lang is None:
                first = own.head(_FIRST_RECORDS, SAMPLE_CHARS)
                code = unless_english([item.text for item in first if isinstance(item, Record)])
            yield from [Reject(file, None, _OTHER_LANGUAGE.format(code))] if code else own

    def docs(self, nlp: Language) -> Iterator[Doc]:
        """Yield a tokenised Doc for each record, and warn of those that are skipped."""
        for item in self:
            try:
                yield make_doc(nlp, item)
            except InputError as error:
                warnings.warn(f"Skipped {error}", HeadsupWarning, stacklevel=2)

    def tokeniser(self, options: ParserOptions) -> Language:
        # The parser that comes with the pipeline is never run, so it loads no encoder.
        options = self.with_language(options)
        return load_pipeline(
            ParserOptions(options.pipeline, options.lang), tokenised=self.is_tokenised
        )[0]

    def each_sentence(self, options: ParserOptions) -> Iterator[Sentence]:
        """Yield the sentences. Of a treebank, only the tokens are kept."""
        docs = self.docs(self.tokeniser(options))
        return (placed.sentence for doc in docs for placed in placed_sentences(doc))

    def sentences(self, options: ParserOptions) -> list[Sentence]:
        return list(self.each_sentence(options))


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
