"""The place that a noun has in its relative clause."""

from .frames import RELATIVE_TAGS, VERB_TAGS, Frame
from .graph import FIRST, LAST, Graph, Role, Word
from .lexicon import CIRCUMSTANCES, NEGATORS, REPORTS
from .parts import outside_phrase
from .stated import complements

# A relative clause with no pronoun begins within this many tokens of its noun.
_NEAR = 4


def antecedent(frame: Frame) -> Role:
    """Return the noun that the frame hangs on, with the words before the frame that go with it."""
    graph, first = frame.graph, frame.first
    noun = graph.heads[first.head]
    assert noun is not None
    links = [at for at in graph.below(noun, "case", "cc", "mark") if at < noun]
    without = {at for at in graph.children[noun] if at <= max(links, default=-1)}
    # "No student who cheats" is about students who do.
    without |= {at for at in graph.below(noun, "det") if graph.words[at] == "no"}
    if (host := first.parent) and host.head == noun and host.is_copular:
        without |= outside_phrase(host)
    return Role(noun, first.head, without)


def fill_from_noun(frame: Frame) -> None:
    graph, first = frame.graph, frame.first
    noun = antecedent(frame)
    has_pronoun = graph.tags[graph.start(first.head)] in ("WDT", "WP", "WP$")
    if not (has_pronoun or graph.subtypes[first.head].endswith(":relcl")):
        is_participle = graph.tags[frame.leader] in ("VBN", "VBG", "VBD") and not first.marks
        if is_participle and not first.has_subject:
            frame.antecedent = noun
            frame.subject = frame.subject or _as_subject(frame, noun)
        return
    opening = range(graph.start(frame.head), frame.verb)
    pronoun = next((at for at in opening if graph.tags[at] in RELATIVE_TAGS), None)
    if pronoun is None:
        thats = (at for at in opening[:2] if graph.words[at] == "that")
        pronoun = next((at for at in thats if graph.relations[at] not in ("det", "mark")), None)
    is_content = graph.words[noun.head] in REPORTS and graph.word(noun.head + 1) == "that"
    if is_content and frame.subject and frame.subject.head != pronoun:
        return
    frame.antecedent, frame.pronoun = noun, pronoun
    if pronoun is not None:
        _replace_pronoun(frame, noun, pronoun)
    elif not frame.subject:
        # Only a participle can do without a pronoun for its subject.
        frame.is_doubtful = frame.is_finite and "that" not in frame.marks
        frame.subject = _as_subject(frame, noun)
    elif graph.start(frame.head) - noun.head > _NEAR and frame is first:
        frame.is_doubtful = True
    elif frame is first and graph.words[noun.head] not in CIRCUMSTANCES:
        _fill_gap(frame, noun)


def _replace_pronoun(frame: Frame, noun: Role, pronoun: int) -> None:
    """A pronoun that is only a piece of a part, as "whose" is, is replaced when that is worded."""
    graph = frame.graph
    if frame.subject and frame.subject.head == pronoun:
        frame.subject = _as_subject(frame, noun)
    elif graph.words[pronoun] == "where":
        frame.borrowed += (noun._replace(place=LAST, lead=("in",)),)
    elif cases := graph.below(pronoun, "case"):
        if graph.relations[pronoun] != "nmod":
            role = noun._replace(place=_after(cases[-1], pronoun), lead=tuple(cases))
            if frame.agent and frame.agent.head == pronoun:
                frame.agent = role
            else:
                frame.borrowed += (role,)
            if frame.object and frame.object.head == pronoun:  # It can fill only one place.
                frame.object = None
    elif graph.tags[pronoun] != "WRB" and graph.relations[pronoun] in (
        "obj",
        "obl",
        "iobj",
        "nsubj",
    ):
        if frame.object and frame.object.head == pronoun:
            rest = [at for at in frame.below.get("obj", ()) if at != pronoun] or complements(frame)
            frame.object = Role(rest[0], frame.head) if rest and rest[0] != pronoun else None
        _fill_gap(frame, noun)
        # The preposition that the parser expects has been lost.
        frame.is_doubtful |= graph.relations[pronoun] == "obl" and not frame.borrowed


def _as_subject(frame: Frame, noun: Role) -> Role:
    """In "Bo is a cook who sings" and in "Bo, a cook who sings", the one who sings is Bo."""
    host = frame.first.parent
    if host and host.head == noun.head and host.subject and host.subject.head != noun.head:
        graph = frame.graph
        is_same = not graph.below(noun.head, "case") and NEGATORS.isdisjoint(graph.words)
        if is_same and graph.words[host.subject.head] not in ("it", "this", "that"):
            return host.subject._replace(place=FIRST)
    return noun._replace(place=FIRST)


def _after(preposition: int, pronoun: int) -> float:
    return preposition + 0.5 if preposition > pronoun else LAST


def _fill_gap(frame: Frame, noun: Role) -> None:
    """Put the noun where the clause lacks one: after a preposition, or as an object."""
    graph = frame.graph
    if (stranded := _stranded(graph, frame.head)) is not None:
        lead: tuple[Word, ...] = (stranded,)
        frame.borrowed += (noun._replace(place=stranded + 0.5, lead=lead),)
    elif (inner := _open_complement(frame)) is not None:
        place = inner + 0.5
        if graph.relations[inner] == "ccomp" and not graph.below(inner, "nsubj", "csubj"):
            place = max(graph.start(inner), frame.head + 1) - 0.5
        frame.borrowed += (noun._replace(place=place),)
    elif not frame.is_copular and not any(at > frame.head for at in frame.below.get("obj", ())):
        receivers = [at for at in frame.below.get("iobj", ()) if at > frame.head]
        end = graph.extent(Role(receivers[0], frame.head))[1] - 1 if receivers else frame.head
        frame.object = noun._replace(place=end + 0.5)


def _stranded(graph: Graph, head: int) -> int | None:
    for child in graph.children[head]:
        is_bare = child > head and graph.tags[child] in ("IN", "TO") and not graph.children[child]
        if is_bare and graph.subtypes[child] != "compound:prt":
            return child
    return None


def _open_complement(frame: Frame) -> int | None:
    """Return the verb that lacks the noun, in "that she tried to sell" or "that he said was"."""
    graph = frame.graph
    for inner in graph.below(frame.head, "xcomp", "ccomp"):
        if graph.tags[inner] in VERB_TAGS or graph.relations[inner] == "ccomp":
            subjects = [at for at in graph.below(inner, "nsubj") if at > frame.head]
            objects = [at for at in graph.below(inner, "obj") if at > inner]
            if not objects or (graph.relations[inner] == "ccomp" and not subjects):
                return inner
    return None


def fill_from_above(frame: Frame, parent: Frame) -> None:
    """The complement of a relative clause's verb may be where the noun belongs."""
    noun = parent.antecedent
    assert noun
    gaps = [role for role in parent.borrowed if role.head == noun.head and not role.lead]
    if not gaps or _open_complement(parent) != frame.head:
        return
    frame.antecedent, frame.pronoun = noun, parent.pronoun
    if not frame.subject or frame.subject.head == parent.pronoun:
        frame.subject = noun._replace(place=FIRST)
    else:
        if frame.object and frame.object.head == parent.pronoun:
            frame.object = None
        _fill_gap(frame, noun)
