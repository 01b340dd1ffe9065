"""A table of how often a search matches, by what `--count-by` names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ..corpus.records import same_name
from ..errors import ConfigError
from ..trees import is_word
from .analysed import Analysed
from .matches import Match, Searched, on_one_line
from .rows import as_cell, input_columns

_OF_A_MATCH: dict[str, Callable[[Match], str]] = {
    "text": Match.text,
    "head": lambda match: match.text(match.hit.head_word),
    "label": lambda match: match.hit.node.label(match.sentence.tree),
}


class _Key:
    """One thing to count by. `match_`, `node_` or `input_` before its name says which is meant."""

    def __init__(self, name: str, node_names: Sequence[str]) -> None:
        self.name = name
        readers = {f"match_{what}": reader for what, reader in _OF_A_MATCH.items()}
        readers |= {f"node_{node}": partial(_named_text, node) for node in node_names}
        self._meanings = [full for full in readers if name in (full, full.partition("_")[2])]
        self.of_match = readers[self._meanings[0]] if self._meanings else None
        self.is_found = bool(self._meanings)

    def group(self, record: Analysed) -> str:
        """Return the record's value, which is empty if the key is one of each match."""
        values = {
            f"{prefix}_{key}": value
            for prefix, fields in [("match", record.place), ("input", input_columns(record))]
            for key, value in fields.items()
            if same_name(key, self.name) or same_name(f"{prefix}_{key}", self.name)
        }
        for name in ("language", "id"):  # A table's word for these goes before ours.
            if f"input_{name}" in map(str.lower, values):
                values.pop(f"match_{name}", None)
        if len(meanings := [*self._meanings, *values]) > 1:
            raise ConfigError(
                f"--count-by {self.name} could mean {' or '.join(meanings)}. Give one of those: "
                "match_ is for the match, node_ for a named node, and input_ for a column."
            )
        self.is_found |= bool(values)
        return "".join(str(as_cell(value)) for value in values.values())


def frequencies(
    searched: Iterable[Searched], names: Sequence[str], node_names: Sequence[str]
) -> Iterator[list[Any]]:
    """A row's rate is in the words of its part of the input: its file, say, or else the whole."""
    keys = [_Key(name, node_names) for name in dict.fromkeys(names)]
    words, counts = Counter[tuple[str, ...]](), dict[tuple[str, ...], Counter[tuple[str, ...]]]()
    for within, sentence, matches in searched:
        group = tuple(key.group(within) for key in keys)
        words[group] += sum(map(is_word, sentence.tree.tokens))
        counts.setdefault(group, Counter()).update(_cells(keys, group, m) for m in matches)
    if words and (unknown := [key.name for key in keys if not key.is_found]):
        raise ConfigError(
            f"--count-by takes text, head, label, file, language, a node that the pattern names, "
            f"or a column of the input. {unknown[0]!r} is none of those."
        )
    yield [*(key.name for key in keys), "matches", "words", "per_thousand_words"]
    for group, total in words.items():
        rows = sorted(counts[group].items(), key=lambda row: (-row[1], row[0]))
        if not any(key.of_match for key in keys):  # A part with no match has a row too.
            rows = [(group, counts[group][group])]
        for cells, count in rows:
            yield [*cells, count, total, round(1000 * count / total, 4) if total else None]


def _cells(keys: Sequence[_Key], group: tuple[str, ...], match: Match) -> tuple[str, ...]:
    pairs = zip(keys, group, strict=True)
    return tuple(on_one_line(key.of_match(match)) if key.of_match else cell for key, cell in pairs)


def _named_text(name: str, match: Match) -> str:
    return match.text(match.hit.named[name]) if name in match.hit.named else ""
