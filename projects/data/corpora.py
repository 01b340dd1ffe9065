"""The treebanks that the tables use, with their tuning and test parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_headsup.errors import InputError
from spacy_headsup.io.reading import list_files
from spacy_headsup.trees import GoldTree, Treebank, read_treebank

MAX_WORDS = 100
_PENN_SECTIONS = {"train": range(2, 22), "dev": [22], "test": [23]}
SPMRL_LANGUAGES = {
    **{"Basque": "eu", "French": "fr", "German": "de", "Hebrew": "he"},
    **{"Hungarian": "hu", "Korean": "ko", "Polish": "pl", "Swedish": "sv"},
}


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    tuning_files: Sequence[Path]
    test_files: Sequence[Path]

    def _read(self, files: Sequence[Path], tuning: bool, sample: int | None) -> list[GoldTree]:
        treebank = read_treebank(files)
        if self.tuning_files == self.test_files:  # No official split: every tenth tree tunes.
            trees = [t for i, t in enumerate(treebank.trees) if (i % 10 == 0) == tuning]
            treebank = Treebank(tuple(trees), treebank.dialect)
        return treebank.scorable(max_words=MAX_WORDS, sample=sample or None)

    def tuning(self, sample: int | None = None) -> list[GoldTree]:
        return self._read(self.tuning_files, True, sample)

    def test(self, sample: int | None = None) -> list[GoldTree]:
        return self._read(self.test_files, False, sample)


def open_corpora(data: Path) -> list[Corpus]:
    def corpus(name: str, folder: str, tuning: str, *test: str) -> Corpus:
        return Corpus(name, folder[:2], [data / folder / tuning], [data / folder / t for t in test])

    sequoia = "sequoia-corpus+fct.mrg_strict"
    icelandic = "1985.sagan.nar-fic.psd", "2008.mamma.nar-fic.psd", "2008.ofsi.nar-sag.psd"
    return [
        corpus("MASC", "en_masc", "dev.mrg", "test.mrg"),
        corpus("CRAFT", "en_craft", "train.mrg", "dev.mrg"),
        corpus("French", "fr_sequoia", sequoia, sequoia),
        corpus("Indonesian", "id_icon", "dev.txt", "test.txt"),
        corpus("Japanese", "ja_keyaki", "diet.psd", "wikipedia.psd"),
        corpus("Icelandic", "is_icepahc", *icelandic),
    ]


def _find(folder: Path, pattern: str, what: str) -> list[Path]:
    files = sorted(_glob(folder, pattern))
    if not files:
        raise InputError(folder, f"no file matches {pattern}. Give the folder of {what}.")
    return files


def _glob(folder: Path, pattern: str) -> list[Path]:
    return [file for file in list_files(folder) if Path(file.name.lower()).match(pattern)]


def penn_files(folder: str, part: str) -> list[Path]:
    """Return the files of the Penn Treebank's standard part train, dev or test."""
    what = "the Penn Treebank's parsed WSJ sections"
    patterns = (f"wsj_{section:02}??.mrg" for section in _PENN_SECTIONS[part])
    return [file for pattern in patterns for file in _find(Path(folder), pattern, what)]


def licensed_corpora(ptb: str, spmrl: str) -> list[Corpus]:
    """Return the user's own treebanks with their standard splits, where folders are given."""
    corpora = []
    if ptb:
        corpora.append(Corpus("PTB", "en", penn_files(ptb, "dev"), penn_files(ptb, "test")))
    if spmrl:
        what = "the SPMRL 2013 or 2014 release"
        _find(Path(spmrl), "test.*.gold.ptb", what)
        for name, code in SPMRL_LANGUAGES.items():
            if _glob(Path(spmrl), f"test.{name.lower()}.gold.ptb"):
                patterns = (f"{part}.{name.lower()}.gold.ptb" for part in ("dev", "test"))
                parts = (_find(Path(spmrl), pattern, what)[:1] for pattern in patterns)
                corpora.append(Corpus(f"SPMRL {name}", code, *parts))
    return corpora
