"""Many trees as one set of arrays, with a row for each root, phrase, tag and word, in preorder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from ..trees import Tree
from ..trees.dialects import category
from ..trees.heads import head_of
from ..trees.heads.collins import head_child
from ..trees.parts_of_speech import PENN_TAGS
from ..trees.relations import without_subtype
from ..trees.treebank import ROOT_LABELS

Column = Int[np.ndarray, " nodes"]
Mask = Bool[np.ndarray, " nodes"]

ROOT = "ROOT"


class Kind(IntEnum):
    root = 0
    phrase = 1
    tag = 2
    word = 3


class Place(NamedTuple):
    """A node in its own tree. `index` is among the tree's phrases, or else among its tokens."""

    kind: int
    index: int  # type: ignore[assignment]

    def span(self, tree: Tree) -> tuple[int, int]:
        return tree.nodes[self.index].span if self.kind < Kind.tag else (self.index, self.index + 1)

    def label(self, tree: Tree) -> str:
        """A word has its tag for a label."""
        if self.kind == Kind.root:
            return ROOT
        return tree.nodes[self.index].label if self.kind == Kind.phrase else tree.tags[self.index]


class Label(NamedTuple):
    text: str
    kind: Kind = Kind.phrase

    @property
    def bare(self) -> str:
        """Without its function tags."""
        return self.text if self.kind == Kind.word else category(self.text)


