"""What all of our tables share: a row says where it is from, and carries the input's columns."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ..corpus.records import JSONL_KEY
from .analysed import Analysed, Located

Row = dict[str, Any]
T = TypeVar("T")


class Carrying(NamedTuple):
    """A row of ours, and the input's own columns for it."""

    ours: Row
    columns: Row

    def flat(self) -> Row:
        return with_others(self.ours, self.columns, "input_")


def place_of(analysed: Analysed) -> Row:
    """Return its `file`, `id` and `line`. Texts that a program gave have only the `id`."""
    return {key: value for key, value in analysed.place.items() if key != "language"}


def sentence_place(analysed: Analysed, number: int, sentence: Located) -> Row:
    text = analysed.record.text[slice(*sentence.characters())]
    return place_of(analysed) | {"sentence": number, "text": " ".join(text.split())}


def input_columns(analysed: Analysed) -> Row:
    """Return what its table or its JSONL says of it, besides its text and its `id`."""
    record = analysed.record
    fields = {} if analysed.has_our_fields else record.fields or {}
    texts = record.text, record.sentence and list(record.sentence.tokens)
    # Another column may be equal to the text, as a correction is where nothing was wrong.
    alike = [key for key, cell in fields.items() if isinstance(cell, str | list) and cell in texts]
    text = record.text_field if record.text_field in alike else next(iter(alike), None)
    return {key: cell for key, cell in fields.items() if key not in (JSONL_KEY, "id", text)}


def with_others(row: Row, others: Mapping[str, Any], prefix: str) -> Row:
    """Add cells to a row. A name that the row has already gets the prefix."""
    joined = dict(row)
    for name, cell in others.items():
        if name in row:
            while name in joined or name in others:
                name = prefix + name
        joined[name] = cell
    return joined


def as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _rounded(row: Row) -> Row:
    return {
        name: round(cell, 4) if isinstance(cell, float) and name != "id" else cell
        for name, cell in row.items()
    }


def held_back(values: Iterable[T]) -> Iterator[T]:
    """Yield nothing until the last has come. They wait on disk, in a file that has no name."""
    with tempfile.TemporaryFile() as waiting:
        for value in values:
            pickle.dump(value, waiting)
        size = waiting.tell()
        waiting.seek(0)
        while waiting.tell() < size:
            yield pickle.load(waiting)


def table_cells(rows: Iterable[Carrying], header: Sequence[str]) -> Iterator[list[Any]]:
    """Yield the names, and then each row's cells. `header` serves a table that has no row."""
    names: Row = {}

    def noted(row: Carrying) -> Row:
        names.update(flat := Carrying(_rounded(row.ours), row.columns).flat())
        return flat

    waiting = held_back(map(noted, rows))  # A later file may bring another column.
    first = list(islice(waiting, 1))
    yield list(names or header)
    for row in chain(first, waiting):
        yield [as_cell(row.get(name)) for name in names]
