"""The paragraphs that the sentence splitter learns from: real sentences, joined and altered."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import regex

from spacy_headsup.sentences.features import WORD
from spacy_headsup.trees.sentence import STOPS

PIECES = Path(__file__).with_name("sentence_pieces.tsv")
UNSPACED = "zh", "ja"

_ENDING = regex.compile(rf"(?:[{STOPS}]|(?<=\p{{Greek}});|(?<=[\p{{Armenian}}\d]\W*):)\W*$")
_PLAIN = regex.compile(r"(\w[\w ,'’，、-]*\w)([.。։።।۔?？!！;؟])")
_MARK = regex.compile(r"[\"“”()?!,]|\.+(?=\W*$)")
_QUOTES = ['""', '""', "“”", "“”", "„“", "„”", "«»", ("« ", " »"), "»«", "‘’", "''", "””"]
_UNSPACED_QUOTES = ["“”", "“”", "「」", "「」", "『』", '""']
_WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")
_EMOJI = ["🙂", "😂", "👍", "❤️", "🎉🎉", ":)", ":-(", ";)"]
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VIII", "XII", "XIV", "XIX", "XX"]


class Paragraph(NamedTuple):
    text: str
    # Where each sentence but the first starts.
    starts: frozenset[int]


def ends_in_stop(sentence: str) -> bool:
    return _ENDING.search(sentence[-12:]) is not None


def joined(sentences: Sequence[str], spaces: Sequence[str]) -> Paragraph:
    parts = [sentence + space for sentence, space in zip(sentences, spaces, strict=False)]
    return Paragraph("".join(parts).rstrip(), frozenset(accumulate(map(len, parts[:-1]))))


def read_pieces() -> dict[str, dict[str, list[str]]]:
    """Return each language's pieces, by their kind."""
    pieces: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for line in PIECES.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            language, kind, listed = line.split("\t")
            pieces[language][kind] = [piece.replace("_", " ") for piece in listed.split()]
    return pieces


