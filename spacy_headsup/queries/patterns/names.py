"""Which labels, tags and words a name in a pattern stands for."""

import time
from typing import Any

from ...errors import PatternError
from ...trees.heads.collins import PENN_LABELS
from ..forest import Kind, Label
from .syntax import Name

# The time that regular expressions may take: at first, and then for each label.
_FIRST_SECONDS, _SECONDS_EACH = 2.0, 2e-4
_REMEMBERED = 50_000


class Names:
    """`labels` is "written" to see labels only with their function tags, or "bare" or "both"."""

    def __init__(self, labels: str) -> None:
        self._labels, self._seconds = labels, _FIRST_SECONDS
        self._known: dict[Name, dict[Label, bool]] = {}

    def forms(self, label: Label, is_bare: bool) -> tuple[str, ...]:
        """Return the ways to spell it, the plainest first."""
        if label.bare == label.text or is_bare or self._labels == "bare":
            return (label.bare,)
        # The Penn Treebank's tags have no functions, so there NNS-4 is another tag than NNS.
        is_penn_tag = label.kind == Kind.tag and label.bare in PENN_LABELS
        return (
            (label.text,) if self._labels == "written" or is_penn_tag else (label.bare, label.text)
        )

    def fitting(self, name: Name, labels: list[Label]) -> list[bool]:
        known = self._known.setdefault(name, {})
        if len(known) > _REMEMBERED:
            known.clear()
        for label in set(labels).difference(known):
            known[label] = bool(self.match(name, label))
        return list(map(known.__getitem__, labels))

    def match(self, name: Name, label: Label) -> Any:
        """Return a regular expression's match, or else whether the name is the label's."""
        forms = self.forms(label, name.is_bare)
        if name.regex is not None:
            return next(filter(None, (self._search(name, form) for form in forms)), None)
        if name.ignores_case:
            return name.text.casefold() in map(str.casefold, forms)
        if name.text in forms or len(forms) == 1:
            return name.text in forms
        # NP-SBJ is also NP-SBJ-1, and NP-PRD is also NP-LOC-PRD.
        wanted, *functions = name.text.split("-")
        return wanted == label.bare and set(functions) <= set(
            label.text.replace("=", "-").split("-")
        )

    def _search(self, name: Name, text: str) -> Any:
        started = time.process_time()
        try:
            found = name.regex.search(text, timeout=max(self._seconds, 0) + _SECONDS_EACH)
        except (TimeoutError, MemoryError):
            problem = f"The expression {name.text} takes too long on {text[:40]!r}."
            raise PatternError(f"{problem} Avoid repeats within repeats, as in (a+)+.") from None
        self._seconds += _SECONDS_EACH - (time.process_time() - started)
        self._seconds = min(self._seconds, _FIRST_SECONDS)
        return found
