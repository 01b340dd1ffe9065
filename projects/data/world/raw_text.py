"""The raw text on which the multilingual labeller teaches the small model."""

import random
from collections.abc import Iterator
from pathlib import Path

from projects.data.world.tokens import by_spacy
from spacy_headsup.io.reading import read_lines
from spacy_headsup.training.distilling import can_teach
from spacy_headsup.trees import Sentence

# A language gets raw text until it has so many tokens with its treebanks', within these bounds.
_WANTED, _FEWEST, _MOST = 40_000, 5000, 30_000
# The languages of `ud` get this many, and so does Polish, whose trees are centuries old.
_MAIN = 45_000
_LONGEST, _UNPUNCTUATED = 60, 0.05


def raw_lines(data: Path, language: str) -> list[str]:
    """Return them shuffled. English has none."""
    file = data / "raw_world" / f"{language}.txt.gz"
    lines = [line.strip() for line in read_lines(file)] if file.exists() else []
    random.Random(language).shuffle(lines)
    return lines


def raw_sentences(data: Path, language: str) -> Iterator[Sentence]:
    return (by_spacy(line, language) for line in raw_lines(data, language) if line)


def text_to_teach(data: Path, language: str, gold_tokens: int, is_main: bool) -> list[Sentence]:
    lacking = min(max(_WANTED - gold_tokens, _FEWEST), _MOST)
    room = _MAIN if is_main or language == "pl" else lacking
    chance, chosen = random.Random(0), []
    for sentence in filter(can_teach, raw_sentences(data, language)):
        if room <= 0:
            break
        if len(sentence) <= _LONGEST:
            bare = Sentence.from_tokens([word.lower() for word in sentence.words])
            chosen.append(bare if chance.random() < _UNPUNCTUATED else sentence)
            room -= len(chosen[-1])
    return chosen
