"""Counting what the readers skip, so that nothing is left out in silence."""

import sys
from collections import Counter

CODE, HIDDEN, DELETED = "blocks of code", "hidden passages", "deleted passages"
NOTE_MARKS, NOTES, COMMENTS = "note marks", "notes", "comments"
FURNITURE, FORMULAS = "page headers and footers", "formulas"
HEADINGS, RUBY = "headings and header lines", "ruby readings"


class LeftOut(Counter[str]):
    """How many there are of each kind, by its name in the plural."""

    def report(self) -> None:
        """Print what has been counted since the last report."""
        if counts := ", ".join(f"{kind} ({count:,})" for kind, count in (+self).items()):
            print(f"Left out: {counts}.", file=sys.stderr)
        self.clear()
