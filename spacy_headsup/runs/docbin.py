"""Reading spaCy's DocBin files as records."""

import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..corpus.reading import display_name
from ..corpus.records import Record
from ..errors import InputError
from ..io.files import STDIN

# A DocBin is read whole. This is some five million tokens.
MAX_DOCBIN_BYTES = 500_000_000
# Where a record's fields go in `doc.user_data`.
FIELDS_KEY = "record"

_TOO_BIG = f"it unpacks to over {MAX_DOCBIN_BYTES:,} bytes. Save it as a folder of smaller DocBins."


def read_docbin(path: str) -> Iterator[Record]:
    """Yield a record for each Doc. Its number stands in for a line."""
    name = display_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb") as file:
            data = b"".join(_bounded(name, iter(lambda: file.read(1 << 20), b"")))
        if data.startswith(b"\x1f\x8b"):
            data = b"".join(_bounded(name, _unpacked(data)))
        for _ in _bounded(name, _unpacked(data)):
            pass
        docs = DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
        for number, doc in enumerate(docs, 1):
            yield Record(name, number, doc.text, _fields(doc), doc_bytes=_stable_bytes(doc))
    except InputError:
        raise
    except OSError as error:
        raise InputError(name, f"cannot be read ({error.strerror}).") from error
    except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError) as error:
        raise InputError(name, "not a DocBin, or a damaged one. Save it again.") from error


def _unpacked(data: bytes) -> Iterator[bytes]:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # Either header: zlib's or gzip's.
    for start in range(0, len(data), 1 << 14):
        yield stream.decompress(data[start : start + (1 << 14)])


def _bounded(name: str, pieces: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_DOCBIN_BYTES:
            raise InputError(name, _TOO_BIG)
        yield piece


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
