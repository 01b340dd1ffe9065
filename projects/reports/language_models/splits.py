"""The tables' sentences for training, for choosing the epoch, and for the report."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from projects.data.corpora import penn_files
from projects.data.english.raw_text import (
    FEATURED_WIKIPEDIA,
    INAUGURAL,
    ONESTOP,
    SIMPLE_WIKIPEDIA,
    STATE_UNION,
    english_sentences,
)
from spacy_headsup.errors import InputError
from spacy_headsup.io.formats import Format
from spacy_headsup.io.reading import read_lines
from spacy_headsup.io.writing import replacing
from spacy_headsup.trees import GoldTree, Sentence, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

FORMAT = Format("headsup-lm-sentences")
DEV_SENTENCES = 500
# Wikipedia's files do not mark where an article ends, so runs of paragraphs are held out.
_RUN_OF_LINES = 50


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


@dataclass(frozen=True)
class SentenceFile:
    """Sentences on disk, one on a line, which can be streamed any number of times."""

    path: Path

    def write(self, sentences: Iterable[Sentence]) -> None:
        rows = ([sentence.tokens, list(map(int, sentence.spaces))] for sentence in sentences)
        write_lines(self.path, map(json.dumps, chain([FORMAT.record({})], rows)))

    def __iter__(self) -> Iterator[Sentence]:
        rows = map(json.loads, filter(None, read_lines(self.path)))
        FORMAT.checked(self.path, next(rows, None))
        return (Sentence(tuple(tokens), tuple(map(bool, spaces))) for tokens, spaces in rows)


def raw_lines(data: Path, part: str) -> Iterator[str]:
    """Hold out 3 of every 20 addresses, and 3 of every 200 runs of Wikipedia's paragraphs."""
    addresses = sorted([*data.glob(INAUGURAL), *data.glob(STATE_UNION)])
    wikipedia = sorted([*data.glob(FEATURED_WIKIPEDIA), *data.glob(SIMPLE_WIKIPEDIA)])
    if len(addresses) < 20 or not wikipedia:
        raise InputError(data, "raw_en or raw_wiki is missing. Get the assets first.")
    for number, file in enumerate(addresses):
        if part == {5: "test", 10: "dev", 15: "test"}.get(number % 20, "train"):
            yield from read_lines(file)
    # These are rewrites of the same articles, so they stay together.
    for file in sorted(data.glob(ONESTOP)) if part == "train" else ():
        yield from read_lines(file)
    for file in wikipedia:
        for number, line in enumerate(read_lines(file)):
            place = {5: "test", 10: "dev", 15: "test"}.get(number // _RUN_OF_LINES % 200, "train")
            if part == place:
                yield line


def raw_splits(data: Path, held_out: int, max_words: int) -> dict[str, Iterable[Sentence]]:
    train, dev, test = (
        english_sentences(raw_lines(data, part)) for part in ("train", "dev", "test")
    )
    return _apart(train, dev, test, held_out, max_words)


def craft_splits(
    folder: Path, sentences: int, held_out: int, max_words: int
) -> tuple[dict[str, Iterable[Sentence]], list[GoldTree]]:
    """Return the splits and the training sentences' trees. CRAFT's dev articles are reported."""
    golds = read_treebank(folder / "train.mrg").trees
    train, cut = [gold.sentence for gold in golds], len(golds) * 19 // 20
    test = [gold.sentence for gold in read_treebank(folder / "dev.mrg").trees]
    splits = _apart(train[:cut], train[cut:], test, held_out, max_words)
    splits["train"] = sample_sentences(splits["train"], sentences)
    by_sentence = dict(zip(train[:cut], golds, strict=False))
    return splits, [by_sentence[sentence] for sentence in splits["train"]]


def penn_splits(folder: str) -> tuple[dict[str, Iterable[Sentence]], list[GoldTree]]:
    """Return the standard splits, less the sentences of one word, and the training trees."""
    golds = {
        part: [g for g in read_treebank(penn_files(folder, part)).trees if g.sentence.words[1:]]
        for part in ("train", "dev", "test")
    }
    return {part: [gold.sentence for gold in trees] for part, trees in golds.items()}, golds[
        "train"
    ]


def _apart(
    train: Iterable[Sentence],
    dev: Iterable[Sentence],
    test: Iterable[Sentence],
    held_out: int,
    max_words: int,
) -> dict[str, Iterable[Sentence]]:
    """Sample the held-out parts. No sentence, such as "Thank you", is used twice."""
    seen: set[int] = set()

    def fresh(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            key = hash(" ".join(sentence.words).lower())
            if 2 <= len(sentence.words) <= max_words and key not in seen:
                seen.add(key)
                yield sentence

    return {
        "test": sample_sentences(fresh(test), held_out),
        "dev": sample_sentences(fresh(dev), DEV_SENTENCES),
        "train": fresh(train),
    }
