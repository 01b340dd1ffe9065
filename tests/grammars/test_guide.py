import numpy as np
import pytest
import torch

from spacy_headsup.errors import ConfigError, HeadsupWarning, TrainingError
from spacy_headsup.grammars import GrammarError, induce, parse, preset, sample
from spacy_headsup.grammars.guide import CueGuide
from spacy_headsup.grammars.objective import Lesson, Objective
from spacy_headsup.grammars.vectors import start_from_vectors
from spacy_headsup.training.checkpoints import Epoch, History
from spacy_headsup.training.generative.examples import Example
from spacy_headsup.training.loop import Progress
from spacy_headsup.trees import Tree
from tests.grammar_support import (
    PREP,
    WORDS,
    known_grammar,
    sentence,
    sentences_of,
    small_recipe,
    untrained,
)


def test_the_presets_starts():
    assert [preset(name).start for name in ("cpu", "paper")] == ["cues", "random"]
    assert preset("cpu", from_trees=True).start == "random"
    assert preset("cpu", "lexicalised", from_trees=True).start == "cues"
    with pytest.raises(ConfigError, match="cues, parser or random"):
        preset().changed(start="gold")


@pytest.mark.parametrize("kind", ["neural", "lexicalised"])
@pytest.mark.parametrize("spans", [[(0, 2), (0, 3)], [(1, 4), (2, 4)]])
def test_where_the_text_cannot_tell_the_guide_decides(kind, spans):
    text = [sentence("ada saw the dog")] * 40
    guide = [Tree.from_spans(line.tokens, spans) for line in text]
    recipe = small_recipe(kind, start="parser", epochs=6, batch_size=4)
    [tree] = parse(induce(text, recipe, guide=guide).grammar, text[:1])
    assert tree.inner_spans() == guide[0].inner_spans()


def test_the_guide_fades_and_then_the_loss_is_the_grammars_own():
    text = [sentence("ada saw the dog , near a hill .")]
    grammar, batch = untrained(), [Lesson(Example.of(text[0]), text[0])]

    def bonus(step, steps):
        objective = Objective(
            grammar=grammar,
            recipe=small_recipe(),
            cues=CueGuide(text),
            progress=Progress(step, steps),
        )
        return -(objective(batch) + grammar.log_probability([batch[0].example])).item()

    assert bonus(0, 9000) > bonus(750, 9000) > bonus(1499, 9000) > bonus(1500, 9000) == 0
    assert bonus(49, 100) > bonus(50, 100) == 0


def test_a_lexicalised_grammar_keeps_paying_for_function_words_as_heads():
    text = [sentence("the of a")] * 2000 + [sentence("the ferry of bo")]
    objective = Objective(
        grammar=untrained("lexicalised"),
        recipe=small_recipe(),
        cues=CueGuide(text),
        progress=Progress(9, 10),
    )
    trees = objective._guided(Lesson(Example.of(text[-1]), text[-1]))
    assert list(trees.word_bonus) == [-3, 0, -3, 0] and trees.preferred_heads is None
    assert trees.span_bonus == pytest.approx(2 * objective.cues.spans(text[-1]))
    assert trees.span_bonus[0, 4] == pytest.approx(2)  # The whole sentence is surely a phrase.


def test_training_reports_its_agreement_with_the_guide_and_warns_of_a_low_one():
    text = [sentence("ada saw the dog on a hill")] * 40
    guide = [Tree.from_spans(line.tokens, [(0, end) for end in range(2, 7)]) for line in text]
    recipe = small_recipe(start="parser", epochs=4, batch_size=4)
    result = induce(text, recipe, guide=guide)
    assert result.record["guide_agreement"] == result.record["epochs"][-1]["agreement"] == 100
    assert "100 F1 against the guide" in str(result)
    with pytest.warns(HeadsupWarning, match="agree with its guide's by only"):
        induce(text, recipe.changed(epochs=1, learning_rate=1e-9), guide=guide)
    assert induce(text, small_recipe(start="random")).record["guide_agreement"] is None


