"""The list in which the user looks for a tree."""

import hashlib
import unicodedata
from itertools import islice
from typing import Any

from ..errors import HeadsupError
from .keys import Key
from .session import Session

_LISTED = 100


def _name(key: Key) -> str:
    return hashlib.sha256(" ".join(key).encode()).hexdigest()[:16]


def _folded(text: str) -> str:
    """Case, accents and vowel marks do not count in a search."""
    apart = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in apart if not unicodedata.combining(character))


def _keys(session: Session) -> dict[Key, bool]:
    """Return whether each has unsaved changes. Those come first, and then the file's order."""
    changed = dict.fromkeys((shown.key for shown in session.unsaved), True)
    return changed | {key: False for key in session.trees if key not in changed}


def listed(session: Session, query: str) -> dict[str, Any]:
    """A tree is found by its words, by a whole label or tag, or by its number in the file."""
    numbers = {key: str(number) for number, key in enumerate(session.trees, 1)}

    def is_found(key: Key) -> bool:
        tree, text = session.trees.get(key), _folded(session.text.sentence(key).text)
        names = {numbers[key], *tree.tags, *(node.label for node in tree.nodes)} if tree else ()
        return all(word in names or _folded(word) in text for word in query.split())

    found = [pair for pair in _keys(session).items() if not query or is_found(pair[0])]
    rows = [
        {
            "item": _name(key),
            "number": numbers.get(key, ""),
            "text": session.text.sentence(key).text,
            "is_changed": is_changed,
        }
        for key, is_changed in islice(found, _LISTED)
    ]
    return {"rows": rows, "count": len(found)}


def key_named(session: Session, item: str) -> Key:
    if (key := next((key for key in _keys(session) if _name(key) == item), None)) is None:
        raise HeadsupError("That tree is no longer in the file.")
    return key
