"""What the multilingual models learn from. Run alone, it trains their teacher on a GPU.

The course has tags and arcs alone. Our rules make a tree's phrases when a model reads it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from projects.data.ud import arcs_of
from projects.data.world.raw_text import RAW_FILES, text_to_teach
from projects.data.world.spanish import without_subjects
from projects.data.world.treebanks import TUNING_FILES, phrases, treebank_of, tuning_files
from projects.recipes.common.continuing import Continuing
from projects.recipes.common.course import Kind, Part, source_of
from projects.recipes.common.labelled import Family
from projects.recipes.common.shards import example_of, read_examples
from projects.recipes.common.teacher import TEACHER_SETTINGS, Teaching
from projects.steps import run_script
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.training.distilling import can_teach
from spacy_headsup.training.examples import Example
from spacy_headsup.trees import GoldTree
from spacy_headsup.trees.relations import without_subtype

ENCODER = "FacebookAI/xlm-roberta-large"
# Treebanks agree on few subtypes of relations. The others are left out.
SUBTYPES = {"nsubj:pass", "csubj:pass", "aux:pass", "obl:agent"}
SUBTYPES |= {"acl:relcl", "compound:prt", "nmod:poss"}
# The most tokens of raw text, in a language of `ud` and in another.
MAIN_TOKENS, OTHER_TOKENS = 450_000, 130_000
MORE_ENGLISH, ENGLISH_TREES = "en_ud/ewt-train.conllu.gz", 5000
MADE_FROM = {
    "trees": "The tuning files of Universal Dependencies, with phrases that rules made from them",
    "text": "raw_world, raw_other, and some of raw_everyday and raw_wiki",
}


def _examples(trees: Iterable[GoldTree]) -> list[Example]:
    examples = []
    for gold in (gold for gold in trees if can_teach(gold.sentence)):
        names = (
            name if name in SUBTYPES else without_subtype(name) for name in arcs_of(gold).relations
        )
        tree = replace(gold.tree, arcs=replace(arcs_of(gold), relations=tuple(names)))
        examples.append(example_of(replace(gold, tree=tree), has_phrases=False))
    return examples


def parts(data: Path) -> Iterator[Part]:
    """Treebanks of one language disagree. Where `ud` has one, the others are marked."""
    files = tuning_files(data)
    main = {file.language: treebank_of(file.trees[0]) for file in files if file.is_main}
    for file in files:
        language, trees = file.language, file.trees_to_learn()
        if language in main and not file.is_main:
            for name in sorted(set(map(treebank_of, trees))):
                rows = _examples(tree for tree in trees if treebank_of(tree) == name)
                is_same = name == main[language]
                yield Part(Kind.gold if is_same else Kind.marked, name + "_more" * is_same, rows)
            continue
        yield Part(Kind.gold, language + "_main" * file.is_main, _examples(trees))
        yield Part(Kind.held_out, language, _examples(file.trees_held_out()))
        tokens = MAIN_TOKENS if file.is_main else OTHER_TOKENS
        yield Part(Kind.text, language, text_to_teach(data, language, tokens))
    yield Part(Kind.gold, "en", _examples(islice(read_conllu(data / MORE_ENGLISH), ENGLISH_TREES)))
    spanish = (t for file in files if file.language == "es" for t in file.trees_as_annotated())
    yield Part(Kind.gold, "es_copies", _examples(without_subjects(spanish)))


def with_phrases(shard: Path, every: int = 1) -> list[Example]:
    """Their roles are left out, as the pupils take those from their arcs."""
    trees = phrases(example.gold for example in read_examples(shard, every))
    return [example_of(replace(gold, with_functions=None)) for gold in trees]


def _share(shard: Path) -> tuple[int, int]:
    shares = {"main": (30_000, 2), "more": (55_000, 2), "copies": (9000, 2), "en": (40_000, 1)}
    return shares.get(source_of(shard).rpartition("_")[2], (15_000, 1))


_MAIN_LANGUAGES = "ar de en es fi fr ga he hi ja ko ru tr vi zh"
CONTINUING = Continuing(
    language="xx",
    share=_share,
    text=lambda source: 180_000 if source in _MAIN_LANGUAGES.split() else 25_000,
    read=with_phrases,
    has_roles_of_arcs=True,
)
TEACHING = Teaching(
    name="xx",
    reads=(*TUNING_FILES, MORE_ENGLISH, *RAW_FILES),
    parts=parts,
    encoder=ENCODER,
    settings=replace(TEACHER_SETTINGS, epochs=4),
    times={"main": 3},
)
FAMILY = Family(
    labeller="labels/xx-xlm-roberta-base.safetensors",
    continuing=CONTINUING,
    teaching=TEACHING,
    times=TEACHING.times,
    held_out=lambda course: [e for s in course.shards(Kind.held_out) for e in with_phrases(s, 3)],
    made_from=MADE_FROM,
)

if __name__ == "__main__":
    run_script(TEACHING.main)
