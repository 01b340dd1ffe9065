"""A sentence's clauses, with their parts as stretches of its tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from ...errors import NotParsedError
from ...trees import Span, Tree, is_word
from ...trees.relations import has_relations
from .assertion import mark_assertion
from .frames import Frame, find_frames
from .graph import Graph, Role
from .negation import mark_negation
from .parts import other_roles
from .quotations import quoted_tokens
from .roles import fill_roles
from .wording import clause_text, joined, predicate_text, role_words

NO_RELATIONS = (
    "Clauses need relations such as nsubj, and these trees have none. Parse the text again with a "
    'labelled model of this release: config={"labels": True}, or --labels.'
)


@dataclass(slots=True)
class Part:
    """A subject, an object or another part of a clause."""

    frame: Frame
    role: Role

    @property
    def head(self) -> int:
        return self.role.head

    @property
    def span(self) -> Span:
        return self.frame.graph.extent(self.role)

    @property
    def text(self) -> str:
        """Its words, with the noun in place of a relative pronoun."""
        return joined(self.frame.graph, role_words(self.frame, self.role))


class Clause:
    """docs/clauses.md describes the fields. The parts and the text are worked out on demand."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.verb = None if frame.is_apposition else frame.verb
        # The token by which it is put in order, and found in a span.
        self.position = frame.verb
        self.is_negated, self.is_passive = frame.is_negated, frame.is_passive
        self.is_asserted = frame.is_asserted
        self.within: Clause | None = None

    def _part(self, role: Role | None) -> Part | None:
        return role and Part(self._frame, role)

    @property
    def subject(self) -> Part | None:
        return self._part(self._frame.subject)

    @property
    def object(self) -> Part | None:
        return self._part(self._frame.object)

    @property
    def agent(self) -> Part | None:
        return self._part(self._frame.agent)

    @property
    def others(self) -> list[Part]:
        return [Part(self._frame, role) for role in other_roles(self._frame)]

    @property
    def predicate(self) -> str | None:
        return predicate_text(self._frame)

    @property
    def text(self) -> str | None:
        return clause_text(self._frame)


class Passage(NamedTuple):
    """A sentence to find clauses in."""

    tree: Tree
    # Whether white space follows each token.
    spaces: Sequence[bool]
    # The white space before it.
    gap: str = ""


def find_clauses(
    passages: Iterable[Passage], language: str | None = None
) -> Iterator[list[Clause]]:
    """Yield the clauses of each of a text's sentences, in the order of their verbs."""
    quotation = None
    for tree, spaces, gap in passages:
        if not has_relations(tree):
            if sum(map(is_word, tree.tokens)) > 1:
                raise NotParsedError(NO_RELATIONS)
            yield []
            continue
        graph = Graph(tree, spaces)
        frames, owners = find_frames(graph)
        fill_roles(frames, language)
        if graph.is_english:
            # A quotation that was left open does not run on into a new paragraph.
            is_paragraph = gap.count("\n") > 1
            quoted, quotation = quoted_tokens(graph, None if is_paragraph else quotation)
            mark_negation(graph, frames, owners)
            mark_assertion(graph, frames, owners, quoted)
        else:
            _mark_what_arcs_tell(graph, frames)
        yield _clauses(frames)


def _mark_what_arcs_tell(graph: Graph, frames: list[Frame]) -> None:
    for frame in frames:
        if any(graph.subtypes[at].endswith(":neg") for at in graph.children[frame.head]):
            frame.is_negated = True
        if not frame.parent and graph.is_question:
            frame.is_asserted = False


def _clauses(frames: list[Frame]) -> list[Clause]:
    found = {frame: Clause(frame) for frame in frames if _is_clause(frame)}
    if len(frames) == 1:
        return [*found.values()]
    for frame, clause in found.items():
        above = _holder(frame)
        while above and above not in found:
            above = _holder(above)
        clause.within = found[above] if above else None
    return sorted(found.values(), key=attrgetter("position"))


def _is_clause(frame: Frame) -> bool:
    """The "smoking" of "smoking kills" has no subject, so it is only a part."""
    first = frame.first
    if frame.subject or not frame.graph.is_english:
        return bool(frame.subject) or first.relation != "xcomp"
    # An order needs none, and nor does "loved it". Any other verb's has been lost in parsing.
    is_main = not first.parent or first.relation == "parataxis"
    opens = first.leader - frame.graph.start(first.head) < 2
    return is_main and (opens or frame.graph.tags[first.leader] in ("VB", "VBP"))


def _holder(frame: Frame) -> Frame | None:
    """Conjuncts lie side by side, and what is reported lies within its report."""
    first = frame.first
    if first.reporter and first.reporter.relation == "parataxis":
        return first.reporter
    while first.parent and first.relation == "parataxis":
        first = first.parent.first
    return first.parent
