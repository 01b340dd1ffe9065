"""What each table's grammars train on, and what scores them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

from projects.data.corpora import MAX_WORDS, penn_files
from projects.data.english.raw_text import (
    FEATURED_WIKIPEDIA,
    ONESTOP,
    SIMPLE_WIKIPEDIA,
    english_sentences,
    whole_lines,
)
from projects.data.files import lines_in
from spacy_headsup.trees import GoldTree, Sentence, Treebank, read_treebank
from spacy_headsup.trees.sampling import sample_sentences

_WORDS = range(2, 31)
_NEWS, _NEWS_SENTENCES = (ONESTOP, SIMPLE_WIKIPEDIA, FEATURED_WIKIPEDIA), 6000
# The raw text that is most like a domain of MCTB, and enough of it for the preset's updates.
DOMAINS = {
    "law": ("Law", "raw_everyday/law-usopinions.txt.gz", 30_000),
    "literature": ("Literature", "raw_everyday/fiction-litbank.txt.gz", 20_000),
}


@cache
def _read(*files: Path) -> Treebank:
    return read_treebank(files)


@cache
def _sampled(pattern: Path, count: int) -> list[Sentence]:
    lines = list(filter(None, map(str.strip, lines_in(pattern.parent, pattern.name))))
    random.Random(0).shuffle(lines)
    found = whole_lines(lines) if pattern.suffix == ".gz" else english_sentences(lines)
    return list(dict.fromkeys(islice((s for s in found if len(s.words) in _WORDS), count)))


@dataclass(frozen=True, eq=False)
class Corpus:
    """`train` has a treebank's files, or with `raw_sentences` patterns of raw text."""

    key: str
    name: str
    language: str
    train: Sequence[Path]
    tests: Mapping[str, Sequence[Path]]
    dev: Sequence[Path] = ()
    # The longest test sentence.
    max_words: int | None = None
    # Whether it is the papers' own, and so takes their settings.
    is_published: bool = False
    # How many are taken from each pattern.
    raw_sentences: int = 0
    # The most sentences to train on as text, and of each test set. None takes all.
    text_sample: int | None = None
    test_sample: int | None = None

    def treebank(self) -> Treebank:
        return _read(*self.train)

    def text(self) -> list[Sentence]:
        if self.raw_sentences:
            text = [s for pattern in self.train for s in _sampled(pattern, self.raw_sentences)]
        else:
            text = _words_of(self.train)
        return sample_sentences(text, self.text_sample) if self.text_sample else text

    def dev_text(self) -> list[Sentence] | None:
        return _words_of(self.dev) if self.dev else None

    def gold(self) -> dict[str, list[GoldTree]]:
        return {
            name: _read(*files).scorable(max_words=self.max_words, sample=self.test_sample)
            for name, files in self.tests.items()
        }


def _words_of(files: Sequence[Path]) -> list[Sentence]:
    return [gold.sentence for gold in _read(*files).trees if gold.tree.tokens]


def corpora(data: Path, ptb: str = "", sentences: int = 0, sample: int = 0) -> dict[str, Corpus]:
    def raw(key: str, name: str, files: list[Path], tests: dict, count: int) -> Corpus:
        return Corpus(key, name, "en", files, tests, max_words=MAX_WORDS, raw_sentences=count)

    craft, keyaki = data / "en_craft", data / "ja_keyaki"
    domains = "dialogue", "forum", "law", "literature", "review"
    everyday = {
        "MASC": [data / "en_masc/test.mrg"],
        "MCTB": [data / f"en_mctb/{domain}.test.mrg" for domain in domains],
    }
    sources = [data / pattern for pattern in _NEWS]
    japanese = [keyaki / "diet.psd", keyaki / "tanaka.psd"], {"Keyaki": [keyaki / "wikipedia.psd"]}
    found = [
        Corpus("craft", "CRAFT", "en", [craft / "train.mrg"], {"CRAFT": [craft / "dev.mrg"]}),
        raw("news", "News and Wikipedia", sources, everyday, _NEWS_SENTENCES),
        *(
            raw(key, name, [data / file], {"MCTB": [data / f"en_mctb/{key}.test.mrg"]}, count)
            for key, (name, file, count) in DOMAINS.items()
        ),
        Corpus("ja", "Japanese (Keyaki)", "ja", *japanese),
    ]
    if ptb:
        train, dev, test = (penn_files(ptb, part) for part in ("train", "dev", "test"))
        found.append(
            Corpus("ptb", "Penn Treebank", "en", train, {"§23": test}, dev, is_published=True)
        )
    samples = {"text_sample": sentences or None, "test_sample": sample or None}
    return {corpus.key: replace(corpus, **samples) for corpus in found}
