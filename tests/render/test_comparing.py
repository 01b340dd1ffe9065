import pytest

from spacy_headsup.evaluation import score_trees
from spacy_headsup.render.comparing import compared, counted
from spacy_headsup.trees import read_treebank


def sentence(labels):
    """The labels are those over "to go", from the top."""
    phrase = "".join(f"({label} " for label in labels.split()) + "(TO to) (VB go)"
    return f"(S (NP (PRP We)) (VP (VBD tried) {phrase}{')' * len(labels.split())}))\n"


@pytest.mark.parametrize(
    ("ours", "gold", "shown", "wrong_labels"),
    [
        ("S VP", "VP", {"S ≠ ∅": "mislabelled unscored", "VP": "correct"}, 1),
        ("VP", "S VP", {"VP": "correct"}, 1),
        ("SBAR VP", "S VP", {"SBAR ≠ S": "mislabelled unscored", "VP": "correct"}, 1),
        ("S PP", "S VP", {"S": "correct", "PP ≠ VP": "mislabelled unscored"}, 1),
        ("NP PP", "S VP", {"NP ≠ S": "mislabelled unscored", "PP ≠ VP": "mislabelled"}, 2),
        ("X", "S VP", {"X": "correct"}, 0),
        ("S VP", "", {"S": "extra unscored", "VP": "extra"}, 0),
        ("", "S VP", {}, 0),
    ],
)
def test_nodes_that_agree_are_paired_first(tmp_path, ours, gold, shown, wrong_labels):
    (tmp_path / "a.mrg").write_text(sentence(ours) + sentence(gold))
    guess, truth = read_treebank(tmp_path / "a.mrg").trees
    (tree, marks), _ = both = compared(guess.tree, truth)
    over_to_go = {at: node.label for at, node in enumerate(tree.nodes) if node.span == (2, 4)}
    assert {label: marks.get(at) for at, label in over_to_go.items()} == shown
    counts = counted(*both)
    f1 = 200 * counts["correct"] / (2 * counts["correct"] + counts["extra"] + counts["missed"])
    assert f1 == pytest.approx(score_trees([guess.tree], [truth]).sentence_f1)
    assert counts["mislabelled"] == wrong_labels
