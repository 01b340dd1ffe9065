"""A clause as a sentence of its own: the user's words, and a verb's tense where it has none."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter

from ...trees import is_word
from ...trees.sentence import STOPS, is_unspaced_script
from .frames import Frame
from .graph import FIRST, LAST, Graph, Role, Word
from .lexicon import FUTURE
from .parts import other_roles, predicate_tokens

# Negators that cannot stand in a sentence of one clause.
_JOINING = frozenset({"neither", "nor", "without"})
_TENSELESS = {"be": "be", "being": "be", "have": "have", "having": "have"}
# For the past singular, the past plural, "I", the singular and the plural.
_FORMS = {
    "be": ("was", "were", "am", "is", "are"),
    "have": ("had", "had", "have", "has", "have"),
    "do": ("did", "did", "do", "does", "do"),
}
_PLURALS = frozenset({"we", "you", "they", "us", "'s", "them", "these", "those", "both", "many"})
_AS_SUBJECT = {"me": "I", "him": "he", "her": "she", "us": "we", "'s": "we", "them": "they"}
_LINKS = frozenset({",", ":", "-", "–", "—", "--", "，", "、"})


def joined(graph: Graph, words: Iterable[Word], spellings: Mapping[int, str] = {}) -> str:
    """Tokens that were neighbours keep the space that they had."""
    text, previous = "", -2
    for word in words:
        token = word if isinstance(word, str) else spellings.get(word) or graph.tokens[word]
        if word == previous + 1:
            has_space = graph.spaces[previous]
        else:
            is_clitic = token[:1] in "'’," or token.lower() in ("n't", "n’t")
            has_space = not (is_clitic or is_unspaced_script(token[:1]))
        text += f" {token}" if has_space and text else token
        previous = word if isinstance(word, int) else -2
    return text


def role_words(frame: Frame, role: Role) -> list[Word]:
    """A relative pronoun inside it gives way to its noun: "whose dog" is "the farmer's dog"."""
    graph = frame.graph
    start, end = graph.extent(role)
    words: list[Word] = [*role.lead, *range(start, end)]
    for source in (frame, frame.first, frame.parent):
        if source and source.antecedent and (at := source.pronoun) is not None and at in words:
            noun: list[Word] = [*range(*graph.extent(source.antecedent))]
            index = words.index(at)
            words[index : index + 1] = [*noun, "'s"] if graph.words[at] == "whose" else noun
    return words


def predicate_text(frame: Frame) -> str | None:
    """A verb with no tense gets the auxiliary that it has in the clause's text."""
    graph = frame.graph
    if frame.is_apposition:
        return "is" if graph.is_english else None
    is_alone = not (frame.helpers or frame.negators or "compound" in frame.below)
    tokens = [frame.verb] if is_alone and graph.is_english else predicate_tokens(frame)
    if graph.is_english and _lacks_tense(frame):
        words = [word for _, word in sorted(_verb_words(frame, tokens), key=itemgetter(0))]
        return joined(graph, words, {frame.head: frame.word})
    return joined(graph, tokens) if len(tokens) > 1 else graph.tokens[tokens[0]]


def _lacks_tense(frame: Frame) -> bool:
    return bool(frame.first.parent and frame.subject) and not frame.is_finite


def clause_text(frame: Frame) -> str | None:
    graph = frame.graph
    if not (graph.is_english or _stands_alone(frame)):
        return None
    if frame.is_apposition:
        assert frame.subject and frame.object
        copula = "are" if _is_plural(graph, frame.subject.head) else "is"
        words = [*role_words(frame, frame.subject), copula, *role_words(frame, frame.object)]
    else:
        words = _clause_words(frame)
    text = joined(graph, words, _recased(frame, words) if graph.is_english else {})
    first = text.split(" ", 1)[0]
    return (text[0].upper() + text[1:] if first.islower() else text) + _stop(frame, text)


def _stands_alone(frame: Frame) -> bool:
    """Tell it from the arcs alone: it is a main clause, or a subordinate one with a subject."""
    relation = frame.first.relation
    return relation in ("root", "parataxis") or (
        relation in ("ccomp", "advcl") and frame.has_subject
    )


def _is_asking(frame: Frame) -> bool:
    if frame.first.relation not in ("root", "parataxis"):
        return False
    is_inverted = frame.graph.is_english and frame.is_inverted and not frame.is_negated
    return frame.graph.is_question or (is_inverted and not frame.is_copular)


def _stop(frame: Frame, text: str) -> str:
    graph = frame.graph
    if text[-1] in STOPS:
        return ""
    if graph.is_english:
        return "?" if _is_asking(frame) else "."
    stop = next((mark for mark in graph.final_mark() if mark in STOPS), "")
    return stop if _is_asking(frame) or not graph.is_question else ""


