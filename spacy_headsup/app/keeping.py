"""An input is parsed once, and its trees are kept for every later question."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..corpus.left_out import LeftOut
from ..corpus.records import Reject
from ..errors import HeadsupError
from ..formats.analysed import Analysed
from ..formats.brackets import of_treebank
from ..formats.docbin import read_docbin
from ..parsing.methods import methods_named
from ..processing.batches import BATCH_CHARS
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.pipelines import Pipelines
from ..processing.reading import name_within, read_records
from .jobs import Job, noting_warnings
from .questions import Input
from .uploads import MAX_FILES, PASTED, Uploads

MAX_TOKENS = 2_000_000
# A transformer takes a second or two for this much, so its progress shows and it can be stopped.
_SLOW_BATCH_CHARS = 3000


class _Unprinted(LeftOut):
    def report(self) -> None:
        """The page shows the counts."""


class Kept:
    """A folder's trees. If the parsing is stopped, it can go on later from where it was."""

    def __init__(
        self, folder: Path, sizes: dict[str, int], given: Input, pipelines: Pipelines
    ) -> None:
        """`sizes` has the files' names in the folder, and their bytes."""
        self.folder, self.sizes = folder, sizes
        self.corpus = Corpus(str(folder), given.reading, reports=False)
        self.items: list[Analysed | Reject] = []
        self._left_out = self.corpus.left_out
        self._is_slow = methods_named(given.method)[0].reads is not None
        batch_chars = _SLOW_BATCH_CHARS if self._is_slow else BATCH_CHARS
        self._rest = CorpusTrees(self.corpus, given.parser).parsed(pipelines, batch_chars)
        self._chars, self._sentences, self._tokens = Counter[str](), 0, 0

    def parse(self, job: Job) -> None:
        if self._is_slow and not self.items:
            job.report("Loading the parser. The first time, it is downloaded")
        for item in self._rest:
            self.items.append(item)
            if isinstance(item, Analysed):
                self._count(item, job)

    def _count(self, analysed: Analysed, job: Job) -> None:
        self._sentences += len(analysed.sentences)
        self._tokens += sum(len(sentence.tree) for sentence in analysed.sentences)
        if self._tokens > MAX_TOKENS:
            raise HeadsupError(
                f"The page takes at most {MAX_TOKENS:,} words and punctuation marks. Give it "
                "fewer files. The commands have no such limit."
            )
        name = _name(analysed.record.file, self.folder)
        self._chars[name] += len(analysed.record.text)
        # A file's bytes say little of its text's length, so this is rough within a file.
        files = len(self._chars) - 1 + min(self._chars[name] / (self.sizes.get(name) or 1), 1)
        doing = f"Parsing: {self._sentences:,} sentence{'s' * (self._sentences != 1)} so far"
        job.report(doing, files / max(len(self.sizes), 1))

    def lend(self, trees: CorpusTrees, job: Job) -> None:
        """Have a command work on these trees, in place of parsing the files again."""
        self.corpus.left_out = _Unprinted(self._left_out)
        trees.corpus, trees.kept = self.corpus, self._watched(job, trees.uncleaned)

    def _watched(self, job: Job, uncleaned: bool) -> Iterator[Analysed | Reject]:
        for done, item in enumerate(self.items):
            job.report("Going through the trees", done / len(self.items))
            if uncleaned and isinstance(item, Analysed) and not item.is_parsed:
                item = of_treebank(item.record, uncleaned)
            yield item

    def left_out_notes(self) -> list[str]:
        """Say what the readers, and the command that last had the trees, have left out."""
        return [f"Left out: {kind} ({n:,})." for kind, n in (+self.corpus.left_out).items()]


@dataclass
class _Slot:
    # What the trees are made from.
    key: object
    kept: Kept | None = None
    warned: list[str] = field(default_factory=list)


class Keeper:
    def __init__(self, uploads: Uploads) -> None:
        self._uploads = uploads
        self._slots = {"text": _Slot(None), "files": _Slot(None)}
        self._pipelines = lru_cache(maxsize=2)(Pipelines)

    def kept(self, job: Job) -> Kept:
        given = job.question.input
        key = given, given.source == "files" and self._uploads.revision
        if (slot := self._slots[given.source]).key != key:
            slot = self._slots[given.source] = _Slot(key)
        folder, sizes = self._uploads.folder, self._uploads.sizes()
        if given.source == "text":
            folder, sizes = self._uploads.with_pasted(given.text), {PASTED: len(given.text)}
        job.report("Reading")
        try:
            with noting_warnings(slot.warned):
                slot.kept = slot.kept or Kept(folder, sizes, given, self._pipelines(given.parser))
                slot.kept.parse(job)
        except Exception as error:
            slot.key = None  # A stream that has failed would seem to have ended.
            if isinstance(error, HeadsupError) and not (slot.kept and slot.kept.items):
                # Where no file can be read, the error names only the first.
                items = islice(read_records(str(folder), given.reading, read_docbin), MAX_FILES)
                job.about = _about([item for item in items if isinstance(item, Reject)], folder)
            raise
        job.about = _about(slot.kept.items, folder)
        job.notes += slot.warned
        job.told = {f"Skipped {item}" for item in slot.kept.items if isinstance(item, Reject)}
        return slot.kept


def _name(file: str, folder: Path) -> str:
    return Path(name_within(file, str(folder))).as_posix()


def _about(items: list[Any], folder: Path) -> dict[str, Any]:
    sentences, problems = defaultdict[str, Counter[str]](Counter), defaultdict[str, list](list)
    for item in items:
        if isinstance(item, Reject):
            problems[item.file].append(f"line {item.line}: " * bool(item.line) + item.reason)
        else:
            sentences[item.record.file][item.record.language] += len(item.sentences)
    languages = sum(sentences.values(), Counter[str]())
    files = {
        _name(file, folder): {
            "sentences": sentences[file].total(),
            "languages": [code for code, _ in sentences[file].most_common()],
            "problem": next(iter(problems[file]), ""),
            "problems": len(problems[file]),
        }
        for file in {*sentences, *problems}
    }
    codes = [code for code, _ in languages.most_common()]
    return {"sentences": languages.total(), "languages": codes, "files": files}
