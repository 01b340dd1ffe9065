"""Trees or their arcs as a file of any kind but the page."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from ..trees import Tree
from .arcs import arcs_figure, check_relations
from .forest import to_dependency, to_forest
from .layout import Found
from .style import USUAL, Style
from .svg import Figure, escape, stacked, tree_figure
from .terminal import arcs_text, to_text


def picture(
    trees: Sequence[Tree],
    form: str,
    style: Style = USUAL,
    found: Sequence[Found] = (),
    has_confidence: bool = False,
) -> bytes:
    """`form` is png, pdf, svg, forest or text. A PDF has a page for each tree."""
    if form == "pdf":
        from .pdf import to_pdf

        return to_pdf(_figures(trees, has_confidence, found, style))
    if form == "png":
        from .png import to_png

        return to_png(stacked(_figures(trees, has_confidence, found, style)))
    if form == "svg":
        return to_svg(trees, has_confidence, found, style).encode()
    return "".join(written(trees, form, style, found)).encode()


def to_svg(
    trees: Sequence[Tree],
    has_confidence: bool = False,
    found: Sequence[Found] = (),
    style: Style = USUAL,
) -> str:
    name = escape(" ".join(token for tree in trees for token in tree.tokens)[:500])
    figure = stacked(_figures(trees, has_confidence, found, style))
    return figure.to_svg(f'role="img" aria-label="{name}"')


def written(
    trees: Sequence[Tree], form: str, style: Style = USUAL, found: Sequence[Found] = ()
) -> Iterator[str]:
    """Yield LaTeX or text a tree at a time, since a deep tree's is far larger than its brackets."""
    if style.arcs:
        check_relations(trees)
    for at, (tree, matched) in enumerate(zip(trees, found or repeat(None), strict=False)):
        if form == "forest":
            part = to_dependency(tree, style) if style.arcs else to_forest(tree, matched, style)
        else:
            part = (arcs_text(tree) if style.arcs else to_text(tree, matched, style)) + "\n"
        yield "\n" * bool(at) + part


def _figures(
    trees: Sequence[Tree], has_confidence: bool, found: Sequence[Found], style: Style
) -> list[Figure]:
    if style.arcs:
        check_relations(trees)
    return [
        arcs_figure(tree, matched, style)
        if style.arcs
        else tree_figure(tree, has_confidence, matched, style)
        for tree, matched in zip(trees, found or repeat(None), strict=False)
    ]
