"""`headsup evaluate`: scoring a parser, or a file of trees, against a treebank."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import ConfigError, InputError
from ..evaluation import match_predictions
from ..evaluation.aligned import aligned_report, attachment_report, have_same_text
from ..evaluation.phrases import phrase_report
from ..evaluation.report import bracket_report
from ..formats.conllu import DEPENDENCIES, read_gold
from ..formats.conllu_output import NO_RELATIONS, conllu_text
from ..formats.kinds import BRACKETS, CONLLU, OutputFormat
from ..io.outputs import write_output
from ..processing.language import for_treebank
from ..processing.loading import Pipeline, load_pipeline
from ..processing.options import ParserOptions
from ..trees import GoldTree, Sentence, Tree, Treebank, is_word, to_brackets
from ..trees.relations import has_relations
from ..trees.treebank import MIN_SCORED_WORDS

_BATCH_SENTENCES = 500

Parses = dict[GoldTree, Tree]


@dataclass(frozen=True)
class Evaluation:
    """`headsup evaluate --help` says what each field means."""

    gold: Path
    predicted: Path | None = None
    compare: Path | None = None
    remove_punctuation: bool = False
    control: bool = False
    max_words: int | None = None
    sample: int | None = None
    seed: int = 0
    output: Path | None = None
    dialect: str | None = None
    encoding: str | None = None

    def run(self, options: ParserOptions) -> dict[str, Any]:
        as_conllu = OutputFormat.for_name(self.output or "") is OutputFormat.conllu
        kind = CONLLU if as_conllu else BRACKETS
        kind.check_output(self.output, self.gold, self.predicted, self.compare)
        parses = (
            self.remove_punctuation or self.control or options.pipeline or options.names_a_parser
        )
        if self.predicted and parses:
            raise ConfigError("--predicted scores a file. Leave out the options for parsing.")
        treebank = read_gold(self.gold, self.dialect, self.encoding)
        chosen = treebank.scorable(max_words=self.max_words, sample=self.sample, seed=self.seed)
        if not chosen:
            raise InputError(
                self.gold, "there is no sentence to score: each needs two or more words."
            )
        is_of_dependencies = treebank.dialect.name == DEPENDENCIES
        predictions = self._predictions(self.predicted) if self.predicted else None
        if is_of_dependencies and predictions and _is_cut_otherwise(predictions, treebank):
            return self._from_raw_text(predictions, treebank)
        if is_of_dependencies and not any(tree.scored.inner_spans() for tree in chosen):
            raise InputError(self.gold, "no sentence has a phrase to find. Give longer ones.")
        # EVALB counts the sentences of one word too.
        is_whole = self.sample is None or self.sample >= len(treebank.scorable())
        short = [
            t
            for t in treebank.trees
            if is_whole and t.tree.tokens and len(t.scored) < MIN_SCORED_WORDS
        ]
        rival = (
            _matched(self._predictions(self.compare), treebank, chosen) if self.compare else None
        )
        controls, functions = dict[str, Parses](), False
        if self.predicted and predictions:
            found = _matched(predictions, treebank, chosen)
            told: dict[str, Any] = {"system": self.predicted.name}
        else:
            pipeline = load_pipeline(for_treebank(options, treebank), tokenised=True)
            functions = pipeline.parser.settings.function_tags
            found, controls, told = self._parse(pipeline, treebank, chosen, short)
        if self.output is not None:
            wanted = {*chosen, *(truth for truth in short if truth in found)}
            written = [(truth, found.get(truth)) for truth in treebank.trees if truth in wanted]
            lines = (
                (_as_conllu(number, *pair) for number, pair in enumerate(written, 1))
                if as_conllu
                else (
                    f"{to_brackets(t, functions=functions) if t else '(())'}\n" for _, t in written
                )
            )
            write_output(self.output, "".join(lines))
        gold = [truth for truth in chosen if truth in found and (rival is None or truth in rival)]
        if not gold:
            raise InputError(self.gold, "no sentence to score has the predictions' tokens.")
        told |= {
            "dialect": treebank.dialect.name,
            "left_out": treebank.left_out,
            "differing_sentences": len(chosen) - len(gold),
            "max_words": self.max_words,
            "sample": self.sample,
        }
        trees, theirs = [found[t] for t in gold], rival and [rival[t] for t in gold]
        beside = {name: [parses[t] for t in gold] for name, parses in controls.items()}
        of_short = {truth: found[truth] for truth in short if truth in found}
        if is_of_dependencies:
            every = [*gold, *(truth for truth in of_short if rival is None or truth in rival)]
            arcs = attachment_report(found, rival, every)
            return phrase_report(trees, gold, beside, theirs or None) | arcs | told
        return bracket_report(trees, gold, beside, theirs or None, of_short) | told

    def _shown(self, trees: Iterable[GoldTree]) -> list[Sentence]:
        return [(t.without_punctuation() if self.remove_punctuation else t).sentence for t in trees]

    def _parse(
        self,
        pipeline: Pipeline,
        treebank: Treebank,
        chosen: list[GoldTree],
        short: list[GoldTree],
    ) -> tuple[Parses, dict[str, Parses], dict[str, Any]]:
        parser = pipeline.parser
        if parser.settings.labels and not self.remove_punctuation:
            chosen = chosen + short
        every, sentences = self._shown(treebank.scorable()), self._shown(chosen)
        notes = {
            "cues_counted_on_scored_words": parser.count_cues(pipeline.docs(every)),
            "punctuation_removed_before_parsing": self.remove_punctuation,
            "system": parser.core().description,
        }
        trees = pipeline.trees(sentences, _BATCH_SENTENCES)
        controls = {}
        if self.control:
            theirs = parser.core().control(every).parse(sentences)
            controls["no_attention_control"] = dict(zip(chosen, theirs, strict=True))
        return dict(zip(chosen, trees, strict=True)), controls, notes

    def _predictions(self, path: Path) -> Treebank:
        return read_gold(path, encoding=self.encoding, placeholders=True)

    def _from_raw_text(self, predictions: Treebank, treebank: Treebank) -> dict[str, Any]:
        if self.compare or self.max_words or self.sample or self.output:
            raise ConfigError(
                "The predictions have their own sentences or words, so they are scored whole. "
                "Leave out --compare, --max-words, --sample and --output."
            )
        told = {"system": self.predicted and self.predicted.name, "dialect": DEPENDENCIES}
        return told | aligned_report(predictions.trees, treebank.trees)


def _is_cut_otherwise(predictions: Treebank, treebank: Treebank) -> bool:
    """Tell whether they are dependency trees of all the gold text, but not of its words."""
    if predictions.dialect.name != DEPENDENCIES:
        return False
    ours, theirs = ([gold.tree.tokens for gold in bank.trees] for bank in (predictions, treebank))
    return ours != theirs and have_same_text(predictions.trees, treebank.trees)


def _matched(predictions: Treebank, treebank: Treebank, chosen: Sequence[GoldTree]) -> Parses:
    """The trees may be for the whole treebank, or for just the sentences that are scored."""
    if len(predictions.trees) == len(chosen) < len(treebank.scorable()):
        treebank = Treebank(tuple(chosen), treebank.dialect)
    return match_predictions(predictions, treebank)


def _as_conllu(number: int, truth: GoldTree, tree: Tree | None) -> str:
    if not tree or (not has_relations(tree) and any(map(is_word, tree.tokens))):
        raise ConfigError(NO_RELATIONS)
    spaces = truth.spaces if len(tree) == len(truth.tree) else (True,) * len(tree)
    return conllu_text(str(number), tree, (*spaces[:-1], True))
