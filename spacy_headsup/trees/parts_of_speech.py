"""From the Penn Treebank's tags to the universal parts of speech."""

from functools import lru_cache

from .arcs import Arcs
from .relations import without_subtype
from .tree import Tree

PENN_TAGS_BY_PART = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ WDT EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD GW",
}
_PARTS = {tag: part for part, tags in PENN_TAGS_BY_PART.items() for tag in tags.split()}
PENN_TAGS, UNIVERSAL_TAGS = frozenset(_PARTS), frozenset({*PENN_TAGS_BY_PART, "SCONJ"})
BE = frozenset(["be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"])
_HAVE_AND_DO = frozenset(["have", "has", "had", "having", "'ve", "'d", "do", "does", "did"])
_BY_TREE = frozenset(["IN", "TO", "RB", *PENN_TAGS_BY_PART["VERB"].split()])


# The two tables below follow the training file of the English Web Treebank.
_BY_RELATION = {
    **{(tag, "aux"): "AUX" for tag in PENN_TAGS_BY_PART["VERB"].split()},
    **{(tag, "cop"): "AUX" for tag in PENN_TAGS_BY_PART["VERB"].split()},
    ("IN", "mark"): "SCONJ",
    ("TO", "case"): "ADP",
    ("WDT", "det"): "DET",
    ("WP", "det"): "DET",
    ("NNP", "amod"): "ADJ",
    ("FW", "advmod"): "ADV",
    ("FW", "conj"): "NOUN",
    ("LS", "discourse"): "NUM",
    ("NFP", "discourse"): "SYM",
    (",", "cc"): "SYM",
}
_INDEFINITE = [a + b for a in ("some", "any", "every", "no") for b in ("thing", "one", "body")]
_BY_WORD = {
    "NN": {**dict.fromkeys([*_INDEFINITE, "none"], "PRON"), "%": "SYM", "#": "SYM"},
    "RB": dict.fromkeys(["not", "n't", "n’t", "nt"], "PART"),
}
_DEMONSTRATIVES = frozenset(["this", "that", "these", "those"])


def universal_tags(tree: Tree) -> list[str]:
    """A tag that is not Penn's stays. Where one has two readings, the word and the tree decide."""
    if tree.arcs and tree.arcs.has_relations:
        return _by_relations(tree, tree.arcs)
    starts = {(node.start, node.label) for node in tree.nodes}
    parts = [_PARTS.get(tag, tag) for tag in tree.tags]
    for at, tag in ((at, tag) for at, tag in enumerate(tree.tags) if tag in _BY_TREE):
        word = tree.tokens[at].lower().replace("’", "'")
        if tag == "IN" and ((at, "SBAR") in starts or (at + 1, "S") in starts):
            parts[at] = "ADP" if (at, "WHPP") in starts else "SCONJ"
        elif tag == "TO" and (at, "PP") in starts:
            parts[at] = "ADP"
        elif tag == "RB" and word in ("not", "n't"):
            parts[at] = "PART"
        elif parts[at] == "VERB" and (word in BE or (word in _HAVE_AND_DO and _helps(tree, at))):
            parts[at] = "AUX"
    return parts


@lru_cache(maxsize=4096)
def _part(tag: str, relation: str) -> str:
    usual = "PROPN" if tag == "ADD" else _PARTS.get(tag, tag)
    return _BY_RELATION.get((tag, without_subtype(relation)), usual)


def _by_relations(tree: Tree, arcs: Arcs) -> list[str]:
    parts = list(map(_part, tree.tags, arcs.relations))
    for at, (tag, word) in enumerate(zip(tree.tags, tree.tokens, strict=True)):
        if tag in _BY_WORD:
            parts[at] = _BY_WORD[tag].get(word.lower(), parts[at])
        elif tag == "DT":
            if not arcs.relations[at].startswith("det") and word.lower() in _DEMONSTRATIVES:
                parts[at] = "PRON"
        elif parts[at] == "VERB" and tag != "VERB" and word.lower() in BE:
            # It is a verb in "there is", and an auxiliary in "she is".
            is_existential = (at, "expl") in zip(arcs.heads, arcs.relations, strict=True)
            parts[at] = "VERB" if is_existential else "AUX"
    return parts


def _helps(tree: Tree, verb: int) -> bool:
    """Tell whether the word has a verb phrase for a later sister."""
    parent = next(node for node in reversed(tree.nodes) if node.start <= verb < node.end)
    reached = verb + 1
    for node in (later for later in tree.nodes if verb < later.start and later.end <= parent.end):
        if node.start >= reached:
            if node.label == "VP":
                return True
            reached = node.end
    return False
