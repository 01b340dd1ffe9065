"""Training a labeller on trees. The shipped ones and those of `learn` all come from here."""

import copy
import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...encoders.encoder import Encoder
from ...encoders.pieces import Piece
from ...encoders.states import StoredPiece, store_states
from ...evaluation.labelled import LabelledScores, checked_nodes
from ...modelling.devices import default_device, quick_arithmetic, seeded
from ...modelling.plan import TrainingSettings, batches_by_length
from ...modelling.training import train
from ...trees import GoldTree, Node, Span, Tree, is_word
from ...trees.tree import WORD_TAG, span_within
from ..parser import Decoded, assemble_trees
from ..refined.tree_loss import scorer_settings
from .decoding import labelled_trees, log_odds
from .network import NO_PHRASE, Chain, Design, Labeller, all_spans, with_single_leaves

_UNKNOWN, _RUN, _RAREST_SPAN = -100, 25, 12
# A chain that is rarer than this, in spans, is learnt as its outermost label.
_RAREST_CHAIN = 2e-5
_SAFE_LEAD = 1.0


@dataclass(frozen=True)
class Example:
    """A piece of a gold tree's sentence."""

    stored: StoredPiece
    gold: GoldTree
    # The scorer's spans of words, for a labeller that will meet no others. None: all spans.
    brackets: Sequence[Span] | None = None
    # What a span of several leaves is learnt as, where the tree does not bracket it.
    filler: Chain = NO_PHRASE

    def _own(self, values: Sequence) -> Sequence:
        piece = self.stored.piece
        return values[piece.start : piece.start + len(piece.sentence)]

    @property
    def tokens(self) -> Sequence[str]:
        return self.stored.piece.sentence.tokens

    @property
    def is_whole(self) -> bool:
        return len(self.tokens) == len(self.gold.tree)

    @property
    def tags(self) -> Sequence[str]:
        return self._own(self.gold.tree.tags)

    @property
    def leaves(self) -> list[int]:
        """The words, and the marks that the treebank does not call punctuation."""
        if self.brackets is not None:
            return list(self.stored.piece.sentence.word_positions)
        pairs = enumerate(zip(self.tokens, self._own(self.gold.is_scored), strict=True))
        return [at for at, (token, is_scored) in pairs if is_scored or is_word(token)]

    def chains(self, leaves: Sequence[int]) -> dict[Span, Chain]:
        """Return the labels over each bracketed span of these leaves that the piece holds whole."""
        offset, words = self.stored.piece.start, self.gold.sentence.word_positions
        first, after = span_within(words, (offset, offset + len(self.tokens)))
        spans = ((node, span_within(words, node.span)) for node in self.gold.tree.nodes)
        held = (node for node, (start, end) in spans if first <= start and end <= after)
        return chains_over(held, [offset + leaf for leaf in leaves])


def chains_over(nodes: Iterable[Node], leaves: Sequence[int]) -> dict[Span, Chain]:
    """Return the labels over each span of the leaves, outermost first and each only once."""
    chains: dict[Span, Chain] = {}
    for node in nodes:
        span = span_within(leaves, node.span)
        if span[0] < span[1] and node.label not in chains.get(span, ()):
            chains[span] = (*chains.get(span, ()), node.label)
    return chains


def encoded_examples(
    encoder: Encoder, gold: Sequence[GoldTree], layers: Sequence[int], folder: Path, progress: bool
) -> list[Example]:
    """Keep the encoder's states in the folder. What is there already is not made again."""
    sentences, bar = [tree.sentence for tree in gold], "Encoding" if progress else ""
    with nullcontext() if encoder.int8 else quick_arithmetic(encoder.model.device):
        stored = store_states(encoder, sentences, layers, folder / "states", bar)
    return [Example(own, gold[own.piece.index]) for own in stored]


def is_held_out(index: int, every: int) -> bool:
    """Runs of sentences are held out, as one alone is like its neighbours."""
    return index // _RUN % every == every // 2


def hold_out(examples: Sequence[Example], every: int = 20) -> tuple[list[Example], list[Example]]:
    parts: tuple[list[Example], list[Example]] = [], []
    for own in examples:
        parts[is_held_out(own.stored.piece.index, every)].append(own)
    return parts


def labeller_settings(
    examples: int, *, is_new: bool, seed: int, epochs: int | None = None
) -> TrainingSettings:
    """Fewer examples get more passes, and smaller batches."""
    epochs = epochs or min(max(round(200 / math.sqrt(examples)), 5), 40)
    batch_size = 8 if examples < 1000 else 32
    return scorer_settings(epochs, batch_size, 2e-3 if is_new else 5e-4, seed)


