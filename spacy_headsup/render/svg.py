"""A tree as SVG. The same drawing serves a file, a notebook and the page."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..trees import Tree
from .layout import LABEL_SIZE, WORD_SIZE, Found, Layout, PlacedNode, shown_label, text_width
from .style import USUAL, Shown, Style

_PAPER, _BLACK, _FOUND = "#ffffff", "#000000", "#ffe58a"
_FONTS = "system-ui, 'Noto Sans', 'Segoe UI', Helvetica, Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FAINTEST = 0.25
_TITLE_WORDS = 12


class Colours(NamedTuple):
    ink: str = "#1c2430"
    line: str = "#1f5fae"
    muted: str = "#5a6572"

    @classmethod
    def of(cls, style: Style) -> "Colours":
        return cls(_BLACK, _BLACK, _BLACK) if style.plain else cls()


class Figure(NamedTuple):
    """One sentence's drawing: its size in pixels, and its SVG elements."""

    width: float
    height: float
    content: str

    def to_svg(self, attributes: str) -> str:
        width, height = f"{self.width:.0f}", f"{self.height:.0f}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" text-anchor="middle" '
            f"{attributes}>\n{self.content}\n</svg>\n"
        )


def escape(text: str) -> str:
    # A notebook's MathJax would take a pair of dollars for a formula.
    return html.escape(_NOT_XML.sub("\ufffd", text)).replace("$", "&#36;")


def stacked(figures: Sequence[Figure]) -> Figure:
    """Put the figures one under another, on white paper."""
    parts, width, height = [], 0.0, 0.0
    for figure in figures:
        parts.append(f'<g transform="translate(0 {height:.0f})">{figure.content}</g>')
        width, height = max(width, figure.width), height + figure.height
    paper = f'<rect width="{width:.0f}" height="{height:.0f}" fill="{_PAPER}"/>'
    return Figure(width, height, "\n".join([paper, *parts]))


def tree_figure(
    tree: Tree, has_confidence: bool = False, found: Found | None = None, style: Style = USUAL
) -> Figure:
    """Fainter nodes are less sure."""
    return _Drawing(style.shown(tree, found), style, has_confidence, is_interactive=False).figure()


def interactive_svg(
    tree: Tree,
    name: str,
    marks: Mapping[int, str] | None = None,
    has_confidence: bool = False,
    found: Found | None = None,
    style: Style = USUAL,
) -> str:
    """Return a tree for the page's script. Each marked node gets a class and a note."""
    shown = style.shown(tree, found, marks, joins_words=False)
    figure = _Drawing(shown, style, has_confidence, is_interactive=True).figure()
    side = "rtl" if shown.is_right_to_left else "ltr"
    return figure.to_svg(f'class="tree" role="tree" aria-label="{escape(name)}" data-side="{side}"')


def spot(x: float, y: float, text: str, size: float, style: Style) -> str:
    """Return the patch behind a label or a word that a search has found, or else its frame."""
    width, height = max(text_width(text, size) + 6, 16), size + 6
    place = f'x="{x - width / 2:.0f}" y="{y - height / 2:.0f}" rx="4"'
    paint = f'fill="none" stroke="{_BLACK}"' if style.plain else f'fill="{_FOUND}"'
    return f'<rect class="found" {place} width="{width:.0f}" height="{height}" {paint}/>'


