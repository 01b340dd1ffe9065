"""Text as outlines: python-bidi orders it, and HarfBuzz shapes it in the system's fonts."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import regex
import uharfbuzz as hb
from bidi import algorithm as bidi

from ..errors import HeadsupError

EM = 1000

# The usual families of Linux, Windows and macOS. Any other font serves where these lack a letter.
_FAMILIES = ("Noto Sans", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans")
# One Han character has different shapes in these languages.
_HAN_FAMILIES = {
    "zh": ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB"),
    "ja": ("Noto Sans CJK JP", "Yu Gothic", "Hiragino Sans"),
    "ko": ("Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"),
}
_HAN = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff00-\uffef]")
_KANA, _HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Hangul}")
# These have a box, or a rough bitmap, for every character.
_LAST_RESORTS = re.compile(r"last ?resort|unifont|notdef", re.IGNORECASE)
# A font may have the letters of these scripts, and yet lack the rules that join them.
_JOINING = "Arab Syrc Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Khmr Mymr Tibt"
_JOINED = regex.compile(r"(?=\p{L})[" + regex.sub(r"(\w+) ?", r"\\p{\1}", _JOINING) + "]")
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\s]*")


class Cluster(NamedTuple):
    """The least part of a text that has a shape of its own, in units of which an em has `EM`."""

    # From left to right, since a PDF's reader turns right-to-left text round as it copies.
    text: str
    advance: int
    # The operators of a PDF path.
    outline: str


def font_folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        system, user = os.environ.get("WINDIR", "C:/Windows"), home / "AppData/Local"
        return [Path(system, "Fonts"), user / "Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path(top, "Library/Fonts") for top in ("/System", "/", home)]
    shares = (
        "/usr/share",
        "/usr/local/share",
        os.environ.get("XDG_DATA_HOME") or home / ".local/share",
    )
    return [*(Path(share, "fonts") for share in shares), home / ".fonts"]


@cache
def _installed() -> list[tuple[str, hb.Font]]:
    """Return the fonts with their families, the upright ones of normal weight first."""
    fonts = []
    for path in sorted(path for folder in font_folders() for path in folder.rglob("*.[oOtT][tT]?")):
        try:
            blob = hb.Blob.from_file_path(str(path))
        except (hb.HarfBuzzError, UnicodeError):
            continue
        for face in (hb.Face(blob, index) for index in range(hb.Face(blob).count)):
            family = face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or ""
            if not _LAST_RESORTS.search(family):
                font = hb.Font(face)
                font.scale = EM, EM
                font.set_variations({"wght": 400})
                fonts.append((family, font))

    def oddness(pair: tuple[str, hb.Font]) -> tuple[float, ...]:
        value, tag = pair[1].get_style_value, hb.StyleTag
        shape = value(tag.ITALIC), abs(value(tag.WEIGHT) - 400), abs(value(tag.WIDTH) - 100)
        return *shape, "Sans" not in pair[0]

    return sorted(fonts, key=oddness)


def han_language(text: str) -> str:
    return "ja" if _KANA.search(text) else "ko" if _HANGUL.search(text) else "zh"


def _families(character: str, language: str) -> tuple[str, ...]:
    """Return the best families for it. The first is free, and is the one that we ask for."""
    if _HAN.match(character):
        return _HAN_FAMILIES[language]
    if regex.match(r"\p{Extended_Pictographic}|\p{Regional_Indicator}", character):
        return "Noto Emoji", *_FAMILIES
    if regex.match(r"\p{scx=Arab}", character):  # With its digits and punctuation.
        return "Noto Sans Arabic", *_FAMILIES
    script = re.match(
        r"(.+?) (LETTER|CHARACTER|SYLLAB|PUNCTUATION|CAPITAL|SMALL)", _name(character)
    )
    if script is None or script[1] in ("LATIN", "GREEK", "CYRILLIC", "MODIFIER"):
        return _FAMILIES
    return f"Noto Sans {script[1].title()}", *_FAMILIES


def _name(character: str) -> str:
    return unicodedata.name(character, "")


@cache
def _fonts(families: tuple[str, ...]) -> list[hb.Font]:
    rank = {family: at for at, family in enumerate(families)}
    return [font for _, font in sorted(_installed(), key=lambda f: rank.get(f[0], len(rank)))]


@lru_cache(maxsize=4096)
def shaped(text: str, is_right_to_left: bool, language: str) -> tuple[Cluster, ...]:
    """Return the clusters from left to right. `language` is what `han_language` says."""
    return tuple(
        cluster
        for letters, is_reversed in _runs(text, is_right_to_left)
        for cluster in _in_any_font(letters, is_reversed, language)
    )


def _runs(text: str, is_right_to_left: bool) -> Iterator[tuple[list[str], bool]]:
    """Yield each stretch of one script and direction, from the left, with its letters as typed."""
    letters = regex.findall(r"\X", re.sub(r"\s+", " ", text))
    letters = [letter for letter in letters if letter == " " or not _UNSEEN.fullmatch(letter)]
    side = int(is_right_to_left)
    line = bidi.get_empty_storage() | {"base_level": side, "base_dir": "LR"[side]}
    # A letter goes with its marks and joiners, so its first character stands for it.
    firsts = (letter[0] if letter[0].isprintable() else "?" for letter in letters)
    bidi.get_embedding_levels("".join(firsts), line)
    for entry, letter in zip(line["chars"], letters, strict=True):
        entry["letter"] = letter
    for step in (
        bidi.explicit_embed_and_overrides,
        bidi.resolve_weak_types,
        bidi.resolve_neutral_types,
        bidi.resolve_implicit_levels,
        bidi.reorder_resolved_levels,
    ):
        step(line, False)

    def kind(entry: dict) -> tuple[bool, str]:
        first = entry["letter"][0]
        return entry["level"] % 2 == 1, _name(first).partition(" ")[0] * first.isalpha()

    for (is_reversed, _), entries in groupby(line["chars"], kind):
        run = [entry["letter"] for entry in entries]
        yield run[::-1] if is_reversed else run, is_reversed


def _in_any_font(letters: list[str], is_reversed: bool, language: str) -> list[Cluster]:
    text = "".join(letters)
    families = _families(text[0], language)
    for font in _fonts(families):
        if clusters := _in_font(text, font, is_reversed, language):
            return clusters
    if len(letters) > 1:
        in_order = reversed(letters) if is_reversed else letters
        parts = [part for one in in_order for part in _in_any_font([one], is_reversed, language)]
        if not _JOINED.match(text):  # Letters from different fonts would not join.
            return parts
    _installed.cache_clear()  # The user may install the font and try again.
    _fonts.cache_clear()
    codes = " ".join(f"U+{ord(character):04X}" for character in text[:8])
    is_known = text[0].isalpha() or text[0].isascii() or families != _FAMILIES
    raise HeadsupError(
        f"No font on this computer can draw {text[:40]!r} ({codes}). Install "
        f"{f'the font {families[0]}, or another' if is_known else 'a font'} that has it, "
        "or save as SVG, which leaves the fonts to the program that shows it."
    )


def _in_font(text: str, font: hb.Font, is_reversed: bool, language: str) -> list[Cluster] | None:
    """Return nothing if the font cannot draw all of the text rightly."""
    # HarfBuzz would build a missing sign such as ≠ from two, and seldom well.
    if not all(font.get_nominal_glyph(ord(sign)) for sign in regex.findall(r"\p{Sm}", text)):
        return None
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, text)))
    buffer.direction = "rtl" if is_reversed else "ltr"
    buffer.language = language if _HAN.match(text) else "und"
    buffer.guess_segment_properties()
    if _JOINED.match(text) and not _can_join(font, buffer.script):
        return None
    hb.shape(font, buffer)
    glyphs = list(zip(buffer.glyph_infos, buffer.glyph_positions, strict=True))
    if any(glyph.codepoint == 0 for glyph, _ in glyphs):
        return None
    starts = sorted({glyph.cluster for glyph, _ in glyphs})
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=True))
    clusters = []
    for start, members in groupby(glyphs, lambda pair: pair[0].cluster):
        pen, advance = _Pen(), 0
        for glyph, place in members:
            pen.origin = advance + place.x_offset, place.y_offset
            font.draw_glyph(glyph.codepoint, _DRAWING, pen)
            advance += place.x_advance
        part = text[start : ends[start]]
        clusters.append(Cluster(part[::-1] if is_reversed else part, advance, " ".join(pen.steps)))
    # A font of coloured emoji has the character, but no outline for it.
    return clusters if all(c.outline or _UNSEEN.fullmatch(c.text) for c in clusters) else None


def _can_join(font: hb.Font, script: str) -> bool:
    tags = font.face.get_table_script_tags("GSUB")
    return "morx" in font.face.table_tags or script in map(hb.ot_tag_to_script, tags)


class _Pen:
    def __init__(self) -> None:
        self.origin = 0, 0
        self.steps: list[str] = []

    def add(self, operator: str, *numbers: float) -> None:
        self.steps += [f"{n + self.origin[at % 2]:.0f}" for at, n in enumerate(numbers)]
        self.steps.append(operator)


# With no function for quadratic curves, HarfBuzz gives them as cubic ones, which PDF has.
_DRAWING = hb.DrawFuncs()
_DRAWING.set_move_to_func(lambda *step: step[-1].add("m", *step[:-1]))
_DRAWING.set_line_to_func(lambda *step: step[-1].add("l", *step[:-1]))
_DRAWING.set_cubic_to_func(lambda *step: step[-1].add("c", *step[:-1]))
_DRAWING.set_close_path_func(lambda pen: pen.add("h"))
