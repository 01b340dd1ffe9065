"""An nltk tree that draws itself. Importing this loads nltk."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import nltk

from .. import trees
from ..errors import ConfigError
from ..io.outputs import write_output
from ..io.reading import PathLike
from ..io.terminal import spelled_out
from ..trees.brackets import escape
from ..trees.tree import with_function_tags
from .pictures import picture
from .style import Style

_FORMS = {".png": "png", ".pdf": "pdf", ".svg": "svg", ".tex": "forest", ".txt": "text"}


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

    def _drawn(self) -> tuple[trees.Tree, bool]:
        """Return the tree, and whether it is unchanged, and so has its confidence and arcs."""
        current, source = trees.from_nltk(self), self._source
        if source is None or [n[:3] for n in source.nodes] != [n[:3] for n in current.nodes]:
            return current, False
        return replace(current, nodes=source.nodes, arcs=source.arcs), True

    def _picture(self, form: str, options: Any) -> bytes:
        drawn, has_confidence = self._drawn()
        return picture([drawn], form, Style(**options), has_confidence=has_confidence)

    def save(self, path: PathLike, **options: Any) -> None:
        """Write a .png, .pdf, .svg, .tex or .txt file. The options are the fields of `Style`."""
        if (form := _FORMS.get(Path(path).suffix.lower())) is None:
            raise ConfigError(f"End the name {path} in one of {', '.join(_FORMS)}.")
        write_output(path, self._picture(form, options))

    def to_svg(self, **options: Any) -> str:
        """Return an SVG picture, with doubtful nodes fainter."""
        return self._picture("svg", options).decode()

    def to_forest(self, **options: Any) -> str:
        """Return a LaTeX `forest` environment."""
        return self._picture("forest", options).decode()

    def to_text(self, **options: Any) -> str:
        """Return a drawing for a terminal, a word a line."""
        return spelled_out(self._picture("text", options).decode()[:-1])  # It is for printing.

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
