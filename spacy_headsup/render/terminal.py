"""A tree on its side, a word a line: it fits a terminal at any length and in any script."""

from itertools import count

from ..trees import Node, Tree
from .layout import Found, check_size, shown_label


def to_text(tree: Tree, found: Found | None = None) -> str:
    """What a search has `found` gets a star."""
    check_size(tree)
    nodes, words = found or Found()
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
            tag = shown_label(tree.tags[event])
            lines.append(f"{line}{tag} {'★' * (event in words)}{tree.tokens[event]}")
    return "\n".join(lines)
