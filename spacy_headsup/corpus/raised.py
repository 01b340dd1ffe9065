"""Raised text: telling a note's mark, which is dropped, from an exponent or an ordinal's ending."""

import re

from .left_out import NOTE_MARKS, LeftOut

# A reader puts these round what is raised. Unicode keeps them for such use inside a program.
UP, DOWN = "\ufdd0", "\ufdd1"
RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")

_SURE_MARK = re.compile(r"[\d,]{0,9}[*†‡§]+|(?:\[[^][]{1,40}\][\s,–-]*)+|,")
_MARK = re.compile(r"\(?\d[\d\s,;–-]*(?<![–-])\)?|[ivx]{1,5}|[a-d]")
_PUNCTUATION_OR_WORD = re.compile(r"(?:[^\w\s]|[^\W\d_]{3}|[\u3040-\u9fff\uac00-\ud7af])\s?$")
# Units, functions and brackets as in (a + b) take exponents, though they end as prose does.
_BASE = re.compile(
    r"(?:(?<![^\W\d])(?:sec|min|mol|sin|cos|tan|log|inch|feet|(?:mile|metre|meter)s?)"
    r"|\b\w{1,2}\)|[+−=/]\s?[\w.]+\)|米)$"
)
_ENDING = re.compile(r"[^\W\d_]{2}|^\.?[aeoªº®™°]$")
_PLAIN, _SMALL = "0123456789+-−–=()bcdikmnprtxy", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵇᶜᵈⁱᵏᵐⁿᵖʳᵗˣʸ"
SUPERSCRIPTS = str.maketrans(_PLAIN, _SMALL)


def is_note_mark(before: str, raised: str, after: str) -> bool:
    if _SURE_MARK.fullmatch(raised):
        return True
    is_isotope = after.isalpha() and before.endswith((" ", "(", "[", "-", "/"))
    follows_prose = _PUNCTUATION_OR_WORD.search(before) and not _BASE.search(before)
    return bool(_MARK.fullmatch(raised) and follows_prose and not is_isotope)


def with_exponents(text: str, left_out: LeftOut) -> str:
    """Spell what stands between UP and DOWN, as in 10⁶ and 19th, and drop the marks of notes."""

    def spelled(found: re.Match[str]) -> str:
        before, after = found.string[max(found.start() - 20, 0) : found.start()], found.end()
        raised = found[1].strip()
        if is_note_mark(before, raised, found.string[after : after + 1]):
            left_out[NOTE_MARKS] += 1
            return " " * found[1][-1].isspace()
        if _ENDING.search(raised) or not raised.strip("′'’" + _SMALL):
            return found[1]
        has_letters = set(raised) <= set(_PLAIN + " ")
        return found[1].translate(SUPERSCRIPTS) if has_letters else f"^{found[1]}"

    return re.sub(f"[{UP}{DOWN}]", "", RAISED.sub(spelled, text.replace(DOWN + UP, "")))
