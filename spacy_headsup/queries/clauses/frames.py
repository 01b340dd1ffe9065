"""A sentence's predicates, each with its auxiliaries and its place among the others."""

from .graph import Graph, Role

VERB_TAGS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "VERB", "AUX"})
FINITE_TAGS = frozenset({"VBD", "VBP", "VBZ", "MD"})
_CLAUSAL = frozenset({"root", "ccomp", "xcomp", "advcl", "acl", "csubj", "parataxis", "conj"})
_SIGNS_OF_A_CLAUSE = frozenset({"cop", "aux", "nsubj", "csubj"})
_NAMES = ("NNP", "PROPN")
_NOUNS = ("NN", "PRP", "NOUN", "PROPN", "PRON")


class Frame:
    """What is known of a clause. Each of the later steps fills in some of it."""

    subject: Role | None = None
    object: Role | None = None
    agent: Role | None = None
    # Parts that stand elsewhere in the sentence, besides those three.
    borrowed: tuple[Role, ...] = ()
    # The noun that a relative clause, a participle or an apposition is about, and its pronoun.
    antecedent: Role | None = None
    pronoun: int | None = None
    # The negative words of its predicate.
    negators: tuple[int, ...] = ()
    is_negated: bool | None = None
    is_passive: bool | None = None
    is_asserted: bool | None = None
    # Whether it has the auxiliaries of its first conjunct.
    shares_helpers = False
    # Whether a negation or an "or" leaves open if it holds.
    is_doubtful = False
    # The clause, such as "she said", that is put in to tell whose words these are.
    reporter: "Frame | None" = None

    def __init__(self, graph: Graph, head: int, parent: "Frame | None") -> None:
        self.graph, self.head, self.parent = graph, head, parent
        self.relation = graph.relations[head]
        self.below: dict[str, list[int]] = {}
        for child in graph.children[head]:
            self.below.setdefault(graph.relations[child], []).append(child)
        copulas = self.below.get("cop")
        self.is_apposition = self.relation == "appos" and not _is_predicate(graph, head)
        self.is_copular = bool(copulas) and graph.tags[head] not in VERB_TAGS
        self.verb = copulas[-1] if copulas and self.is_copular else head
        # Its auxiliaries and its copula.
        self.helpers = self.below.get("aux", [])
        if copulas:
            self.helpers = sorted(self.helpers + copulas)
        self.conjuncts: list[Frame] = []
        # The first of the conjuncts that it is among.
        self.first = self
        if parent and self.relation == "conj" and graph.heads[head] == parent.head:
            self.first = parent.first
            self.first.conjuncts.append(self)

    def child(self, relation: str) -> int | None:
        return found[0] if (found := self.below.get(relation)) else None

    @property
    def word(self) -> str:
        return self.graph.words[self.head]

    @property
    def has_subject(self) -> bool:
        """Whether one stands in the clause itself."""
        return "nsubj" in self.below or "csubj" in self.below

    @property
    def marks(self) -> set[str]:
        """The words that bring it in, such as "because", "to" and "when"."""
        graph = self.graph
        found = self.below.get("mark", [])
        adverbs = [at for at in self.below.get("advmod", ()) if graph.tags[at] == "WRB"]
        fixed = [at for mark in found for at in graph.children[mark]]
        return {graph.words[at] for at in (*found, *adverbs, *fixed)} - {"even", "just", "only"}

    @property
    def leader(self) -> int:
        """The verb that has its tense, if any has."""
        return self.helpers[0] if self.helpers and self.helpers[0] < self.verb else self.verb

    @property
    def is_finite(self) -> bool:
        tag = self.graph.tags[self.leader]
        # Taggers take "walked" for a participle, but a participle has no subject of its own.
        is_past = tag == "VBN" and self.has_subject and self.relation != "advcl"
        return tag in FINITE_TAGS or (is_past and not self.is_passive)

    @property
    def tensed(self) -> "Frame":
        """The nearest clause with a tense: itself, or one that it lies in."""
        frame = self
        while frame.parent and (frame.is_apposition or not frame.is_finite):
            frame = frame.parent
        return frame

    @property
    def is_past(self) -> bool:
        return self.graph.tags[self.tensed.leader] in ("VBD", "VBN")

    @property
    def is_inverted(self) -> bool:
        """As in "had she known"."""
        subject = self.child("nsubj")
        return subject is not None and bool(self.helpers) and self.helpers[0] < subject < self.head


def find_frames(graph: Graph) -> tuple[list[Frame], list[Frame | None]]:
    """Return the frames, each after those above it, and the frame that each token lies in."""
    frames: list[Frame] = []
    owners: list[Frame | None] = [None] * len(graph.tokens)
    relations, children = graph.relations, graph.children
    pending = [*graph.roots]
    for token in pending:
        owner, relation = owners[token], relations[token]
        if (relation in _CLAUSAL and _is_predicate(graph, token)) or (
            relation == "appos" and (_is_predicate(graph, token) or _is_apposition(graph, token))
        ):
            owner = owners[token] = Frame(graph, token, owner)
            frames.append(owner)
        for child in children[token]:
            owners[child] = owner
            pending.append(child)
    return frames, owners


def _is_predicate(graph: Graph, token: int) -> bool:
    if graph.tags[token] in VERB_TAGS:
        return True
    relations = map(graph.relations.__getitem__, graph.children[token])
    # In English, a subject with no verb is left over from an ellipsis.
    return "cop" in relations if graph.is_english else not _SIGNS_OF_A_CLAUSE.isdisjoint(relations)


def _is_apposition(graph: Graph, token: int) -> bool:
    """The relation also joins what is not the same thing: "Austin, Texas", "the war (1914)"."""
    noun = graph.heads[token]
    if noun is None or not all(graph.tags[at].startswith(_NOUNS) for at in (noun, token)):
        return noun is not None and graph.words[noun] == "one" != graph.words[token]
    are_names = graph.tags[noun].startswith(_NAMES) and graph.tags[token].startswith(_NAMES)
    is_bare = are_names and graph.is_set_off(token) and not graph.below(token, "det", "nmod")
    return noun < token and not (is_bare and not graph.tokens[token].isupper())
