"""A seeded sample of a stream of sentences, in bounded memory."""

import hashlib
import heapq
from collections.abc import Iterable

from .sentence import Sentence


def sample_sentences(sentences: Iterable[Sentence], size: int, seed: int = 0) -> list[Sentence]:
    """Return up to `size` distinct sentences of two or more words, shuffled.

    The sample does not depend on the stream's order, and a smaller one is a prefix of a larger.
    """
    priorities: list[int] = []
    kept: dict[int, Sentence] = {}
    for sentence in sentences:
        if len(sentence.word_positions) < 2:
            continue
        digest = hashlib.blake2b(f"{seed} {' '.join(sentence.tokens)}".encode(), digest_size=8)
        priority = int.from_bytes(digest.digest())
        if priority not in kept:
            kept[priority] = sentence
            heapq.heappush(priorities, priority)
            if len(priorities) > size:
                del kept[heapq.heappop(priorities)]
    return [kept[priority] for priority in sorted(kept, reverse=True)]
