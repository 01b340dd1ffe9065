"""Who does what: a clause's subject, object and agent, wherever they stand."""

from .conjuncts import share_with_conjunct
from .frames import NAME_TAGS, Frame
from .graph import FIRST, Role
from .lexicon import OBJECT_MARKS, PROMISING, SUPPOSING
from .relatives import antecedent, fill_from_above, fill_from_noun
from .stated import fill_stated

# In other languages, a verb with no subject may be in another person: "llegó y comimos".
_NEVER_DROP_SUBJECTS = frozenset({"af", "da", "de", "en", "fr", "lb", "nb", "nl", "nn", "no", "sv"})


def fill_roles(frames: list[Frame], language: str | None) -> None:
    for frame in frames:
        graph = frame.graph
        if frame.is_apposition:
            _fill_apposition(frame)
            continue
        fill_stated(frame)
        if frame.first is not frame:
            share_with_conjunct(frame, graph.is_english or language in _NEVER_DROP_SUBJECTS)
        if graph.is_english and frame.first.relation != "root":
            _fill_understood(frame)


def _fill_apposition(frame: Frame) -> None:
    graph, frame.is_passive = frame.graph, False
    frame.subject = frame.antecedent = antecedent(frame)
    frame.object = Role(frame.head, frame.subject.head)
    # "The poet Ann Lee" says that Ann Lee is a poet.
    if graph.tags[frame.head].startswith(NAME_TAGS) and not graph.is_set_off(frame.head):
        frame.subject, frame.object = frame.object, frame.subject


def _fill_understood(frame: Frame) -> None:
    graph, parent, first = frame.graph, frame.parent, frame.first
    noun = graph.heads[first.head]
    if noun is None:
        return
    is_cleft = graph.subtypes[first.head] == "advcl:relcl" and graph.tags[noun][:2] in ("NN", "PR")
    if first.relation == "acl" or is_cleft:
        fill_from_noun(frame)
    elif parent and first is frame and not frame.subject:
        controller = _controller(frame, parent)
        frame.subject = controller and controller._replace(place=FIRST)
    if parent and first is frame and frame.relation in ("xcomp", "ccomp") and parent.antecedent:
        fill_from_above(frame, parent)


def _controller(frame: Frame, parent: Frame) -> Role | None:
    """Return the part of the clause above that is the subject of an infinitive or a participle."""
    graph = frame.graph
    if frame.is_finite or graph.heads[frame.head] != parent.head or frame.word in SUPPOSING:
        return None
    has_object = not parent.is_copular and ("obj" in parent.below or "iobj" in parent.below)
    if "expl" in parent.below:
        return None
    if frame.relation == "xcomp":
        is_moved = bool(parent.object and parent.object.place is not None)
        is_by_object = (has_object or is_moved) and parent.word not in PROMISING
        return parent.object if is_by_object else parent.subject
    if frame.relation != "advcl":
        return None
    marks = frame.marks
    if has_object and not marks.isdisjoint(OBJECT_MARKS):
        return parent.object
    # In "she sent him to buy milk", either may be the buyer.
    is_after = parent.head < frame.head
    if has_object and is_after and (marks == {"to"} or (frame.is_passive and not marks)):
        return None
    # Who opens it, in "it was opened by using a key", is not said.
    is_means = not marks.isdisjoint({"by", "to", "without"}) or frame.word == "using"
    if is_means and (parent.is_passive or parent.is_copular):
        return None
    return parent.subject
