"""The teacher: a labeller on a large encoder, which is fine-tuned with it. It does not ship."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from projects.recipes.common.course import Course, Kind, Part, Table, inventory, source_of, times_of
from projects.recipes.common.muon import Muon
from projects.recipes.common.reading import BatchReader, best_device, spelt
from projects.recipes.common.shards import example_of, read_examples, read_sentences, write_shard
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import by_length
from spacy_headsup.errors import TrainingError
from spacy_headsup.evaluation.aligned import attachment_scores
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.io.writing import write_file
from spacy_headsup.models.networks import NO_PHRASE, LabellerDesign
from spacy_headsup.parsing.decoding import Decoder, cut_into
from spacy_headsup.parsing.network import on_device
from spacy_headsup.parsing.refined.labeller import Labeller
from spacy_headsup.training.examples import Example
from spacy_headsup.training.loop import train
from spacy_headsup.training.losses import labeller_error
from spacy_headsup.training.plan import TrainingSettings
from spacy_headsup.trees import GoldTree, Sentence, Tree
from spacy_headsup.trees.tree import PHRASE_LABEL, with_function_tags

# Which layers of twelve it reads. The last ones serve the pretraining task, and are left out.
LAYERS = 6, 8, 10
SIZES = {"context_layers": 1, "context_size": 640, "span_size": 384}
TEACHER_SETTINGS = TrainingSettings(
    epochs=1,
    batch_size=512,
    batch_tokens=5000,
    learning_rate=1e-3,
    betas=(0.9, 0.98),
    weight_decay=0.05,
    max_gradient_norm=1,
    schedule="warmed",
)
# The encoder's rate of learning, as a share of the labeller's.
_ENCODER_RATE = 0.04
# This share of the wordpieces is hidden in training, so that it leans on their context.
_HIDDEN_SHARE = 0.05
_BATCH_TOKENS = 6000
# A span's chance is kept if it is this far from 0 and from 1.
_DOUBT = 0.02


class Teacher(nn.Module):
    def __init__(self, encoder: Encoder, design: LabellerDesign, marks: int) -> None:
        super().__init__()
        self.reader, self.labeller = BatchReader(encoder, design.layers), Labeller.new(design)
        self.reader.model.get_input_embeddings().requires_grad_(False)
        # The first is for trees with no mark, and stays 0.
        self.marks = nn.Embedding(1 + marks, design.encoder.width, padding_idx=0)
        nn.init.zeros_(self.marks.weight)

    def loss(self, batch: Table, marks: np.ndarray) -> Tensor:
        wordpieces, overlaps = batch.inputs
        is_hidden = torch.rand(wordpieces.values.shape).numpy() < _HIDDEN_SHARE
        is_hidden[wordpieces.starts] = is_hidden[wordpieces.starts + wordpieces.sizes - 1] = False
        masked = np.where(is_hidden, self.reader.tokenizer.mask_token_id, wordpieces.values)
        vectors = self.marks(on_device(marks, self.marks.weight))
        lengths = batch.answers.tokens.sizes
        states = self.reader(replace(wordpieces, values=masked), overlaps, lengths, vectors)
        return labeller_error(self.labeller, states, batch.answers)

    @torch.no_grad()
    def parse(self, sentences: Sequence[Sentence], habits: Sequence[float]) -> list[Example]:
        """`habits` says how much of each mark the sentences get."""
        mark = torch.tensor([0.0, *habits]).to(self.marks.weight)[None] @ self.marks.weight
        found: dict[int, Example] = {}
        order = range(len(sentences))
        for rows in by_length(order, lambda at: len(sentences[at]), _BATCH_TOKENS, _BATCH_TOKENS):
            batch = [sentences[at] for at in rows]
            scores = self.labeller.scores_from(self.reader.read(batch, mark), batch)
            lessons = self._lessons(Decoder(scores, batch, [()] * len(batch)))
            found.update(zip(rows, lessons, strict=True))
        return [found[at] for at in order]

    def _lessons(self, decoder: Decoder) -> Iterator[Example]:
        spans = decoder.likely(_DOUBT)
        spans = spans.select(decoder.chances[spans] < 1 - _DOUBT)
        rows = zip(
            spans.starts.tolist(), spans.ends.tolist(), decoder.chances[spans].tolist(), strict=True
        )
        doubts = cut_into(list(rows), np.bincount(spans.pieces, minlength=len(decoder.sizes)))
        has_phrases = self.labeller.design.chains[1] != (PHRASE_LABEL,)
        for tree, sentence, leaves, chances in zip(
            decoder.parses(), decoder.sentences, decoder.leaves, doubts, strict=True
        ):
            assert isinstance(tree, Tree)
            is_scored = tuple(map(set(leaves).__contains__, range(len(tree))))
            gold = GoldTree(
                tree, sentence.spaces, is_scored, with_functions=with_function_tags(tree)
            )
            chances = [(leaves[start], leaves[end - 1] + 1, p) for start, end, p in chances]
            yield replace(example_of(gold, has_phrases=has_phrases), chances=chances * has_phrases)


def figures(found: Sequence[Example], truth: Sequence[Example]) -> dict[str, float]:
    """Return labelled F1 and LAS, as far as the trees have phrases and arcs."""
    pairs = [(ours.gold.tree, example) for ours, example in zip(found, truth, strict=True)]
    scores = {}
    if phrases := [(tree, example.gold) for tree, example in pairs if example.has_phrases]:
        scores["F1"] = LabelledScores.of(*zip(*phrases, strict=True)).f1
    if arcs := [(tree, example.gold) for tree, example in pairs if example.gold.tree.arcs]:
        scores["LAS"] = attachment_scores(*zip(*arcs, strict=True)).las
    return scores


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """A teacher's recipe. It ends with the teacher's trees in the course's folder."""

    name: str
    # The patterns of its files in the folder of data, and how to make a course of them.
    reads: Sequence[str]
    parts: Callable[[Path], Iterator[Part]]
    encoder: str
    settings: TrainingSettings
    # How often an epoch reads a source. See `times_of`.
    times: Mapping[str, int]
    # It says how much of each of the course's marks the text is parsed with. By default, none.
    habits: Callable[[Course, Teacher], Sequence[float]] | None = None

    def main(
        self, data: Path, store: Path, prepare_only: bool = False, train_only: bool = False
    ) -> None:
        """--prepare-only needs no GPU. --train-only then needs the store alone, and no data."""
        course = self.course(data, store, is_prepared=train_only)
        if not prepare_only:
            self.teach(course)

    def course(self, data: Path, store: Path, *, is_prepared: bool) -> Course:
        course = Course(store / "courses" / self.name)
        if not is_prepared:
            course.prepare(data, self.reads, self.parts)
        return course

    def teach(self, course: Course) -> None:
        """Write the teacher's trees for all of the course's sentences, where they are missing."""
        every = course.shards(Kind.gold, Kind.marked, Kind.text)
        if not (todo := [shard for shard in every if not course.taught(shard).exists()]):
            return
        shards, encoder = course.shards(Kind.gold, Kind.marked), Encoder.load(self.encoder)
        found = inventory(shards)
        found = found._replace(chains=[NO_PHRASE, *(found.chains or [(PHRASE_LABEL,)])])
        layers = encoder.identity.layers_like(*LAYERS)
        design = LabellerDesign(encoder.identity, layers, **found._asdict(), **SIZES)
        file = course.place_for("teacher", shards, design, self.settings, self.times)
        if not file.exists():
            self._train(
                teacher := Teacher(encoder, design, len(course.marks)), shards, course.marks
            )
            write_file(file, safetensors.torch.save(teacher.state_dict()))
        load = partial(_loaded, self.encoder, design, len(course.marks), file)
        teacher = load()
        habits = self.habits(course, teacher) if self.habits else [0] * len(course.marks)
        for shard in course.shards(Kind.held_out):
            truth = read_examples(shard)
            scores = figures(teacher.parse([e.sentence for e in truth], habits), truth)
            print(source_of(shard), *(f"{name} {score:.1f}" for name, score in scores.items()))
        _share_out(partial(_write_trees, course, load, habits), todo)

    def _train(self, teacher: Teacher, shards: Sequence[Path], names: Sequence[str]) -> None:
        table = Table.of(shards, teacher.labeller.design, partial(spelt, teacher.reader.tokenizer))
        numbers = {name: number for number, name in enumerate(names, 1)}
        marks = np.array([numbers.get(source_of(shard), 0) for shard in shards])
        optimizer = Muon(teacher.to(best_device()).labeller, self.settings)
        tuned = [weights for weights in teacher.reader.parameters() if weights.requires_grad]
        rate = _ENCODER_RATE * self.settings.learning_rate
        optimizer.add_param_group({"params": tuned, "lr": rate})
        optimizer.add_param_group({"params": [teacher.marks.weight]})

        def loss(rows: list[int]) -> Tensor:
            return teacher.loss(batch := table.take(rows), marks[batch.shards])

        epoch = table.epoch(times_of(shards, self.times))
        train(teacher, *epoch, loss, self.settings, optimizer=optimizer, description="Teacher")


def _loaded(encoder: str, design: LabellerDesign, marks: int, file: Path) -> Teacher:
    teacher = Teacher(Encoder.load(encoder), design, marks).to(device := best_device())
    teacher.load_state_dict(safetensors.torch.load_file(file, str(device)))
    return teacher.eval()


def _write_trees(
    course: Course, load: Callable[[], Teacher], habits: Sequence[float], shards: Sequence[Path]
) -> None:
    teacher = load()
    for shard in shards:
        write_shard(course.taught(shard), teacher.parse(read_sentences(shard), habits))


def _share_out(work: Callable[[Sequence[Path]], None], shards: Sequence[Path]) -> None:
    """One core builds trees far slower than a GPU scores them, so several share the GPU."""
    if best_device().type == "cpu":
        return work(shards)
    count, by_size = max((os.cpu_count() or 1) // 2, 1), sorted(shards, key=os.path.getsize)
    workers = [
        get_context("spawn").Process(target=work, args=[by_size[at::count]]) for at in range(count)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise TrainingError("A process that parses the text has failed. Run the step again.")
