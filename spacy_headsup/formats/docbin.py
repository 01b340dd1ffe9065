"""spaCy's DocBin files, as records and as an output."""

import json
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..corpus.records import Record
from ..errors import InputError, NotParsedError
from ..io.reading import PathLike, bounded, display_name, read_bytes
from ..languages.codes import stored_code
from ..pipeline.codec import PlacedTree, read_trees
from .analysed import Analysed, Located

# A DocBin is read whole. This is some five million tokens.
MAX_DOCBIN_BYTES = 500_000_000
# Where a record's fields go in `doc.user_data`.
FIELDS_KEY = "record"
HEADING_KEY, GUESS_KEY = "headsup_heading", "headsup_heading_is_guess"
LANGUAGE_KEY = "headsup_language"

_TRANSFORMER_DATA: Any = ("._.", "trf_data", None, None)
_TOO_BIG = f"it unpacks to over {MAX_DOCBIN_BYTES:,} bytes. Save it as a folder of smaller DocBins."


def _unpacked(path: PathLike, data: bytes) -> Iterator[bytes]:
    stream = zlib.decompressobj()
    pieces = (stream.decompress(data[at : at + (1 << 14)]) for at in range(0, len(data), 1 << 14))
    with suppress(zlib.error):  # DocBin objects too, when it reads the data.
        yield from bounded(path, pieces, MAX_DOCBIN_BYTES, _TOO_BIG)


def read_docbin(path: str) -> Iterator[Record]:
    """Yield a record for each Doc. Its number stands in for a line."""
    name, data = display_name(path), read_bytes(path, MAX_DOCBIN_BYTES, _TOO_BIG)
    deque(_unpacked(path, data), maxlen=0)  # Refuses one that is too big, before it is held.
    try:
        docs = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
        for number, doc in enumerate(docs, 1):
            yield Record(
                name,
                number,
                doc.text,
                fields=_fields(doc),
                doc_bytes=_stable_bytes(doc),
                language=stored_code(doc.user_data.get(LANGUAGE_KEY)),
            )
    except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError) as error:
        raise InputError(name, "not a DocBin, or a damaged one. Save it again.") from error


def _stable_bytes(doc: Doc) -> bytes:
    """Serialise the same way in every process, so that a resumed run knows its input."""
    content = doc.to_dict()
    return srsly.msgpack_dumps({**content, "strings": sorted(content["strings"])})


def _fields(doc: Doc) -> dict[str, Any] | None:
    fields = doc.user_data.get(FIELDS_KEY)
    try:
        return json.loads(json.dumps(fields)) if isinstance(fields, dict) else None
    except TypeError:  # Another program's data under the same key.
        return None


def of_docbin(record: Record) -> Analysed | None:
    """Return the record with the trees that its Doc holds, if it holds any."""
    assert record.doc_bytes is not None
    doc = Doc(Vocab()).from_bytes(record.doc_bytes)
    try:
        trees = read_trees(doc)
    except NotParsedError:
        return None
    is_heading, is_guess = (bool(doc.user_data.get(key)) for key in (HEADING_KEY, GUESS_KEY))
    language = stored_code(doc.user_data.get(LANGUAGE_KEY)) or record.language
    record = replace(record, is_heading=is_heading, is_guess=is_guess, language=language)
    return Analysed(record, located(doc, trees), any(placed.shows_functions for placed in trees))


def located(doc: Doc, trees: Iterable[PlacedTree]) -> list[Located]:
    offsets = [(start, start + size) for start, size in doc.to_array(["IDX", "LENGTH"]).tolist()]
    return [Located(placed.tree, [offsets[at] for at in placed.positions]) for placed in trees]


def packed_docs(parsed: Iterable[tuple[Record, Doc]]) -> bytes:
    docs = (_with_fields(doc, record) for record, doc in parsed)
    return DocBin(store_user_data=True, docs=docs).to_bytes()


def merged_docbins(dumps: Iterable[bytes]) -> bytes:
    merged = DocBin(store_user_data=True)
    for data in dumps:
        merged.merge(DocBin(store_user_data=True).from_bytes(data))
    return merged.to_bytes()


def _with_fields(doc: Doc, record: Record) -> Doc:
    def fitting(digits: str) -> int | str:  # msgpack's integers have 64 bits.
        return int(digits) if -(2**63) <= int(digits) < 2**64 else digits

    doc.user_data[FIELDS_KEY] = json.loads(json.dumps(record.fields), parse_int=fitting)
    doc.user_data[LANGUAGE_KEY] = record.language
    if record.is_heading:
        doc.user_data[HEADING_KEY] = True
    if record.is_guess:
        doc.user_data[GUESS_KEY] = True
    doc.user_data.pop(_TRANSFORMER_DATA, None)
    return doc
