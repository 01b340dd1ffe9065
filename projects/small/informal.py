"""More sentences like speech and e-mail, of which the raw text has few.

They are made by swapping phrases between those that there are. The phrases are the unsupervised
teacher's, and each new sentence is parsed afresh, so one that makes little sense does no harm.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from spacy_headsup.training.distilling import can_teach
from spacy_headsup.training.examples import Lesson
from spacy_headsup.trees import Node, Sentence, Tree

LONGEST = 30
_PERSONAL = {"i", "you", "me", "my", "your", "?", "!", "n't", "n’t"}


def is_personal(sentence: Sentence) -> bool:
    return len(sentence) <= LONGEST and not _PERSONAL.isdisjoint(map(str.lower, sentence.tokens))


def recombined(seeds: Sequence[Lesson], count: int) -> list[Sentence]:
    chance, parsed = (
        random.Random(0),
        [(own.sentence, own.gold.tree) for own in (s.read() for s in seeds)],
    )
    by_first_word: dict[str, list[Sentence]] = defaultdict(list)
    for sentence, tree in parsed:
        for node in tree.nodes[1:]:
            by_first_word[_first_word(tree, node)].append(sentence.slice(*node.span))
    made: dict[Sentence, None] = {}
    for _ in range(20 * count):
        sentence, tree = chance.choice(parsed)
        if len(made) == count or len(tree.nodes) < 2:
            continue
        node = chance.choice(tree.nodes[1:])
        new = _with(sentence, node, chance.choice(by_first_word[_first_word(tree, node)]))
        if new != sentence and len(new) <= chance.randint(10, LONGEST) and can_teach(new):
            made[new] = None
    return list(made)


def _first_word(tree: Tree, node: Node) -> str:
    return tree.tokens[node.start].lower()


def _with(sentence: Sentence, node: Node, phrase: Sentence) -> Sentence:
    """Put the phrase in the node's place. Its first word keeps the letter case that is there."""
    tokens, spaces = sentence.tokens, sentence.spaces
    return Sentence(
        (*tokens[: node.start + 1], *phrase.tokens[1:], *tokens[node.end :]),
        (*spaces[: node.start], *phrase.spaces[:-1], *spaces[node.end - 1 :]),
    )
