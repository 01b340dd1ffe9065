"""The inside algorithm of a PCFG, as batched matrix products.

A span's inside probabilities are kept as a vector whose largest entry is 1 and the logarithm
of the factor taken out. Sums over rules and splits are then plain matrix products, and nothing
underflows however long the sentence is. Marginals and best trees are gradients of this one
program (see `inside_decoding`).
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

from .inside_kernels import IMPOSSIBLE, first_spans


@dataclass(frozen=True)
class RuleScores:
    """Log probabilities of a grammar's rules, for one batch of sentences.

    Children are numbered nonterminals first, then preterminals. `grammars` is 1 when the whole
    batch shares its rules, else the batch size. `uses` is added for each use of a nonterminal,
    and `pairs` for each use of two children. They let sentences differ in their rules'
    probabilities and still share `binary`.
    """

    root: Float[Tensor, "grammars nonterminals"]
    binary: Float[Tensor, "grammars nonterminals symbols symbols"]
    emissions: Float[Tensor, "batch words preterminals"]
    uses: Float[Tensor, "batch nonterminals"] | None = None
    pairs: Float[Tensor, "batch symbols symbols"] | None = None

    def __post_init__(self) -> None:
        roots, nonterminals = self.root.shape
        batch, _, preterminals = self.emissions.shape
        symbols = nonterminals + preterminals
        expected = (nonterminals, symbols, symbols)
        if {roots, len(self.binary)} - {1, batch} or self.binary.shape[1:] != expected:
            raise ValueError(
                f"Rule shapes do not agree: root {tuple(self.root.shape)}, "
                f"binary {tuple(self.binary.shape)}, emissions {tuple(self.emissions.shape)}."
            )

    def mapped(self, change: Callable[[Tensor], Tensor]) -> "RuleScores":
        given = {name: table for name, table in vars(self).items() if table is not None}
        return RuleScores(**{name: change(table) for name, table in given.items()})


@dataclass(frozen=True)
class Semiring:
    """How alternative derivations combine: by sum, or by keeping the best."""

    matmul: Callable[[Tensor, Tensor], Tensor]
    add: Callable[[Tensor, Tensor], Tensor]

    def apply_rules(
        self,
        vectors: Float[Tensor, "batch positions inputs"],
        rules: Float[Tensor, "grammars inputs outputs"],
    ) -> Float[Tensor, "batch positions outputs"]:
        """Multiply by each sentence's rules; shared rules take one product for the batch."""
        return self.matmul(vectors, rules[0] if len(rules) == 1 else rules)

    def transform(
        self,
        vectors: Float[Tensor, "*batch inputs"],
        matrices: Float[Tensor, "*batch inputs outputs"],
    ) -> Float[Tensor, "*batch outputs"]:
        """Multiply each vector by a matrix of its own."""
        return self.matmul(vectors.unsqueeze(-2), matrices).squeeze(-2)


SUM = Semiring(torch.matmul, torch.add)
# Unlike amax and maximum, max and where send the whole gradient to one of several tied inputs,
# so the gradient marks exactly one tree.
MAX = Semiring(
    lambda left, right: (left.unsqueeze(-1) * right.unsqueeze(-3)).max(dim=-2).values,
    lambda first, second: torch.where(first >= second, first, second),
)


@dataclass(frozen=True)
class WordRules:
    """The binary rules, with the preterminals summed out once a word instead of once a span."""

    log_scale: Float[Tensor, "batch words"]
    two_words: Float[Tensor, "batch gaps parents"]
    word_then_phrase: Float[Tensor, "batch words siblings parents"]
    phrase_then_word: Float[Tensor, "batch words siblings parents"]
    two_phrases: Float[Tensor, "grammars child_pairs parents"]
    pair_weights: Float[Tensor, "batch child_pairs"] | None = None

    def over_pairs(
        self, pairs: Float[Tensor, "batch spans child_pairs"], semiring: Semiring
    ) -> Float[Tensor, "batch spans parents"]:
        weighted = pairs if self.pair_weights is None else pairs * self.pair_weights.unsqueeze(1)
        return semiring.apply_rules(weighted, self.two_phrases)


def contract_words(scores: RuleScores, semiring: Semiring = SUM) -> WordRules:
    """Split the rules into their four blocks, and fold each word's emissions into three."""
    size = scores.root.shape[1]
    log_scale = scores.emissions.detach().amax(dim=-1).clamp(min=IMPOSSIBLE)
    words = (scores.emissions - log_scale.unsqueeze(-1)).exp()

    rules = _blocks(scores.binary.exp().permute(0, 2, 3, 1), size)
    if scores.pairs is not None:
        return _contract_weighted(
            log_scale, words, rules, _blocks(scores.pairs.exp(), size), semiring
        )
    phrase_phrase, phrase_word, word_phrase, word_word = rules

    def fold(vectors: Tensor, block: Tensor) -> Tensor:
        return semiring.apply_rules(vectors, block.flatten(2)).unflatten(-1, (-1, size))

    return WordRules(
        log_scale=log_scale,
        two_words=semiring.transform(words[:, 1:], fold(words[:, :-1], word_word)),
        word_then_phrase=fold(words, word_phrase),
        phrase_then_word=fold(words, phrase_word.transpose(1, 2)),
        two_phrases=phrase_phrase.flatten(1, 2),
    )


