"""The loss of a batch: the words' probability, under a fading guide, and the match with images."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..charts.inside import log_likelihood
from ..charts.lexicalised import Trees
from ..training.generative.examples import Example
from ..training.loop import Progress
from ..trees import Sentence, Tree
from .grammar import Grammar, span_bonuses
from .grounding import matching_loss
from .guide import CueGuide, spans_of
from .settings import Recipe

# Chosen on CRAFT train.
_FIRST_GUIDE_WEIGHT = 8.0
_MOST_GUIDED_SHARE = 0.5
_MATCHING_WEIGHT = 1.0
# Left to itself, a lexicalised PCFG drifts to function words as heads. So a part of its guide
# stays. Chosen on EWT dev.
_LASTING_GUIDE_WEIGHT, _FIRST_HEAD_WEIGHT, _FUNCTION_HEAD_COST = 2.0, 2.0, 3.0


@dataclass(frozen=True)
class Lesson:
    """An example, its sentence with the punctuation, and perhaps a parser's tree and an image."""

    example: Example
    sentence: Sentence
    parsed: Tree | None = None
    image: Float[Tensor, " features"] | None = None


@dataclass(frozen=True)
class Objective:
    grammar: Grammar
    recipe: Recipe
    # None for a random start.
    cues: CueGuide | None
    progress: Progress = field(default_factory=Progress)

    @property
    def guided_updates(self) -> float:
        return min(self.recipe.guided_updates, _MOST_GUIDED_SHARE * self.progress.steps)

    def __call__(self, batch: Sequence[Lesson]) -> Tensor:
        examples, guided = [lesson.example for lesson in batch], list(map(self._guided, batch))
        if self.grammar.architecture.kind != "grounded":
            return -self.grammar.log_probability(examples, guided=guided).mean()
        bound, marginals = self._bound_and_marginals(examples, guided)
        words, matcher = self.grammar.encode(examples)[0], self.grammar.matcher
        images = torch.stack([lesson.image for lesson in batch if lesson.image is not None])
        images = images.to(words.device)
        are_rivals = (words[:, None] != words).any(-1) & (images[:, None] != images).any(-1)
        loss = matching_loss(matcher.spans(words), marginals, matcher.images(images), are_rivals)
        return (_MATCHING_WEIGHT * loss - bound).mean()

    def _guided(self, lesson: Lesson) -> Trees:
        length, shape = len(lesson.example), lesson.example.shape
        left, is_headed = (
            max(1 - self.progress.step / self.guided_updates, 0),
            self.grammar.is_lexicalised,
        )
        weight = max(_FIRST_GUIDE_WEIGHT * left, _LASTING_GUIDE_WEIGHT * is_headed)
        if self.cues is None or weight == 0:
            return Trees(length, shape)
        sentence, spans = lesson.sentence, None
        if shape is None:
            parsed = lesson.parsed
            spans = weight * (spans_of(parsed) if parsed else self.cues.spans(sentence))
        if not is_headed:
            return Trees(length, shape, spans)
        costs = np.where(self.cues.content_words(sentence), 0, -_FUNCTION_HEAD_COST)
        heads = self.cues.heads(sentence) if left else None
        return Trees(
            length=length,
            shape=shape,
            span_bonus=spans,
            preferred_heads=heads,
            head_bonus=_FIRST_HEAD_WEIGHT * left,
            word_bonus=costs,
        )

    def _bound_and_marginals(
        self, examples: Sequence[Example], guided: Sequence[Trees]
    ) -> tuple[Float[Tensor, " batch"], Float[Tensor, "batch starts ends"]]:
        """The marginals keep their gradient, through which an image can change the rules."""
        words, lengths = self.grammar.encode(examples)
        positions = words.shape[1] + 1
        chart = torch.zeros(len(words), positions, positions, device=words.device)
        if examples[0].shape is not None:
            for row, example in enumerate(examples):
                starts, _, ends = zip(*example.shape or (), strict=True)
                chart[row, starts, ends] = 1
            return self.grammar.log_probability(examples), chart
        scores, penalty = self.grammar.sampled_rules(words, lengths)
        if (bonuses := span_bonuses(guided)) is not None:
            chart = bonuses.to(chart)
        probe = chart.requires_grad_().unsqueeze(-1)
        total = log_likelihood(scores, lengths, span_scores=probe, compiled=False)
        (marginals,) = torch.autograd.grad(total.sum(), chart, create_graph=True)
        return total - penalty, marginals
