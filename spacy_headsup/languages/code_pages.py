"""Telling that a text which is not Unicode makes no sense as Windows-1252 either."""

import re

from .telling import Evidence

WESTERN = "cp1252"
# Windows's other code pages for Latin letters, and their languages.
_LANGUAGES = {
    "cp1250": ("pl", "cs", "sl", "hr", "hu", "ro"),
    "cp1254": ("tr",),
    "cp1257": ("lt", "lv"),
}
_SAMPLED_LINES, _SURE, _GARBLED_SHARE = 20, 0.9, 0.1
# What Windows-1252 makes of Mac Roman's accents and quotes, as in cafŽ, itÕs, KŸste and regi—n.
_MAC_ROMAN = re.compile(r"[a-z][ŽŠŒÕˆ]|[a-z]{2}[ÐÑÓ]|[A-Za-z][ŸÕ‡‰‹›][a-z]|\bÒ[A-Z]| [ˆŽ] |i—n\b")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def likelier_encoding(head: bytes) -> str | None:
    """Return an encoding that a file's first bytes plainly fit better, if there is one."""
    sample = b"\n".join([line for line in head.splitlines() if not line.isascii()][:_SAMPLED_LINES])
    western = sample.decode(WESTERN, "replace")
    for encoding, languages in _LANGUAGES.items():
        if (text := sample.decode(encoding, "replace")) != western:
            evidence = Evidence(text)
            if not evidence.looks_english and sum(map(evidence.chance_of, languages)) > _SURE:
                return encoding
    garbled = len(_MAC_ROMAN.findall(western))
    return "mac_roman" if garbled > _GARBLED_SHARE * len(_NOT_ASCII.findall(western)) else None
