"""Which models the tables need, and where their files lie."""

from dataclasses import dataclass
from pathlib import Path

from projects.reports.language_models.splits import SentenceFile
from spacy_headsup.language_models.settings import Kind

TITLES = {"raw": "Raw English text", "craft": "CRAFT", "ptb": "Penn Treebank"}
TABLE_FILES = {"raw": "talk.md", "craft": "craft.md", "ptb": "ptb.md"}
# A PCFG would take longer to parse the raw text than an RNNG takes to learn it.
SOURCES = {"raw": ("parser",), **dict.fromkeys(["craft", "ptb"], ("compound", "parser", "gold"))}
_TREES = {"compound": "compound-PCFG trees", "parser": "the parser's trees", "gold": "gold trees"}


@dataclass(frozen=True)
class Row:
    """One model. It is first trained as `start`, and then fine-tuned as `kind`."""

    corpus: str
    kind: Kind
    trees: str | None = None
    seed: int = 0

    @property
    def name(self) -> str:
        return "-".join(
            map(str, filter(None, [f"{self.corpus}/{self.kind}", self.trees, self.seed]))
        )

    @property
    def title(self) -> str:
        if self.trees is None:
            return "LSTM"
        return f"RNNG on {_TREES[self.trees]}" + ", then URNNG" * (self.kind == "urnng")

    @property
    def start(self) -> "Row":
        return Row(self.corpus, "rnng" if self.trees else "lstm", self.trees, self.seed)

    def folder(self, outputs: Path) -> Path:
        return outputs / "models" / self.name


def trees_file(outputs: Path, corpus: str, source: str) -> Path:
    return outputs / "trees" / f"{corpus}-{source}.mrg"


def sentence_file(outputs: Path, corpus: str, part: str) -> SentenceFile:
    return SentenceFile(outputs / "splits" / f"{corpus}-{part}.jsonl")


def corpora(ptb: str) -> list[str]:
    return [corpus for corpus in TITLES if ptb or corpus != "ptb"]


def preset_of(corpus: str, preset: str) -> str:
    """The papers' own corpus takes their settings."""
    return "paper" if corpus == "ptb" else preset


def all_rows(ptb: str, seeds: int) -> list[Row]:
    """Only the raw text's table has more seeds than one."""
    rows = []
    for corpus in corpora(ptb):
        for seed in range(seeds if corpus == "raw" else 1):
            rows.append(Row(corpus, "lstm", seed=seed))
            for trees in SOURCES[corpus]:
                rows += [Row(corpus, "rnng", trees, seed), Row(corpus, "urnng", trees, seed)]
    return rows
