"""The labels and tags of our two models, and refusing a pattern that is for the other one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...errors import PatternError
from ...trees import Tree
from ...trees.dialects import category
from ...trees.heads import ROLES_OF_ARCS
from ...trees.heads.collins import PENN_LABELS
from ...trees.parts_of_speech import PENN_TAGS, PENN_TAGS_BY_PART, UNIVERSAL_TAGS
from ...trees.tree import PHRASE_LABEL, WORD_TAG
from ..forest import ROOT, Kind, Label
from .names import Names
from .pattern import Pattern, each_once, is_in_capitals
from .syntax import AnyOf, Condition, IsWord, Name, Related

# For each universal tag, the Penn tags that its words have. Some words have two readings.
_COUNTERPARTS = PENN_TAGS_BY_PART | {
    "ADP": "IN RP TO",
    "AUX": f"MD {PENN_TAGS_BY_PART['VERB']}",
    "DET": "DT PDT WDT PRP$",
    "SCONJ": "IN",
    "SYM": "",
}
_PAIRS = [(tag, penn) for tag, tags in sorted(_COUNTERPARTS.items()) for penn in tags.split()]
_CHILD_LINKS = "child", "nth child", "only child", "head child"


@dataclass(frozen=True)
class Tagset:
    description: str
    labels: frozenset[str]
    tags: frozenset[str]
    roles: tuple[str, ...]

    @cached_property
    def _every(self) -> list[Label]:
        with_roles = (f"{label}-{role}" for label in self.labels for role in self.roles)
        return list(map(Label, [*self.labels, *self.tags, *with_roles]))

    def has(self, name: Name) -> bool:
        return any(Names("both").fitting(name, self._every))

    def holds(self, labels: set[str], tags: set[str]) -> bool:
        return labels - {PHRASE_LABEL, ROOT} <= self.labels and tags - {WORD_TAG} <= self.tags


ENGLISH = Tagset(
    description="the English model's",
    labels=(PENN_LABELS - PENN_TAGS - {ROOT, PHRASE_LABEL}) | {"EDITED", "RS"},
    tags=PENN_TAGS,
    roles=("SBJ", "OBJ", "PRD", "TMP", "LOC"),
)
MULTILINGUAL = Tagset(
    description="the multilingual model's",
    labels=frozenset(["S", "NP", "VP", "PP", "ADJP", "ADVP"]),
    tags=UNIVERSAL_TAGS,
    roles=ROLES_OF_ARCS,
)
_OTHER = {ENGLISH: MULTILINGUAL, MULTILINGUAL: ENGLISH}


def tagsets_of(tree: Tree) -> list[Tagset]:
    """An unlabelled tree fits both, and one with a user's labels or tags fits neither."""
    labels, tags = {category(node.label) for node in tree.nodes}, set(tree.tags)
    return [tagset for tagset in _OTHER if tagset.holds(labels, tags)]


class NameCheck:
    """Looks through trees for those that cannot have what a pattern names."""

    def __init__(self, pattern: Pattern, *, may_be_taught: bool = False) -> None:
        """A parser that a user has taught may have labels and roles that few of its trees show."""
        self._pattern, self._names = pattern, Names("both")
        # For each model, the other's names that its trees have not yet had, even as a word.
        self._foreign = {
            tagset: [name for name in names if not may_be_taught or _counterparts(name, tagset)]
            for tagset, names in _foreign_names(pattern).items()
        }
        self._examples: dict[Tagset, Tree] = {}

    @property
    def may_refuse(self) -> bool:
        return any(self._foreign.values())

    @property
    def has_doubts(self) -> bool:
        return any(self._foreign[tagset] for tagset in self._examples)

    def add(self, trees: Sequence[Tree]) -> None:
        of_tagset: dict[Tagset, list[Tree]] = {tagset: [] for tagset in _OTHER}
        for tree in trees if self.may_refuse else ():
            if not (tagsets := tagsets_of(tree)):
                # These are not our models' trees, so any name may be one of their labels.
                self._foreign = {tagset: [] for tagset in _OTHER}
            elif len(tagsets) == 1:
                of_tagset[tagsets[0]].append(tree)
                self._examples.setdefault(tagsets[0], tree)
        for tagset, names in self._foreign.items():
            self._foreign[tagset] = [n for n in names if not self._occurs(n, of_tagset[tagset])]

    def _occurs(self, name: Name, trees: Sequence[Tree]) -> bool:
        labels = list(map(Label, {node.label for tree in trees for node in tree.nodes}))
        if name not in _never_words(self._pattern):
            labels += [Label(word, Kind.word) for word in {w for t in trees for w in t.tokens}]
        return any(self._names.fitting(name, labels))

    def refuse_foreign(self, *, has_ended: bool = True) -> None:
        """Until the trees have ended, a name may yet turn out to be a word."""
        for tagset, example in self._examples.items():
            for name in self._foreign[tagset]:
                is_no_word = name in _never_words(self._pattern)
                if is_no_word or has_ended:
                    as_word = f" For a word, write <<< {_as_typed(name.text)}." * (not is_no_word)
                    raise PatternError(_message(name, tagset, example) + as_word)


