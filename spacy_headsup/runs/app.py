"""`headsup app`: the page's questions, answered by the other commands' work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..app.examples import SAMPLE
from ..app.jobs import Job, Jobs
from ..app.keeping import Keeper, Kept
from ..app.questions import Answer, Input, Question
from ..app.routes import app_routes
from ..app.uploads import MAX_FILE_BYTES, Uploads, private_folder
from ..formats.kinds import MatchFormat
from ..formats.matches import Searched
from ..processing.corpus_trees import CorpusTrees
from ..queries.patterns import Pattern
from ..server import serving_routes
from .clauses import ClauseTable
from .measure import Measuring
from .search import Search


class Answering:
    def __init__(self, uploads: Uploads) -> None:
        self._keeper, self._output = Keeper(uploads), uploads.root / "table.csv"

    def __call__(self, job: Job) -> Answer:
        question, given = job.question, job.question.input
        # A bad pattern is explained before the long work starts.
        pattern = Pattern(question.pattern) if question.view == "search" else None
        kept = self._keeper.kept(job)
        arguments = given.arguments(list(kept.sizes))
        if pattern:
            answer = self._searched(job, kept, pattern, arguments)
        elif question.view == "trees":
            kept.lend(trees := CorpusTrees(kept.corpus, given.parser), job)
            every = (Searched(within, each, []) for within in trees for each in within.sentences)
            answer = Answer(["view", *arguments, "--labels"], dict(enumerate(every, 1)))
        else:
            answer = self._table(job, kept, arguments)
        job.notes += kept.left_out_notes()
        return answer

    def _table(self, job: Job, kept: Kept, arguments: list[str]) -> Answer:
        question, given = job.question, job.question.input
        run: Measuring | ClauseTable
        if question.view == "measures":
            run = Measuring(kept.folder, question.by, given.parser, given.reading)
            command = ["measure", *arguments, "--by", question.by]
        else:
            run = ClauseTable(kept.folder, given.parser, given.reading)
            command = ["clauses", *arguments]
        kept.lend(run.trees, job)
        table = self._written(run.write)
        return Answer(command=command, table=table, table_name=f"{question.view}.csv")

    def _searched(self, job: Job, kept: Kept, pattern: Pattern, arguments: list[str]) -> Answer:
        question = job.question
        count_by = [question.count_by] * (question.show == "counts")

        def search() -> Search:
            with_head_words = "head" in count_by
            run = Search(pattern, kept.corpus, question.input.parser, None, with_head_words)
            kept.lend(run.trees, job)
            return run

        first = search()
        found = {n: each for n, each in enumerate(first.sentences(), 1) if each.matches}
        arguments = [*arguments, "--labels"]
        if question.show == "trees":
            command = ["view", *arguments, "--search", pattern.text]
            return Answer(command, found, first.trees.uncleaned)
        counting = ["--count-by", *count_by] if count_by else []
        return Answer(
            # The space keeps a pattern such as -NONE- from being taken for an option.
            command=[
                "search",
                " " * pattern.text.startswith("-") + pattern.text,
                *arguments,
                *counting,
            ],
            sentences=found,
            table=self._written(lambda path: search().write(path, MatchFormat.csv, count_by)),
            table_name="counts.csv" if count_by else "matches.csv",
        )

    def _written(self, write: Callable[[Path], None]) -> bytes:
        try:
            write(self._output)
            return self._output.read_bytes()
        finally:
            self._output.unlink(missing_ok=True)


@contextmanager
def serving(port: int = 0, opens_browser: bool = False) -> Iterator[tuple[str, Jobs]]:
    """Yield the page's address, and the jobs, which the caller is to `work` on."""
    with private_folder() as folder:
        uploads = Uploads(folder)
        jobs = Jobs(Answering(uploads))
        jobs.start(Question(input=Input(text=SAMPLE)))  # It loads the parser meanwhile.
        jobs.last_asked = None
        with serving_routes(
            app_routes(uploads, jobs),
            command="app",
            port=port,
            max_request_bytes=MAX_FILE_BYTES,
            opens_browser=opens_browser,
        ) as address:
            yield address, jobs


def serve(port: int, opens_browser: bool) -> None:
    """Serve until Ctrl+C. The work is done in this thread, so that the key stops it too."""
    with suppress(KeyboardInterrupt), serving(port, opens_browser) as (address, jobs):
        print("The page is at this address. Ctrl+C stops the program.", file=sys.stderr)
        print(address, flush=True)
        jobs.work()
