"""Score the clauses on CaRB, and count our own sentences that get a false asserted clause."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from spacy.language import Language

from projects.reports.figures import write_table
from projects.steps import run_script
from spacy_headsup.io.reading import read_lines
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.pipeline.passages import read_passages
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.queries.clauses import Clause, Part, Passage, find_clauses
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import Sentence

ANSWERS = Path(__file__).with_name("clause_answers")
_SAYING = frozenset({"said", "says", "told", "added", "adds"})

# The words of a predicate, of its first argument, and of all its other arguments.
Fact = tuple[Counter[str], Counter[str], Counter[str]]


def as_fact(predicate: str, first: str = "", *others: str) -> Fact:
    return Counter(predicate.split()), Counter(first.split()), Counter(" ".join(others).split())


def read_carb(folder: Path) -> dict[str, list[Fact]]:
    """Return the sentences in order. One with no tuple is left out, as in CaRB's own scorer."""
    gold = {line.strip(): list[Fact]() for line in read_lines(folder / "dev.txt")}
    for line in read_lines(folder / "dev.tsv"):
        sentence, predicate, *arguments = line.strip().split("\t")
        if sentence in gold:
            gold[sentence].append(as_fact(predicate, *(a for a in arguments if "C: " not in a)))
    return gold


def pair_scores(ours: Fact, gold: Fact) -> tuple[float, float]:
    """Return a pair's precision and recall."""
    readings = [ours, (ours[0], ours[2], ours[1])] if _SAYING & gold[0].keys() else [ours]
    best = 0.0, 0.0
    for reading in readings:
        has_parts = all(part or not wanted for part, wanted in zip(reading, gold, strict=True))
        if has_parts and reading[0] & gold[0]:
            shared = sum((a & b).total() for a, b in zip(reading, gold, strict=True))
            sizes = (sum(part.total() for part in fact) for fact in (reading, gold))
            best = max(best, (shared / next(sizes), shared / next(sizes)))
    return best


def carb_scores(sentences: Iterable[tuple[Sequence[Fact], Sequence[Fact]]]) -> dict[str, float]:
    """Each sentence is given as our tuples and the gold ones."""
    recalls, precision, count = [], 0.0, 0
    for ours, gold in sentences:
        scores = [[pair_scores(fact, wanted) for fact in ours] for wanted in gold]
        recalls += [max((recall for _, recall in row), default=0.0) for row in scores]
        pairs = [(p, g, o) for g, row in enumerate(scores) for o, (p, _) in enumerate(row)]
        while pairs:
            best, paired_gold, paired_ours = max(pairs, key=lambda pair: pair[0])
            pairs = [pair for pair in pairs if pair[1] != paired_gold and pair[2] != paired_ours]
            precision += best
        count += len(ours)
    precision, recall = 100 * precision / max(count, 1), 100 * fmean(recalls)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {"Precision": precision, "Recall": recall, "F1": f1}


def facts(passage: Passage) -> list[Fact]:
    """Every clause is a tuple, asserted or not. CaRB's words are tokens, so all are spaced."""
    [clauses] = find_clauses([passage._replace(spaces=[True] * len(passage.tree))], "en")
    return [
        as_fact(
            clause.predicate or "",
            clause.subject.text if clause.subject else "",
            *(part.text for part in (clause.object, clause.agent, *clause.others) if part),
        )
        for clause in clauses
    ]


def parsed_carb(nlp: Language, sentences: Iterable[str]) -> Iterator[Passage]:
    docs = (sentence_doc(nlp.vocab, Sentence.from_tokens(text.split())) for text in sentences)
    for doc in nlp.pipe(docs):
        [(_, passage)] = read_passages(doc, "")
        yield passage


class Answer(NamedTuple):
    """A clause that a sentence asserts. The README beside the sentences has their notation."""

    subject: str
    verb: str
    object: str
    is_negated: bool
    is_optional: bool

    def is_given_by(self, clause: Clause, tokens: Sequence[str]) -> bool:
        def is_right(words: str, part: Part | None) -> bool:
            return words == "*" or (tokens[part.head] if part else "_") in words.split()

        return (
            self.verb == ("=" if clause.verb is None else tokens[clause.verb])
            and self.is_negated == clause.is_negated
            and is_right(self.subject, clause.subject)
            and is_right(self.object, clause.agent if clause.is_passive else clause.object)
        )


def read_answers(file: Path) -> dict[str, list[Answer]]:
    def answer(written: str) -> Answer:
        subject, verb, third = written.lstrip("?-").split(" > ")
        marks = {"is_negated": "-" in written[:2], "is_optional": written[0] == "?"}
        return Answer(subject=subject, verb=verb, object=third, **marks)

    lines = (line.strip().split(" | ") for line in read_lines(file) if line[:1] != "#")
    return {sentence: [*map(answer, rest)] for sentence, *rest in lines if sentence}


def judged(
    passages: Sequence[Passage], answers: Sequence[Answer]
) -> tuple[list[Clause], list[Answer]]:
    """Return the asserted clauses that are false, and the answers that are missed."""
    false, missed = [], [answer for answer in answers if not answer.is_optional]
    for passage, clauses in zip(passages, find_clauses(passages, "en"), strict=True):
        for clause in (clause for clause in clauses if clause.is_asserted):
            given = [a for a in answers if a.is_given_by(clause, passage.tree.tokens)]
            missed = [answer for answer in missed if answer not in given]
            false += [] if given else [clause]
    return false, missed


def check_sentences(nlp: Language, file: Path) -> dict[str, str]:
    """Print each false clause. To assert nothing gives none, so what is found counts too."""
    answers, wrong, lacking = read_answers(file), 0, 0
    for (sentence, wanted), doc in zip(answers.items(), nlp.pipe(answers), strict=True):
        false, missed = judged([passage for _, passage in read_passages(doc, "")], wanted)
        wrong, lacking = wrong + bool(false), lacking + len(missed)
        for clause in false:
            print(f"{sentence}\n    gives: {clause.text}")
    total = sum(not answer.is_optional for wanted in answers.values() for answer in wanted)
    return {
        f"`{file.name}`: sentences with a false asserted clause": f"{wrong} of {len(answers)}",
        f"`{file.name}`: asserted clauses found": f"{total - lacking} of {total}",
    }


def main(data: Path, output: Path, methods: str = "refined,small") -> None:
    gold, table = read_carb(data / "en_carb"), {}
    sentences = [sentence for sentence in [*gold][len(gold) // 2 :] if gold[sentence]]
    for method in methods.split(","):
        nlp, _ = load_pipeline(ParserOptions(lang="en", method=method, labels=True))
        ours = map(facts, parsed_carb(nlp, sentences))
        scores = carb_scores(zip(ours, map(gold.__getitem__, sentences), strict=True))
        column = {f"CaRB's second half: {name}": f"{score:.1f}" for name, score in scores.items()}
        for file in sorted(ANSWERS.glob("*.txt")):
            column |= check_sentences(nlp, file)
        for row, figure in column.items():
            table.setdefault(row, {})[f"`{method}`"] = figure
    write_table(output, table)


if __name__ == "__main__":
    run_script(main)
