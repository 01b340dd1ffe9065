"""Texts that a program holds: a list, or a Series or DataFrame of pandas, which we never import."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, time
from numbers import Real
from typing import Any

import numpy as np

from ..errors import ConfigError, MissingFieldError
from .jsonl import name_among, record_of
from .records import Item, Record, Reject, same_name
from .tables import distinct_names

# Strings, or mappings such as a table's rows. A Series and a DataFrame are iterables too.
Texts = Iterable[Any]
# What stands for a file's name in messages.
TEXTS = "the input"


def read_texts(texts: Texts, field: str) -> Iterator[Item]:
    """Each record's fields begin with its `id`. A missing text is an empty one, as in a table."""
    for number, (label, cells) in enumerate(_rows(texts, field), 1):
        fields = {name: None if _is_missing(cell) else cell for name, cell in cells.items()}
        if (name := name_among(fields, field)) is not None:
            fields[name] = _as_text(fields[name])
        elif number == 1:
            found = ", ".join(map(repr, fields))
            problem = f"there is no column {field!r} (found: {found}). Name the text's column"
            raise MissingFieldError(TEXTS, f"{problem} with reading=Reading(field=NAME).")
        if not any(same_name(name, "id") for name in fields):
            fields = {"id": label, **fields}
        try:
            yield record_of(TEXTS, number, fields, field)
        except ValueError as error:
            yield Reject(TEXTS, number, str(error))


def as_json(item: Item) -> Item:
    """Give a record fields that can be stored."""
    return replace(item, fields=_plain(item.fields)) if isinstance(item, Record) else item


def _rows(texts: Any, field: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each row's label in the index, or else its place, and its cells."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(texts, pandas.Series):
        texts = texts.to_frame(field)
    if pandas and isinstance(texts, pandas.DataFrame):
        yield from _rows_of_frame(texts)
    elif isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable):
        raise ConfigError(
            f"Give a path, a list of texts or of dicts, or a pandas Series or DataFrame, and not "
            f"a value of the type {type(texts).__name__}."
        )
    else:
        for place, row in enumerate(texts):
            cells = row.items() if isinstance(row, Mapping) else [(field, row)]
            yield place, {_name(key): cell for key, cell in cells}


def _rows_of_frame(frame: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """An index becomes columns too, unless `id` or the rows' order says all that it does."""
    index, names = frame.index, list(map(_name, frame.columns))
    has_id = any(same_name(name, "id") for name in names)
    is_in_id = index.names == [None] and (not has_id or list(index) == list(range(len(index))))
    levels = {
        level: _name(name) or ("index" if index.nlevels == 1 else f"level_{level}")
        for level, name in enumerate(index.names)
        if not is_in_id and (name is None or _name(name) not in names)
    }
    names = distinct_names([*levels.values(), *names])
    for place, (label, *cells) in enumerate(frame.itertuples(name=None)):
        labels = label if index.nlevels > 1 else [label]
        row = dict(zip(names, [*(labels[level] for level in levels), *cells], strict=True))
        yield place if index.nlevels > 1 else label, row


def _name(key: object) -> str:
    parts = key if isinstance(key, tuple) else [key]
    return "_".join(str(part) for part in parts if part is not None and str(part))


def _is_missing(value: Any) -> bool:
    if pandas := sys.modules.get("pandas"):
        return pandas.isna(value) is True
    return value is None or (isinstance(value, Real) and value != value)


def _as_text(value: Any) -> Any:
    """pandas reads a cell such as 1984 as a number."""
    if value is None or isinstance(value, str | Real):
        return "" if value is None else str(value)
    return list(value) if isinstance(value, np.ndarray) else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if _is_missing(value):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if isinstance(value, str | int | float) else str(value)
