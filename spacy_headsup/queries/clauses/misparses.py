"""Signs that an English clause was parsed wrongly, so that nothing in it should be trusted."""

from .frames import FINITE_TAGS, VERB_TAGS, Frame
from .lexicon import SAYING


def is_misparsed(frame: Frame) -> bool:
    """Tell whether its arcs are some that no English sentence has."""
    graph, below, head = frame.graph, frame.below, frame.head
    if frame.is_apposition:
        return False
    subjects, objects = below.get("nsubj", ()), below.get("obj", ())
    if len(subjects) > 1 or len(objects) > 1:
        return True
    if objects and objects[0] < head and not frame.antecedent:
        return True
    if subjects and subjects[0] > head and not frame.is_copular and "expl" not in below:
        # As in "then came the rain" and "said the mayor", the subject takes the object's place.
        return bool(objects) and frame.word not in SAYING
    if "aux" in below and any(graph.tags[at] in FINITE_TAGS for at in frame.helpers[1:]):
        return True
    if frame.relation == "acl" and (noun := graph.heads[head]) is not None:
        # Two clauses on one noun follow each other. Neither lies inside the other.
        pairs = ((min(at, head), max(at, head)) for at in graph.below(noun, "acl") if at != head)
        if any(graph.start(second) < first for first, second in pairs):
            return True
    if "conj" in below and not frame.is_copular:
        # A verb that was taken for a noun still makes its "or" count.
        untagged = (at for at in below["conj"] if graph.tags[at] not in VERB_TAGS)
        return any(graph.words_below(at, "cc") & {"or", "nor"} for at in untagged)
    return False
