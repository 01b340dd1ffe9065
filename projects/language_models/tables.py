"""The talk's table, the pairs by construction, and the table on CRAFT, as Markdown."""

from collections.abc import Sequence
from typing import Any

from projects.paper.markdown_tables import markdown_table
from spacy_headsup.language_models.pairs import accuracy_text

Figures = dict[str, Any]


def _layout(rows: Sequence[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return markdown_table(columns, ([row.get(c, "") for c in columns] for row in rows))


def model_table(models: Sequence[Figures]) -> str:
    rows = []
    for figures in models:
        row = {"Model": figures["title"], "Perplexity": f"{figures['perplexity']:.1f}"}
        if "pairs" in figures:
            row["Minimal pairs (95% interval)"] = accuracy_text(figures["pairs"])
        if "blimp" in figures:
            row["BLiMP"] = accuracy_text(figures["blimp"])
        if "epochs" in figures:
            row["Epochs"] = " + ".join(map(str, figures["epochs"]))
            row["Training, s"] = f"{figures['train_seconds']:.0f}"
        rows.append(row)
    return _layout(rows) + f"\nEach perplexity is over {models[0]['tokens']:,} tokens.\n"


def construction_table(models: Sequence[Figures]) -> str:
    rows: dict[str, dict[str, str]] = {}
    for figures in models:
        for name, own in figures.get("pairs", {}).get("constructions", {}).items():
            counts = f"{own['scored']} / {own['unknown']:,} / {own['total']:,}"
            row = rows.setdefault(name, {"Construction": name, "Scored / unknown / all": counts})
            row[figures["title"]] = accuracy_text(own)
    return _layout(list(rows.values()))
