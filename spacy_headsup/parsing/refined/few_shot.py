"""Improving the span scorer with a few gold trees, and learning their labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ...encoders.identity import EncoderIdentity
from ...encoders.observations import Observation
from ...encoders.pieces import Encoded
from ...modelling.devices import seeded
from ...modelling.training import train
from ...trees import GoldTree, Span
from ...trees.tree import PHRASE_LABEL, span_within
from ..decoding import best_nodes
from .scorer import NO_PHRASE, Features, SpanScorer
from .tree_loss import scorer_settings, train_on_brackets

_BATCH_SIZE = 8
# The flattest treebank we know, IcePaHC, has more than this share of a binary tree's brackets.
_COMPLETE_SHARE = 0.4


@dataclass(frozen=True)
class _Example:
    features: Features
    # The labels over each bracketed span of words, outermost first.
    chains: dict[Span, tuple[str, ...]]


def looks_partial(gold: Sequence[GoldTree]) -> bool:
    brackets = sum(len(tree.scored.inner_spans()) for tree in gold)
    return brackets < _COMPLETE_SHARE * sum(max(len(tree.scored) - 2, 0) for tree in gold)


def learn_from_trees(
    pieces: Sequence[Encoded | Observation],
    gold: Sequence[GoldTree],
    encoder: EncoderIdentity,
    start: SpanScorer | None,
    *,
    partial: bool | None = None,
    seed: int = 0,
    progress: bool = False,
) -> SpanScorer:
    """Return a new scorer. Brackets rule out the spans that cross them, and no others.

    Complete labelled trees also teach which spans are no phrase, so the parses get as flat as they.
    """
    partial = looks_partial(gold) if partial is None else partial
    examples = [_example(item, gold[item.piece.index]) for item in pieces]
    chains = {chain for example in examples for chain in example.chains.values()}
    is_labelled = any(set(chain) != {PHRASE_LABEL} for chain in chains)
    labels = sorted({*chains, NO_PHRASE, (PHRASE_LABEL,)}) if is_labelled else []
    made_from = {"start": start and start.made_from, "gold_trees": len(gold), "seed": seed}
    with seeded(seed):
        scorer = SpanScorer(encoder, start.layers if start else None, labels, made_from)
    if start is not None:
        weights = {k: v for k, v in start.state_dict().items() if not k.startswith("labeller")}
        scorer.load_state_dict(weights, strict=False)

    # 15 passes over 50 trees, and fewer over more.
    epochs = min(max(round(15 * math.sqrt(50 / len(examples))), 4), 20)
    brackets = [(example.features, list(example.chains)) for example in examples]
    settings = scorer_settings(epochs, _BATCH_SIZE, 2e-3, seed)
    train_on_brackets(scorer, brackets, settings, "Brackets" if progress else "")
    if is_labelled:
        _train_labeller(scorer, examples, partial, 2 * epochs, seed, progress)
    return scorer


def _example(item: Encoded | Observation, gold: GoldTree) -> _Example:
    piece = item.piece
    every_word = gold.sentence.word_positions
    first, after = span_within(every_word, (piece.start, piece.start + len(piece.sentence)))
    chains: dict[Span, tuple[str, ...]] = {}
    for node in gold.tree.nodes:
        start, end = span_within(every_word, node.span)
        if first <= start < end <= after:
            span = start - first, end - first
            chains[span] = tuple(dict.fromkeys((*chains.get(span, ()), node.label)))
    return _Example(Features.of(item), chains)


def _train_labeller(
    scorer: SpanScorer,
    examples: Sequence[_Example],
    partial: bool,
    epochs: int,
    seed: int,
    progress: bool,
) -> None:
    labeller = scorer.labeller
    assert labeller is not None
    index = {chain: number for number, chain in enumerate(scorer.labels)}
    targets = []
    for example in examples:
        # The spans that the labeller will meet: a binary tree that holds the gold one, and words.
        binary = [node.span for node in best_nodes(scorer.chart(example.features), example.chains)]
        words_alone = ((word, word + 1) for word in range(len(example.features)))
        wanted = dict.fromkeys(words_alone, NO_PHRASE)
        wanted |= dict.fromkeys(binary, (PHRASE_LABEL,) if partial else NO_PHRASE) | example.chains
        with torch.no_grad():
            words = scorer.words([example.features])
        numbers = torch.tensor([index[chain] for chain in wanted.values()], device=words.device)
        targets.append((words, list(wanted), numbers))

    def batch_loss(batch: list[tuple[Tensor, list[Span], Tensor]]) -> Tensor:
        scores = [labeller(functional.dropout(words, 0.3), spans) for words, spans, _ in batch]
        return functional.cross_entropy(torch.cat(scores), torch.cat([n for *_, n in batch]))

    lengths = [len(words) for words, *_ in targets]
    settings = scorer_settings(epochs, _BATCH_SIZE, 3e-3, seed)
    train(labeller, targets, lengths, batch_loss, settings, description="Labels", verbose=progress)
    labeller.prior[index[NO_PHRASE]] = _no_phrase_prior(sum(lengths))


def _no_phrase_prior(words: int) -> float:
    """Return log-odds against dropping a span: after few trees, any new kind looks like no phrase.

    The threshold was chosen on the tuning files. It is 0.2 at about 50 trees, and near 0 at 10.
    """
    threshold = min(0.2 * (words / 850) ** 3, 0.35)
    return math.log(threshold / (1 - threshold))
