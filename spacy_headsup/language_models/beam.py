"""Word-synchronous beam search: an RNNG's probability of each prefix of a sentence."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor

from .derivations import GENERATE, REDUCE, STOP
from .rnng import RNNG
from .words import Words


class _Tops(NamedTuple):
    """Hypotheses that differ from one of the beam's stacks, `origins`, only in their top."""

    origins: Int[Tensor, " rows"]
    depths: Int[Tensor, " rows"]
    subtrees: Float[Tensor, "rows subtree"]
    states: Float[Tensor, "rows state"]
    scores: Float[Tensor, " rows"]

    def take(self, rows: Tensor) -> "_Tops":
        return _Tops(*(column[rows] for column in self))


@dataclass
class _Beam:
    """Stacks as tensors. Place d has the d-th subtree and the state after it; place 0 is empty."""

    rnng: RNNG
    subtrees: Float[Tensor, "rows places subtree"]
    states: Float[Tensor, "rows places state"]
    tops: _Tops

    @classmethod
    def start(cls, rnng: RNNG) -> "_Beam":
        nothing = rnng.empty.new_zeros(1, 2 * rnng.size)
        zero = torch.zeros(1, dtype=torch.long, device=nothing.device)
        tops = _Tops(
            origins=zero, depths=zero, subtrees=nothing, states=rnng.empty, scores=zero.double()
        )
        return cls(rnng=rnng, subtrees=nothing[:, None], states=rnng.empty[:, None], tops=tops)

    def reach(self, word: Tensor | None, width: int) -> _Tops:
        """Return the best ways to reduce any number of times, and then to generate or stop."""
        rnng, tops, found = self.rnng, self.tops, []
        while len(tops.scores):
            summaries = rnng.summary(tops.states)
            actions = rnng.action_log_probs(summaries, tops.depths)
            gain = actions[:, STOP if word is None else GENERATE]
            if word is not None:
                gain = gain + rnng.words.log_probs(summaries, word.expand(len(gain)))
            found.append(tops._replace(scores=tops.scores + gain))
            scores = torch.cat([some.scores for some in found])
            best = scores.topk(min(width, len(scores)))
            # Scores only fall, so what is already below a full beam can be dropped.
            floor = best.values[-1] if len(scores) >= width else -torch.inf
            tops = tops._replace(scores=tops.scores + actions[:, REDUCE])
            tops = self._reduced(tops.take(tops.scores > floor))
        return _Tops(*map(torch.cat, zip(*found, strict=True))).take(best.indices)

    def _reduced(self, tops: _Tops) -> _Tops:
        if not len(tops.scores):
            return tops
        left = self.subtrees[tops.origins, tops.depths - 1]
        phrases = self.rnng.compose(torch.stack([left, tops.subtrees], dim=1))
        states = self.rnng.push(self.states[tops.origins, tops.depths - 2], phrases)
        return _Tops(
            origins=tops.origins,
            depths=tops.depths - 1,
            subtrees=phrases,
            states=states,
            scores=tops.scores,
        )

    def keep(self, tops: _Tops, word: Tensor) -> None:
        """Make these hypotheses the beam, with the word on top of each."""
        rows = torch.arange(len(tops.scores), device=word.device)
        places = int(tops.depths.max()) + 1

        def rewritten(stacks: Tensor, top: Tensor) -> Tensor:
            kept = stacks[tops.origins, : places - 1]
            return torch.cat([kept, top[:, None]], dim=1).index_put_((rows, tops.depths), top)

        self.subtrees = rewritten(self.subtrees, tops.subtrees)
        self.states = rewritten(self.states, tops.states)
        leaves = self.rnng.leaves(word.expand(len(rows)))
        states = self.rnng.push(tops.states, leaves)
        self.tops = _Tops(
            origins=rows, depths=tops.depths + 1, subtrees=leaves, states=states, scores=tops.scores
        )


@torch.no_grad()
def beam_log_probs(rnng: RNNG, words: Words, width: int) -> Float[Tensor, " words+1"]:
    """Return the log probability of each word given those before it, and then of the end.

    Each is the ratio of the beam's mass to its mass a word earlier. So their sum is a lower bound
    on log p(words), and is exact if the beam holds every tree.
    """
    beam = _Beam.start(rnng)
    masses = [beam.tops.scores.logsumexp(0)]
    for word in torch.tensor(words, device=rnng.empty.device):
        beam.keep(beam.reach(word, width), word)
        masses.append(beam.tops.scores.logsumexp(0))
    masses.append(beam.reach(None, width).scores.logsumexp(0))
    return torch.stack(masses).diff()