def test_an_epoch_that_has_left_its_guide_is_not_kept():
    def best(*agreements):
        return History(
            [
                Epoch(examples=1, loss=0, dev=-n, seconds=0, agreement=agreement)
                for n, agreement in enumerate(agreements)
            ]
        ).best_epoch

    assert (best(60, 80, 70), best(60, 80, 70, 55), best(None, None)) == (2, 2, 1)


def test_punctuation_shapes_the_trees_of_a_guided_grammar_alone():
    texts = [sentence("ada saw , the dog on bo ."), sentence("ada saw the dog , on bo .")]

    def spans(start):
        grammar = induce(texts * 4, small_recipe(start=start, learning_rate=1e-9)).grammar
        trees = parse(grammar, texts)
        return [tree.select([t not in ",." for t in tree.tokens]).inner_spans() for tree in trees]

    first, second = spans("cues")
    assert {(0, 2), (2, 6)} <= set(first) and {(0, 4), (4, 6)} <= set(second)
    first, second = spans("random")
    assert first == second


@pytest.mark.parametrize("kind", ["neural", "compound", "lexicalised"])
def test_word_vectors_start_like_words_under_one_preterminal(kind):
    grammar, text = untrained(kind), sample(known_grammar(), 300, max_words=15)
    torch.manual_seed(0)
    start_from_vectors(grammar.network, (grammar.vocabulary.encode(tree.tokens) for tree in text))
    tags = grammar.network.tables().emissions[0].log_softmax(0).T.exp()
    # In this language, a preposition has the neighbours that a verb has.
    kinds = [tags[grammar.vocabulary.encode(WORDS[tag])] for tag in WORDS if tag != PREP]
    for alike in kinds:
        distances = [(alike[0] - other[-1]).abs().sum() for other in kinds]
        assert kinds[int(torch.stack(distances).argmin())] is alike


def test_headings_wait_for_the_second_half_unless_nothing_has_a_full_stop():
    def seen(text):
        epochs = induce(text, small_recipe(epochs=2), dev=text[:1]).record["epochs"]
        return [epoch["examples"] for epoch in epochs]

    headings = [sentence("Dogs on the hill"), sentence("Figure 2 .")]
    assert seen([sentence("ada saw the dog .")] * 5 + headings) == [5, 7]
    assert seen([sentence("ada saw the dog")] * 5 + headings) == [7, 7]


def test_a_small_corpus_gets_more_epochs_unless_they_are_given():
    text = sentences_of(sample(known_grammar(), 17, max_words=8))
    recipe = small_recipe(batch_size=8).changed(min_updates=9)
    assert induce(text, recipe).record["updates"] == 10
    assert induce(text, recipe.changed(epochs=2)).record["updates"] == 4


@pytest.mark.parametrize(("direction", "head"), [("head-initial", 2), ("head-final", 5)])
def test_the_preferred_head_is_a_content_word(direction, head):
    guide = CueGuide([sentence("the of a")] * 2000, direction)
    heads = guide.heads(sentence("the old ferry of a harbour the"))
    assert (heads[0, 7], heads[3, 5], heads[0, 2]) == (head, 4, 1)


def test_a_guide_that_does_not_fit_is_refused(tmp_path):
    text, recipe = [sentence("ada saw bo")] * 4, small_recipe(start="parser")
    left, right = ([Tree.from_spans(text[0].tokens, [span])] * 4 for span in ((0, 2), (1, 3)))
    with pytest.raises(GrammarError, match="`guide`"):
        induce(text, recipe)
    with pytest.raises(GrammarError, match="a tree for each sentence"):
        induce(text, recipe, guide=left[:3])
    with pytest.raises(GrammarError, match="`images`"):
        induce(text, small_recipe(), images=np.zeros((4, 2)))
    induce(text, recipe, guide=left, checkpoint_dir=tmp_path)
    with pytest.raises(TrainingError, match="other data"):
        induce(text, recipe, guide=right, checkpoint_dir=tmp_path)
    with pytest.raises(TrainingError, match="other data"):
        induce(text, small_recipe(), checkpoint_dir=tmp_path)
