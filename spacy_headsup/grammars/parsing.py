"""Trees from a grammar: its own parses, or its labels on trees from elsewhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import torch

from ..charts.inside_decoding import best_shapes, label_shapes, span_marginals, viterbi_trees
from ..errors import ConfigError
from ..modelling.examples import Example
from ..modelling.recipe import MAX_WORDS
from ..progress import progress_bar
from ..trees import Node, Sentence, Tree, with_punctuation
from ..trees.tree import WORD_TAG, span_within
from .grammar import Grammar
from .settings import MIN_WORDS

DECODINGS = ("minimum-risk", "viterbi")

# Maxima are not matrix products: they spell out every rule for every word.
_VITERBI_BATCH = 4


@dataclass(frozen=True)
class _Labelled:
    """Nodes and tags over a stretch of words."""

    nodes: Sequence[Node]
    tags: Sequence[str]


def check_decoding(decoding: str) -> None:
    if decoding not in DECODINGS:
        raise ConfigError(f"decoding must be one of {DECODINGS}, not {decoding!r}.")


def parse(
    grammar: Grammar,
    sentences: Sequence[Sentence],
    *,
    decoding: str = "minimum-risk",
    verbose: bool = False,
) -> list[Tree]:
    """Return a labelled tree for each sentence. A node's confidence is its span's marginal.

    A sentence of more than MAX_WORDS words is parsed in equal pieces, under an unlabelled root.
    """
    check_decoding(decoding)
    cuts = [_cuts(len(sentence.word_positions)) for sentence in sentences]
    examples = [
        Example(sentence.words[start:end])
        for sentence, edges in zip(sentences, cuts, strict=True)
        for start, end in pairwise(edges)
    ]
    pieces = iter(_derive(grammar, examples, decoding, verbose))
    trees = []
    for sentence, edges in zip(sentences, cuts, strict=True):
        nodes: list[Node] = []
        tags: list[str] = []
        for offset in edges[:-1]:
            piece = next(pieces)
            nodes += [n._replace(start=n.start + offset, end=n.end + offset) for n in piece.nodes]
            tags += piece.tags
        tree = with_punctuation(sentence.tokens, sentence.word_positions, nodes)
        trees.append(_with_tags(tree, sentence.word_positions, tags))
    return trees


def label(grammar: Grammar, trees: Sequence[Tree], *, verbose: bool = False) -> list[Tree]:
    """Return the same trees with the grammar's likeliest symbols as their labels and tags.

    A node over fewer than two words keeps its label, and punctuation gets no preterminal.
    """
    derived = _derive(grammar, [Example.of(tree) for tree in trees], None, verbose)
    labelled = []
    for tree, found in zip(trees, derived, strict=True):
        positions = Sentence.from_tokens(tree.tokens).word_positions
        labels = {node.span: node.label for node in found.nodes}
        nodes = tuple(
            node._replace(label=labels.get(span_within(positions, node.span), node.label))
            for node in tree.nodes
        )
        labelled.append(_with_tags(replace(tree, nodes=nodes), positions, found.tags))
    return labelled


def _cuts(length: int) -> list[int]:
    pieces = math.ceil(length / MAX_WORDS)
    return [0, *(length * piece // pieces for piece in range(1, pieces + 1))]


def _with_tags(tree: Tree, word_positions: Sequence[int], word_tags: Sequence[str]) -> Tree:
    tags = dict(zip(word_positions, word_tags, strict=True))
    return replace(tree, tags=tuple(tags.get(index, WORD_TAG) for index in range(len(tree))))


def _derive(
    grammar: Grammar, examples: Sequence[Example], decoding: str | None, verbose: bool
) -> list[_Labelled]:
    """Decode each example; without a decoding, label its own shape."""
    results = _tag_lone_words(grammar, examples)
    numbers = [number for number, example in enumerate(examples) if len(example) >= MIN_WORDS]
    chosen = [examples[number] for number in numbers]
    symbols, first_tag = grammar.symbols, grammar.architecture.nonterminals
    batches = (
        grammar.scored_batches(chosen, max_batch=_VITERBI_BATCH)
        if decoding == "viterbi"
        else grammar.scored_batches(chosen)
    )
    with progress_bar(description="Parsing", total=len(chosen), show=verbose) as bar:
        for batch, scores, lengths in batches:
            chart = None
            if decoding is None:
                derivations = label_shapes(scores, [chosen[index].shape or () for index in batch])
            else:
                marginals = span_marginals(scores, lengths)
                chart = marginals.nonterminals.sum(dim=-1).clamp(max=1).cpu().numpy()
                derivations = (
                    viterbi_trees(scores, lengths)
                    if decoding == "viterbi"
                    else label_shapes(scores, best_shapes(marginals, lengths))
                )
            for row, (index, found) in enumerate(zip(batch, derivations, strict=True)):
                nodes = [
                    Node(i, j, symbols[symbol], 1.0 if chart is None else float(chart[row, i, j]))
                    for (i, _, j), symbol in zip(found.shape, found.nonterminals, strict=True)
                ]
                tags = [symbols[first_tag + tag] for tag in found.preterminals]
                results[numbers[index]] = _Labelled(nodes, tags)
            bar.update(len(batch))
    return [results.get(number, _Labelled((), ())) for number in range(len(examples))]


@torch.no_grad()
def _tag_lone_words(grammar: Grammar, examples: Sequence[Example]) -> dict[int, _Labelled]:
    """Tag one-word sentences, which no rule derives, as if the word were a child of the root."""
    lone = {number: example for number, example in enumerate(examples) if len(example) == 1}
    if not lone:
        return {}
    tables, first_tag = grammar.network.tables(), grammar.architecture.nonterminals
    children = torch.einsum("a,abc->bc", tables.root[0].exp(), tables.binary[0].exp())
    prior = (children.sum(dim=0) + children.sum(dim=1))[first_tag:].log()
    words, _ = grammar.encode(list(lone.values()))
    best = (tables.for_sentences(words).emissions[:, 0] + prior).argmax(dim=-1).tolist()
    names = grammar.symbols[first_tag:]
    return {number: _Labelled((), [names[tag]]) for number, tag in zip(lone, best, strict=True)}
