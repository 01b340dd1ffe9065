"""The tables of models, of the pairs by construction and of negative polarity, as Markdown."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from statistics import mean
from typing import Any

from projects.reports.markdown_tables import markdown_table, mean_and_range

Figures = dict[str, Any]

_SUITES = {"pairs": "Minimal pairs", "common_pairs": "With common words only", "blimp": "BLiMP"}


def _layout(rows: Sequence[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return markdown_table(columns, ([row.get(c, "") for c in columns] for row in rows))


def _by_title(models: Sequence[Figures], having: str) -> dict[str, list[Figures]]:
    """Gather each model's seeds."""
    groups: dict[str, list[Figures]] = {}
    for figures in filter(lambda model: model.get(having), models):
        groups.setdefault(figures["title"], []).append(figures)
    return groups


def _accuracy(seeds: Sequence[Figures], part: Callable[[Figures], Figures]) -> str:
    values = [part(figures)["accuracy"] for figures in seeds]
    return "none scored" if None in values else mean_and_range(values)


def model_table(models: Sequence[Figures]) -> str:
    rows, notes = [], {"": f"Each perplexity is over {models[0]['tokens']:,} tokens."}
    for title, seeds in _by_title(models, "title").items():
        row = {"Model": title, "Perplexity": mean_and_range([seed["perplexity"] for seed in seeds])}
        for key, name in _SUITES.items():
            if suite := seeds[0].get(key):
                row[name] = _accuracy(seeds, itemgetter(key))
                known = 100 - 100 * suite["unknown"] / suite["total"]
                notes[key] = f"{name}: {suite['scored']:,} drawn from the {known:.1f}% it can read."
        if "epochs" in seeds[0]:
            row["Epochs"] = " + ".join(map(str, seeds[0]["epochs"]))
            row["Training, s"] = f"{mean(seed['train_seconds'] for seed in seeds):.0f}"
        rows.append(row)
    return "\n".join([_layout(rows), *notes.values(), ""])


def construction_table(models: Sequence[Figures]) -> str:
    rows: dict[str, dict[str, str]] = {}
    for title, seeds in _by_title(models, "pairs").items():
        constructions = [figures["pairs"]["constructions"] for figures in seeds]
        for name, tally in constructions[0].items():
            counts = f"{tally['scored']} / {tally['unknown']:,} / {tally['total']:,}"
            row = rows.setdefault(name, {"Construction": name, "Scored / unknown / all": counts})
            row[title] = _accuracy(constructions, itemgetter(name))
    return _layout(list(rows.values()))


def polarity_table(models: Sequence[Figures]) -> str:
    rows = []
    for title, seeds in _by_title(models, "polarity").items():
        found = [figures["polarity"] for figures in seeds]
        cells = {name: mean_and_range([seed[name] for seed in found]) for name in found[0]}
        rows.append({"Model": title, **cells})
    return _layout(rows) if rows else ""
