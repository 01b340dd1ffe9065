"""Where a tree's words and nodes go, in pixels, so that no two labels overlap.

Words lie on one row. Each node stays within the columns of its own words, one level above its
tallest child. The libraries that draw syntax trees count characters, which fails on Japanese.
"""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ..errors import HeadsupError
from ..trees import Node, Tree
from ..trees.tree import PHRASE_LABEL, WORD_TAG

WORD_SIZE, LABEL_SIZE = 15, 12
MARGIN = 12
MAX_DRAWN_SIZE = 30_000_000

_GAP = 10
_PLAIN_LEVEL, _LABELLED_LEVEL = 20, 34
# In ems, for the widest of the usual sans-serif fonts: we cannot know which the viewer has.
_WIDTHS = {
    **dict.fromkeys("ijlI.,:;!'|‘’ ", 0.35),
    **dict.fromkeys("frt()[]-/\\", 0.45),
    **dict.fromkeys("mwMW%@&#<>=+~^—…", 1.02),
}


def text_width(text: str, size: float) -> float:
    def ems(character: str) -> float:
        category = unicodedata.category(character)
        if category in ("Mn", "Me", "Cf"):
            return 0
        if category == "So":
            return 1.3
        if unicodedata.east_asian_width(character) in "WF":
            return 1.05
        if "\u0900" <= character <= "\u097f":  # Devanagari, whose vowel signs are thin.
            return 0.35 if category == "Mc" else 0.85
        if character > "\u07ff" or character in "жмфшщыюЖМФШЩЫЮæœÆŒسشصض":
            return 1.1
        return _WIDTHS.get(character, 0.8 if character.isupper() else 0.66)

    return size * sum(map(ems, text))


def is_right_to_left(tokens: Iterable[str]) -> bool:
    """Go by the words. One with a capital may be a name, and so says little of its sentence."""
    sides, plain = list[bool](), 0
    for token in tokens:
        classes = map(unicodedata.bidirectional, token)
        if first := next((side for side in classes if side in ("L", "R", "AL")), None):
            sides.append(first != "L")
            plain += first == "L" and token == token.lower()
    # A sentence that starts from the right seldom turns out to be a foreign one.
    return 3 * sum(sides) >= plain if sides[:1] == [True] else sum(sides) > plain


def shown_label(label: str) -> str:
    """Return the label, or nothing for the placeholders of an unlabelled tree."""
    return "" if label in (PHRASE_LABEL, WORD_TAG) else label


def check_size(tree: Tree) -> None:
    """Refuse a tree whose drawing is huge: each part of it lies under all the nodes above it."""
    size, depths = 0, [0]
    for event in tree.walk():
        size += depths[-1]
        if event is None:
            depths.pop()
        elif isinstance(event, Node):
            depths.append(depths[-1] + 1 + len(event.label))
        if size > MAX_DRAWN_SIZE:
            start = " ".join(tree.tokens[:5])[:80]
            raise HeadsupError(f"The tree of {start!r}... is too deep to draw. Draw a part of it.")


class Found(NamedTuple):
    """The indices of the phrases and of the words that a search has found."""

    nodes: Collection[int] = ()
    words: Collection[int] = ()


@dataclass
class PlacedNode:
    node: Node
    depth: int
    # Nodes, and the indices of words.
    children: list["PlacedNode | int"] = field(default_factory=list)
    x: float = 0
    # In levels above the words.
    height: int = 0


class Layout:
    def __init__(self, tree: Tree, is_right_to_left: bool) -> None:
        self.is_right_to_left = is_right_to_left
        self.has_tags = any(map(shown_label, tree.tags))
        is_labelled = any(shown_label(node.label) for node in tree.nodes)
        self.level = _LABELLED_LEVEL if is_labelled else _PLAIN_LEVEL
        self._edges = list(accumulate(_column_widths(tree), initial=float(MARGIN)))
        self.width = self._edges[-1] + MARGIN
        if self.is_right_to_left:
            self._edges = [self.width - edge for edge in self._edges]
        self.nodes = self._place(tree)
        # Where the lines end, above the tags and words.
        self.floor = MARGIN + LABEL_SIZE / 2 + self.level * self.nodes[0].height
        self.baseline = self.floor + WORD_SIZE + 2 + self.has_tags * (LABEL_SIZE + 5)
        self.height = self.baseline + MARGIN

    def extent(self, start: int, end: int) -> tuple[float, float]:
        """Return the left and right edges of these words."""
        edges = self._edges[start], self._edges[end]
        return min(edges), max(edges)

    def x(self, child: PlacedNode | int) -> float:
        return sum(self.extent(child, child + 1)) / 2 if isinstance(child, int) else child.x

    def y(self, placed: PlacedNode) -> float:
        return self.floor - self.level * placed.height

    def _place(self, tree: Tree) -> list[PlacedNode]:
        nodes: list[PlacedNode] = []
        unclosed: list[PlacedNode] = []
        for event in tree.walk():
            if event is None:
                placed = unclosed.pop()
                below = (c.height for c in placed.children if isinstance(c, PlacedNode))
                placed.height = 1 + max(below, default=0)
                left, right = self.extent(*placed.node.span)
                half = _label_width(placed.node.label) / 2
                middle = (self.x(placed.children[0]) + self.x(placed.children[-1])) / 2
                placed.x = min(max(middle, left + half), right - half)
                continue
            child = PlacedNode(event, len(unclosed)) if isinstance(event, Node) else event
            if unclosed:
                unclosed[-1].children.append(child)
            if isinstance(child, PlacedNode):
                nodes.append(child)
                unclosed.append(child)
        return nodes


def _label_width(label: str) -> float:
    return text_width(shown_label(label), LABEL_SIZE) + _GAP


def _column_widths(tree: Tree) -> list[float]:
    widths = [
        max(text_width(token, WORD_SIZE) + _GAP, _label_width(tag), 2 * _GAP)
        for token, tag in zip(tree.tokens, tree.tags, strict=True)
    ]
    for start, end, label, *_ in reversed(tree.nodes):
        if shown_label(label) and (lack := _label_width(label) - sum(widths[start:end])) > 0:
            widths[start:end] = [width + lack / (end - start) for width in widths[start:end]]
    return widths
