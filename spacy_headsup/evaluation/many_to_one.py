"""Many-to-one accuracies: each induced symbol stands for the gold label it most often meets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import HeadsupError
from ..trees import GoldTree, Node, Span, Tree, binary_spans
from ..trees.tree import PHRASE_LABEL, WORD_TAG, in_preorder
from ..trees.treebank import MIN_SCORED_WORDS

# A rule's parent, left child and right child, by the start, split and end where it applies.
Rules = dict[tuple[int, int, int], tuple[str, str, str]]


@dataclass
class Alignment:
    """How often each induced symbol meets each gold label, and how often it occurs at all."""

    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    occurrences: Counter[str] = field(default_factory=Counter)

    def add(self, symbol: str, label: str | None) -> None:
        self.occurrences[symbol] += 1
        # A place that was given no symbol counts against the accuracy.
        if label is not None and symbol not in (PHRASE_LABEL, WORD_TAG):
            self.counts[symbol][label] += 1

    def mapping(self) -> dict[str, str]:
        """Return each symbol's commonest gold label; of several, the first in the alphabet."""
        return {
            symbol: max(sorted(labels), key=labels.__getitem__)
            for symbol, labels in self.counts.items()
        }

    def accuracy(self) -> float:
        """Return the percentage of occurrences at which the mapped label is the gold one."""
        right = sum(max(labels.values()) for labels in self.counts.values())
        return 100 * right / max(self.occurrences.total(), 1)

    def precision(self, symbol: str) -> float:
        """Return the percentage of a symbol's occurrences that have any gold label."""
        return 100 * self.counts.get(symbol, Counter()).total() / self.occurrences[symbol]


@dataclass(frozen=True)
class SymbolScores:
    """Induced symbols against gold labels. Accuracies run from 0 to 100.

    `nonterminals` is against the gold constituents as annotated, and `mapping` against the
    binarised ones. `rule_accuracy` wants a gold rule's three labels over the same words;
    `unanchored_rule_accuracy` wants them anywhere in the same sentence.
    """

    preterminals: Alignment
    nonterminals: Alignment
    mapping: Mapping[str, str]
    rule_accuracy: float
    unanchored_rule_accuracy: float

    @property
    def preterminal_accuracy(self) -> float:
        return self.preterminals.accuracy()


def phrase_labels(tree: Tree) -> dict[Span, str]:
    """Return the label of each span of two words or more. Of a unary chain, the lowest stays."""
    return {node.span: node.label for node in tree.nodes if node.end - node.start > 1}


def binary_rules(tree: Tree) -> Rules:
    """Drop unary rules and binarise to the right: A -> B C D gives A -> B A and A -> C D."""
    labels = phrase_labels(tree) | {(i, i + 1): tag for i, tag in enumerate(tree.tags)}
    nodes = in_preorder(Node(*span) for span in binary_spans(tree))
    rules: Rules = {}
    for number, (start, end, *_) in enumerate(nodes):
        # In preorder, a left child of two words or more comes straight after its parent.
        has_left = number + 1 < len(nodes) and nodes[number + 1].start == start
        split = nodes[number + 1].end if has_left else start + 1
        parent = labels[start, end]
        rules[start, split, end] = (
            parent,
            labels[start, split],
            labels.setdefault((split, end), parent),
        )
    return rules


def score_symbols(predicted: Iterable[Tree], gold: Iterable[GoldTree]) -> SymbolScores:
    """Score labelled trees over the gold tokens. Punctuation is left out, by its gold tag."""
    preterminals, nonterminals, binarised = Alignment(), Alignment(), Alignment()
    rule_pairs: list[tuple[Rules, Rules]] = []
    for tree, truth in zip(predicted, gold, strict=True):
        if len(tree) != len(truth.tree):
            raise HeadsupError(f"{truth.place}: the predicted tree has other tokens than this one.")
        guess, reference = tree.select(truth.is_scored), truth.scored
        if len(reference) < MIN_SCORED_WORDS:
            continue
        for symbol, tag in zip(guess.tags, reference.tags, strict=True):
            preterminals.add(symbol, tag)
        constituents = phrase_labels(reference)
        for span, symbol in phrase_labels(guess).items():
            nonterminals.add(symbol, constituents.get(span))
        guessed, wanted = binary_rules(guess), binary_rules(reference)
        parents = {(start, end): rule[0] for (start, _, end), rule in wanted.items()}
        for (start, _, end), rule in guessed.items():
            binarised.add(rule[0], parents.get((start, end)))
        rule_pairs.append((guessed, wanted))
    if not rule_pairs:
        raise HeadsupError("There is no sentence of two or more words to score.")
    mapping = binarised.mapping() | preterminals.mapping()
    anchored, unanchored = _rule_accuracies(rule_pairs, mapping)
    return SymbolScores(
        preterminals=preterminals,
        nonterminals=nonterminals,
        mapping=mapping,
        rule_accuracy=anchored,
        unanchored_rule_accuracy=unanchored,
    )


def _rule_accuracies(
    rule_pairs: Sequence[tuple[Rules, Rules]], mapping: Mapping[str, str]
) -> tuple[float, float]:
    anchored = unanchored = total = 0
    for guessed, wanted in rule_pairs:
        mapped = {place: tuple(mapping.get(s, "") for s in rule) for place, rule in guessed.items()}
        anchored += sum(mapped.get(place) == rule for place, rule in wanted.items())
        unanchored += (Counter(mapped.values()) & Counter(map(tuple, wanted.values()))).total()
        total += len(wanted)
    return 100 * anchored / total, 100 * unanchored / total
