"""Telling that a text is plainly not in the language that was expected."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

SAMPLE_CHARS = 10_000
UNKNOWN = "xx"

_WORD = re.compile(r"[^\W\d_]+")
# The identifier is wrong on a few words of plain ASCII, and needs a second to load.
_FEWEST_WORDS, _STOP_WORD_SHARE = 4, 0.3
# The expected language's chance must be below the first, and another's above the second. Both were
# chosen on single sentences of the tuning files.
_UNLIKELY, _LIKELY, _RULED_OUT = 3e-3, 0.3, 1e-6
# Many languages' chances together must be below this. It was chosen in the same way.
_NONE_OF_THEM = 1e-2
# The identifier's codes for languages that spaCy takes for another.
_CODES = {
    **{"pcm": "en", "no": "nb", "hbo": "he"},
    **dict.fromkeys(["wuu", "yue"], "zh"),
    **dict.fromkeys(["arz", "ary"], "ar"),
}
_NO_LANGUAGE = "zxx"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def sample_of(texts: Collection[str]) -> str:
    """Take the start of each text, so that one long text does not speak for all."""
    each = max(SAMPLE_CHARS // max(len(texts), 1), 100)
    return " ".join(text[:each] for text in texts)[:SAMPLE_CHARS]


def _chances(sample: str) -> dict[str, float]:
    """Return none for a sample that is too short to tell."""
    words, chances = _WORD.findall(sample), dict[str, float]()
    if len(words) >= (_FEWEST_WORDS if "".join(words).isascii() else 1):
        for code, chance in _identifier().rank(sample):
            chances[_CODES.get(code, code)] = chances.get(_CODES.get(code, code), 0) + chance
    return chances


def other_language(sample: str, expected: str, stop_words: Collection[str]) -> str | None:
    """Return the sample's language if it is plainly not `expected`: xx if it is hard to name."""
    words = _WORD.findall(sample.lower())
    is_familiar = sum(word in stop_words for word in words) >= _STOP_WORD_SHARE * len(words)
    if is_familiar or not (chances := _chances(sample)):
        return None
    best, own = max(chances, key=chances.__getitem__), chances.get(expected, 1)
    # Only English has had its threshold measured, and many languages have a close neighbour.
    if best == _NO_LANGUAGE or own >= (_UNLIKELY if expected == "en" else _RULED_OUT):
        return None
    return best if chances[best] > _LIKELY else UNKNOWN if own < _RULED_OUT else None


def language_outside(sample: str, known: Collection[str]) -> str | None:
    """Return the sample's language if it is plainly none of these."""
    chances = _chances(sample)
    is_possible = sum(chances.get(code, 0) for code in (*known, _NO_LANGUAGE)) >= _NONE_OF_THEM
    return None if is_possible else max(chances, key=chances.__getitem__, default=None)
