"""A tree that is being corrected: the user's choices, and the parser's guess at the rest."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..errors import HeadsupError
from ..models.networks import NO_PHRASE, Chain
from ..trees import Node, Sentence, Span, Tree
from ..trees.dialects import DIALECTS, category, functions_of
from ..trees.tree import PHRASE_LABEL, WORD_TAG, crosses, in_preorder, span_within
from .keys import Key

# From a sentence and the spans that must be phrases to its tree.
Reparse = Callable[[Sentence, Sequence[Span]], Tree]
# The labels that the user gave each span, outermost first. A removed phrase has none.
Choices = Mapping[Span, Chain]

MAX_TOKENS = 250
_NAME, _MOST_LABELS = re.compile(r"[^\s()\\]{1,40}"), 8


@dataclass(frozen=True)
class Draft:
    """Its tree has no arcs: the user neither sees nor corrects any, and they would go stale."""

    sentence: Sentence
    tree: Tree
    # Without one, a correction changes only what it must.
    reparse: Reparse | None = None
    chosen: Choices = field(default_factory=dict)
    earlier: "Draft | None" = field(default=None, repr=False)
    corrections: int = 0
    # The sentences that were split off its end.
    rest: tuple["Draft", ...] = ()
    # The text's sentences that it and its rest stand for.
    covers: tuple[Key, ...] = ()

    def __post_init__(self) -> None:
        if self.tree.arcs:
            object.__setattr__(self, "tree", replace(self.tree, arcs=None))

    @property
    def trees(self) -> list[Tree]:
        return [part.tree for part in (self, *self.rest)]

    def with_tag(self, index: int, tag: str) -> "Draft":
        self._check((index, index + 1), [tag or WORD_TAG])
        tags = (*self.tree.tags[:index], tag or WORD_TAG, *self.tree.tags[index + 1 :])
        return self._followed_by(replace(self, tree=replace(self.tree, tags=tags)))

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
        guess = self._guess(chosen)
        if labels is None:
            chosen[span] = labels_at(self.tree, span) or labels_at(guess, span) or chosen[span]
        return self._followed_by(self._around(chosen, guess))

    def with_node(self, span: Span, level: int, labels: Chain) -> "Draft":
        """Put labels in the place of one node over these words. The outermost is at level 0."""
        chain = labels_at(self.tree, span)
        return self.with_phrase(span, (*chain[:level], *labels, *chain[level + 1 :]))

    def with_node_above(self, span: Span, level: int, labels: Chain) -> "Draft":
        return self.with_node(span, level, labels + labels_at(self.tree, span)[level : level + 1])

    def with_roles(self, span: Span, level: int, roles: Sequence[str]) -> "Draft":
        if not (labels := labels_at(self.tree, span)[level : level + 1]):
            raise HeadsupError("Only a phrase has a role. Make these words a phrase first.")
        index = labels[0].removeprefix(bare := category(labels[0]))
        for role in functions_of(labels[0]):
            index = re.sub(f"[-=:]{re.escape(role)}", "", index, count=1)
        return self.with_node(span, level, ("-".join([bare, *roles]) + index,))

    def with_words_joined(self, span: Span) -> "Draft":
        self._check(span, ())
        return self.with_words(span, [self.sentence.slice(*span).text.replace(" ", "_")])

    def with_words(self, span: Span, words: Sequence[str]) -> "Draft":
        """Put other tokens in the place of these. A phrase with an edge among them goes."""
        self._check(span, ())
        if not words:
            raise HeadsupError("A word cannot be removed, but you can join it to its neighbour.")
        if re.search("[\x00-\x1f\x7f\ud800-\udfff]", "".join(words)):
            raise HeadsupError("A word cannot hold a control character.")
        (start, end), (tokens, spaces) = span, (self.sentence.tokens, self.sentence.spaces)
        is_cut = "".join(words) == "".join(tokens[start:end])
        gaps = (not is_cut,) * (len(words) - 1)
        sentence = Sentence(
            (*tokens[:start], *words, *tokens[end:]), (*spaces[:start], *gaps, *spaces[end - 1 :])
        )
        growth = len(sentence) - len(tokens)

        def moved(edge: int) -> int | None:
            return edge if edge <= start else edge + growth if edge >= end else None

        nodes, chosen = _moved(self.tree.nodes, self.chosen, moved)
        tags = self.tree.tags[start : start + 1] * len(words)
        if self.reparse:
            tags = self.reparse(sentence, ()).tags[start : start + len(words)]
        tags = (*self.tree.tags[:start], *tags, *self.tree.tags[end:])
        return self._followed_by(self._remade(sentence, tags, nodes, chosen))

    def split_before(self, index: int) -> "Draft":
        if not 0 < index < len(self.tree):
            raise HeadsupError("Select the word with which the second sentence starts.")
        first, second = self._part(0, index), self._part(index, len(self.tree))
        rest = replace(second, earlier=None, corrections=0, rest=(), covers=()), *self.rest
        return self._followed_by(replace(first, rest=rest))

    def rejoined(self) -> "Draft":
        """Join it with the first of its rest."""
        return self._followed_by(replace(self._joined(self, self.rest[0]), rest=self.rest[1:]))

    def joined(self, other: "Draft", *, is_before: bool) -> "Draft":
        first, second = (other, self) if is_before else (self, other)
        both = replace(self._joined(first, second), covers=first.covers + second.covers)
        return self._followed_by(both)

    def _part(self, start: int, end: int) -> "Draft":
        nodes, chosen = _moved(
            self.tree.nodes, self.chosen, lambda at: at - start if start <= at <= end else None
        )
        return self._remade(
            self.sentence.slice(start, end), self.tree.tags[start:end], nodes, chosen
        )

    def _joined(self, first: "Draft", second: "Draft") -> "Draft":
        spaces = (*first.sentence.spaces[:-1], _is_spaced(first, second), *second.sentence.spaces)
        sentence = Sentence(first.sentence.tokens + second.sentence.tokens, spaces)
        reparse = first.reparse or second.reparse
        nodes, chosen = list[Node](), dict[Span, Chain]()
        for part, offset in ((first, 0), (second, len(first.tree))):
            choices = part.chosen
            if reparse and not part.reparse:  # It was accepted, so its phrases are the user's.
                choices = {node.span: labels_at(part.tree, node.span) for node in part.tree.nodes}
            # The label of a whole piece was only for a sentence that was none.
            inner = {span: chain for span, chain in choices.items() if span != (0, len(part.tree))}
            moved_nodes, moved_choices = _moved(part.tree.nodes, inner, offset.__add__)
            nodes, chosen = nodes + moved_nodes, chosen | moved_choices
        tags = first.tree.tags + second.tree.tags
        return replace(self, reparse=reparse)._remade(sentence, tags, nodes, chosen)

    def _remade(
        self, sentence: Sentence, tags: tuple[str, ...], nodes: list[Node], chosen: Choices
    ) -> "Draft":
        """Return the draft of other tokens, with what is left of its nodes and choices."""
        if len(sentence) > max(MAX_TOKENS, len(self.sentence)):
            raise HeadsupError(f"A sentence can have at most {MAX_TOKENS} tokens.")
        whole = 0, len(sentence)
        if all(node.span != whole for node in nodes):
            nodes = [Node(*whole, self.tree.nodes[0].label), *nodes]
        chosen = {span: chain for span, chain in chosen.items() if chain or span != whole}
        tree = Tree(sentence.tokens, in_preorder(nodes), tags)
        remade = replace(self, sentence=sentence, tree=tree)
        return remade._around(chosen, remade._guess(chosen))

    def _guess(self, chosen: Choices) -> Tree:
        # A removed phrase only leaves the result. Letting its rival in cost more corrections.
        made = [span for span, chain in chosen.items() if chain]
        return self.reparse(self.sentence, made) if self.reparse else self.tree

    def _around(self, chosen: Choices, guess: Tree) -> "Draft":
        made = [span for span, chain in chosen.items() if chain]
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
        return replace(self, tree=replace(self.tree, nodes=in_preorder(nodes)), chosen=chosen)

    def _words(self, span: Span) -> Span:
        return span_within(self.sentence.word_positions, span)

    def is_like(self, other: "Draft") -> bool:
        return list(map(_content, self.trees)) == list(map(_content, other.trees))

    def _followed_by(self, later: "Draft") -> "Draft":
        count = self.corrections + (not self.is_like(later))
        return replace(later, earlier=self, corrections=count)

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


def _moved(
    nodes: Iterable[Node], chosen: Choices, move: Callable[[int], int | None]
) -> tuple[list[Node], dict[Span, Chain]]:
    """Move the edges of nodes and of choices. Those that lose an edge go."""

    def moved(span: Span) -> Span | None:
        start, end = map(move, span)
        return None if start is None or end is None else (start, end)

    return (
        [node._replace(start=to[0], end=to[1]) for node in nodes if (to := moved(node.span))],
        {span: chain for old, chain in chosen.items() if (span := moved(old))},
    )


def _is_spaced(first: Draft, second: Draft) -> bool:
    """Tokenised input does not say whether a space follows a sentence, so we also guess."""
    meeting = Sentence.from_tokens([first.sentence.tokens[-1], second.sentence.tokens[0]])
    return first.sentence.spaces[-1] or meeting.spaces[0]


def _content(tree: Tree) -> object:
    return tree.tokens, tree.tags, bare_nodes(tree)


def labels_at(tree: Tree, span: Span) -> Chain:
    return tuple(node.label for node in tree.nodes if node.span == span)


def bare_nodes(tree: Tree) -> list[tuple[int, int, str]]:
    return [node[:3] for node in tree.nodes]
