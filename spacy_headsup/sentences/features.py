"""What is seen round a place at which a sentence may start. It is the same for all languages."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import regex

from ..trees.sentence import STOPS, is_unspaced_script
from .gaps import Gap

# In characters: how far words are looked for, and how far quotes and other stops.
_NEAR, _FAR = 40, 160
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTERS = rf"[\w--{_UNSPACED}--_]+"
# A word may have stops inside it, as "e.g" has. Where there are no spaces, it is one character.
WORD = regex.compile(rf"(?V1){_LETTERS}(?:\.{_LETTERS})*|{_UNSPACED}")
_WORD_BACKWARDS = regex.compile(WORD.pattern, regex.REVERSE)
_ROMAN = re.compile(r"[IVX]+|[ivx]{2,}|M[MDCLXVI]{2,}")
_VOWEL = re.compile(r"[aeiouyà-åè-ïò-öø-üāēīūıąęěаеиоуыэюяіїєαεηιουωάέήίόύώ]")
_STOP = re.compile(f"[{STOPS}]")
_LAST_STOP = regex.compile(rf"(?r)[{STOPS}:](?!\w)|[。！？]")
_CLAUSE_END = re.compile(rf"[{STOPS},，、:：]|\Z")
_CAPITALISED = regex.compile(r"\p{Lu}")
_BRACKET = re.compile(r"[()\[\]（）《》〈〉【】]")
_PAIRS = {"(_)", "[_]", "（_）", "《_》", "〈_〉", "【_】"}
_QUOTE = re.compile(r"[\"“”„«»「」『』]")
_SPACES = re.compile(r"\s+")
_KINDS_OF_MARK = [
    (regex.compile(pattern), kind)
    for pattern, kind in [
        (r"\.(?: ?\.)+|…+", "…"),
        (r"[?!？！؟፧‼⁇⁈⁉;;]+", "?"),
        (rf"(?:(?![?…])[{STOPS}:፡])+", "."),
        (r"[\p{Pi}\p{Pf}\"'`„‚「」『』]+", '"'),
        (r"\p{Ps}+", "("),
        (r"\p{Pe}+", ")"),
        (r"\p{Pd}+", "-"),
        (r"[,，、،]+", ","),
        (r"[\p{So}\ufe0f\u200d]+", "☺"),
        (r"[^ …?.\"(),☺-]+", "*"),
    ]
]


class WordClass(NamedTuple):
    """How a word is used in raw text. Each field is 0 if that is not known."""

    # Inside a sentence, a stop follows it: never (1, or 2 if it is common), at times, mostly.
    stop: int
    # Inside a sentence, it has a capital: seldom, at times, mostly.
    capital: int
    # It begins a sentence: at times, often, mostly.
    first: int

    @classmethod
    def of(cls, number: int) -> "WordClass":
        return cls(number >> 4, number >> 2 & 3, number & 3)

    @property
    def number(self) -> int:
        return self.stop << 4 | self.capital << 2 | self.first


# Gives the class of a word in lower case.
Lexicon = Callable[[str], WordClass]


def word_key(word: str) -> int:
    return crc32(word.encode(errors="replace"))


@lru_cache(maxsize=1 << 12)
def _shape(word: str) -> str:
    last = word.rpartition(".")[2]
    if last.isdecimal():
        shape = "9" * min(len(last), 4)
    elif last[:1].isdecimal():
        shape = "9a"
    elif _ROMAN.fullmatch(last):
        shape = "I" if len(last) == 1 else "IV"
    elif last[:1].isupper():
        shape = "A" if len(last) == 1 else "AA" if last.isupper() else "Aa"
    elif last[:1].title() != last[:1]:  # Georgian counts as lower case, and has no capitals.
        shape = "a"
    else:
        shape = last and ("字" if is_unspaced_script(last) else "x")
    return f".{shape}" if last != word else shape


@lru_cache(maxsize=1 << 10)
def _kinds(marks: str) -> str:
    """Write the marks of every script alike."""
    marks = _SPACES.sub(" ", marks)
    for pattern, kind in _KINDS_OF_MARK:
        marks = pattern.sub(kind, marks)
    return marks


def _band(count: int) -> int:
    return min(count, 63).bit_length()


def _enclosure(before: str, after: str) -> tuple[str, str]:
    """Describe the nearest brackets on each side, and the nearest quotes with their spaces."""
    opened, closing = _BRACKET.findall(before)[-1:], _BRACKET.search(after)
    brackets = f"{''.join(opened)}_{closing[0] if closing else ''}"
    last, following = [*_QUOTE.finditer(before)][-1:], _QUOTE.search(after)
    quotes = [
        f"{quote[0]}{quote.string[quote.end() : quote.end() + 1].isalnum()}" if quote else ""
        for quote in (*last, following)
    ]
    return brackets, "_".join(quotes)


def features(text: str, gap: Gap, lexicon: Lexicon) -> Iterator[list[str]]:
    """Yield equally many features for each of the gap's places."""
    start, end, _ = gap
    before, after = text[max(start - _FAR, 0) : start], text[end : end + _FAR]
    earlier = _WORD_BACKWARDS.finditer(before, pos=max(len(before) - _NEAR, 0))
    last = next(earlier, None)
    word, second_last = (match[0] if match else "" for match in (last, next(earlier, None)))
    lead = before[last.start() - 1 : last.start()] if last else ""
    trail = before[last.end() :][-3:] if last else "^"
    following, second, third = [*WORD.findall(after, endpos=_NEAR), "", "", ""][:3]
    joint = after[len(following) : len(following) + 1]

    low, next_low = word.lower(), following.lower()
    # A number with a sign on it, as in "$20" and "10:30", is no ordinal and no list's number.
    shape = "$9" if word.isdecimal() and lead.strip(" \n(") else _shape(word)
    # Nor is a word an abbreviation if a bracket parts it from the stop.
    shape, next_shape = ")" if ")" in trail else shape, _shape(following)
    shapes, size = f"{shape} {next_shape}", min(len(word), 9)
    usage, next_usage = lexicon(low), lexicon(next_low)
    has_vowel = _VOWEL.search(low) is not None
    # A capital on a word that seldom has one is the best sign that a sentence starts.
    opening = f"{next_shape}{next_usage.capital}"

    previous_stop, next_stop = _LAST_STOP.search(before), _STOP.search(after)
    so_far = before[previous_stop.end() :] if previous_stop else before
    behind = _band(len(so_far.strip()))
    ahead = _band(next_stop.start() if next_stop else len(after))
    first = match[0] if (match := WORD.search(so_far)) else ""
    casing = f"{_shape(first)} {_CAPITALISED.search(before) is not None}"
    clause = after[: match.start()] if (match := _CLAUSE_END.search(after)) else after
    clause_end = after[len(clause) : len(clause) + 1]
    brackets, quotes = _enclosure(before, after)
    # A straight quote between spaces shows only by the count whether it opens or closes.
    parity = [part.count('"') % 2 for part in (so_far, before, after)]
    is_counted = word.isdecimal() and (
        f"{int(word) + 1}. " in after or f"{int(word) - 1}. " in before
    )

    for place in gap.places:
        marks = _SPACES.sub(" ", f"{text[start:place][-8:]}|{text[place:end][:6]}")
        left, right = _kinds(text[start:place][-12:].strip()), _kinds(text[place:end][:6])
        cut = f"{left}{' ' * text[place - 1].isspace()}|{right}"
        # A full stop may be an abbreviation's, and what follows a quote may be its speaker.
        stop = left[:1] + _kinds(trail)
        kind = f"{left[:1]}{left[-1:]}{right[:1]}"
        yield [
            f"marks {marks}",
            f"cut {cut}",
            f"kind,next {kind} {next_shape}",
            f"shape {stop} {shape} {size} {has_vowel}",
            f"round {lead} {trail} {shapes}",
            f"earlier {_shape(second_last)} {shapes}",
            f"later {joint} {_shape(second)} {shapes}",
            f"usage {usage.number} {stop} {shapes}",
            f"next usage {next_usage.number} {next_shape}",
            f"opening {opening} {kind}",
            f"behind {behind} {shape}",
            f"ahead {ahead} {kind} {next_shape}",
            f"counted {is_counted} {behind} {shape}",
            f"casing {casing} {kind} {next_shape}",
            f"brackets {brackets} {kind}",
            f"quotes {quotes} {marks}",
            f"marks,next {marks} {next_shape}",
            f"cut,shapes {cut} {shapes}",
            f"shapes,size {stop} {shapes} {size}",
            f"shape,opening {stop} {shape} {opening} {usage.stop}",
            f"enclosed {brackets in _PAIRS and brackets} {cut}",
            f"word {stop} {word}",
            f"low {stop} {low}",
            f"word,next {stop} {word} {next_shape}",
            f"low,next {stop} {low} {next_shape}",
            f"low,opening {stop} {low} {opening}",
            f"words {second_last.lower()} {low}",
            f"earlier,shape {second_last.lower()} {shape}",
            f"following,shape {following} {shape}",
            f"following,kind {following} {kind}",
            f"second {second.lower()} {kind}",
            f"third {third.lower()} {kind}",
            f"parity {parity} {marks}",
            f"clause,ahead {left[-1:]} {clause[-1:]}{clause_end} {min(len(clause) // 8, 3)}",
            *(f"end {before[-count:]}{stop}" for count in (1, 2, 3)),
            *(f"start {kind} {after[:count]}" for count in (1, 3)),
            *(f"clause {left[-1:]} {clause[-count:]}{clause_end}" for count in (1, 2, 5)),
        ]


def hashed(seen: list[str]) -> list[int]:
    return list(map(crc32, "\n".join(seen).encode(errors="replace").split(b"\n")))
