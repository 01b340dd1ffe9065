"""Each recipe runs from end to end, on a tiny extract, taught by what the earlier ones made."""

import gzip
import json
import random
import re
from copy import deepcopy
from dataclasses import replace
from importlib import import_module
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest

from projects import shipping
from projects.recipes import en_words
from projects.recipes.common import continuing
from projects.reports import ablation
from projects.shipping import data_checksum
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.io.checksums import checksum
from spacy_headsup.languages.telling import ENGLISH_WORDS
from spacy_headsup.models import shipped
from spacy_headsup.models.cues import Cues
from spacy_headsup.models.networks import LabellerModel, ScorerModel, SmallModel
from spacy_headsup.models.ranking import AttentionRanking
from tests.projects.support import write_files
from tests.support import ROOT, save_tiny_encoder

# In the order of their teachers, with the teacher's file that each must name.
NETWORKS = {
    "en/roberta-base.safetensors": (ScorerModel, "en/cues.json"),
    "xx/xlm-roberta-base.safetensors": (ScorerModel, "en/roberta-base.safetensors"),
    "labels/en-roberta-base.safetensors": (LabellerModel, None),
    "labels/xx-xlm-roberta-base.safetensors": (LabellerModel, None),
    "small/en.safetensors": (SmallModel, "en/roberta-base.safetensors"),
    "small/en-labels.safetensors": (SmallModel, "labels/en-roberta-base.safetensors"),
    "small/xx-labels.safetensors": (SmallModel, "labels/xx-xlm-roberta-base.safetensors"),
}
SIZES = {
    "projects.recipes.en_roberta_base.THOROUGH": (0,),
    "projects.recipes.common.continuing._SAMPLED": 1,
    "projects.recipes.small_xx_labels.GOOD_ENOUGH": 0,
    "projects.recipes.common.teacher.SIZES": {"context_size": 16, "span_size": 8},
    # Trees are held out in runs, and the extract is shorter than one.
    "spacy_headsup.training.examples._RUN": 1,
}

TEXT = "The {} {} the {} {}."
PENN = "(S (NP-SBJ (DT The) (NN {})) (VP (VBD {}) (NP (DT the) (JJ {}) (NN {}))) (. .))"
QUESTION = "(SQ (VBD Did) (NP-SBJ (DT the) (NN {})) (VP (VB watch) (NP (DT the) (NN watch))) (. ?))"
OPENING = "(S (ADVP (RB Sadly)) (, ,) (NP-SBJ (NNS gulls)) (VP (VBD left)) (. .))"
UD = (
    "1 The _ DET _ _ 2 det _ _\n2 {} _ NOUN _ _ 3 nsubj _ _\n3 {} _ VERB _ _ 0 root _ _\n"
    "4 the _ DET _ _ 6 det _ _\n5 {} _ ADJ _ _ 6 amod _ _\n6 {} _ NOUN _ _ 3 obj _ SpaceAfter=No\n"
    "7 . _ PUNCT _ _ 3 punct _ _\n"
).replace(" ", "\t")


