"""A tree as SVG. The same drawing serves a file, a notebook and the page."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import repeat

from ..trees import Tree
from .layout import LABEL_SIZE, WORD_SIZE, Found, Layout, PlacedNode, shown_label, text_width

_INK, _LINE, _MUTED, _PAPER = "#1c2430", "#1f5fae", "#5a6572", "#ffffff"
_FOUND = "#ffe58a"
_FONTS = "system-ui, 'Noto Sans', 'Segoe UI', Helvetica, Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FAINTEST = 0.25
_TITLE_WORDS = 12


def escape(text: str) -> str:
    # A notebook's MathJax would take a pair of dollars for a formula.
    return html.escape(_NOT_XML.sub("\ufffd", text)).replace("$", "&#36;")


def to_svg(trees: Sequence[Tree], has_confidence: bool = False, found: Sequence[Found] = ()) -> str:
    """Return a picture of the trees, one under another. Fainter nodes are less sure."""
    groups, width, height = [], 0.0, 0.0
    for tree, matched in zip(trees, found or repeat(Found()), strict=False):
        layout = Layout(tree)
        drawn = _Drawing(tree, layout, {}, has_confidence, matched, is_interactive=False).content()
        groups.append(f'<g transform="translate(0 {height:.0f})">{drawn}</g>')
        width, height = max(width, layout.width), height + layout.height
    paper = f'<rect width="100%" height="100%" rx="6" fill="{_PAPER}"/>'
    name = escape(" ".join(token for tree in trees for token in tree.tokens)[:500])
    return _svg(width, height, f'role="img" aria-label="{name}"', paper + "\n".join(groups))


def interactive_svg(
    tree: Tree,
    name: str,
    marks: Mapping[int, str] | None = None,
    has_confidence: bool = False,
    found: Found | None = None,
) -> str:
    """Return a tree for the page's script. Each marked node gets a class and a note."""
    layout = Layout(tree)
    content = _Drawing(
        tree, layout, marks or {}, has_confidence, found or Found(), is_interactive=True
    ).content()
    side = "rtl" if layout.is_right_to_left else "ltr"
    attributes = f'class="tree" role="tree" aria-label="{escape(name)}" data-side="{side}"'
    return _svg(layout.width, layout.height, attributes, content)


def _svg(width: float, height: float, attributes: str, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="{_FONTS}" text-anchor="middle" '
        f"{attributes}>\n{content}\n</svg>\n"
    )


class _Drawing:
    def __init__(
        self,
        tree: Tree,
        layout: Layout,
        marks: Mapping[int, str],
        has_confidence: bool,
        found: Found,
        *,
        is_interactive: bool,
    ) -> None:
        self.tree, self.layout, self.marks, self.found = tree, layout, marks, found
        self.is_interactive = is_interactive
        self.has_confidence = has_confidence or any(node.confidence < 1 for node in tree.nodes)

    def content(self) -> str:
        # Nodes are siblings, not nested: parsers of HTML and XML stop at a few hundred levels.
        nodes = "\n".join(
            self._node(placed, self.marks.get(at, ""), at in self.found.nodes)
            for at, placed in enumerate(self.layout.nodes)
        )
        words = "\n".join(map(self._word, range(len(self.tree))))
        side = ' direction="rtl"' * self.layout.is_right_to_left
        return (
            f'<g class="nodes" font-size="{LABEL_SIZE}" color="{_LINE}" fill="currentColor">\n'
            f'{nodes}\n</g>\n<g class="words" font-size="{WORD_SIZE}" fill="{_INK}"{side}>\n'
            f"{words}\n</g>"
        )

    def _word(self, index: int) -> str:
        x, floor = self.layout.x(index), self.layout.floor
        token, tag = escape(self.tree.tokens[index]), escape(shown_label(self.tree.tags[index]))
        place = f'x="{x:.0f}" y="{self.layout.baseline:.0f}"'
        if self.is_interactive:
            left, right = self.layout.extent(index, index + 1)
            place += f' data-box="{left:.0f} {right - left:.0f}"'
        word = f'<text class="word" {place}>{token}</text>'
        if index in self.found.words:
            word = (
                self._spot(
                    x, self.layout.baseline - WORD_SIZE / 3, self.tree.tokens[index], WORD_SIZE
                )
                + word
            )
        if tag:
            place = f'x="{x:.0f}" y="{floor + LABEL_SIZE + 1:.0f}" direction="ltr"'
            word += (
                f'<text class="tag" {place} font-size="{LABEL_SIZE}" fill="{_MUTED}">{tag}</text>'
            )
        return word

    def _spot(self, x: float, y: float, text: str, size: float) -> str:
        """Return the patch of colour behind a label or a word that a search has found."""
        width, height = max(text_width(text, size) + 6, 16), size + 6
        place = f'x="{x - width / 2:.0f}" y="{y - height / 2:.0f}" rx="4"'
        return (
            f'<rect class="found" {place} width="{width:.0f}" height="{height}" fill="{_FOUND}"/>'
        )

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

    def _description(self, placed: PlacedNode, mark: str) -> str:
        node = placed.node
        tokens = self.tree.tokens[node.start : node.end]
        if len(tokens) > _TITLE_WORDS:
            tokens = (*tokens[: _TITLE_WORDS - 4], "…", *tokens[-3:])
        confidence = f"confidence {node.confidence:.2f}" * self.has_confidence
        notes = filter(None, [shown_label(node.label), confidence, mark])
        return escape(" · ".join([" ".join(tokens), *notes]))

    def _node(self, placed: PlacedNode, mark: str, is_found: bool) -> str:
        node, x, y = placed.node, placed.x, self.layout.y(placed)
        # Squared, since most nodes are fairly sure and the eye must still tell them apart.
        shade = f"{_FAINTEST + (1 - _FAINTEST) * node.confidence**2:.2f}"
        parts = [
            f"<title>{self._description(placed, 'match' if is_found else mark)}</title>",
            self._spot(x, y, shown_label(node.label), LABEL_SIZE) * is_found,
            f'<path class="edges" d="{self._edges(placed)}" fill="none" stroke="currentColor" '
            f'stroke-width="1.6" stroke-linejoin="round" opacity="{shade}"/>',
        ]
        if label := escape(shown_label(node.label)):
            baseline = y + LABEL_SIZE * 0.35
            parts.append(f'<text class="label" x="{x:.0f}" y="{baseline:.0f}">{label}</text>')
        else:
            parts.append(f'<circle class="dot" cx="{x:.0f}" cy="{y:.0f}" r="4" opacity="{shade}"/>')
        if not self.is_interactive:
            return f"<g>{''.join(parts)}</g>"
        left, right = self.layout.extent(*node.span)
        floor = self.layout.floor
        parts += [
            f'<path class="roof" d="M{x:.0f} {y + self._clearance(placed):.0f}'
            f'L{left + 4:.0f} {floor:.0f}H{right - 4:.0f}Z"/>',
            f'<circle class="handle" cx="{x:.0f}" cy="{y:.0f}" r="11"/>',
        ]
        return (
            f'<g class="node {mark}" role="treeitem" aria-expanded="true" '
            f'aria-level="{placed.depth + 1}" tabindex="{-1 if placed.depth else 0}" '
            f'data-start="{node.start}" data-end="{node.end}" '
            f'data-box="{left:.0f} {right - left:.0f}">{"".join(parts)}</g>'
        )
