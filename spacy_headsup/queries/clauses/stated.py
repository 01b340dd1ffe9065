"""The subject, object and agent that a clause states itself."""

from ...trees.parts_of_speech import BE
from .frames import RELATIVE_TAGS, Frame
from .graph import FIRST, Role
from .lexicon import NO_AGENTS, SAYING
from .parts import outside_phrase

# Before a participle, "'s" may be "has".
_BEING = BE - {"'s"}


def fill_stated(frame: Frame) -> None:
    graph, below, head = frame.graph, frame.below, frame.head
    if subjects := below.get("nsubj") or below.get("csubj"):
        frame.subject = Role(subjects[0], frame.verb)
    elif graph.is_english and (dummies := below.get("expl")) and graph.words[dummies[0]] == "it":
        frame.subject = Role(dummies[0], frame.verb)
    if frame.is_copular:
        frame.object = Role(head, frame.verb, outside_phrase(frame))
    elif objects := below.get("obj") or complements(frame):
        frame.object = Role(objects[0], head)
        if "ccomp" in below and objects[0] > head:
            frame.object = _with_fronted_subject(frame, frame.object)
    subtypes = graph.subtypes
    for child in graph.children[head]:
        if subtypes[child] == "obl:agent":
            frame.agent = Role(child, head)
        elif subtypes[child].endswith(":pass"):
            frame.is_passive = True
    if graph.is_english:
        if frame.agent or (graph.tags[head] == "VBN" and "obl" in below):
            frame.agent = _agent(frame)
        is_participle = graph.tags[head] == "VBN"
        if frame.helpers:
            has_be = graph.words[frame.helpers[-1]] in _BEING
            frame.is_passive = bool(frame.is_passive or (is_participle and has_be))
        else:
            is_reduced = is_participle and not frame.has_subject and frame.relation != "conj"
            frame.is_passive = bool(frame.is_passive or frame.agent or is_reduced)


def _with_fronted_subject(frame: Frame, role: Role) -> Role:
    """In "the plan, she said, has failed", what she said begins before her."""
    graph = frame.graph
    for subject in graph.below(role.head, "nsubj"):
        if subject < frame.head and graph.tags[subject] not in RELATIVE_TAGS:
            words = range(*graph.extent(Role(subject, frame.head)))
            return role._replace(place=frame.head + 0.5, lead=(*words,))
    return role


def give_report(reporter: Frame, host: Frame) -> None:
    """Make what was said the object of a "she said" that the parser has only put beside it."""
    if reporter.subject and not reporter.object and reporter.parent is host:
        said = Role(host.head, reporter.head, place=reporter.head + 0.5)
        reporter.object = _with_fronted_subject(reporter, said) if said.head > said.fence else said
        reporter.subject = reporter.subject._replace(place=FIRST)


def _agent(frame: Frame) -> Role | None:
    """A parser often takes an agent for any other phrase, and sometimes "by noon" for an agent."""
    graph = frame.graph
    if frame.helpers and graph.words[frame.helpers[-1]] in ("has", "have", "had", "having"):
        return None
    for child in frame.below.get("obl", ()):
        word = graph.words[child]
        if word in NO_AGENTS or word.isdigit() or "by" not in graph.words_below(child, "case"):
            continue
        tag = graph.tags[child]
        is_means = tag == "CD" or (tag == "NN" and len(graph.children[child]) == 1)
        if not is_means or graph.subtypes[child] == "obl:agent":
            return Role(child, frame.head)
    return None


def complements(frame: Frame) -> list[int] | None:
    """The one who is told is the object of "told her to go", as is the clause of "said he went"."""
    below = frame.below
    if not frame.graph.is_english:
        return below.get("ccomp") or below.get("xcomp")
    found = below.get("iobj") or below.get("ccomp") or below.get("xcomp")
    # What follows "she said:" is often parsed as a clause beside it.
    is_quoting = frame.word in SAYING and frame.graph.word(frame.head + 1) == ":"
    return found or (below.get("parataxis") if is_quoting else None)
