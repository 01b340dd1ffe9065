"""Results that a Doc stores as one SpanGroup, a sentence after another, and getters over them.

Only a span's `label` and `kb_id` survive DocBin, `Doc.from_docs` and JSON, so all else is spelled
in those. spaCy never forgets a string, so the set of possible ones is kept small.
"""

import warnings
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import HeadsupError, HeadsupWarning, NotParsedError
from ..trees.tree import Outline, span_within
from .sentences import is_leaf


def _checksum(tokens: Sequence[str]) -> str:
    return f"{zlib.crc32(chr(0).join(tokens).encode()) & 0xFFFF:04x}"


@dataclass(frozen=True)
class StoredSentence:
    """Where a sentence lies. Labels are read from the group each time, so they can be edited."""

    format: "GroupFormat"
    group: SpanGroup
    # Its first span's index in the group, and each of its spans over its leaves.
    first: int
    spans: list[tuple[int, int]]
    # Each leaf's index in the Doc, and its offset and text when it was read.
    positions: tuple[int, ...]
    leaves: list[tuple[int, int]]
    # What has been worked out from it, by name.
    derived: dict[str, Any] = field(default_factory=dict, compare=False)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.spans)

    def check_kept(self, *leaves: int) -> None:
        """Raise an error if one of these leaves has changed since the sentence was read."""
        doc = self.group.doc
        tokens = [doc[self.positions[leaf]] for leaf in leaves]
        if [(token.idx, token.orth) for token in tokens] != [self.leaves[at] for at in leaves]:
            raise self.format.changed()


# For each Doc and group: their state, and the sentences read so far by their leaves' positions.
_read: WeakKeyDictionary[Doc, dict[Any, tuple[Any, dict[int, StoredSentence]]]] = (
    WeakKeyDictionary()
)


@dataclass(frozen=True)
class GroupFormat:
    """A sentence's first span is marked `header` + CHECKSUM:PREFIX, in its `attribute`."""

    header: str
    attribute: str
    what: str
    factory: str

    def mark(self, tokens: Sequence[str], prefix: str, notes: str = "") -> str:
        return f"{self.header}{_checksum(tokens)}{notes}:{prefix}"

    def prefix_of(self, mark: str) -> str:
        return mark[len(self.header) :].split(":", 1)[1]

    def changed(self) -> NotParsedError:
        return NotParsedError(
            f"The Doc's tokens or spans have changed since it got its {self.what}. Parse it again, "
            "with nlp(doc). To save it without them, delete their key from doc.spans."
        )

    @contextmanager
    def expecting_same_tokens(self) -> Iterator[None]:
        # After a merge, spaCy cannot even build the spans that now run past the Doc's end.
        try:
            yield
        except (ValueError, IndexError) as error:
            raise self.changed() from error

    def _is_header(self, span: Span) -> bool:
        return getattr(span, self.attribute).startswith(self.header)

    def find(self, doc: Doc, prefix: str) -> SpanGroup:
        """Find what a component with this prefix stored, under whatever key."""
        family, version, *_ = self.header.split(":")
        advice = f'Run it through a pipeline with nlp.add_pipe("{self.factory}").'
        failure = NotParsedError(f"This Doc has no {self.what}. {advice}")
        for key in sorted(doc.spans, key=lambda key: key != "constituents"):
            group = doc.spans[key]
            try:
                mark = getattr(group[0], self.attribute) if len(group) else ""
            except (ValueError, IndexError):
                failure = self.changed()
                continue
            if mark.startswith(f"{family}:") and not mark.startswith(f"{family}:{version}:"):
                raise HeadsupError(
                    f"A later release stored these {self.what}. Upgrade spacy-headsup."
                )
            if mark.startswith(self.header) and self.prefix_of(mark) == prefix:
                return group
        raise failure

    def sentences(self, group: SpanGroup) -> Iterator[StoredSentence]:
        index = 0
        while index < len(group):
            with self.expecting_same_tokens():
                sentence = self._sentence(group, index) if self._is_header(group[index]) else None
            yield from [sentence] if sentence else ()
            index += len(sentence.spans) if sentence else 1

    def sentence_at(self, doc: Doc, prefix: str, position: int) -> StoredSentence:
        """Return the sentence with this leaf. It is read once: check the leaves that you use."""
        group, groups = self.find(doc, prefix), _read.setdefault(doc, {})
        state = group, len(group), len(doc)
        if groups.get((self, prefix), [None])[0] != state:
            groups[self, prefix] = state, {}
        known = groups[self, prefix][1]
        if position not in known:
            with self.expecting_same_tokens():
                index = bisect_right(range(len(group)), position, key=lambda at: group[at].start)
                first = next((at for at in reversed(range(index)) if self._is_header(group[at])), 0)
                sentence = self._sentence(group, first)
            known |= dict.fromkeys(sentence.positions, sentence)
        if position not in known:
            raise self.changed()
        return known[position]

    def _sentence(self, group: SpanGroup, first: int) -> StoredSentence:
        doc, header = group.doc, group[first]
        leaves = [token for token in doc[header.start : header.end] if is_leaf(token)]
        # Merging or splitting tokens leaves the spans' token indices as they were.
        is_in_place = header.end <= len(doc) and doc[header.start].idx == header.start_char
        mark = self.header + _checksum([token.text for token in leaves])
        if not (is_in_place and getattr(header, self.attribute).startswith(mark)):
            raise self.changed()
        positions, spans = tuple(token.i for token in leaves), [(0, len(leaves))]
        for span in (group[at] for at in range(first + 1, len(group))):
            if self._is_header(span):
                break
            spans.append(span_within(positions, (span.start, span.end)))
        read = [(token.idx, token.orth) for token in leaves]
        return StoredSentence(
            format=self, group=group, first=first, spans=spans, positions=positions, leaves=read
        )


def register_getters(
    getter: Callable[..., Any], names: Mapping[Any, Sequence[str]], prefix: str, warn: bool
) -> None:
    """Register `getter(name, prefix, item)`, and leave alone a name that another package has."""
    taken = set()
    for owner, name in ((owner, name) for owner, listed in names.items() for name in listed):
        if not owner.has_extension(prefix + name):
            owner.set_extension(prefix + name, getter=partial(getter, name, prefix))
        elif getattr(owner.get_extension(prefix + name)[2], "func", None) is not getter:
            taken.add(prefix + name)
    if taken and warn:
        warnings.warn(
            f"Another package owns the extensions {', '.join(sorted(taken))}. To get ours beside "
            'them, add the component with config={"prefix": "headsup_"}.',
            HeadsupWarning,
            stacklevel=2,
        )
