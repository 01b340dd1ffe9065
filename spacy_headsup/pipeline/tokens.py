"""Mending a tokenizer's tokens: at note marks, invisible characters, stops, and inside words."""

import logging
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import regex
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..languages.codes import ENGLISH
from ..sentences.words import shipped_cutter, stretch_pattern
from ..trees import Span, is_word
from ..trees.cleaning import APOSTROPHES, INVISIBLE, WIDE_MARKS
from ..trees.sentence import NOTE_MARK, REMARK, STOPS
from .boundaries import find_starts

# Stops and commas that spaCy leaves on their words, such as those of Armenian and Amharic.
_MARKS = "".join(sorted({*WIDE_MARKS, *STOPS, *"՝፣፤፥፦"} - {*".!?…"}))
_AFTER_MARK = r"(?<=[.,;:!?\"”’)])"
# "[sic]" and "[to his wife]" have a space or an opening quote before them, and a remark has none.
_REMARK = rf"(?:(?<=[\w{STOPS},;:)\]])|(?<=\S[\"”’]))(?:{REMARK})(?!\w)"
# Each of these parts a run of characters as spaces would. "m²" and "U.S.Army" stay whole.
_APART = re.compile(
    rf"(?=\[)(?:{NOTE_MARK})|(?:(?<=[^\W\d]{{3}})|{_AFTER_MARK})(?:{NOTE_MARK})"
    rf"|(?<!\w(?=\[\w\])){_REMARK}|[{_MARKS}]|፡፡"
    rf"|(?P<stop>(?<![A-Z.!?])[.!?]++(?=[A-Z][a-z]|[AI](?![\w.]))|[.!?](?=\[))"
)
_APOSTROPHE = re.compile(rf"(?<=[^\W\d])[{APOSTROPHES[:-1]}](?=[^\W\d])|(?<=s)[´ʼ＇](?!\w)")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_SUSPECT = re.compile(rf"[{INVISIBLE}{APOSTROPHES[:-1]}{_MARKS}፡⁰¹²³⁴-⁹\[]|[.!?][A-Z]")
_ADDRESS = re.compile(r"://|@|www\.")
_RUN, _LONGEST_RUN = re.compile(rf"(?:{_REMARK}|\S)+"), 200
_LETTER_WITH_ACCENTS = regex.compile(r"\X")
# A word or a number with a stop on it. "U.S." and "C." keep theirs, as in the treebanks.
_WITH_STOP = regex.compile(r"(?!\p{Latin}\.)[^.]*[\w\p{S}]\.|[\d.]*\d\.")
_ANNOTATIONS = "TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_IOB"
logging.getLogger("jieba").addFilter(lambda record: record.levelno > logging.DEBUG)


def token_columns(doc: Doc) -> tuple[list[str], list[int]]:
    """Return the tokens' texts and spaces. Making a Token for each costs more."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T.tolist()
    return list(map(doc.vocab.strings.__getitem__, orths)), spaces


def mend_tokens(nlp: Language, doc: Doc) -> None:
    """Cut the text as its clean form would be cut. Tokens that anything relies on are left."""
    tokenizer: Any = nlp.tokenizer
    if getattr(tokenizer, "segmenter", None) == "char":
        tokenizer = _join_characters(doc, tokenizer)
    if type(tokenizer) is Tokenizer:
        _mend_marks(doc, tokenizer)
    elif getattr(tokenizer, "segmenter", None) != "jieba":
        return
    # A Doc that was made from a list of words has unknown spaces, or may be that one word.
    is_ours = len(doc) > 1 and not doc.has_unknown_spaces
    if is_ours and doc.lang_ != ENGLISH and doc.lang_ in shipped_cutter().languages:
        _cut_words(doc, tokenizer)


def _join_characters(doc: Doc, by_character: Any) -> Any:
    """spaCy's blank Chinese pipeline takes each character for a word. Return jieba, if it cut."""
    is_as_cut = all(len(token) == 1 or token.is_space for token in doc)
    if len(doc) < 2 or doc.has_unknown_spaces or not (is_as_cut and _is_bare(doc)):
        return by_character
    try:
        by_word = type(by_character)(doc.vocab, segmenter="jieba")
    except ImportError:  # The parser warns of that.
        return by_character
    _cut_again(doc, doc.text, _cuts(by_word(doc.text)))
    return by_word


def _cut_words(doc: Doc, tokenizer: Any) -> None:
    """Cut as the treebanks do, but keep the tokenizer's special cases and what it did not cut."""
    if not _is_bare(doc):
        return
    text, cuts, language = doc.text, _cuts(doc), doc.lang_
    firsts = {start: at for at, (start, _) in enumerate(cuts)}
    afters = {end: at + 1 for at, (_, end) in enumerate(cuts)}
    special, words, done = getattr(tokenizer, "rules", None) or (), list[Span](), 0
    for match in stretch_pattern(language).finditer(text):
        stretch, (start, end) = match[0], match.span()
        if start in firsts and end in afters and stretch not in special:
            given = tuple(cut - start for cut, _ in cuts[firsts[start] + 1 : afters[end]])
            found = _word_cuts(stretch, given, language)
            if found != given and _is_as_cut(stretch, given, tokenizer):
                words += cuts[done : firsts[start]]
                words += pairwise([start, *(start + cut for cut in found), end])
                done = afters[end]
    if done:
        _cut_again(doc, text, words + cuts[done:])


def _is_as_cut(stretch: str, given: Sequence[int], tokenizer: Any) -> bool:
    compose = partial(unicodedata.normalize, "NFC")
    parts = [compose(stretch[start:end]) for start, end in pairwise([0, *given, len(stretch)])]
    return parts == [token.text for token in tokenizer(compose(stretch))]


