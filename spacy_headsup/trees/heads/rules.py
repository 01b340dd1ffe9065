"""Arcs from a tree's labels, tags and roles, or from a treebank's marks on head children.

The rules choose the word that carries the meaning, as Universal Dependencies does: "left" in "has
left", "dawn" in "before dawn", and "old" in "is old".
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from ..arcs import Arcs
from ..dialects import category, functions_of, set_of
from ..parts_of_speech import BE, PENN_TAGS, UNIVERSAL_TAGS
from ..sentence import is_word
from ..tree import Tree
from .phrases import Child, arcs_from_phrases

# The function tags with which treebanks mark a head child.
HEAD_TAGS = frozenset({"HD", "H"})


_VERBS = set_of("VB VBD VBG VBN VBP VBZ VERB")
_HELPERS = set_of("MD TO AUX")
_NOUNS = set_of("NN NNS NNP NNPS NML NX PRP EX WP ADD NOUN PROPN PRON")
_NOUN_PHRASES = set_of("NP WHNP")
_ADJECTIVES = set_of("JJ JJR JJS VBN VBG ADJ")
_ADVERBS = set_of("RB RBR RBS WRB RP ADV")
_NUMBERS = set_of("CD QP NUM")
_CLAUSES = set_of("S SQ SINV SBARQ FRAG")
_PREDICATES = set_of("ADJP NP PP ADVP UCP")
_PREPOSITIONS = set_of("IN TO ADP")
_JOINING = set_of("CC CONJP CCONJ")
# With the forms that have lost their apostrophe.
_COPULAS = BE | {"s", "m", "re", "r"}
_MONTHS = set_of(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_DAY, _DATE = re.compile(r"\d\d?(st|nd|rd|th)?"), re.compile(r"\d+/\d+/\d+")
_TITLES = set_of(
    "mr mrs ms miss dr doctor prof professor sir aunt uncle president minister secretary senator "
    "sen rep governor gov judge justice general gen captain sheikh"
)
# A name with one of these is no person's.
_BEFORE_PLACES = set_of("north south east west new old united national international royal great")
_KINDS = set_of(
    "academy act agency agreement air airlines airport association avenue bank bar bay beach board "
    "bridge building cafe capital center centre church city clinic club co college commission "
    "committee company conference corp corporation council county court creek cup day department "
    "district division energy fund gallery grill group hall hill hospital hotel house inc "
    "institute island lake library ltd market ministry mountain museum news ocean office park "
    "party plan power program project restaurant river road school sea service shop society "
    "square st state station store street system team times union university valley war"
)
_ASIDES = set_of("PRN INTJ EDITED LST POS NFP") | _JOINING


def with_arcs(tree: Tree) -> Tree:
    """Give the rules' arcs to a tree that has none, if most of its tags are Penn's or universal."""
    if tree.arcs:
        return tree
    known = sum(tag in PENN_TAGS or tag in UNIVERSAL_TAGS for tag in tree.tags)
    return replace(tree, arcs=ruled_arcs(tree)) if 2 * known >= len(tree) else tree


def ruled_arcs(tree: Tree) -> Arcs:
    def choose(index: int, children: list[Child]) -> int:
        return _by_rule(tree, tree.nodes[index].label, children)

    return arcs_from_phrases(tree, choose)


def marked_arcs(written: Tree) -> Arcs | None:
    """Return the arcs of a tree that marks head children, as in (NP (DT a) (NN-HD cat))."""

    def is_marked(label: str) -> bool:
        return not HEAD_TAGS.isdisjoint(functions_of(label))

    def marked(index: int, children: list[Child]) -> int:
        found = [child for child in children if is_marked(child.label)] or children
        bare = [child._replace(label=category(child.label)) for child in found]
        return _by_rule(written, category(written.nodes[index].label), bare)

    labels = (*written.tags, *(node.label for node in written.nodes))
    return arcs_from_phrases(written, marked) if any(map(is_marked, labels)) else None


def _by_rule(tree: Tree, label: str, children: list[Child]) -> int:
    if len(children) == 1:
        return children[0].head
    children = _first_conjunct(tree, label, children)
    words = [child for child in children if is_word(tree.tokens[child.head])] or children
    words = [child for child in words if child.label not in _ASIDES] or words
    return (_RULES.get(label, _of_any)(tree, words) or _of_any(tree, words) or words[0]).head


def _first_conjunct(tree: Tree, label: str, children: list[Child]) -> list[Child]:
    """Leave out the "co" of "co-founded". In "red and white flags", no noun is joined."""
    is_prefix = [child.label == "HYPH" for child in children[1:]] + [False]
    if label in ("VP", "ADJP", "ADVP"):
        children = [child for child, skip in zip(children, is_prefix, strict=True) if not skip]
    wanted = _VERBS | _ADJECTIVES | _ADVERBS
    if _RULES.get(label) is _of_noun:
        wanted = _NOUNS | _NOUN_PHRASES
    for at, child in enumerate(children[1:-1], 1):
        is_break = child.label in _JOINING or tree.tokens[child.head] == ","
        if is_break and children[at - 1].label in wanted and label not in _CLAUSES:
            return children[:at]
    return children


def _first(children: Sequence[Child], *each: Collection[str]) -> Child | None:
    return next((child for labels in each for child in children if child.label in labels), None)


def _last(children: Sequence[Child], *each: Collection[str]) -> Child | None:
    return _first(children[::-1], *each)


def _predicate(children: Sequence[Child]) -> Child | None:
    return next((child for child in children if "PRD" in child.functions), None)


def _of_any(tree: Tree, children: list[Child]) -> Child | None:
    nouns = _NOUNS | _NOUN_PHRASES
    return _first(children, {"VP"}, _CLAUSES, _VERBS, nouns, {"ADJP"}, {"SBAR", "PP"}, _ADJECTIVES)


def _of_verb(tree: Tree, children: list[Child]) -> Child | None:
    """A form of "be" yields to what it says of the subject."""
    verb = _first(children, _VERBS, _HELPERS)
    if verb and not _is_copula(tree, verb):
        return _first(children, {"VP"}) or (verb.label in _HELPERS and _predicate(children)) or verb
    found = _first(children, {"VP"}) or _predicate(children)
    if found or not verb or any("SBJ" in child.functions for child in children):
        return found or verb
    return (
        _first([child for child in children if not child.functions], {"ADJP", "NP"}, _PREDICATES)
        or verb
    )


def _is_copula(tree: Tree, child: Child) -> bool:
    return tree.tokens[child.head].lower().replace("’", "'") in _COPULAS


def _of_clause(tree: Tree, children: list[Child]) -> Child | None:
    found = _first(children, {"VP"}) or _predicate(children) or _first(children, _CLAUSES)
    # In "calm was the sea", what is said stands outside the verb's phrase.
    is_copula = found and found.label == "VP" and _is_copula(tree, found)
    return (is_copula and _predicate(children)) or found or _first(children, _VERBS, _HELPERS)


def _of_subordinate(tree: Tree, children: list[Child]) -> Child | None:
    found = _predicate(children) or _first(children, _CLAUSES, {"SBAR"})
    if found and found.label == "SQ" and _is_copula(tree, found):
        return _first(children, {"WHNP", "WHADVP", "WHADJP"}) or found
    return found or _last(children, {"VP"})


def _of_noun(tree: Tree, children: list[Child]) -> Child | None:
    nouns = [child for child in children if child.label in _NOUNS | _NOUN_PHRASES]
    if nouns and all(child.label in _NOUN_PHRASES for child in nouns):
        is_owner = partial(_is_owner, tree)
        if free := [child for child in nouns if not is_owner(child)]:
            return free[0]
        children = [child for child in children if not is_owner(child)] or children
    others = _NUMBERS, _ADJECTIVES | {"ADJP"}, {"FW", "RBS"}, {"DT", "WDT", "DET"}, _ADVERBS
    return _of_name(tree, children) or _first(children, {"$"}) or _last(children, _NOUNS, *others)


def _of_name(tree: Tree, children: list[Child]) -> Child | None:
    """A person's name has its first word for a head, after any title. A date has its day."""
    words = [tree.tokens[child.head].lower().rstrip(".") for child in children]
    if len(words) > 1 and words[0] in _MONTHS and _DAY.fullmatch(words[1]):
        return children[1]
    if _DATE.fullmatch(words[0]):
        return children[0]
    titles = (
        at for at, child in enumerate(children[:-1]) if child.label == "NN" or words[at] in _TITLES
    )
    first = max(titles, default=-1) + 1
    if words[-1] in _KINDS or words[first] in _KINDS | _BEFORE_PLACES:
        return None
    is_short_form = len(words[first]) > 2 and tree.tokens[children[first].head].isupper()
    is_name = all(child.label == "NNP" for child in children[first:])
    return children[first] if is_name and not is_short_form else None


