"""A pattern, what it asks of the trees, and a search with it through many."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...errors import HeadsupWarning, PatternError
from ...trees import Tree, is_word
from ...trees.dialects import with_bare_labels
from ...trees.heads import head_of, ruled_arcs, with_arcs
from ...trees.heads.collins import PENN_LABELS
from ...trees.parts_of_speech import UNIVERSAL_TAGS
from ...trees.relations import has_relations
from ...trees.tree import PHRASE_LABEL, WORD_TAG
from ..forest import ROOT, Forest, Kind, Label, Place
from .matching import FIRST_STEPS, STEPS_EACH, Matching
from .names import Names
from .reading import read_pattern
from .syntax import AllOf, AnyOf, Condition, DependsAs, Name, Named, Related

_PLACEHOLDERS = {PHRASE_LABEL, WORD_TAG}
_KNOWN_LABELS = list(map(Label, (PENN_LABELS | UNIVERSAL_TAGS) - _PLACEHOLDERS - {ROOT}))
_FUNCTION_TAG = re.compile(
    r"\b(?:[NVP]P|AD[JV]P|S|SBAR|IP|CP)-[A-Z\d]|\b(SBJ|OBJ|PRD|TMP|LOC|REL|CMP)\b"
)
_ANY_FUNCTION = re.compile(r"-[A-Z]{2}")
# What looks like letters in a regular expression, and spells no label.
_NO_LETTERS = re.compile(r"\\[pP]\{\w+\}|\\.|\(\?\w+|\[[^]]*-[^]]*\]")
_NO_RULES = (
    "The head rules are for the Penn Treebank's labels and tags, and these trees have others. So "
    "a phrase's head is mostly just its first or its last child."
)
_NO_RELATIONS = (
    "The pattern names a dependency relation, and the tree of {start!r}... has none. Relations "
    "come from the models with labels, and are kept in JSONL and in a DocBin. Brackets have none, "
    "nor has a pipeline that was saved before the models had them. Parse the text again."
)
_TRACE = re.compile(r"NONE|^\*|^/.*\\\*")


class Pattern:
    def __init__(self, text: str) -> None:
        self.text, self.condition = text, read_pattern(text)
        parts = list(each_once(self.condition))
        self.names = [part for part in parts if isinstance(part, Name)]
        self.node_names = list(dict.fromkeys(p.name for p in parts if isinstance(p, Named)))
        places = Counter(name for part in parts if not part.parts for name in part.variables)
        groups = {name for label in self.names for name in label.variables}
        self.shared = {name for name, count in places.items() if count > 1} | groups
        self.names_relations = any(isinstance(part, DependsAs) for part in parts)
        self.uses_heads = any(
            isinstance(p, Related) and p.relation.link == "head child" for p in parts
        )

    @cached_property
    def names_labels(self) -> bool:
        """Whether it is for labelled trees. In X << NASA, the X says that it is not."""
        if any(
            isinstance(part, Name) and part.text in _PLACEHOLDERS
            for part in _needed(self.condition)
        ):
            return False
        capitals = filter(is_in_capitals, self.names)
        known = Names("both")
        return self.names_function_tags or any(
            any(known.fitting(name, _KNOWN_LABELS)) for name in capitals
        )

    @cached_property
    def names_function_tags(self) -> bool:
        return any(_FUNCTION_TAG.search(_NO_LETTERS.sub(" ", name.text)) for name in self.names)

    @cached_property
    def may_name_functions(self) -> bool:
        """A treebank may have any function tags, and a name such as COVID-X may be a word."""
        return self.names_function_tags or any(_ANY_FUNCTION.search(n.text) for n in self.names)

    @cached_property
    def names_traces(self) -> bool:
        return any(_TRACE.search(name.text) for name in self.names)


def is_in_capitals(name: Name) -> bool:
    return _NO_LETTERS.sub("", name.text).isupper()


def each_once(condition: Condition, seen: set[Condition] | None = None) -> Iterator[Condition]:
    """A part may stand in two places, as what follows $ does."""
    seen = set() if seen is None else seen
    if condition not in seen:
        seen.add(condition)
        yield condition
        for part in condition.parts:
            yield from each_once(part, seen)


def _needed(condition: Condition) -> Iterator[Condition]:
    """Yield the parts that every match must have."""
    yield condition
    if isinstance(condition, AllOf | Related) or (
        isinstance(condition, AnyOf) and not condition.parts[1:]
    ):
        for part in condition.parts:
            yield from _needed(part)


@lru_cache(maxsize=64)
def pattern_of(text: str) -> Pattern:
    return Pattern(text)


class Hit(NamedTuple):
    # Which of the trees it is in.
    tree: int
    node: Place
    # A name in a part of the pattern that was not needed is missing.
    named: dict[str, Place]
    head_word: Place | None = None


class Searcher:
    """One search, through any number of batches of trees."""

    def __init__(self, pattern: Pattern, labels: str = "both") -> None:
        """See `Names` for `labels`."""
        self.pattern, self._names, self._steps = pattern, Names(labels), FIRST_STEPS
        self._unseen, self._doubts_heads = list(pattern.names), True

    @property
    def unseen_names(self) -> list[str]:
        """The names that have fitted nothing so far."""
        return list(dict.fromkeys(name.text for name in self._unseen))

    def find(self, trees: Sequence[Tree], *, with_head_words: bool = False) -> list[Hit]:
        """In a tree that has no arcs, `<#` follows Collins's rules, and head words follow ours."""
        hits = self.find_in(Forest(trees)) if trees else []
        if not with_head_words:
            return hits
        headed = {at: self._headed(trees[at]) for at in {hit.tree for hit in hits}}
        words = (head_of(headed[hit.tree], hit.node.span(trees[hit.tree])) for hit in hits)
        pairs = zip(hits, words, strict=True)
        return [hit._replace(head_word=Place(Kind.word, word)) for hit, word in pairs]

    def _headed(self, tree: Tree) -> Tree:
        if tree.arcs or (tree := with_arcs(with_bare_labels(tree))).arcs:
            return tree
        if any(map(is_word, tree.tokens)):
            self._warn_of_heads()
        return replace(tree, arcs=ruled_arcs(tree))

    def _warn_of_heads(self) -> None:
        if self._doubts_heads:
            warnings.warn(_NO_RULES, HeadsupWarning, stacklevel=3)
        self._doubts_heads = False

    def find_in(self, forest: Forest) -> list[Hit]:
        """Return each node that matches, once, in preorder."""
        for tree in forest.trees if self.pattern.names_relations else ():
            if not has_relations(tree) and any(map(is_word, tree.tokens)):
                raise PatternError(_NO_RELATIONS.format(start=" ".join(tree.tokens[:5])[:80]))
        steps = min(self._steps, FIRST_STEPS) + STEPS_EACH * len(forest)
        matching, condition = (
            Matching(forest, self._names, self.pattern.shared, steps),
            self.pattern.condition,
        )
        nodes, hits = np.flatnonzero(matching.mask(condition)), []
        columns = (column[nodes].tolist() for column in (forest.tree, forest.kind, forest.index))
        for node, tree, kind, index in zip(nodes.tolist(), *columns, strict=True):
            named = {}
            if condition.variables:
                if (bound := next(matching.solutions(condition, node, {}), None)) is None:
                    continue
                named = {n: forest.place(at) for n, at in bound.items() if isinstance(at, int)}
            hits.append(Hit(tree, Place(kind, index), named))
        if self.pattern.uses_heads and not forest.suits_head_rules:
            self._warn_of_heads()
        self._unseen = [name for name in self._unseen if not matching.mask(name).any()]
        self._steps = matching.steps
        return hits