@lru_cache(maxsize=1 << 16)
def _word_cuts(stretch: str, given: tuple[int, ...], language: str) -> tuple[int, ...]:
    if len(stretch) > _LONGEST_RUN:
        return given
    if unicodedata.is_normalized("NFC", stretch):
        return tuple(shipped_cutter().cuts(stretch, given, language))
    # The cutter has learnt letters that are composed with their accents.
    sizes = [len(unicodedata.normalize("NFC", stretch[:end])) for end in range(len(stretch))]
    composed, typed = unicodedata.normalize("NFC", stretch), {n: at for at, n in enumerate(sizes)}
    cuts = shipped_cutter().cuts(composed, [sizes[cut] for cut in given], language)
    return tuple(typed[cut] for cut in cuts if cut in typed)


def _mend_marks(doc: Doc, tokenizer: Any) -> None:
    texts, spaces = token_columns(doc)
    text = "".join(
        [word + " " if space else word for word, space in zip(texts, spaces, strict=True)]
    )
    if _is_suspect(text) and _is_bare(doc):
        cuts = _cuts(doc)
        if (clean := list(_clean_cuts(cuts, text, tokenizer))) != cuts:
            _cut_again(doc, text, clean)
            texts, spaces = token_columns(doc)
    stopped = [
        at
        for at, word in enumerate(texts)
        if word[-1] == "." != word
        and _WITH_STOP.fullmatch(word)
        and (word[0].isdecimal() or word not in tokenizer.rules)
    ]
    if stopped and _is_bare(doc) and (last := _last_in_sentence(doc, texts, spaces, stopped)):
        _cut_again(doc, text, list(_with_stops_apart(_cuts(doc), last)))


def _is_suspect(text: str) -> bool:
    return bool(_SUSPECT.search(text)) or not unicodedata.is_normalized("NFC", text)


def _is_bare(doc: Doc) -> bool:
    has_extras = doc.spans or doc.user_data or doc.user_hooks or doc.tensor.size
    has_sentences = len(doc) > 1 and doc.has_annotation("SENT_START")
    return not (has_extras or has_sentences or any(map(doc.has_annotation, _ANNOTATIONS)))


def _cuts(doc: Doc, offset: int = 0) -> list[Span]:
    return [(offset + token.idx, offset + token.idx + len(token)) for token in doc]


def _clean_cuts(cuts: list[Span], text: str, tokenizer: Callable[[str], Doc]) -> Iterator[Span]:
    """Yield where each token should lie. A run that the tokenizer did not cut is the user's."""
    done = 0
    for run in _RUN.finditer(text):
        if len(run[0]) <= _LONGEST_RUN and _is_suspect(run[0]) and not _ADDRESS.search(run[0]):
            first, after = (bisect_left(cuts, (edge,)) for edge in run.span())
            if cuts[first:after] == _cuts(tokenizer(run[0]), run.start()):
                yield from cuts[done:first]
                starts = [run.start() + start for start in _starts(run[0], tokenizer)]
                for start, following in pairwise([*starts, run.end()]):
                    yield start, start + len(text[start:following].rstrip())
                done = after
    yield from cuts[done:]


def _starts(run: str, tokenizer: Callable[[str], Doc]) -> list[int]:
    """Return where each token starts. What is invisible goes with the token before."""
    visible = [at for at, character in enumerate(run) if not _INVISIBLE.match(character)]
    clean, origins = "", list[int]()
    for letter in _LETTER_WITH_ACCENTS.finditer(_INVISIBLE.sub("", run)):
        clean += (composed := unicodedata.normalize("NFC", letter[0]))
        origins += [visible[letter.start()]] * len(composed)
    clean = _APOSTROPHE.sub("'", clean)
    starts, done = [], 0
    for mark in _APART.finditer(clean):
        end = mark.end() if mark["stop"] else mark.start()  # "Mr." keeps its stop.
        starts += [done + token.idx for token in tokenizer(clean[done:end])]
        starts += [] if mark["stop"] else [end]
        done = mark.end()
    starts += [done + token.idx for token in tokenizer(clean[done:])]
    return sorted({0, *(origins[start] for start in starts[1:])})


def _last_in_sentence(
    doc: Doc, texts: Sequence[str], spaces: Sequence[object], stopped: Sequence[int]
) -> set[int]:
    """Return the stopped words that end a sentence. Inside one, an ordinal keeps its stop."""
    ends, last = [*find_starts(doc, texts, spaces)[1:], len(texts)], set()
    for at in stopped:
        end = ends[bisect_left(ends, at + 1)]
        if not any(is_word(texts[after]) or texts[after] in STOPS for after in range(at + 1, end)):
            last.add(at)
    return last


def _with_stops_apart(cuts: Sequence[Span], words: set[int]) -> Iterator[Span]:
    for at, (start, end) in enumerate(cuts):
        yield from [(start, end - 1), (end - 1, end)] if at in words else [(start, end)]


def _cut_again(doc: Doc, text: str, cuts: list[Span]) -> None:
    """Make the Doc anew, in place. spaCy's retokenizer would walk all of it for each cut."""
    norms = dict(zip(_cuts(doc), [token.norm_ for token in doc], strict=True))
    spaces = [end < start for (_, end), (start, _) in pairwise([*cuts, (len(text), 0)])]
    memory, cats, context = doc.mem, doc.cats, doc._context
    Doc.__init__(doc, doc.vocab, [text[start:end] for start, end in cuts], spaces)
    doc.mem.own_pyref(memory)  # type: ignore[attr-defined]  # A Token may still point into it.
    doc.cats, doc._context = cats, context
    for token, cut in zip(doc, cuts, strict=True):
        token.norm_ = norms.get(cut, token.norm_)
