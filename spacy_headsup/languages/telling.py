"""What a text says of its language. Names say nothing, and plain English needs no identifier."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex

from .codes import ENGLISH, SERVED, UNKNOWN, are_twins

ENGLISH_WORDS = Path(__file__).parent.parent / "data" / "en" / "words.txt"

Chances = dict[str, float]

_PIECES, _PIECE_CHARS = 4, 250
_ADDRESS_OR_CODE = r"https?://\S*|(?<![!-~])[!-~]*[/@_=\\][!-~]*"
_NAME = r"(?<![\p{LC}\p{M}])\p{Lu}[\p{LC}\p{M}]*(?:['’-]\p{LC}+)*"
# As in "The old" and "El perro".
_FIRST_WORD = r"^[A-Z][a-z]{0,2} \p{Ll}"
_NO_EVIDENCE = regex.compile(f"{_ADDRESS_OR_CODE}|(?!{_FIRST_WORD}){_NAME}")
_WORD, _LATIN = regex.compile(r"\p{L}[\p{L}\p{M}]*"), regex.compile(r"\p{Latin}")
_OTHER_SCRIPT = regex.compile(r"(?:[^\P{L}\p{Latin}]\p{M}*)+")

# The numbers below were chosen on the tuning files. A size is the bytes of a text's words, so
# that a Chinese character counts for more than a letter.
_ENGLISH_SHARE, _STOP_WORD_SHARE = 0.6, 0.3
# Less will do, if a share of the words are ones that few other languages have.
_LESSER_SHARE, _TELLTALE_SHARE = 0.3, 0.08
_TELLTALES = frozenset(
    "the and of that with you it this have has not from they she his your would but which were "  # noqa: SIM905
    "are what there their been or".split()
)
# In a text below this size, words may be English by chance, so one must also be a common one.
_CHANCE_SIZE = 100
_COMMON = _TELLTALES | {"i", "he", "we", "my", "is", "was", "can", "will", "to", "in", "for", "by"}
_FEWEST_WORDS = 4
# What one paragraph needs, to be in another language than its file.
_FIRM_SIZE, _FIRM, _RULED_OUT = 20, 0.8, 1e-2
# How much likelier we take a language to be, before the text is seen.
_SERVED_ODDS, _ENGLISH_ODDS = 10, 100
# The identifier has seen little Serbian in Latin letters. Its odds grow with the root of the size.
_SERBIAN_ODDS = 1.14
# Japanese can do without kana for this long.
_KANJI_SIZE = 120
_LIKELY = 0.3
# The chance below which a pipeline's language is doubted.
_IMPOSSIBLE = 1e-6
# Many languages' chances together must be below this, for the text to be in none of them.
_NONE_OF_THEM = 1e-2

# The identifier's languages that count as a twin of theirs that we serve.
_TAKEN_FOR = {
    **{"no": "nb", "pcm": "en", "hbo": "he", "ms": "id", "ext": "es", "ltg": "lv", "ku": "kmr"},
    **{"wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar"},
}
_NO_LANGUAGE = "zxx"


@cache
def _identifier() -> Any:
    """It takes a second to load."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def english_words() -> frozenset[str]:
    return frozenset(ENGLISH_WORDS.read_text("utf-8").split())


def _size(words: Iterable[str]) -> int:
    return len("".join(words).encode())


def _shares(weights: dict[str, float]) -> Chances:
    total = sum(weights.values())
    return {code: weight / total for code, weight in weights.items()} if total else {}


def _likeliest(chances: Chances) -> str | None:
    return max(chances, key=chances.__getitem__, default=None)


def _is_too_short(words: Collection[str]) -> bool:
    """The identifier is wrong on a few words of plain ASCII."""
    return len(words) < _FEWEST_WORDS and "".join(words).isascii()


def _prose(text: str) -> str:
    prose = _NO_EVIDENCE.sub("", text)
    if prose.isascii():
        return prose
    # A few letters of another script are a name too, though they have no capitals.
    latin = _OTHER_SCRIPT.sub("", prose)
    return latin if len(prose) - len(latin) < 3 * len(_WORD.findall(latin)) else prose


