"""Which grammars the tables need, and where their files lie."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from projects.reports.grammars.corpora import DOMAINS, Corpus
from spacy_headsup import grammars
from spacy_headsup.grammars.settings import Kind

KINDS: tuple[Kind, ...] = ("scalar", "neural", "compound")
STARTS = "random", "cues", "parser"
# Those of Table 4.
TREEBANKS = "craft", "ja", "ptb"


@dataclass(frozen=True)
class Run:
    """One grammar. `source` is a start of induction from text, or else names a file of trees."""

    corpus: Corpus
    source: str
    kind: Kind = "neural"
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.corpus.key}/{self.source}-{self.kind}-{self.seed}"

    @property
    def is_from_text(self) -> bool:
        return self.source in STARTS

    @property
    def decoding(self) -> str:
        return "viterbi" if self.corpus.is_published else "minimum-risk"

    def recipe(self, preset: str) -> grammars.Recipe:
        name = "paper" if self.corpus.is_published else preset
        recipe = grammars.preset(name, self.kind, from_trees=not self.is_from_text)
        # The tables show what each seed gives.
        start = self.source if self.is_from_text else None
        return recipe.changed(seed=self.seed, start=start, restarts=1)


def trees_file(outputs: Path, corpus: Corpus, source: str) -> Path:
    return outputs / "trees" / f"{corpus.key}-{source}.mrg"


def all_runs(
    corpora: Mapping[str, Corpus], methods: list[str], seeds: int, domain_seeds: int
) -> list[Run]:
    compared = [
        ("news", "cues", KINDS[1:]),
        ("news", "random", KINDS),
        ("ja", "cues", KINDS[1:]),
        ("ptb", "random", KINDS),
    ]
    single = [
        *((key, source) for key in TREEBANKS for source in ("gold", *methods)),
        ("ja", "random"),
        ("news", "parser"),
    ]
    return [
        *(Run(corpora[key], source) for key, source in single if key in corpora),
        *(
            Run(corpora[key], start, kind, seed)
            for key, start, kinds in compared
            if key in corpora
            for seed in range(seeds)
            for kind in kinds
        ),
        *(
            Run(corpora[key], "random", kind, seed)
            for key in DOMAINS
            for kind in KINDS
            for seed in range(domain_seeds)
        ),
    ]
