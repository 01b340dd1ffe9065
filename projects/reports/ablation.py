"""Score the stages of the shipped English scorer, which its recipe saves."""

from pathlib import Path

from projects.data.corpora import open_corpora
from projects.reports.markdown_tables import grid_table
from projects.reports.methods import CHANGED_SAMPLE, Test
from projects.reports.observed import Observed
from projects.steps import run_script
from spacy_headsup.io.outputs import write_output
from spacy_headsup.models.networks import ScorerModel

ROWS = {
    "One round on `cued` trees, 5,000 sentences": "round-1",
    "Three rounds with grammars, as `fit` does from nothing": "round-3",
    "That recipe without grammars": "no-grammars",
    "That recipe without leaks": "no-leaks",
    "That recipe without attention": "no-attention",
    "A fourth round, on 20,700 sentences": "more-text",
    "Revised once, with degraded copies": "revised",
    "Revised twice": "revised-twice",
    "Revised three times: shipped": "revised-thrice",
    "The recipe without attention, revised three times": "no-attention-revised-thrice",
}


def main(data: Path, store: Path, stages: Path, output: Path) -> None:
    table: dict[str, dict[str, float]] = {row: {} for row in ROWS}
    for corpus in open_corpora(data)[:2]:
        observed = Observed(corpus, store)
        bare = Test(observed, corpus.test(CHANGED_SAMPLE), "no punctuation")
        tests = {corpus.name: Test(observed, corpus.test()), f"{corpus.name}, no punctuation": bare}
        for column, test in tests.items():
            for row, stage in ROWS.items():
                if (file := stages / f"{stage}.safetensors").exists():
                    learned = observed.shipped.plus(ScorerModel.load(file))
                    table[row][column] = test.f1(test.parse("refined", learned))
    write_output(output, grid_table(table))


if __name__ == "__main__":
    run_script(main)
