"""Which tokens are a clause's predicate, and which phrases are its complements and modifiers."""

from .frames import VERB_TAGS, Frame
from .graph import Role
from .lexicon import CONNECTIVES, NEGATIVE_ADVERBS

# What hangs on "calm" in "the sea was calm today", and is no part of the phrase.
_OF_THE_CLAUSE = frozenset(
    {"nsubj", "csubj", "cop", "aux", "mark", "expl", "obl", "advcl", "ccomp", "xcomp", "advmod"}
    | {"cc", "parataxis", "discourse", "vocative", "dislocated", "obj", "iobj"}
)
_NO_PARTS = frozenset(
    {"cop", "aux", "mark", "expl", "cc", "conj", "parataxis", "discourse", "vocative"}
    | {"reparandum", "goeswith", "list"}
)


def outside_phrase(frame: Frame) -> set[int]:
    """Return the dependents of a copula's complement that belong to the clause."""
    graph, head = frame.graph, frame.head
    outside = {at for at in graph.children[head] if graph.relations[at] in _OF_THE_CLAUSE}
    for child in frame.below.get("conj", ()):
        if graph.tags[child] in VERB_TAGS or graph.below(child, "cop", "nsubj"):
            outside.add(child)
    # Where the copula comes last, what stands before the subject is not the complement's.
    if frame.subject and frame.subject.head < head:
        outside.update(at for at in graph.children[head] if at < frame.subject.head)
    is_gradable = graph.tags[head].startswith(("JJ", "RB", "AD"))
    if is_gradable and graph.heads[head - 1] == head and graph.relations[head - 1] == "advmod":
        outside -= {head - 1} if graph.words[head - 1] not in NEGATIVE_ADVERBS else set()
    if not any(child in outside for child in frame.below.get("conj", ())):
        outside -= {at for at in frame.below.get("cc", ()) if at > frame.verb}
    return outside


def predicate_tokens(frame: Frame) -> list[int]:
    """Return its auxiliaries, its negation, its verb and its particles."""
    graph, below = frame.graph, frame.below
    if frame.is_apposition:
        return []
    found = {*frame.helpers, *frame.negators, frame.verb}
    if "compound" in below and not frame.is_copular:
        for child in below["compound"]:
            found.update(range(*graph.extent(Role(child, frame.head))))
    if not graph.is_english:
        # We know no negative words there, so every small word stays with the verb.
        outside = outside_phrase(frame)
        small = (at for at in graph.below(frame.head, "advmod", "expl") if at in outside)
        found.update(at for at in small if not graph.children[at])
        found.update(at for word in [*found] for at in graph.below(word, "fixed"))
    return sorted(found)


def other_roles(frame: Frame) -> list[Role]:
    """Return the complements and modifiers that are not its subject, object or agent."""
    graph, head = frame.graph, frame.head
    if frame.is_apposition:
        return []
    taken = {role.head for role in (frame.subject, frame.object, frame.agent) if role}
    taken.update(predicate_tokens(frame), frame.asides)
    taken.update(at for role in frame.borrowed for at in role.lead if isinstance(at, int))
    children = sorted(outside_phrase(frame)) if frame.is_copular else graph.children[head]
    found = [
        Role(child, frame.verb if (child < frame.verb) == (child < head) else head)
        for child in children
        if graph.relations[child] not in _NO_PARTS
        and child not in taken
        and child != frame.pronoun
        and not (graph.is_english and _is_only_a_link(frame, child))
    ]
    if frame.is_copular and frame.object:
        start, end = graph.extent(frame.object)
        found = [role for role in found if not start <= role.head < end]
    return [*found, *frame.borrowed]


def _is_only_a_link(frame: Frame, child: int) -> bool:
    """Such as "however", the "when" of "when she came", and the "not only" of a pair of clauses."""
    graph = frame.graph
    word = graph.words[child]
    if graph.relations[child] != "advmod":
        return graph.subtypes[child] == "advcl:relcl" and "expl" not in frame.below
    is_subordinator = graph.tags[child] == "WRB" and frame.first.relation in ("advcl", "acl")
    pair = (word, graph.word(child + 1)), (graph.word(child - 1), word)
    is_paired = ("not", "only") in pair and bool(frame.conjuncts)
    return is_subordinator or is_paired or (word in CONNECTIVES and child < frame.leader)
