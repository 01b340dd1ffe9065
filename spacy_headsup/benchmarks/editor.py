"""How soon the editor's server answers a correction, beside parsing the sentence afresh."""

import json
import statistics
import tempfile
import threading
import timeit
from functools import partial
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..annotation.routes import serving
from ..annotation.session import Session
from ..processing.reading import InputFormat, Reading
from ..runs import ParserOptions
from ..runs.annotate import annotating
from .timing import rounded, timed_sentences

WORDS, _CORRECTIONS, _TAUGHT = 40, 30, 20


def measure(source: str | None, options: ParserOptions) -> dict[str, Any]:
    """The sentence is the text's first 40 words, run together."""
    sentences = timed_sentences(source, WORDS, options)
    words = [word for sentence in sentences for word in sentence.words][:WORDS]
    lines = [" ".join(sentence.tokens) for sentence in sentences[:_TAUGHT]]
    with tempfile.TemporaryDirectory() as name:
        (text := Path(name, "text.txt")).write_text("\n".join([*lines, " ".join(words)]), "utf-8")
        reading = Reading(input_format=InputFormat.tokens)
        work = str(text), Path(name, "trees.mrg"), None, reading
        with (
            annotating(*work, options, "text") as (session, _),
            serving(session) as address,
        ):
            while session.left > 1:
                session.accept()
            assert session.shown
            parse = partial(session.guesser.parser.parse, [session.shown.draft.sentence])
            afresh = 1000 * statistics.median(timeit.repeat(parse, number=1, repeat=5))
            starts = cycle(range(0, WORDS - 5, 3))

            def correction() -> float:
                return 1000 * timeit.timeit(
                    partial(_correct, session, address, next(starts)), number=1
                )

            idle = [correction() for _ in range(_CORRECTIONS)]
            session.ask_to_learn()
            (learning := threading.Thread(target=session.work)).start()
            busy = [correction()]
            while learning.is_alive():
                busy.append(correction())
                learning.join(0.2)
    return {
        "correction_ms": rounded(statistics.median(idle)),
        "slowest_correction_ms": rounded(max(idle)),
        "correction_ms_while_learning": rounded(statistics.median(busy)),
        "slowest_correction_ms_while_learning": rounded(max(busy)),
        "parsing_afresh_ms": rounded(afresh),
        "correction_to_parsing_ratio": rounded(statistics.median(idle) / afresh),
    }


def _correct(session: Session, address: str, start: int) -> None:
    action = {"name": "make", "revision": session.revision, "start": start, "end": start + 5}
    connection = HTTPConnection((parts := urlsplit(address)).netloc)
    connection.request("POST", f"/state?{parts.query}", json.dumps(action))
    answer = json.load(connection.getresponse())
    connection.close()
    assert answer["sentence"]["svg"] and not answer["problem"]