def _message(name: Name, tagset: Tagset, example: Tree) -> str:
    if tags := _counterparts(name, tagset):
        either = "|".join(map(_as_typed, tags))
        advice = f"Use {either}, or {_as_typed(name.text)}|{either} for trees of both models."
    else:
        advice = f"Their labels are {', '.join(sorted(tagset.labels))}, and their roles are "
        advice += f"{', '.join(tagset.roles)}. For trees of both models, join two names with |."
    start = " ".join(example.tokens[:5])[:80]
    return (
        f"{name.text} is one of {_OTHER[tagset].description} names, but trees such as that of "
        f"{start!r}... have {tagset.description} labels and tags. {advice}"
    )


def _as_typed(name: str) -> str:
    return name if name.isalpha() or name.startswith("/") else f'"{name}"'


def _counterparts(name: Name, tagset: Tagset) -> list[str]:
    pairs = _PAIRS if tagset is ENGLISH else [pair[::-1] for pair in _PAIRS]
    names = Names("both")
    return list(dict.fromkeys(ours for tag, ours in pairs if names.match(name, Label(tag))))


@lru_cache(maxsize=64)
def _foreign_names(pattern: Pattern) -> dict[Tagset, list[Name]]:
    """For each model, the names that only the other has, unless the pattern serves both."""
    words = {name for names, is_word in _places(pattern) if is_word for name in names}
    names = [name for name in pattern.names if is_in_capitals(name) and name not in words]
    choices = [part for part in each_once(pattern.condition) if isinstance(part, AnyOf)]
    found = {}
    for tagset, other in _OTHER.items():
        foreign = [name for name in names if other.has(name) and not tagset.has(name)]
        # A label has no counterpart, so any other choice beside it will do.
        has_other_choice = {
            part
            for choice in choices
            if any(set(foreign).isdisjoint(each_once(branch)) for branch in choice.parts)
            for part in each_once(choice)
        }
        found[tagset] = [
            name
            for name in foreign
            if not (
                any(_fits(other_name, tags) for other_name in pattern.names)
                if (tags := _counterparts(name, tagset))
                else name in has_other_choice
            )
        ]
    return found


def _fits(name: Name, labels: Sequence[str] | frozenset[str]) -> bool:
    return any(Names("both").fitting(name, list(map(Label, labels))))


@lru_cache(maxsize=64)
def _never_words(pattern: Pattern) -> set[Name]:
    return {name for names, is_word in _places(pattern) if not is_word for name in names}


def _places(pattern: Pattern) -> Iterator[tuple[list[Name], bool]]:
    """Yield the names of each node whose place shows whether it is a word, and whether it is."""
    relations = (part for part in each_once(pattern.condition) if isinstance(part, Related))
    for node in [pattern.condition, *(related.other for related in relations)]:
        parts = _on_node(node)
        names = [part for part in parts if isinstance(part, Name)]
        if any(isinstance(part, IsWord) for part in parts):
            yield names, True
        is_phrase = any(_fits(name, ENGLISH.labels) for name in names)
        is_tag = any(_fits(name, PENN_TAGS | UNIVERSAL_TAGS - {PHRASE_LABEL}) for name in names)
        for related in (part for part in parts if isinstance(part, Related)):
            link, _, is_reversed, is_chain = related.relation
            others = [part for part in _on_node(related.other) if isinstance(part, Name)]
            if link == "next sister" or (link in _CHILD_LINKS and is_reversed):
                yield others, False
            elif link == "nth word":
                yield others, True
            elif link in _CHILD_LINKS and not is_chain and is_phrase != is_tag:
                yield others, is_tag


def _on_node(node: Condition) -> set[Condition]:
    """Return what is said of one node, and not of those to which it is related."""
    parts, last = {node}, {node}
    while last := {part for p in last if not isinstance(p, Related) for part in p.parts}:
        parts |= last
    return parts