class _Drawing:
    def __init__(
        self, shown: Shown, style: Style, has_confidence: bool, *, is_interactive: bool
    ) -> None:
        self.shown, self.tree, self.style, self.colours = (
            shown,
            shown.tree,
            style,
            Colours.of(style),
        )
        self.layout = Layout(shown.tree, shown.is_right_to_left)
        self.is_interactive = is_interactive
        self.has_confidence = has_confidence or any(node.confidence < 1 for node in self.tree.nodes)

    def figure(self) -> Figure:
        # Nodes are siblings, not nested: parsers of HTML and XML stop at a few hundred levels.
        nodes = "\n".join(map(self._node, range(len(self.tree.nodes))))
        words = "\n".join(map(self._word, range(len(self.tree))))
        side = ' direction="rtl"' * self.layout.is_right_to_left
        ink, line, _ = self.colours
        content = (
            f'<g class="nodes" font-size="{LABEL_SIZE}" color="{line}" fill="currentColor">\n'
            f'{nodes}\n</g>\n<g class="words" font-size="{WORD_SIZE}" fill="{ink}"{side}>\n'
            f"{words}\n</g>"
        )
        return Figure(self.layout.width, self.layout.height, content)

    def _word(self, index: int) -> str:
        x, floor = self.layout.x(index), self.layout.floor
        token, tag = escape(self.tree.tokens[index]), escape(shown_label(self.tree.tags[index]))
        place = f'x="{x:.0f}" y="{self.layout.baseline:.0f}"'
        if self.is_interactive:
            left, right = self.layout.extent(index, index + 1)
            place += f' data-box="{left:.0f} {right - left:.0f}"'
        word = f'<text class="word" {place}>{token}</text>'
        if index in self.shown.found.words:
            y = self.layout.baseline - WORD_SIZE / 3
            word = spot(x, y, self.tree.tokens[index], WORD_SIZE, self.style) + word
        if tag:
            place = f'x="{x:.0f}" y="{floor + LABEL_SIZE + 1:.0f}" direction="ltr"'
            look = f'font-size="{LABEL_SIZE}" fill="{self.colours.muted}"'
            word += f'<text class="tag" {place} {look}>{tag}</text>'
        return word

    def _clearance(self, placed: PlacedNode) -> float:
        return LABEL_SIZE * 0.7 if shown_label(placed.node.label) else 0

    def _edges(self, placed: PlacedNode) -> str:
        """Slant down to the next level and then drop straight, so that no line crosses another."""
        layout, y = self.layout, self.layout.y(placed)
        bend = y + layout.level - (LABEL_SIZE if self._clearance(placed) else 0)
        steps = []
        for child in placed.children:
            end = (
                layout.floor if isinstance(child, int) else layout.y(child) - self._clearance(child)
            )
            steps.append(
                f"M{placed.x:.0f} {y + self._clearance(placed):.0f}"
                f"L{layout.x(child):.0f} {min(bend, end):.0f}V{end:.0f}"
            )
        return "".join(steps)

    def _triangle(self, placed: PlacedNode, base: float) -> str:
        left, right = self.layout.extent(*placed.node.span)
        top = self.layout.y(placed) + self._clearance(placed)
        return f"M{placed.x:.0f} {top:.0f}L{left + 4:.0f} {base:.0f}H{right - 4:.0f}Z"

    def _description(self, placed: PlacedNode, mark: str) -> str:
        node = placed.node
        tokens = self.tree.tokens[node.start : node.end]
        if len(tokens) > _TITLE_WORDS:
            tokens = (*tokens[: _TITLE_WORDS - 4], "…", *tokens[-3:])
        confidence = f"confidence {node.confidence:.2f}" * self.has_confidence
        notes = filter(None, [shown_label(node.label), confidence, mark])
        return escape(" · ".join([" ".join(tokens), *notes]))

    def _node(self, index: int) -> str:
        placed, mark = self.layout.nodes[index], self.shown.marks.get(index, "")
        is_found, is_plain = index in self.shown.found.nodes, self.style.plain
        node, x, y = placed.node, placed.x, self.layout.y(placed)
        # Squared, since most nodes are fairly sure and the eye must still tell them apart.
        shade = f"{1 if is_plain else _FAINTEST + (1 - _FAINTEST) * node.confidence**2:.2f}"
        if index in self.shown.roofs:  # It reaches its words, which have no tags.
            edges = self._triangle(placed, self.layout.baseline - WORD_SIZE - 2)
        else:
            edges = self._edges(placed)
        parts = [
            f"<title>{self._description(placed, 'match' if is_found else mark)}</title>",
            spot(x, y, shown_label(node.label), LABEL_SIZE, self.style) * is_found,
            f'<path class="edges" d="{edges}" fill="none" stroke="currentColor" '
            f'stroke-width="{1 if is_plain else 1.6}" stroke-linejoin="round" opacity="{shade}"/>',
        ]
        if label := escape(shown_label(node.label)):
            baseline = y + LABEL_SIZE * 0.35
            parts.append(f'<text class="label" x="{x:.0f}" y="{baseline:.0f}">{label}</text>')
        elif self.is_interactive or not is_plain:
            parts.append(f'<circle class="dot" cx="{x:.0f}" cy="{y:.0f}" r="4" opacity="{shade}"/>')
        if not self.is_interactive:
            return f"<g>{''.join(parts)}</g>"
        left, right = self.layout.extent(*node.span)
        parts += [
            f'<path class="roof" d="{self._triangle(placed, self.layout.floor)}"/>',
            f'<circle class="handle" cx="{x:.0f}" cy="{y:.0f}" r="11"/>',
        ]
        return (
            f'<g class="node {mark}" role="treeitem" aria-expanded="true" '
            f'aria-level="{placed.depth + 1}" tabindex="{-1 if placed.depth else 0}" '
            f'data-start="{node.start}" data-end="{node.end}" '
            f'data-box="{left:.0f} {right - left:.0f}">{"".join(parts)}</g>'
        )
