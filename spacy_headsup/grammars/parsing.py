"""Trees from a grammar: its own parses, or its labels on trees from elsewhere."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, repeat

import torch

from ..charts.cky import Chart, best_tree
from ..charts.inside_decoding import (
    Derivation,
    best_shapes,
    label_shapes,
    span_marginals,
    viterbi_trees,
)
from ..charts.inside_shapes import shape_of
from ..charts.lexicalised import HeadedScores, Trees, best_heads, inside_outside
from ..charts.lexicalised_viterbi import best_derivation
from ..errors import ConfigError
from ..evaluation.attachment import Heads
from ..progress import progress_bar
from ..training.generative.examples import Example
from ..trees import Arcs, Node, Sentence, Tree, is_word, with_punctuation
from ..trees.tree import WORD_TAG, span_within
from .errors import GrammarError
from .grammar import Grammar, span_bonuses
from .lexicalised import CompoundLexicalisedRules, LexicalisedRules
from .punctuation import punctuation_scores
from .settings import MIN_WORDS

DECODINGS = ("minimum-risk", "viterbi")

# Maxima are not matrix products: they spell out every rule for every word.
_VITERBI_BATCH = 4
# On a given shape, a lexicalised chart's memory is the square of this.
_MOST_HEADED_WORDS = 500

# An example's number, its derivation, its spans' marginals and its words' heads.
_Decoded = tuple[int, Derivation, Chart | None, Sequence[int | None]]


@dataclass(frozen=True)
class _Labelled:
    """Nodes, tags and perhaps heads, over a stretch of words."""

    nodes: Sequence[Node]
    tags: Sequence[str]
    heads: Sequence[int | None] = ()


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

    A sentence too long for one chart is parsed in equal pieces, under an unlabelled root. A
    lexicalised PCFG's trees have arcs.
    """
    check_decoding(decoding)
    longest = grammar.architecture.max_words
    cuts = [_cuts(len(sentence.word_positions), longest) for sentence in sentences]
    parts = [part for pair in zip(sentences, cuts, strict=True) for part in _parts(*pair)]
    pieces = iter(_derive(grammar, parts, decoding, verbose))
    parsed = []
    for sentence, edges in zip(sentences, cuts, strict=True):
        nodes: list[Node] = []
        tags: list[str] = []
        heads: list[int | None] = []
        for offset in edges[:-1]:
            piece = next(pieces)
            nodes += [n._replace(start=n.start + offset, end=n.end + offset) for n in piece.nodes]
            tags += piece.tags
            heads += [None if head is None else head + offset for head in piece.heads or [None]]
        tree = with_punctuation(sentence.tokens, sentence.word_positions, nodes)
        parsed.append(_finished(grammar, tree, sentence.word_positions, tags, heads))
    return parsed


def label(grammar: Grammar, trees: Sequence[Tree], *, verbose: bool = False) -> list[Tree]:
    """Return the same trees with the grammar's likeliest symbols as their labels and tags.

    A node over fewer than two words keeps its label, and punctuation gets no preterminal.
    """
    words = (sum(map(is_word, tree.tokens)) for tree in trees)
    if grammar.is_lexicalised and max(words, default=0) > _MOST_HEADED_WORDS:
        raise GrammarError(
            f"A lexicalised PCFG labels trees of up to {_MOST_HEADED_WORDS} words. "
            "Split the text into sentences."
        )
    labelled = []
    for tree, found in zip(trees, _derive(grammar, trees, None, verbose), strict=True):
        positions = Sentence.from_tokens(tree.tokens).word_positions
        labels = {node.span: node.label for node in found.nodes}
        nodes = tuple(
            node._replace(label=labels.get(span_within(positions, node.span), node.label))
            for node in tree.nodes
        )
        tree = replace(tree, nodes=nodes)
        labelled.append(_finished(grammar, tree, positions, found.tags, found.heads))
    return labelled


def dependencies(
    grammar: Grammar, sentences: Sequence[Sentence], *, decoding: str = "minimum-risk"
) -> list[Heads]:
    """Return the index of each token's head. The root has None, and punctuation hangs on it."""
    check_lexicalised(grammar)
    return [tree.arcs.heads for tree in parse(grammar, sentences, decoding=decoding) if tree.arcs]


def check_lexicalised(grammar: Grammar) -> None:
    if not grammar.is_lexicalised:
        kind = grammar.architecture.kind
        raise GrammarError(f"A {kind} PCFG has no head words. Train one with --kind lexicalised.")