class Evidence:
    """A sample of one text, without its names, addresses and code."""

    def __init__(self, text: str) -> None:
        if len(text) > _PIECES * _PIECE_CHARS:
            starts = range(0, len(text) - _PIECE_CHARS, len(text) // _PIECES)
            text = " ".join(text[start : start + _PIECE_CHARS] for start in starts)
        text = unicodedata.normalize("NFC", text)
        self.text = text.lower() if text.isupper() and len(text.split()) > 4 else text
        self.prose = _prose(self.text)
        self.words: list[str] = _WORD.findall(self.prose.lower())
        self.size = _size(self.words)

    @cached_property
    def looks_english(self) -> bool:
        """A title has only capitalised words to go by."""
        words = self.words or _WORD.findall(self.text.lower())
        known, size = _size(filter(english_words().__contains__, words)), _size(words)
        return known > _ENGLISH_SHARE * size or (
            known > _LESSER_SHARE * size
            and sum(word in _TELLTALES for word in words) > _TELLTALE_SHARE * len(words)
        )

    @property
    def _looks_foreign(self) -> bool:
        """English has rare words too, and a few of them are no cause to load the identifier."""
        return not _is_too_short([word for word in self.words if word not in english_words()])

    @cached_property
    def chances(self) -> Chances:
        """Each language's chance. There are none if the text is too short, or is no language."""
        if not self.words or _is_too_short(_WORD.findall(self.text)):
            return {}
        chances = _identified(self.prose)
        if self.size < 2 * _FIRM_SIZE and self.prose != self.text:
            # German's nouns look like names. They may confirm what the other words say.
            with_names = _identified(self.text)
            if _likeliest(with_names) == _likeliest(chances):
                return with_names
        return {} if _is_too_short(self.words) else chances

    def firm_language(self, usual: str) -> str | None:
        """Return its language if that is beyond doubt. A twin of the `usual` one counts as that."""
        if self.size < _FIRM_SIZE:
            return None
        if usual == ENGLISH and self.looks_english:
            return ENGLISH
        if (usual == ENGLISH and not self._looks_foreign) or (best := self.likeliest) is None:
            return None
        if are_twins(best, usual) or ((usual, best) == ("ja", "zh") and self.size < _KANJI_SIZE):
            return usual
        if best == ENGLISH:  # The identifier is seldom sure of English, so the words must agree.
            return best if self.looks_english and self.chances.get(usual, 0) < _RULED_OUT else None
        return (
            best
            if self.chance_of(best) > _FIRM and self.chances.get(usual, 0) < _RULED_OUT
            else None
        )

    def chance_of(self, language: str) -> float:
        """Its twins count too."""
        return sum(chance for code, chance in self.chances.items() if are_twins(code, language))

    @property
    def likeliest(self) -> str | None:
        return _likeliest(self.chances)


def _identified(text: str) -> Chances:
    ranked = _identifier().rank(text)
    weights = defaultdict[str, float](float)
    for code, chance in ranked if ranked[0][0] != _NO_LANGUAGE else ():
        code = _TAKEN_FOR.get(code, code)
        weights[code] += chance * (_SERVED_ODDS if code in SERVED else 1)
    weights.pop(_NO_LANGUAGE, None)
    # Bosnian lies between Croatian and Serbian, and goes to the likelier.
    together = weights.pop("bs", 0) * _SERVED_ODDS + weights["hr"] + weights["sr"]
    serbian = weights["sr"] * _SERBIAN_ODDS ** math.sqrt(len(text.encode(errors="replace")))
    for code, share in _shares({"hr": weights["hr"], "sr": serbian}).items():
        weights[code] = share * together
    return _shares(weights)


def language_of(samples: Collection[Evidence]) -> str | None:
    """Return the language of most of the text: xx if it is hard to name, None if nothing tells."""
    is_long = sum(sample.size for sample in samples) >= _CHANCE_SIZE
    english, others = list[Evidence](), list[Evidence]()
    for sample in samples:
        is_english = sample.looks_english and (is_long or not _COMMON.isdisjoint(sample.words))
        (english if is_english else others).append(sample)
    votes = defaultdict[str, float](float, {ENGLISH: sum(sample.size for sample in english)})
    if english and votes[ENGLISH] >= sum(sample.size for sample in others):
        return ENGLISH
    short = " ".join(sample.text for sample in others if sample.size < _FIRM_SIZE)
    for sample in (Evidence(short), *(other for other in others if other.size >= _FIRM_SIZE)):
        favoured = {**sample.chances, ENGLISH: sample.chances.get(ENGLISH, 0) * _ENGLISH_ODDS}
        for candidate, share in _shares(favoured).items():
            votes[candidate] += share * sample.size
    code = _likely(_shares(votes))
    if code in (None, UNKNOWN) and any(sample.looks_english for sample in samples):
        return ENGLISH
    names = " ".join(sample.text for sample in others)[: _PIECES * _PIECE_CHARS]
    if code is None and _WORD.search(names) and not _LATIN.search(names):
        return _likely(_identified(names))  # In another script, they are at least not English.
    return code


def _likely(chances: Chances) -> str | None:
    best = _likeliest(chances)
    return best if best is None or chances[best] > _LIKELY else UNKNOWN


def other_language(
    texts: Collection[str], expected: str, stop_words: Collection[str]
) -> str | None:
    """Return the texts' language if it is plainly not `expected`: xx if it is hard to name."""
    samples = list(map(Evidence, texts))
    words = [word for sample in samples for word in sample.words]
    if sum(word in stop_words for word in words) >= _STOP_WORD_SHARE * len(words):
        return None
    code, expected = language_of(samples), _TAKEN_FOR.get(expected, expected)
    if code is None or are_twins(code, expected):
        return None
    if expected == ENGLISH:
        return code
    # The identifier may not know the expected language at all.
    chances = Evidence(" ".join(texts)).chances
    return code if chances.get(expected, 1) < _IMPOSSIBLE else None


def language_outside(texts: Collection[str], known: Collection[str]) -> str | None:
    """Return the texts' language if it is plainly none of these."""
    sample = Evidence(" ".join(texts))
    is_possible = sum(sample.chances.get(code, 0) for code in known) >= _NONE_OF_THEM
    return None if is_possible else sample.likeliest
