"""Pick our copy of Wikipedia out of the download, which has more paragraphs, and links.

`DIGESTS` has a short digest of each paragraph of our copy, in order, and none of its text.
"""

import hashlib
import html
import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from pathlib import Path

from projects.steps import run_script
from spacy_headsup.errors import HeadsupWarning
from spacy_headsup.io.reading import read_lines
from spacy_headsup.io.writing import write_file

DIGESTS = Path(__file__).with_name("sources") / "wikipedia.digests"
_BYTES = 6
_LINK, _SPACES = re.compile(r"</?a\b[^>]*>"), re.compile(r"[ \t]+")


def cleaned(line: str) -> str:
    text = unicodedata.normalize("NFC", html.unescape(_LINK.sub("", line)))
    return _SPACES.sub(" ", text).strip()


def digest(paragraph: str) -> bytes:
    return hashlib.blake2s("".join(paragraph.split()).encode(), digest_size=_BYTES).digest()


def by_digest(files: Iterable[Path]) -> dict[bytes, str]:
    found: dict[bytes, str] = {}
    for paragraph in (cleaned(line) for file in files for line in read_lines(file)):
        found.setdefault(digest(paragraph), paragraph)
    return found


def chosen_text(paragraphs: dict[bytes, str], first: int, after: int) -> str:
    """Return the paragraphs that have these places in our copy, one on a line."""
    listed = DIGESTS.read_bytes()
    wanted = [listed[at * _BYTES : (at + 1) * _BYTES] for at in range(first, after)]
    if lacking := sum(key not in paragraphs for key in wanted):
        message = f"The download lacks {lacking:,} of {len(wanted):,} paragraphs of our Wikipedia."
        warnings.warn(f"{message} Your figures may differ a little.", HeadsupWarning, stacklevel=2)
    return "".join(f"{paragraphs[key]}\n" for key in wanted if key in paragraphs)


def digests_of(data: Path) -> bytes:
    sources = json.loads(DIGESTS.with_name("small.json").read_text("utf-8"))
    files = (
        data / folder / name
        for folder, source in sources.items()
        for name, rule in source["outputs"].items()
        if "paragraphs" in rule
    )
    return b"".join(digest(line) for file in files for line in read_lines(file))


def main(data: Path) -> None:
    write_file(DIGESTS, digests_of(data))


if __name__ == "__main__":
    run_script(main)
