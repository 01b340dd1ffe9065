"""What a parser reads: tokens and their spacing."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, count

from .tree import Span

# Unicode files these under punctuation, but people read them aloud.
_SPOKEN_SIGNS = frozenset("%‰‱&@§¶％＆＠′″")

# What may end a sentence, in any script. The last is the Greek question mark.
STOPS = ".!?…。｡．！？‼⁇⁈⁉‽؟۔।॥։።፧။។៕།᠃᙮܁܂߹꘎꓿᱾\u037e"

# As in [2], [3,4] and ².
NOTE_MARK = r"\[\^?\d{1,3}(?:[,–-]\d{1,3}){0,9}\]|[⁰¹²³⁴-⁹]{1,3}"
# As in Wikipedia's [citation needed], [when?], [要出典] and [a].
REMARK = r"\[(?:[a-z]|(?=[^][]{0,39}[ ?\x80-\U0010ffff])[^\W\d_](?: ?[^][\s]){1,39})\]"
_UNREAD = re.compile(f"{NOTE_MARK}|{REMARK}")

_NO_SPACE_BEFORE = re.compile(r"[,.;:!?%)\]}”’»…/-]|\.{2,}|[!?]+|['’][^\W\d]{0,2}|n['’]t|-[^\W\d]+")
_NO_SPACE_AFTER = re.compile(r"[(\[{“‘«$£#¿¡/-]|[^\W\d]{1,6}['’]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def is_note(token: str) -> bool:
    return _UNREAD.fullmatch(token) is not None


@lru_cache(maxsize=1 << 16)
def is_word(token: str) -> bool:
    """Tell words from punctuation, note marks and invisible marks, by their characters alone."""
    return not is_note(token) and any(
        character in _SPOKEN_SIGNS
        or not (unicodedata.category(character)[0] in "PCZ" or character == "`")
        for character in token
    )


def is_unspaced_script(character: str) -> bool:
    """Tell whether the character is from a script that puts no spaces between words."""
    return _UNSPACED_SCRIPT.match(character) is not None


def natural_spacing(tokens: Sequence[str]) -> tuple[bool, ...]:
    """Guess which tokens a space followed before the text was tokenised."""
    spaces = [index + 1 < len(tokens) for index in range(len(tokens))]
    open_quote = False
    for index, token in enumerate(tokens):
        if token == '"':
            open_quote = not open_quote and index + 1 < len(tokens)
            joins_previous, joins_next = not open_quote, open_quote
        else:
            joins_previous = bool(_NO_SPACE_BEFORE.fullmatch(token.lower()))
            joins_next = bool(_NO_SPACE_AFTER.fullmatch(token))
        if index and (joins_previous or is_unspaced_script(token[:1])):
            spaces[index - 1] = False
        if joins_next or is_unspaced_script(token[-1:]):
            spaces[index] = False
    return tuple(spaces)


@dataclass(frozen=True)
class Sentence:
    """The leaves of one tree, and whether white space follows each."""

    tokens: tuple[str, ...]
    spaces: tuple[bool, ...]

    @classmethod
    def from_tokens(cls, tokens: Sequence[str]) -> "Sentence":
        return cls(tuple(tokens), natural_spacing(tokens))

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def word_positions(self) -> tuple[int, ...]:
        return tuple(compress(count(), map(is_word, self.tokens)))

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.tokens[position] for position in self.word_positions)

    @property
    def text(self) -> str:
        pairs = zip(self.tokens, self.spaces, strict=True)
        return "".join(token + " " * space for token, space in pairs).rstrip(" ")

    def character_spans(self) -> list[Span]:
        """Return where each token lies in `text`."""
        spans, start = [], 0
        for token, space in zip(self.tokens, self.spaces, strict=True):
            spans.append((start, start + len(token)))
            start += len(token) + space
        return spans

    def slice(self, start: int, end: int) -> "Sentence":
        if (start, end) == (0, len(self)):
            return self
        return Sentence(self.tokens[start:end], self.spaces[start:end])
