"""Kinds of clause, passives and noun phrases, found in trees with Penn labels.

docs/complexity.md gives each rule in words.
"""

from collections import Counter
from collections.abc import Sequence

from ..trees.dialects import set_of
from .production_units import Part, is_clause, is_dependent_clause

CLAUSE_KINDS = "relative_clauses", "complement_clauses", "adverbial_clauses"
CONSTRUCTIONS = (*CLAUSE_KINDS, "non_finite_clauses", "passives")

_NOUNS = {"NN", "NNS", "NNP", "NNPS", "NOUN", "PROPN"}
_NOMINALS = {"NP", "NML", "NX", "WHNP"}
_MODIFIERS = {"JJ", "JJR", "JJS", "ADJP", "VBG", "VBN", "CD", "QP", "NML", "PRP$", "UCP"}
_MODIFIERS |= {"PP", "S", "SBAR", "VP", "RRC"}
_BE = set_of("be am is are was were been being 'm 're 's")
_GET = {"get", "gets", "got", "gotten", "getting"}
_NEVER_PASSIVE = {"been", "got", "gotten", "gone", "come", "become", "had"}
# After these, a clause with "if", "when" or "where" is a question, or what something is.
_ASKING = tuple(set_of("ask wonder know knew see saw check tell told doubt decid sure remember"))
_ADVERBIAL_OR_ASKED = {"if", "when", "where"}


def count_finer_units(parts: Sequence[Part]) -> Counter[str]:
    counts = Counter(map(_kind_of_clause, filter(is_dependent_clause, parts)))
    counts.update(
        non_finite_clauses=sum(map(_is_non_finite, parts)),
        passives=_passives(parts),
        modifiers=_modifiers(parts),
    )
    return counts


def noun_phrases(parts: Sequence[Part]) -> list[Part]:
    """Return each NP that holds a noun, and is not the child of an NP."""
    with_noun: set[Part | None] = set()
    for part in reversed(parts):
        if part.label in _NOUNS or (part.label in _NOMINALS and part in with_noun):
            with_noun.add(part.parent)
    return [p for p in parts if p.label == "NP" and p.parent_label != "NP" and p in with_noun]


def _kind_of_clause(clause: Part) -> str:
    relative, complement, adverbial = CLAUSE_KINDS
    # An adverb may stand before the subordinator, as in "even if".
    opener = next(
        c for c in clause.children if c.label != "ADVP" and c.word not in ("even", "just")
    )
    word, is_wh = _first_word(opener), opener.label.startswith("W")
    while clause.parent and clause.parent.label == "SBAR":  # It is one of several that are joined.
        clause = clause.parent
    before = clause.preceding
    if clause.parent_label in _NOMINALS:
        if is_wh or (opener.label == "S" and before and before.children):
            return relative
        return complement if opener.label == "S" or word in ("that", "whether") else adverbial
    if clause.following == "VP" or clause.parent_label == "PP":
        return complement
    if opener.label == "WHPP" or (word in ("which", "that") and is_wh and opener.size == 1):
        return relative
    if clause.parent_label not in ("VP", "ADJP"):
        is_relative = word in ("who", "whom", "whose")
        return relative if is_relative else complement if word == "that" else adverbial
    if word in _ADVERBIAL_OR_ASKED:
        verb = _first_word(clause.parent or clause)
        return complement if verb in _BE or verb.startswith(_ASKING) else adverbial
    is_asked = is_wh and word not in ("whenever", "wherever", "however")
    return (
        complement if is_asked or opener.label == "S" or word in ("that", "whether") else adverbial
    )


def _first_word(part: Part) -> str:
    while part.children:
        part = part.children[0]
    return part.word.replace("’", "'")


def _is_non_finite(part: Part) -> bool:
    if part.label == "VP":
        return part.parent_label in _NOMINALS and part.verb in ("VBG", "VBN", "TO")
    return part.label == "S" and bool(part.verb) and not is_clause(part)


def _passives(parts: Sequence[Part]) -> int:
    # For each phrase, the last verb so far in it, or else the one that it comes under.
    verb_of: dict[Part | None, str] = {None: ""}
    found = 0
    for part in parts:
        if part.children:
            verb_of[part] = verb_of[part.parent] if part.label == "VP" else ""
        elif part.label == "VBN" and part.word not in _NEVER_PASSIVE and part.parent_label == "VP":
            auxiliary = verb_of[part.parent]
            is_has = auxiliary == "'s" and part.following in ("NP", "SBAR")
            found += (auxiliary in _BE or auxiliary in _GET) and not is_has
            if part.following != "CC":
                verb_of[part.parent] = part.word
        elif part.label.startswith("VB"):
            verb_of[part.parent] = _first_word(part)
    return found


def _modifiers(parts: Sequence[Part]) -> int:
    """A phrase has those of the inner NP that is its head, or of all the NPs that it joins."""
    counts: dict[Part, int] = {}
    for phrase in (part for part in reversed(parts) if part.label == "NP"):
        children = phrase.children
        inner = [child for child in children if child.label == "NP"]
        heads = [child for child in inner if child.children[-1].label != "POS"]
        is_joined = not {"CC", "CONJP"}.isdisjoint(phrase.labels)
        if not is_joined:
            heads = heads[:1] if _NOUNS.isdisjoint(phrase.labels) else []
        counts[phrase] = (
            sum(counts[head] for head in heads)
            + len(inner)
            - len(heads)
            + sum(child.label in _MODIFIERS for child in children)
            + sum(
                c.label in _NOUNS and c.following in ("NN", "NNS")
                for c in children
                if not is_joined
            )
        )
    return sum(counts[phrase] for phrase in noun_phrases(parts))
