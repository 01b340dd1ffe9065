"""A PCFG with its vocabulary: the likelihood of sentences, and its form on disk."""

import math
from collections.abc import Iterator, Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..charts.inside import RuleScores, log_likelihood
from ..charts.inside_shapes import shape_log_likelihood
from ..charts.lexicalised import Trees, inside_outside
from ..encoders.devices import default_device
from ..io.formats import Format
from ..models.networks import GrammarWeights
from ..training.generative.examples import Example
from ..training.generative.model import Model, Perplexity
from ..training.generative.recipe import MAX_WORDS
from ..training.generative.rules import NeuralRules, RuleNetwork, RuleTables, ScalarRules
from ..training.generative.vocabulary import Vocabulary
from ..trees import Sentence
from .compound import (
    CompoundRules,
    FullCompoundRules,
    LexicalCompoundRules,
    SymbolCompoundRules,
    drawn_z,
)
from .errors import GrammarError
from .grounding import SpanMatcher
from .lexicalised import CompoundLexicalisedRules, LexicalisedRules
from .settings import MIN_WORDS, Architecture

_MAX_BATCH = 32


class Grammar(Model):
    """A scalar, neural, compound, lexicalised or grounded PCFG."""

    STORED, RECORD_FORMAT = GrammarWeights, Format("headsup-grammar-training", 2)
    COMMAND, ARCHITECTURE = "headsup grammar train", Architecture
    architecture: Architecture
    network: RuleNetwork

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__(architecture, vocabulary)
        self.network = _build_network(architecture, len(vocabulary)).to(default_device()).eval()

    @property
    def symbols(self) -> list[str]:
        """The names of the nonterminals, then of the preterminals."""
        return [
            *(f"NT-{number}" for number in range(self.architecture.nonterminals)),
            *(f"T-{number}" for number in range(self.architecture.preterminals)),
        ]

    @property
    def is_lexicalised(self) -> bool:
        return isinstance(self.network, LexicalisedRules)

    @property
    def matcher(self) -> SpanMatcher:
        if not isinstance(self.network, CompoundRules) or self.network.matcher is None:
            kind = self.architecture.kind
            raise GrammarError(f"A {kind} PCFG has seen no images. Train one with --kind grounded.")
        return self.network.matcher

    def encode(
        self, examples: Sequence[Example]
    ) -> tuple[Int[Tensor, "batch words"], Int[Tensor, " batch"]]:
        """Return the padded terminals and the lengths, on the network's device."""
        device = next(self.network.parameters()).device
        rows = [torch.tensor(self.vocabulary.encode(example.words)) for example in examples]
        lengths = torch.tensor([len(row) for row in rows], device=device)
        return pad_sequence(rows, batch_first=True).to(device), lengths

    def log_probability(
        self,
        examples: Sequence[Example],
        generator: torch.Generator | None = None,
        guided: Sequence[Trees] | None = None,
    ) -> Float[Tensor, " batch"]:
        """Return log p(words), or log p(words, shape) where all examples have shapes.

        With a z, this is the collapsed variational bound, from one sample. `guided` adds bonuses.
        """
        words, lengths = self.encode(examples)
        trees = guided or [Trees(len(example), example.shape) for example in examples]
        if isinstance(self.network, LexicalisedRules):
            if not isinstance(self.network, CompoundLexicalisedRules):
                return inside_outside(self.network.scores(self.network.shared(), words), trees)[0]
            z, divergence = drawn_z(*self.network.posterior(words, lengths), generator)
            return inside_outside(self.network.scores_given(z, words), trees)[0] - divergence
        scores, penalty = self.sampled_rules(words, lengths, generator)
        shapes = [example.shape for example in examples if example.shape is not None]
        if len(shapes) == len(examples):
            return shape_log_likelihood(scores, shapes) - penalty
        bonuses = span_bonuses(trees)
        span_scores = None if bonuses is None else bonuses.to(scores.root).unsqueeze(-1)
        return log_likelihood(scores, lengths, span_scores=span_scores) - penalty

    def sampled_rules(
        self,
        words: Int[Tensor, "batch words"],
        lengths: Int[Tensor, " batch"],
        generator: torch.Generator | None = None,
    ) -> tuple[RuleScores, Float[Tensor, " batch"] | float]:
        """Return the sentences' rules, with z drawn from its posterior, and that one's KL term."""
        if not isinstance(self.network, CompoundRules):
            return self.network.tables().for_sentences(words), 0.0
        z, divergence = drawn_z(*self.network.posterior(words, lengths), generator)
        return self.network.scores_given(z, words), divergence

    def scored_batches(
        self, examples: Sequence[Example], *, max_batch: int = _MAX_BATCH
    ) -> Iterator[tuple[list[int], RuleScores, Int[Tensor, " batch"]]]:
        """Yield batches to parse: indices, rules and lengths. A compound PCFG takes the mean z."""
        shared: RuleTables | None = None
        for batch in chart_batches(examples, max_batch):
            words, lengths = self.encode([examples[index] for index in batch])
            with torch.no_grad():
                if isinstance(self.network, CompoundRules):
                    mean, _ = self.network.posterior(words, lengths)
                    scores = self.network.scores_given(mean, words)
                else:
                    shared = shared or self.network.tables()
                    scores = shared.for_sentences(words)
            yield batch, scores, lengths

    @torch.no_grad()
    def perplexity(self, sentences: Sequence[Sentence]) -> Perplexity:
        """Return the perplexity over all trees; for a compound PCFG, its variational bound."""
        limit = self.architecture.max_words
        examples = [e for e in map(Example.of, sentences) if MIN_WORDS <= len(e) <= limit]
        if not examples:
            raise GrammarError(f"Perplexity needs a sentence of {MIN_WORDS} to {limit} words.")
        generator = torch.Generator().manual_seed(0)
        total = sum(
            self.log_probability([examples[index] for index in batch], generator).sum().item()
            for batch in chart_batches(examples)
        )
        tokens = sum(len(example) + 1 for example in examples)
        return Perplexity(math.exp(-total / tokens), tokens, len(sentences) - len(examples))


