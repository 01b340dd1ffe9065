"""The parser's tags on a Doc's tokens, beside those of other components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

import numpy as np
from spacy.attrs import POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc

from ...trees import Tree, is_word
from ...trees.parts_of_speech import universal_tags
from ...trees.relations import has_relations
from ...trees.tree import WORD_TAG
from ..codec import PlacedTree
from ..hashes import Hashes
from ..sentences import is_leaf

_COLUMNS: Any = [TAG, POS]
_PARTS = {name: int(number) for name, number in IDS.items()}


@dataclass(frozen=True)
class Tagging:
    """Fills the tokens' empty tags, and leaves in a tree only the tags that its tokens lack."""

    is_english: bool
    keeps_earlier: bool
    # spaCy's tagger skips a token that has a tag, so what a later component assigns stays empty.
    assigned_later: frozenset[str]

    @classmethod
    def in_pipeline(cls, nlp: Language, parser: object, keeps_earlier: bool) -> "Tagging":
        later: set[str] = set()
        for name, component in reversed(nlp.pipeline):
            if component is parser:
                return cls(nlp.lang == "en", keeps_earlier, frozenset(later))
            if type(component) is not type(parser):
                later.update(nlp.get_pipe_meta(name).assigns)
        return cls(nlp.lang == "en", keeps_earlier, frozenset())

    @property
    def _fills_pos(self) -> bool:
        return self.assigned_later.isdisjoint(["token.tag", "token.pos"])

    def __call__(self, doc: Doc, trees: Sequence[PlacedTree], hashes: Hashes) -> list[PlacedTree]:
        if not any(_is_tagged(placed.tree) for placed in trees):
            return list(trees)
        tags, parts = doc.to_array(_COLUMNS).T.tolist()
        tagged = [self._fill(placed, tags, parts, hashes) for placed in trees]
        if self._fills_pos and sum(len(placed.tree) for placed in trees) < len(doc):
            for token in filterfalse(
                is_leaf, doc
            ):  # spaCy's lemmatizer warns of a token with none.
                parts[token.i] = parts[token.i] or _PARTS["SPACE"]
        columns: Any = np.array([tags, parts], np.uint64)
        doc.from_array(_COLUMNS, columns.T)
        return tagged

    def _fill(
        self, placed: PlacedTree, tags: list[int], parts: list[int], hashes: Hashes
    ) -> PlacedTree:
        """Write into the Doc's columns of tags and parts of speech."""
        tree = placed.tree
        if not _is_tagged(tree):
            return placed
        fills_tag = "token.tag" not in self.assigned_later
        if self._fills_pos:
            found = universal_tags(tree) if self.is_english else tree.tags
            for at, part, word in zip(placed.positions, found, tree.tokens, strict=True):
                if part == WORD_TAG and not is_word(word):  # No model reads it.
                    part = "PUNCT"
                parts[at] = parts[at] or _PARTS.get(part, 0)
        apart = set()
        for leaf, (at, tag) in enumerate(zip(placed.positions, tree.tags, strict=True)):
            if not tags[at] and fills_tag and tag != WORD_TAG:
                tags[at] = hashes[tag]
            elif not (tags[at] and (self.keeps_earlier or tags[at] == hashes[tag])):
                apart.add(leaf)
        is_left, leaves = self.keeps_earlier and not fills_tag, range(len(tree))
        return replace(placed, on_tokens=leaves if is_left or not apart else {*leaves} - apart)


def _is_tagged(tree: Tree) -> bool:
    """A sentence of marks alone has no tags, but may have relations."""
    return set(tree.tags) != {WORD_TAG} or has_relations(tree)