def _is_owner(tree: Tree, child: Child) -> bool:
    return tree.tags[child.head + 1 : child.head + 2] == ("POS",)


def _of_preposition(tree: Tree, children: list[Child]) -> Child | None:
    """A preposition's object follows it, and a postposition's comes before."""
    preposition = _first(children, _PREPOSITIONS)
    later = [
        child for child in children if preposition and child.head > preposition.head
    ] or children
    objects = _NOUN_PHRASES | _CLAUSES | {"SBAR"}
    return _first(later, objects, {"PP", "WHPP"}, _PREDICATES, _NOUNS | _ADJECTIVES | _ADVERBS)


def _of_adjective(tree: Tree, children: list[Child]) -> Child | None:
    return _last(children, _ADJECTIVES) or _first(children, {"ADJP"}) or _last(children, _NOUNS)


def _of_adverb(tree: Tree, children: list[Child]) -> Child | None:
    if [tree.tokens[child.head].lower() for child in children] == ["as", "well"]:
        return children[0]
    return _last(children, _ADVERBS | _ADJECTIVES) or _first(children, {"ADVP"}, _PREPOSITIONS)


def _of_number(tree: Tree, children: list[Child]) -> Child | None:
    return _first(children, {"$"}) or _last(children, _NUMBERS, _NOUNS, _ADJECTIVES)


_RULES: dict[str, Callable[[Tree, list[Child]], Child | None]] = {
    "VP": _of_verb,
    **dict.fromkeys(["S", "SQ", "SINV"], _of_clause),
    **dict.fromkeys(["SBAR", "SBARQ"], _of_subordinate),
    **dict.fromkeys(["NP", "NML", "NX", "NAC", "WHNP"], _of_noun),
    **dict.fromkeys(["PP", "WHPP"], _of_preposition),
    **dict.fromkeys(["ADJP", "WHADJP"], _of_adjective),
    **dict.fromkeys(["ADVP", "WHADVP"], _of_adverb),
    "QP": _of_number,
    "UCP": lambda tree, children: children[0],
}
