"""Choose the weights in revision.py on the tuning files' trees, by ascent on expected F1."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from projects.data.corpora import open_corpora
from projects.data.ud import dependency_trees
from projects.recipes import en_roberta_base, xx_xlm_roberta_base
from projects.recipes.common.revision import ENGLISH_WEIGHTS, WORLD_WEIGHTS
from projects.recipes.common.scorers import probabilities
from projects.reports.tune_cues import FEWEST_WORDS, MOST_WORDS, Example, tuned
from projects.steps import new_app
from spacy_headsup.training.observations import Observation
from spacy_headsup.trees import GoldTree

app = new_app()


def examples(
    charted: Iterable[tuple[Observation, Mapping]], gold: Iterable[GoldTree], names: Iterable[str]
) -> list[Example]:
    trees = {truth.sentence: truth.tree for truth in gold}
    return [
        Example.of(charts, names, trees[seen.sentence])
        for seen, charts in charted
        if seen.sentence in trees and FEWEST_WORDS <= len(seen.sentence.words) <= MOST_WORDS
    ]


def print_weights(sets: Sequence[Sequence[Example]], names: Sequence[str]) -> None:
    weights = tuned(sets, np.array([2.0 * (name == "scorer") for name in names]))
    print(dict(zip(names, weights.round(1).tolist(), strict=True)))


@app.command()
def english(data: Path, store: Path, stages: Path) -> None:
    recipe = en_roberta_base.Recipe(data, store, stages)
    chances = probabilities(recipe.on_more_text(), recipe.every)

    def charted() -> Iterable[tuple[Observation, Mapping]]:
        for seen, chart in zip(recipe.every, chances, strict=True):
            yield (
                seen,
                recipe.cues.charts(seen.sentence, seen.attention(recipe.student.heads), chart),
            )

    sets = [
        examples(charted(), corpus.tuning(), ENGLISH_WEIGHTS) for corpus in open_corpora(data)[:2]
    ]
    print_weights(sets, list(ENGLISH_WEIGHTS))


@app.command()
def world(data: Path, store: Path) -> None:
    recipe, sets = xx_xlm_roberta_base.Recipe(data, store), []
    gold = dependency_trees(data / "ud", "dev")
    for corpus in open_corpora(data):
        if corpus.language in ("id", "ja"):
            gold[corpus.language] = gold.get(corpus.language, []) + corpus.tuning()
    for language, charts in recipe.charts_from_others(recipe.first_trees(), seed=1):
        charted = zip(recipe.seen[language], charts, strict=True)
        sets.append(examples(charted, gold.get(language, ()), WORLD_WEIGHTS))
    print_weights([found for found in sets if found], list(WORLD_WEIGHTS))


if __name__ == "__main__":
    app()
