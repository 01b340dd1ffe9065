"""Raw text as clean lines, sampled from many sources. Each source is a `part` of its set."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex
from nltk.tokenize.punkt import PunktSentenceTokenizer

from projects.data.prepare.overlap import Reported, evenly_spaced, letters_of
from projects.data.prepare.passages import passages
from projects.data.repositories import checked_out

# Markup, a wrong byte, an address, a handle or a telephone number.
_UNWANTED = regex.compile(r"[<>{}\[\]|_=\\\ufffd]|https?:|www\.|@\w|\d{3}[-. ]\d{3}[-. ]\d{4}")
# In Chinese and Japanese, each character counts as a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+")
# Punkt knows only the Latin marks.
_OTHER_END = regex.compile(r"(?<=[。！？।؟][”」』）]*)(?![”」』）。！？])")


def sampled_lines(source: dict, host: str, data: Path) -> dict[str, str]:
    """A part's `lines` say how many go to each output, whose name or code fills a {} in `files`.

    Of its files, one in `every` is read. With `split`, its passages are cut into sentences.
    """
    reported = Reported.of(data, source["without"])
    lines: dict[str, list[str]] = defaultdict(list)
    for part in source["parts"]:
        print(f"  {part['credit']}")
        patterns = {name: _patterns(part, name) for name in part["lines"]}
        paths = [pattern for listed in patterns.values() for pattern in listed]
        with checked_out(host, part, paths) as clone:
            for name, count in part["lines"].items():
                files = clone.files(*patterns[name])[:: part.get("every", 1)]
                found = _clean_lines(files, part, *part.get("words", source["words"]))
                usable = _new(lines[name], (line for line in found if not reported.overlaps(line)))
                if not usable:
                    raise clone.lacking(f"usable text in {', '.join(patterns[name])}")
                lines[name] += evenly_spaced(usable, count)
    return {source["name"].format(name): "\n".join(kept) + "\n" for name, kept in lines.items()}


def _patterns(part: dict, name: str) -> list[str]:
    return [pattern.format(part.get("codes", {}).get(name, name)) for pattern in part["files"]]


def _clean_lines(files: Iterable[Path], part: dict, fewest: int, most: int) -> Iterator[str]:
    read = (passage for file in files for passage in passages(file, part))
    lines = list(dict.fromkeys(unicodedata.normalize("NFC", " ".join(p.split())) for p in read))
    for line in _sentences(lines) if part.get("split") else lines:
        if fewest <= len(_WORD.findall(line)) <= most and not _UNWANTED.search(line):
            yield line


def _sentences(paragraphs: list[str]) -> Iterator[str]:
    """Our splitter learns from this text, so it must not cut it. Punkt needs only the text."""
    punkt = PunktSentenceTokenizer("\n\n".join(evenly_spaced(paragraphs, 20_000)) + "\n")
    pieces = (piece.strip() for paragraph in paragraphs for piece in _OTHER_END.split(paragraph))
    return (sentence for piece in pieces for sentence in punkt.tokenize(piece))


def _new(earlier: Iterable[str], lines: Iterable[str]) -> list[str]:
    taken, firsts = {"", *map(letters_of, earlier)}, {}
    for line in lines:
        firsts.setdefault(letters_of(line), line)
    return [line for letters, line in firsts.items() if letters not in taken]
