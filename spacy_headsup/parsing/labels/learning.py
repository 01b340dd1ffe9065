"""`learn`: teaching the span scorer the user's brackets, and a labeller their labels."""

import math
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...encoders.encoder import Encoder
from ...modelling.devices import seeded
from ...trees import GoldTree
from ...trees.tree import PHRASE_LABEL
from ..learned import Learned
from ..options import FitOptions
from ..refined import scorer as scorers
from ..refined.scorer import SpanScorer
from ..refined.tree_loss import scorer_settings, train_on_brackets
from .network import NO_PHRASE, Design, Labeller, default_layers
from .training import (
    Example,
    digest,
    encoded_examples,
    hold_out,
    labeller_settings,
    started,
    train_labeller,
    with_labels_of,
)

# The flattest treebank we know, IcePaHC, has more than this share of a binary tree's brackets.
_COMPLETE_SHARE = 0.4
# Labels match when the shipped labeller has this share of the user's.
_MATCHING_SHARE = 0.97
# With this many trees, a new labeller needs no scorer to find brackets, and some can be spared.
MANY_TREES = 500
# Log-odds against dropping a span, after few trees of new labels. Chosen on the tuning files.
_FEW_TREES_PRIOR = -1.5


def looks_partial(gold: Sequence[GoldTree]) -> bool:
    brackets = sum(len(tree.scored.inner_spans()) for tree in gold)
    return brackets < _COMPLETE_SHARE * sum(max(len(tree.scored) - 2, 0) for tree in gold)


def _matches(labels: Iterable[str], known: Collection[str]) -> bool:
    counts = Counter(labels)
    return sum(counts[label] for label in known) >= _MATCHING_SHARE * counts.total()


@dataclass(frozen=True)
class Lesson:
    """Some trees, and the scorer and labeller to start from, if there are any."""

    encoder: Encoder
    gold: Sequence[GoldTree]
    scorer: SpanScorer | None
    labeller: Labeller | None
    options: FitOptions

    def learn(self, partial: bool | None = None) -> Learned:
        """Brackets rule out the spans that cross them. Complete trees rule out all other spans."""
        partial = looks_partial(self.gold) if partial is None else partial
        design = self._design(partial)
        layers = sorted({*self._scorer_layers, *(design.layers if design else ())})
        with tempfile.TemporaryDirectory(prefix="headsup-") as temporary:
            folder = self.options.checkpoints or Path(temporary)
            examples = encoded_examples(
                self.encoder, self.gold, layers, folder, self.options.progress
            )
            if design is None:
                return Learned(self._taught_scorer(examples))
            scorer = self._taught_scorer(examples) if design.follows_scorer else None
            if scorer is not None:
                examples = [_with_brackets(own, scorer) for own in examples]
            return Learned(scorer, self._taught_labeller(design, examples, partial))

    @property
    def _scorer_layers(self) -> Sequence[int]:
        return self.scorer.layers if self.scorer else scorers.default_layers(self.encoder.identity)

    def _design(self, partial: bool) -> Design | None:
        """Keep the shipped labeller's labels and tags where the user's are the same."""
        labels = [node.label for tree in self.gold for node in tree.tree.nodes]
        if set(labels) == {PHRASE_LABEL}:
            return None
        identity, is_few = self.encoder.identity, len(self.gold) < MANY_TREES
        new = Design(identity, default_layers(identity), [], context_layers=0 if is_few else 2)
        start = self.labeller.design if self.labeller else new
        same_labels = _matches(labels, start.chains_with)
        same_tags = _matches((tag for tree in self.gold for tag in tree.tree.tags), start.tags)
        # Other treebanks draw the few labels of the multilingual labeller in their own ways.
        keeps_style = same_labels and not (partial or start.follows_scorer)
        chains = [*(start.chains if same_labels else ()), *[(PHRASE_LABEL,)] * partial]
        return replace(
            start,
            encoder=identity,
            chains=chains,
            tags=start.tags if same_tags else (),
            word_tags=start.word_tags if same_tags else (),
            follows_scorer=partial or (is_few and self.labeller is None),
            calibration=start.calibration if keeps_style else None,
            is_taught=True,
            made_from=self._made_from(start.made_from),
        )

    def _made_from(self, start: dict[str, object]) -> dict[str, object]:
        return {"start": start or None, "gold_trees": len(self.gold), "seed": self.options.seed}

    def _taught_labeller(
        self, design: Design, examples: Sequence[Example], partial: bool
    ) -> Labeller:
        options, is_many = self.options, len(self.gold) >= MANY_TREES
        labeller = started(with_labels_of(design, examples), self.labeller, options.seed)
        kept, held_out = hold_out(examples) if is_many and not partial else (examples, [])
        is_new = self.labeller is None or design.calibration is None
        train_labeller(
            labeller,
            kept,
            held_out,
            labeller_settings(len(kept), is_new=is_new, seed=options.seed),
            filler=(PHRASE_LABEL,) if partial else NO_PHRASE,
            checkpoints=options.checkpoints,
            progress=options.progress,
        )
        if design.follows_scorer:
            labeller.prior[0] = _no_phrase_prior(sum(len(own.leaves) for own in examples))
        elif not is_many and design.calibration is None:
            labeller.prior[0] = _FEW_TREES_PRIOR
        return labeller

    def _taught_scorer(self, examples: Sequence[Example]) -> SpanScorer:
        start, options = self.scorer, self.options
        made_from = self._made_from(start.made_from if start else {})
        with seeded(options.seed):
            scorer = SpanScorer(self.encoder.identity, self._scorer_layers, made_from)
        if start is not None:
            scorer.load_state_dict(start.state_dict())
        # 15 passes over 50 trees, and fewer over more.
        epochs = min(max(round(15 * math.sqrt(50 / len(examples))), 4), 20)
        settings = scorer_settings(epochs, 8, 2e-3, options.seed)
        brackets = [
            (own.stored, list(own.chains(own.stored.piece.sentence.word_positions)))
            for own in examples
        ]
        run = f"brackets-{digest(examples, made_from, settings)}"
        checkpoints = options.checkpoints and options.checkpoints / run
        train_on_brackets(scorer, brackets, settings, options.bar("Brackets"), checkpoints)
        return scorer


def _with_brackets(example: Example, scorer: SpanScorer) -> Example:
    """Give it the scorer's best binary tree among those that hold the gold one."""
    gold = example.chains(example.stored.piece.sentence.word_positions)
    [nodes] = scorer.decode([example.stored.read(scorer.layers)], [gold])
    return replace(example, brackets=[node.span for node in nodes])


def _no_phrase_prior(words: int) -> float:
    """Return log-odds against dropping a span: after few trees, any new kind looks like no phrase.

    The threshold was chosen on the tuning files. It is 0.2 at about 50 trees, and near 0 at 10.
    """
    threshold = min(0.2 * (words / 850) ** 3, 0.35)
    return round(4 * math.log(threshold / (1 - threshold))) / 4  # Exact in 16 bits.
