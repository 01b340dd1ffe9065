"""The English labeller's trees: one set of labels, and copies that are written in other ways."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from spacy_headsup.trees import GoldTree, Node, Tree, is_word, read_treebank
from spacy_headsup.trees.tree import WORD_TAG

# Each file, and how often an epoch reads it: CRAFT is four times the size of the other two.
ENGLISH = {"en_masc/dev.mrg": 3, "en_gum_silver/open_genres.mrg": 2, "en_craft/train.mrg": 1}
# One run of sentences in this many is held out. MASC is small, so its share is larger.
HELD_OUT = {file: 10 if "masc" in file else 20 for file in ENGLISH}
COPIES = 400
# CRAFT's labels for the parts of an article, and GUM's for the top of a tree.
WRAPPERS = {"CAPTION", "HEADING", "TITLE", "CIT", "ROOT"}
RENAMED = {"NX": "NML", "-LSB-": "-LRB-", "-RSB-": "-RRB-"}


def penn_trees(file: Path) -> list[GoldTree]:
    return [in_penn_labels(tree) for tree in read_treebank(file).trees if tree.sentence.words]


def rewritten(trees: Sequence[GoldTree], chance: random.Random) -> list[GoldTree]:
    """Return copies of some trees with whole compounds, without punctuation, or in one case."""
    joined = list(filter(None, map(with_whole_compounds, trees)))
    bare = [tree.without_punctuation() for tree in chance.sample(trees, COPIES)]
    return [
        *chance.sample(joined, min(len(joined), 3 * COPIES)),
        *bare[::2],
        *(recased(tree, str.lower) for tree in bare[1::2]),
        *(recased(tree, str.upper) for tree in chance.sample(trees, COPIES // 8)),
    ]


def in_penn_labels(gold: GoldTree) -> GoldTree:
    tree = gold.tree
    nodes = [n._replace(label=RENAMED.get(n.label, n.label)) for n in tree.nodes]
    nodes = [node for node in nodes if node.label not in WRAPPERS]
    words = gold.sentence.word_positions
    if nodes and nodes[0].start <= words[0] and words[-1] < nodes[0].end:
        nodes[0] = nodes[0]._replace(start=0, end=len(tree))
    else:
        nodes.insert(0, Node(0, len(tree), "FRAG"))
    tags = tuple(map(_penn_tag, tree.tokens, tree.tags))
    return replace(gold, tree=Tree(tree.tokens, tuple(nodes), tags))


def _penn_tag(token: str, tag: str) -> str:
    if (token.lower(), tag) == ("to", "IN"):
        return "TO"  # As in the Penn Treebank and MASC. CRAFT and GUM tell the preposition apart.
    return WORD_TAG if tag == "NP" else RENAMED.get(tag, tag)


def with_whole_compounds(gold: GoldTree) -> GoldTree | None:
    """Make "well - known" one token, as many tokenisers do. None if nothing can be joined."""
    tree = gold.tree
    starts = [True] * len(tree)
    for at in range(1, len(tree) - 1):
        if (tree.tokens[at], tree.tags[at]) == ("-", "HYPH") and is_word(tree.tokens[at - 1]):
            starts[at] = starts[at + 1] = False
    edges = [at for at, is_start in enumerate([*starts, True]) if is_start]
    number = [count - 1 for count in accumulate([*starts, True])]
    tags = [tree.tags[end - 1] for end in edges[1:]]
    nodes = []
    for node in tree.nodes:
        first, last = number[node.start], number[node.end - 1]
        if first == last and edges[first + 1] - edges[first] > 1:
            if node.span != (edges[first], edges[first + 1]):
                continue
            if node.label in ("ADJP", "NML", "QP") and nodes and nodes[-1].label in ("NP", "NML"):
                tags[first] = tags[first] if tags[first] in ("NNP", "CD") else "JJ"
                continue
        if node.start not in edges or node.end not in edges:
            return None
        nodes.append(node._replace(start=first, end=last + 1))
    if all(starts):
        return None
    spans = list(pairwise(edges))
    tokens = tuple("".join(tree.tokens[start:end]) for start, end in spans)
    spaces = tuple(gold.spaces[end - 1] for _, end in spans)
    is_scored = tuple(any(gold.is_scored[start:end]) for start, end in spans)
    return GoldTree(Tree(tokens, tuple(nodes), tuple(tags)), spaces, is_scored)


def recased(gold: GoldTree, change: Callable[[str], str]) -> GoldTree:
    return replace(gold, tree=replace(gold.tree, tokens=tuple(map(change, gold.tree.tokens))))
