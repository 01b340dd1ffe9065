import errno
import os
import threading

import pytest
import spacy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from projects.reports.simulated_user import next_phrase
from spacy_headsup import HeadsupError
from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.annotation.draft import bare_nodes, labels_at
from spacy_headsup.annotation.guessing import Remembering
from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.runs.annotate import annotating
from spacy_headsup.trees import Sentence, read_treebank, to_brackets
from tests.support import DEMO_TREES, headsup

# The last tree is the parser's. It is a clause, which the small model takes for a fragment.
UNEDITED = ("S", "Dogs"), ("FRAG", "Dogs")


def first_word(session):
    return session.shown.draft.sentence.tokens[0]


def relabel(session, label):
    session.correct(lambda draft: draft.with_phrase(draft.tree.nodes[0].span, (label,)))


def roots(output):
    return [(gold.tree.nodes[0].label, gold.tree.tokens[0]) for gold in read_treebank(output).trees]


def test_the_rest_is_parsed_again_around_a_choice(start):
    with start() as session:
        draft = session.guesser.draft(Sentence.from_tokens(["We", "saw", "it", "."]))
        made = draft.with_phrase((0, 2), ("MINE", "TOO")).with_tag(1, "V")
        wanted = "(S (MINE (TOO (NP-SBJ (PRP We)) (V saw))) (NP-OBJ (PRP it)) (. .))"
        assert to_brackets(made.tree) == wanted
        # A later choice overrules one that it crosses, and the parser names the phrase.
        again = made.with_phrase((1, 3))
        assert labels_at(again.tree, (1, 3)) == ("VP",) and not labels_at(again.tree, (0, 2))
        assert (again.corrections, again.earlier, again.tree.tags[1]) == (3, made, "V")
        assert draft.with_phrase((1, 3)).corrections == 0


CHANGES = st.tuples(
    st.integers(0, 11), st.integers(1, 12), st.sampled_from([None, (), ("A",), ("B", "C")])
)


@pytest.mark.parametrize("labels", [True, False])
def test_every_choice_stands_until_another_crosses_it(start, labels):
    sentence = Sentence.from_tokens(
        ["Yes", ",", "the", '"', "old", '"', "ferry", "(", "ours", ")", "left", "."]
    )
    with start(method="small", lang="en", labels=labels) as session:

        @given(st.lists(CHANGES, max_size=8))
        @settings(suppress_health_check=[HealthCheck.nested_given])
        def check(changes):
            draft = session.guesser.draft(sentence)
            for first, width, chain in changes:
                span = first, min(first + width, 12)
                if chain != () or (span != (0, 12) and labels_at(draft.tree, span)):
                    draft = draft.with_phrase(span, chain)
                    assert chain in (None, draft.chosen[span])
                assert all(labels_at(draft.tree, at) == chain for at, chain in draft.chosen.items())

        check()


def test_corrections_reach_every_gold_tree(start):
    with start(method="small", lang="en", function_tags=False) as session:
        for gold in read_treebank(DEMO_TREES).trees:
            draft = session.guesser.draft(gold.sentence)
            while change := next_phrase(draft, gold):
                draft = draft.with_phrase(*change)
            assert bare_nodes(draft.tree.select(gold.is_scored)) == bare_nodes(gold.scored)


@pytest.mark.parametrize("label", ["a(b", "x" * 41, "ID", "-NONE-", "a\\", "\x00", "\ud800"])
def test_a_label_that_a_treebank_cannot_hold_is_refused(start, label):
    with start() as session, pytest.raises(HeadsupError):
        relabel(session, label)


def test_the_least_sure_sentence_comes_first_and_a_skipped_one_last(start):
    lines = ["We left .", "Buffalo that of buffalo the if not very buffalo and", "It rains ."]
    with start(lines, "unsure") as session:
        assert first_word(session) == "Buffalo"
        session.skip()
    with start(lines, "unsure") as session:
        session.accept(), session.accept()
        assert first_word(session) == "Buffalo"
        session.accept()
        assert session.shown is None and session.left == 0


def test_going_back_replaces_one_tree_and_keeps_unfinished_work(start, output):
    with start() as session:
        session.accept()
    output.write_text("# Mine\n" + output.read_text().replace(" (VP", "\n  (VP") + "# End\n")
    with start() as session:
        relabel(session, "LATER")
        session.go_back()
        relabel(session, "FIRST")
        session.accept(), session.accept(), session.accept()
        assert list(session.accepted.journal.corrections.values()) == [1, 1, 0]
    assert roots(output) in ([("FIRST", "The"), ("LATER", "She"), last] for last in UNEDITED)
    assert output.read_text().splitlines()[::2] == [
        "# Mine",
        "# End",
        to_brackets(session.trees.popitem()[1]),
    ]
    assert read_treebank(output).trees[2].tree.tokens[2:5] == ("(", "<b>loudly</b>", ")")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_by_hand_is_kept_and_never_overwritten_unseen(start, output, encoding):
    def edit(old, new):
        text = output.read_text().replace(old, new, 1)
        output.write_text(text.rstrip(), encoding, newline="\r\n")

    with start() as session:
        session.accept()
        edit("(S ", "(HAND ")
        session.accept(), session.go_back()
        edit("(S ", "(TOO ")
        session.accept()
        assert "changed in the file" in session.shown.note
        session.accept(), session.accept()
    assert roots(output) in ([("HAND", "The"), ("TOO", "She"), last] for last in UNEDITED)


