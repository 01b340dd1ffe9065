"""The input options of the commands that read text, and their records as Docs."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.plain import Lines, cut_text
from ..corpus.reading import InputFormat, Reading, read_records
from ..corpus.records import Item, Lookahead, Record, characters
from ..errors import ConfigError, HeadsupError, HeadsupWarning, InputError
from ..io.files import STDIN
from ..pipeline.gold import sentence_doc
from .docbin import read_docbin

_FIRST_RECORDS = 100
# Tokenizers refuse long text: spaCy's at a million characters, and Sudachi at 49,149 bytes.
_TOKENISED_AT_ONCE = 12_000
_TOKENIZER_ATTRIBUTES = ["ORTH", "NORM", "LEMMA", "TAG", "POS", "MORPH"]


def _input_option(help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Input", **options)


FormatOption = Annotated[
    InputFormat | None,
    _input_option(
        f"{', '.join(InputFormat)}. Default: by suffix.", metavar="FORMAT", case_sensitive=False
    ),
]
LinesOption = Annotated[
    Lines,
    _input_option("What a line of text is: sentence, paragraph or wrapped.", metavar="KIND"),
]
FieldOption = Annotated[
    str, _input_option("The JSONL field or table column with the text.", "--field", "--column")
]


class Corpus(Lookahead[Item]):
    """An input's records. It is opened at once, so a mistake shows before a model is loaded."""

    def __init__(self, source: str, reading: Reading) -> None:
        super().__init__(read_records(source, reading, read_docbin), characters)
        first = list(self.head(_FIRST_RECORDS))
        records = [item for item in first if isinstance(item, Record)]
        if 0 < len(first) < _FIRST_RECORDS and not records:
            raise HeadsupError(f"No record can be read. {first[0]}")
        self.is_tokenised = bool(records) and all(record.is_tokenised for record in records)
        self.is_treebank = bool(records) and all(record.written for record in records)

    def docs(self, nlp: Language) -> Iterator[Doc]:
        """Yield a tokenised Doc for each record, and warn of those that are skipped."""
        for item in self:
            try:
                yield make_doc(nlp, item)
            except InputError as error:
                warnings.warn(f"Skipped {error}", HeadsupWarning, stacklevel=2)


def read_docs(nlp: Language, source: str, encoding: str | None = None) -> Iterator[Doc]:
    """Yield a tokenised Doc for each record of a file, a folder or `-`, in any format."""
    return Corpus(source, Reading(encoding=encoding)).docs(nlp)


def check_apart(source: str, *outputs: str | Path | None) -> None:
    """Refuse to write over the input, or into a folder that is being read."""
    if source == STDIN or not (Path(source).is_file() or Path(source).is_dir()):
        return
    for output in outputs:
        if output and Path(output).resolve().is_relative_to(Path(source).resolve()):
            raise ConfigError(f"{output} is the input, or lies in it. Write somewhere else.")


def make_doc(nlp: Language, item: Item) -> Doc:
    """Return the record's Doc, or raise an InputError that says why there is none."""
    if not isinstance(item, Record):
        raise InputError(item.file, item.reason, item.line)
    if item.doc_bytes is not None:
        return Doc(nlp.vocab).from_bytes(item.doc_bytes)
    if item.sentence is not None:
        return sentence_doc(nlp.vocab, item.sentence)
    try:
        doc = _joined(map(nlp.make_doc, cut_text(item.text, _TOKENISED_AT_ONCE)))
    except MemoryError:
        raise
    except Exception as error:  # Each segmenter has errors of its own.
        raise InputError(item.file, f"the tokenizer failed ({error}).", item.line) from error
    if item.is_one_sentence and len(doc):
        marks: Any = doc.to_array("SENT_START").astype("int64")
        marks[0], marks[1:] = 1, -1
        doc.from_array(["SENT_START"], marks.astype("uint64"))
    return doc


def _joined(pieces: Iterable[Doc]) -> Doc:
    docs = list(pieces)
    if len(docs) == 1:
        return docs[0]
    return Doc.from_docs(docs, ensure_whitespace=False, attrs=list(_TOKENIZER_ATTRIBUTES))
