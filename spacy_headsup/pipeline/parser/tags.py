"""The parser's tags on a Doc's tokens, beside those of other components."""

from dataclasses import dataclass, replace

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc

from ...trees.parts_of_speech import universal_tags
from ...trees.tree import WORD_TAG
from ..codec import PlacedTree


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

    def __call__(self, doc: Doc, placed: PlacedTree) -> PlacedTree:
        tree = placed.tree
        if set(tree.tags) == {WORD_TAG}:
            return placed
        fills_tag = "token.tag" not in self.assigned_later
        fills_pos = fills_tag and "token.pos" not in self.assigned_later
        parts = universal_tags(tree) if self.is_english else tree.tags
        on_tokens, numbers = set(), [IDS.get(part, 0) for part in parts]
        for leaf, (at, tag, part) in enumerate(
            zip(placed.positions, tree.tags, numbers, strict=True)
        ):
            token = doc[at]
            if token.tag:
                if self.keeps_earlier or token.tag_ == tag:
                    on_tokens.add(leaf)
            elif fills_tag and tag != WORD_TAG:
                token.tag_ = tag
                on_tokens.add(leaf)
            if fills_pos and not token.pos:
                token.pos = part
        is_left = self.keeps_earlier and not fills_tag
        return replace(placed, on_tokens=range(len(tree)) if is_left else on_tokens)
