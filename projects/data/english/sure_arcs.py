"""The arcs that a tree's phrases and roles leave in no doubt.

No English treebank of ours has both phrases and arcs. A model that learns each from other
sentences may read one sentence in two ways, so its trees of phrases teach these arcs too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spacy_headsup.training.examples import UNTAUGHT
from spacy_headsup.trees import Arcs, GoldTree, Node, Tree
from spacy_headsup.trees.dialects import set_of, with_bare_labels
from spacy_headsup.trees.heads import arcs_from_phrases, ruled_arcs
from spacy_headsup.trees.heads.phrases import Child
from spacy_headsup.trees.parts_of_speech import BE, PENN_TAGS_BY_PART
from spacy_headsup.trees.relations import ROOT

_VERBS, _CLAUSES = set_of(PENN_TAGS_BY_PART["VERB"]), set_of("S SQ SINV")
_NOUNS, _ADJECTIVES = set_of(PENN_TAGS_BY_PART["NOUN"]), set_of("JJ JJR JJS")
# The rules and Universal Dependencies often take different words of a name or a sum for its head.
_IN_NAMES = set_of("NNP NNPS CD $ FW SYM")
_BE = BE | set_of("’re ’m m re")
_HAVE_AND_DO = set_of("have has had having 've ’ve ve do does did")
# As a subject, each may stand in for another.
_STAND_INS = set_of("it there")
# The only object of one of these verbs is often an indirect one.
_TELLING = tuple(set_of("tell told ask notif remind inform advis email teach taught pay paid wish"))


def sure_arcs(tree: Tree) -> Arcs:
    """Its nodes have their functions. A token that is in doubt has the relation `UNTAUGHT`."""
    heads, relations = ruled_arcs(tree).heads, [UNTAUGHT] * len(tree)
    # The verbs that have become a head only by passing helpers, as "left" does in "has left".
    verbs = {at for at, tag in enumerate(tree.tags) if tag in _VERBS and _word(tree, at) not in _BE}

    def name_children(index: int, children: list[Child]) -> int:
        node, inside = tree.nodes[index], {child.head for child in children}
        head = next(child for child in children if heads[child.head] not in inside)
        phrase = _Phrase(tree, node, children, head)
        if not phrase.keeps_its_verb:
            verbs.discard(head.head)
        for child in children if _is_plain(tree, head.head) else ():
            if child != head and _is_plain(tree, child.head):
                name = phrase.on_verb if head.head in verbs else phrase.on_noun
                relations[child.head] = name(child)
        if index == 0 and head.head in verbs and phrase.is_one_clause:
            relations[head.head] = ROOT
        return head.head

    arcs_from_phrases(tree, name_children)
    return Arcs(heads, tuple(relations))


def with_sure_arcs(gold: GoldTree) -> GoldTree:
    """A tree whose roles are not known stays as it is."""
    if gold.with_functions is None:
        return gold
    arcs = sure_arcs(with_bare_labels(gold.with_functions))
    return replace(gold, tree=replace(gold.tree, arcs=arcs))


def reads_one_way(tree: Tree) -> bool:
    """Tell whether a parser's arcs have the subjects, the objects and the root of its phrases."""
    if tree.arcs is None:
        return True
    sure, found = sure_arcs(tree), tree.arcs
    return all(
        found.heads[at] == sure.heads[at] and found.relations[at].startswith(relation)
        for at, relation in enumerate(sure.relations)
        if relation in ("nsubj", "obj", ROOT)
    )


def _word(tree: Tree, at: int) -> str:
    return tree.tokens[at].lower()


def _is_plain(tree: Tree, at: int) -> bool:
    beside = {*tree.tags[max(at - 1, 0) : at], *tree.tags[at + 1 : at + 2]}
    return "HYPH" not in beside and not (tree.tags[at] in _IN_NAMES and beside & _IN_NAMES)


@dataclass(frozen=True)
class _Phrase:
    tree: Tree
    node: Node
    children: Sequence[Child]
    head: Child

    @property
    def labels(self) -> list[str]:
        return [child.label for child in self.children]

    @property
    def keeps_its_verb(self) -> bool:
        if self.head.label in _VERBS:
            return self.node.label == "VP"
        others = (child for child in self.children if child.label in _VERBS)
        is_verbal = self.head.label == "VP" and self.node.label in {*_CLAUSES, "VP"}
        return is_verbal and all(map(self._helper, others))

    @property
    def is_one_clause(self) -> bool:
        return self.labels.count("VP") == 1 and _CLAUSES.isdisjoint(self.labels)

    def on_verb(self, child: Child) -> str:
        verb, is_beside_verb = self.head.head, self.head.label in _VERBS
        if (child.label, *child.functions) == ("NP", "SBJ"):
            is_active = self.tree.tags[verb] != "VBN" and not is_beside_verb
            is_sure = is_active and _word(self.tree, child.head) not in _STAND_INS
            return "nsubj" if is_sure else UNTAUGHT
        if not is_beside_verb:
            return self._helper(child)
        if (child.label, *child.functions) == ("NP", "OBJ"):
            has_other = not {"S", "SBAR"}.isdisjoint(self.labels)
            return UNTAUGHT if has_other or _word(self.tree, verb).startswith(_TELLING) else "obj"
        return "obl" if self._is_preposition_with_noun(child) else UNTAUGHT

    def on_noun(self, child: Child) -> str:
        noun = self.head.head
        if self.node.label == "PP" and self.labels in (["IN", "NP"], ["TO", "NP"]):
            return "case" if self.head.label == "NP" else UNTAUGHT
        if self.node.label != "NP" or self.tree.tags[noun] not in _NOUNS or "CC" in self.labels:
            return UNTAUGHT
        if child.head > noun:
            return "nmod" if self._is_preposition_with_noun(child) else UNTAUGHT
        if child.head + 1 == noun and child.label in {*_ADJECTIVES, "NN"}:
            return "compound" if child.label == "NN" else "amod"
        is_only = self.labels.count("DT") + self.labels.count("PRP$") == 1
        named = {"DT": "det", "PRP$": "nmod:poss"}
        return named.get(child.label, UNTAUGHT) if is_only else UNTAUGHT

    def _helper(self, child: Child) -> str:
        word, form = _word(self.tree, child.head), self.tree.tags[self.head.head]
        if child.label == "MD" or (child.label in _VERBS and word in _HAVE_AND_DO):
            return "aux"
        if child.label not in _VERBS or word not in _BE:
            return UNTAUGHT
        if form == "VBG":
            return "aux"
        # In "is being built", and where "'s" may be "has", the form does not tell.
        is_passive = form == "VBN" and child.head + 1 == self.head.head and word != "'s"
        return "aux:pass" if is_passive else UNTAUGHT

    def _is_preposition_with_noun(self, child: Child) -> bool:
        """ "By" may bring in an agent, which has a relation of its own."""
        if child.label != "PP" or "PRD" in child.functions:
            return False
        tree, noun = self.tree, child.head
        start = max(n.start for n in tree.nodes if n.label == "PP" and n.start <= noun < n.end)
        is_plain = tree.tags[start] in ("IN", "TO") and _word(tree, start) != "by"
        return is_plain and tree.tags[noun] in {*_NOUNS, "PRP", "NNP"}
