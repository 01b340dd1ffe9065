"""JSON Lines: an object a line, with the text in one field."""

import json
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ..errors import InputError
from ..trees import Sentence
from ..trees.brackets import unescape_tokens
from .records import JSONL_KEY, Item, Lookahead, Record, Reject, no_such_field, same_name

_KINDS = {type(None): "null", dict: "an object", list: "a list of other things", bool: "a boolean"}
_KINDS |= {int: "a number", float: "a number"}


def parse_object(line: str) -> dict[str, Any]:
    """Return the line's object, or raise a ValueError that says what is wrong with it."""
    try:
        found = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}: column {error.colno}).") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply.") from error
    if not isinstance(found, dict):
        raise ValueError('not a JSON object, such as {"text": "Dogs bark."}.')
    try:
        json.dumps(found, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise ValueError("a string has half of a surrogate pair, such as a cut emoji.") from error
    return found


def read_jsonl(
    file: str, lines: Lookahead[str], field: str, read: Callable[..., Record]
) -> Iterator[Item]:
    """`read` does what `record_of` does, and may know more of some objects."""
    _check_start(file, [line.strip() for line in lines.head(100) if line.strip()], field)
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield read(file, number, parse_object(line), field)
            except ValueError as error:
                yield Reject(file, number, str(error))


def _check_start(file: str, sample: list[str], field: str) -> None:
    """Stop at once where the fault is the whole file's, and every record would be rejected."""
    if sample and (sample[0] in ("[", "{") or sample[0].replace(" ", "").startswith("[{")):
        problem = "this is one JSON document, and JSONL has an object a line."
        raise InputError(file, f"{problem} Convert it, as with `jq -c '.[]'`.")
    names: dict[str, Any] = {}
    for line in sample:
        try:
            names.update(parse_object(line))
        except ValueError:
            continue
    if names and JSONL_KEY not in names and not any(same_name(name, field) for name in names):
        raise no_such_field(file, "field", field, names)


def name_among(names: Collection[str], field: str) -> str | None:
    return field if field in names else next((n for n in names if same_name(n, field)), None)


def record_of(file: str, number: int, fields: dict[str, Any], field: str) -> Record:
    if (name := name_among(fields, field)) is None:
        raise ValueError(f"the record has no field {field!r}.")
    value = fields[name]
    if isinstance(value, str):
        return Record(file=file, line=number, text=value, fields=fields, text_field=name)
    if isinstance(value, list) and all(isinstance(token, str) and token for token in value):
        return Record.of_sentence(
            file, number, Sentence.from_tokens(unescape_tokens(value)), fields
        )
    kind = _KINDS.get(type(value), f"of the type {type(value).__name__}")
    raise ValueError(f"the field {name!r} must be text or a list of tokens, and is {kind}.")
