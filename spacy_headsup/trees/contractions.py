"""A preposition and an article that are written as one, as French "du" is "de le".

A Doc has such a contraction as one token, and Universal Dependencies as two words.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from .arcs import Arcs
from .relations import has_relations
from .sentence import is_word
from .tree import Tree
from .treebank import GoldTree


def _joined(stems: str, endings: str) -> dict[str, tuple[str, str]]:
    """Join each stem to each ending. One is written "do:de", or just once if the two are alike."""

    def pairs(listed: str) -> list[tuple[str, str]]:
        return [(each.split(":")[0], each.split(":")[-1]) for each in listed.split()]

    return {a + b: (first, second) for a, first in pairs(stems) for b, second in pairs(endings)}


_ITALIAN = "l:il llo:lo lla:la ll':l' i gli lle:le"
_PORTUGUESE = "o a os as um uma este esta estes estas esse essa esses essas aquele aquela"
_GALICIAN = "o a os as un unha este esta estes estas ese esa"
# The words are spelt as each language's treebanks spell them.
_CONTRACTIONS = {
    "de": _joined("i:in a:an zu vo:von bei", "m:dem")
    | _joined("zu", "r:der")
    | _joined("in an auf für um durch", "s:das"),
    "es": _joined("a de", "l:el"),
    "fr": _joined("a:à", "u:le ux:les") | _joined("d:de", "u:le es:les"),
    "gl": _joined("d:de n:en", _GALICIAN)
    | _joined("a", "o os")
    | _joined("c:con", "o os oa:a oas:as un unha")
    | _joined("po:por", "lo la los las")
    | _joined(":a", "á:a ás:as"),
    "it": _joined("a da de:di ne:in su", _ITALIAN) | _joined("co:con", "l:il i"),
    "pt": _joined("d:de n:em", _PORTUGUESE)
    | _joined("pel:por", "o a os as")
    | _joined("a", "o os")
    | _joined(":a", "à:a às:as"),
}


def in_words(tree: Tree, spaces: Sequence[bool], language: str | None) -> GoldTree:
    """Give each contraction that the tree takes for a preposition its two words.

    The preposition keeps the token's arc, and the article hangs on the same noun.
    """
    found = _contractions(tree, _CONTRACTIONS.get(language or "", {}))
    if not found:
        return GoldTree(tree, tuple(spaces), tuple(map(is_word, tree.tokens)))
    assert tree.arcs is not None
    starts = [0, *accumulate(1 + (at in found) for at in range(len(tree)))]
    rows = []
    for at, (token, head) in enumerate(zip(tree.tokens, tree.arcs.heads, strict=True)):
        kept = tree.tags[at], None if head is None else starts[head], tree.arcs.relations[at]
        if at in found:
            preposition, article, noun = found[at]
            rows += [(preposition, True, *kept), (article, spaces[at], "DET", starts[noun], "det")]
        else:
            rows.append((token, spaces[at], *kept))
    words, gaps, tags, heads, relations = zip(*rows, strict=True)
    nodes = (node._replace(start=starts[node.start], end=starts[node.end]) for node in tree.nodes)
    return GoldTree(
        tree=replace(
            tree, tokens=words, nodes=tuple(nodes), tags=tags, arcs=Arcs(heads, relations)
        ),
        spaces=gaps,
        is_scored=tuple(map(is_word, words)),
        contractions=tuple((starts[at], starts[at + 1], tree.tokens[at]) for at in found),
    )


def _contractions(tree: Tree, known: dict[str, tuple[str, str]]) -> dict[int, tuple[str, str, int]]:
    """Return each one's two words, and its noun."""
    found = {}
    for at, token in enumerate(tree.tokens if known and has_relations(tree) else ()):
        assert tree.arcs is not None
        words, noun = known.get(token.lower().replace("’", "'")), tree.arcs.heads[at]
        if noun is not None and tree.arcs.relations[at] == "fixed":  # As in "à partir du".
            noun = tree.arcs.heads[noun]
        if words and tree.tags[at] == "ADP" and noun is not None:
            found[at] = *_cased_like(token, *words), noun
    return found


def _cased_like(token: str, preposition: str, article: str) -> tuple[str, str]:
    if len(token) > 1 and token.isupper():
        return preposition.upper(), article.upper()
    return preposition.capitalize() if token[0].isupper() else preposition, article
