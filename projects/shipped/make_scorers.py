"""Make the English span scorer that ships in the package. It sees raw text and nothing else.

Beside it go the scorers that projects/paper/ablation.py compares: earlier stages, other seeds,
and the recipe with a part left out. Delete their folder to start afresh.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import typer

from projects.shipped.raw_text import DESCRIPTION, RAW_ENGLISH, raw_sentences
from projects.shipped.revision import ENGLISH_WEIGHTS, English, revised_tree
from projects.shipped.scorers import Student, probabilities, stage
from projects.shipping import Origin, ship
from spacy_headsup.models.networks import ScorerModel
from spacy_headsup.training.observations import Observation
from spacy_headsup.training.options import EFFORTS
from spacy_headsup.training.self_training import SelfTraining
from spacy_headsup.trees import Sentence, Span, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

FIRST_SENTENCES, ALL_SENTENCES, SEEDS = 4000, 12_000, 3
# Scientific prose, half of the first 2,000 in the first rounds. Only a treebank's tokens are read.
SCIENCE_SENTENCES = 3000
THOROUGH = EFFORTS["thorough"]
TEXT = f"{DESCRIPTION}; the words of CRAFT train and MASC dev"
READS = RAW_ENGLISH, "en_craft/train.mrg", "en_masc/dev.mrg"
TEACHERS = "rankings/roberta-base.json", "en/cues.json"


def degraded(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return copies as transcripts and headlines have them: unpunctuated, or in one case."""
    bare = [Sentence.from_tokens(sentence.words) for sentence in sentences[:1600]]
    return [
        *bare[:800],
        *(replace(s, tokens=tuple(map(str.lower, s.tokens))) for s in bare[800:]),
        *(replace(s, tokens=tuple(map(str.upper, s.tokens))) for s in sentences[1600:1900]),
    ]


def one_way(seen: Observation) -> Observation:
    """Hide the mutual links, so that the cues have only the heads' trees."""
    return replace(seen, links=np.tril(seen.links))


def key(seen: Observation) -> tuple[str, ...]:
    return tuple(word.lower() for word in seen.sentence.words)


def english_text(data: Path) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """Return the sentences of the first rounds, those that join later, and degraded copies."""

    def words_of(file: str) -> list[Sentence]:
        trees = read_treebank(data / file).scorable(max_words=100)
        return sample_sentences((tree.sentence for tree in trees), SCIENCE_SENTENCES)

    sample = sample_sentences(raw_sentences(data / "raw_en"), ALL_SENTENCES)
    science = words_of("en_craft/train.mrg")
    early = sample_sentences(sample[:FIRST_SENTENCES] + science[:2000:2], ALL_SENTENCES)
    late = sample[FIRST_SENTENCES:] + science[1:2000:2] + science[2000:]
    return early, late + words_of("en_masc/dev.mrg"), degraded(sample)


class Recipe:
    def __init__(self, data: Path, store: Path, stages: Path) -> None:
        self.student, self.stage = Student("en", store), partial(stage, stages)
        self.first, late, self.copies = map(self.student.observe, english_text(data))
        self.every = self.first + late
        self.cues = English((seen.sentence for seen in self.every), self.student.english_counts)

    def self_training(self, seen: Sequence[Observation], attention: bool = True) -> SelfTraining:
        own, heads = self.student, self.student.heads if attention else ()
        return SelfTraining.on(seen, own.english_counts, heads, own.identity, progress=True)

    def on_more_text(self) -> ScorerModel:
        def fourth_round() -> ScorerModel:
            teacher = self.stage("round-3", lambda: self.self_training(self.first).run(THOROUGH, 0))
            rounds = self.self_training(self.every).rounds(THOROUGH[-1:], seed=1, teacher=teacher)
            return deque(rounds, maxlen=1)[0][0]

        return self.stage("more-text", fourth_round)

    def revised(self, scorer: ScorerModel, attention: bool = True) -> dict[tuple, Sequence[Span]]:
        trees = {}
        for seen, chances in zip(self.every, probabilities(scorer, self.every), strict=True):
            given = seen.attention(self.student.heads) if attention else None
            charts = self.cues.charts(seen.sentence, given, chances)
            trees[key(seen)] = revised_tree(charts, ENGLISH_WEIGHTS)
        return trees

    def after_revising(self, scorer: ScorerModel, seed: int, attention: bool = True) -> ScorerModel:
        trees = self.revised(scorer, attention)
        known = [(s, trees[key(s)]) for s in self.every + self.copies if key(s) in trees]
        scorer = self.student.trained(known, 2, seed)
        return scorer.redesigned(made_from=scorer.design.made_from | {"text": TEXT})


def main(data: Path, store: Path, output: Path, stages: Path) -> None:
    origin = Origin.of(__file__, output, data, READS, TEACHERS)
    recipe = Recipe(data, store, stages)
    once = recipe.stage("revised", lambda: recipe.after_revising(recipe.on_more_text(), SEEDS))
    for seed in range(SEEDS):
        scorer = recipe.stage(f"seed-{seed}", partial(recipe.after_revising, once, seed))
        if seed == 0:
            ship(scorer, output, origin)

    def plan(name: str, rounds: Sequence[int], seen: list, attention: bool = True) -> ScorerModel:
        return recipe.stage(name, lambda: recipe.self_training(seen, attention).run(rounds, 0))

    control = plan("no-attention", THOROUGH, recipe.first, attention=False)
    for name in ("no-attention-revised", "no-attention-revised-twice"):
        control = recipe.stage(name, partial(recipe.after_revising, control, 0, attention=False))
    plan("round-1", THOROUGH[:1], recipe.first)
    plan("no-grammars", [0] * len(THOROUGH), recipe.first)
    plan("no-leaks", THOROUGH, list(map(one_way, recipe.first)))


if __name__ == "__main__":
    typer.run(main)
