"""Make the XLM-R span scorer that ships in the package, from raw text in many languages.

Besides the text, it is told each language's direction, and no more.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from projects.data.english.scorer_text import ENGLISH_FILES, english_text
from projects.data.world.scorer_text import world_text
from projects.recipes.common.revision import WORLD_WEIGHTS, revised_tree, world_charts
from projects.recipes.common.scorers import Student, Taught, key, probabilities
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.charts.cky import Chart, best_tree
from spacy_headsup.charts.marginals import span_marginals
from spacy_headsup.cues.counts import CueCounts
from spacy_headsup.cues.direction import Direction
from spacy_headsup.cues.scores import cue_scores
from spacy_headsup.models.networks import ScorerModel
from spacy_headsup.models.shipped import ANY_LANGUAGE, SHIPPED

# The others are head-initial.
DIRECTIONS = {
    **dict.fromkeys(["hi", "ja", "ko", "tr"], Direction.final),
    **dict.fromkeys(["de", "zh"], Direction.mixed),
}
# Each group is taught by a scorer that learnt from the other groups, and so lacks its errors.
GROUPS = "ar de hi vi", "fr ga tr zh", "es fi he id ko", "en is ja ru"
# No language keeps to one direction, so the first teacher gives the other one this share.
OTHER_DIRECTION = 0.2
REVISIONS = 2
READS = (
    *ENGLISH_FILES,
    *("ud/*.conllu", "raw_world/*.txt.gz", "fr_sequoia/*.mrg_strict"),
    *("id_icon/dev.txt", "id_icon/test.txt", "ja_keyaki/diet.psd", "ja_keyaki/wikipedia.psd"),
    "is_icepahc/*.psd",
)
TEACHERS = "en/roberta-base.safetensors", "rankings/xlm-roberta-base.json", "en/cues.json"


class Recipe:
    def __init__(self, data: Path, store: Path, without: Sequence[str] = ()) -> None:
        self.student, self.seen, self.counts = Student(ANY_LANGUAGE, store), {}, {}
        for language, (chosen, every) in world_text(data).items():
            if language not in without:
                counts = self.student.english_counts if language == "en" else CueCounts.count(every)
                direction = DIRECTIONS.get(language, Direction.initial)
                self.counts[language] = replace(counts, direction=direction)
                self.seen[language] = self.student.observe(chosen)
        self.english = self._english(data, store)

    def _english(self, data: Path, store: Path) -> list[Taught]:
        """Return the shipped English scorer's trees, for the text of its first rounds."""
        text = english_text(data)[0]
        seen = Student("en", store).observe(text)
        charts = probabilities(ScorerModel.load(SHIPPED / "en" / "roberta-base.safetensors"), seen)
        trees = dict(zip(map(key, seen), map(best_tree, charts), strict=True))
        return [
            (observed, trees[key(observed)])
            for observed in self.student.observe(text)
            if key(observed) in trees
        ]

    def first_trees(self) -> dict[str, list[Taught]]:
        """The cues teach, and a scorer that knows only English helps where that can suit."""
        english, taught = self.student.trained(self.english, 2, seed=0), {}
        for language, seen in self.seen.items():
            counts, share = self.counts[language], 2 * OTHER_DIRECTION
            mixed = replace(counts, direction=Direction.mixed)
            helps = counts.direction is Direction.initial or language == "de"
            taught[language] = []
            for observed, chances in zip(seen, probabilities(english, seen), strict=True):
                attention = observed.attention(self.student.heads)
                usual, both = (cue_scores(observed.sentence, c, attention) for c in (counts, mixed))
                cued = span_marginals((1 - share) * usual + share * both)[0]
                taught[language].append((observed, best_tree(cued + helps * chances)))
        return taught

    def charts_from_others(
        self, taught: Mapping[str, list[Taught]], seed: int
    ) -> Iterator[tuple[str, Iterator[dict[str, Chart]]]]:
        for group in map(str.split, GROUPS):
            others = {
                language: pairs for language, pairs in taught.items() if language not in group
            }
            scorer = self.trained(others, 1, seed)
            for language in taught.keys() & group:
                yield language, self._charts(language, scorer)

    def _charts(self, language: str, scorer: ScorerModel) -> Iterator[dict[str, Chart]]:
        seen, counts = self.seen[language], self.counts[language]
        for observed, chances in zip(seen, probabilities(scorer, seen), strict=True):
            yield world_charts(
                observed.sentence, counts, observed.attention(self.student.heads), chances
            )

    def revised(self, taught: Mapping[str, list[Taught]], seed: int) -> dict[str, list[Taught]]:
        trees = {
            language: [revised_tree(by_cue, WORLD_WEIGHTS) for by_cue in charts]
            for language, charts in self.charts_from_others(taught, seed)
        }
        return {code: list(zip(self.seen[code], trees[code], strict=True)) for code in taught}

    def trained(self, taught: Mapping[str, list[Taught]], epochs: int, seed: int) -> ScorerModel:
        every = [pair for pairs in (self.english, *taught.values()) for pair in pairs]
        return self.student.trained(every, epochs, seed)


def main(data: Path, store: Path, output: Path, without: str = "") -> None:
    """--without leaves languages out, as in ar,de,tr, to measure what an unseen one gets."""
    origin = Origin.of(__file__, output, data, READS, TEACHERS)
    recipe = Recipe(data, store, without.split(","))
    taught = recipe.first_trees()
    for seed in range(1, REVISIONS + 1):
        taught = recipe.revised(taught, seed)
    scorer = recipe.trained(taught, 3, seed=0)
    made_from = scorer.design.made_from | {"languages": sorted(taught)}
    ship(scorer.redesigned(made_from=made_from), output, origin)


if __name__ == "__main__":
    run_script(main)
