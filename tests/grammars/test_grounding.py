import json
from itertools import product

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from spacy_headsup import grammars
from spacy_headsup.grammars.grounding import matching_loss
from spacy_headsup.grammars.objective import Lesson, Objective
from spacy_headsup.training.generative.examples import Example
from tests.grammar_support import known_grammar, sentence, sentences_of, small_recipe, untrained
from tests.support import headsup


def test_the_loss_equals_a_loop_over_spans_and_rivals():
    torch.manual_seed(0)
    spans, marginals, images = torch.randn(3, 2, 2, 4), torch.rand(3, 2, 2), torch.randn(3, 4)
    rivals = [[1, 2], [0], []]
    expected = torch.zeros(3)
    for row, start, end in product(range(3), range(2), range(2)):
        matched = spans[row, start, end] @ images[row]
        for other in rivals[row]:
            caption = (marginals[other] * (spans[other] @ images[row])).sum() / marginals[
                other
            ].sum()
            wrong = torch.stack([spans[row, start, end] @ images[other], caption])
            hinge = (0.2 + wrong - matched).relu().sum()
            expected[row] += marginals[row, start, end] * hinge / len(rivals[row])
    are_rivals = torch.tensor([[other in of_row for other in range(3)] for of_row in rivals])
    torch.testing.assert_close(matching_loss(spans, marginals, images, are_rivals), expected)


def test_a_spans_vector_depends_on_its_own_words_alone():
    vectors = untrained("grounded").matcher.spans(torch.tensor([[1, 2, 3, 4], [2, 3, 5, 6]]))
    torch.testing.assert_close(vectors[0, 1, 3], vectors[1, 0, 2])
    assert not torch.allclose(vectors[0, 1, 4], vectors[1, 0, 3])


def test_the_images_reach_the_rules():
    grammar, text = untrained("grounded", image_size=2), ["ada saw the dog", "bo liked a cat"]

    def slope(images):
        torch.manual_seed(0)
        batch = [
            Lesson(Example.of(sentence(line)), sentence(line), image=image)
            for line, image in zip(text, images, strict=True)
        ]
        loss = Objective(grammar, small_recipe("grounded"), None)(batch)
        return torch.autograd.grad(loss, grammar.network.binary.weight)[0]

    assert torch.equal(slope(torch.eye(2)), slope(torch.eye(2)))
    assert not torch.allclose(slope(torch.eye(2)), slope(-torch.eye(2)))


@pytest.mark.parametrize("from_trees", [False, True])
def test_it_finds_the_images_that_show_a_captions_words(from_trees):
    trees, words = grammars.sample(known_grammar(), 260, max_words=8), known_grammar().vocabulary
    images = np.array([np.bincount(words.encode(t.tokens), minlength=len(words)) for t in trees])
    corpus, test = (trees if from_trees else sentences_of(trees))[:200], sentences_of(trees[200:])
    recipe = small_recipe("grounded", epochs=4, encoder_size=16)
    grammar = grammars.induce(corpus, recipe, images=images[:200]).grammar
    found = grammars.retrieval(grammar, test, images[200:])
    assert found["pairwise_accuracy"] > 75 and found["recall_at_10"] > 2 * found["chance_at_10"]
    assert found["chance_at_10"] == pytest.approx(1000 / found["images"])
    shuffled = np.random.default_rng(0).permutation(images[200:])
    assert grammars.retrieval(grammar, test, shuffled)["pairwise_accuracy"] < 65


def test_the_commands(tmp_path):
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
    transformers.ResNetModel(config).save_pretrained(encoder := tmp_path / "encoder")
    (encoder / "preprocessor_config.json").write_text("{}")
    records = [
        {"text": f"A {colour} box.", "image": f"{colour}.png"} for colour in ("red", "blue", "grey")
    ]
    for record, mode in zip(records, ("RGB", "RGBA", "L"), strict=True):
        Image.new(mode, (9, 5), record["image"][:-4]).save(tmp_path / record["image"])
    captions, output = tmp_path / "captions.jsonl", tmp_path / "grammar"

    def train(*lines):
        captions.write_text("".join(json.dumps(record) + "\n" for record in lines))
        options = "--kind grounded --epochs 1 --nonterminals 2 --preterminals 2 --restart"
        given = captions, "--output", output, "--image-encoder", encoder, *options.split()
        return headsup("grammar", "train", *given)

    (tmp_path / "cut.png").write_bytes((tmp_path / "red.png").read_bytes()[:50])
    for image, problem in (
        (None, "line 4: the record names no image"),
        ("lost.png", "line 4: there is no image"),
        ("cut.png", "cut.png: this image cannot be read"),
    ):
        assert problem in train(*records, {"text": "A box.", "image": image}).err
    train(*records)
    figures = json.loads(headsup("grammar", "analyse", output, captions, "--json").out)
    assert (figures["captions"], figures["images"], figures["recall_at_10"]) == (3, 3, 100)
    assert figures["chance_at_1"] == pytest.approx(100 / 3)
    assert "by chance" in headsup("grammar", "analyse", output, captions).out
