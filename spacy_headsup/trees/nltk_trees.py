"""Trees to and from nltk, which is slow to import and so is loaded on first use."""

from typing import TYPE_CHECKING

from .brackets import TreeBuilder
from .tree import Node, Tree

if TYPE_CHECKING:
    import nltk


def to_nltk(tree: Tree) -> "nltk.Tree":
    import nltk

    stack = [nltk.Tree("", [])]
    for event in tree.walk():
        if isinstance(event, Node):
            stack.append(nltk.Tree(event.label, []))
            stack[-2].append(stack[-1])
        elif event is None:
            stack.pop()
        else:
            stack[-1].append(nltk.Tree(tree.tags[event], [tree.tokens[event]]))
    return stack[0][0]


def from_nltk(tree: "nltk.Tree") -> Tree:
    builder = TreeBuilder()
    pending: list[nltk.Tree | str | None] = [tree]
    while pending:
        child = pending.pop()
        if child is None:
            builder.close()
        elif isinstance(child, str):
            builder.add_word(child)
        else:
            builder.open(str(child.label()))
            pending += [None, *reversed(child)]
    return builder.finish()
