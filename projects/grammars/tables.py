"""Table 4 of Heads-up and the talk's table, as Markdown."""

from collections.abc import Sequence
from typing import Any

from runs import KINDS, LANGUAGES, Run

from spacy_headsup.runs.scripts import markdown_table

Row = dict[str, Any]

_SHAPES = {"treebank": "Gold, whole treebank", "gold": "Gold"}
_BASELINES = {
    "random": "Random trees",
    "left_branching": "Left-branching",
    "right_branching": "Right-branching",
}


def make_row(run: Run, training: Row, figures: Row, shapes: Row) -> Row:
    return {
        "language": run.language.name,
        "source": run.source,
        "seed": run.seed,
        "train_sentences": training["train_sentences"],
        "epochs": len(training["epochs"]),
        "train_seconds": training["seconds"],
        "shapes_f1": shapes.get("sentence_f1"),
        **{key: value for key, value in figures.items() if key not in ("format", "version")},
    }


def _figures(row: Row, *keys: str) -> list[str]:
    return ["" if row[key] is None else f"{row[key]:.1f}" for key in keys]


def _budget(row: Row) -> str:
    return f"{row['train_sentences']:,} × {row['epochs']}, {row['train_seconds']:.0f} s"


def table_4(rows: Sequence[Row]) -> str:
    """A neural PCFG for each source of tree shapes."""
    columns = {
        "shapes_f1": "Shapes' F1",
        "preterminal_accuracy": "Preterminal accuracy",
        "rule_accuracy": "Rule accuracy",
        "unanchored_rule_accuracy": "Rule accuracy, unanchored",
        "sentence_f1": "Grammar's F1",
        "perplexity": "Perplexity",
    }
    return markdown_table(
        ["Language", "Shapes", *columns.values(), "Sentences × epochs, time"],
        (
            [
                row["language"],
                _SHAPES.get(row["source"], f"`{row['source']}`"),
                *_figures(row, *columns),
                _budget(row),
            ]
            for row in rows
            if row["source"] != "text"
        ),
    )


def talk_table(rows: Sequence[Row]) -> str:
    """Grammars from raw text alone, under the trees that need no grammar."""
    lines = []
    for language in LANGUAGES:
        own = [row for row in rows if (row["language"], row["source"]) == (language.name, "text")]
        for key, name in _BASELINES.items() if own else ():
            lines.append([language.name, name, f"{own[0]['baselines'][key]:.1f}", "", "", ""])
        for row in sorted(own, key=lambda row: (KINDS.index(row["kind"]), row["seed"])):
            f1, perplexity, tags = _figures(
                row, "sentence_f1", "perplexity", "preterminal_accuracy"
            )
            name = f"{row['kind'].capitalize()} PCFG, seed {row['seed']}"
            bound = "≤ " * row["perplexity_is_bound"]
            lines.append([language.name, name, f1, bound + perplexity, tags, _budget(row)])
    header = "Language", "Model", "Sentence F1", "Perplexity", "Preterminal accuracy"
    return markdown_table([*header, "Sentences × epochs, time"], lines)
