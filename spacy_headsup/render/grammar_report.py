"""A grammar's analysis for people: a summary for the terminal, and one HTML page."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from ..grammars.analysis import Analysis, Symbol
from ..grammars.retrieval import DEPTHS
from ..io.formats import Format
from ..io.outputs import check_all_replaceable, write_output
from .grammar_plots import alignment_svg, mapped_tree_svg

_FORMAT = Format("headsup-grammar-analysis")
_PHRASE_LABELS, _TAGS = 10, 30
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em; color: #222; background: white }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .3em .8em; border-top: 1px solid #ddd }
img { vertical-align: top; max-width: 100%; margin: 0 2em 1em 0 }
small { color: #666 }
"""


def _summary_rows(analysis: Analysis) -> list[tuple[str, str]]:
    labels, perplexity = analysis.labels, analysis.perplexity
    rows = {
        "Sentence F1": analysis.brackets.sentence_f1,
        "Corpus F1": analysis.brackets.corpus_f1,
        "Sentence F1 of right-branching": analysis.baselines["right_branching"].sentence_f1,
        "Sentence F1 of left-branching": analysis.baselines["left_branching"].sentence_f1,
        "Perplexity" + " (upper bound)" * analysis.has_z: perplexity.value,
        "Unknown words (%)": analysis.unknown_words,
        "Preterminal accuracy": labels.preterminal_accuracy,
        "Rule accuracy": labels.rule_accuracy,
        "Rule accuracy, anywhere in the sentence": labels.unanchored_rule_accuracy,
    }
    if analysis.attachment:
        rows["Unlabelled attachment score (UAS)"] = analysis.attachment["uas"]
        for name, score in analysis.attachment["uas_baselines"].items():
            rows[f"UAS with the {name.replace('_', ' ')} as head"] = score
    return [
        ("Sentences", f"{analysis.brackets.sentences:,}"),
        *((name, f"{value:.1f}") for name, value in rows.items()),
        ("Sentences left out of the perplexity", f"{perplexity.skipped:,}"),
    ]


def summary_text(analysis: Analysis) -> str:
    """Return the scores, and a compound PCFG's neighbours by z."""
    lines = [f"{name:<41} {value:>8}" for name, value in _summary_rows(analysis)]
    for found in analysis.neighbours:
        lines += ["", f"Nearest by z to: {found.sentence}"]
        lines += [f"  {cosine:.2f}  {text}" for text, cosine in found.nearest]
    return "\n".join(lines)


def retrieval_text(figures: dict[str, float]) -> str:
    rows = {"Right image above a wrong one (%)": ("pairwise_accuracy", "pairwise_chance")}
    rows |= {
        f"A right image among the first {depth} (%)": (f"recall_at_{depth}", f"chance_at_{depth}")
        for depth in DEPTHS
    }
    lines = [f"{figures['captions']:,} distinct captions and {figures['images']:,} images"]
    for name, (figure, chance) in rows.items():
        lines.append(f"{name:<41} {figures[figure]:>8.1f}  (by chance {figures[chance]:.1f})")
    return "\n".join(lines)


def check_report_folder(folder: Path) -> None:
    """Refuse at the start a folder in which the report would replace what it must not."""
    figures = *folder.glob("*terminals.svg"), *folder.glob("sample-*.svg")
    check_all_replaceable([folder / "index.html", folder / "analysis.json", *figures])


def write_report(analysis: Analysis, folder: Path) -> Path:
    """Write the figures, the listings as JSON, and a page that holds them all. Return the page."""
    check_report_folder(folder)
    labels = analysis.labels
    figures = {
        "nonterminals": alignment_svg(
            labels.nonterminals, "Nonterminals", labels=_PHRASE_LABELS, precision=True
        ),
        "preterminals": alignment_svg(labels.preterminals, "Preterminals", labels=_TAGS),
    }
    body = [
        f"<h1>A {analysis.kind} PCFG beside the gold trees</h1>",
        _table([], ([escape(name), value] for name, value in _summary_rows(analysis))),
        "<h2>Alignments</h2>",
        "<p>A row shows the gold labels of a symbol's words, or of those of its spans that are "
        "gold constituents. Precision is the share of its spans that are. A symbol that never "
        "meets a gold label has no row.</p>",
        *(_image(svg, f"Alignment of {name}") for name, svg in figures.items()),
        "<h2>Sample trees</h2>",
        "<p>The gold tree, then the grammar's. In red, the label that each symbol maps to.</p>",
    ]
    for number, (gold, tree) in enumerate(analysis.samples, 1):
        figures[f"sample-{number}"] = svg = mapped_tree_svg(tree, labels.mapping, gold.tree)
        body += [f"<h3>{escape(gold.sentence.text)}</h3>", _image(svg, "The two trees")]
    body += ["<h2>Nonterminals</h2>", _symbols(analysis.nonterminals, "rules", "phrases")]
    body += ["<h2>Preterminals</h2>", _symbols(analysis.preterminals, "words", "tokens")]
    if analysis.has_z:
        body += _latent(analysis)

    write_output(folder / "analysis.json", _FORMAT.text(analysis.to_dict()))
    for name, svg in figures.items():
        write_output(folder / f"{name}.svg", svg)
    head = f'<meta charset="utf-8"><title>Grammar analysis</title><style>{_STYLE}</style>'
    page = folder / "index.html"
    write_output(page, "\n".join(["<!doctype html>", head, *body, ""]))
    return page


def _image(svg: str, description: str) -> str:
    data = base64.b64encode(svg.encode()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out cells that are HTML already."""
    lines = ["".join(f"<th>{cell}</th>" for cell in header)] if header else []
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _listing(items: Iterable[tuple[str, float]], number_format: str) -> str:
    return "<br>".join(f"{escape(text)} <small>{n:{number_format}}</small>" for text, n in items)


def _symbols(symbols: Sequence[Symbol], expansions: str, yields: str) -> str:
    return _table(
        ["Symbol", "Maps to", "Uses", f"Likeliest {expansions}", f"Commonest {yields}"],
        (
            [
                symbol.name,
                escape(symbol.label or ""),
                f"{symbol.uses:,}",
                _listing(symbol.expansions, ".3f"),
                _listing(symbol.phrases, ","),
            ]
            for symbol in sorted(symbols, key=lambda symbol: -symbol.uses)
        ),
    )


def _latent(analysis: Analysis) -> list[str]:
    return [
        "<h2>Nearest sentences by z</h2>",
        _table(
            ["Sentence", "Neighbours, with the cosine"],
            ([escape(n.sentence), _listing(n.nearest, ".2f")] for n in analysis.neighbours),
        ),
        "<h2>Subtrees along the first principal component of z</h2>",
        _table(
            ["Subtree", "Phrases", "One end", "The other end"],
            (
                [escape(axis.subtree), f"{axis.phrases:,}"]
                + ["<br>".join(map(escape, end)) for end in (axis.low, axis.high)]
                for axis in analysis.subtrees
            ),
        ),
    ]
