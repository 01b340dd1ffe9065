"""Table 4 of Heads-up and the talk's table, as Markdown."""

from collections.abc import Sequence
from itertools import product
from statistics import mean
from typing import Any

from projects.grammars.runs import KINDS, LANGUAGES, STARTS, Run
from projects.paper.markdown_tables import markdown_table

Row = dict[str, Any]

_BASELINES = {
    "random": "Random trees",
    "left_branching": "Left-branching",
    "right_branching": "Right-branching",
}


def make_row(run: Run, training: Row, figures: Row, shapes: Row) -> Row:
    """`shapes` has the F1 of the given trees, or of the guide."""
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


def spread(values: Sequence[float]) -> str:
    """Return the seeds' mean, and their range if there are several."""
    extremes = f" ({min(values):.1f}–{max(values):.1f})" if len(values) > 1 else ""
    return f"{mean(values):.1f}{extremes}"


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
                "Gold" if row["source"] == "gold" else f"`{row['source']}`",
                *_figures(row, *columns),
                _budget(row),
            ]
            for row in rows
            if row["source"] not in STARTS
        ),
    )


def talk_table(rows: Sequence[Row]) -> str:
    """Grammars from raw text alone, under the trees that need no grammar."""
    lines = []
    for language in LANGUAGES:
        own = [row for row in rows if row["language"] == language.name and row["source"] in STARTS]
        for key, name in _BASELINES.items() if own else ():
            lines.append(
                [language.name, name, "", "", f"{own[0]['baselines'][key]:.1f}", *[""] * 3]
            )
        for start, kind in product(STARTS, KINDS):
            if seeds := [row for row in own if (row["source"], row["kind"]) == (start, kind)]:
                lines.append(_over_seeds(seeds))
    header = "Language", "Model", "Start", "Guide's F1", "Sentence F1", "Perplexity"
    return markdown_table([*header, "Preterminal accuracy", "Sentences × epochs, time"], lines)


def _over_seeds(seeds: Sequence[Row]) -> list[str]:
    keys = "perplexity", "preterminal_accuracy", "train_seconds"
    row = seeds[0] | {key: mean(own[key] for own in seeds) for key in keys}
    guide, perplexity, tags = _figures(row, "shapes_f1", *keys[:2])
    return [
        row["language"],
        f"{row['kind'].capitalize()} PCFG",
        f"`{row['source']}`",
        guide,
        spread([own["sentence_f1"] for own in seeds]),
        "≤ " * row["perplexity_is_bound"] + perplexity,
        tags,
        _budget(row),
    ]
