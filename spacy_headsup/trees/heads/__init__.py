"""Arcs for trees that come without them, and the way from arcs to a phrase's head and role."""

from .phrases import arcs_from_phrases, head_of, scored_arcs
from .roles import ROLES_OF_ARCS, with_roles_of_arcs
from .rules import HEAD_TAGS, marked_arcs, ruled_arcs, with_arcs

__all__ = [
    "HEAD_TAGS",
    "ROLES_OF_ARCS",
    "arcs_from_phrases",
    "head_of",
    "marked_arcs",
    "ruled_arcs",
    "scored_arcs",
    "with_arcs",
    "with_roles_of_arcs",
]
