"""What differs between treebanks: punctuation tags, empty elements and the form of leaves."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from ..errors import ConfigError
from .sentence import is_unspaced_script, is_word
from .tree import Node, Tree

_EMPTY = re.compile(r"0|\*.*")
_AFTER_CATEGORY = re.compile(r"(?<=[^-=])(##|[-=;]).*")


@lru_cache(maxsize=4096)
def category(label: str) -> str:
    """Strip function tags, indices and features: NP-SBJ-1 is an NP, and -LRB- stays as it is."""
    return label.partition("##")[0] if label[:1] in "-#" else _AFTER_CATEGORY.sub("", label)


@lru_cache(maxsize=4096)
def functions_of(label: str) -> tuple[str, ...]:
    """Return the function tags without the indices: NP-LOC-PRD-1 has LOC and PRD."""
    written = label.partition("##")[0].removeprefix(category(label)).partition(";")[0]
    return tuple(tag for tag in re.split("[-=:]", written) if tag and not tag.isdigit())


def with_bare_labels(tree: Tree) -> Tree:
    """Move function tags out of the labels, and into their nodes' functions."""
    nodes = (
        Node(start, end, category(label), confidence, roles or functions_of(label))
        for start, end, label, confidence, roles in tree.nodes
    )
    return replace(tree, nodes=tuple(nodes), tags=tuple(map(category, tree.tags)))


@dataclass(frozen=True)
class Dialect:
    name: str
    # Empty where only the text can tell.
    language: str
    # None where the tags are unknown: then the token's characters decide.
    punctuation_tags: frozenset[str] | None
    # Labels and tags that give the dialect away.
    signature: frozenset[str] = frozenset()
    # Matches the leaves that are empty elements although no -NONE- marks them.
    empty_leaf: re.Pattern[str] | None = None
    # The labels and tags of what is not text, beside those that every dialect has.
    markup: frozenset[str] = frozenset()
    has_lemmas: bool = False
    joins_compounds: bool = False
    # The tags that EVALB deletes, where those are not all of the punctuation.
    evalb_deletes: frozenset[str] = frozenset()

    def is_markup(self, label: str) -> bool:
        return label in ("-NONE-", "CODE", "METADATA", "ID") or label in self.markup

    def is_empty(self, leaf: str, tag: str) -> bool:
        is_number = leaf == "0" and tag in ("NUM", "CD")
        return bool(self.empty_leaf and self.empty_leaf.fullmatch(leaf)) and not is_number

    def is_punctuation(self, token: str, tag: str) -> bool:
        return not is_word(token) if self.punctuation_tags is None else tag in self.punctuation_tags


def set_of(items: str) -> frozenset[str]:
    return frozenset(items.split())


_SPMRL_PUNCTUATION = set_of(
    "$, $. $( $[ $LRB $-LRB- $*LRB* PONCT PUNC PUNCT interp MAD MID PAD PUNT sf sp sl sr sd se "
    "yyCM yyDOT yyQUOT yyDASH yyLRB yyRRB yyCLN yySCLN yyQM yyEXCL yyELPS "
    "PUNT_PUNT PUNT_KOMA PUNT_BI_PUNT PUNT_GALD PUNT_ESKL PUNT_PUNT_KOMA PUNT_HIRU"
)

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("generic", "xx", None),
        Dialect(
            name="penn",
            language="en",
            punctuation_tags=set_of(", . : `` '' -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- # $ HYPH NFP"),
            signature=set_of("DT IN JJ NNS VBZ VBD VBN VBG PRP PRP$ RB TO UH HYPH SBAR"),
            markup=set_of("SU"),
            evalb_deletes=set_of(", : . `` ''"),  # COLLINS.prm
        ),
        Dialect(
            name="sequoia",
            language="fr",
            punctuation_tags=set_of("PONCT"),
            signature=set_of("PONCT SENT VN NPP P+D Ssub VPinf"),
            joins_compounds=True,
        ),
        Dialect(
            name="icon",
            language="id",
            punctuation_tags=set_of("PUN"),
            signature=set_of("PUN NNO PPO VBT PRR RPN CSN TAME"),
        ),
        Dialect(
            name="ctb",
            language="zh",
            punctuation_tags=set_of("PU"),
            signature=set_of("PU VV AD DEG DEC NR LCP DNP"),
        ),
        Dialect(
            name="keyaki",
            language="ja",
            punctuation_tags=set_of("PU PUL PUR -LRB- -RRB-"),
            empty_leaf=re.compile(r"\*.*"),
        ),
        Dialect(
            name="icepahc",
            language="is",
            punctuation_tags=set_of('. , "'),
            empty_leaf=_EMPTY,
            has_lemmas=True,
        ),
        Dialect(
            name="historical",
            language="en",
            punctuation_tags=set_of(". , \" ' ` PUNC"),
            empty_leaf=_EMPTY,
        ),
        Dialect(
            name="greynir",
            language="is",
            punctuation_tags=None,
            markup=set_of("META lemma exp_seg exp_abbrev"),
        ),
        Dialect(
            name="spmrl",
            language="xx",
            punctuation_tags=_SPMRL_PUNCTUATION,
            signature=set_of("$, $. interp yyDOT MAD PUNT_PUNT"),
        ),
    )
}
_ALIASES = {"ptb": "penn", "craft": "penn", "masc": "penn", "ftb": "sequoia"}


def get_dialect(name: str) -> Dialect:
    key = _ALIASES.get(name.lower(), name.lower())
    if key not in DIALECTS:
        raise ConfigError(f"There is no dialect {name!r}. Choose from {', '.join(DIALECTS)}.")
    return DIALECTS[key]


def detect_dialect(trees: Iterable[Tree]) -> Dialect:
    """Guess the dialect from the first trees, as they are written in the file."""
    sample = list(islice(trees, 500))
    leaves = [leaf for tree in sample for leaf in tree.tokens]
    labels = Counter(tag for tree in sample for tag in tree.tags)
    labels.update(node.label for tree in sample for node in tree.nodes)
    if any(label.endswith("##") and label != "##" for label in labels):
        return DIALECTS["spmrl"]
    if labels["lemma"] or labels["ID-CORPUS"]:
        return DIALECTS["greynir"]
    if labels["ID"] or labels["IP-MAT"]:
        if any(is_unspaced_script(leaf[0]) for leaf in leaves if leaf):
            return DIALECTS["keyaki"]
        tagged = (pair for tree in sample for pair in zip(tree.tokens, tree.tags, strict=True))
        words = [
            leaf for leaf, tag in tagged if tag not in ("ID", "CODE") and not _EMPTY.fullmatch(leaf)
        ]
        if sum("-" in word[1:] for word in words) > 0.8 * len(words):
            return DIALECTS["icepahc"]
        if any(label.startswith(("IP-", "CP-")) for label in labels):
            return DIALECTS["historical"]

    def evidence(dialect: Dialect) -> int:
        return sum(n for label, n in labels.items() if category(label) in dialect.signature)

    best = max(DIALECTS.values(), key=evidence)
    # Tag sets overlap by chance, so one tag in twenty must be the dialect's own.
    return best if 20 * evidence(best) >= len(leaves) else DIALECTS["generic"]
