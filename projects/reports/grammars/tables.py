"""Table 4 of Heads-up and the talk's table, as Markdown."""

from collections.abc import Sequence
from itertools import product
from statistics import mean
from typing import Any

from projects.reports.grammars.corpora import DOMAINS
from projects.reports.grammars.runs import KINDS, STARTS, Run
from projects.reports.markdown_tables import grid_table, markdown_table, mean_and_range

Row = dict[str, Any]

_BASELINES = {
    "random": "Random trees",
    "left_branching": "Left-branching",
    "right_branching": "Right-branching",
}
_DOMAIN_NAMES = [name for name, *_ in DOMAINS.values()]


def make_row(run: Run, training: Row, figures: Row) -> Row:
    return {
        "corpus": run.corpus.name,
        "source": run.source,
        "seed": run.seed,
        "train_sentences": training["train_sentences"],
        "epochs": len(training["epochs"]),
        "train_seconds": training["seconds"],
        "guide_agreement": training["guide_agreement"],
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
        ["Corpus", "Shapes", *columns.values(), "Sentences × epochs, time"],
        (
            [
                row["corpus"],
                "Gold" if row["source"] == "gold" else f"`{row['source']}`",
                *_figures(row, *columns),
                _budget(row),
            ]
            for row in rows
            if row["source"] not in STARTS
        ),
    )


def talk_table(rows: Sequence[Row]) -> str:
    """For each corpus, the grammars from raw text alone, under the trees that need no grammar."""
    by_corpus: dict[str, list[Row]] = {}
    for row in (run for run in rows if run["source"] in STARTS):
        if row["corpus"] not in _DOMAIN_NAMES:
            by_corpus.setdefault(row["corpus"], []).append(row)
    return "\n".join(f"## {name}\n\n{_from_text(runs)}" for name, runs in by_corpus.items())


def domain_table(rows: Sequence[Row]) -> str:
    """The grammars that are trained and scored in one domain, from a random start."""
    table: dict[str, dict[str, float | str]] = {}
    for domain, kind in product(_DOMAIN_NAMES, KINDS):
        runs = [row for row in rows if (row["corpus"], row["kind"]) == (domain, kind)]
        if not runs:
            continue
        best = f"{domain}, best seed"
        for key, name in _BASELINES.items():
            table.setdefault(name, {}).update({domain: runs[0]["tests"]["MCTB"][key], best: ""})
        f1 = [run["tests"]["MCTB"]["grammar"] for run in runs]
        cells = {domain: mean_and_range(f1), best: max(f1)}
        table.setdefault(f"{kind.capitalize()} PCFG", {}).update(cells)
    return grid_table(table)


def _from_text(rows: Sequence[Row]) -> str:
    tests, more = rows[0]["tests"], ("Perplexity", "Preterminal accuracy", "Agreement", "Training")
    lines = [
        [name, "", *(f"{figures[key]:.1f}" for figures in tests.values())]
        for key, name in _BASELINES.items()
    ]
    for start in STARTS:
        started = [row for row in rows if row["source"] == start]
        if started and start != "random":
            lines.append(
                ["The guide alone", f"`{start}`", *_figures(started[0]["guide_f1"], *tests)]
            )
        by_kind = ([row for row in started if row["kind"] == kind] for kind in KINDS)
        lines += [_over_seeds(seeds) for seeds in by_kind if seeds]
    header = ["Model", "Start", *(f"F1 on {name}" for name in tests), *more]
    return markdown_table(header, (line + [""] * (len(header) - len(line)) for line in lines))


def _over_seeds(seeds: Sequence[Row]) -> list[str]:
    keys = "perplexity", "preterminal_accuracy", "guide_agreement", "train_seconds"
    known = (key for key in keys if seeds[0][key] is not None)
    row = seeds[0] | {key: mean(seed[key] for seed in seeds) for key in known}
    perplexity, *others = _figures(row, *keys[:3])
    return [
        f"{row['kind'].capitalize()} PCFG",
        f"`{row['source']}`",
        *(
            mean_and_range([seed["tests"][name]["grammar"] for seed in seeds])
            for name in row["tests"]
        ),
        "≤ " * row["perplexity_is_bound"] + perplexity,
        *others,
        _budget(row),
    ]
