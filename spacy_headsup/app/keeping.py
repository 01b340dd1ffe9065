"""An input is parsed once, and its trees are kept for every later question."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..corpus.left_out import LeftOut
from ..corpus.records import Reject
from ..errors import HeadsupError, HeadsupWarning
from ..formats.analysed import Analysed
from ..formats.brackets import of_treebank
from ..formats.docbin import read_docbin
from ..parsing.methods import methods_named
from ..processing.batches import BATCH_CHARS
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.pipelines import Pipelines
from ..processing.reading import name_within, read_records
from .jobs import Job
from .questions import Input
from .uploads import MAX_FILES, PASTED, Uploads

MAX_TOKENS = 2_000_000
# A transformer takes a second or two for this much, so its progress shows and it can be stopped.
_SLOW_BATCH_CHARS = 3000


class _Unprinted(LeftOut):
    def report(self) -> None:
        """The page shows the counts."""


@dataclass
class Kept:
    folder: Path
    # The files' names in the folder, and their bytes.
    sizes: dict[str, int]
    corpus: Corpus
    items: list[Analysed | Reject] = field(default_factory=list)
    left_out: LeftOut = field(default_factory=LeftOut)
    warned: list[str] = field(default_factory=list)

    def lend(self, trees: CorpusTrees, job: Job) -> None:
        """Have a command work on these trees, in place of parsing the files again."""
        self.corpus.left_out = _Unprinted(self.left_out)
        trees.corpus, trees.kept = self.corpus, self._watched(job, trees.uncleaned)

    def left_out_notes(self) -> list[str]:
        """Say what the readers, and the command that last had the trees, have left out."""
        return [f"Left out: {kind} ({n:,})." for kind, n in (+self.corpus.left_out).items()]

    def _watched(self, job: Job, uncleaned: bool) -> Iterator[Analysed | Reject]:
        for done, item in enumerate(self.items):
            job.report("Going through the trees", done / len(self.items))
            has_traces = uncleaned and isinstance(item, Analysed) and not item.is_parsed
            yield of_treebank(item.record, True) if has_traces else item  # type: ignore[union-attr]


class Keeper:
    def __init__(self, uploads: Uploads) -> None:
        self._uploads = uploads
        # For the pasted text and for the files: what the trees were made from, and the trees.
        self._kept: dict[str, tuple[object, Kept]] = {}
        self._pipelines = lru_cache(maxsize=2)(Pipelines)

    def kept(self, job: Job) -> Kept:
        given = job.question.input
        key = given, given.source == "files" and self._uploads.revision
        if self._kept.get(given.source, [None])[0] != key:
            self._kept.pop(given.source, None)
            self._kept[given.source] = key, self._parsed(given, job)
        kept = self._kept[given.source][1]
        job.about = _about(kept.items, kept.folder)
        job.notes += kept.warned
        warnings.filterwarnings("ignore", "Skipped ")  # Each stands by its file's name.
        return kept

    def _parsed(self, given: Input, job: Job) -> Kept:
        folder, sizes = self._uploads.folder, self._uploads.sizes()
        if given.source == "text":
            folder, sizes = self._uploads.with_pasted(given.text), {PASTED: len(given.text)}
        job.report("Reading")
        with warnings.catch_warnings(record=True) as caught:
            try:
                kept = Kept(folder, sizes, Corpus(str(folder), given.reading, reports=False))
                self._fill(kept, given.parser, job)
            except HeadsupError:
                # Where no file can be read, the error names only the first.
                items = islice(read_records(str(folder), given.reading, read_docbin), MAX_FILES)
                job.about = _about([item for item in items if isinstance(item, Reject)], folder)
                raise
        kept.warned = [str(w.message) for w in caught if w.category is HeadsupWarning]
        kept.left_out = kept.corpus.left_out
        return kept

    def _fill(self, kept: Kept, options: ParserOptions, job: Job) -> None:
        is_slow = methods_named(options.method or "auto")[0].reads is not None
        if is_slow:
            job.report("Loading the parser. The first time, it is downloaded")
        stream = CorpusTrees(kept.corpus, options).parsed(
            self._pipelines(options), _SLOW_BATCH_CHARS if is_slow else BATCH_CHARS
        )
        read, sentences, tokens = Counter[str](), 0, 0
        for item in stream:
            kept.items.append(item)
            if isinstance(item, Reject):
                continue
            sentences += len(item.sentences)
            tokens += sum(len(sentence.tree) for sentence in item.sentences)
            if tokens > MAX_TOKENS:
                raise HeadsupError(
                    f"The page takes at most {MAX_TOKENS:,} words and punctuation marks. Give it "
                    "fewer files. The commands have no such limit."
                )
            read[item.record.file] += len(item.record.text)
            # A file's bytes say little of its text's length, so this is rough within a file.
            size = kept.sizes.get(name_within(item.record.file, str(kept.folder)), 0)
            files = len(read) - 1 + min(read[item.record.file] / max(size, 1), 1)
            plural = "s" * (sentences != 1)
            job.report(
                f"Parsing: {sentences:,} sentence{plural} so far", files / max(len(kept.sizes), 1)
            )


def _about(items: list[Any], folder: Path) -> dict[str, Any]:
    sentences, problems = defaultdict[str, Counter[str]](Counter), defaultdict[str, list](list)
    for item in items:
        if isinstance(item, Reject):
            problems[item.file].append(f"line {item.line}: " * bool(item.line) + item.reason)
        else:
            sentences[item.record.file][item.record.language] += len(item.sentences)
    languages = sum(sentences.values(), Counter[str]())
    files = {
        name_within(file, str(folder)).replace("\\", "/"): {
            "sentences": sentences[file].total(),
            "languages": [code for code, _ in sentences[file].most_common()],
            "problem": next(iter(problems[file]), ""),
            "problems": len(problems[file]),
        }
        for file in {*sentences, *problems}
    }
    codes = [code for code, _ in languages.most_common()]
    return {"sentences": languages.total(), "languages": codes, "files": files}
