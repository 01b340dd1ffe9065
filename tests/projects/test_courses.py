"""What keeps a GPU busy, each part against the plain way."""

from dataclasses import replace

import pytest
import torch

from projects.recipes.common import course
from projects.recipes.common.reading import BatchReader
from projects.recipes.common.shards import example_of, read_examples, read_sentences, write_shard
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.trees import Arcs, GoldTree, Node, Sentence, Tree
from spacy_headsup.trees.tree import with_function_tags
from tests.projects.support import write_files

TEXTS = "The old ferry left the harbour .", "Go !", "Unpronounceable gulls , it seems , do n't"


@torch.no_grad()
def test_a_batchs_states_are_those_of_the_encoder(tiny_encoder):
    encoder, sentences = (
        Encoder.load(tiny_encoder),
        [Sentence.from_tokens(t.split()) for t in TEXTS],
    )
    wanted = [next(encoder.read([sentence], (), [0, 1]))[0].states for sentence in sentences]
    found = BatchReader(encoder, [0, 1]).read(sentences)
    torch.testing.assert_close(found, torch.cat(wanted), atol=1e-4, rtol=0)


@pytest.mark.parametrize("has_phrases", [True, False])
def test_a_shard_gives_back_what_an_example_teaches(tmp_path, has_phrases):
    nodes = Node(0, 3, "S"), Node(0, 1, "NP", functions=("SBJ",)), Node(1, 2, "VP")
    arcs = Arcs((1, None, 1), ("nsubj:pass", "root", "punct"))
    tree = Tree(("It", "left", "."), nodes, ("PRP", "VBD", "."), arcs)
    gold = GoldTree(tree, (True, False, False), (True, True, False))
    gold = replace(gold, with_functions=with_function_tags(tree))
    given = replace(example_of(gold, has_phrases=has_phrases), chances=[(0, 1, 0.75)])
    write_shard(file := tmp_path / "a.bz2", [given])
    [found] = read_examples(file)
    assert read_sentences(file) == [gold.sentence]
    assert (found.tags, found.leaves, found.chances) == (tree.tags, [0, 1], given.chances)
    assert found.gold.tree.arcs == arcs and found.has_phrases == has_phrases
    assert (
        found.chains([0, 1]) == given.chains([0, 1]) and bool(found.chains([0, 1])) == has_phrases
    )
    assert found.roles([0, 1]) == [((0, 1), ("NP", "SBJ"))] * has_phrases


@pytest.mark.parametrize("changed", ["raw.txt", "projects/data/english/a.py"])
def test_a_course_is_written_again_once_its_data_or_code_changes(tmp_path, monkeypatch, changed):
    def parts(data):
        written.append(data)
        yield course.Part(course.Kind.text, "raw", [Sentence.from_tokens(["Go"])])

    names = "raw.txt", "projects/data/english/a.py", "projects/recipes/course_en.py"
    written, folder = [], write_files(tmp_path, dict.fromkeys(names, "old"))
    monkeypatch.setattr(course, "ROOT", folder)
    for text, times in (("old", 1), ("old", 1), ("new", 2)):
        write_files(folder, {changed: text})
        course.Course(folder / "course").prepare(folder, ["raw.txt"], parts)
        assert len(written) == times