def extract():
    """Return the files of every set. No sentence is in two of them."""
    nouns = "ferry", "pilot", "crew", "gull", "tide", "boat", "clerk", "storm"
    verbs, adjectives = ("saw", "left", "met", "passed"), ("old", "grey", "last")
    every = list(product(nouns, verbs, adjectives, nouns))
    random.Random(0).shuffle(every)

    def lines(form, count):
        return "".join(f"{form.format(*every.pop())}\n" for _ in range(count))

    raw = "raw_en/inaugural/a raw_en/state_union/a raw_en/onestopenglish/adv"
    raw += " raw_wiki/en_featured/00 raw_wiki/en_simple/00"
    trees = "en_craft/train.mrg en_gum_silver/a.mrg fr_sequoia/sequoia-corpus+fct.mrg_strict"
    trees += " id_icon/dev.txt id_icon/test.txt ja_keyaki/diet.psd ja_keyaki/wikipedia.psd"
    trees += " is_icepahc/1985.sagan.nar-fic.psd is_icepahc/2008.mamma.nar-fic.psd"
    trees += " is_icepahc/2008.ofsi.nar-sag.psd en_masc/test.mrg en_mctb/law.dev.mrg"
    ud = product(("de_gsd", "en_ewt"), ("dev", "test"))
    return {
        **{f"{name}.txt": lines(TEXT, 4) for name in raw.split()},
        "raw_en/onestopenglish/int.txt": "Unread words. Unread words.",
        **{name: lines(PENN, 3) for name in trees.split()},
        "en_masc/dev.mrg": lines(PENN, 12),
        "en_masc_full/a.mrg": lines(PENN, 4) + lines(QUESTION, 1) + OPENING,
        **{f"ud/{name}-ud-{part}.conllu": lines(UD, 4) for name, part in ud},
        "ud_more/nl-train.conllu.gz": gzip.compress(
            lines(f"# sent_id = Dutch-A-1\n{UD}", 25).encode()
        ),
        **{
            f"en_ud/{name}-train.conllu.gz": gzip.compress(lines(UD, 4).encode())
            for name in ("ewt", "gum")
        },
        "raw_everyday/law.txt.gz": gzip.compress(lines(TEXT, 4).encode()),
        "raw_other/de/00.txt": lines(TEXT, 4),
        **{
            f"raw_world/{code}.txt.gz": gzip.compress(lines(TEXT, 4).encode())
            for code in ("de", "nl")
        },
    }


