"""The trees that a user gives to `learn`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import TooLittleTextError
from ..parsing.labelling import tagged_leaves
from ..parsing.parser import Parser
from ..trees import GoldTree
from ..trees.dialects import functions_of
from ..trees.heads import HEAD_TAGS, marked_arcs
from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.relations import has_relations
from ..trees.tree import PHRASE_LABEL, span_within, with_function_tags
from ..trees.ud_phrases import labelled_phrases

# The flattest treebank we know, IcePaHC, has more than this share of a binary tree's brackets.
_COMPLETE_SHARE = 0.4


class Given(NamedTuple):
    """Brackets rule out the spans that cross them. A complete tree rules out all other spans."""

    gold: GoldTree
    is_partial: bool
    has_labels: bool


def looks_partial(gold: Sequence[GoldTree]) -> bool:
    brackets = sum(len(tree.scored.inner_spans()) for tree in gold)
    return brackets < _COMPLETE_SHARE * sum(max(len(tree.scored) - 2, 0) for tree in gold)


def given_trees(gold: Iterable[GoldTree], partial: bool | None) -> list[Given]:
    trees = [tree for tree in gold if tree.sentence.words]
    if not any(len(tree.sentence.words) > 1 for tree in trees):
        raise TooLittleTextError("Learning needs at least one tree of two or more words.")
    if has_relations(trees[0].tree):
        return [Given(tree, is_partial=False, has_labels=True) for tree in trees]
    is_partial = looks_partial(trees) if partial is None else partial
    has_labels = any(node.label != PHRASE_LABEL for truth in trees for node in truth.tree.nodes)
    written = (node.label for truth in trees for node in (truth.with_functions or truth.tree).nodes)
    has_roles = any(set(functions_of(label)) - HEAD_TAGS for label in written)
    return [Given(_with_roles(tree, has_roles), is_partial, has_labels) for tree in trees]


def _with_roles(gold: GoldTree, has_roles: bool) -> GoldTree:
    """Trees with no function tag at all do not say that no phrase has a role."""
    written = gold.with_functions or gold.tree
    tree = replace(gold.tree, arcs=gold.tree.arcs or marked_arcs(written))
    return replace(gold, tree=tree, with_functions=written if has_roles else None)


def after(earlier: Iterable[Given], new: Sequence[Given]) -> list[Given]:
    """Return both, but for the earlier trees of sentences that now have another."""
    corrected = {given.gold.tree.tokens for given in new}
    return [*(given for given in earlier if given.gold.tree.tokens not in corrected), *new]


def with_phrases(parser: Parser, dependencies: Sequence[Given]) -> list[Given]:
    """Give dependency trees the phrases of our rules, or those of a labeller of another style."""
    design, gold = parser.method.labelling, [given.gold for given in dependencies]
    is_tagged = all(UNIVERSAL_TAGS.issuperset(truth.tree.tags) for truth in gold)
    if design is None or (design.has_roles_of_arcs and is_tagged):
        gold = [replace(g, with_functions=None) for g in filter(None, map(labelled_phrases, gold))]
    else:
        trees = parser.parse([truth.sentence for truth in gold])
        for at, (truth, tree) in enumerate(zip(gold, trees, strict=True)):
            tree = replace(tree, arcs=truth.tree.arcs)
            leaves = set(tagged_leaves(truth.sentence, tree.tags, design.word_tags))
            gold[at] = GoldTree(
                tree=tree,
                spaces=truth.spaces,
                is_scored=tuple(place in leaves for place in range(len(tree))),
                with_functions=with_function_tags(tree) if design.roles else None,
            )
    return [Given(truth, is_partial=False, has_labels=True) for truth in gold]


def labelled_by(parser: Parser, bare: Sequence[Given]) -> list[Given]:
    """Give bare brackets the parser's labels, so that a labeller can learn them and keep those."""
    spans = [[node.span for node in given.gold.tree.nodes] for given in bare]
    labelled = []
    for given, wanted, tree in zip(
        bare, spans, parser.parse([given.gold.sentence for given in bare], spans), strict=True
    ):
        words = given.gold.sentence.word_positions
        kept = {span_within(words, span) for span in wanted}
        nodes = (
            node._replace(confidence=1.0)
            for node in tree.nodes
            if (span := span_within(words, node.span)) in kept
            or span[1] - span[0] < 2
            or given.is_partial
        )
        gold = replace(given.gold, tree=replace(tree, nodes=(*nodes,), arcs=given.gold.tree.arcs))
        labelled.append(Given(gold, is_partial=False, has_labels=True))
    return labelled