def common_chains(counts: Counter[Chain]) -> set[Chain]:
    rarest = _RAREST_CHAIN * counts.total()
    return {chain if count > rarest else chain[:1] for chain, count in counts.items()}


def with_labels_of(design: Design, examples: Sequence[Example]) -> Design:
    """Add the examples' chains and tags to those that the design has."""
    counts = Counter(chain for own in examples for chain in own.chains(own.leaves).values())
    tags = {tag for own in examples for tag in own.tags} - {WORD_TAG}
    leaves = Counter(own.tags[at] for own in examples for at in own.leaves)
    every = Counter(tag for own in examples for tag in own.tags)
    return replace(
        design,
        chains=sorted({NO_PHRASE, *design.chains, *common_chains(counts)}),
        tags=sorted({*design.tags, *tags}),
        word_tags=sorted({*design.word_tags, *(t for t in tags if 2 * leaves[t] > every[t])}),
    )


def started(design: Design, start: Labeller | None, seed: int) -> Labeller:
    """Return a new labeller with the weights of `start`, as far as their labels are the same."""
    with seeded(seed):
        labeller = Labeller(design)
    if start is not None:
        _copy_known(start, labeller)
    return labeller


def _copy_known(start: Labeller, labeller: Labeller) -> None:
    weights, old = labeller.state_dict(), start.state_dict()
    rows = {
        "output": (labeller.design.chains, start.design.chains),
        "tagger": (labeller.design.tags, start.design.tags),
    }
    for name in weights.keys() & old.keys() - {"prior"}:
        if (layer := name.partition(".")[0]) not in rows:
            weights[name].copy_(old[name])
            continue
        labels, known = rows[layer]
        for row, label in ((r, label) for r, label in enumerate(labels) if label in known):
            weights[name][row] = old[name][known.index(label)]


