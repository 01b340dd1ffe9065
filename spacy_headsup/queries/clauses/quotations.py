"""Which tokens stand between quotation marks, where a quotation may run over sentences."""

from .graph import Graph

_DOUBLE, _SINGLE = '"', "'"
_KINDS = dict.fromkeys(['"', "“", "”", "``", "''", "«", "»"], _DOUBLE)
_KINDS |= dict.fromkeys("'‘’`", _SINGLE)
_MARKS = frozenset(_KINDS)


def quoted_tokens(graph: Graph, open_kind: str | None) -> tuple[set[int], str | None]:
    """Return them, and the kind of quotation that stays open, given the one that was."""
    found: set[int] = set()
    if not open_kind and _MARKS.isdisjoint(graph.tokens):
        return found, None
    start = 0
    for token, mark in enumerate(graph.tokens):
        if mark not in _MARKS or open_kind not in (None, _KINDS[mark]):
            continue
        ends_speech = graph.word(token - 1) in (".", "!", "?", ",")
        if _opens(graph, token):
            start, open_kind = start if open_kind else token, _KINDS[mark]
        elif ends_speech or (open_kind and graph.tags[token] != "POS"):
            # With no opening mark, the text that we were given began inside the quotation.
            found.update(range(start, token))
            start, open_kind = token, None
    if open_kind:
        found.update(range(start, len(graph.tokens)))
    return found, open_kind


def _opens(graph: Graph, token: int) -> bool:
    mark = graph.tokens[token]
    if mark not in (_DOUBLE, _SINGLE):
        return mark in ("“", "``", "«", "‘", "`")
    is_after_space = token == 0 or graph.spaces[token - 1] or graph.tokens[token - 1] in "(["
    return is_after_space and not graph.spaces[token] and graph.word(token + 1)[:1].isalpha()
