"""What a parser reads in place of hasty or invisible characters. Trees keep the user's own."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from .arcs import Arcs
from .heads import scored_arcs
from .sentence import Sentence, is_note, is_unspaced_script
from .tree import WORD_TAG, Tree

# Soft hyphens, zero-width spaces, marks of direction, and the selectors of an emoji's style. The
# joiners are spelling in some scripts.
INVISIBLE = "\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0e\ufe0f\ufeff"
APOSTROPHES = "´ʼ＇`′‘’"
# The marks of Chinese and Japanese keyboards, which hold their own space.
WIDE_MARKS = dict(zip("，、；：！？．。（）", ",,;:!?..()", strict=True))

_ODD = re.compile(r"[^\0-\x7f]|[`[]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_APOSTROPHE = re.compile(
    rf"(?<=\w)[{APOSTROPHES}](?=[^\W\d])"  # Inside a word.
    r"|^[´ʼ＇`′’](?=[a-zA-Z]+$)|(?<=[a-z])[´＇’]$|^[´ʼ＇]$"
)


@lru_cache(maxsize=1 << 14)
def clean_token(token: str) -> str:
    """Return nothing for a token that is not read at all."""
    visible = _INVISIBLE.sub("", token)
    if is_note(visible):
        return ""
    return _APOSTROPHE.sub("'", unicodedata.normalize("NFC", visible))


@dataclass(frozen=True)
class Cleaned:
    """A sentence as it is read, and where each of those tokens stands in the user's."""

    sentence: Sentence
    original: Sentence
    positions: tuple[int, ...] = ()

    @classmethod
    def of(cls, original: Sentence) -> "Cleaned":
        if not _ODD.search("".join(original.tokens)):
            return cls(original, original)
        forms = list(map(clean_token, original.tokens))
        if tuple(forms) == original.tokens and WIDE_MARKS.keys().isdisjoint(forms):
            return cls(original, original)
        tokens, spaces, positions = list[str](), list[bool](), list[int]()
        is_spaced = not any(is_unspaced_script(form[:1]) for form in set(forms) - {*WIDE_MARKS})
        for at, (form, space) in enumerate(zip(forms, original.spaces, strict=True)):
            if is_spaced and form in WIDE_MARKS:
                form, space = WIDE_MARKS[form], space or form != "（"
            if form:
                tokens.append(form)
                spaces.append(space)
                positions.append(at)
            elif spaces:
                spaces[-1] = space or (spaces[-1] and forms[at + 1 : at + 2] != ["."])
        if not tokens or tuple(tokens) == original.tokens:
            return cls(original, original)
        return cls(Sentence(tuple(tokens), (*spaces[:-1], False)), original, tuple(positions))

    @property
    def is_changed(self) -> bool:
        return bool(self.positions)

    def restored(self, tree: Tree) -> Tree:
        """Give a tree the user's tokens. One that was not read joins what holds its neighbours."""
        if not self.is_changed:
            return tree
        size, positions = len(self.original), self.positions
        if len(positions) == size:
            return replace(tree, tokens=self.original.tokens)
        nodes = [
            node._replace(start=positions[node.start], end=positions[node.end - 1] + 1)
            for node in tree.nodes
        ]
        nodes[0] = nodes[0]._replace(start=0, end=size)
        tags = [WORD_TAG] * size
        for at, tag in zip(positions, tree.tags, strict=True):
            tags[at] = tag
        restored = Tree(self.original.tokens, tuple(nodes), tuple(tags))
        return replace(restored, arcs=self._spread(tree.arcs, restored)) if tree.arcs else restored

    def _spread(self, arcs: Arcs, restored: Tree) -> Arcs:
        """A token that was not read hangs on the head of the phrase that it has joined."""
        nearness = [-math.inf] * len(restored)
        for at, depth in zip(self.positions, arcs.depths, strict=True):
            nearness[at] = -depth
        by_phrase = scored_arcs(restored, nearness)
        heads, relations = list(by_phrase.heads), list(by_phrase.relations)
        for at, head, relation in zip(self.positions, arcs.heads, arcs.relations, strict=True):
            heads[at], relations[at] = None if head is None else self.positions[head], relation
        return Arcs(tuple(heads), tuple(relations))
