"""What coordinated verbs share: a subject, auxiliaries and an object."""

from .frames import Frame
from .graph import FIRST


def share_with_conjunct(frame: Frame, shares_subject: bool) -> None:
    """Give a later conjunct what it has in common with those before it."""
    graph, first = frame.graph, frame.first
    if frame.has_subject or "expl" in frame.below or not shares_subject:
        return
    earlier = [first, *(other for other in first.conjuncts if other.head < frame.head)]
    giver = next((other for other in reversed(earlier) if other.has_subject), first)
    frame.subject = giver.subject and giver.subject._replace(place=FIRST)
    if not graph.is_english:
        return
    _share_helpers(frame, earlier[-1])
    if first.object and not first.is_copular and not frame.object and not frame.is_passive:
        is_after_both = first.object.place is None and first.object.head > frame.head
        if is_after_both or (first.antecedent and first.object.place is not None):
            frame.object = first.object._replace(place=frame.head + 0.5)


def _share_helpers(frame: Frame, before: Frame) -> None:
    """In "was seen and caught" the second verb is passive. In "was seen and ran" it is not."""
    graph = frame.graph
    tags, tag = graph.tags, graph.tags[frame.leader]
    if tag == "VBD" and not frame.helpers and (frame.agent or _may_be_perfect(frame, before)):
        tag = "VBN"
    chain = [*before.helpers, before.head]
    if tag == "VBP" and not frame.helpers and tags[before.head] == "VB":
        tag = "VB"
    same = [at for at, verb in enumerate(chain) if tags[verb] == tag]
    if tag not in ("VB", "VBN", "VBG") or not (same or before.is_copular):
        return
    # An active verb after a passive one shares "has" and not "been".
    is_active = "obj" in frame.below or bool(frame.helpers)
    count = (same[0] if is_active else same[-1]) if same else len(before.helpers)
    is_as_before = count == len(before.helpers) and not frame.helpers
    if is_active and tag == "VBN" and is_as_before and (before.is_passive or before.is_copular):
        return
    frame.set_helpers(chain[:count] + frame.helpers)
    frame.shares_helpers = True
    if is_as_before and tag == "VBN":
        frame.is_passive = frame.is_passive or before.is_passive or before.is_copular


def _may_be_perfect(frame: Frame, before: Frame) -> bool:
    """A tagger cannot tell the "sold" of "may have stolen it and sold it" from a past tense."""
    graph = frame.graph
    is_perfect = any(graph.words[at] in ("have", "has", "had", "'ve") for at in before.helpers)
    return (
        is_perfect and frame.word[-1] in "dt" and "but" not in graph.words_below(frame.head, "cc")
    )
