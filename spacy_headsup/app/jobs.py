"""Work that the page can watch and stop. One thread does it all, since a pipeline is not shared."""

import queue
import secrets
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ..errors import HeadsupError, HeadsupWarning, PatternError
from .questions import Answer, Question

# A few tabs may each be turning the pages of an answer.
_KEPT_JOBS = 4


class _Stopped(BaseException):
    """Like an interrupt it is no failure, so it passes the handlers of those."""


@contextmanager
def noting_warnings(notes: list[str]) -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always", category=HeadsupWarning) as caught:
        try:
            yield
        finally:
            notes += [str(each.message) for each in caught if each.category is HeadsupWarning]


@dataclass
class Job:
    question: Question
    id: str = field(default_factory=secrets.token_hex)
    doing: str = "Getting ready"
    # How much is done, from 0 to 1, where that is known.
    share: float | None = None
    # What is known of the input: its size, its languages, and each file's fate.
    about: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The warnings that need no note, because they stand by their files' names.
    told: set[str] = field(default_factory=set)
    answer: Answer | None = None
    problem: str = ""
    is_of_pattern: bool = False
    is_stopped: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, doing: str, share: float | None = None) -> None:
        """Say how far the work is. This is also where it stops."""
        if self.is_stopped:
            raise _Stopped
        self.doing, self.share = doing, share

    def stop(self) -> None:
        if not self.ended.is_set():
            self.is_stopped = True
            self.ended.set()


class Jobs:
    def __init__(self, answer: Callable[[Job], Answer]) -> None:
        self._answer = answer
        self.known: dict[str, Job] = {}
        self.last_asked: Question | None = None
        self._waiting = queue.SimpleQueue[Job | None]()
        self._lock = threading.Lock()

    def start(self, question: Question) -> Job:
        """A new question stops the earlier ones."""
        with self._lock:
            self.stop()
            job, self.last_asked = Job(question), question
            self.known = dict([*self.known.items(), (job.id, job)][-_KEPT_JOBS:])
            self._waiting.put(job)
        return job

    def stop(self) -> None:
        for job in self.known.values():
            job.stop()

    def close(self) -> None:
        self.stop()
        self._waiting.put(None)

    def work(self) -> None:
        """Answer questions until it is closed."""
        while True:
            with suppress(queue.Empty):  # On Windows, Ctrl+C cannot end a wait with no limit.
                if (job := self._waiting.get(timeout=1)) is None:
                    return
                self._do(job)

    def _do(self, job: Job) -> None:
        with noting_warnings(job.notes):
            try:
                job.report(job.doing)
                job.answer = self._answer(job)
            except _Stopped:
                pass
            except (HeadsupError, OSError) as error:
                job.problem, job.is_of_pattern = str(error), isinstance(error, PatternError)
            except Exception as error:  # The page must hear of it, and the next job must run.
                traceback.print_exc()
                job.problem = f"This is a fault of ours ({error!r}). The terminal has the details."
        job.notes = [note for note in dict.fromkeys(job.notes) if note not in job.told]
        job.ended.set()