def _blocks(table: Float[Tensor, "rows symbols symbols *rest"], size: int) -> list[Tensor]:
    # One split, because the gradient of each separate slice would be a whole rule table.
    sections = [size, table.shape[1] - size]
    return [block for half in table.split(sections, dim=1) for block in half.split(sections, dim=2)]


def _contract_weighted(
    log_scale: Float[Tensor, "batch words"],
    words: Float[Tensor, "batch words preterminals"],
    rules: list[Tensor],
    weights: list[Tensor],
    semiring: Semiring,
) -> WordRules:
    """The weights go on the words, which are far fewer than the rules."""
    phrase_phrase, phrase_word, word_phrase, word_word = zip(rules, weights, strict=True)

    def fold(block: Tensor, weight: Tensor) -> Tensor:
        """Both have the phrase's symbol before the word's."""
        by_sibling = weight.transpose(0, 1).contiguous().unsqueeze(2) * words
        folded = semiring.matmul(by_sibling.flatten(1, 2), block[0].contiguous())
        return folded.transpose(0, 1).unflatten(0, words.shape[:2])

    neighbours = words[:, :-1, :, None] * word_word[1].unsqueeze(1) * words[:, 1:, None]
    return WordRules(
        log_scale=log_scale,
        two_words=semiring.apply_rules(neighbours.flatten(2), word_word[0].flatten(1, 2)),
        word_then_phrase=fold(*(table.transpose(1, 2) for table in word_phrase)),
        phrase_then_word=fold(*phrase_word),
        two_phrases=phrase_phrase[0].flatten(1, 2),
        pair_weights=phrase_phrase[1].flatten(1),
    )


def rescale(
    values: Float[Tensor, "*batch symbols"], log_scale: Float[Tensor, "*batch"]
) -> tuple[Float[Tensor, "*batch symbols"], Float[Tensor, "*batch"]]:
    """Move each vector's largest entry into its log scale."""
    # The result does not depend on the factor taken out, so it needs no gradient.
    peak = values.detach().amax(dim=-1)
    impossible = peak < torch.finfo(values.dtype).tiny
    peak = peak.masked_fill(impossible, 1.0)
    return values / peak.unsqueeze(-1), (log_scale + peak.log()).masked_fill(impossible, IMPOSSIBLE)


def close_at_root(
    root: Float[Tensor, "grammars nonterminals"],
    values: Float[Tensor, "batch nonterminals"],
    log_scale: Float[Tensor, " batch"],
    semiring: Semiring = SUM,
) -> Float[Tensor, " batch"]:
    """Apply the start rules to the whole sentence's vector."""
    total = semiring.transform(values, root.exp().unsqueeze(-1)).squeeze(-1)
    # An impossible sentence gets -inf, without a NaN gradient for the rest of the batch.
    impossible = total <= 0
    log_total = total.masked_fill(impossible, 1.0).log() + log_scale
    return log_total.masked_fill(impossible, -torch.inf)


def log_likelihood(
    scores: RuleScores,
    lengths: Int[Tensor, " batch"],
    *,
    span_scores: Float[Tensor, "batch starts ends #nonterminals"] | None = None,
    semiring: Semiring = SUM,
    compiled: bool = True,
) -> Float[Tensor, " batch"]:
    """Return each sentence's log probability, summed over all of its labelled trees.

    Sentences have two words or more; emissions past a sentence's length are ignored.
    `span_scores[b, i, j, A]` is added to the log weight of every tree with A over words i to j
    (half-open); both position axes have `words + 1` entries. The `compiled` chart is used where it
    applies. It has no second derivative.
    """
    batch, longest, _ = scores.emissions.shape
    if int(lengths.min()) < 2 or int(lengths.max()) > longest:
        raise ValueError(f"Lengths must be from 2 to {longest}, not {lengths.tolist()}.")
    rules = contract_words(scores, semiring)
    if scores.uses is not None:
        uses = scores.uses[:, None, None].expand(-1, longest + 1, longest + 1, -1)
        span_scores = uses if span_scores is None else span_scores + uses
    weights = None if span_scores is None else _by_width(span_scores).exp()
    is_usual = semiring is SUM and len(scores.binary) == 1 and scores.binary.dtype == torch.float32
    if compiled and is_usual and scores.binary.is_cpu:
        beside = torch.stack([rules.word_then_phrase, rules.phrase_then_word])
        values, scales = first_spans(
            rules.log_scale,
            rules.two_words,
            beside,
            rules.two_phrases[0],
            rules.pair_weights,
            weights,
        )
    else:
        values, scales = _first_spans(rules, weights, semiring)
    whole = (lengths - 2, torch.arange(batch, device=lengths.device))
    return close_at_root(scores.root, values[whole], scales[whole], semiring)