def train_labeller(
    labeller: Labeller,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    settings: TrainingSettings,
    *,
    spares_unseen: bool = False,
    checkpoints: Path | None = None,
    progress: bool = False,
) -> None:
    """Train in place. `held_out` chooses the epoch and calibrates the confidence.

    With `spares_unseen`, it is not taught that a label or tag which these examples lack is rare.
    """
    design, device = labeller.design, default_device()
    chain_index = {chain: number for number, chain in enumerate(design.chains)}
    tag_index = {tag: number for number, tag in enumerate(design.tags)}

    spared_chains, spared_tags = (
        _unseen(design, examples, device) if spares_unseen else (None, None)
    )

    def targets(example: Example, leaves: Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
        """Return a sample of the spans, their chains, and weights that undo the sampling."""
        chart = np.full((len(leaves) + 1, len(leaves) + 1), chain_index[example.filler])
        np.fill_diagonal(chart[:, 1:], chain_index[NO_PHRASE])
        crossed = np.zeros(chart.shape, np.float32)
        for (start, end), chain in example.chains(leaves).items():
            chart[start, end] = chain_index.get(chain) or chain_index[chain[:1]]
            crossed[:start, start + 1 : end] += 1
            crossed[start + 1 : end, end + 1 :] += 1
        if example.brackets is not None:
            spans = with_single_leaves(example.brackets, len(leaves))
            return spans, torch.from_numpy(chart)[*spans], torch.ones(spans.shape[1])
        # Most spans cross many brackets. Those are easy, so few of them are read.
        spans = all_spans(len(leaves))
        weights = torch.from_numpy(crossed)[*spans].clamp(1, _RAREST_SPAN)
        is_read = torch.rand(len(weights)) * weights < 1
        return spans[:, is_read], torch.from_numpy(chart)[*spans][is_read], weights[is_read]

    def batch_loss(batch: list[Example]) -> Tensor:
        leaves = [own.leaves for own in batch]
        spans, chains, weights = zip(*map(targets, batch, leaves), strict=True)
        offsets = accumulate((len(own.tokens) for own in batch), initial=0)
        indices = [torch.tensor(own) + at for own, at in zip(leaves, offsets, strict=False)]
        with quick_arithmetic(device):
            vectors = labeller([own.stored.read(design.layers).states for own in batch])
            scores = labeller.span_scores(vectors, indices, spans)
        right = torch.cat(chains).to(device)
        scores = _sparing(scores, right, spared_chains)
        losses = functional.cross_entropy(scores, right, reduction="none")
        loss = losses @ torch.cat(weights).to(device)
        if labeller.tagger is not None:
            tags = [tag_index.get(tag, _UNKNOWN) for own in batch for tag in own.tags]
            guesses, truth = labeller.tagger(vectors), torch.tensor(tags, device=device)
            guesses = _sparing(guesses, truth, spared_tags)
            loss = loss + functional.cross_entropy(guesses, truth, reduction="sum")
        return loss / len(vectors)

    whole = [own for own in held_out if own.is_whole]
    gold = [own.gold for own in whole]
    identity = digest(examples, design, settings, max(own.filler for own in examples))
    train(
        labeller.to(device),
        examples,
        [len(own.tokens) for own in examples],
        batch_loss,
        settings,
        dev_measure=(lambda: 100 - LabelledScores.of(parsed(labeller, whole), gold).f1)
        if whole
        else None,
        checkpoint_dir=checkpoints and checkpoints / f"labels-{identity}",
        description="Labels",
        verbose=progress,
    )
    # It is saved in 16 bits, and must parse the same before and after.
    labeller.cpu().load_state_dict(labeller.half_weights())
    if whole:
        calibrate(labeller, whole)


def _unseen(
    design: Design, examples: Iterable[Example], device: torch.device
) -> tuple[Tensor, Tensor]:
    """Mark the chains and the tags that no example has."""
    chains, tags = {NO_PHRASE}, set[str]()
    for own in examples:
        chains |= {own.filler, *own.chains(own.leaves).values()}
        tags |= set(own.tags)
    return (
        torch.tensor([own not in chains for own in design.chains], device=device),
        torch.tensor([own not in tags for own in design.tags], device=device),
    )


def _sparing(scores: Tensor, right: Tensor, spared: Tensor | None) -> Tensor:
    """Take the spared classes out of the loss, wherever the right one is ahead of them."""
    if spared is None:
        return scores
    behind = scores < scores.gather(1, right.clamp(min=0)[:, None]) - _SAFE_LEAD
    return scores.masked_fill(spared & behind, -math.inf)


def pull_back(labeller: Labeller, start: Labeller, share: float) -> None:
    """Move its weights a share of the way to those of `start`. New labels keep their own."""
    earlier = copy.deepcopy(labeller)
    _copy_known(start, earlier)
    weights, old = labeller.state_dict(), earlier.state_dict()
    labeller.load_state_dict({n: own.lerp(old[n], share).half() for n, own in weights.items()})


def calibrate(labeller: Labeller, held_out: Sequence[Example]) -> None:
    whole = [own for own in held_out if own.is_whole]
    labeller.design = replace(labeller.design, calibration=(1.0, 0.0))
    line = calibration_of(parsed(labeller, whole), [own.gold for own in whole])
    labeller.design = replace(labeller.design, calibration=line)


def calibration_of(trees: Iterable[Tree], gold: Iterable[GoldTree]) -> tuple[float, float]:
    nodes = [own for pair in zip(trees, gold, strict=True) for own in checked_nodes(*pair)]
    return fit_calibration([node.confidence for node, _ in nodes], [right for _, right in nodes])


def digest(examples: Iterable[Example], *settings: object) -> str:
    """Name a run by its data and settings, so that no other run resumes its checkpoint."""
    found = hashlib.sha256(repr(settings).encode())
    for own in examples:
        found.update(repr((own.stored.shard.name, own.stored.offset, own.gold.tree)).encode())
    return found.hexdigest()[:16]


def parsed(labeller: Labeller, examples: Sequence[Example]) -> list[Tree]:
    """Parse each example's piece as a sentence, choosing among all spans."""
    sentences = [own.stored.piece.sentence for own in examples]
    decoded: list[Decoded] = []
    for batch in batches_by_length(list(map(len, sentences)), 32):
        encoded = [examples[at].stored.read(labeller.design.layers) for at in batch]
        pieces = (Piece(at, 0, sentences[at]) for at in batch)
        decoded += zip(pieces, labelled_trees(labeller, encoded, [()] * len(batch)), strict=True)
    return assemble_trees(sentences, decoded)


def fit_calibration(stated: Sequence[float], is_right: Sequence[bool]) -> tuple[float, float]:
    """Platt's scaling: a logistic regression from the nodes' log-odds to their being right."""
    odds, right = torch.from_numpy(log_odds(np.array(stated))), torch.tensor(is_right).double()
    plain = torch.tensor([1.0, 0.0]).double()
    line = plain.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        error = functional.binary_cross_entropy_with_logits(line[0] * odds + line[1], right)
        # The pull keeps the line finite when every node is right.
        (total := error + (line - plain).square().sum() / len(odds)).backward()
        return total

    optimizer.step(loss)
    slope, intercept = line.tolist()
    return round(slope, 4), round(intercept, 4)