def recipe_for(name):
    """A recipe has its file's name. The rankings share one."""
    stem = "rankings" if name.startswith("rankings/") else name.rpartition(".")[0]
    return import_module(f"projects.recipes.{re.sub('[/-]', '_', stem)}")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Run the recipes, with a folder of the splitters alone in place of the package's."""
    folder = tmp_path_factory.mktemp("recipes")
    data, package = write_files(folder / "data", extract()), folder / "package"
    encoder = Encoder.load(save_tiny_encoder(folder / "encoder", layers=12))
    encoder.tokenizer.mask_token = encoder.tokenizer.unk_token = (
        encoder.tokenizer.convert_ids_to_tokens(0)
    )
    splitters = {k: v for k, v in shipped.shipped_checksums().items() if "/" not in k}
    write_files(package, {name: (shipped.SHIPPED / name).read_bytes() for name in splitters})
    shipped.MANIFEST.write(package, splitters)

    afresh = {}

    def declared(given, pattern):
        """A recipe's folder has only the files that go into its record."""
        write_files(
            given, {file.relative_to(data): file.read_bytes() for file in data.glob(pattern)}
        )
        return data_checksum(given, pattern)

    def run(name, *arguments, **options):
        shipped.shipped.cache_clear()
        main = recipe_for(name).main
        if recipe := getattr(main, "__self__", None):
            narrow = dict.fromkeys(recipe.sizes.keys() & {"size", "context_size"}, 16)
            settings = replace(recipe.settings, epochs=1)
            main = replace(recipe, settings=settings, sizes=recipe.sizes | narrow).main
        main(tmp_path_factory.mktemp("data"), *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        for module in (shipped, shipping, recipe_for("xx/xlm-roberta-base.safetensors")):
            patch.setattr(module, "SHIPPED", package)
        patch.setattr(shipping, "_changes", lambda: "")
        patch.setattr(shipping, "data_checksum", declared)
        # A teacher changes its encoder's weights.
        patch.setattr(
            Encoder,
            "load",
            lambda *_, **__: Encoder(encoder.name, deepcopy(encoder.model), encoder.tokenizer),
        )
        for name, value in SIZES.items():
            patch.setattr(name, value)
        patch.setattr(continuing, "released", lambda name: (package / name).read_bytes())
        try:
            run("rankings/", package / "rankings", ["roberta-base", "xlm-roberta-base"], 10)
            run("en/cues.json", package / "en" / "cues.json")
            for name in NETWORKS:
                stages = [folder / "stages"] if name.startswith("en/") else []
                if "labels" in name:  # What it makes afresh stands in for the released model.
                    run(name, folder / "store", package / name, afresh=True)
                    afresh[name] = NETWORKS[name][0].load(package / name)
                run(name, folder / "store", package / name, *stages)
        finally:
            shipped.shipped.cache_clear()
    return SimpleNamespace(
        data=data, package=package, stages=folder / "stages", encoder=encoder, afresh=afresh
    )


def test_each_shipped_file_has_a_recipe_of_its_name_that_a_step_runs():
    steps = (ROOT / "project.yml").read_text("utf-8")
    for name in shipped.shipped_checksums():
        assert f"python -m {recipe_for(name).__name__} " in steps


def test_the_recipes_make_the_shipped_files_and_say_from_what(made):
    listed = shipped.MANIFEST.read(made.package)[1]
    for name, (kind, teacher) in NETWORKS.items():
        made_from = kind.load(made.package / name).design.made_from
        assert listed[name] == checksum(made.package / name)
        assert ROOT / made_from["script"] == Path(recipe_for(name).__file__)
        assert made_from["teacher"].items() <= listed.items()
        assert teacher in (made_from["teacher"] or [None])
        assert made_from["data"] == {
            key: data_checksum(made.data, key) for key in made_from["data"]
        }


def test_the_counts_and_rankings_are_of_the_raw_text(made):
    cues = Cues.load(made.package / "en" / "cues.json")
    assert cues.total["the"] == 2 * 12 and cues.after_break["the"] == 12
    assert "unread" not in cues.total
    assert json.loads(cues.made_from)["script"] == "projects/recipes/en_cues.py"
    ranking = AttentionRanking.load(made.package / "rankings" / "xlm-roberta-base.json")
    assert ranking.encoder == made.encoder.identity and ranking.made_from["sentences"] == 10


def test_the_scorers_recipe_leaves_each_stage_of_the_ablation(made):
    assert all(list(made.stages.glob(f"{stage}.safetensors")) for stage in ablation.ROWS.values())


def test_the_words_are_the_small_models(made, tmp_path):
    en_words.main(made.package / "small" / "en.safetensors", tmp_path / "words.txt")
    words = (tmp_path / "words.txt").read_text("utf-8").split()
    assert words == sorted(words) and {"ferry", "the"} <= set(words) and "." not in words


def test_the_shipped_words_are_the_recipes_and_have_no_foreign_stop_word(tmp_path):
    en_words.main(ENGLISH_WORDS.parents[1] / "small" / "en.safetensors", tmp_path / "words.txt")
    words = (tmp_path / "words.txt").read_text("utf-8").split()
    assert words == ENGLISH_WORDS.read_text("utf-8").split()
    assert {"son", "come", "die"} <= set(words) and not {"que", "qui", "una", "der"} & set(words)


@pytest.mark.parametrize("is_afresh", [False, True])
@pytest.mark.parametrize("name", [name for name in NETWORKS if "labels" in name])
def test_a_labelled_model_has_the_labels_roles_tags_and_relations_of_its_trees(
    made, name, is_afresh
):
    """A few updates are too few to learn the trees themselves."""
    model = made.afresh[name] if is_afresh else NETWORKS[name][0].load(made.package / name)
    design, is_english = model.design, "/en-" in name
    assert ("parsed_by" in design.made_from, "start" in design.made_from) == (
        is_afresh,
        not is_afresh,
    )
    labels = {"S", "NP", "VP", *(["SQ", "ADVP"] if is_english else [])}
    assert {label for chain in design.chains for label in chain} >= labels
    assert set(design.roles) == ({("NP", "SBJ"), ("NP", "OBJ")} if is_english else set())
    of_phrases = ["aux", "compound"] * is_english
    assert set(design.relations) == {"det", "amod", "nsubj", "obj", "punct", *of_phrases}
    assert ("NN" in design.tags, "NOUN" in design.tags) == (is_english, not is_english)
    assert design.has_roles_of_arcs != is_english
