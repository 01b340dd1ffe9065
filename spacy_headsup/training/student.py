"""The small model in torch: word vectors, a BiLSTM, and a score for each span from its two gaps."""

from collections.abc import Iterable

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from ..models.networks import SmallDesign, SmallModel
from ..parsing.attaching import arc_scorer
from ..parsing.network import Network, Padding, head_scorer, on_device, sparse_output
from ..parsing.refined.context import BothWays, in_context
from ..parsing.small.words import UNKNOWN, Lexicon
from ..trees import Sentence
from .ragged import Ragged

WORD_SIZE, _SPELLING_SIZE = 112, 64
TABLE_TYPE = torch.float8_e4m3fn
_WORD_DROPOUT, _DROPOUT = 0.04, 0.08


def token_numbers(lexicon: Lexicon, sentences: Iterable[Sentence]) -> Ragged:
    """Return what a student reads of each token. What follows a sentence is not its own."""
    unspaced = lexicon.size - 2
    pairs = (zip(s.tokens, [*s.spaces[:-1], False], strict=True) for s in sentences)
    rows = ([(*lexicon[token], unspaced + space) for token, space in pair] for pair in pairs)
    return Ragged.of(rows, len(lexicon[""]) + 1)


class Student(Network[SmallModel]):
    MODEL = SmallModel
    design: SmallDesign

    def __init__(self, design: SmallDesign) -> None:
        super().__init__()
        self.design, size, edge = design, design.size, design.edge_size
        self.lexicon = Lexicon(design)
        self.word_vectors = nn.Buffer(torch.zeros(len(design.words) + 1, WORD_SIZE))
        self.spelling = nn.Parameter(0.1 * torch.randn(self.lexicon.size, _SPELLING_SIZE))
        self.projection = nn.Linear(self.lexicon.fixed * WORD_SIZE + _SPELLING_SIZE, size)
        self.context = nn.ModuleList(BothWays(size, _DROPOUT) for _ in range(design.layers))
        self.sides = nn.Linear(size, 2 * size)
        self.edges = nn.Linear(size, 2 * edge)
        # Added to the scores of spans of each width, and beyond. Hardly any long span is a phrase.
        self.widths = nn.Parameter(-torch.arange(24.0).log1p())
        if design.chains:
            self.roles, self.shapes = nn.Linear(size, 2 * edge), nn.Embedding(4, edge)
            self.mix, self.output = nn.Linear(edge, edge), nn.Linear(edge, len(design.chains))
        self.tagger = nn.Linear(size, len(design.tags)) if design.tags else None
        self.functions = sparse_output(edge, len(design.roles))
        self.heads = head_scorer(size, design.has_heads)
        self.arcs = arc_scorer(size, edge, len(design.relations))

    def rounded(self, name: str, weights: Tensor) -> Tensor:
        """The two large tables get 8 bits, and the rest 16."""
        is_table = name in ("word_vectors", "spelling")
        return weights.half().to(TABLE_TYPE).view(torch.uint8) if is_table else weights.half()

    def forward(self, tokens: Ragged, padding: Padding) -> Float[Tensor, "batch tokens size"]:
        numbers, fixed = on_device(tokens.values, self.widths).long(), self.lexicon.fixed
        if self.training:  # So it learns to read the words that it lacks by their spelling.
            is_hidden = torch.rand_like(numbers[:, :1].float()) < _WORD_DROPOUT
            numbers[:, : 2 * fixed].masked_fill_(is_hidden, UNKNOWN)
        words = self.vectors_of(numbers[:, :fixed]).flatten(1)
        learned = functional.embedding_bag(numbers[:, fixed:], self.spelling, mode="sum")
        embedded = self.projection(torch.cat([words, learned], -1))
        return in_context(self.context, padding.added(embedded), padding.lengths)

    def vectors_of(self, words: Int[Tensor, "*words"]) -> Float[Tensor, "*words size"]:
        return functional.embedding(words, self.word_vectors)

    def gaps(
        self, vectors: Float[Tensor, "batch tokens size"], padding: Padding
    ) -> Float[Tensor, "batch tokens+1 size"]:
        """Return a vector for the place before each token, and for that after the last."""
        sides = self.sides(vectors) * on_device(padding.is_token[..., None], vectors)
        as_left, as_right = sides.chunk(2, -1)
        both = functional.pad(as_left, (0, 0, 1, 0))
        both[:, :-1] += as_right
        return functional.gelu(both)

    def span_scores(
        self, gaps: Float[Tensor, "batch tokens+1 size"], leaves: Int[Tensor, "batch leaves"]
    ) -> Float[Tensor, "batch leaves+1 leaves+1"]:
        """Return the log-odds that each span of the leaves is a phrase, as `[start, end]`."""
        starts, ends = self.edges(gaps).chunk(2, -1)
        firsts = leaves[..., None].expand(-1, -1, starts.shape[-1])
        products = starts.gather(1, firsts) @ ends.gather(1, firsts + 1).transpose(1, 2)
        places = torch.arange(leaves.shape[1], device=gaps.device)
        widths = (places - places[:, None]).clamp(0, len(self.widths) - 1)
        by_width = functional.embedding(widths, self.widths[:, None])[..., 0]
        return functional.pad(products.float() / starts.shape[-1] ** 0.5 + by_width, (1, 0, 0, 1))

    def phrase_vectors(
        self, gaps: Float[Tensor, "batch tokens+1 size"], phrases: Int[Tensor, "phrases 4"]
    ) -> Float[Tensor, "phrases edge_size"]:
        """A phrase is its row, its first and last gaps, and `shape_of` it."""
        rows, starts, ends, shapes = phrases.unbind(1)
        opening, closing = self.roles(gaps).flatten(0, 1).chunk(2, -1)
        opening = opening.index_select(0, rows * gaps.shape[1] + starts)
        closing = closing.index_select(0, rows * gaps.shape[1] + ends)
        hidden = functional.gelu(opening + closing + self.shapes(shapes))
        return functional.gelu(self.mix(hidden + opening * closing))
