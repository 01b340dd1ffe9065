"""A logistic regression that cuts words as the treebanks do: at clitics, hyphens and apostrophes.

It reads one stretch of letters at a time, with the tokenizer's cuts in it. A cut is the offset of
a token that does not start the stretch.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from ..models.sentence_ends import SLOTS
from ..models.shipped import shipped
from ..models.word_cuts import CutModel
from .features import hashed

# The languages in which two words may touch, and their letters.
_TOUCHING = {"ar": r"\p{Arabic}", "he": r"\p{Hebrew}", "tr": r"\p{Latin}", "zh": r"\p{Han}"}
_JOINERS = "-'’"
_LETTERS = r"\p{L}[\p{L}\p{M}]*+"
_JOINED = rf"(?<![\p{{L}}\p{{M}}]){_LETTERS}(?:[{_JOINERS}]{_LETTERS})"
# A Hebrew abbreviation has a quotation mark in it, and a prefix may have a hyphen and a number.
_STRETCHES = {
    "ar": rf"{_LETTERS}(?:-{_LETTERS})*+\d*",
    "he": rf"{_LETTERS}(?:[-'’\"״׳]{_LETTERS})*+(?:-?\d+)?",
    "tr": rf"{_JOINED}*",
    "zh": r"[\p{Han}\d]+",
}
_WINDOWS = (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1), (1, 2), (3, 0), (0, 3)


@cache
def stretch_pattern(language: str) -> regex.Pattern[str]:
    return regex.compile(_STRETCHES.get(language, f"{_JOINED}+"))


@cache
def _place_pattern(language: str) -> regex.Pattern[str]:
    places = f"(?<=[{_JOINERS}])|(?=[{_JOINERS}])"
    if letter := _TOUCHING.get(language):
        places += rf"|(?=\P{{M}})(?:(?={letter})|(?<={letter}\p{{M}}*))"
    return regex.compile(f"(?<=.)(?=.)(?:{places})")


def places(stretch: str, cuts: Sequence[int], language: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each offset that is in question, with its features."""
    text = "".join(letter.lower()[0] for letter in stretch).replace("’", "'")
    edges, padded = [0, *cuts, len(text)], f"^^^{text}$$$"
    for place in _place_pattern(language).finditer(stretch):
        at = place.start()
        left = text[edges[bisect_left(edges, at) - 1] : at]
        right = text[at : edges[bisect_right(edges, at)]]
        is_cut, size, other = at in cuts, min(len(left), 7), min(len(right), 7)
        # Which side of a joiner it is, and whether the words around it have capitals.
        side = "".join(mark if mark in _JOINERS else "a" for mark in text[at - 1 : at + 1])
        before, after = stretch[:at].rstrip(_JOINERS), stretch[at:].lstrip(_JOINERS)
        kind = f"{side} {is_cut}"
        seen = [
            *(kind, f"{kind} {size} {other}", f"{kind} {before[0].isupper()} {after[0].isupper()}"),
            *(f"{kind} <{before[-12:].lower()}", f"{kind} >{after[:12].lower()}"),
            *(f"{left} {right}", f"{left} {right[:1]}", f"{left} {right[:2]}", f"{left} {other}"),
            *(f"{left[-1:]} {right}", f"{left[-2:]} {right}", f"{size} {right}"),
            *(f"{left} {right[-2:]}", left, right),
            *(f"{is_cut}{padded[at + 3 - back : at + 3 + on]}" for back, on in _WINDOWS),
        ]
        yield at, [f"{language}{number} {feature}" for number, feature in enumerate(seen)]


class WordCutter:
    def __init__(self, model: CutModel) -> None:
        slots, weights = model.arrays["slots"].view("<u4"), model.arrays["weights"].view("i1")
        self._weights = dict(zip(slots.tolist(), weights.tolist(), strict=True))
        self.languages = model.design.languages

    def cuts(self, stretch: str, given: Sequence[int], language: str) -> list[int]:
        cuts, weight = set(given), self._weights.get
        for at, seen in places(stretch, given, language):
            score = sum([weight(key % SLOTS, 0) for key in hashed(seen)])
            (cuts.add if score > 0 else cuts.discard)(at)
        return sorted(cuts)


@cache
def shipped_cutter() -> WordCutter:
    [model] = shipped(CutModel)
    return WordCutter(model)
