"""Which English clauses the sentence itself claims. What no rule here knows is not asserted."""

from collections.abc import Container

from ...trees import is_word
from .frames import Frame
from .graph import Graph, Role
from .lexicon import (
    ACHIEVING,
    CAUSES,
    CONDITIONS,
    DEFINITE,
    FUTURE,
    HEDGES,
    KNOWING,
    PARTICIPLE_MARKS,
    QUANTIFIERS,
    SAYING,
    SEEKING,
    SUPPOSING,
    TIMES,
    VERB_HEDGES,
    VIEWPOINTS,
)
from .misparses import is_misparsed
from .stated import give_report

_PHRASAL_CONDITIONS = frozenset({"long", "condition", "case", "event"})
_CUES = HEDGES | VERB_HEDGES | VIEWPOINTS | CONDITIONS | SUPPOSING | _PHRASAL_CONDITIONS
_CUES |= {"without"}
_MAIN = frozenset({"root", "conj", "parataxis", "appos"})
_COMPLEMENTS = ("obj", "ccomp", "xcomp")


def mark_assertion(
    graph: Graph, frames: list[Frame], owners: list[Frame | None], quoted: Container[int]
) -> None:
    # A hedge, a condition or a report takes in all that lies in these clauses or is joined to them.
    hedged = set() if _CUES.isdisjoint(graph.words) else _hedged_by_words(graph, owners)
    for frame in frames:
        if frame.parent and frame.relation in ("advcl", "parataxis", "conj"):
            if _is_reporter(frame):
                hedged |= _reported_by(frame, frame.parent.first, has_quotes=bool(quoted))
            elif _is_condition(frame):
                hedged |= {frame.parent.first, frame.parent.tensed.first}
    # The clauses that stand where a claim can, and those of them that nothing hedges.
    placed: set[Frame] = set()
    unhedged: set[Frame] = set()
    for frame in frames:
        parent, first = frame.parent, frame.first
        if not parent:
            is_placed = frame.relation in _MAIN and not graph.is_question and _is_statement(frame)
        elif first is not frame:
            is_alike = frame.is_finite or not first.is_finite
            is_placed = is_alike and first in unhedged and not _may_be_reported(frame, first)
        elif parent.first.reporter is frame:
            is_placed = parent.first in placed
        else:
            is_placed = parent in unhedged and _is_claimed_in(frame, parent)
        if is_placed:
            placed.add(frame)
            if not (frame in hedged or frame.verb in quoted or is_misparsed(frame)):
                unhedged.add(frame)
        frame.is_asserted = (
            frame in unhedged
            and frame.subject is not None
            and not frame.is_doubtful
            and (frame.is_apposition or not _has_modal(frame))
        )
        if parent and frame.relation == "advcl" and _is_aside(frame, parent):
            parent.asides += (frame.head,)


def _hedged_by_words(graph: Graph, owners: list[Frame | None]) -> set[Frame]:
    found: set[Frame] = set()
    for token, word in enumerate(graph.words):
        if word not in _CUES or not (frame := owners[token]):
            continue
        head = graph.heads[token]
        if word in HEDGES or (word in VERB_HEDGES and head == frame.head):
            found.add(frame)
        elif word in VIEWPOINTS:
            if graph.words_below(token, "case") & {"in", "by", "per"} and head == frame.head:
                found.add(frame)
        elif word == "without":
            # As in "without water, they die".
            if graph.start(frame.head) != token or frame.head == head or frame.is_past:
                continue
            found.add(frame)
        elif _opens_condition(graph, token):
            is_inside = frame.head in (token, head) and frame.first.relation != "ccomp"
            if is_inside and frame.parent:
                above = frame.first.parent or frame.first
                found |= {frame, above, above.tensed}
            elif frame.first.relation != "ccomp" or head != frame.head:
                found.add(frame)
        else:
            continue
        # A parser may hang these too low, and at a sentence's edge they are about all of it.
        if token == 0 or (word == "according" and graph.word(token - 1) == ","):
            while frame.parent:
                frame = frame.parent
            found.add(frame)
    # What follows the last conjunct may be about the first too.
    return found | {frame.first for frame in found if _ends_in_condition(frame)}


def _ends_in_condition(frame: Frame) -> bool:
    graph = frame.graph
    return any(graph.words_below(at, "mark") & CONDITIONS for at in frame.below.get("advcl", ()))


def _opens_condition(graph: Graph, token: int) -> bool:
    word, before, after = graph.words[token], graph.word(token - 1), graph.word(token + 1)
    if word == "long":
        return before in ("as", "so") and after == "as"
    if word in _PHRASAL_CONDITIONS:
        preposition = graph.word(token - 2) if before == "the" else before
        return preposition in ("in", "on") and (before != "the" or after in ("of", "that"))
    if word in SUPPOSING:
        is_verb = graph.relations[token] not in ("mark", "case", "advcl")
        return after == "that" or not (is_verb or graph.below(token, "obj", "aux"))
    return word in CONDITIONS and not (word == "if" and before == "as")


def _is_reporter(frame: Frame) -> bool:
    """As in "the plan, she said, has failed" and "as the press claims"."""
    graph = frame.graph
    if frame.relation == "advcl":
        return frame.word in SAYING and "ccomp" not in frame.below and frame.marks == {"as"}
    if frame.relation == "conj":  # As ", recalled the teacher" is misread.
        is_last = frame.first.conjuncts[-1:] == (frame,)
        return frame.word in SAYING and is_last and frame.below.keys().isdisjoint(("cc", "ccomp"))
    if frame.is_copular or "ccomp" in frame.below or graph.word(graph.start(frame.head) - 1) == ";":
        return False
    return frame.word in SAYING or not any(map(frame.below.get, (*_COMPLEMENTS, "obl")))


