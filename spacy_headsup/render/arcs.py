"""A sentence's arcs, drawn over its words.

displaCy spaces all words alike, so long ones collide, and it sets text along paths, which Word
and our PDF cannot draw.
"""

from collections.abc import Iterable
from itertools import accumulate

from ..errors import HeadsupError
from ..trees import Tree
from ..trees.arcs import Arcs
from ..trees.relations import has_relations, rooted_arcs
from .layout import LABEL_SIZE, MARGIN, WORD_SIZE, Found, is_right_to_left, shown_label, text_width
from .style import USUAL, Style
from .svg import Colours, Figure, escape, spot

MAX_ARC_WORDS = 2000

_LEVEL, _CORNER, _GAP = 24, 8, 14
# An arc leaves its head a little to the side, and so stays clear of the arrow that comes in.
_ASIDE = 7


def check_relations(trees: Iterable[Tree]) -> None:
    """One tree with them is enough, since a sentence of marks alone may have none."""
    if not any(map(has_relations, trees)):
        raise HeadsupError(
            "These trees have no arcs with relations. Bracketed trees never do, and nor do those "
            "of an unlabelled or older model. Parse the text with --labels."
        )


def arcs_svg(tree: Tree, name: str, style: Style = USUAL, found: Found | None = None) -> str:
    """Return the arcs for a page."""
    figure = arcs_figure(tree, found, style)
    return figure.to_svg(f'class="arcs" role="img" aria-label="{escape(name)}"')


def arcs_figure(tree: Tree, found: Found | None = None, style: Style = USUAL) -> Figure:
    arcs, (ink, line, muted) = rooted_arcs(tree), Colours.of(style)
    if len(tree) > MAX_ARC_WORDS:
        raise HeadsupError(f"Arcs are drawn over at most {MAX_ARC_WORDS:,} words. Draw a part.")
    tags = [shown_label(tag) * style.tags for tag in tree.tags]
    xs, width = _places(tree.tokens, tags, arcs)
    if is_mirrored := is_right_to_left(tree.tokens):
        xs = [width - x for x in xs]
    levels = _levels(arcs)
    floor = MARGIN + LABEL_SIZE + _LEVEL * max(levels)
    baseline = floor + WORD_SIZE + 3

    lines, words = [], []
    for at, (x, head) in enumerate(zip(xs, arcs.heads, strict=True)):
        start = None if head is None else xs[head]
        lines.append(_arrow(start, x, floor, floor - _LEVEL * levels[at], arcs.relations[at]))
        if found and at in found.words:
            words.append(spot(x, baseline - WORD_SIZE / 3, tree.tokens[at], WORD_SIZE, style))
        words.append(f'<text x="{x:.0f}" y="{baseline}">{escape(tree.tokens[at])}</text>')
        if tags[at]:
            words.append(
                f'<text class="tag" x="{x:.0f}" y="{baseline + LABEL_SIZE + 7}" direction="ltr" '
                f'font-size="{LABEL_SIZE}" fill="{muted}">{escape(tags[at])}</text>'
            )
    content = (
        f'<g class="nodes" font-size="{LABEL_SIZE}" color="{line}" fill="currentColor">'
        f'{"".join(lines)}</g>\n<g class="words" font-size="{WORD_SIZE}" fill="{ink}" '
        f'direction="{"rtl" if is_mirrored else "ltr"}">{"".join(words)}</g>'
    )
    return Figure(width, baseline + any(tags) * (LABEL_SIZE + 7) + MARGIN, content)


def _arrow(start: float | None, end: float, floor: float, top: float, relation: str) -> str:
    """A root's arrow has no start, and comes straight down."""
    if start is None:
        start, path = end, f"M{end:.0f} {top}"
    else:
        side = 1 if end > start else -1
        start += side * _ASIDE
        a, b, bend = round(start), round(end), top + _CORNER
        path = (
            f"M{a} {floor}V{bend}C{a} {top} {a} {top} {a + side * _CORNER} {top}"
            f"H{b - side * _CORNER}C{b} {top} {b} {top} {b} {bend}"
        )
    return (
        f'<g class="arc"><path d="{path}V{floor - 5}" fill="none" stroke="currentColor"/>'
        f'<path d="M{end:.0f} {floor}L{end - 3:.0f} {floor - 7}H{end + 3:.0f}Z"/>'
        f'<text x="{(start + end) / 2:.0f}" y="{top - 4}">{escape(relation)}</text></g>'
    )


def _spans(arcs: Arcs) -> list[tuple[int, int, int]]:
    """Return each arc's first and last word, and its dependent. Short arcs come first."""
    pairs = ((at, head) for at, head in enumerate(arcs.heads) if head is not None)
    return sorted(((min(pair), max(pair), pair[0]) for pair in pairs), key=lambda s: s[1] - s[0])


def _levels(arcs: Arcs) -> list[int]:
    """An arc lies above all the shorter ones that it shares a gap with, and a root above all."""
    levels, over_gap = {}, [0] * len(arcs.heads)
    for first, last, word in _spans(arcs):
        levels[word] = 1 + max(over_gap[first:last], default=0)
        over_gap[first:last] = [levels[word]] * (last - first)
    return [levels.get(word) or max(over_gap) + 1 for word in range(len(over_gap))]


def _places(tokens: tuple[str, ...], tags: list[str], arcs: Arcs) -> tuple[list[float], float]:
    """Return the words' middles and the whole width. Each arc is wider than its relation."""
    halves = [
        max(
            text_width(token, WORD_SIZE),
            text_width(tag, LABEL_SIZE),
            text_width(relation, LABEL_SIZE) * (head is None),
        )
        / 2
        for token, tag, head, relation in zip(tokens, tags, arcs.heads, arcs.relations, strict=True)
    ]
    gaps = [halves[at] + _GAP + halves[at + 1] for at in range(len(tokens) - 1)]
    for first, last, word in _spans(arcs):
        needed = text_width(arcs.relations[word], LABEL_SIZE) + _GAP + _ASIDE
        if (lack := needed - sum(gaps[first:last])) > 0:
            gaps[first:last] = [gap + lack / (last - first) for gap in gaps[first:last]]
    xs = list(accumulate(gaps, initial=MARGIN + halves[0]))
    return xs, xs[-1] + halves[-1] + MARGIN
