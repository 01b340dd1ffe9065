"""What a tree says of each of its words. docs/by-word.md gives the definitions."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..trees.heads import with_arcs
from ..trees.sentence import is_word
from ..trees.tree import PHRASE_LABEL, Node, Tree
from .production_units import CLAUSE_LABELS

_NO_WORDS = {"LS", "HYPH", "NFP"}
_SENTENCE_LABELS = {*CLAUSE_LABELS, "SBAR", "SBARQ"}


@dataclass(slots=True)
class WordCounts:
    top_down: int = 0
    bottom_up: int = 0
    left_corner: int = 0
    open_nodes: int = 0
    depth: int = 0
    yngve: int = 0
    frazier: float = 0.0


def word_flags(tree: Tree) -> list[bool]:
    pairs = zip(tree.tokens, tree.tags, strict=True)
    return [is_word(token) and tag not in _NO_WORDS for token, tag in pairs]


def is_labelled(tree: Tree) -> bool:
    return any(node.label != PHRASE_LABEL for node in tree.nodes)


def only_words(whole: Tree) -> Tree:
    """Return the tree that is measured. The rules for heads need its labels and punctuation."""
    return (with_arcs(whole) if is_labelled(whole) else whole).select(word_flags(whole))


def word_counts(tree: Tree) -> list[WordCounts]:
    words = [WordCounts() for _ in tree.tokens]
    # For each open phrase, where it starts and how many of its children are complete.
    starts: list[int] = []
    children: list[int] = []
    # A child is a later sister to every word of its parent that is before it.
    steps, unmerged, word = [0] * len(tree), 0, WordCounts()
    for event in tree.walk():
        if event is None:
            starts.pop()
            unmerged -= children.pop() - 1
            word.bottom_up += 1
        else:
            start = event.start if isinstance(event, Node) else event
            word = words[start]
            if starts:
                steps[starts[-1]] += 1
                steps[start] -= 1
            if isinstance(event, Node):
                starts.append(start)
                children.append(0)
                word.top_down += 1
                continue
            unmerged += 1
            word.open_nodes, word.depth = unmerged, len(starts)
        if children:
            children[-1] += 1
            word.left_corner += children[-1] == 1
    for word, sisters in zip(words, accumulate(steps), strict=True):
        word.yngve = sisters
    for above, node in pairwise([Node(-1, -1), *tree.nodes]):
        words[node.start].frazier += _frazier(above, node)
    return words


def _frazier(above: Node, node: Node) -> float:
    """A run of sentence nodes that begin with one word counts once."""
    if node.label not in _SENTENCE_LABELS:
        return 1
    return 0 if above.start == node.start and above.label in _SENTENCE_LABELS else 1.5
