"""The two tables' sentences for training, for choosing the epoch, and for the report."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy

from spacy_headsup.errors import InputError
from spacy_headsup.io.formats import Format
from spacy_headsup.io.reading import read_lines
from spacy_headsup.io.writing import write_file
from spacy_headsup.pipeline.sentences import placed_sentences
from spacy_headsup.trees import GoldTree, Sentence, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

FORMAT = Format("headsup-lm-splits")
DEV_SENTENCES = 300

Splits = dict[str, list[Sentence]]


def raw_documents(folder: Path) -> dict[str, list[Path]]:
    """Hold out whole addresses: of every 20, two for the report and one for dev."""
    addresses = sorted([*folder.glob("inaugural/*.txt"), *folder.glob("state_union/*.txt")])
    if len(addresses) < 20:
        raise InputError(folder, "the addresses of raw_en are missing. Get the assets first.")
    test, dev = addresses[5::10], addresses[10::20]
    # These are rewrites of the same articles, so they stay together. int.txt has no apostrophes.
    news = [folder / "onestopenglish" / name for name in ("adv.txt", "ele.txt")]
    rest = [file for file in addresses if file not in test and file not in dev]
    return {"train": rest + news, "dev": dev, "test": test}


def raw_splits(folder: Path, sentences: int, held_out: int, max_words: int) -> Splits:
    nlp = spacy.blank("en")

    def read(files: Sequence[Path]) -> list[Sentence]:
        docs = nlp.pipe(line for file in files for line in read_lines(file))
        return [placed.sentence for doc in docs for placed in placed_sentences(doc)]

    found = {part: read(files) for part, files in raw_documents(folder).items()}
    return _sampled(found, sentences, held_out, max_words)


def craft_splits(
    folder: Path, sentences: int, held_out: int, max_words: int
) -> tuple[Splits, list[GoldTree]]:
    """Return the splits and the training sentences' trees. CRAFT's dev articles are reported."""
    golds = read_treebank(folder / "train.mrg").trees
    train, cut = [gold.sentence for gold in golds], len(golds) * 19 // 20
    test = [gold.sentence for gold in read_treebank(folder / "dev.mrg").trees]
    found = {"train": train[:cut], "dev": train[cut:], "test": test}
    splits = _sampled(found, sentences, held_out, max_words)
    by_sentence = dict(zip(train[:cut], golds, strict=False))
    return splits, [by_sentence[sentence] for sentence in splits["train"]]


def _sampled(found: Splits, sentences: int, held_out: int, max_words: int) -> Splits:
    """Sample distinct sentences. One that an earlier part has, such as "Thank you", is dropped."""
    splits: Splits = {}
    seen: set[str] = set()

    def key(sentence: Sentence) -> str:
        return " ".join(sentence.words).lower()

    for part, size in (("train", sentences), ("dev", DEV_SENTENCES), ("test", held_out)):
        fresh = (s for s in found[part] if len(s.words) <= max_words and key(s) not in seen)
        splits[part] = sample_sentences(fresh, size)
        seen |= set(map(key, splits[part]))
    return splits


def write_splits(path: Path, splits: Splits) -> None:
    def rows(sentences: Iterable[Sentence]) -> list[list]:
        return [[s.tokens, list(map(int, s.spaces))] for s in sentences]

    parts = {part: rows(sentences) for part, sentences in splits.items()}
    write_file(path, json.dumps(FORMAT.record({"parts": parts})))


def read_splits(path: Path) -> Splits:
    return {
        part: [Sentence(tuple(tokens), tuple(map(bool, spaces))) for tokens, spaces in rows]
        for part, rows in FORMAT.read(path)["parts"].items()
    }
