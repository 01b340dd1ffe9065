"""A sentence's predicates, each with its auxiliaries and its place among the others."""

from .graph import Graph, Role

VERB_TAGS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "VERB", "AUX"})
FINITE_TAGS = frozenset({"VBD", "VBP", "VBZ", "MD"})
RELATIVE_TAGS = frozenset({"WDT", "WP", "WP$", "WRB"})
_CLAUSAL = frozenset({"root", "ccomp", "xcomp", "advcl", "acl", "csubj", "parataxis", "conj"})
_SIGNS_OF_A_CLAUSE = frozenset({"cop", "aux", "nsubj", "csubj"})
_NO_MARKS = frozenset[str]()
_NO_APPOSITIONS = frozenset({"jr.", "jr", "sr.", "sr", "inc.", "ltd.", "%", "percent"})
NAME_TAGS = ("NNP", "PROPN")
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
    # The later conjuncts, if it is the first.
    conjuncts: tuple["Frame", ...] = ()
    # Whether it has the auxiliaries of its first conjunct.
    shares_helpers = False
    # Whether a negation or an "or" leaves open if it holds.
    is_doubtful = False
    # Its adverbial clauses that are set apart from it, and leave its meaning as it is.
    asides: tuple[int, ...] = ()
    # The clause, such as "she said", that is put in to tell whose words these are.
    reporter: "Frame | None" = None

    def __init__(self, graph: Graph, head: int, parent: "Frame | None") -> None:
        relations = graph.relations
        self.graph, self.head, self.parent = graph, head, parent
        self.word, self.relation = graph.words[head], relations[head]
        below: dict[str, list[int]] = {}
        for child in graph.children[head]:
            below.setdefault(relations[child], []).append(child)
        self.below = below
        # Whether one stands in the clause itself.
        self.has_subject = "nsubj" in below or "csubj" in below
        self.is_apposition = self.relation == "appos" and not _is_predicate(graph, head)
        self.is_copular = "cop" in below and graph.tags[head] not in VERB_TAGS
        self.verb = below["cop"][-1] if self.is_copular else head
        self.set_helpers(
            graph.below(head, "aux", "cop") if "cop" in below else below.get("aux", [])
        )
        # The words that bring it in, such as "because", "to" and "when".
        self.marks = _marks(graph, below) if "mark" in below or "advmod" in below else _NO_MARKS
        # The first of the conjuncts that it is among.
        self.first = self
        if self.relation == "conj" and parent and graph.heads[head] == parent.head:
            self.first = parent.first
            self.first.conjuncts += (self,)

    def set_helpers(self, helpers: list[int]) -> None:
        # Its auxiliaries and its copula, and the verb that has its tense, if any has.
        self.helpers = helpers
        self.leader = helpers[0] if helpers and helpers[0] < self.verb else self.verb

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
        return "nsubj" in self.below and self.leader < self.below["nsubj"][0] < self.head


def _marks(graph: Graph, below: dict[str, list[int]]) -> frozenset[str]:
    found = [at for at in below.get("advmod", ()) if graph.tags[at] == "WRB"]
    for mark in below.get("mark", ()):
        found += [mark, *graph.below(mark, "fixed")] if graph.children[mark] else [mark]
    return frozenset(map(graph.words.__getitem__, found))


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
        if below := children[token]:
            pending += below
            for child in below:
                owners[child] = owner
    return frames, owners


def _is_predicate(graph: Graph, token: int) -> bool:
    if graph.tags[token] in VERB_TAGS:
        return True
    relations = map(graph.relations.__getitem__, graph.children[token])
    # In English, a subject with no verb is left over from an ellipsis.
    return "cop" in relations if graph.is_english else not _SIGNS_OF_A_CLAUSE.isdisjoint(relations)


def _is_apposition(graph: Graph, token: int) -> bool:
    """The relation also joins what is not the same thing, as in "Austin, Texas" and in lists."""
    noun, tags = graph.heads[token], graph.tags
    if (
        noun is None
        or noun > token
        or graph.below(token, "case")
        or graph.words[token] in _NO_APPOSITIONS
    ):
        return False
    if not all(tags[at].startswith(_NOUNS) or graph.words[at] == "one" for at in (noun, token)):
        return False
    is_named, is_name = (tags[at].startswith(NAME_TAGS) for at in (noun, token))
    if is_named and not is_name:
        return True
    is_list = graph.below(token, "conj", "appos") or graph.below(noun, "conj", "appos")[-1] > token
    if is_list and graph.word(graph.start(token) - 1) != ":":
        return False
    is_bare = is_named and not graph.below(token, "det", "nmod")
    return not is_bare or graph.tokens[token].isupper()
