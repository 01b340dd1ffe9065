"""Which grammars the tables need, and where their files lie."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from spacy_headsup.grammars.settings import Kind
from spacy_headsup.trees import GoldTree, Treebank, read_treebank

KINDS: tuple[Kind, ...] = ("scalar", "neural", "compound")
STARTS = "random", "cues", "parser"


@cache
def _read(*files: Path) -> Treebank:
    return read_treebank(files)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    train_files: tuple[str, ...]
    test_file: str

    def train(self, data: Path) -> Treebank:
        return _read(*(data / file for file in self.train_files))

    def test(self, data: Path) -> list[GoldTree]:
        return _read(data / self.test_file).scorable()


LANGUAGES = (
    Language("en", "English (CRAFT)", ("en_craft/train.mrg",), "en_craft/dev.mrg"),
    Language(
        "ja",
        "Japanese (Keyaki)",
        ("ja_keyaki/diet.psd", "ja_keyaki/tanaka.psd"),
        "ja_keyaki/wikipedia.psd",
    ),
)


@dataclass(frozen=True)
class Run:
    """One grammar. `source` is a start of induction from text, or else names a file of trees."""

    language: Language
    source: str
    kind: Kind = "neural"
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.language.code}/{self.source}-{self.kind}-{self.seed}"

    @property
    def is_from_text(self) -> bool:
        return self.source in STARTS


def trees_file(outputs: Path, language: Language, source: str) -> Path:
    return outputs / "trees" / f"{language.code}-{source}.mrg"


def all_runs(methods: list[str], seeds: int) -> list[Run]:
    guided = [
        Run(language, "cues", kind, seed)
        for language in LANGUAGES
        for kind in ("neural", "compound")
        for seed in range(seeds)
    ]
    return [
        *(Run(language, source) for language in LANGUAGES for source in ("gold", *methods)),
        *(Run(language, "random") for language in LANGUAGES),
        Run(LANGUAGES[0], "cues", "scalar"),
        *guided,
        Run(LANGUAGES[0], "parser"),
    ]