def _by_width(
    chart: Float[Tensor, "batch starts ends labels"],
) -> Float[Tensor, "widths starts batch labels"]:
    positions = torch.arange(chart.shape[1], device=chart.device)
    ends = (positions.unsqueeze(1) + positions).clamp(max=len(positions) - 1)
    by_span = chart.flatten(1, 2).transpose(0, 1)
    return by_span.index_select(0, (positions * len(ends) + ends).flatten()).unflatten(
        0, ends.shape
    )


def _first_spans(
    rules: WordRules, weights: Tensor | None, semiring: Semiring
) -> tuple[Float[Tensor, "widths batch nonterminals"], Float[Tensor, "widths batch"]]:
    chart, longest = _Chart(rules, semiring), rules.log_scale.shape[1]
    by_width = () if weights is None else weights.unbind()
    first_values, first_scales = [], []
    for width in range(2, longest + 1):
        values, log_scale = chart.combine(width)
        if by_width:
            values = values * by_width[width][: longest - width + 1].transpose(0, 1)
        values, log_scale = rescale(values, log_scale)
        chart.push(values, log_scale)
        first_values.append(values[:, 0])
        first_scales.append(log_scale[:, 0])
    return torch.stack(first_values), torch.stack(first_scales)


class _Splits:
    """For each span of the next width, its two phrase children at every split.

    The axes are batch, start and split. Growing these by one split a width costs a few tensor
    operations, where gathering them from a full chart would cost a few for every split.
    """

    def __init__(self, two_word_spans: Tensor) -> None:
        self._starting = self._ending = two_word_spans.unsqueeze(2)

    def push(self, spans: Tensor) -> None:
        self._starting = torch.cat([self._starting[:, :-1], spans.unsqueeze(2)], dim=2)
        self._ending = torch.cat([spans.unsqueeze(2), self._ending[:, 1:]], dim=2)

    def children(self) -> tuple[Tensor, Tensor]:
        return self._starting[:, :-2], self._ending[:, 2:]


class _Chart:
    """The spans finished so far, arranged to build the next width."""

    def __init__(self, rules: WordRules, semiring: Semiring) -> None:
        self._rules = rules
        self._semiring = semiring
        self._widest: tuple[Tensor, Tensor] | None = None
        self._narrower: tuple[_Splits, _Splits] | None = None
        self._first_words = rules.word_then_phrase[:, :-1]
        self._last_words = rules.phrase_then_word[:, 1:]

    def push(self, values: Tensor, log_scale: Tensor) -> None:
        # The widest spans pair with a word at the next width, and with a phrase only after it.
        if self._widest is not None and self._narrower is None:
            self._narrower = _Splits(self._widest[0]), _Splits(self._widest[1])
        elif self._widest is not None and self._narrower is not None:
            for splits, spans in zip(self._narrower, self._widest, strict=True):
                splits.push(spans)
        self._widest = values, log_scale

    def combine(self, width: int) -> tuple[Tensor, Tensor]:
        """Return the inside vectors of all spans of this width, and their log scales."""
        rules, semiring = self._rules, self._semiring
        if self._widest is None:
            return rules.two_words, rules.log_scale[:, :-1] + rules.log_scale[:, 1:]
        phrases, phrase_scales = self._widest
        # Slicing the last width's slices keeps their gradients small too.
        self._first_words, self._last_words = self._first_words[:, :-1], self._last_words[:, 1:]
        ways = [
            (
                semiring.transform(phrases[:, 1:], self._first_words),
                phrase_scales[:, 1:] + rules.log_scale[:, : 1 - width],
            ),
            (
                semiring.transform(phrases[:, :-1], self._last_words),
                phrase_scales[:, :-1] + rules.log_scale[:, width - 1 :],
            ),
        ]
        if self._narrower is not None:
            ways.append(self._combine_phrases(*self._narrower))
        common = torch.stack([log_scale for _, log_scale in ways]).amax(dim=0)
        total, *rest = (values * (scale - common).exp().unsqueeze(-1) for values, scale in ways)
        for values in rest:
            total = semiring.add(total, values)
        return total, common

    def _combine_phrases(self, values: _Splits, log_scales: _Splits) -> tuple[Tensor, Tensor]:
        left, right = values.children()
        split_scales = torch.add(*log_scales.children())
        common = split_scales.amax(dim=-1, keepdim=True)
        left = left * (split_scales - common).exp().unsqueeze(-1)
        # Summing over splits first leaves one product with the rules for each span.
        pairs = self._semiring.matmul(left.transpose(-1, -2), right).flatten(2)
        return self._rules.over_pairs(pairs, self._semiring), common.squeeze(-1)
