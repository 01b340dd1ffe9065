"""What the training of a grammar and of a language model share: their corpus and their folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from ..corpus.records import Record
from ..errors import InputError
from ..io.access import Access
from ..io.outputs import check_all_replaceable, remove_output
from ..io.writing import check_outside
from ..progress import progress_bar
from ..training.checkpoints import CHECKPOINT_NAME
from ..training.generative.model import RECORD_FILE, Model, Trained
from ..trees import Sentence, Tree
from .inputs import Corpus
from .loading import load_pipeline
from .options import ParserOptions
from .preparing import prepare
from .reading import Reading


@dataclass(frozen=True)
class Training:
    """One run. A run that was stopped in `output` is resumed, unless it is to `restart`."""

    source: str
    output: Path
    dev: str | None
    restart: bool
    checkpoint_seconds: float
    reading: Reading
    parser: ParserOptions

    def finish(self, train: Callable[..., Trained]) -> Trained:
        if self.restart:
            remove_output(self.output / CHECKPOINT_NAME)
        seconds = self.checkpoint_seconds
        trained = train(checkpoint_dir=self.output, checkpoint_seconds=seconds, verbose=True)
        trained.save(self.output, like=Access.if_private(self.source))
        return trained

    def start(self, kind: type[Model]) -> tuple[Corpus, list[Sentence] | None]:
        # Improbable rules fill the chart with denormal numbers, on which some CPUs are very slow.
        torch.set_flush_denormal(True)
        check_outside(self.source, self.output)
        names = kind.STORED.FILE, RECORD_FILE, *([CHECKPOINT_NAME] if self.restart else [])
        check_all_replaceable(self.output / name for name in names)
        kind.check_folder(self.output)
        corpus = Corpus(self.source, self.reading)
        language = corpus.with_language(self.parser)
        return corpus, Corpus(self.dev, self.reading).sentences(language) if self.dev else None

    def trees(self, corpus: Corpus) -> Iterator[Tree]:
        """Yield a treebank's own trees or, for text or where a parser is named, the parser's."""
        if self.parser.pipeline or self.parser.names_a_parser or not corpus.is_treebank:
            prepare(pipeline := corpus.pipeline(self.parser), corpus)
            parsed = (
                p.tree for _, trees in pipeline.parsed(corpus.docs(pipeline.nlp)) for p in trees
            )
            yield from progress_bar(parsed, description="Parsing")
            return
        for item in corpus:
            if not isinstance(item, Record):
                raise InputError(item.file, item.reason, item.line)
            if item.written is None:
                raise InputError(
                    item.file, "this is text among trees. Give only one kind.", item.line
                )
            yield item.written.tree


def parse_sentences(sentences: Sequence[Sentence], options: ParserOptions) -> list[Tree]:
    """Return the parser's tree for each. Cues that the language lacks are counted on them."""
    pipeline = load_pipeline(options, tokenised=True)
    pipeline.parser.count_cues(pipeline.docs(sentences))
    return pipeline.trees(sentences)
