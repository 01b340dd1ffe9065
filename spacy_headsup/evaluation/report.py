"""The report of `headsup evaluate`, as data and as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..trees import GoldTree, Tree
from ..trees.tree import PHRASE_LABEL
from . import labelled
from .baselines import baseline_scores
from .labelled import LabelledScores
from .scores import CONVENTIONS, paired_test, score_trees

PAPER_LABELS = ("SBAR", "NP", "VP", "PP", "ADJP", "ADVP")
_SHOWN_LABELS = 10


def bracket_report(
    predicted: Sequence[Tree],
    gold: Sequence[GoldTree],
    controls: Mapping[str, Sequence[Tree]],
    rival: Sequence[Tree] | None,
    short: Mapping[GoldTree, Tree] | None = None,
) -> dict[str, Any]:
    """`short` has the trees of the sentences under two words, which only labelled F1 counts."""
    scores = score_trees(predicted, gold)
    beside = {name: score_trees(trees, gold) for name, trees in controls.items()}
    report = {
        **scores.to_dict(),
        "conventions": CONVENTIONS,
        "baselines": {
            name: {"sentence_f1": other.sentence_f1, "corpus_f1": other.corpus_f1}
            for name, other in (beside | baseline_scores(gold)).items()
        },
    }
    if any(node.label != PHRASE_LABEL for tree in predicted for node in tree.nodes):
        short = short or {}
        report |= LabelledScores.of([*predicted, *short.values()], [*gold, *short]).to_dict()
        report["conventions"] = f"{CONVENTIONS} {labelled.CONVENTIONS}"
    if rival is not None:
        rival_scores = score_trees(rival, gold)
        report["compared"] = {
            "sentence_f1": rival_scores.sentence_f1,
            **paired_test(scores, rival_scores),
        }
    return report


def _row(name: str, first: str, second: str) -> str:
    return f"{name.replace('_', ' '):<22}  {first:<22}  {second}"


def _with_interval(report: Mapping[str, Any], key: str) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(report[key], *report[f"{key}_interval"])


def _baseline_rows(report: Mapping[str, Any]) -> Iterator[str]:
    for name, figures in report["baselines"].items():
        yield _row(name, *(f"{figure:.1f}" for figure in figures.values()))


def _bracket_lines(report: Mapping[str, Any]) -> list[str]:
    recall = report["label_recall"]
    labels = [*(label for label in PAPER_LABELS if label in recall), *recall]
    shown = list(dict.fromkeys(labels))[:_SHOWN_LABELS]
    return [
        _row("", "Sentence F1 (95%)", "Corpus F1 (95%)"),
        _row("this system", *(_with_interval(report, key) for key in ("sentence_f1", "corpus_f1"))),
        *_baseline_rows(report),
        "",
        f"Precision {report['precision']:.1f}, recall {report['recall']:.1f}",
        "Recall by gold label: " + ", ".join(f"{label} {recall[label]:.1f}" for label in shown),
        "Sentence F1 by words: "
        + ", ".join(f"{band}: {f1:.1f}" for band, f1 in report["f1_by_length"].items()),
    ]


def _phrase_lines(report: Mapping[str, Any]) -> list[str]:
    commonest = list(report["recall_by_head"].items())[:_SHOWN_LABELS]
    crossing = f"{report['crossing_share']:.1f}"
    return [
        _row("", "Phrase recall (95%)", "Crossing share"),
        _row("this system", _with_interval(report, "phrase_recall"), crossing),
        *_baseline_rows(report),
        "",
        f"Recall of the {report['phrases']:,} phrases by their head's tag: "
        + ", ".join(f"{tag} {recall:.1f}" for tag, recall in commonest),
    ]


def _attachment_lines(report: Mapping[str, Any]) -> Iterator[str]:
    figures = "UAS {uas:.2f}, LAS {las:.2f}, UPOS {upos:.2f}"
    if "las" in report:
        yield figures.format(**report) + " (with punctuation, and without relations' subtypes)"
        if theirs := report.get("compared_attachment"):
            yield "The other system: " + figures.format(**theirs)
        if cuts := report.get("segmentation_f1"):
            yield "Sentences {sentences:.2f}, tokens {tokens:.2f}, words {words:.2f}".format(**cuts)
        yield ""


def format_report(report: Mapping[str, Any]) -> str:
    is_of_phrases = "phrase_recall" in report
    lines = [
        f"{report['system']}: {report['sentences']:,} sentences, dialect {report['dialect']}",
        "",
        *_attachment_lines(report),
    ]
    if "segmentation_f1" in report:
        return "\n".join([*lines, report["conventions"]])
    lines += (_phrase_lines if is_of_phrases else _bracket_lines)(report)
    if failed := report["failed_sentences"]:
        lines.append(f"Sentences that the system failed on, and that score 0: {failed:,}")
    if differing := report.get("differing_sentences"):
        lines.append(f"Sentences whose tokens differ, and that are left out: {differing:,}")
    if left_out := report.get("left_out"):
        counts = ", ".join(f"{label} {count:,}" for label, count in left_out.items())
        lines.append(f"Gold leaves that are not text, and are left out: {counts}")
    if "labelled_f1" in report:
        commonest = list(report["by_label"].items())[:_SHOWN_LABELS]
        lines += [
            "Labelled F1 {labelled_f1:.2f}: precision {labelled_precision:.2f}, "
            "recall {labelled_recall:.2f}".format(**report),
            "Labelled F1 by label: "
            + ", ".join(f"{label} {figures['f1']:.1f}" for label, figures in commonest),
        ]
    if "tag_accuracy" in report:
        lines.append(f"Tag accuracy, without punctuation: {report['tag_accuracy']:.1f}")
    if compared := report.get("compared"):
        theirs = compared["phrase_recall" if is_of_phrases else "sentence_f1"]
        lines.append(
            f"Against the other system's {theirs:.1f}: "
            + "{difference:+.1f} "
            "({interval[0]:+.1f} to {interval[1]:+.1f}), "
            "p = {p_value:.4f} by paired randomisation".format(**compared)
        )
    lines += ["", report["conventions"]]
    if (removed := report.get("punctuation_removed_before_parsing")) is not None:
        lines.append(
            "Punctuation was removed before parsing, as in the papers."
            if removed
            else "The parser read the punctuation; the papers remove it (--remove-punctuation)."
        )
    if report.get("cues_counted_on_scored_words"):
        lines.append("The cues were counted on this treebank's words, without its trees or tags.")
    return "\n".join(lines)
