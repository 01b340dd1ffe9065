"""`learn`: teaching the span scorer the user's brackets, and a labeller their labels and arcs."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from ..encoders.encoder import Encoder
from ..errors import ConfigError
from ..models.learned import Learned
from ..models.networks import (
    LABELLER_LAYERS,
    NO_PHRASE,
    SCORER_LAYERS,
    LabellerDesign,
    LabellerModel,
    ScorerDesign,
    ScorerModel,
)
from ..parsing.network import load_weights
from ..parsing.parser import Parser
from ..parsing.refined.labeller import Labeller
from ..parsing.refined.method import Refined
from ..parsing.refined.scorer import SpanScorer
from ..trees import GoldTree
from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.relations import ROOT, has_relations, without_subtype
from ..trees.tree import PHRASE_LABEL
from .examples import Example, encoded_examples, hold_out_runs
from .given import Given, after, labelled_by, with_phrases
from .labellers import labeller_settings, pull_back, started, with_labels_of
from .losses import Unseen, labeller_loss, scorer_loss
from .options import FitOptions
from .spans import parsed, span_settings, train_spans
from .store import working_folder

# Labels match when the shipped labeller has this share of the user's.
_MATCHING_SHARE = 0.97
# With this many trees, a new labeller needs no scorer to find brackets, and some can be spared.
MANY_TREES = 500
# Log-odds against dropping a span, after few trees of new labels. Chosen on the tuning files.
_FEW_TREES_PRIOR = -1.5
# How much of its earlier weights a taught labeller keeps. Chosen on ICON's dev trees.
_KEPT_SHARE = 0.5


def learner(parser: Parser) -> Refined:
    if Refined not in parser.candidates:
        raise ConfigError('Learning from trees needs the method "refined".')
    return cast(Refined, parser.build(Refined))


def learn(
    parser: Parser, earlier: Sequence[Given], new: Sequence[Given], options: FitOptions
) -> tuple[Learned, list[Given]]:
    """Go on from what has been taught, or else from what ships. Also return all trees so far."""
    method, taught = learner(parser), parser.learned.from_users_trees.get(LabellerModel)
    if method.scorer is not None:
        method.encoder.identity.check_architecture(method.scorer.design.encoder, "span scorer")
    start = taught or method.shipped_labeller
    if has_relations(new[0].gold.tree):
        new = with_phrases(replace(parser, candidates=[Refined], labels=bool(start)), new)
    elif taught and not new[0].has_labels:
        new = labelled_by(parser, new)
    given = after(earlier, new)
    course = _Course(
        encoder=method.encoder, given=given, scorer=method.scorer, labeller=start, options=options
    )
    return method.cued.learned.plus(*course.learn()), given


def _matches(labels: Iterable[str], known: Collection[str]) -> bool:
    counts = Counter(labels)
    return sum(counts[label] for label in known) >= _MATCHING_SHARE * counts.total()


@dataclass(frozen=True)
class _Course:
    """Some trees, and the scorer and labeller to start from, if there are any."""

    encoder: Encoder
    given: Sequence[Given]
    scorer: ScorerModel | None
    labeller: LabellerModel | None
    options: FitOptions

    def learn(self) -> Learned:
        design, options = self._design(), self.options
        of_scorer = self._scorer_layers if design is None or design.follows_scorer else ()
        layers = sorted({*of_scorer, *(design.layers if design else ())})
        with working_folder(options.checkpoints) as folder:
            gold = [given.gold for given in self.given]
            examples = encoded_examples(self.encoder, gold, layers, folder, options.progress)
            if design is None:
                return Learned(self._taught_scorer(examples).stored())
            scorer = self._taught_scorer(examples) if design.follows_scorer else None
            pairs = ((example, self.given[example.source.piece.index]) for example in examples)
            examples = [
                replace(example, filler=(PHRASE_LABEL,) if given.is_partial else NO_PHRASE)
                for example, given in pairs
                if given.has_labels
            ]
            if scorer is not None:
                examples = [_with_brackets(example, scorer) for example in examples]
            return Learned(
                scorer.stored() if scorer else None, self._taught_labeller(design, examples)
            )

    @property
    def _labelled(self) -> list[GoldTree]:
        return [given.gold for given in self.given if given.has_labels]

    @property
    def _is_partial(self) -> bool:
        return any(given.is_partial for given in self.given if given.has_labels)

    @property
    def _is_few(self) -> bool:
        return len(self._labelled) < MANY_TREES

    @property
    def _scorer_layers(self) -> Sequence[int]:
        if self.scorer:
            return self.scorer.design.layers
        return self.encoder.identity.layers_like(*SCORER_LAYERS)

    def _design(self) -> LabellerDesign | None:
        """Keep all that was taught, and the shipped labels and tags where the user's are alike."""
        if not (gold := self._labelled):
            return None
        identity, is_few, is_partial = self.encoder.identity, self._is_few, self._is_partial
        layers = identity.layers_like(*LABELLER_LAYERS)
        new = LabellerDesign(
            encoder=identity, layers=layers, chains=[], context_layers=0 if is_few else 2
        )
        start = self.labeller.design if self.labeller else new
        labels = (node.label for tree in gold for node in tree.tree.nodes)
        same_labels = _matches(labels, {label for chain in start.chains for label in chain})
        same_tags = _matches((tag for tree in gold for tag in tree.tree.tags), start.tags)
        keeps_labels, keeps_tags = same_labels or start.is_taught, same_tags or start.is_taught
        if start.is_taught:
            needs_scorer = start.follows_scorer
        else:  # A scorer that was taught holds an earlier lesson of bare brackets.
            needs_scorer = self.labeller is None or bool(
                self.scorer and self.scorer.design.is_taught
            )
        # Other treebanks draw the few labels of the multilingual labeller in their own ways.
        is_other_style = bool(start.tags) and set(start.tags) <= UNIVERSAL_TAGS and not same_tags
        keeps_style = same_labels and not (is_partial or start.follows_scorer or is_other_style)
        keeps_roles = start.is_taught or (same_labels and not is_other_style)
        arcs = [tree.tree.arcs for tree in gold if tree.tree.arcs]
        relations = [name for given in arcs if given.has_relations for name in given.relations]
        same_relations = _matches(map(without_subtype, relations), {ROOT, *start.relations})
        # Marks on head children say that the user's heads are not those of our arcs.
        has_marks = bool(arcs) and not relations
        keeps_arcs = (same_relations or start.is_taught) and not has_marks
        of_arcs = start.has_roles_of_arcs and keeps_roles if self.labeller else bool(relations)
        return replace(
            start,
            encoder=identity,
            chains=[*(start.chains if keeps_labels else ()), *[(PHRASE_LABEL,)] * is_partial],
            tags=start.tags if keeps_tags else (),
            word_tags=start.word_tags if keeps_tags else (),
            roles=start.roles if keeps_roles else (),
            # Trees of another style would leave its scores for heads stale.
            has_heads=start.has_heads and (keeps_style or start.is_taught) and not relations,
            relations=start.relations if keeps_arcs else (),
            has_roles_of_arcs=of_arcs and not has_marks,
            follows_scorer=is_partial or (is_few and needs_scorer),
            calibration=start.calibration if keeps_style else None,
            is_taught=True,
            made_from=self._made_from(start.made_from),
        )

    def _made_from(self, start: dict[str, object]) -> dict[str, object]:
        return {"start": start or None, "gold_trees": len(self.given), "seed": self.options.seed}

    def _taught_labeller(
        self, design: LabellerDesign, examples: Sequence[Example]
    ) -> LabellerModel:
        options, start = self.options, Labeller.of(self.labeller) if self.labeller else None
        labeller = started(with_labels_of(design, examples), start, options.seed)
        kept, held_out = (
            (examples, []) if self._is_few or self._is_partial else hold_out_runs(examples)
        )
        if self.labeller and design.relations:
            kept = _with_arcs_of(self.labeller, kept)
        is_new = start is None or design.calibration is None
        spared = Unseen.among(labeller.design, kept)
        if not (start and start.design.is_taught):  # The Penn Treebank marks no object.
            spared = Unseen(roles=spared.roles)
        train_spans(
            labeller,
            kept,
            partial(labeller_loss, spared=spared),
            labeller_settings(len(kept), is_new=is_new, seed=options.seed),
            held_out=held_out,
            checkpoints=options.checkpoints,
            progress=options.bar("Labels"),
        )
        if start and start.design.is_taught and self._is_few:
            pull_back(labeller, start, _KEPT_SHARE)
        if design.follows_scorer:
            labeller.prior[0] = _no_phrase_prior(sum(len(example.leaves) for example in examples))
        elif self._is_few and design.calibration is None:
            labeller.prior[0] = _FEW_TREES_PRIOR
        return labeller.stored()

    def _taught_scorer(self, examples: Sequence[Example]) -> SpanScorer:
        start, options = self.scorer, self.options
        made_from = self._made_from(start.design.made_from if start else {})
        design = ScorerDesign(self.encoder.identity, self._scorer_layers, made_from)
        scorer = SpanScorer.new(design, options.seed)
        if start is not None:
            load_weights(scorer, start.arrays)
        # 15 passes over 50 trees, and fewer over more.
        epochs = min(max(round(15 * math.sqrt(50 / len(examples))), 4), 20)
        settings, bar = span_settings(epochs, 8, 2e-3, options.seed), options.bar("Brackets")
        train_spans(
            scorer, examples, scorer_loss, settings, checkpoints=options.checkpoints, progress=bar
        )
        return scorer


