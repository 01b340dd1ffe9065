"""Make the model that cuts words as the treebanks do, in the languages where that gains."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from projects.data.world.tokens import as_written, pipeline
from projects.data.world.treebanks import TUNING_FILES, tuning_files
from projects.recipes.sentences import Examples, Settings, fit, kept_weights
from projects.shipping import Origin, ship
from projects.steps import run_script
from spacy_headsup.models.word_cuts import CutDesign, CutModel
from spacy_headsup.sentences.features import hashed
from spacy_headsup.sentences.words import WordCutter, places, stretch_pattern
from spacy_headsup.trees import GoldTree

# English keeps spaCy's tokens, which its own models know. The others' come with tags, or spaces.
_LEFT_ALONE = {"en", "ja", "vi"}
# Their treebanks in `ud_more` cut otherwise than those in `ud`, which we follow.
_DISAGREE = {"ru", "tr"}
# A language is cut if that gains this share of right tokens, in a quarter of its trees.
_LEAST_GAIN = 0.005
_KEPT_WEIGHTS, _MOST_COPIES = 100_000, 4
SETTINGS = replace(Settings(), damping=1.0, dropout=0.3, no_language=0.0)


class Stretch(NamedTuple):
    text: str
    given: tuple[int, ...]
    right: tuple[int, ...]


def stretches(trees: Iterable[GoldTree], language: str) -> Counter[Stretch]:
    found, tokenizer = Counter[Stretch](), pipeline(language).tokenizer
    for written in map(as_written, trees):
        starts = sorted({start for start, end in written.character_spans() if start < end})
        for match in stretch_pattern(language).finditer(written.text):
            given = tuple(token.idx for token in tokenizer(match[0]))[1:]
            right = tuple(at - match.start() for at in starts if match.start() < at < match.end())
            found[Stretch(match[0], given, right)] += 1
    return found


def trained(lessons: Mapping[str, Counter[Stretch]]) -> CutModel:
    hashes, is_cut = [], []
    for language, counts in lessons.items():
        for stretch, count in counts.items():
            for at, seen in places(stretch.text, stretch.given, language):
                hashes += [hashed(seen)] * min(count, _MOST_COPIES)
                is_cut += [at in stretch.right] * min(count, _MOST_COPIES)
    # The features name their language. With a code of 0, `fit` counts each weight twice.
    codes = np.zeros(len(hashes), np.uint32)
    weights = 2 * fit(Examples(np.array(hashes, np.uint32), codes, np.float32(is_cut)), SETTINGS)
    return CutModel(CutDesign(sorted(lessons)), kept_weights(weights, _KEPT_WEIGHTS))


def _right_tokens(stretch: Stretch, cuts: Sequence[int]) -> int:
    """Return the right ones less the wrong ones."""
    ours, right = (set(pairwise([0, *some, len(stretch.text)])) for some in (cuts, stretch.right))
    return 2 * len(ours & right) - len(ours)


def gain(cutter: WordCutter, trees: Sequence[GoldTree], language: str) -> float:
    """Return how many more tokens are right and how many fewer wrong, as a share of both."""
    gained = sum(
        count * _right_tokens(stretch, cutter.cuts(stretch.text, stretch.given, language))
        - count * _right_tokens(stretch, stretch.given)
        for stretch, count in stretches(trees, language).items()
    )
    return gained / (2 * sum(len(tree.sentence) for tree in trees))


def main(data: Path, output: Path) -> None:
    origin, trees = Origin.of(__file__, output, data, TUNING_FILES), dict[str, list[GoldTree]]()
    for file in tuning_files(data):
        if file.language not in _LEFT_ALONE and (file.is_main or file.language not in _DISAGREE):
            trees.setdefault(file.language, []).extend(file.trees_as_annotated())
    every = {code: stretches(some, code) for code, some in trees.items()}
    trial = WordCutter(trained({c: every[c] - stretches(trees[c][::4], c) for c in trees}))
    gains = {code: round(gain(trial, some[::4], code), 4) for code, some in trees.items()}
    model = trained({code: every[code] for code in trees if gains[code] >= _LEAST_GAIN})
    ship(model.redesigned(made_from={"gains": gains}), output, origin)
    print(gains)


if __name__ == "__main__":
    run_script(main)
