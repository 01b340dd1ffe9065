"""Who does what: a clause's subject, object, agent and other parts, wherever they stand."""

from ...trees.parts_of_speech import BE
from .frames import NAME_TAGS, VERB_TAGS, Frame
from .graph import Graph, Role, Word
from .lexicon import (
    CIRCUMSTANCES,
    CONNECTIVES,
    NEGATIVE_ADVERBS,
    NEGATORS,
    NO_AGENTS,
    OBJECT_MARKS,
    PROMISING,
    REPORTS,
    SAYING,
    SUPPOSING,
)

# Places in a clause's text.
FIRST, LAST = -1.0, float("inf")
# In other languages, a verb with no subject may be in another person: "llegó y comimos".
_NEVER_DROP_SUBJECTS = frozenset({"af", "da", "de", "en", "fr", "lb", "nb", "nl", "nn", "no", "sv"})
# What hangs on "calm" in "the sea was calm today", and is no part of the phrase.
_OF_THE_CLAUSE = frozenset(
    {"nsubj", "csubj", "cop", "aux", "mark", "expl", "obl", "advcl", "ccomp", "xcomp", "advmod"}
    | {"cc", "parataxis", "discourse", "vocative", "dislocated", "obj", "iobj"}
)
_NO_PARTS = frozenset(
    {"cop", "aux", "mark", "expl", "cc", "conj", "parataxis", "discourse", "vocative"}
    | {"reparandum", "goeswith", "list"}
)
# A relative clause with no pronoun begins within this many tokens of its noun.
_NEAR = 4
_RELATIVE_TAGS = frozenset({"WDT", "WP", "WP$", "WRB"})
# Before a participle, "'s" may be "has".
_BEING = BE - {"'s"}


def fill_roles(frames: list[Frame], language: str | None) -> None:
    for frame in frames:
        graph = frame.graph
        if frame.is_apposition:
            _fill_apposition(frame)
            continue
        _fill_stated(frame)
        if frame.first is not frame:
            _share(frame, graph.is_english or language in _NEVER_DROP_SUBJECTS)
        if graph.is_english and frame.first.relation != "root":
            _fill_understood(frame)


def _fill_apposition(frame: Frame) -> None:
    graph, frame.is_passive = frame.graph, False
    frame.subject = frame.antecedent = _antecedent(frame)
    frame.object = Role(frame.head, frame.subject.head)
    # "The poet Ann Lee" says that Ann Lee is a poet.
    if graph.tags[frame.head].startswith(NAME_TAGS) and not graph.is_set_off(frame.head):
        frame.subject, frame.object = frame.object, frame.subject


def _fill_stated(frame: Frame) -> None:
    graph, below, head = frame.graph, frame.below, frame.head
    if subjects := below.get("nsubj") or below.get("csubj"):
        frame.subject = Role(subjects[0], frame.verb)
    elif graph.is_english and (dummies := below.get("expl")) and graph.words[dummies[0]] == "it":
        frame.subject = Role(dummies[0], frame.verb)
    if frame.is_copular:
        frame.object = Role(head, frame.verb, _outside_phrase(frame))
    elif objects := below.get("obj") or _complements(frame):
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
        if subject < frame.head and graph.tags[subject] not in _RELATIVE_TAGS:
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


def _complements(frame: Frame) -> list[int] | None:
    """The one who is told is the object of "told her to go", as is the clause of "said he went"."""
    below = frame.below
    if not frame.graph.is_english:
        return below.get("ccomp") or below.get("xcomp")
    found = below.get("iobj") or below.get("ccomp") or below.get("xcomp")
    # What follows "she said:" is often parsed as a clause beside it.
    is_quoting = frame.word in SAYING and frame.graph.word(frame.head + 1) == ":"
    return found or (below.get("parataxis") if is_quoting else None)


def _outside_phrase(frame: Frame) -> set[int]:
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


def _share(frame: Frame, shares_subject: bool) -> None:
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


def _fill_understood(frame: Frame) -> None:
    graph, parent, first = frame.graph, frame.parent, frame.first
    noun = graph.heads[first.head]
    if noun is None:
        return
    is_cleft = graph.subtypes[first.head] == "advcl:relcl" and graph.tags[noun][:2] in ("NN", "PR")
    if first.relation == "acl" or is_cleft:
        _fill_from_noun(frame)
    elif parent and first is frame and not frame.subject:
        controller = _controller(frame, parent)
        frame.subject = controller and controller._replace(place=FIRST)
    if parent and first is frame and frame.relation in ("xcomp", "ccomp") and parent.antecedent:
        _fill_from_above(frame, parent)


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


def _antecedent(frame: Frame) -> Role:
    """Return the noun that the frame hangs on, with the words before the frame that go with it."""
    graph, first = frame.graph, frame.first
    noun = graph.heads[first.head]
    assert noun is not None
    links = [at for at in graph.below(noun, "case", "cc", "mark") if at < noun]
    without = {at for at in graph.children[noun] if at <= max(links, default=-1)}
    # "No student who cheats" is about students who do.
    without |= {at for at in graph.below(noun, "det") if graph.words[at] == "no"}
    if (host := first.parent) and host.head == noun and host.is_copular:
        without |= _outside_phrase(host)
    return Role(noun, first.head, without)


def _fill_from_noun(frame: Frame) -> None:
    graph, first = frame.graph, frame.first
    noun = _antecedent(frame)
    has_pronoun = graph.tags[graph.start(first.head)] in ("WDT", "WP", "WP$")
    if not (has_pronoun or graph.subtypes[first.head].endswith(":relcl")):
        is_participle = graph.tags[frame.leader] in ("VBN", "VBG", "VBD") and not first.marks
        if is_participle and not first.has_subject:
            frame.antecedent = noun
            frame.subject = frame.subject or _as_subject(frame, noun)
        return
    opening = range(graph.start(frame.head), frame.verb)
    pronoun = next((at for at in opening if graph.tags[at] in _RELATIVE_TAGS), None)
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
            rest = [at for at in frame.below.get("obj", ()) if at != pronoun] or _complements(frame)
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


def _fill_from_above(frame: Frame, parent: Frame) -> None:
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
        outside = _outside_phrase(frame)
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
    children = sorted(_outside_phrase(frame)) if frame.is_copular else graph.children[head]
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
