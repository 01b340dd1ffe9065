"""Training a grammar or a language model on a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch

from .. import grammars, language_models
from ..corpus.records import Record
from ..errors import ConfigError, InputError
from ..io.outputs import check_all_replaceable, remove_output
from ..io.writing import check_outside, real_path
from ..language_models.fitting import check_init
from ..progress import progress_bar
from ..training.checkpoints import CHECKPOINT_NAME
from ..training.generative.model import RECORD_FILE, Model, Trained
from ..trees import Sentence, Tree
from .captions import Captions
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

    def grammar(self, recipe: grammars.Recipe, *, from_trees: bool) -> Trained:
        is_parsed, given = from_trees or recipe.start == "parser", self.parser
        if replace(given, direction=None).names_a_parser and not is_parsed:
            raise ConfigError(
                "--encoder and --method choose a parser for --from trees or --start parser. "
                "Add one of those."
            )
        kind = recipe.architecture.kind
        guides_heads = kind == "lexicalised" and recipe.start == "cues"
        if from_trees and recipe.start != "random" and not guides_heads:
            raise ConfigError("--from trees leaves no shapes to guide. Leave out --start.")
        corpus, dev = self._start(grammars.Grammar)
        given = corpus.with_language(given)
        examples: list[Sentence] | list[Tree]
        images = guide = None
        if kind == "grounded":
            captions = Captions.read(corpus, given)
            images = captions.vectors(recipe.architecture.image_encoder)
            sentences = captions.sentences
            examples = parse_sentences(sentences, given) if from_trees else sentences
        elif from_trees:
            examples = list(self._trees(corpus))
        else:
            examples = sentences = corpus.sentences(given)
        if recipe.start == "parser":
            guide = parse_sentences(sentences, given)
        induce = partial(grammars.induce, guide=guide, direction=given.direction, images=images)
        return self._finish(partial(induce, examples, recipe, dev=dev))

    def language_model(
        self, recipe: language_models.Recipe, init: Path | None, grammar: Path | None
    ) -> Trained:
        kind, start = recipe.architecture.kind, None
        if kind != "rnng" and (self.parser.names_a_parser or grammar):
            raise ConfigError(
                f"--kind {kind} reads no trees, so it needs no parser or grammar. "
                "Train an rnng on them, and fine-tune that with --init."
            )
        if self.parser.names_a_parser and grammar:
            raise ConfigError("Take the trees from --grammar or from a parser, not from both.")
        if init is not None:
            if real_path(init) == real_path(self.output):
                raise ConfigError("Fine-tuning keeps the model of --init. Give another --output.")
            check_init(start := language_models.LanguageModel.load(init), kind)
        corpus, dev = self._start(language_models.LanguageModel)
        examples: Iterable[Sentence | Tree]
        if grammar is not None:
            pcfg = grammars.Grammar.load(grammar)
            examples = grammars.parse(pcfg, corpus.sentences(self.parser), verbose=True)
        else:
            examples = self._trees(corpus) if kind == "rnng" else corpus.each_sentence(self.parser)
        return self._finish(partial(language_models.fit, examples, recipe, init=start, dev=dev))

    def _finish(self, train: Callable[..., Trained]) -> Trained:
        if self.restart:
            remove_output(self.output / CHECKPOINT_NAME)
        seconds = self.checkpoint_seconds
        trained = train(checkpoint_dir=self.output, checkpoint_seconds=seconds, verbose=True)
        trained.save(self.output)
        return trained

    def _start(self, kind: type[Model]) -> tuple[Corpus, list[Sentence] | None]:
        # Improbable rules fill the chart with denormal numbers, on which some CPUs are very slow.
        torch.set_flush_denormal(True)
        check_outside(self.source, self.output)
        names = kind.STORED.FILE, RECORD_FILE, *([CHECKPOINT_NAME] if self.restart else [])
        check_all_replaceable(self.output / name for name in names)
        kind.check_folder(self.output)
        corpus = Corpus(self.source, self.reading)
        language = corpus.with_language(self.parser)
        return corpus, Corpus(self.dev, self.reading).sentences(language) if self.dev else None

    def _trees(self, corpus: Corpus) -> Iterator[Tree]:
        """Yield a treebank's own trees or, for text or where a parser is named, the parser's."""
        if self.parser.pipeline or self.parser.names_a_parser or not corpus.is_treebank:
            options = corpus.with_language(self.parser)
            prepare(pipeline := load_pipeline(options, tokenised=corpus.is_tokenised), corpus)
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
