"""`headsup annotate`: a corpus, a pipeline that learns, and the editor between them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language

from ..annotation.accepted import AcceptedTrees
from ..annotation.draft import MAX_TOKENS
from ..annotation.guessing import Guesser
from ..annotation.routes import serving
from ..annotation.session import Order, Session
from ..errors import InputError
from ..formats.kinds import BRACKETS
from ..io.access import Access
from ..io.reading import display_name
from ..io.temporary import remove_leftovers
from ..io.writing import check_apart, check_outside
from ..models.learned import Learned
from ..parsing.methods import methods_named
from ..parsing.parser import Parser
from ..pipeline.sentences import placed_sentences
from ..processing.inputs import Corpus
from ..processing.loading import Pipeline
from ..processing.options import ParserOptions
from ..processing.preparing import prepare
from ..processing.reading import Reading
from ..processing.saving import pipeline_folder, save_pipeline
from ..trees import Tree, to_brackets

if TYPE_CHECKING:
    from ..pipeline.parser.component import HeadsupParser


@dataclass
class PipelineLearner:
    """Each lesson starts afresh from all trees, which gives a better parser than adding to one."""

    nlp: Language
    parser: "HeadsupParser"
    start: Learned
    folder: Path
    treebank: Path
    # The vocabulary's strings from before the text was read.
    strings: Sequence[str] = ()

    def learn(self, trees: list[Tree]) -> Parser:
        self.parser.forget(self.start)
        self.parser.learn(map(to_brackets, trees), partial=False, progress=False)
        self.parser.predict([])  # It builds the networks now, and not in a request.
        return self.parser.core()

    def save(self) -> str:
        pipeline = Pipeline(self.nlp, self.parser)
        save_pipeline(pipeline, self.folder, self.strings, Access.of(self.treebank))
        return str(self.folder)


def _parser_folder(treebank: Path) -> Path:
    """No two treebanks get the same."""
    name = f"{treebank.stem}_parser" if treebank.suffix == ".mrg" else f"{treebank.name}.parser"
    return treebank.parent / name


def _folders_with_lessons(accepted: AcceptedTrees, saved: Path, is_named: bool) -> Iterator[Path]:
    if accepted.journal.lessons:
        yield saved
    if accepted.journal.has_lesson_of_version_1 and not is_named:
        # That release cut the treebank's name at its first dot.
        yield accepted.path.with_name(f"{accepted.path.name.partition('.')[0]}_parser")


@contextmanager
def annotating(
    source: str,
    output: Path,
    saved: Path | None,
    reading: Reading,
    options: ParserOptions,
    order: Order,
) -> Iterator[tuple[Session, Language]]:
    """Yield a session that shows its first sentence."""
    is_named, saved = saved is not None, saved or _parser_folder(output)
    check_outside(source, output, saved)
    check_apart(output, source, saved)
    BRACKETS.check_suffix(output)
    with AcceptedTrees.opened(output) as accepted, pipeline_folder(saved, source):
        corpus = Corpus(source, reading)
        if options.labels is None and not (options.pipeline or options.encoder):
            options = replace(options, labels=methods_named(options.method or "auto")[0].can_label)
        nlp, parser = pipeline = corpus.pipeline(options)
        strings = list(nlp.vocab.strings)
        prepare(pipeline, corpus)
        every = [placed.sentence for doc in corpus.docs(nlp) for placed in placed_sentences(doc)]
        if (long := sum(len(sentence) > MAX_TOKENS for sentence in every)) == len(every):
            raise InputError(
                display_name(source), f"it has no sentence of up to {MAX_TOKENS} tokens."
            )
        if long:
            print(f"Sentences of over {MAX_TOKENS} tokens left out: {long:,}.", file=sys.stderr)
        learner = PipelineLearner(
            nlp=nlp,
            parser=parser,
            start=parser.learned,
            folder=saved,
            treebank=output,
            strings=strings,
        )
        for folder in _folders_with_lessons(accepted, saved, is_named):
            remove_leftovers(folder)
            if (folder / parser.name).is_dir():
                print(f"Going on with the parser in {folder}.", file=sys.stderr)
                parser.from_disk(folder / parser.name, exclude=["encoder"])
                break
        guesser = Guesser.of(parser.core(), functions=parser.settings.function_tags)
        if options.function_tags is None:
            guesser = guesser.suited_to(accepted.read().values())
        session = Session(every, accepted, guesser, learner, order)
        while session.work():
            pass
        session.go_on()
        try:
            yield session, nlp
        finally:
            with session.lock:
                session.note_unfinished()


def serve(work: AbstractContextManager[tuple[Session, Language]], port: int) -> None:
    """Serve until Ctrl+C. Learning runs in this thread, so that the key stops it cleanly too."""
    print("Reading the text, and loading the parser.", file=sys.stderr)
    with work as (session, nlp):
        with serving(session, port, nlp.lang or "") as address, suppress(KeyboardInterrupt):
            print("Open this address in your browser. Ctrl+C stops the program.", file=sys.stderr)
            print(address, flush=True)
            while True:
                session.has_work.clear()
                if not session.work():
                    session.has_work.wait(1)
        print(f"Trees in {session.accepted.path}: {len(session.trees):,}.", file=sys.stderr)
        if count := len(session.unsaved):
            note = f"Trees that you changed and did not accept: {count:,}."
            print(f"{note} They come first next time.", file=sys.stderr)