def _reported_by(reporter: Frame, host: Frame, *, has_quotes: bool) -> set[Frame]:
    """One that ends the sentence may tell whose all of it is, wherever the parser has hung it."""
    graph, found = reporter.graph, {host}
    if reporter.relation != "conj" and (has_quotes or reporter.word in SAYING):
        host.reporter = reporter
        if reporter.relation == "parataxis":
            give_report(reporter, host)
    if not any(map(is_word, graph.tokens[graph.extent(Role(reporter.head, -1))[1] :])):
        while host.parent:
            found.add(host := host.parent.first)
    return found


def _is_condition(frame: Frame) -> bool:
    """As in "had she known" and "when it rains"."""
    if frame.relation != "advcl":
        return False
    marks = frame.marks
    is_timeless = not marks.isdisjoint({"when", "once", "where"}) and not frame.is_past
    return is_timeless or (not marks and frame.is_inverted)


def _is_statement(frame: Frame) -> bool:
    graph = frame.graph
    if frame.is_apposition:
        return True
    if not frame.is_finite or not frame.subject or frame.marks - CAUSES:
        return False
    if frame.is_inverted and not frame.is_negated and not frame.is_copular:
        return False
    start = graph.start(frame.head)
    is_asking = graph.tags[start].startswith("W") and not graph.below(start, "acl", "advcl")
    return not (is_asking and graph.heads[start] in (frame.head, frame.subject.head))


def _has_modal(frame: Frame) -> bool:
    graph, leader = frame.graph, frame.leader
    return graph.tags[leader] == "MD" and graph.words[leader] not in FUTURE


def _may_be_reported(frame: Frame, above: Frame) -> bool:
    """In "he said that it broke and fell", a parser cannot be trusted on where the report ends."""
    reports = above.below.get("ccomp", ())
    return any(above.head < at < frame.head for at in reports) and frame.word not in SAYING


def _is_claimed_in(frame: Frame, parent: Frame) -> bool:
    """Tell whether it is claimed, given that nothing hedges the clause that holds it."""
    graph, relation = frame.graph, frame.relation
    if frame.antecedent and relation in ("acl", "appos", "advcl"):
        return _is_about_something_real(frame, parent, frame.antecedent.head)
    above = graph.heads[frame.head] or 0
    is_on_verb = above == parent.head or graph.relations[above] == "xcomp"
    if not is_on_verb or _may_be_reported(frame, parent):
        return False
    if relation == "parataxis":
        is_report = parent.word in SAYING or not parent.is_asserted
        return not is_report and _is_statement(frame)
    holds = bool(parent.is_asserted) and not parent.is_negated
    marks = frame.marks
    if relation == "xcomp":
        is_verbal = marks <= {"to"} and not (frame.is_passive and not frame.helpers)
        return holds and parent.word in ACHIEVING and is_verbal
    if relation == "ccomp":
        is_plain = marks <= {"that"} and not graph.tags[graph.start(frame.head)].startswith("W")
        return holds and parent.word in KNOWING and is_plain and frame.is_finite
    if relation != "advcl" or len(marks) > 1:
        return False
    # "She did not go because it rained" may deny the reason.
    is_apart = _is_apart(frame, parent)
    if frame.is_finite:
        is_fact = bool(marks & CAUSES or (marks & TIMES and frame.is_past))
        return is_fact and (holds or is_apart)
    is_participle = graph.tags[frame.leader] in ("VBG", "VBN") and not frame.has_subject
    is_linked = bool(marks & PARTICIPLE_MARKS) if marks else is_apart
    return holds and is_participle and is_linked and parent.is_past


def _is_aside(frame: Frame, parent: Frame) -> bool:
    """Tell whether its parent means the same without it."""
    if not (frame.subject and _is_apart(frame, parent)):
        return False
    if frame.is_asserted or not parent.is_asserted:
        return bool(frame.is_asserted)
    if frame.marks:
        return frame.marks <= CAUSES | {"while"}
    return frame.graph.tags[frame.leader] == "VBG" and frame.head > parent.head


def _is_apart(frame: Frame, parent: Frame) -> bool:
    return frame.head < parent.head or frame.graph.is_set_off(frame.head)


def _is_about_something_real(frame: Frame, host: Frame, noun: int) -> bool:
    """It is in "the nurse who came", and not in "we need a nurse who drives"."""
    graph = frame.graph
    if host.head == noun and (host.is_negated or not host.is_asserted):
        return False
    determiners = graph.words_below(noun, "det", "amod", "cc")
    if graph.words[noun] in QUANTIFIERS or determiners & QUANTIFIERS:
        return False
    is_name = graph.tags[noun].startswith("NNP")
    is_definite = is_name or bool(determiners & DEFINITE) or _is_possessed(graph, noun)
    if is_definite and (graph.is_set_off(frame.head) or (is_name and frame.is_apposition)):
        return True
    is_to_come = graph.words[host.tensed.leader] in FUTURE and not frame.is_past
    if not host.is_asserted or is_to_come:
        return False
    if is_definite:
        return True
    # "Dogs that bark do not bite" is about a kind.
    is_kind = bool(host.subject and host.subject.head == noun) and not host.is_past
    return not (host.is_negated or host.word in SEEKING or is_kind or _is_lacking(graph, noun))


def _is_possessed(graph: Graph, noun: int) -> bool:
    return any(graph.subtypes[child] == "nmod:poss" for child in graph.children[noun])


def _is_lacking(graph: Graph, noun: int) -> bool:
    """As in "without a key that fits" and "the search for a cure that works"."""
    return bool(graph.words_below(noun, "case") & {"without", "for", "like", "instead", "than"})
