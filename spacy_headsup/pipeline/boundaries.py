"""Where sentences start, in a Doc that no earlier component has split."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, Token

from ..corpus.layout import is_heading, quote_marks, starts_item
from ..trees import is_word
from ..trees.cleaning import clean_token

_SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars)
_OPENERS, _CLOSERS = frozenset("「『（【〈《"), frozenset("\"'”’»)]")
_LIST_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*|[A-Za-z]|[IVX]{1,4}|[ivx]{1,4}")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# spaCy's English tokenizer keeps the stop on other abbreviations, such as "Mr." and "Jan.".
_BEFORE_NAMES = _words("Capt Cf Col Cpl Fig Figs Hon Lt Maj Pres Rev Sgt cf viz")
_UNLESS_CAPITAL = _words(
    "al approx appt apt assn ave avg blvd ca cent dept eq esp est etc excl ext fig figs ft govt "
    "hr hrs incl lb lbs max min mins misc mph oz pp pt qt rd ref resp sp spp sq tbsp tel tsp vol "
    "sr jr bros esq vols wk wks yd yr yrs mon tue tues thu thur thurs fri"
)
_BEFORE_NUMBERS = _words("art ch chap no nos op para sec sect")
# These keep their stop, and may also end a sentence with it.
_MAY_END = re.compile(
    r"(?!e\.g|i\.e|v\.s)([^\W\d]\.){2,}|(etc|inc|ltd|corp|co|jr|[a-z])\.|\.{3,}|…"
)
_NAMES = _words("May Will More Well Must Do So")
_PRONOUNS = _words("i it we he she they you there this that my")
_SAYING = _words(
    "added answered asked asks began called cried demanded exclaimed gasped inquired insisted "
    "laughed muttered replied replies said says screamed shouted shouts sighed snapped told "
    "warned whispered wondered yelled"
)


def find_starts(doc: Doc, texts: Sequence[str], spaces: Sequence[object]) -> list[int]:
    """A sentence ends at a stop that is no abbreviation's, and where the layout shows an end."""
    texts = [text if text.isascii() else clean_token(text) or text for text in texts]
    starts, first, stop, by_layout = [0], None, None, set(_layout_starts(doc, texts, spaces))
    list_stops = _stops_of_list_numbers(texts)
    for index, text in enumerate(texts):
        if text.isspace() or index in list_stops:
            continue
        if first is None:
            first = index
        elif index in by_layout:
            starts.append(first := index)
            stop = None
        elif stop is not None and (is_word(text) or _opens_what_follows(doc[index])):
            if _ends_sentence(doc, texts, first, stop, index):
                starts.append(first := index)
            stop = None
        if text in _SENTENCE_ENDS or (text[-1] in ".…" and stop is None):
            stop = index
    return starts


def _ends_sentence(doc: Doc, texts: Sequence[str], first: int, stop: int, index: int) -> bool:
    """Tell whether a sentence that starts at `first` ends at this stop, and one starts at index."""
    mark, following = texts[stop], texts[index]
    if mark not in _SENTENCE_ENDS:
        word = doc[index] if is_word(following) else doc[min(index + 1, len(doc) - 1)]
        is_letter = len(mark) == 2  # As in "vitamin C. They", but not in "Ann T. May".
        begins = word.is_stop and word.is_title and word.text not in (_NAMES if is_letter else "I")
        return begins and stop > first and _MAY_END.fullmatch(mark.lower()) is not None
    if stop + 1 < index and doc[stop + 1].text in _CLOSERS and following.islower():
        # "Why?" she asked. But a sentence in brackets has ended, and so has one all in lower case.
        return doc[first].text in "([" or doc[first : first + 2].text.islower()
    if mark in "?!" and stop + 1 < index and _names_the_speaker(doc[index : index + 4]):
        return False
    if following.islower() and not doc[first : first + 2].text.islower() and stop > first + 1:
        is_ellipsis = mark == doc[stop - 1].text == "."
        ends_a_title = mark in "?!" and doc[stop - 1].is_title and following not in _PRONOUNS
        if is_ellipsis or ends_a_title:
            return False
    if mark != "." or stop == first:
        return True
    before, begins_line = doc[stop - 1].text, first == 0 or doc[first - 1].is_space
    is_capital = doc[index : index + 2].text.lstrip("\"'“‘([")[:1].isupper()
    return not (
        (begins_line and stop == first + 1 and _LIST_NUMBER.fullmatch(before))
        or before in _BEFORE_NAMES
        or (before.lower() in _UNLESS_CAPITAL and not is_capital)
        or (before.lower() in _BEFORE_NUMBERS and following[0].isdigit())
    )


def _names_the_speaker(words: Span) -> bool:
    """Tell the "Nadia asked" that follows a quoted question from a new sentence."""
    name = list(takewhile(lambda own: own.text == "I" or (own.is_title and not own.is_stop), words))
    return 0 < len(name) < len(words) and words[len(name)].text in _SAYING


def _stops_of_list_numbers(texts: Sequence[str]) -> set[int]:
    """Find the stops of "1." and "2." in running text. A lone number may be a sentence."""
    stops, last, expected = set[int](), 0, 0
    if "1" not in texts and "0" not in texts:
        return stops
    for at, (before, number, mark) in enumerate(zip([":", *texts], texts, texts[1:], strict=False)):
        if mark == "." and number.isdecimal() and (before[-1] in ".:!?" or before.isspace()):
            if number == str(expected):
                stops |= {last, at + 1}
            if number in ("1", str(expected)):
                last, expected = at + 1, int(number) + 1
    return stops


def _opens_what_follows(token: Token) -> bool:
    if token.text in _OPENERS:
        return True
    after_space = bool(token.nbor(-1).whitespace_) or token.nbor(-1).is_space
    ends_text = token.i + 1 == len(token.doc) or token.nbor(1).is_space
    return after_space and not (token.whitespace_ or ends_text or token.text[0] in _SENTENCE_ENDS)


def _layout_starts(doc: Doc, texts: Sequence[str], spaces: Sequence[object]) -> Iterator[int]:
    """Yield the first token of each line that begins a paragraph, a list item or a quotation."""
    if not any(map(str.isspace, texts)):
        return
    gaps = [
        at for at, text in enumerate(texts) if text.isspace() and ("\n" in text or "\u2029" in text)
    ]
    previous, depth, in_list, is_alone = "", 0, False, True
    for gap, end in pairwise([-1, *gaps, len(texts)]) if gaps else ():
        own, space = range(gap + 1, end), texts[gap] if gap >= 0 else ""
        line = "".join(texts[at] + " " * bool(spaces[at]) for at in own).strip()
        marks = quote_marks(line, depth > 0)
        line = line[len(marks) :]
        is_item = starts_item(line, previous, in_list)
        is_capital = line[:1].isupper() and space.endswith("\n")
        # A wrapped line is never so much shorter than the next, and no heading ends in "when".
        is_title = is_alone and 2 * len(previous) < len(line) and is_heading(previous, "", line)
        after_heading = is_title and gap > 0 and not doc[gap - 1].is_stop
        is_alone = (
            space.count("\n") > 1
            or "\u2029" in space
            or marks.count(">") != depth
            or not previous
            or is_item
            or (is_capital and (in_list or after_heading))
        )
        if is_alone and line:
            yield gap + 1
        previous, depth, in_list = line, marks.count(">"), is_item or (in_list and not is_alone)
