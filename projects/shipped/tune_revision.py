"""Choose the weights in revision.py on the tuning files' trees, by ascent on expected F1."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import typer

from projects.paper.corpora import open_corpora
from projects.paper.tune_cues import FEWEST_WORDS, MOST_WORDS, Example, tuned
from projects.paper.ud import dependency_trees
from projects.shipped import make_scorers, make_world_scorer
from projects.shipped.revision import ENGLISH_WEIGHTS, WORLD_WEIGHTS
from projects.shipped.scorers import probabilities
from spacy_headsup.training.observations import Observation
from spacy_headsup.trees import GoldTree

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def examples(
    charted: Iterable[tuple[Observation, Mapping]], gold: Iterable[GoldTree], names: Iterable[str]
) -> list[Example]:
    trees = {own.sentence: own.tree for own in gold}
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
    recipe = make_scorers.Recipe(data, store, stages)
    chances = probabilities(recipe.on_more_text(), recipe.every)

    def charted() -> Iterable[tuple[Observation, Mapping]]:
        for seen, own in zip(recipe.every, chances, strict=True):
            yield seen, recipe.cues.charts(seen.sentence, seen.attention(recipe.student.heads), own)

    sets = [examples(charted(), own.tuning(), ENGLISH_WEIGHTS) for own in open_corpora(data)[:2]]
    print_weights(sets, list(ENGLISH_WEIGHTS))


@app.command()
def world(data: Path, store: Path) -> None:
    recipe, sets = make_world_scorer.Recipe(data, store), []
    gold = {
        language: [tree.phrases() for tree in trees]
        for language, trees in dependency_trees(data / "ud", "dev").items()
    }
    for corpus in open_corpora(data):
        if corpus.language in ("id", "ja"):
            gold[corpus.language] = gold.get(corpus.language, []) + corpus.tuning()
    for language, charts in recipe.charts_from_others(recipe.first_trees(), seed=1):
        charted = zip(recipe.seen[language], charts, strict=True)
        sets.append(examples(charted, gold.get(language, ()), WORLD_WEIGHTS))
    print_weights([own for own in sets if own], list(WORLD_WEIGHTS))


if __name__ == "__main__":
    app()