def _clause_words(frame: Frame) -> list[Word]:
    graph, subject = frame.graph, frame.subject
    predicate = predicate_tokens(frame)
    start = min(at for at in (*predicate, frame.verb) if at >= graph.start(frame.head))
    is_turned = frame.is_inverted and not _is_asking(frame)
    if subject and graph.is_english and (is_turned or frame.pronoun is not None):
        subject = subject._replace(place=FIRST)
    is_rebuilt = bool(subject and subject.place is not None) and graph.is_english
    # Each word with its place. One that is borrowed goes where its role says.
    placed: list[tuple[float, Word]] = []
    for role in filter(None, (subject, frame.object, frame.agent, *other_roles(frame))):
        words, place = role_words(frame, role), role.place
        is_adverb = graph.relations[role.head] == "advmod" and len(words) == 1
        if place is None and is_rebuilt and role.head < start and not is_adverb:
            place = frame.head + 0.5 if role is frame.object else LAST
        elif place is None and "'s" in words:
            place = role.head
        placed += [(word if place is None else place, word) for word in words]  # type: ignore[misc]
    used = [*predicate, subject and subject.head]
    placed += [(at, at) for at in frame.below.get("expl", ()) if at not in used]
    verbs = _verb_words(frame, predicate) if graph.is_english else [(at, at) for at in predicate]
    in_order = [word for _, word in sorted(dict.fromkeys([*placed, *verbs]), key=itemgetter(0))]
    words = _punctuated(graph, in_order)
    is_bare = graph.is_english and not frame.helpers and frame.is_finite
    if is_bare and any(graph.words[at] in _JOINING for at in frame.negators):
        return ["it", "is", "not", "true", "that", *words]
    return words


def _verb_words(frame: Frame, predicate: list[int]) -> list[tuple[float, Word]]:
    """Place an English predicate's words. One with no tense gets a form of be, have or do."""
    graph, leader = frame.graph, frame.leader
    joining = [at for at in frame.negators if graph.words[at] in _JOINING]
    placed: list[tuple[float, Word]] = [(at, at) for at in predicate if at not in joining]
    if not _lacks_tense(frame):
        return [*placed, (leader + 0.5, "not")] if joining and frame.helpers else placed
    assert frame.subject
    word, is_infinitive = graph.words[leader], graph.tags[leader] == "VB"
    place = FIRST + 0.5 if frame.subject.place else min(predicate) - 0.5
    # "She was to lift it" does not sound like a claim that she did.
    if is_infinitive and "to" in frame.first.marks and not frame.is_asserted and word != "have":
        verb, placed = "be", [(leader - 0.25, "to"), *placed]
    elif word in _TENSELESS and (leader != frame.head or word.startswith("be")):
        verb, placed = _TENSELESS[word], [pair for pair in placed if pair[1] != leader]
    else:
        verb = "do" if is_infinitive else "be"
    return [(place, _form(frame, verb)), *[(place, "not")] * len(joining), *placed]


def _form(frame: Frame, verb: str) -> str:
    assert frame.subject
    graph, subject = frame.graph, frame.subject.head
    is_plural = _is_plural(graph, subject)
    if frame.is_past:
        return _FORMS[verb][is_plural]
    if verb == "do" and graph.tags[leader := frame.tensed.leader] == "MD":
        return "will" if graph.words[leader] in FUTURE else "would"
    return _FORMS[verb][2 if graph.words[subject] in ("i", "me") else 3 + is_plural]


def _is_plural(graph: Graph, noun: int) -> bool:
    is_pair = any("and" in graph.words_below(at, "cc") for at in graph.below(noun, "conj"))
    return is_pair or graph.tags[noun] in ("NNS", "NNPS") or graph.words[noun] in _PLURALS


def _punctuated(graph: Graph, words: Sequence[Word]) -> list[Word]:
    """Put back a comma that is all there was between two parts, and a quotation's marks."""
    found = [*words[:1]]
    for before, word in pairwise(words):
        if isinstance(before, int) and isinstance(word, int) and 1 < word - before <= 4:
            gap = range(before + 1, word)
            if not any(is_word(graph.tokens[at]) for at in gap):
                found += (at for at in gap if graph.tokens[at] in _LINKS)
        found.append(word)
    return found


def _recased(frame: Frame, words: list[Word]) -> dict[int, str]:
    """As a subject "him" is "he", and the sentence's first word loses its capital further on."""
    graph, subject = frame.graph, frame.subject
    opening = next((at for at, token in enumerate(graph.tokens) if is_word(token)), 0)
    is_common = not graph.tags[opening].startswith("NNP") and graph.words[opening] != "i"
    changes = {}
    if is_common and words[0] != opening and graph.tokens[opening].istitle():
        changes[opening] = graph.tokens[opening].lower()
    if subject and subject.place and graph.words[subject.head] in _AS_SUBJECT:
        changes[subject.head] = _AS_SUBJECT[graph.words[subject.head]]
    return changes
