"""A phrase's head child by the rules of Collins 1999, appendix A, which Tregex follows."""

from collections.abc import Collection, Sequence

from ..parts_of_speech import PENN_TAGS

# A step: from which side the children are searched, and for which labels.
_Step = tuple[int, Collection[str]]
_LEFT, _RIGHT = 1, -1


def _in_turn(side: int, labels: str = "") -> list[_Step]:
    return [*((side, {label}) for label in labels.split()), (side, ())]


_NOUN_PHRASE: list[_Step] = [
    (_RIGHT, {"NN", "NNP", "NNPS", "NNS", "NX", "POS", "JJR"}),
    (_LEFT, {"NP"}),
    (_RIGHT, {"$", "ADJP", "PRN"}),
    (_RIGHT, {"CD"}),
    (_RIGHT, {"JJ", "JJS", "RB", "QP"}),
    (_RIGHT, ()),
]
_ADJECTIVES = "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB"
# The last step of each takes the first child from its side. So does a label with no rule.
_RULES = {
    "ADJP": _in_turn(_LEFT, _ADJECTIVES),
    "ADVP": _in_turn(_RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
    "CONJP": _in_turn(_RIGHT, "CC RB IN"),
    "LST": _in_turn(_RIGHT, "LS :"),
    "NAC": _in_turn(_LEFT, "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW"),
    "PP": _in_turn(_RIGHT, "IN TO VBG VBN RP FW"),
    "PRT": _in_turn(_RIGHT, "RP"),
    "QP": _in_turn(_LEFT, "$ IN NNS NN JJ RB DT CD NCD QP JJR JJS"),
    "RRC": _in_turn(_RIGHT, "VP NP ADVP ADJP PP"),
    "S": _in_turn(_LEFT, "TO IN VP S SBAR ADJP UCP NP"),
    "SBAR": _in_turn(_LEFT, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"),
    "SBARQ": _in_turn(_LEFT, "SQ S SINV SBARQ FRAG"),
    "SINV": _in_turn(_LEFT, "VBZ VBD VBP VB MD VP S SINV ADJP NP"),
    "SQ": _in_turn(_LEFT, "VBZ VBD VBP VB MD VP SQ"),
    "VP": _in_turn(_LEFT, "TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP"),
    "WHADJP": _in_turn(_LEFT, "CC WRB JJ ADJP"),
    "WHADVP": _in_turn(_RIGHT, "CC WRB"),
    "WHNP": _in_turn(_LEFT, "WDT WP WP$ WHADJP WHPP WHNP"),
    "WHPP": _in_turn(_RIGHT, "IN TO FW"),
    "ROOT": _in_turn(_LEFT, "S SQ SINV SBAR FRAG"),
    **dict.fromkeys(["NP", "NML"], _NOUN_PHRASE),
    **dict.fromkeys(["FRAG", "UCP", "X"], _in_turn(_RIGHT)),
    **dict.fromkeys(["INTJ", "NX", "PRN"], _in_turn(_LEFT)),
}
_JOINING, _MARKS = {"CC", "CONJP"}, {",", ":", ".", "``", "''", "-LRB-", "-RRB-"}

PENN_LABELS = frozenset({*_RULES, *PENN_TAGS})


def head_child(label: str, children: Sequence[str]) -> int:
    """A head after a conjunction yields to the conjunct before it, unless a mark parts them."""
    for side, wanted in _RULES.get(label, ()):
        places = range(len(children))[::side]
        if not wanted:
            return places[0]
        for at in (at for at in places if children[at] in wanted):
            is_joined = at > 1 and children[at - 1] in _JOINING and children[at - 2] not in _MARKS
            return at - 2 * is_joined
    return 0
