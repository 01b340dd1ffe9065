"""What the labelled English models learn from. Run alone, it trains their teacher on a GPU."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from projects.data.english.lessons import english_trees, penn_tagged_trees
from projects.data.english.penn_trees import CRAFT, GUM, MASC, MASC_DEV
from projects.data.english.raw_text import EVERYDAY, WRITTEN, everyday_text, written_text
from projects.data.english.sure_arcs import reads_one_way
from projects.data.files import files_in
from projects.recipes.common.continuing import Continuing
from projects.recipes.common.course import Course, Kind, Part, source_of
from projects.recipes.common.labelled import Family
from projects.recipes.common.shards import example_of
from projects.recipes.common.teacher import TEACHER_SETTINGS, Teacher, Teaching, figures
from projects.steps import run_script
from spacy_headsup.training.distilling import can_teach
from spacy_headsup.training.examples import Example
from spacy_headsup.trees import GoldTree, read_treebank

ENCODER = "FacebookAI/roberta-large"
SETTINGS = replace(TEACHER_SETTINGS, epochs=5)
# How often an epoch reads a source, where that is not once.
TIMES = {"mascdev": 2, "ewt": 2}
PHRASES = {"mascdev": MASC_DEV, "masc": MASC, "craft": replace(CRAFT, thirds=3), "gum": GUM}
ARCS = {
    (Kind.gold, "ewt"): "en_ud/ewt-train.conllu.gz",
    (Kind.marked, "gumarcs"): "en_ud/gum-train.conllu.gz",
    (Kind.held_out, "ewt"): "ud/en_ewt-ud-dev.conllu",
}
# Nothing learns these trees. They only choose among the shares of GUM's mark.
MCTB_DEV = "en_mctb/*.dev.mrg"
# GUM's trees are a parser's, so they are marked. Some of its habits are the Penn Treebank's.
MARK_SHARES = 0.0, 0.25, 0.5, 0.75
WRITTEN_SENTENCES = 90_000
READS = *(s.files for s in PHRASES.values()), *ARCS.values(), MCTB_DEV, EVERYDAY, *WRITTEN
MADE_FROM = {
    "trees": "MASC, CRAFT train, EWT train and GUM, whose phrases are another parser's output",
    "text": "raw_everyday, US addresses, OneStopEnglish and Wikipedia",
}


def _examples(trees: Iterable[GoldTree], *, has_phrases: bool = True) -> list[Example]:
    return [example_of(gold, has_phrases=has_phrases) for gold in trees if can_teach(gold.sentence)]


def parts(data: Path) -> Iterator[Part]:
    for name, source in PHRASES.items():
        kept, copies, held_out = english_trees(data, source)
        yield Part(Kind.marked if source.is_silver else Kind.gold, name, _examples(kept))
        yield Part(Kind.gold, f"{name}copies", _examples(copies))
        yield Part(Kind.held_out, name, _examples(held_out))
    for (kind, name), file in ARCS.items():
        yield Part(kind, name, _examples(penn_tagged_trees(data / file), has_phrases=False))
    mctb = read_treebank(files_in(data, MCTB_DEV)).trees
    yield Part(Kind.held_out, "mctb", _examples(replace(g, with_functions=None) for g in mctb))
    yield Part(Kind.text, "everyday", everyday_text(data))
    yield Part(Kind.text, "written", written_text(data, WRITTEN_SENTENCES))


def _habits(course: Course, teacher: Teacher) -> list[float]:
    """Choose the share of GUM's mark by F1 on MCTB's dev files and on MASC's held-out trees."""
    truth = course.held_out("mctb", "mascdev", "masc")

    def f1(habits: list[float]) -> float:
        score = figures(teacher.parse([e.sentence for e in truth], habits), truth)["F1"]
        print(f"With the marks {dict(zip(course.marks, habits, strict=True))}, F1 is {score:.2f}.")
        return score

    return max(
        ([share * (mark == "gum") for mark in course.marks] for share in MARK_SHARES), key=f1
    )


# The most tokens of each source of trees, and how often they are read.
_SAMPLES = {"ewt": (210_000, 2), "gumarcs": (100_000, 1), "masc": (450_000, 1)}
_SAMPLES |= {"masccopies": (120_000, 1), "mascdev": (40_000, 2), "craft": (150_000, 1)}
_SAMPLES |= {"gum": (170_000, 1)}
CONTINUING = Continuing(
    language="en",
    share=lambda shard: _SAMPLES[source_of(shard)],
    text=lambda source: 5_000_000 * (source == "everyday"),
    is_fit=reads_one_way,
)
TEACHING = Teaching(
    name="en",
    reads=READS,
    parts=parts,
    encoder=ENCODER,
    settings=SETTINGS,
    times=TIMES,
    habits=_habits,
)
FAMILY = Family(
    labeller="labels/en-roberta-base.safetensors",
    continuing=CONTINUING,
    teaching=TEACHING,
    times=TIMES | {"craft": 2},
    # CRAFT is all of one kind, so it would make a model too sure.
    held_out=lambda course: course.held_out("mascdev", "masc"),
    made_from=MADE_FROM,
)

if __name__ == "__main__":
    run_script(TEACHING.main)
