"""Weights as numbers, and telling damage in those that were stored with no checksum."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

# Rows for the positions that training never reached stay blank, as do a small model's word vectors
# if it had no encoder to take them from.
_POSITIONS, _WORD_VECTORS = "inference.positions", "word_vectors"
_MOST_BLANK = 0.2


def _float8_values() -> Float[np.ndarray, " 256"]:
    """A byte is a sign, four bits of exponent and three of fraction (E4M3)."""
    exponent, fraction = np.divmod(np.arange(127), 8)
    sizes = np.ldexp((exponent > 0) + fraction / 8, np.maximum(exponent, 1) - 7)
    return np.array([*sizes, np.nan, *-sizes, np.nan], np.float32)


_FLOAT8 = _float8_values()


def as_floats(weights: np.ndarray) -> np.ndarray:
    return _FLOAT8.take(weights) if weights.dtype == np.uint8 else np.asarray(weights, np.float32)


def check_sound(weights: Iterable[tuple[str, np.ndarray]]) -> None:
    """Raise ValueError for what no training leaves: NaN, or many rows of zeros."""
    blank = total = 0
    for name, array in ((name, as_floats(array)) for name, array in weights if array.size):
        if not np.isfinite([array.min(), array.max()]).all():
            raise ValueError(f"{name} holds values that are not numbers")
        total += array.size
        if array.ndim > 1 and name != _POSITIONS and (name != _WORD_VECTORS or array.any()):
            blank += int((~array.reshape(len(array), -1).any(axis=1)).sum()) * array[0].size
    if blank > _MOST_BLANK * total:
        raise ValueError(f"{blank / total:.0%} of its weights are zeros")
