"""A lexicalised PCFG's likeliest derivation: its tree, its symbols and its head words at once."""

import numpy as np
import torch

from .compiling import kernel
from .inside_decoding import Derivation
from .inside_kernels import IMPOSSIBLE
from .lexicalised import HeadedScores


@torch.no_grad()
def best_derivation(scores: HeadedScores) -> tuple[Derivation, list[int | None]]:
    """Return it and each word's head, for a batch of one sentence. A rule's kinds are summed."""
    kinds, heads, dependents = (table.double().exp() for table in scores[2:])
    summed = torch.einsum("wak,bk,sck->wsbca", kinds[0], heads, dependents).log()
    rules = summed.clamp(min=IMPOSSIBLE).float().cpu().contiguous().numpy()
    emissions = scores.emissions[0].float().cpu().contiguous().numpy()
    words, size = len(emissions), rules.shape[-1]
    inside, drawn = _best_charts(rules, emissions)
    shape, labels, tags = [], [], [0] * words
    parents: list[int | None] = [None] * words

    def head_of(start: int, end: int, symbol: int) -> int:
        weights = inside[start, end, start:end, symbol] + emissions[start:end, symbol]
        return start + int(weights.argmax())

    def walk(start: int, end: int, head: int, symbol: int) -> None:
        if end - start == 1:
            tags[start] = symbol - size
            return
        ways = []
        for split in range(start + 1, end):
            side = int(head < split)
            head_span, other = ((split, end), (start, split))[:: -1 if side else 1]
            weights = (
                rules[head, side, ..., symbol] + inside[head_span][head, :, None] + drawn[other]
            )
            symbols = divmod(weights.argmax(), len(weights))
            ways.append((weights.max(), split, head_span, other, symbols))
        _, split, head_span, other, (kept, sibling) = max(ways)
        parents[dependent := head_of(*other, sibling)] = head
        for child in sorted([(*head_span, head, int(kept)), (*other, dependent, int(sibling))]):
            walk(*child)
        shape.append((start, split, end))
        labels.append(symbol)

    top = int((scores.root.flatten().cpu().numpy() + drawn[0, words, :size]).argmax())
    walk(0, words, head_of(0, words, top), top)
    return Derivation(shape, labels, tags), parents


@kernel(fastmath=True)
def _best_charts(rules: np.ndarray, emissions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each span's best log weight by head word and symbol, and with its head word drawn.

    The rules' axes are the head word, its sibling's side, its own child, the sibling, the parent.
    """
    (words, symbols), size = emissions.shape, rules.shape[-1]
    inside = np.full((words, words + 1, words, symbols), IMPOSSIBLE, np.float32)
    drawn = np.full((words, words + 1, symbols), IMPOSSIBLE, np.float32)
    for end in range(1, words + 1):
        inside[end - 1, end, end - 1, size:] = 0
        for start in range(end - 1, -1, -1):
            for head in range(start, end):
                best = inside[start, end, head]
                for split in range(start + 1, end):
                    if head < split:
                        side, by_head, by_sibling = 1, inside[start, split, head], drawn[split, end]
                    else:
                        side, by_head, by_sibling = 0, inside[split, end, head], drawn[start, split]
                    for kept in range(symbols):
                        for sibling in range(symbols if by_head[kept] > IMPOSSIBLE / 2 else 0):
                            both = by_head[kept] + by_sibling[sibling]
                            for parent in range(size if both > IMPOSSIBLE / 2 else 0):
                                weight = both + rules[head, side, kept, sibling, parent]
                                best[parent] = max(best[parent], weight)
                drawn[start, end] = np.maximum(drawn[start, end], best + emissions[head])
    return inside, drawn
