"""Mending the tokens that hasty typing, note marks and invisible characters have spoilt."""

import re
from collections.abc import Callable

from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..trees.cleaning import APOSTROPHES, INVISIBLE, WIDE_MARKS
from ..trees.sentence import NOTE_MARK

_WIDE = "".join(WIDE_MARKS)
# Each of these parts a run of characters as spaces would. "m²" and "U.S.Army" stay whole.
_APART = re.compile(
    rf"(?=\[)(?:{NOTE_MARK})|(?:(?<=[^\W\d]{{3}})|(?<=[.,;:!?\"”’)]))(?:{NOTE_MARK})|[{_WIDE}]"
    r"|(?<![A-Z.!?])(?=[.!?]+(?:[A-Z][a-z]|[AI](?![\w.])))(?P<stop>[.!?]+)"
)
_APOSTROPHE = re.compile(rf"(?<=[^\W\d])[{APOSTROPHES[:-1]}](?=[^\W\d])|(?<=s)[´ʼ＇](?!\w)")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_SUSPECT = re.compile(rf"[{INVISIBLE}{APOSTROPHES[:-1]}{_WIDE}⁰¹²³⁴-⁹]|\[\^?\d|[.!?][A-Z]")
_ADDRESS = re.compile(r"://|@|www\.")
_RUN, _LONGEST_RUN = re.compile(r"\S+"), 200
_ANNOTATIONS = "TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_IOB"


def token_columns(doc: Doc) -> tuple[list[str], list[int]]:
    """Return the tokens' texts and spaces. Making a Token for each costs more."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T.tolist()
    return list(map(doc.vocab.strings.__getitem__, orths)), spaces


def mend_tokens(nlp: Language, doc: Doc) -> None:
    """Cut the text as its clean form would be cut. Tokens that anything relies on are left."""
    tokenizer = nlp.tokenizer
    if type(tokenizer) is not Tokenizer:
        return
    text = "".join(
        [own + " " if space else own for own, space in zip(*token_columns(doc), strict=True)]
    )
    if not _SUSPECT.search(text):
        return
    has_extras = doc.spans or doc.user_data or doc.user_hooks or doc.tensor.size
    has_sentences = len(doc) > 1 and doc.has_annotation("SENT_START")
    if has_extras or has_sentences or any(map(doc.has_annotation, _ANNOTATIONS)):
        return
    starts = {token.idx: token.norm_ for token in doc}
    ends, before = {token.idx + len(token) for token in doc}, dict(starts)
    for run in _RUN.finditer(text):
        if len(run[0]) <= _LONGEST_RUN and _SUSPECT.search(run[0]) and not _ADDRESS.search(run[0]):
            own = [at for at in range(len(run[0])) if run.start() + at in starts]
            mended = _starts(run[0], tokenizer)
            if own != mended and own == [token.idx for token in tokenizer(run[0])]:
                ends -= {run.start() + at for at in own[1:]}
                ends |= {run.start() + at for at in mended[1:]}
                for at in own:
                    del starts[run.start() + at]
                starts |= {run.start() + at: "" for at in mended}
    if starts != before:
        _cut_again(doc, text, sorted(starts.items()), sorted(ends))


def _starts(run: str, tokenizer: Callable[[str], Doc]) -> list[int]:
    """Return where each token starts. What is invisible goes with the token before."""
    visible = [at for at, character in enumerate(run) if not _INVISIBLE.match(character)]
    clean = _APOSTROPHE.sub("'", _INVISIBLE.sub("", run))
    starts, done = [], 0
    for mark in _APART.finditer(clean):
        end = mark.end() if mark["stop"] else mark.start()  # "Mr." keeps its stop.
        starts += [done + token.idx for token in tokenizer(clean[done:end])]
        starts += [] if mark["stop"] else [end]
        done = mark.end()
    starts += [done + token.idx for token in tokenizer(clean[done:])]
    return [0, *(visible[start] for start in starts[1:])]


def _cut_again(doc: Doc, text: str, starts: list[tuple[int, str]], ends: list[int]) -> None:
    """Make the Doc anew, in place. spaCy's retokenizer would walk all of it for each cut."""
    words = [text[start:end] for (start, _), end in zip(starts, ends, strict=True)]
    following = [*(start for start, _ in starts[1:]), len(text)]
    spaces = [end < start for end, start in zip(ends, following, strict=True)]
    memory, cats, context = doc.mem, doc.cats, doc._context
    Doc.__init__(doc, doc.vocab, words, spaces)
    doc.mem.own_pyref(memory)  # type: ignore[attr-defined]  # A Token may still point into it.
    doc.cats, doc._context = cats, context
    for token, (_, norm) in zip(doc, starts, strict=True):
        token.norm_ = norm or token.norm_
