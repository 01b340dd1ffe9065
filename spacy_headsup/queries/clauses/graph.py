"""A sentence's arcs, laid out for reading clauses, and the stretch of words under a token."""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...trees import Tree, is_word
from ...trees.parts_of_speech import PENN_TAGS
from ...trees.relations import without_subtype

# A token's index, or a word that the sentence lacks.
Word = int | str
# Places in a clause's text.
FIRST, LAST = -1.0, float("inf")

_ASIDES = frozenset({"appos", "parataxis"})
_ENGLISH_ASIDES = _ASIDES | {"acl"}
_BREAKS = frozenset({",", "(", "[", "-", "--", "–", "—", ":", ";", "，", "、", "（"})
_QUESTION_MARKS = frozenset("?？؟\u037e")
_CLOSERS = {"(": ")", "[": "]", "“": "”", "‘": "’", "«": "»", "„": "“", "``": "''", "`": "'"}
_CLOSERS |= {'"': '"', "'": "'"}
_OPENERS = {closer: opener for opener, closer in reversed(_CLOSERS.items())}


class Role(NamedTuple):
    """A part of a clause: the phrase under `head`, on its side of the token `fence`."""

    head: int
    fence: int
    # The head's dependents that are no part of it.
    without: Container[int] = ()
    # Where it goes in the clause's text, if not where it stands, and the words to put before it.
    place: float | None = None
    lead: tuple[Word, ...] = ()


_base = lru_cache(maxsize=1024)(without_subtype)


@lru_cache(maxsize=1 << 16)
def _plain(token: str) -> str:
    return token.lower().replace("’", "'")


class Graph:
    def __init__(self, tree: Tree, spaces: Sequence[bool]) -> None:
        assert tree.arcs
        self.tokens, self.tags, self.spaces = tree.tokens, tree.tags, spaces
        self.heads, self.subtypes = tree.arcs.heads, tree.arcs.relations
        self.words, self.relations = [*map(_plain, tree.tokens)], [*map(_base, self.subtypes)]
        # Only the English models give Penn's tags.
        self.is_english = 2 * sum(map(PENN_TAGS.__contains__, self.tags)) > len(self.tags)
        if self.is_english and "cop" in self.relations:
            self._raise_copulas()
        self.roots: list[int] = []
        # Each token's dependents in order, but for punctuation.
        self.children: list[list[int]] = [[] for _ in self.tokens]
        for token, head in enumerate(self.heads):
            if head is None:
                self.roots.append(token)
            elif self.relations[token] != "punct":
                self.children[head].append(token)

    def _raise_copulas(self) -> None:
        """In "the news is that he won", all hangs on "won". Make "is" a verb with a clause."""
        heads, relations = [*self.heads], self.relations
        for copula in [at for at, relation in enumerate(relations) if relation == "cop"]:
            if (head := heads[copula]) is None:
                continue
            between = (at for at in range(copula, head) if heads[at] == head)
            inner = next((at for at in between if relations[at] in ("mark", "nsubj")), None)
            is_verbal = self.tags[head].startswith("VB")
            if inner and (is_verbal or relations[inner] == "mark"):
                heads[:inner] = [copula if above == head else above for above in heads[:inner]]
                heads[copula], heads[head] = self.heads[head], copula
                relations[copula], relations[head] = relations[head], "ccomp"
                subtypes = [*self.subtypes]
                subtypes[copula], subtypes[head] = subtypes[head], "ccomp"
                self.heads, self.subtypes = (*heads,), (*subtypes,)

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def below(self, head: int, *relations: str) -> list[int]:
        return [child for child in self.children[head] if self.relations[child] in relations]

    def words_below(self, head: int, *relations: str) -> set[str]:
        return {self.words[child] for child in self.below(head, *relations)}

    def start(self, head: int) -> int:
        while (children := self.children[head]) and children[0] < head:
            head = children[0]
        return head

    def is_set_off(self, head: int) -> bool:
        """Tell whether a comma, a dash or a bracket comes before its phrase."""
        before = self.start(head) - 1
        return self.word(before - (self.word(before) in ('"', "“", "``", "''", "”"))) in _BREAKS

    def _is_aside(self, head: int) -> bool:
        """A parser often takes the rest of a list for an apposition."""
        is_list = (
            self.relations[head] == "appos" and self.tags[head] == self.tags[self.heads[head] or 0]
        )
        return self.is_set_off(head) and not (is_list and self.below(head, "conj"))

    def extent(self, role: Role) -> tuple[int, int]:
        """Return its start and end, without the asides at its edge."""
        head, fence, without, _, _ = role
        children = self.children
        low, high = (fence, len(children)) if fence < head else (-1, fence)
        # German and Russian put a comma before every relative clause, so there it tells nothing.
        asides = _ENGLISH_ASIDES if self.is_english else _ASIDES
        start = end = head
        while True:
            for child in children[start]:
                if low < child < start and child not in without:
                    start = child
                    break
            else:
                break
        while True:
            for child in reversed(children[end]):
                is_inside = end < child < high and child not in without
                if is_inside and not (self.relations[child] in asides and self._is_aside(child)):
                    end = child
                    break
            else:
                break
        return (start, end + 1) if start == end else self._balanced(start, end + 1)

    def _balanced(self, start: int, end: int) -> tuple[int, int]:
        """Take in a bracket or a quotation mark whose partner is inside."""
        tokens = self.tokens
        while end < len(tokens) and tokens[end] in _OPENERS:
            if not _is_unpaired(_OPENERS[tokens[end]], tokens[end], tokens[start:end]):
                break
            end += 1
        while start and tokens[start - 1] in _CLOSERS:
            mark = tokens[start - 1]
            if not _is_unpaired(_CLOSERS[mark], mark, tokens[start:end]):
                break
            start -= 1
        return start, end

    @property
    def is_question(self) -> bool:
        return self.tokens[-1] != "." and not _QUESTION_MARKS.isdisjoint(self.final_mark())

    def final_mark(self) -> str:
        """Return the punctuation after the last word."""
        end = len(self.tokens)
        while end and not is_word(self.tokens[end - 1]):
            end -= 1
        return "".join(self.tokens[end:])


def _is_unpaired(mark: str, partner: str, tokens: Sequence[str]) -> bool:
    count = tokens.count(mark)
    return count % 2 == 1 if mark == partner else count > tokens.count(partner)