class Forest:
    """Every tree gets a ROOT, unless its first node is one."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.trees = trees
        sizes, counts = np.array([(len(tree.tokens), len(tree.nodes)) for tree in trees]).T
        # Gaps are numbered through the trees, and no two trees share one.
        self.first_gaps, every_tree = (sizes + 1).cumsum() - sizes - 1, np.arange(len(trees))
        starts, ends, labels, *_ = zip(
            *chain.from_iterable(tree.nodes for tree in trees), strict=True
        )
        of_phrases, of_tokens = every_tree.repeat(counts), every_tree.repeat(sizes)
        has_root = np.array([tree.nodes[0].label in ROOT_LABELS for tree in trees])
        of_roots, places = every_tree[~has_root], _counting_within(sizes)
        phrases = _counting_within(counts)

        self.labels: list[Label] = []
        named = np.hstack(
            [
                self._numbered(chain([ROOT] * len(of_roots), labels), Kind.phrase),
                self._numbered(chain.from_iterable(tree.tags for tree in trees), Kind.tag),
                self._numbered(chain.from_iterable(tree.tokens for tree in trees), Kind.word),
            ]
        )
        tree = np.hstack([of_roots, of_phrases, of_tokens, of_tokens])
        start = np.hstack([0 * of_roots, starts, places, places]) + self.first_gaps[tree]
        end = np.hstack([sizes[of_roots], ends, places + 1, places + 1]) + self.first_gaps[tree]
        order = np.argsort(start * (end.max() + 1) - end, kind="stable")
        kinds = np.arange(4).repeat([len(of_roots), len(labels), len(places), len(places)])
        self.tree, self.start, self.end, self.label = (a[order] for a in (tree, start, end, named))
        self.kind, self.index = (
            kinds[order],
            np.hstack([0 * of_roots, phrases, places, places])[order],
        )
        self.nodes = np.arange(len(order))

    def _numbered(self, texts: Iterable[str], kind: Kind) -> Column:
        numbers: dict[str, int] = defaultdict(count(len(self.labels)).__next__)
        column = np.fromiter(map(numbers.__getitem__, texts), int)
        self.labels += [Label(text, kind) for text in numbers]
        return column

    def __len__(self) -> int:
        return len(self.nodes)

    def place(self, node: int) -> Place:
        return Place(self.kind.item(node), self.index.item(node))

    @cached_property
    def parent(self) -> Column:
        """A root has -1, which stands for no node here and below."""
        ended = np.bincount(self.end, minlength=self.end.max() + 1).cumsum()
        depth = self.nodes - ended[self.start]
        # Level by level, the parent is the last node of the level above that comes before.
        by_level = np.argsort(depth, kind="stable")
        keys = (depth * len(self) + self.nodes)[by_level]
        parent = np.empty_like(self.nodes)
        parent[by_level] = by_level[np.searchsorted(keys, keys - len(self)) - 1]
        return np.where(depth > 0, parent, -1)

    @cached_property
    def _by_parent(self) -> Column:
        return np.argsort(self.parent, kind="stable")

    @cached_property
    def family_size(self) -> Column:
        """How many children a node's parent has. For a root, it means nothing."""
        return np.bincount(self.parent + 1)[self.parent + 1]

    @cached_property
    def rank(self) -> Column:
        """How many sisters come before a node."""
        rank = np.empty_like(self.nodes)
        rank[self._by_parent] = _counting_within(np.bincount(self.parent + 1))
        return rank

    @cached_property
    def next_sister(self) -> Column:
        following = np.empty_like(self.nodes)
        following[self._by_parent] = np.roll(self._by_parent, -1)
        return np.where((self.parent >= 0) & (self.rank + 1 < self.family_size), following, -1)

    @cached_property
    def widest_before(self) -> Column:
        """The widest node that ends where a node starts."""
        by_gap, has_sister = np.full(self.end.max() + 1, -1), self.next_sister >= 0
        by_gap[self.end[has_sister]] = self.nodes[has_sister]
        return by_gap[self.start]

    @cached_property
    def _with_arcs(self) -> list[int]:
        return [at for at, tree in enumerate(self.trees) if tree.arcs]

    @cached_property
    def is_head(self) -> Mask:
        """By a tree's arcs, and in a tree that has none by Collins's rules."""
        is_head = (self.parent >= 0) & (self.family_size == 1)
        members = self._by_parent[((self.parent >= 0) & ~is_head)[self._by_parent]]
        bare = np.array([label.bare for label in self.labels], object)[self.label]
        names, firsts = bare[members].tolist(), np.flatnonzero(self.rank[members] == 0)
        parents = self.parent[members[firsts]]
        sizes = self.family_size[members[firsts]].tolist()
        families = zip(bare[parents].tolist(), firsts.tolist(), sizes, strict=True)
        chosen = [at + _head_child(label, tuple(names[at : at + n])) for label, at, n in families]
        is_head[members[chosen]] = True
        for tree in self._with_arcs:
            rows = slice(*np.searchsorted(self.tree, [tree, tree + 1]))
            is_head[rows] = self._holds_parents_head(tree, rows)
        return is_head

    @property
    def suits_head_rules(self) -> bool:
        """Whether most tags are Penn's, in the trees that have no arcs."""
        tags = self.label[(self.kind == Kind.tag) & ~np.isin(self.tree, self._with_arcs)]
        is_penn = np.array([label.bare in PENN_TAGS for label in self.labels])
        return bool(2 * is_penn[tags].sum() >= len(tags))

    def _holds_parents_head(self, tree: int, nodes: slice) -> Mask:
        above = self._head_words[self.parent[nodes]] + self.first_gaps[tree]
        return (self.parent[nodes] >= 0) & (self.start[nodes] <= above) & (above < self.end[nodes])

    @cached_property
    def _head_words(self) -> Column:
        """Each node's, among its tree's tokens. In a tree that has no arcs, it is the first."""
        starts, ends = (gaps - self.first_gaps[self.tree] for gaps in (self.start, self.end))
        wide = np.flatnonzero((ends - starts > 1) & np.isin(self.tree, self._with_arcs))
        rows = zip(*(column[wide].tolist() for column in (self.tree, starts, ends)), strict=True)
        starts[wide] = [head_of(self.trees[tree], (start, end)) for tree, start, end in rows]
        return starts

    def depends_as(self, relations: Set[str]) -> Mask:
        """Mark the nodes whose head word has one of these relations, or a subtype of one."""
        by_gap = np.zeros(self.end.max() + 1, bool)
        for tree, first in zip(self.trees, self.first_gaps.tolist(), strict=True):
            names = tree.arcs.relations if tree.arcs else ()
            fits = [name in relations or without_subtype(name) in relations for name in names]
            by_gap[first : first + len(fits)] = fits
        return by_gap[self._head_words + self.first_gaps[self.tree]]

    @cached_property
    def _words(self) -> Column:
        """The word after each gap."""
        words = np.full(self.end.max() + 1, -1)
        words[self.start[self.kind == Kind.word]] = self.nodes[self.kind == Kind.word]
        return words

    def leaf(self, number: int) -> Column:
        """Return each node's word of this number, counted from 1, or from -1 at its end."""
        gap = self.start + number - 1 if number > 0 else self.end + number
        is_inside = (self.start <= gap) & (gap < self.end) & (self.kind < Kind.word)
        return np.where(is_inside, self._words[gap * is_inside], -1)


_head_child = lru_cache(maxsize=1 << 14)(head_child)


def _counting_within(sizes: Int[np.ndarray, " groups"]) -> Int[np.ndarray, " all"]:
    """Return 0, 1, 2 and so on, afresh for each group."""
    return np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
