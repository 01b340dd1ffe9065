"""Which grammars the tables need, and where their files lie."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from spacy_headsup.grammars.settings import Kind
from spacy_headsup.trees import GoldTree, Treebank, read_treebank

KINDS: tuple[Kind, ...] = ("scalar", "neural", "compound")


@cache
def _read(*files: Path) -> Treebank:
    return read_treebank(files)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    train_files: tuple[str, ...]
    test_file: str
    # A small corpus needs more passes for as many steps.
    is_small: bool

    def train(self, data: Path) -> Treebank:
        return _read(*(data / file for file in self.train_files))

    def test(self, data: Path) -> list[GoldTree]:
        return _read(data / self.test_file).scorable()


LANGUAGES = (
    Language("en", "English (CRAFT)", ("en_craft/train.mrg",), "en_craft/dev.mrg", is_small=False),
    Language(
        "ja",
        "Japanese (Keyaki)",
        ("ja_keyaki/diet.psd", "ja_keyaki/tanaka.psd"),
        "ja_keyaki/wikipedia.psd",
        is_small=True,
    ),
)


@dataclass(frozen=True)
class Run:
    """One grammar. `source` is "text", "treebank" (all gold shapes), or a file of sampled trees."""

    language: Language
    source: str
    kind: Kind = "neural"
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.language.code}/{self.source}-{self.kind}-{self.seed}"

    @property
    def is_sampled(self) -> bool:
        return self.source not in ("text", "treebank")


def trees_file(outputs: Path, language: Language, source: str) -> Path:
    return outputs / "trees" / f"{language.code}-{source}.mrg"


def all_runs(methods: list[str], seeds: int) -> list[Run]:
    english = LANGUAGES[0]
    return [
        Run(english, "treebank"),
        *(Run(language, source) for language in LANGUAGES for source in ("gold", *methods)),
        *(Run(language, "text", kind) for language in LANGUAGES for kind in KINDS),
        *(Run(english, "text", seed=seed) for seed in range(1, seeds)),
    ]
