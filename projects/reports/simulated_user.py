"""Count the corrections of a simulated user, who changes each tree until it is the gold one."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from projects.data.corpora import open_corpora
from projects.reports.figures import write_table
from projects.steps import run_script
from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.annotation.draft import Draft, labels_at
from spacy_headsup.annotation.guessing import Guesser
from spacy_headsup.annotation.keys import key_of
from spacy_headsup.annotation.session import Order, Session
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.runs import ParserOptions
from spacy_headsup.runs.annotate import PipelineLearner
from spacy_headsup.trees import GoldTree, Span
from spacy_headsup.trees.tree import span_within

LESSONS = 10, 25, 50, 100, 150


class Unsaved(PipelineLearner):
    def save(self) -> str:
        return "memory"


@dataclass(frozen=True)
class Way:
    reparses: bool
    learns: bool
    order: Order = "random"


WAYS = {
    "No parsing again, no learning": Way(False, False),
    "Parsing again": Way(True, False),
    "Learning": Way(False, True),
    "Both, in random order": Way(True, True),
    "Both, least sure first": Way(True, True, "unsure"),
}


def next_phrase(draft: Draft, gold: GoldTree) -> tuple[Span, tuple[str, ...]] | None:
    """Make the widest missing phrase, else mend a label, else remove a phrase.

    As in F1, it does not matter where a mark hangs.
    """
    words = [at for at, is_scored in enumerate(gold.is_scored) if is_scored]
    wanted = {node.span: labels_at(gold.scored, node.span) for node in gold.scored.nodes}
    present, changes = set(), []
    for span in dict.fromkeys(node.span for node in draft.tree.nodes):
        if (inner := span_within(words, span))[0] < inner[1]:
            labels = () if inner in present else wanted.get(inner, ())
            present.add(inner)
            changes += [(span, labels)] * (labels != labels_at(draft.tree, span))
    missing = sorted(wanted.keys() - present, key=lambda span: (span[0] - span[1], span))
    made = [((words[a], words[b - 1] + 1), wanted[a, b]) for a, b in missing]
    return next(iter(made + sorted(changes, key=lambda change: not change[1])), None)


def corrected(draft: Draft, gold: GoldTree, way: Way, counts: Counter[str]) -> Draft:
    draft = draft if way.reparses else replace(draft, reparse=None)
    while change := next_phrase(draft, gold):
        draft = draft.with_phrase(*change)
        counts["Phrases and labels"] += 1
    for at, tag in enumerate(gold.tree.tags):
        if draft.tree.tags[at] != tag:
            draft = draft.with_tag(at, tag)
            counts["Tags"] += 1
    return draft


def simulate(
    gold: Sequence[GoldTree], learner: Unsaved, guesser: Guesser, way: Way
) -> Counter[str]:
    by_key, counts = {key_of(truth.sentence): truth for truth in gold}, Counter[str]()
    with (
        tempfile.TemporaryDirectory() as folder,
        AcceptedTrees.opened(Path(folder, "trees.mrg")) as accepted,
    ):
        session = Session((truth.sentence for truth in gold), accepted, guesser, learner, way.order)
        while session.work():
            pass
        session.go_on()
        while session.shown:
            truth = by_key[session.shown.key]
            session.correct(partial(corrected, gold=truth, way=way, counts=counts))
            session.accept()
            if way.learns and len(session.trees) in LESSONS:
                session.ask_to_learn()
                session.work()
    return counts


def main(
    data: Path,
    output: Path,
    only: str = "Indonesian,Japanese",
    size: int = 200,
    tuning: bool = False,
) -> None:
    rows: dict[str, dict[str, str]] = {name: {} for name in WAYS}
    for corpus in (known for known in open_corpora(data) if known.name in only.split(",")):
        gold = (corpus.tuning if tuning else corpus.test)(size)
        nlp, parser = load_pipeline(
            ParserOptions(lang=corpus.language, labels=True), tokenised=True
        )
        learner = Unsaved(
            nlp=nlp, parser=parser, start=parser.learned, folder=Path(), treebank=Path()
        )
        guesser = Guesser.of(parser.core())
        for name, way in WAYS.items():
            counts = simulate(gold, learner, guesser, way)
            rows[name] |= {f"{corpus.name}: {key.lower()}": f"{n:,}" for key, n in counts.items()}
            print(name, rows[name], flush=True)
    write_table(output, rows)


if __name__ == "__main__":
    run_script(main)
