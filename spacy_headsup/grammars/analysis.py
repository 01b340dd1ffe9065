"""A grammar beside a treebank: its scores, and what each of its symbols stands for."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch

from ..evaluation import Scores, baseline_scores, score_trees
from ..evaluation.attachment import attachment_score, neighbour_scores
from ..evaluation.many_to_one import SymbolScores, score_symbols
from ..training.generative.model import Perplexity
from ..trees import GoldTree, Sentence, Tree
from .grammar import Grammar
from .latent import Neighbours, SubtreeAxis, mean_z, nearest_sentences, subtree_axes
from .parsing import parse

LISTED = 5
# Sample sentences are long enough to have structure, and short enough to draw.
_SAMPLE_WORDS = range(7, 14)


@dataclass(frozen=True)
class Symbol:
    """One symbol: its mapped gold label, its uses in the parses and its likeliest expansions.

    `expansions` are a nonterminal's pairs of children or a preterminal's words, with their
    probabilities. `phrases` are its commonest yields in the parses, with their counts.
    """

    name: str
    label: str | None
    uses: int
    expansions: list[tuple[str, float]]
    phrases: list[tuple[str, int]]


@dataclass(frozen=True)
class Analysis:
    """Everything that `headsup grammar analyse` shows. Scores run from 0 to 100."""

    kind: str
    brackets: Scores
    baselines: dict[str, Scores]
    labels: SymbolScores
    perplexity: Perplexity
    unknown_words: float
    nonterminals: list[Symbol]
    preterminals: list[Symbol]
    samples: list[tuple[GoldTree, Tree]]
    neighbours: list[Neighbours]
    subtrees: list[SubtreeAxis]
    has_z: bool
    # A lexicalised PCFG's `uas` and `uas_baselines`, on a dependency treebank.
    attachment: dict[str, Any]

    def figures(self) -> dict[str, Any]:
        """Return the scores alone."""
        return {
            "kind": self.kind,
            "sentences": self.brackets.sentences,
            "sentence_f1": self.brackets.sentence_f1,
            "corpus_f1": self.brackets.corpus_f1,
            "perplexity": self.perplexity.value,
            "perplexity_is_bound": self.has_z,
            "perplexity_skipped": self.perplexity.skipped,
            "unknown_words": self.unknown_words,
            "preterminal_accuracy": self.labels.preterminal_accuracy,
            "rule_accuracy": self.labels.rule_accuracy,
            "unanchored_rule_accuracy": self.labels.unanchored_rule_accuracy,
            "baselines": {name: scores.sentence_f1 for name, scores in self.baselines.items()},
            **self.attachment,
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the scores and the listings."""
        listings = ("nonterminals", "preterminals", "neighbours", "subtrees")
        return self.figures() | {key: list(map(asdict, getattr(self, key))) for key in listings}


def analyse(
    grammar: Grammar,
    gold: Sequence[GoldTree],
    *,
    samples: int = 3,
    queries: Sequence[Sentence] = (),
    decoding: str = "minimum-risk",
    verbose: bool = False,
) -> Analysis:
    """Parse the gold tokens, and compare the parses with the gold trees.

    A compound PCFG lists the neighbours of `queries`, or else of the sample sentences.
    """
    sentences = [truth.sentence for truth in gold]
    query_z = mean_z(grammar, queries) if queries else None
    trees = parse(grammar, sentences, decoding=decoding, verbose=verbose)
    attachment: dict[str, Any] = {}
    if grammar.is_lexicalised and all(truth.tree.arcs for truth in gold):
        attachment["uas"] = attachment_score([tree.arcs.heads for tree in trees if tree.arcs], gold)
        attachment["uas_baselines"] = neighbour_scores(gold)
    brackets, labels = score_trees(trees, gold), score_symbols(trees, gold)
    shown = _choose_samples(gold, samples)
    neighbours, subtrees = [], []
    if grammar.architecture.has_z:
        z, texts = mean_z(grammar, sentences), [sentence.text for sentence in sentences]
        if query_z is None:
            queries, query_z = [sentences[index] for index in shown], z[shown]
        neighbours = [
            nearest_sentences(query.text, vector, texts, z, count=LISTED)
            for query, vector in zip(queries, query_z, strict=True)
        ]
        subtrees = subtree_axes(trees, z, count=LISTED)
    symbols, first_tag = (
        _describe_symbols(grammar, trees, labels),
        grammar.architecture.nonterminals,
    )
    return Analysis(
        kind=grammar.architecture.kind,
        brackets=brackets,
        baselines=baseline_scores(gold),
        labels=labels,
        perplexity=grammar.perplexity(sentences),
        unknown_words=grammar.vocabulary.percent_unknown(sentence.words for sentence in sentences),
        nonterminals=symbols[:first_tag],
        preterminals=symbols[first_tag:],
        samples=[(gold[index], trees[index]) for index in shown],
        neighbours=neighbours,
        subtrees=subtrees,
        has_z=grammar.architecture.has_z,
        attachment=attachment,
    )


def _choose_samples(gold: Sequence[GoldTree], count: int) -> list[int]:
    order = list(range(len(gold)))
    random.Random(0).shuffle(order)
    return sorted(order, key=lambda index: len(gold[index].scored) not in _SAMPLE_WORDS)[:count]


@torch.no_grad()
def _describe_symbols(
    grammar: Grammar, trees: Sequence[Tree], labels: SymbolScores
) -> list[Symbol]:
    yields: dict[str, Counter[str]] = defaultdict(Counter)
    for tree in trees:
        for node in tree.nodes:
            yields[node.label][" ".join(tree.tokens[node.start : node.end])] += 1
        for tag, token in zip(tree.tags, tree.tokens, strict=True):
            yields[tag][token] += 1
    names, tables = grammar.symbols, grammar.network.tables()
    pairs = [f"{left} {right}" for left in names for right in names]
    rows = [
        *((row, pairs) for row in tables.binary[0].flatten(1)),
        *((row, list(grammar.vocabulary.terminals)) for row in tables.emissions[0]),
    ]
    symbols = []
    for name, (row, outcomes) in zip(names, rows, strict=True):
        best = row.exp().topk(min(LISTED, len(row)))
        likeliest = [outcomes[index] for index in best.indices.tolist()]
        expansions = list(zip(likeliest, best.values.tolist(), strict=True))
        found = yields[name]
        label = labels.mapping.get(name)
        symbols.append(
            Symbol(
                name=name,
                label=label,
                uses=found.total(),
                expansions=expansions,
                phrases=found.most_common(LISTED),
            )
        )
    return symbols
