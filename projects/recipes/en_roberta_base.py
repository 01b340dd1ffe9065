"""Make the English span scorer that ships in the package. It sees raw text and nothing else.

Beside it go the scorers that projects/reports/ablation.py compares: earlier stages,
and the recipe with a part left out. Delete their folder to start afresh.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from projects.data.english.scorer_text import ENGLISH_FILES, TEXT, english_text
from projects.recipes.common.english_revision import FIRST_WEIGHTS, LAST_WEIGHTS, English
from projects.recipes.common.revision import revised_tree
from projects.recipes.common.scorers import Student, key, probabilities, stage
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.models.networks import ScorerModel
from spacy_headsup.training.observations import Observation
from spacy_headsup.training.options import EFFORTS
from spacy_headsup.training.self_training import SelfTraining

THOROUGH = EFFORTS["thorough"]
TEACHERS = "rankings/roberta-base.json", "en/cues.json"


class Revision(NamedTuple):
    name: str
    weights: Mapping[str, float]
    epochs: int
    seed: int


REVISIONS = (
    Revision("revised", FIRST_WEIGHTS, epochs=2, seed=1),
    Revision("revised-twice", FIRST_WEIGHTS, epochs=2, seed=0),
    Revision("revised-thrice", LAST_WEIGHTS, epochs=3, seed=2),
)


def one_way(seen: Observation) -> Observation:
    """Hide the mutual links, so that the cues have only the heads' trees."""
    return replace(seen, links=np.tril(seen.links))


class Recipe:
    def __init__(self, data: Path, store: Path, stages: Path) -> None:
        self.student, self.stage = Student("en", store), partial(stage, stages)
        self.first, late, self.copies = map(self.student.observe, english_text(data))
        self.every = self.first + late
        self.cues = English((seen.sentence for seen in self.every), self.student.english_counts)

    def self_training(self, seen: Sequence[Observation], attention: bool = True) -> SelfTraining:
        student, heads = self.student, self.student.heads if attention else ()
        return SelfTraining.on(seen, student.english_counts, heads, student.identity, progress=True)

    def on_more_text(self) -> ScorerModel:
        def fourth_round() -> ScorerModel:
            teacher = self.stage("round-3", lambda: self.self_training(self.first).run(THOROUGH, 0))
            rounds = self.self_training(self.every).rounds(THOROUGH[-1:], seed=1, teacher=teacher)
            return deque(rounds, maxlen=1)[0][0]

        return self.stage("more-text", fourth_round)

    def revised(self, scorer: ScorerModel, revision: Revision, attention: bool) -> ScorerModel:
        trees = {}
        for seen, chances in zip(self.every, probabilities(scorer, self.every), strict=True):
            given = seen.attention(self.student.heads) if attention else None
            charts = self.cues.charts(seen.sentence, given, chances)
            trees[key(seen)] = revised_tree(charts, revision.weights)
        known = [(s, trees[key(s)]) for s in self.every + self.copies if key(s) in trees]
        scorer = self.student.trained(known, revision.epochs, revision.seed)
        return scorer.redesigned(made_from=scorer.design.made_from | {"text": TEXT})

    def after(
        self, revisions: Sequence[Revision], scorer: ScorerModel, attention: bool = True
    ) -> ScorerModel:
        for revision in revisions:
            name = revision.name if attention else f"no-attention-{revision.name}"
            scorer = self.stage(name, partial(self.revised, scorer, revision, attention))
        return scorer


def main(data: Path, store: Path, output: Path, stages: Path) -> None:
    origin = Origin.of(__file__, output, data, ENGLISH_FILES, TEACHERS)
    recipe = Recipe(data, store, stages)
    ship(recipe.after(REVISIONS, recipe.on_more_text()), output, origin)

    def plan(name: str, rounds: Sequence[int], seen: list, attention: bool = True) -> ScorerModel:
        return recipe.stage(name, lambda: recipe.self_training(seen, attention).run(rounds, 0))

    control = plan("no-attention", THOROUGH, recipe.first, attention=False)
    recipe.after(REVISIONS, control, attention=False)
    plan("round-1", THOROUGH[:1], recipe.first)
    plan("no-grammars", [0] * len(THOROUGH), recipe.first)
    plan("no-leaks", THOROUGH, list(map(one_way, recipe.first)))


if __name__ == "__main__":
    run_script(main)
