"""Who did what: a sentence's clauses, read from its arcs, and whether it claims each of them."""

from .clause import Clause, Part, Passage, find_clauses

__all__ = ["Clause", "Part", "Passage", "find_clauses"]
