"""Which English clauses are negated, and where a negation or an "or" leaves a clause in doubt."""

from .frames import Frame
from .graph import Graph
from .lexicon import (
    NEGATING_NOUNS,
    NEGATIVE_ADVERBS,
    NEGATIVE_PRONOUNS,
    NEGATORS,
    NOT,
    UNDOING,
)

_ARGUMENTS = frozenset({"nsubj", "obj", "iobj", "xcomp"})
# The ways by which a negator reaches the noun that it negates.
_DETERMINING = frozenset({"det", "advmod", "cc", "amod", "nummod", "compound"})


def mark_negation(graph: Graph, frames: list[Frame], owners: list[Frame | None]) -> None:
    # For each frame, the phrases that are negative: its own head, a subject or an object.
    negative: dict[Frame, list[int]] = {}
    if not NEGATORS.isdisjoint(graph.words):
        for token, word in enumerate(graph.words):
            if word in NEGATORS and (frame := owners[token]) and not _is_idiom(graph, token):
                negative.setdefault(frame, []).extend(_negated(frame, token))
    for frame in frames:
        found = negative.get(frame)
        frame.is_negated = bool(found)
        if found and (len(found) > 1 or _is_corrected(frame)):
            frame.is_doubtful = True
    for frame in frames:
        if frame.conjuncts:
            _spread(frame, negative.get(frame, []))
        elif frame.first is frame and frame.relation == "conj":
            frame.is_doubtful = True


def _is_idiom(graph: Graph, token: int) -> bool:
    word, following = graph.words[token], graph.word(token + 1)
    if word == "without":
        return graph.relations[token] != "mark"
    if word == "no" and graph.relations[token] not in ("det", "advmod"):
        return True
    is_bound = following in ("more", "later", "sooner", "other") and graph.word(token + 2) == "than"
    is_hyphened = following == "-" and not graph.spaces[token] and graph.word(token + 2) != "one"
    return is_bound or is_hyphened or (following in UNDOING and word != "never")


def _negated(frame: Frame, token: int) -> list[int]:
    """Return the phrase through which the word negates the clause, if it does."""
    graph = frame.graph
    word, head, relation = graph.words[token], graph.heads[token], graph.relations[token]
    if head is None or token == frame.head:
        return [token]
    if word == "no" and graph.word(token + 1) in ("longer", "more") and relation != "det":
        frame.negators += (token, token + 1)
        return [frame.head]
    if head == frame.head and relation not in ("nsubj", "obj", "iobj", "obl", "det", "nmod"):
        if frame.is_apposition:
            frame.is_doubtful = True
        elif not (frame.is_copular and frame.object and token not in frame.object.without):
            frame.negators += (token,)
        return [head]
    phrase = token
    if word not in NEGATIVE_PRONOUNS or relation in _DETERMINING:
        while graph.relations[phrase] in _DETERMINING and phrase != frame.head:
            phrase = above if (above := graph.heads[phrase]) is not None else frame.head
    relation = graph.relations[phrase]
    # "He does not always win" is negated, and "not long after, he won" is not.
    is_loose = token < frame.leader and not frame.is_inverted
    if phrase == frame.head and is_loose and not frame.is_apposition:
        frame.is_doubtful = True
        return []
    if phrase == frame.head or (graph.heads[phrase] == frame.head and relation in _ARGUMENTS):
        # "A never forgotten day" and "a not unusual case" deny nothing of the clause.
        is_of_adjective = word in NEGATIVE_ADVERBS and graph.relations[head] == "amod"
        return [] if is_of_adjective and graph.words[head] not in ("many", "much") else [phrase]
    if relation == "conj" and word in NOT | {"no", "nor"}:
        return []
    if relation == "obl" and graph.heads[phrase] == frame.head:
        is_fronted = phrase < frame.head and frame.is_inverted
        if is_fronted or graph.words[phrase] in NEGATING_NOUNS | {"nobody", "none", "neither"}:
            return [phrase]
        if word in ("no", "nothing") and graph.words_below(phrase, "case") & {"with", "for", "in"}:
            return []
    frame.is_doubtful = True
    return []


def _is_corrected(frame: Frame) -> bool:
    """In "she bought not apples but pears", the object is neither denied nor claimed whole."""
    graph, role = frame.graph, frame.object
    if not role:
        return False
    later = (at for at in graph.below(role.head, "conj") if at not in role.without)
    return any("but" in graph.words_below(at, "cc") for at in later)


def _spread(first: Frame, negative: list[int]) -> None:
    """Both are denied by "not A or B", neither for sure by "not A and B", and "A or B" is open."""
    graph = first.graph
    has_negative_subject = bool(first.subject and first.subject.head in negative)
    group = [first, *sorted(first.conjuncts, key=lambda frame: frame.head)]
    conjunction = "and"
    for at, frame in reversed(list(enumerate(group))[1:]):
        # In "A, B or C", the "or" is B's too.
        conjunction = min(graph.words_below(frame.head, "cc"), default=conjunction)
        frame.is_doubtful |= conjunction in ("rather", "instead", "let", "much")
        shares_subject = not frame.has_subject
        is_in_scope = (has_negative_subject and shares_subject) or (
            bool(first.negators)
            and shares_subject
            and conjunction not in ("but", "yet")
            and (frame.shares_helpers or conjunction == "or" or _shares_adverb(first, frame))
        )
        if is_in_scope and not frame.is_negated:
            frame.is_negated = True
            frame.negators = () if has_negative_subject else first.negators
        is_open = (
            conjunction not in ("or", "nor")
            if is_in_scope
            else conjunction.endswith("or") and conjunction != "nor"
        )
        for doubted in group[: at + 1] if is_open else ():
            doubted.is_doubtful = True


def _shares_adverb(first: Frame, frame: Frame) -> bool:
    """As "never drinks and drives" may."""
    tags = first.graph.tags
    is_simple = not first.helpers and not frame.helpers and not frame.is_negated
    return is_simple and tags[first.head] == tags[frame.head]
