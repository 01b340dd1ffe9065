"""The table of clauses."""

from collections.abc import Iterator

from ..queries.clauses import Clause, Part, Passage, find_clauses
from .analysed import Analysed
from .rows import Carrying, Row, input_columns, sentence_place

# The marks stand beside the three parts whose meaning they change.
_COLUMNS = (
    "sentence clause subject predicate object is_negated is_asserted is_passive agent others "
    "within text sentence_text language"
)
HEADER = ["file", "id", "line", *_COLUMNS.split()]


def clause_rows(analysed: Analysed) -> Iterator[Carrying]:
    """Sentences are counted from 1 in their record, and clauses in their sentence."""
    record, passages, end = analysed.record, [], 0
    for sentence in analysed.sentences:
        start, following = sentence.characters()
        passages.append(Passage(sentence.tree, sentence.sentence.spaces, record.text[end:start]))
        end = following
    found, columns = find_clauses(passages, record.language), input_columns(analysed)
    for number, (sentence, clauses) in enumerate(zip(analysed.sentences, found, strict=True), 1):
        place = sentence_place(analysed, number, sentence)
        source = {"sentence_text": place.pop("text"), "language": record.language}
        numbers = {clause: at for at, clause in enumerate(clauses, 1)}
        for clause in clauses:
            yield Carrying(place | _cells(clause, numbers) | source, columns)


def _cells(clause: Clause, numbers: dict[Clause, int]) -> Row:
    return {
        "clause": numbers[clause],
        "subject": _text(clause.subject),
        "predicate": clause.predicate,
        "object": _text(clause.object),
        "is_negated": clause.is_negated,
        "is_asserted": clause.is_asserted,
        "is_passive": clause.is_passive,
        "agent": _text(clause.agent),
        "others": " | ".join(part.text for part in clause.others) or None,
        "within": clause.within and numbers[clause.within],
        "text": clause.text,
    }


def _text(part: Part | None) -> str | None:
    return part.text if part else None
