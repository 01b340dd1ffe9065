"""A tree on its side, a word a line: it fits a terminal at any length and in any script."""

from itertools import count

from ..trees import Node, Tree
from ..trees.relations import rooted_arcs
from .layout import Found, shown_label
from .style import USUAL, Style


def to_text(tree: Tree, found: Found | None = None, style: Style = USUAL) -> str:
    """What a search has `found` gets a star."""
    shown = style.shown(tree, found)
    tree, (nodes, words) = shown.tree, shown.found
    roofed = {tree.nodes[at].start for at in shown.roofs}
    numbers = count()
    lines, line = [], ""
    # For each open node: the node, and what the lines below it start with.
    unclosed: list[tuple[Node, str]] = []
    for event in tree.walk():
        if event is None:
            unclosed.pop()
            continue
        start, end = event.span if isinstance(event, Node) else (event, event + 1)
        indent = ""
        if unclosed:
            parent, indent = unclosed[-1]
            is_last = end == parent.end
            if start == parent.start:
                line += "──" if is_last else "┬─"
            else:
                line = indent + ("└─" if is_last else "├─")
            indent += "  " if is_last else "│ "
        if isinstance(event, Node):
            label = "★" * (next(numbers) in nodes) + shown_label(event.label)
            line += label and f"{label}─"
            unclosed.append((event, indent.ljust(len(line))))
        else:
            tag = "◁" if event in roofed else shown_label(tree.tags[event])
            lines.append(f"{line}{tag} {'★' * (event in words)}{tree.tokens[event]}")
    return "\n".join(lines)


def arcs_text(tree: Tree) -> str:
    """Return a line for each word, as in nsubj(left-3, ferry-2)."""
    arcs = rooted_arcs(tree)
    names = [f"{token}-{number}" for number, token in enumerate(tree.tokens, 1)]
    return "\n".join(
        f"{relation}({'ROOT-0' if head is None else names[head]}, {names[at]})"
        for at, (head, relation) in enumerate(zip(arcs.heads, arcs.relations, strict=True))
    )
