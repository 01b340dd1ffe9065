"""The inside algorithm on given tree shapes: a sum over labels only, one step a node."""

from collections.abc import Iterable, Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from ..trees import Span
from .inside import SUM, RuleScores, Semiring, close_at_root, contract_words, rescale

# The (start, split, end) of each node of a binary tree, children before their parent.
Shape = Sequence[tuple[int, int, int]]


def shape_of(spans: Iterable[Span]) -> Shape:
    """Return the shape of a binary tree, given all of its spans of two words or more."""
    widest_end: dict[int, int] = {}
    shape = []
    for start, end in sorted(spans, key=lambda span: (span[1], -span[0])):
        shape.append((start, widest_end.get(start, start + 1), end))
        widest_end[start] = end
    return shape


def shape_log_likelihood(
    scores: RuleScores,
    shapes: Sequence[Shape],
    *,
    node_scores: Float[Tensor, "batch nodes nonterminals"] | None = None,
    semiring: Semiring = SUM,
) -> Float[Tensor, " batch"]:
    """Return the log probability of each sentence with its shape, summed over all labellings.

    `node_scores[b, n, A]` is added to the log weight of every tree with A at the shape's node n.
    """
    batch, longest, _ = scores.emissions.shape
    device, size = scores.emissions.device, scores.root.shape[1]
    rows = torch.arange(batch, device=device)
    table = [_index_nodes(shape, longest) for shape in shapes]
    # Each is [batch, nodes]. A child is a node's number, or -1 for a word.
    starts, ends, lefts, rights = torch.tensor(table, device=device).unbind(dim=-1)
    left_is_word, right_is_word = lefts < 0, rights < 0

    # Everything that a node takes from its words is gathered before the walk up the trees.
    rules = contract_words(scores, semiring)
    first, last = (rows.unsqueeze(1), starts), (rows.unsqueeze(1), ends - 1)
    word_scales = torch.where(left_is_word, rules.log_scale[first], 0.0) + torch.where(
        right_is_word, rules.log_scale[last], 0.0
    )
    two_words = rules.two_words[first].unbind(dim=1)
    one_word = torch.where(
        left_is_word[..., None, None], rules.word_then_phrase[first], rules.phrase_then_word[last]
    ).unbind(dim=1)
    word_children = (left_is_word.long() + right_is_word.long()).unsqueeze(-1)
    if scores.uses is not None:
        uses = scores.uses.unsqueeze(1).expand(-1, longest - 1, -1)
        node_scores = uses if node_scores is None else node_scores + uses
    weights = None if node_scores is None else node_scores.exp().unbind(dim=1)

    # Child -1 reads the spare last slot, which stays zero.
    inside = scores.emissions.new_zeros(batch, longest, size)
    log_scales = scores.emissions.new_zeros(batch, longest)
    for node in range(longest - 1):
        left_child, right_child = (rows, lefts[:, node]), (rows, rights[:, node])
        left, right = inside[left_child], inside[right_child]
        pairs = (left.unsqueeze(-1) * right.unsqueeze(-2)).view(batch, 1, -1)
        values = rules.over_pairs(pairs, semiring).squeeze(1)
        beside_word = semiring.transform(left + right, one_word[node])
        values = torch.where(word_children[:, node] == 1, beside_word, values)
        values = torch.where(word_children[:, node] == 2, two_words[node], values)
        if weights is not None:
            values = values * weights[node]
        log_scale = log_scales[left_child] + log_scales[right_child] + word_scales[:, node]
        inside[:, node], log_scales[:, node] = rescale(values, log_scale)

    top = rows, torch.tensor([len(shape) - 1 for shape in shapes], device=device)
    return close_at_root(scores.root, inside[top], log_scales[top], semiring)


def _index_nodes(shape: Shape, longest: int) -> list[tuple[int, int, int, int]]:
    """Return each node's start, end and children, padded to the batch's number of nodes."""
    numbers = {(word, word + 1): -1 for word in range(longest)}
    nodes = []
    for number, (start, split, end) in enumerate(shape):
        if (start, split) not in numbers or (split, end) not in numbers:
            raise ValueError(f"Node {(start, split, end)} comes before one of its children.")
        nodes.append((start, end, numbers[start, split], numbers[split, end]))
        numbers[start, end] = number
    if not nodes or nodes[-1][:2] != (0, len(nodes) + 1):
        raise ValueError(f"{list(shape)} is not a binary tree over two words or more.")
    return nodes + [(0, 2, -1, -1)] * (longest - 1 - len(nodes))
