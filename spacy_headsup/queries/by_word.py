"""Measures for each word as it was typed, which may be several of a tree's tokens."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise
from typing import Any, NamedTuple

from ..trees import Span, Tree, is_word
from ..trees.sentence import is_unspaced_script
from .complexity import has_known_labels
from .word_counts import WordCounts, only_words, word_counts, word_flags

_ADDED = "top_down", "bottom_up", "left_corner"
_HIGHEST = "open_nodes", "depth", "yngve"
WORD_COLUMNS = ("sentence", "position", "word", *_ADDED, *_HIGHEST, "frazier", "arc_length")


class Measured(NamedTuple):
    tree: Tree
    # Where each token lies in the text.
    offsets: Sequence[Span]
    # More columns, each with a value for some of the tokens. A word has the sum of its tokens'.
    scores: Mapping[str, Mapping[int, float]]


@dataclass(eq=False)
class _Token:
    sentence: int
    place: Span
    starts_word: bool
    scores: dict[str, float | None]
    has_labels: bool
    # Punctuation has none.
    counts: WordCounts | None = None
    head: "_Token | None" = None
    arcs_to_root: int = 0


def word_rows(text: str, sentences: Sequence[Measured]) -> Iterator[dict[str, Any]]:
    """Yield a row for each word, and for each mark that has spaces round it."""
    words: list[list[_Token]] = []
    for number, sentence in enumerate(sentences, 1):
        for token in _tokens(text, number, sentence):
            if not words or token.starts_word or _has_space(text, words[-1][-1].place, token.place):
                words.append([])
            words[-1].append(token)
    # A mark that stands alone makes no arc longer.
    ranks = accumulate(any(token.counts for token in word) for word in words)
    rank_of = {token: rank for word, rank in zip(words, ranks, strict=True) for token in word}
    positions = Counter[int]()
    for word in words:
        positions[number := word[0].sentence] += 1
        yield {
            "sentence": number,
            "position": positions[number],
            "word": text[word[0].place[0] : word[-1].place[1]],
            **_counts(word),
            "arc_length": _arc_length(word, rank_of),
            **{name: _score(word, name) for name in word[0].scores},
        }


def _has_space(text: str, left: Span, right: Span) -> bool:
    return any(map(str.isspace, text[left[1] : right[0]]))


def _tokens(text: str, number: int, sentence: Measured) -> list[_Token]:
    whole, offsets, scores = sentence
    tree, starts = only_words(whole), _unspaced_starts(text, whole.tokens, offsets)
    has_labels = has_known_labels(tree)
    tokens = [
        _Token(
            sentence=number,
            place=place,
            starts_word=at in starts,
            scores={name: values.get(at) for name, values in scores.items()},
            has_labels=has_labels,
        )
        for at, place in enumerate(offsets)
    ]
    words = list(compress(tokens, word_flags(whole)))
    for at, token, counts in zip(count(), words, word_counts(tree)):
        token.counts = counts
        if tree.arcs and (head := tree.arcs.heads[at]) is not None:
            token.head, token.arcs_to_root = words[head], tree.arcs.depths[at]
    return tokens


def _unspaced_starts(text: str, tokens: Sequence[str], offsets: Sequence[Span]) -> set[int]:
    """In a script without spaces each token is a word, unless the user has put spaces in."""
    words = [at for at, token in enumerate(tokens) if is_word(token)]
    is_unspaced = [is_unspaced_script(tokens[at][0]) for at in words]
    pairs = pairwise(zip(is_unspaced, (offsets[at] for at in words), strict=True))
    if not any(is_unspaced) or any(
        first and second and _has_space(text, left, right)
        for (first, left), (second, right) in pairs
    ):
        return set()
    opens = [unicodedata.category(token[0]) in ("Ps", "Pi") for token in tokens]
    starts = (at for at, token in enumerate(tokens) if opens[at] or is_word(token))
    return {at for at in starts if not (at and opens[at - 1])}


def _counts(word: Sequence[_Token]) -> dict[str, Any]:
    counts = [token.counts for token in word if token.counts]
    has_labels = all(token.has_labels for token in word)
    return {
        **{name: sum(getattr(each, name) for each in counts) for name in _ADDED},
        **{name: max((getattr(each, name) for each in counts), default=None) for name in _HIGHEST},
        "frazier": sum(each.frazier for each in counts) if counts and has_labels else None,
    }


def _arc_length(word: Sequence[_Token], rank_of: Mapping[_Token, int]) -> int | None:
    counted = (token for token in word if token.counts)
    top = min(counted, key=lambda token: token.arcs_to_root, default=None)
    return abs(rank_of[top] - rank_of[top.head]) if top and top.head else None


def _score(word: Sequence[_Token], name: str) -> float | None:
    values = [value for token in word if (value := token.scores[name]) is not None]
    return sum(values) if values else None