@dataclass
class Writer:
    """Makes what treebanks have too little of, out of a language's plain sentences."""

    language: str
    sentences: Sequence[str]
    pieces: dict[str, list[str]]
    chance: random.Random
    _plain: list[tuple[str, str]] = field(init=False)
    _names: list[str] = field(init=False)
    _reports: list[str] = field(init=False)
    _opened: list[str] = field(init=False)

    def __post_init__(self) -> None:
        matches = (_PLAIN.fullmatch(sentence) for sentence in self.sentences)
        self._plain = [(match[1], match[2]) for match in matches if match and len(match[1]) > 8]
        inner = [word for body, _ in self._plain for word in WORD.findall(body)[1:]]
        names = [word for word in inner if word.istitle() and len(word) > 2]
        # In a script with no capitals, the few words that have one are foreign.
        has_capitals = 2 * sum(body[0].isupper() for body, _ in self._plain) > len(self._plain)
        self._names = (has_capitals and names) or [w for w in inner if not w.isascii()] or inner
        firsts = Counter(WORD.findall(body)[0] for body, _ in self._plain)
        common = {word for word, _ in firsts.most_common(8)}
        opened = [body + stop for body, stop in self._plain if WORD.search(body)[0] in common]
        self._opened = sorted(opened, key=len)[: len(opened) // 2 + 1]
        verbs = {piece.split()[-1] for piece in self.pieces.get("speaker", ())}
        self._reports = [body + stop for body, stop in self._plain if verbs & {*body.split()[1:2]}]

    @property
    def space(self) -> str:
        return "" if self.language in UNSPACED else " "

    def written(self, count: int) -> Iterator[list[str]]:
        """Yield runs of sentences: so many of each general kind, and some for each piece."""
        if not self._plain:
            return
        general: list[Callable[[], list[str]]] = [self._quoted, self._quoted, self._bracketed]
        general += [self._with_speaker, self._with_speaker, self._with_title, self._short]
        general += [self._exclaimed] * 4 + [self._before_report]
        if self.space:
            general += [self._dialogue, self._listed, self._with_initials, self._with_cut_word]
            general += [self._ending_in_number, self._ending_in_name, self._with_emoji]
            general += [self._trailing_off, self._dialogue, self._ending_in_number]
        else:
            general += [self._with_decimal, self._quoted, self._with_title]
            general += [self._with_speaker] * 4
        if "ordinal" in self.pieces:  # Only the next word tells an ordinal from these.
            general += [self._ending_in_number] * 6
        runs = [write() for write in general for _ in range(count)]
        for kind, pieces in self.pieces.items():
            copies = max(count // (2 if kind in ("final", "speaker") else 4), 1)
            runs += [self._with_piece(kind, piece) for piece in pieces * copies]
        # Users write far more short sentences than the raw text has.
        for run in runs:
            yield run + [self._brief() for _ in range(self.chance.choice([0, 0, 1, 2]))]

    def _brief(self) -> str:
        body, stop = self.chance.choice(self._plain)
        ending = self._last_words(body, self.chance.randint(1, 2))
        return f"{self._body(2, least=1)}{self.space}{ending}{stop}"

    def _with_piece(self, kind: str, piece: str) -> list[str]:
        pick = self.chance.choice
        if kind == "reply":
            return [piece]
        if kind == "speaker":
            return self._with_speaker(piece)
        if kind == "ordinal":
            numeral = pick([str(self.chance.randint(1, 31))] * 3 + [pick(_ROMAN)])
            ruler = f"{self._name()} {pick(_ROMAN)}."
            return [self._spliced(pick([f"{numeral}. {piece}"] * 5 + [ruler]))]
        if kind == "final":
            piece = pick([piece, f"{self._number()} {piece}", f"{self._name()} {piece}"])
            last, before_name = f"{self._body()} {piece}", f"{self._body()} {piece} {self._name()}."
            runs = [[self._spliced(piece)]] * 4 + [[last], [last, pick(self._opened)]] * 2
            return pick([*runs, [before_name]])
        followers = {"title": [self._name()], "number": [self._number()]}
        anything = [self._name(), self._number(), pick(self._body().lower().split())]
        phrase = f"{piece} {pick(followers.get(kind, anything))}"
        opening = f"{phrase[0].upper()}{phrase[1:]} {self._body().lower()}."
        endings = [f"{self._body()} ({phrase}).", f"{self._body()} {phrase}."]
        return [
            pick([self._spliced(phrase)] * 3 + [self._spliced(f"({phrase})"), opening, *endings])
        ]

    def _body(self, most: int = 10, least: int = 2) -> str:
        """Return the first few words of a sentence."""
        body, size = self.chance.choice(self._plain)[0], self.chance.randint(least, most)
        return (" ".join(body.split()[:size]) if self.space else body[: 2 * size]).strip(" ,，、")

    def _sentence(self, stops: str = "") -> str:
        """Return the end of a sentence, with a capital, and its own stop or one of these."""
        body, stop = self.chance.choice(self._plain)
        size = self.chance.choice([1, 2, 3, 5, 8])
        if len(body) > 80 or self.chance.random() < 0.5:
            body = self._body(4, least=1) + self.space + self._last_words(body, size)
        return body + self.chance.choice(stops or stop)

    def _last_words(self, body: str, count: int) -> str:
        return " ".join(body.split()[1:][-count:] or [body]) if self.space else body[-2 * count :]

    def _name(self) -> str:
        return "".join(self.chance.choices(self._names, k=1 if self.space else 2))

    def _number(self) -> str:
        small, year = self.chance.randint(1, 40), self.chance.randint(1500, 2030)
        return str(self.chance.choice([small, small, small * 7, year, f"{small % 9}.{small % 7}"]))

    def _spliced(self, phrase: str) -> str:
        """Put a phrase inside a sentence, before a word that has no capital if there is one."""
        words = self._sentence().split(" ") if self.space else list(self._sentence())
        inner = [at for at, word in enumerate(words) if at and not word[:1].isupper()]
        words.insert(self.chance.choice(inner or [0]), phrase)
        return self.space.join(words)

    def _marks(self) -> str:
        return "?!" if self.space else "？！"

    def _in_quotes(self, sentences: list[str]) -> list[str]:
        opening, closing = self.chance.choice(_QUOTES if self.space else _UNSPACED_QUOTES)
        if self.language == "fr" and self.chance.random() < 0.7:
            opening, closing = "« ", " »"
        sentences[0] = opening + sentences[0]
        sentences[-1] += closing
        return sentences

    def _speech(self) -> list[str]:
        stops = self.chance.choice(["", "", self._marks()])
        return [self._sentence(stops) for _ in range(self.chance.choice([1, 1, 2, 3]))]

    def _exclaimed(self) -> list[str]:
        """After a name, which may be a title's, only a common opening starts in lower case."""
        ending, following = self._sentence(), self._sentence()
        if self.chance.random() < 0.4:
            ending = f"{self._body(5)}{self.space}{self._name()}."
            following = self.chance.choice(self._opened)
        hasty = following[0].lower() + following[1:]
        mark = self.chance.choice(self._marks())
        return [ending[:-1] + mark, self.chance.choice([following, hasty])]

    def _before_report(self) -> list[str]:
        """A sentence that only begins as a speaker does, as in "He said nothing", is a new one."""
        return [*self._quoted(), self.chance.choice(self._reports or [self._sentence()])]

    def _quoted(self) -> list[str]:
        return self._in_quotes(self._speech())

    def _speaker(self, piece: str = "") -> str:
        if not piece and "speaker" in self.pieces:
            piece = self.chance.choice(self.pieces["speaker"])
        named = regex.sub("@", lambda _: self._name(), piece)
        return (named or self._body(3).lower()) + ("." if self.space else "。")

    def _with_speaker(self, piece: str = "") -> list[str]:
        is_cased = self._name().istitle()
        if not (piece or is_cased or "speaker" in self.pieces):
            return self._quoted()
        stops = self._marks() + "。" * (not self.space)
        [quote] = self._in_quotes([self._sentence(stops)])
        return [quote + self.space + self._speaker(piece)]

    def _dialogue(self) -> list[str]:
        dash, speech = self.chance.choice("——–-"), self._speech()
        speech[0] = f"{dash} {speech[0]}"
        if self._name().istitle() and self.chance.random() < 0.6:
            aside = self.chance.choice([f"{dash} ", f"{dash} ", dash])
            stop = self.chance.choice(["?", "!", "...", "…"])
            speech[-1] = f"{speech[-1][:-1]}{stop} {aside}{self._speaker().lower()}"
        return [*speech, f"{dash} {self._sentence()}"][: self.chance.randint(1, 5)]

    def _bracketed(self) -> list[str]:
        opening, closing = "()" if self.space else "（）"
        aside = self._body(3).lower() + self.chance.choice(self._marks())
        whole = [f"{opening}{self._sentence()}{closing}"]
        return self.chance.choice([whole, [self._spliced(f"{opening}{aside}{closing}")]])

    def _with_title(self) -> list[str]:
        """A work's name may have a mark in it, or at its end."""
        mark = self.chance.choice(self._marks())
        if not self.space:
            opening, closing = self.chance.choice(["《》", "《》", "《》", "〈〉"])
            rest = self.chance.choice(["", self._body(2), self._body(3)])
            return [self._spliced(f"{opening}{self._body(2)}{mark}{rest}{closing}")]
        if not self._name().istitle():
            return self._short()
        [quoted] = self._in_quotes([self._body(3) + mark])
        return [self._spliced(self.chance.choice([quoted, *2 * [f"{self._name()}!"]]))]

    def _short(self) -> list[str]:
        body, stop = self.chance.choice(self._plain)
        word = self.chance.choice([self._last_words(body, 1), WORD.findall(body)[0]])
        answer = self.chance.choice([word[0].title() + word[1:]] * 9 + [self._number()])
        return [self._sentence(self.chance.choice(["", self._marks()])), answer + stop]

    def _listed(self) -> list[str]:
        first = self.chance.choice([1, 1, 1, 2, self.chance.randint(3, 120)])
        numbers = [f"{number}." for number in range(first, first + 3)]
        others = [[f"{first}.{number}" for number in numbers], [self.chance.choice("*•-")] * 3]
        others += [[f"{label}." for label in labels] for labels in (_ROMAN, "abc")]
        labels = self.chance.choice([numbers] * 5 + others)[: self.chance.randint(1, 3)]
        items = [f"{label} {self._sentence()}" for label in labels]
        if len(items) > 1 and self.chance.random() < 0.3:
            items[0] = f"{self._body()}: {items[0]}"
        return items

    def _with_initials(self) -> list[str]:
        if not self._name().istitle():
            return self._short()
        initials = [f"{self._name()[0]}." for _ in range(self.chance.choice([1, 1, 2]))]
        given = self.chance.choice(["", f"{self._name()} "])
        name = f"{given}{self.chance.choice(['', ' ']).join(initials)} {self._name()}"
        # Some names are all in capitals, and some are a letter alone, as in "E. coli".
        name = self.chance.choice([name] * 4 + [name.upper(), initials[0], initials[0]])
        opening = f"{name} {self._sentence().lower()}"
        endings = [] if name.endswith(".") else [f"{self._body()} {name}."]
        return [self.chance.choice([self._spliced(name), opening, *endings])]

    def _with_cut_word(self) -> list[str]:
        """People shorten any word, and no list has them all."""
        word = max(self._body().lower().split(), key=len)
        cut = regex.match(r"\p{Ll}{1,4}[^\Waeiouаеиоуяα]", word)
        if not cut or cut[0] == word or not self._name().istitle():
            return self._short()
        number = f"{cut[0]}. {self._number()}"
        return [self._spliced(self.chance.choice([f"{cut[0]}.", number, f"({number})"]))]

    def _ending_in_number(self) -> list[str]:
        year = str(self.chance.randint(1500, 2030))
        number = self.chance.choice([year, self._number()] * 2 + [f"${self._number()}"])
        return [f"{self._body()} {number}."]

    def _ending_in_name(self) -> list[str]:
        """As in "vitamin C." and "Charles IV.", where the stop is the sentence's."""
        if not self._name().istitle():
            return self._short()
        letter, ruler = self._name()[0], f"{self._name()} {self.chance.choice(_ROMAN)}"
        ending = f"{self._body().capitalize()} {self.chance.choice([letter, ruler])}."
        return [ending, self.chance.choice(self._opened)]

    def _with_emoji(self) -> list[str]:
        return [f"{self._sentence('.!!?')} {self.chance.choice(_EMOJI)}"]

    def _trailing_off(self) -> list[str]:
        if not self._name().istitle():
            return self._short()
        dots = self.chance.choice(["...", "…", " . . .", " ..."])
        return [f"{self._body()}{dots} {self._sentence().lower()}"]

    def _with_decimal(self) -> list[str]:
        number = f"{self.chance.randint(0, 120)}.{self.chance.randint(0, 99)}".translate(_WIDE)
        # Some writers end their sentences with the same point.
        return [self._spliced(number), self._sentence("．。"), self._sentence("．。")]


def as_typed(sentences: list[str], language: str, chance: random.Random) -> Paragraph:
    """Join sentences, at times as hasty people do: with no capitals, or with a space missing."""
    spaces = ["" if language in UNSPACED and chance.random() < 0.8 else " "] * len(sentences)
    styles = {
        "usual": 90,
        "lower": 7 if language == "en" else 3,
        "mixed": 2,
        "upper": 1,
        "tight": 2,
        "spaced": 3,
    }
    match chance.choices(list(styles), list(styles.values()))[0]:
        case "lower":
            sentences = [text.lower() for text in sentences]
        case "mixed":
            sentences = [chance.choice([text, text[0].lower() + text[1:]]) for text in sentences]
        case "upper":
            sentences = [text.upper() for text in sentences]
        case "spaced" if language not in UNSPACED:
            sentences = [" ".join(_MARK.sub(r" \g<0> ", text).split()) for text in sentences]
        case "tight" if language not in UNSPACED:
            spaces = ["" if text[0].isupper() else " " for text in [*sentences[1:], " "]]
            stop = chance.choice([".", " ."])
            sentences = [regex.sub(r"(?<=\w)\.$", stop, text) for text in sentences]
    return joined(sentences, spaces)
