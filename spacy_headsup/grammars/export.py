"""A grammar as an `nltk.PCFG`, and as text that nltk reads."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

import torch

from ..io.outputs import FileKind
from .errors import GrammarError
from .grammar import Grammar

if TYPE_CHECKING:
    import nltk

START = "S"
DEFAULT_THRESHOLD = 1e-3

PCFG_FILE = FileKind("an exported grammar", ".pcfg")


class _Rule(NamedTuple):
    parent: str
    children: tuple[str, ...]
    probability: float


@torch.no_grad()
def to_nltk_pcfg(grammar: Grammar, *, threshold: float = DEFAULT_THRESHOLD) -> "nltk.PCFG":
    """Return the rules of probability `threshold` or more, renormalised.

    Symbols that no whole tree can then use are dropped, and each word keeps its likeliest
    preterminal. A compound PCFG is taken at z = 0, and a lexicalised one without its heads.
    """
    import nltk

    if not 0 <= threshold < 1:
        raise GrammarError(f"The threshold is a probability from 0 to below 1, not {threshold}.")
    tables, symbols = grammar.network.tables(), grammar.symbols
    first_tag = grammar.architecture.nonterminals
    root, binary, emissions = (
        table[0].double().exp().cpu() for table in (tables.root, tables.binary, tables.emissions)
    )
    rules = [_Rule(START, (symbols[a],), p) for (a,), p in _entries(root, root >= threshold)]
    rules += [
        _Rule(symbols[a], (symbols[b], symbols[c]), p)
        for (a, b, c), p in _entries(binary, binary >= threshold)
    ]
    rules = _usable(rules, set(symbols[first_tag:]))
    if not rules:
        raise GrammarError(f"No tree is left with a threshold of {threshold}. Lower it.")

    children = {child for rule in rules for child in rule.children}
    emissions[[tag not in children for tag in symbols[first_tag:]]] = 0
    keep = emissions >= threshold
    keep |= emissions == emissions.amax(dim=0, keepdim=True)
    keep |= emissions == emissions.amax(dim=1, keepdim=True)
    words = [
        _Rule(symbols[first_tag + tag], (grammar.vocabulary.terminals[word],), p)
        for (tag, word), p in _entries(emissions, keep)
    ]

    totals: dict[str, float] = defaultdict(float)
    for rule in rules + words:
        totals[rule.parent] += rule.probability
    productions = [
        nltk.ProbabilisticProduction(
            nltk.Nonterminal(parent), list(map(kind, children)), prob=probability / totals[parent]
        )
        for group, kind in ((rules, nltk.Nonterminal), (words, str))
        for parent, children, probability in group
    ]
    return nltk.PCFG(nltk.Nonterminal(START), productions)


def pcfg_text(pcfg: "nltk.PCFG") -> str:
    """Return what `nltk.PCFG.fromstring` reads. Its own `str` has exponents, which it cannot."""
    lines = []
    for production in pcfg.productions():
        children = (_quoted(c) if isinstance(c, str) else str(c) for c in production.rhs())
        lines.append(f"{production.lhs()} -> {' '.join(children)} [{production.prob():.15f}]\n")
    return "".join(lines)


def _quoted(word: str) -> str:
    # nltk's notation has no escapes, so a word with both kinds of quote loses one kind.
    return f"'{word}'" if "'" not in word else '"' + word.replace('"', "''") + '"'


def _entries(table: torch.Tensor, keep: torch.Tensor) -> list[tuple[list[int], float]]:
    keep = keep & (table > 0)
    return list(zip(keep.nonzero().tolist(), table[keep].tolist(), strict=True))


def _usable(rules: list[_Rule], preterminals: set[str]) -> list[_Rule]:
    """Keep the rules that lie on some way from the start symbol down to preterminals."""
    ending = set(preterminals)
    while new := {rule.parent for rule in rules if ending.issuperset(rule.children)} - ending:
        ending |= new
    rules = [rule for rule in rules if ending.issuperset(rule.children)]
    reached = {START}
    while new := {c for rule in rules if rule.parent in reached for c in rule.children} - reached:
        reached |= new
    return [rule for rule in rules if rule.parent in reached]
