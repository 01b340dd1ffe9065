"""Score the multilingual models against treebanks that people bracketed. None is learnt from."""

from pathlib import Path

from projects.data.corpora import open_corpora
from projects.reports.figures import write_table
from projects.reports.multilingual import both_parsers
from projects.steps import run_script
from spacy_headsup.evaluation import score_trees


def main(data: Path, store: Path, output: Path, sample: int = 400) -> None:
    """Write the unlabelled F1 of the pooled spans, with its precision and recall."""
    parsers = both_parsers(store)
    rows: dict[str, dict[str, float]] = {}
    for corpus in (corpus for corpus in open_corpora(data) if corpus.language != "en"):
        gold, row = corpus.test(sample), rows.setdefault(corpus.name, {})
        for name, scored in parsers.items():
            trees = scored.parser.parse([truth.sentence for truth in gold], source=scored.source)
            scores = score_trees(trees, gold)
            row[f"{name}: F1"] = scores.corpus_f1
            row[f"{name}: precision"], row[f"{name}: recall"] = scores.precision, scores.recall
    write_table(output, rows)


if __name__ == "__main__":
    run_script(main)