def span_bonuses(sentences: Sequence[Trees]) -> Float[Tensor, "batch starts ends"] | None:
    if all(trees.span_bonus is None for trees in sentences):
        return None
    positions = max(trees.length for trees in sentences) + 1
    bonuses = torch.zeros(len(sentences), positions, positions)
    for row, trees in enumerate(sentences):
        if trees.span_bonus is not None:
            edges = trees.length + 1
            bonuses[row, :edges, :edges] = torch.from_numpy(trees.span_bonus)
    return bonuses


def chart_batches(examples: Sequence[Example], max_batch: int = _MAX_BATCH) -> list[list[int]]:
    """Group indices by length. Long sentences get small batches, to bound the chart's memory."""
    batches: list[list[int]] = []
    for index in sorted(range(len(examples)), key=lambda index: len(examples[index])):
        room = min(max_batch, (MAX_WORDS / 2) ** 3 // len(examples[index]) ** 3)
        if batches and len(batches[-1]) < room:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def _build_network(architecture: Architecture, terminals: int) -> RuleNetwork:
    if architecture.kind == "scalar":
        return ScalarRules(architecture, terminals)
    if architecture.kind == "neural":
        return NeuralRules(architecture, terminals)
    if architecture.kind == "lexicalised":
        rules = CompoundLexicalisedRules if architecture.has_z else LexicalisedRules
        return rules(architecture, terminals)
    if architecture.z_rules == "all":
        return FullCompoundRules(architecture, terminals)
    if architecture.z_rules == "symbols":
        return SymbolCompoundRules(architecture, terminals)
    return LexicalCompoundRules(architecture, terminals)