def _cuts(length: int, limit: int) -> list[int]:
    pieces = math.ceil(length / limit)
    return [0, *(length * piece // pieces for piece in range(1, pieces + 1))]


def _parts(sentence: Sentence, cuts: Sequence[int]) -> list[Sentence]:
    starts = [sentence.word_positions[cut] if cut else 0 for cut in cuts[:-1]]
    places = pairwise([*starts, len(sentence)])
    return [Sentence(sentence.tokens[i:j], sentence.spaces[i:j]) for i, j in places]


def _finished(
    grammar: Grammar,
    tree: Tree,
    positions: Sequence[int],
    word_tags: Sequence[str],
    word_heads: Sequence[int | None],
) -> Tree:
    """Go from words to tokens. Punctuation and later pieces hang on the first root."""
    tags = dict(zip(positions, word_tags, strict=True))
    tree = replace(tree, tags=tuple(tags.get(at, WORD_TAG) for at in range(len(tree))), arcs=None)
    if not grammar.is_lexicalised:
        return tree
    pairs = zip(positions, word_heads, strict=False)
    heads = {token: positions[head] for token, head in pairs if head is not None}
    root = next((token for token in positions if token not in heads), 0)
    arcs = Arcs.unlabelled(None if at == root else heads.get(at, root) for at in range(len(tree)))
    return replace(tree, arcs=arcs)


def _derive(
    grammar: Grammar, sources: Sequence[Sentence | Tree], decoding: str | None, verbose: bool
) -> list[_Labelled]:
    """Decode each sentence; without a decoding, label each tree's own shape."""
    examples = list(map(Example.of, sources))
    results = _tag_lone_words(grammar, examples)
    numbers = [number for number, example in enumerate(examples) if len(example) >= MIN_WORDS]
    chosen = [examples[number] for number in numbers]
    symbols, first_tag = grammar.symbols, grammar.architecture.nonterminals

    def trees_of(index: int) -> Trees:
        example, source = chosen[index], sources[numbers[index]]
        is_read = grammar.architecture.reads_punctuation and decoding == "minimum-risk"
        bonus = punctuation_scores(source) if is_read and isinstance(source, Sentence) else None
        return Trees(len(example), example.shape, bonus)

    decoded = (
        _decode_headed(grammar, grammar.network, chosen, trees_of, decoding)
        if isinstance(grammar.network, LexicalisedRules)
        else _decode(grammar, chosen, trees_of, decoding)
    )
    for index, found, chart, heads in progress_bar(
        decoded, description="Parsing", total=len(chosen), show=verbose
    ):
        nodes = [
            Node(i, j, symbols[symbol], 1.0 if chart is None else min(float(chart[i, j]), 1.0))
            for (i, _, j), symbol in zip(found.shape, found.nonterminals, strict=True)
        ]
        tags = [symbols[first_tag + tag] for tag in found.preterminals]
        results[numbers[index]] = _Labelled(nodes, tags, heads)
    return [results.get(number, _Labelled((), ())) for number in range(len(examples))]


def _decode(
    grammar: Grammar,
    examples: Sequence[Example],
    trees_of: Callable[[int], Trees],
    decoding: str | None,
) -> Iterator[_Decoded]:
    batches = (
        grammar.scored_batches(examples, max_batch=_VITERBI_BATCH)
        if decoding == "viterbi"
        else grammar.scored_batches(examples)
    )
    for batch, scores, lengths in batches:
        charts = [None] * len(batch)
        if decoding is None:
            derivations = label_shapes(scores, [examples[index].shape or () for index in batch])
        else:
            heat = 1.0 if decoding == "viterbi" else grammar.architecture.temperature
            flattened = scores.mapped(partial(torch.div, other=heat))
            marginals = span_marginals(
                flattened, lengths, bonuses=span_bonuses(list(map(trees_of, batch)))
            )
            charts = list(marginals.nonterminals.sum(dim=-1).cpu().numpy())
            derivations = (
                viterbi_trees(scores, lengths)
                if decoding == "viterbi"
                else label_shapes(scores, best_shapes(marginals, lengths))
            )
        yield from zip(batch, derivations, charts, repeat(()))


@torch.no_grad()
def _decode_headed(
    grammar: Grammar,
    rules: LexicalisedRules,
    examples: Sequence[Example],
    trees_of: Callable[[int], Trees],
    decoding: str | None,
) -> Iterator[_Decoded]:
    """Unless by Viterbi, choose the shape first, and on that shape the heads and the symbols."""
    shared = rules.shared()
    for index, example in enumerate(examples):
        words, lengths = grammar.encode([example])
        if isinstance(rules, CompoundLexicalisedRules):
            scores = rules.scores_given(rules.posterior(words, lengths)[0], words)
        else:
            scores = rules.scores(shared, words)
        shape, chart = example.shape, None
        if shape is None:
            heat = 1.0 if decoding == "viterbi" else grammar.architecture.temperature
            flattened = HeadedScores(*(table / heat for table in scores))
            chart = inside_outside(flattened, [trees_of(index)])[1][0].spans()
            shape = shape_of(best_tree(chart))
        if decoding == "viterbi":
            found, heads = best_derivation(scores)
        else:
            [posterior] = inside_outside(scores, [Trees(len(example), shape)])[1]
            labels = [int(posterior.of(i, j).sum(axis=0).argmax()) for i, _, j in shape]
            found = Derivation(shape, labels, posterior.tags.argmax(axis=1).tolist())
            heads = best_heads(posterior, shape)
        yield index, found, chart, heads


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
