"""The parser's tags on a Doc's tokens, beside those of other components."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.attrs import POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc

from ...trees.parts_of_speech import universal_tags
from ...trees.tree import WORD_TAG
from ..codec import PlacedTree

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

    def __call__(self, doc: Doc, trees: Sequence[PlacedTree]) -> list[PlacedTree]:
        if all(tag == WORD_TAG for placed in trees for tag in placed.tree.tags):
            return list(trees)
        tags, parts = doc.to_array(_COLUMNS).T.tolist()
        names = {tag for placed in trees for tag in placed.tree.tags}
        hashes = {name: doc.vocab.strings.add(name) for name in names}
        tagged = [self._fill(placed, tags, parts, hashes) for placed in trees]
        doc.from_array(_COLUMNS, np.array([tags, parts], np.uint64).T)
        return tagged

    def _fill(
        self, placed: PlacedTree, tags: list[int], parts: list[int], hashes: Mapping[str, int]
    ) -> PlacedTree:
        """Write into the Doc's columns of tags and parts of speech."""
        tree = placed.tree
        if set(tree.tags) == {WORD_TAG}:
            return placed
        fills_tag = "token.tag" not in self.assigned_later
        if fills_tag and "token.pos" not in self.assigned_later:
            found = universal_tags(tree) if self.is_english else tree.tags
            for at, part in zip(placed.positions, found, strict=True):
                parts[at] = parts[at] or _PARTS.get(part, 0)
        on_tokens = set()
        for leaf, (at, tag) in enumerate(zip(placed.positions, tree.tags, strict=True)):
            if tags[at]:
                if self.keeps_earlier or tags[at] == hashes[tag]:
                    on_tokens.add(leaf)
            elif fills_tag and tag != WORD_TAG:
                tags[at] = hashes[tag]
                on_tokens.add(leaf)
        is_left = self.keeps_earlier and not fills_tag
        return replace(placed, on_tokens=range(len(tree)) if is_left else on_tokens)
