"""A language model with its vocabulary: the scores of sentences, and its form on disk."""

import math
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..encoders.devices import default_device
from ..errors import HeadsupError
from ..io.formats import Format
from ..models.networks import LanguageModelWeights
from ..progress import progress_bar
from ..training.generative.model import Model, Perplexity
from ..training.generative.recipe import MAX_WORDS, check_counts
from ..training.generative.vocabulary import Vocabulary
from ..trees import Sentence
from .beam import beam_log_probs
from .lstm import LSTM
from .objectives import importance_estimate
from .rnng import RNNG
from .settings import Architecture, Sampling
from .subwords import StemLayer, StemVocabulary
from .words import WordLayer, Words

DEFAULT_BEAM = 32

_DEFAULT_SAMPLING = Sampling()
_WORDS_AT_ONCE = 6000


class LanguageModelError(HeadsupError):
    """A language model cannot be trained or used as asked."""


def is_scorable(sentence: Sentence) -> bool:
    return 1 <= len(sentence.word_positions) <= MAX_WORDS


def perplexity_of(scored: Sequence[Sentence], log_probs: Sequence[float], given: int) -> Perplexity:
    """Count the tokens as for every model: each sentence's words, and its end."""
    if not scored:
        raise LanguageModelError(f"There is no sentence of 1 to {MAX_WORDS} words to score.")
    tokens = sum(len(sentence.word_positions) + 1 for sentence in scored)
    return Perplexity(math.exp(-math.fsum(log_probs) / tokens), tokens, given - len(scored))


class LanguageModel(Model):
    """An LSTM, an RNNG or a URNNG. It reads a sentence's words, and never its punctuation."""

    STORED, RECORD_FORMAT = LanguageModelWeights, Format("headsup-lm-training", 2)
    COMMAND, ARCHITECTURE = "headsup lm train", Architecture
    architecture: Architecture

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        size, is_lstm = architecture.size, architecture.kind == "lstm"
        if architecture.suffixes:
            vocabulary = StemVocabulary(vocabulary.terminals[1:])
            words: WordLayer = StemLayer(
                vocabulary.stem_count + is_lstm, len(vocabulary.suffixes), size
            )
        else:
            words = WordLayer(len(vocabulary) + is_lstm, size)
        super().__init__(architecture, vocabulary)
        network = (
            LSTM(architecture, words, len(vocabulary)) if is_lstm else RNNG(architecture, words)
        )
        self.network: LSTM | RNNG = network.to(default_device()).eval()

    @torch.no_grad()
    def log_probs(
        self,
        sentences: Sequence[Sentence],
        sampling: Sampling = _DEFAULT_SAMPLING,
        *,
        same_noise: bool = False,
        verbose: bool = False,
    ) -> list[float]:
        """Return log p(words, end): exact for an LSTM, and by importance sampling for an RNNG.

        A sentence's trees are drawn with random numbers of its own or, with `same_noise`, with
        the same ones for all. That makes the difference between two like sentences less noisy.
        """
        if not all(map(is_scorable, sentences)):
            raise LanguageModelError(f"A sentence must have 1 to {MAX_WORDS} words to be scored.")
        encoded = [tuple(self.vocabulary.encode(sentence.words)) for sentence in sentences]
        # Sorted, sentences that start alike share a batch, and with it their stacks.
        distinct = sorted(set(encoded), key=lambda words: (len(words), words))
        network, found = self.network, dict[tuple[int, ...], float]()
        with progress_bar(description="Scoring", total=len(distinct), show=verbose) as bar:
            for batch in _batches(distinct, 1 if isinstance(network, LSTM) else sampling.samples):
                if isinstance(network, LSTM):
                    scores = network(batch).sum(1)
                else:
                    scores = _estimate(network, batch, sampling, same_noise)
                found.update(zip(batch, scores.tolist(), strict=True))
                bar.update(len(batch))
        return [found[words] for words in encoded]

    def perplexity(
        self,
        sentences: Sequence[Sentence],
        sampling: Sampling = _DEFAULT_SAMPLING,
        *,
        verbose: bool = False,
    ) -> Perplexity:
        """Return the perplexity. Sentences without a word, or with too many, are skipped."""
        scored = list(filter(is_scorable, sentences))
        log_probs = self.log_probs(scored, sampling, verbose=verbose)
        return perplexity_of(scored, log_probs, len(sentences))

    @torch.no_grad()
    def surprisals(self, sentence: Sentence, *, beam: int = DEFAULT_BEAM) -> list[float]:
        """Return each word's surprisal in nats, and then that of the sentence's end."""
        check_counts(beam=beam)
        words = self.vocabulary.encode(sentence.words)
        if not words:
            raise LanguageModelError("A sentence must have a word to be scored.")
        if isinstance(self.network, LSTM):
            return (-self.network([words])[0]).tolist()
        surprisals: list[float] = []
        # The stacks are copied at every word, so a runaway sentence starts them afresh.
        for start in range(0, len(words), MAX_WORDS):
            piece = beam_log_probs(self.network, words[start : start + MAX_WORDS], beam)
            surprisals[start:] = (-piece).clamp(min=0).tolist()
        return surprisals


def _batches(by_length: Sequence[tuple[int, ...]], samples: int) -> Iterator[list[tuple[int, ...]]]:
    batch: list[tuple[int, ...]] = []
    for words in by_length:
        # A chart of spans costs about as much a word as a sample does for every 8 words.
        if batch and len(batch) * len(words) * (samples + len(words) // 8) > _WORDS_AT_ONCE:
            yield batch
            batch = []
        batch.append(words)
    if batch:
        yield batch


def _estimate(
    rnng: RNNG, batch: Sequence[Words], sampling: Sampling, same_noise: bool
) -> torch.Tensor:
    noise = np.zeros((len(batch), sampling.samples, max(map(len, batch)) - 1))
    for row, words in enumerate(batch):
        seed = zlib.crc32(f"{sampling.seed} {'' if same_noise else words}".encode())
        drawn = np.random.default_rng(seed).random((len(words) - 1, sampling.samples))
        noise[row, :, : len(words) - 1] = drawn.T
    # Many samples of a long sentence are taken a part at a time, to bound the memory.
    parts = np.array_split(noise, math.ceil(noise[0].size / _WORDS_AT_ONCE) or 1, axis=1)
    sums = [
        importance_estimate(rnng, batch, part, sampling.temperature) + math.log(part.shape[1])
        for part in parts
    ]
    return torch.stack(sums).logsumexp(0) - math.log(sampling.samples)
