"""An nltk tree that draws itself. Importing this loads nltk."""

from dataclasses import replace
from typing import Any

import nltk

from .. import trees
from ..io.terminal import spelled_out
from ..trees.brackets import escape
from ..trees.tree import with_function_tags
from .forest import to_forest
from .svg import to_svg
from .terminal import to_text


class Tree(nltk.Tree):
    """Equal to the plain nltk.Tree, and named like it so that its repr is the same."""

    # An nltk tree has no place for confidence, so the root remembers where it came from.
    _source: trees.Tree | None = None

    def __eq__(self, other: object) -> bool:
        # nltk compares classes too.
        if not isinstance(other, nltk.Tree):
            return False
        return self.label() == other.label() and list.__eq__(self, other)

    def pformat(self, *arguments: Any, **options: Any) -> str:
        """Escape brackets and spaces, so that nltk reads `str(tree)` back. The leaves stay."""
        return _escaped(self).pformat(*arguments, **options)

    def _drawn(self) -> trees.Tree:
        current = trees.from_nltk(self)
        source = self._source.nodes if self._source else ()
        is_unchanged = [node[:3] for node in source] == [node[:3] for node in current.nodes]
        return replace(current, nodes=source) if is_unchanged else current

    def to_svg(self) -> str:
        """Return an SVG picture, with doubtful nodes fainter."""
        drawn = self._drawn()
        return to_svg([drawn], self._source is not None and drawn.nodes is self._source.nodes)

    def to_forest(self) -> str:
        """Return a LaTeX `forest` environment."""
        return to_forest(self._drawn())

    def to_text(self) -> str:
        """Return a drawing for a terminal, a word a line."""
        return spelled_out(to_text(self._drawn()))  # It is for printing.

    def _repr_svg_(self) -> str:
        return self.to_svg()


def _escaped(tree: Any) -> Any:
    if isinstance(tree, nltk.Tree):
        return nltk.Tree(escape(str(tree.label())), [_escaped(child) for child in tree])
    return escape(str(tree)) + " " * str(tree).endswith("\\")


def drawable(tree: trees.Tree, *, functions: bool = False) -> Tree:
    """With `functions`, a label has its node's roles too, as in NP-SBJ."""
    tree = with_function_tags(tree) if functions else tree
    root = trees.to_nltk(tree)
    pending = [root]
    while pending:  # nltk's own `convert` recurses, and a long sentence is too deep for that.
        node = pending.pop()
        node.__class__ = Tree
        pending += [child for child in node if isinstance(child, nltk.Tree)]
    root._source = tree
    return root
