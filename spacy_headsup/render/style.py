"""The options of a picture, and what they leave of a tree."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..queries.forest import Kind
from ..queries.patterns.pattern import Searcher, pattern_of
from ..trees import Tree
from ..trees.tree import WORD_TAG, with_function_tags
from .layout import Found, check_size, is_right_to_left


@dataclass(frozen=True)
class Shown:
    """A tree as it is drawn. `roofs` and the keys of `marks` are indices of its nodes."""

    tree: Tree
    found: Found
    marks: Mapping[int, str]
    roofs: Collection[int]
    is_right_to_left: bool


@dataclass(frozen=True, kw_only=True)
class Style:
    # Black on white, and so without the shades of confidence.
    plain: bool = False
    tags: bool = True
    # A pattern. The phrases that match it are triangles over their words.
    roof: str | None = None
    # Whether to draw the arcs between the words.
    arcs: bool = False

    def __post_init__(self) -> None:
        if self.roof is not None:
            pattern_of(self.roof)

    def roofs(self, tree: Tree) -> set[int]:
        if self.roof is None:
            return set()
        hits = Searcher(pattern_of(self.roof)).find([with_function_tags(tree)])
        return {hit.node.index for hit in hits if hit.node.kind == Kind.phrase}

    def shown(
        self,
        tree: Tree,
        found: Found | None = None,
        marks: Mapping[int, str] | None = None,
        *,
        joins_words: bool = True,
    ) -> Shown:
        """The words under a roof become one token, unless the page must light each of them."""
        check_size(tree)
        found, matches = found or Found(), self.roofs(tree)
        kept: dict[int, int] = {}
        roofs: list[int] = []
        found_nodes, roof_end = set(), 0
        tags = list(tree.tags) if self.tags else [WORD_TAG] * len(tree)
        starts_token = [True] * len(tree)
        for at, (start, end, *_) in enumerate(tree.nodes):
            if start >= roof_end:
                kept[at] = len(kept)
                if at in matches:
                    roofs.append(kept[at])
                    roof_end, tags[start:end] = end, [WORD_TAG] * (end - start)
                    starts_token[start + 1 : end] = [not joins_words] * (end - start - 1)
            if at in found.nodes:  # A roof has the mark of a match that it hides.
                found_nodes.add(len(kept) - 1)
        firsts = [at for at, is_first in enumerate(starts_token) if is_first]
        before = list(accumulate(starts_token, initial=0))
        nodes = (tree.nodes[at] for at in kept)
        drawn = Tree(
            tuple(" ".join(tree.tokens[a:b]) for a, b in pairwise([*firsts, len(tree)])),
            tuple(node._replace(start=before[node.start], end=before[node.end]) for node in nodes),
            tuple(tags[at] for at in firsts),
        )
        return Shown(
            tree=drawn,
            found=Found(found_nodes, {before[at + 1] - 1 for at in found.words}),
            marks={kept[at]: mark for at, mark in (marks or {}).items() if at in kept},
            roofs=set(roofs),
            is_right_to_left=is_right_to_left(tree.tokens),
        )


USUAL = Style()
