"""How soon the app answers, beside `headsup measure` on the same essays."""

import json
import statistics
import subprocess
import sys
import tempfile
import threading
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from ..app.questions import Input
from ..errors import HeadsupError
from ..formats.kinds import Unit
from ..runs.app import serving
from ..runs.measure import Measuring
from .timing import best_seconds, rounded, timed_sentences

ESSAYS, _ESSAY_SENTENCES, _PARAGRAPH_SENTENCES, _PASTES = 200, 20, 5, 9


class Client:
    """It asks what the page asks."""

    def __init__(self, address: str) -> None:
        self.address = address

    def call(self, method: str, path: str, query: str = "", body: bytes | None = None) -> bytes:
        connection = HTTPConnection((parts := urlsplit(self.address)).netloc)
        connection.request(method, f"/{path}?{parts.query}&{query}", body)
        response = connection.getresponse()
        data = response.read()
        connection.close()
        if response.status != 200:
            raise HeadsupError(f"The app answered {response.status}: {data[:300]!r}")
        return data

    def add(self, name: str, data: bytes) -> None:
        self.call("PUT", "files", f"name={quote(name)}", data)

    def ask(self, **question: Any) -> dict[str, Any]:
        job = json.loads(self.call("POST", "jobs", body=json.dumps(question).encode()))
        while job["state"] == "working":
            job = json.loads(self.call("GET", f"jobs/{job['id']}"))
        return job

    def fetch(self, job: dict[str, Any], part: str, query: str = "") -> bytes:
        return self.call("GET", f"jobs/{job['id']}/{part}", query)


@contextmanager
def running_app() -> Iterator[Client]:
    with serving() as (address, jobs):
        (worker := threading.Thread(target=jobs.work, daemon=True)).start()
        try:
            yield Client(address)
        finally:
            jobs.close()
            worker.join()


def measure(source: str | None, sentences: int, repeats: int) -> dict[str, Any]:
    """The command is timed as a user runs it, and also without the start of its process."""
    given = Input()
    texts = [s.text for s in timed_sentences(source, ESSAYS * _ESSAY_SENTENCES, given.parser)]
    with tempfile.TemporaryDirectory() as name, running_app() as app:
        (folder := Path(name, "essays")).mkdir()
        for at in range(ESSAYS):
            essay = texts[at * _ESSAY_SENTENCES :][:_ESSAY_SENTENCES]
            (folder / f"{at:03}.txt").write_text(" ".join(essay), "utf-8")
        output, starts, tables = Path(name, "measures.csv"), count(0, _PARAGRAPH_SENTENCES), []

        def paste() -> None:
            paragraph = " ".join(texts[next(starts) :][:_PARAGRAPH_SENTENCES])
            app.fetch(app.ask(input={"text": paragraph}), "html")

        def in_the_app() -> None:
            app.call("DELETE", "files")
            for file in folder.iterdir():
                app.add(file.name, file.read_bytes())
            app.fetch(job := app.ask(input={"source": "files"}, view="measures"), "html")
            tables.append(app.fetch(job, "table"))

        def in_this_process() -> None:
            Measuring(folder, Unit.file, given.parser, given.reading).write(output)

        first, *later = timeit.repeat(paste, number=1, repeat=1 + _PASTES)
        command = [sys.executable, "-m", "spacy_headsup", "measure", str(folder)]
        command += ["--method", given.method, "--output", str(output)]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        seconds = best_seconds(
            {"app": in_the_app, "started": in_this_process, "command": run}, repeats
        )
        is_same = tables[-1] == output.read_bytes()
    return {
        "first_paragraph_ms_while_the_parser_loads": rounded(1000 * first),
        "paragraph_ms": rounded(1000 * statistics.median(later)),
        "slowest_paragraph_ms": rounded(1000 * max(later)),
        "essays": ESSAYS,
        "app_seconds": rounded(seconds["app"]),
        "command_seconds": rounded(seconds["command"]),
        "app_to_command_ratio": rounded(seconds["app"] / seconds["command"]),
        "app_to_started_command_ratio": rounded(seconds["app"] / seconds["started"]),
        "tables_are_equal": is_same,
    }
