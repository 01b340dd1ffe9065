"""Telling a tree whose words were edited in the file from one that the file has lost."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from operator import eq

from ..trees import Tree
from .keys import Key, Recut, letters

# The share of its letters that a sentence keeps, at least, if its brackets have changed too.
_ALIKE = 0.8


def hand_edits(gone: Mapping[Key, Tree | None], come: Mapping[Key, Tree]) -> Iterator[Recut]:
    """Match the sentences that have left the file with those that have come into it."""
    old, new = ({key: letters(key) for key in keys} for keys in (gone, come))
    yield from _same_letters(old, new)
    pairs = ((_likeness(a, gone[a], come[b], old[a], new[b]), a, b) for a in old for b in new)
    for _, before, after in sorted((pair for pair in pairs if pair[0] >= _ALIKE), reverse=True):
        if before in old and after in new:
            del old[before], new[after]
            yield Recut((before,), (after,))


def _same_letters(old: dict[Key, str], new: dict[Key, str]) -> Iterator[Recut]:
    """Find the sentences that were split or joined, and take them out of both."""
    for wholes, pieces in ((old, new), (new, old)):
        for key, whole in list(wholes.items()):
            inside = (piece for piece, spelt in pieces.items() if spelt in whole)
            parts = tuple(sorted(inside, key=lambda piece: whole.index(pieces[piece])))
            if parts and "".join(pieces[part] for part in parts) == whole:
                del wholes[key]
                for part in parts:
                    del pieces[part]
                yield Recut((key,), parts) if wholes is old else Recut(parts, (key,))


def _likeness(key: Key, before: Tree | None, after: Tree, old: str, new: str) -> float:
    has_same_shape = before and (before.nodes, before.tags) == (after.nodes, after.tags)
    is_respelt = has_same_shape and 2 * sum(map(eq, key, after.tokens)) >= len(key)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if is_respelt:
        return 1 + matcher.ratio()
    is_near = matcher.real_quick_ratio() >= _ALIKE and matcher.quick_ratio() >= _ALIKE
    return matcher.ratio() if is_near else 0
