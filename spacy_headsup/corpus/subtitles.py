"""Subtitles in SRT and WebVTT: a record for what one speaker says without a pause."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import unescape

import pysubs2

from ..errors import InputError
from ..trees import is_word
from . import left_out as kinds
from .html import whole_text
from .hyphens import Joiner
from .layout import is_finished
from .left_out import LeftOut
from .records import Record

MAX_CUE_CHARS = 10_000
# A record ends at such a pause or length after a stop. Without a stop it takes four times as much.
_PAUSE_MS, _RECORD_CHARS = 2000, 1000
# Cues that roll follow each other within this time.
_FRAME_MS = 50
_DOTS = "...", "…"

# A cue's name or number, if it has one, and its times. Its settings follow those.
_CUE_START = re.compile(
    r"^((?<=\n\n)(?:(?!.*-->).+\n|\d+\n\n)|[ \t]*\d+[ \t]*\n|)"
    r"[ \t]*(\d[\d:.,]+ *-+> *\d+:[\d:.,]+).*",
    re.MULTILINE,
)
_NOTE = re.compile(r"\n\n(?:NOTE\b|STYLE\n|REGION\n)(?:.|\n(?!\n))*+")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)? ([^<>\n]*)>\s*")
_TIMES_AND_RUBY = re.compile(r"<\d[\d:.]*>|<rt>[^<]*")
_BRACKETS = re.compile(r"(?:\[[^][]*\] *|[(（][^()（）]*(?<![.!?。])[)）] *)+")
_USUAL_SOUND = re.compile(
    r"(?i).(?:(?:laugh|sigh|cough|gasp|chuckl|groan)\w*|music|applause|inaudible|[ _\xa0]+)\W+"
)
_TURN = re.compile(r"(?:[-‐–—](?!\d)|>>+)\s*")
_NO_NAME = "(?i:warning|caution|danger|attention|note|notice|important|tip|update|step|chapter)"
_NAME = re.compile(rf"(?!{_NO_NAME}\b)([^\W\d][\w .'’()-]{{0,40}}):(?: |$)")


def _cues(file: str, text: str, left_out: LeftOut) -> Iterator[tuple[int, pysubs2.SSAEvent]]:
    """Yield each cue with its line.

    pysubs2 gets one at a time. In a whole file it takes names, notes and bad times for speech.
    """
    head, *parts = _CUE_START.split(text)
    if not parts and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise InputError(file, "it has no subtitles with times. Give --input-format text.")
    next_line = 1 + head.count("\n")
    for name, times, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        line = next_line + name.count("\n")
        next_line = line + body.count("\n")
        body, notes = _NOTE.subn("", body)
        left_out[kinds.COMMENTS] += notes
        if len(body) > MAX_CUE_CHARS:
            raise InputError(file, f"the cue is over {MAX_CUE_CHARS:,} characters. Split it.", line)
        body = _VOICE.sub("\n\\1\0", _TIMES_AND_RUBY.sub("", body))
        kind = "srt" if times.count(":") == 4 else "vtt"
        # pysubs2 takes a number on the last line for the next cue's.
        events = pysubs2.SSAFile.from_string(f"{times}{body}\n\n0", kind)
        if len(events) != 1:
            raise InputError(file, "write a cue's times as 00:01:02,500 --> 00:01:04,000.", line)
        yield line, events[0]


def _new_lines(shown: list[str], lines: list[str]) -> list[str]:
    """Rolling captions show the last cue's end again, and may add words to its line."""
    for size in range(min(len(shown), len(lines), 4), 0, -1):
        old, new = " ".join(shown[-size:]), " ".join(lines[:size])
        if new == old or (new.startswith(f"{old} ") and not is_finished(old)):
            return [new[len(old) :].strip(), *lines[size:]]
    return lines


def _is_sound(brackets: re.Match[str]) -> bool:
    """Brackets inside a sentence are part of it, as in "She said [the mayor] had lied"."""
    before = brackets.string[: brackets.start()].rpartition("\n")[2].rpartition("\0")[2].strip()
    after = brackets.string[brackets.end() :][:1]
    starts_sentence = is_finished(before) or not any(map(is_word, before))
    goes_on = after.islower() or after in tuple(".,!?'’")
    return (starts_sentence and not goes_on) or bool(_USUAL_SOUND.fullmatch(brackets[0]))


def _without_sounds(text: str, left_out: LeftOut) -> str:
    left_out["descriptions of sounds"] += sum(map(_is_sound, _BRACKETS.finditer(text)))
    return re.sub("[♪♫]", "", _BRACKETS.sub(lambda b: " " if _is_sound(b) else b[0], text))


def _speakers(text: str) -> set[str]:
    """Return the names that begin lines. One label alone is likelier to be speech."""
    lines = (" ".join(line.split()).lstrip("-‐–—> ") for line in re.split("[\n\0]", text))
    labels = Counter(label[1] for label in map(_NAME.match, lines) if label)
    names = {label for label, count in labels.items() if label.istitle() and count > 2}
    in_capitals = list(filter(str.isupper, labels.elements()))
    return names.union(in_capitals) if len(in_capitals) > 1 else names


def _speech(file: str, text: str, left_out: LeftOut) -> Iterator[tuple[int, str, int, bool]]:
    """Yield each line of speech with its number, the pause before it, and if a turn starts."""
    cues = [
        (number, cue, _without_sounds(unescape(cue.plaintext), left_out))
        for number, cue in _cues(file, text, left_out)
    ]
    names, speaker, is_turn = _speakers("\n".join(words for *_, words in cues)), "", False
    shown, shown_until, spoken_until = list[str](), 0, 0
    for number, cue, words in cues:
        lines = [" ".join(line.split()) for line in words.split("\n") if line.strip()]
        # People do say "No." twice.
        is_said_again = lines == shown and len(words.split()) < 4 and cue.duration > _FRAME_MS
        may_roll = cue.start < shown_until + _FRAME_MS and not is_said_again
        new = _new_lines(shown, lines) if may_roll else lines
        left_out["repeated captions"] += new != lines
        shown, shown_until = lines, cue.end
        for line in new:
            name, _, line = line.rpartition("\0")
            if dash := _TURN.match(line):
                line = line[dash.end() :]
            if (label := _NAME.match(line)) and label[1] in names:
                name, line = label[1], line[label.end() :]
                left_out["names of speakers"] += 1
            is_turn |= bool(dash) or name not in ("", speaker)
            speaker = name or speaker
            if any(map(is_word, line)):
                yield number, line.strip(), cue.start - spoken_until, is_turn
                is_turn, spoken_until = False, cue.end


def read_subtitles(file: str, lines: Iterable[str], left_out: LeftOut) -> Iterator[Record]:
    text = whole_text(file, (line.rstrip() for line in lines))
    join, said, first = Joiner(text[:200_000]), "", 0
    for number, line, pause, is_turn in _speech(file, text, left_out):
        patience = 1 if is_finished(said) and not line[0].islower() else 4
        is_over = pause > patience * _PAUSE_MS or len(said) > patience * _RECORD_CHARS
        if said and (is_turn or is_over):
            yield Record(file, first, said)
            said = ""
        if not said:
            said, first = line, number
        elif said.endswith(_DOTS) and line.startswith(_DOTS):  # These only say that it goes on.
            said = f"{said.rstrip('.… ')} {line.lstrip('.… ')}"
        else:
            said = join(said, line) + line
    if said:
        yield Record(file, first, said)
