"""The old form of heads, until its last users have `Tree.arcs`."""

from collections.abc import Sequence

from ..trees import is_word

TokenHeads = Sequence[int | None]


def head_by_dependencies(span: range, tokens: Sequence[str], heads: TokenHeads) -> int:
    free = [at for at in span if (head := heads[at]) is None or head not in span]
    return next((at for at in free if is_word(tokens[at])), free[0])
