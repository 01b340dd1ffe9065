"""From the Penn Treebank's tags to the universal parts of speech."""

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


def universal_tags(tree: Tree) -> list[str]:
    """A tag that is not Penn's stays. Where one has two readings, the word and the tree decide."""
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
