"""LSTM, RNNG and URNNG language models: training, perplexity, surprisal and minimal pairs."""

from ..errors import needing_full_install

with needing_full_install("A language model"):
    from .fitting import fit
    from .model import LanguageModel, LanguageModelError
    from .pairs import choose_pairs, read_pairs, score_pairs
    from .settings import Recipe, Sampling, preset

__all__ = [
    "LanguageModel",
    "LanguageModelError",
    "Recipe",
    "Sampling",
    "choose_pairs",
    "fit",
    "preset",
    "read_pairs",
    "score_pairs",
]
