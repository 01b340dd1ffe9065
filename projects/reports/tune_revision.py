"""Choose the revising teachers' weights on the tuning files' trees, by ascent on expected F1."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from projects.data.corpora import MAX_WORDS, open_corpora
from projects.data.english.penn_trees import MASC
from projects.data.files import files_in
from projects.data.ud import dependency_trees
from projects.recipes import en_roberta_base, xx_xlm_roberta_base
from projects.recipes.common.english_revision import FIRST_WEIGHTS
from projects.recipes.common.revision import WORLD_WEIGHTS
from projects.recipes.common.scorers import probabilities
from projects.reports.tune_cues import FEWEST_WORDS, MOST_WORDS, PULL, Example, tuned
from projects.steps import new_app
from spacy_headsup.training.observations import Observation
from spacy_headsup.trees import GoldTree, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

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


def print_weights(
    sets: Sequence[Sequence[Example]], names: Sequence[str], pull: float = PULL
) -> None:
    weights = tuned(sets, np.array([2.0 * (name == "scorer") for name in names]), pull)
    print(dict(zip(names, weights.round(1).tolist(), strict=True)))


def english_trees(data: Path) -> list[list[GoldTree]]:
    def some(trees: Iterable[GoldTree], count: int) -> list[GoldTree]:
        by_sentence = {tree.sentence: tree for tree in trees}
        return [by_sentence[sentence] for sentence in sample_sentences(by_sentence, count)]

    masc, craft = open_corpora(data)[:2]
    mctb = read_treebank(files_in(data, "en_mctb/*.dev.mrg")).scorable(max_words=MAX_WORDS)
    genres = map(MASC.gold, MASC.trees(data)[0])
    return [masc.tuning(), some(craft.tuning(), 1000), some(genres, 3000), mctb]


@app.command()
def english(data: Path, store: Path, stages: Path, last: bool = False) -> None:
    """Choose the weights of the first revisions or, once those are made, of the last."""
    recipe, sets = en_roberta_base.Recipe(data, store, stages), []
    earlier = en_roberta_base.REVISIONS[:-1] if last else ()
    scorer, heads = recipe.after(earlier, recipe.on_more_text()), recipe.student.heads
    for gold in english_trees(data):
        observed = recipe.student.observe(list(dict.fromkeys(tree.sentence for tree in gold)))
        charted = (
            (seen, recipe.cues.charts(seen.sentence, seen.attention(heads), chart))
            for seen, chart in zip(observed, probabilities(scorer, observed), strict=True)
        )
        sets.append(examples(charted, gold, FIRST_WEIGHTS))
    # Some of these cues are rare and nearly always right, so they are pulled to 0 more gently.
    print_weights(sets, list(FIRST_WEIGHTS), PULL / 4)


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
