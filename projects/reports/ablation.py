"""Score the stages of the shipped English scorer, which its recipe saves."""

from pathlib import Path

from projects.data.corpora import open_corpora
from projects.reports.markdown_tables import grid_table, mean_and_spread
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
    "A fourth round, on 16,600 sentences": "more-text",
    "Revised once, with degraded copies": "revised",
    "Revised twice: shipped": "seed-0",
    "The same, three seeds of the last stage": "seed-*",
    "The recipe without attention, revised twice": "no-attention-revised-twice",
}


def main(data: Path, store: Path, stages: Path, output: Path) -> None:
    table: dict[str, dict[str, str]] = {row: {} for row in ROWS}
    for corpus in open_corpora(data)[:2]:
        observed = Observed(corpus, store)
        bare = Test(observed, corpus.test(CHANGED_SAMPLE), "no punctuation")
        tests = {corpus.name: Test(observed, corpus.test()), f"{corpus.name}, no punctuation": bare}
        for column, test in tests.items():
            for row, pattern in ROWS.items():
                scorers = map(ScorerModel.load, sorted(stages.glob(f"{pattern}.safetensors")))
                learned = (observed.shipped.plus(scorer) for scorer in scorers)
                f1 = [test.f1(test.parse("refined", each)) for each in learned]
                table[row][column] = mean_and_spread(f1) if f1 else "not run"
    write_output(output, grid_table(table))


if __name__ == "__main__":
    run_script(main)