def test_a_tree_that_an_old_copy_wiped_out_comes_back(start, output):
    with start() as session:
        session.accept()
        old = output.read_bytes()
        relabel(session, "MINE")
        session.accept()
    output.write_bytes(old)
    with start() as session:
        assert "not in the file" in session.shown.note
        session.accept()
    assert roots(output) == [("S", "The"), ("MINE", "She")]


@pytest.mark.parametrize(("slip", "message"), [("(S (NP", "line 2"), ("/* A note", "comment")])
def test_a_slip_in_the_file_is_named_and_loses_nothing(start, output, slip, message):
    with start() as session:
        session.accept()
        sound = output.read_text()
        output.write_text(sound + slip)
        relabel(session, "MINE")
        with pytest.raises(HeadsupError, match=message):
            session.accept()
        assert output.read_text() == sound + slip
        output.write_text(sound)
        session.accept()
    assert roots(output) == [("S", "The"), ("MINE", "She")]


@pytest.mark.parametrize("writes", [0, 1])
def test_a_full_disk_loses_nothing(start, output, monkeypatch, writes):
    def fsync(_, room=iter(range(writes))):  # noqa: B008
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with start() as session:
        session.accept()
        relabel(session, "MINE")
        with monkeypatch.context() as patch, pytest.raises(HeadsupError, match="No space"):
            patch.setattr(os, "fsync", fsync)
            session.accept()
        assert roots(output) == [("S", "The")] and not list(output.parent.glob("*.tmp"))
        with session.accepted.journal.path.open("ab") as journal:
            journal.write(b'\n{"format": "headsup-jou')
        session.accept()
    output.unlink()
    with start() as session:
        session.accept(), session.accept()
    assert roots(output) == [("S", "The"), ("MINE", "She")]


def test_a_second_run_and_a_file_that_is_no_treebank_are_refused(start, output, tmp_path):
    errors = []

    def second():
        with pytest.raises(HeadsupError) as caught, AcceptedTrees.opened(output):
            pass
        errors.append(str(caught.value))

    with start():
        (thread := threading.Thread(target=second)).start()
        thread.join()
    assert "Another run is writing" in errors[0]
    output.write_text("My notes.")
    for name, message in ((output, "no treebank"), (tmp_path / "text.txt", "is the input")):
        assert message in headsup("annotate", tmp_path / "text.txt", "-o", name, "--force").err
    assert output.read_text() == "My notes."


def test_learning_serves_the_next_sentences_and_the_next_run(start, tiny_pipeline, tmp_path):
    options = {"pipeline": tiny_pipeline, "method": "refined"}
    with start(**options) as session:
        with pytest.raises(HeadsupError, match="Accept some"):
            session.ask_to_learn()
        relabel(session, "MINE")
        session.accept(), session.ask_to_learn(), session.work(), session.skip()
        assert "MINE" in to_brackets(session.shown.draft.tree)
    with start(**options) as session:
        assert "MINE" in to_brackets(session.shown.draft.tree)
    assert "MINE" in spacy.load(tmp_path / "trees_parser")("We left")[:]._.parse_string


def test_a_method_that_cannot_learn_says_so(start):
    with start() as session:
        session.accept(), session.ask_to_learn(), session.work()
        assert '"refined"' in session.learning_note and not session.is_learning


def test_remembered_states_give_the_same_trees(load_tiny):
    parser = load_tiny(method="refined").get_pipe("headsup_parser").core()
    sentences = [gold.sentence for gold in read_treebank(DEMO_TREES).trees]
    sentences += [Sentence.from_tokens(tokens) for tokens in (["word", "and"] * 70, ["."])]
    source, wanted = Remembering(parser.encoder), list(map(bare_nodes, parser.parse(sentences)))
    parser.parse(sentences[::-2], source=source)
    assert list(map(bare_nodes, parser.parse(sentences, source=source))) == wanted


def test_each_treebank_has_a_parser_of_its_own_as_private_as_itself(tiny_pipeline, tmp_path):
    (text := tmp_path / "text.tok").write_text("We left .")
    options = ParserOptions(pipeline=tiny_pipeline, method="refined")
    for name in ("he.v1", "he.v2"):
        (treebank := tmp_path / f"{name}.mrg").touch(0o600)
        with annotating(str(text), treebank, None, Reading(), options, "text") as (session, _):
            session.accept(), session.ask_to_learn(), session.work()
        saved = [tmp_path / f"{name}_parser", *(tmp_path / f"{name}_parser").rglob("*")]
        assert saved[0] / "vocab" / "strings.json" in saved
        assert os.name != "posix" or not any(path.stat().st_mode & 0o077 for path in saved)