def _with_arcs_of(start: LabellerModel, examples: Sequence[Example]) -> list[Example]:
    """Give trees with no arcs those of the labeller as it was, so that it does not forget them."""
    examples = list(examples)
    lacking = [at for at, e in enumerate(examples) if e.is_whole and not e.gold.tree.arcs]
    for at, tree in zip(lacking, parsed(start, [examples[at] for at in lacking]), strict=True):
        gold = examples[at].gold
        examples[at] = replace(
            examples[at], gold=replace(gold, tree=replace(gold.tree, arcs=tree.arcs))
        )
    return examples


def _with_brackets(example: Example, scorer: SpanScorer) -> Example:
    """Give it the scorer's best binary tree among those that hold the gold one."""
    gold = example.chains(example.sentence.word_positions)
    spans = scorer.decoder([example.source.with_layers(scorer.design.layers)], [gold]).chosen
    return replace(example, brackets=list(zip(spans.starts, spans.ends, strict=True)))


def _no_phrase_prior(words: int) -> float:
    """Return log-odds against dropping a span: after few trees, any new kind looks like no phrase.

    The threshold was chosen on the tuning files. It is 0.2 at about 50 trees, and near 0 at 10.
    """
    threshold = min(0.2 * (words / 850) ** 3, 0.35)
    return round(4 * math.log(threshold / (1 - threshold))) / 4  # Exact in 16 bits.
