"""A tree that is being corrected: the user's choices, and the parser's guess at the rest."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..errors import HeadsupError
from ..models.networks import NO_PHRASE, Chain
from ..trees import Node, Sentence, Span, Tree
from ..trees.dialects import DIALECTS
from ..trees.tree import PHRASE_LABEL, WORD_TAG, crosses, in_preorder, span_within

# From a sentence and the spans that must be phrases to its tree.
Reparse = Callable[[Sentence, Sequence[Span]], Tree]

_NAME, _MOST_LABELS = re.compile(r"[^\s()\\]{1,40}"), 8


@dataclass(frozen=True)
class Draft:
    sentence: Sentence
    tree: Tree
    # Without one, a correction changes only what it must.
    reparse: Reparse | None = None
    # The labels that the user gave each span, outermost first. A removed phrase has none.
    chosen: Mapping[Span, Chain] = field(default_factory=dict)
    earlier: "Draft | None" = field(default=None, repr=False)
    corrections: int = 0

    def with_tag(self, index: int, tag: str) -> "Draft":
        self._check((index, index + 1), [tag or WORD_TAG])
        tags = (*self.tree.tags[:index], tag or WORD_TAG, *self.tree.tags[index + 1 :])
        return self._followed_by(replace(self.tree, tags=tags), self.chosen)

    def with_phrase(self, span: Span, labels: Chain | None = None) -> "Draft":
        """Make, relabel or remove a phrase. With None for its labels, the parser chooses them."""
        self._check(span, labels or ())
        if labels == NO_PHRASE and span == self.tree.nodes[0].span:
            raise HeadsupError("The whole sentence is always a phrase. You can change its label.")
        if labels == NO_PHRASE and not labels_at(self.tree, span):
            raise HeadsupError("These words are not a phrase, so there is nothing to remove.")
        chosen = {
            other: chain
            for other, chain in self.chosen.items()
            if not (chain and crosses(other, span))
        }
        chosen[span] = (PHRASE_LABEL,) if labels is None else labels
        made = [other for other, chain in chosen.items() if chain]
        # A removed phrase only leaves the result. Letting its rival in cost more corrections.
        guess = self.reparse(self.sentence, made) if self.reparse else self.tree
        if labels is None:
            chosen[span] = labels_at(self.tree, span) or labels_at(guess, span) or chosen[span]
        # Marks aside, a new node may be the very phrase that the user has made.
        twins, old = set(map(self._words, made)), {node.span for node in self.tree.nodes}
        nodes = [
            node
            for node in guess.nodes
            if node.span not in chosen
            and (node.span in old or self._words(node.span) not in twins)
            and not any(crosses(node.span, phrase) for phrase in made)
        ]
        nodes += [Node(*phrase, label) for phrase in made for label in chosen[phrase]]
        return self._followed_by(replace(self.tree, nodes=in_preorder(nodes)), chosen)

    def _words(self, span: Span) -> Span:
        return span_within(self.sentence.word_positions, span)

    def _followed_by(self, tree: Tree, chosen: Mapping[Span, Chain]) -> "Draft":
        is_same = tree.tags == self.tree.tags and bare_nodes(tree) == bare_nodes(self.tree)
        count = self.corrections + (not is_same)
        return replace(self, tree=tree, chosen=chosen, earlier=self, corrections=count)

    def _check(self, span: Span, names: Sequence[str]) -> None:
        if not 0 <= span[0] < span[1] <= len(self.tree):
            raise HeadsupError("Those words are not in this sentence.")
        if len(names) > _MOST_LABELS:
            raise HeadsupError(f"A phrase can have at most {_MOST_LABELS} labels.")
        for name in names:
            if not (_NAME.fullmatch(name) and name.isprintable()):
                raise HeadsupError(
                    "A label or a tag has up to 40 characters, and no space, round bracket or \\."
                )
            if DIALECTS["generic"].is_markup(name):
                raise HeadsupError(f"In a treebank, {name} marks what is no text. Choose another.")


def labels_at(tree: Tree, span: Span) -> Chain:
    return tuple(node.label for node in tree.nodes if node.span == span)


def bare_nodes(tree: Tree) -> list[tuple[int, int, str]]:
    return [node[:3] for node in tree.nodes]
