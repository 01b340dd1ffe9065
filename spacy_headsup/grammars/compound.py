"""The compound PCFG: rules that depend on a vector z, and the network that infers z."""

from abc import abstractmethod

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from ..charts.inside import RuleScores
from ..training.generative.rules import NeuralRules, RuleTables, initialise_xavier
from .grounding import SpanMatcher
from .settings import Architecture

# Under Adam a factor on a parameter is a learning rate of its own.
_WORD_VECTOR_SCALE = 1.5
_SYMBOL_VECTOR_SCALE = 1.0
_CORRECTION_SCALE = 0.1


class InferenceNetwork(nn.Module):
    """q(z | sentence): a diagonal Gaussian from a max-pooled BiLSTM."""

    def __init__(self, terminals: int, width: int, z_size: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(terminals, width)
        self.lstm = nn.LSTM(width, width, bidirectional=True, batch_first=True)
        self.output = nn.Linear(2 * width, 2 * z_size)

    def forward(
        self, words: Int[Tensor, "batch words"], lengths: Int[Tensor, " batch"]
    ) -> tuple[Float[Tensor, "batch z"], Float[Tensor, "batch z"]]:
        """Return the mean and the log variance."""
        packed = pack_padded_sequence(
            self.embeddings(words), lengths.cpu(), batch_first=True, enforce_sorted=False
        )
        states, _ = pad_packed_sequence(
            self.lstm(packed)[0], batch_first=True, padding_value=-torch.inf
        )
        mean, log_variance = self.output(states.max(dim=1).values).chunk(2, dim=-1)
        return mean, log_variance


def kl_from_prior(
    mean: Float[Tensor, "batch z"], log_variance: Float[Tensor, "batch z"]
) -> Float[Tensor, " batch"]:
    """Return KL(q || N(0, I))."""
    return 0.5 * (mean.square() + log_variance.exp() - log_variance - 1).sum(dim=-1)


def drawn_z(
    mean: Float[Tensor, "batch z"],
    log_variance: Float[Tensor, "batch z"],
    generator: torch.Generator | None,
) -> tuple[Float[Tensor, "batch z"], Float[Tensor, " batch"]]:
    """Return a sample of q, and q's KL term."""
    noise = torch.randn(mean.shape, generator=generator).to(mean)
    return mean + noise * (log_variance / 2).exp(), kl_from_prior(mean, log_variance)


class CompoundRules(NeuralRules):
    """Neural rules that depend on a sentence's z."""

    def __init__(self, architecture: Architecture, terminals: int, context: int) -> None:
        super().__init__(architecture, terminals, context)
        self.encoder = InferenceNetwork(terminals, architecture.encoder_size, architecture.z_size)
        initialise_xavier(self.encoder)
        is_grounded = architecture.kind == "grounded"
        self.matcher = SpanMatcher(architecture, terminals) if is_grounded else None

    def posterior(
        self, words: Int[Tensor, "batch words"], lengths: Int[Tensor, " batch"]
    ) -> tuple[Float[Tensor, "batch z"], Float[Tensor, "batch z"]]:
        """Return the mean and the log variance of q(z | sentence)."""
        return self.encoder(words, lengths)

    def tables(self) -> RuleTables:
        return self.tables_given(self.start.new_zeros(1, self.architecture.z_size))

    @abstractmethod
    def tables_given(self, z: Float[Tensor, "batch z"]) -> RuleTables:
        """Return all rules for each z."""

    @abstractmethod
    def scores_given(
        self, z: Float[Tensor, "batch z"], words: Int[Tensor, "batch words"]
    ) -> RuleScores:
        """Return the rules that each sentence needs, given its z."""


class FullCompoundRules(CompoundRules):
    """The paper's model: every rule network reads z beside its symbol's embedding."""

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        super().__init__(architecture, terminals, context=architecture.z_size)
        # A linear layer over [embedding; z] is the sum of two, and z's is the same for all parents.
        self.binary_shift = nn.Linear(architecture.z_size, architecture.symbols**2, bias=False)
        initialise_xavier(self.binary_shift)

    def tables_given(self, z: Float[Tensor, "batch z"]) -> RuleTables:
        return self._normalise(
            self.root(beside(self.start, z)).squeeze(1),
            self.binary(self.nonterminals) + self.binary_shift(z).unsqueeze(1),
            self.emissions(beside(self.preterminals, z)),
        )

    def scores_given(
        self, z: Float[Tensor, "batch z"], words: Int[Tensor, "batch words"]
    ) -> RuleScores:
        """z's part is a factor for each pair of children, so a batch shares its binary rules."""
        shared = self.binary(self.nonterminals).log_softmax(-1)
        pairs, square = self.binary_shift(z), (self.architecture.symbols, -1)
        pairs = pairs - pairs.detach().amax(dim=-1, keepdim=True)
        return RuleScores(
            root=self.root(beside(self.start, z)).squeeze(1).log_softmax(-1),
            binary=shared.unflatten(-1, square).unsqueeze(0),
            emissions=self.emissions.of_words(beside(self.preterminals, z), words),
            uses=-(pairs.exp() @ shared.exp().T).log(),
            pairs=pairs.unflatten(-1, square),
        )


class LexicalCompoundRules(CompoundRules):
    """A cheaper model: z adds one score to each word, under every preterminal alike.

    A batch then shares its binary rules and its emission network, and only the emissions'
    normalisers are computed for each sentence, in one matrix product.
    """

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        super().__init__(architecture, terminals, context=0)
        self.word_vectors = nn.Parameter(0.02 * torch.randn(terminals, architecture.z_size))
        nn.init.zeros_(self.encoder.output.weight)
        nn.init.zeros_(self.encoder.output.bias)

    def posterior(
        self, words: Int[Tensor, "batch words"], lengths: Int[Tensor, " batch"]
    ) -> tuple[Float[Tensor, "batch z"], Float[Tensor, "batch z"]]:
        """Take one Newton step from z = 0, and let the BiLSTM correct it.

        On a small corpus the BiLSTM alone stays at the prior, and z learns nothing.
        """
        with torch.no_grad():
            emissions = self.emissions(self.preterminals).log_softmax(-1)
            in_sentence = torch.arange(words.shape[1], device=words.device) < lengths.unsqueeze(1)
            tags = emissions.T[words].softmax(-1) * in_sentence.unsqueeze(-1)
        vectors, probabilities = _WORD_VECTOR_SCALE * self.word_vectors, emissions.exp()
        expected, tag_counts = probabilities @ vectors, tags.sum(dim=1)
        spread = (probabilities @ vectors.square() - expected.square()).clamp(min=0)
        seen = nn.functional.embedding(words, vectors) * in_sentence.unsqueeze(-1)
        gradient, precision = seen.sum(dim=1) - tag_counts @ expected, 1 + tag_counts @ spread
        mean, log_variance = self.encoder(words, lengths)
        return (
            gradient / precision + _CORRECTION_SCALE * mean,
            _CORRECTION_SCALE * log_variance - precision.log(),
        )

    def word_shift(self, z: Float[Tensor, "batch z"]) -> Float[Tensor, "batch terminals"]:
        return _WORD_VECTOR_SCALE * z @ self.word_vectors.T

    def tables_given(self, z: Float[Tensor, "batch z"]) -> RuleTables:
        shared = NeuralRules.tables(self)
        emissions = (shared.emissions + self.word_shift(z).unsqueeze(1)).log_softmax(-1)
        return RuleTables(shared.root, shared.binary, emissions)

    def scores_given(
        self, z: Float[Tensor, "batch z"], words: Int[Tensor, "batch words"]
    ) -> RuleScores:
        shared = NeuralRules.tables(self)
        shift = self.word_shift(z).log_softmax(-1)
        normalisers = (shift.exp() @ shared.emissions[0].exp().T).log()
        change = shift.gather(1, words).unsqueeze(2) - normalisers.unsqueeze(1)
        scores = shared.for_sentences(words)
        return RuleScores(scores.root, scores.binary, scores.emissions + change)


class SymbolCompoundRules(LexicalCompoundRules):
    """z also adds one score to each symbol wherever it is a child, and one to each start rule.

    So p(A -> B C | z) is p(A -> B C) u(B) u(C), over a normaliser for A. Each factor belongs to one
    node of a tree, and a batch still shares its table of binary rules.
    """

    def __init__(self, architecture: Architecture, terminals: int) -> None:
        super().__init__(architecture, terminals)
        shape = architecture.nonterminals + architecture.symbols, architecture.z_size
        self.symbol_vectors = nn.Parameter(torch.zeros(shape))

    def _shifts(self, z: Tensor, root: Tensor) -> tuple[Tensor, Tensor]:
        """Return the start rules, and each child's log factor."""
        shifts = _SYMBOL_VECTOR_SCALE * z @ self.symbol_vectors.T
        at_root, children = shifts.tensor_split([root.shape[1]], dim=1)
        return (root + at_root).log_softmax(-1), children.log_softmax(-1)

    def tables_given(self, z: Float[Tensor, "batch z"]) -> RuleTables:
        shared = super().tables_given(z)
        root, children = self._shifts(z, shared.root)
        binary = shared.binary + children[:, None, :, None] + children[:, None, None]
        return self._normalise(root, binary.flatten(2), shared.emissions)

    def scores_given(
        self, z: Float[Tensor, "batch z"], words: Int[Tensor, "batch words"]
    ) -> RuleScores:
        shared = super().scores_given(z, words)
        root, children = self._shifts(z, shared.root)
        factors = children.exp()
        totals = (shared.binary[0].exp() @ factors.T * factors.T).sum(1).T
        phrases, tags = children.tensor_split([root.shape[1]], dim=1)
        # The root is nobody's child, so the factor that its use brings is taken back.
        return RuleScores(
            root=root - phrases,
            binary=shared.binary,
            emissions=shared.emissions + tags[:, None],
            uses=phrases - totals.log(),
        )


def beside(embeddings: Float[Tensor, "symbols width"], z: Float[Tensor, "batch z"]) -> Tensor:
    return torch.cat(
        [embeddings.expand(len(z), -1, -1), z.unsqueeze(1).expand(-1, len(embeddings), -1)], dim=-1
    )
