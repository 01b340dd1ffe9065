"""Tokens and sentences that are cut anew, edits to the file, and changes that are not accepted."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_headsup import HeadsupError
from spacy_headsup.annotation.accepted import AcceptedTrees
from spacy_headsup.annotation.draft import Draft, labels_at
from spacy_headsup.annotation.guessing import Guesser
from spacy_headsup.annotation.keys import read_tree
from spacy_headsup.annotation.listing import key_named, listed
from spacy_headsup.annotation.session import Session
from spacy_headsup.trees import Arcs, Node, Sentence, Tree, read_treebank, to_brackets

TEXT = "We met Mr. | Smith today . | It rains it pours . | You cannot go ."
SENTENCES = TEXT.split(" | ")


def flat_trees(sentences, whole=None, source=None):
    for sentence in sentences:
        size = len(sentence)
        arcs = Arcs((None, *[0] * (size - 1)), ("root", *["obj"] * (size - 1)))
        yield Tree(sentence.tokens, (Node(0, size, "S"),), ("W",) * size, arcs)


def started(output, text=TEXT, learner=None):
    """Start a session whose parser gives flat trees, with arcs."""
    sentences = [Sentence.from_tokens(line.split()) for line in text.split("|")]
    with AcceptedTrees.opened(output) as accepted:
        guesser = Guesser(SimpleNamespace(parse=flat_trees), None)
        session = Session(sentences, accepted, guesser, learner, "text")
    session.go_on()
    return session


def shown(session):
    return session.shown and " ".join(session.shown.draft.sentence.tokens)


def saved(output):
    return [" ".join(gold.tree.tokens) for gold in read_treebank(output).trees]


def accept_all(session):
    for _ in range(40):
        if session.shown is None:
            return
        session.accept()
    pytest.fail("It never ends.")


def relabel(session, label):
    session.correct(lambda draft: draft.with_node((0, len(draft.tree)), 0, (label,)))


def root(session):
    return session.shown.draft.tree.nodes[0].label


def edit(output, old, new):
    assert old in output.read_text()
    output.write_text(output.read_text().replace(old, new))


def draft_of(brackets):
    tree = read_tree(brackets)
    return Draft(Sentence.from_tokens(tree.tokens), tree)


VERB_PHRASE = "(VP (C cannot) (D go))"
DRAFT = draft_of(f"(S (NP-SBJ-1 (A New) (B York)) (S {VERB_PHRASE}) (E .))")


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda d: d.with_words((2, 3), ["can", "not"]), "(C cannot)", "(C can) (C not)"),
        (lambda d: d.with_words_joined((0, 2)), "(A New) (B York)", "(A New_York)"),
        (lambda d: d.with_node((2, 4), 0, ()), f"(S {VERB_PHRASE})", VERB_PHRASE),
        (lambda d: d.with_node((2, 4), 1, ()), VERB_PHRASE, "(C cannot) (D go)"),
        (lambda d: d.with_node_above((0, 2), 0, ("Q",)).with_node((0, 2), 1, ()), "NP-SBJ-1", "Q"),
        (lambda d: d.with_roles((0, 2), 0, ["LOC", "PRD"]), "-SBJ", "-LOC-PRD"),
        (lambda d: d.with_roles((0, 2), 0, []), "-SBJ", ""),
        (lambda d: d.with_roles((2, 4), 1, ["PRD"]), "VP", "VP-PRD"),
    ],
)  # fmt: skip
def test_a_step_changes_only_what_it_names(change, old, new):
    assert to_brackets(change(DRAFT).tree) == to_brackets(DRAFT.tree).replace(old, new)


def test_the_phrases_on_each_side_outlive_a_cut_and_those_across_it_go():
    cut = DRAFT.split_before(3)
    assert list(map(to_brackets, cut.trees)) == [
        "(S (NP-SBJ-1 (A New) (B York)) (C cannot))",
        "(S (D go) (E .))",
    ]
    assert cut.earlier is DRAFT and cut.rejoined().sentence == DRAFT.sentence
    assert to_brackets(DRAFT.with_words_joined((1, 3)).tree) == (
        "(S (A New) (B York_cannot) (D go) (E .))"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda draft: draft.split_before(0), "second sentence starts"),
        (lambda draft: draft.with_words((0, 1), []), "cannot be removed"),
        (lambda draft: draft.with_words((0, 1), ["a"] * 250), "at most 250"),
        (lambda draft: draft.with_words_joined((4, 6)), "not in this sentence"),
        (lambda draft: draft.with_roles((1, 3), 0, ["SBJ"]), "Only a phrase"),
    ],
)
def test_a_step_that_cannot_be_is_refused(change, message):
    with pytest.raises(HeadsupError, match=message):
        change(DRAFT)


@pytest.mark.parametrize("keeps_journal", [True, False])
def test_what_was_cut_anew_is_not_offered_again(output, keeps_journal):
    session = started(output)
    session.join(is_before=False), session.accept()
    session.correct(lambda draft: draft.split_before(2)), session.accept()
    assert shown(session) == "it pours ."
    session.accept()
    session.correct(lambda draft: draft.with_words((1, 2), ["can", "not"])), session.accept()
    if not keeps_journal:
        session.accepted.journal.path.unlink()
    for each in (session, started(output)):
        assert each.shown is None and each.left == 0
    assert saved(output) == [
        "We met Mr. Smith today .",
        "It rains",
        "it pours .",
        "You can not go .",
    ]


def test_joining_accepted_sentences_replaces_both_and_keeps_their_phrases(output):
    session = started(output)
    session.correct(lambda draft: draft.with_phrase((1, 3), ("VP",))), session.accept()
    session.join(is_before=True)
    assert labels_at(session.shown.draft.tree, (1, 3)) == ("VP",)
    session.correct(lambda draft: draft.earlier), accept_all(session)
    session.go_to(("Smith", "today", ".")), session.join(is_before=True), session.accept()
    assert saved(output) == ["We met Mr. Smith today .", *SENTENCES[2:]]
    assert started(output).shown is None


def test_the_rest_of_an_accepted_tree_waits_with_its_corrections(output):
    session = started(output, "It rains it pours .")
    session.correct(lambda draft: draft.with_phrase((2, 4), ("MINE",))), session.accept()
    session.go_back(), session.correct(lambda draft: draft.split_before(2)), session.accept()
    session = started(output, "It rains it pours .")
    assert labels_at(session.shown.draft.tree, (0, 2)) == ("MINE",)
    accept_all(session)
    assert saved(output) == ["It rains", "it pours ."]


def test_a_repeated_sentence_is_joined_in_one_place_only(output):
    session = started(output, "No . | 5 left . | No . | Go .")
    session.accept(), session.join(is_before=True), accept_all(session)
    assert saved(output) == ["No .", "No . 5 left .", "Go ."]


STEPS = {
    "accept": lambda session, at: session.accept(),
    "skip": lambda session, at: session.skip(),
    "back": lambda session, at: session.go_back(),
    "work": lambda session, at: session.go_to_work(),
    "join": lambda session, at: session.join(is_before=at % 2 == 0),
    "undo": lambda session, at: session.correct(lambda draft: draft.earlier),
    "cut": lambda session, at: session.correct(lambda draft: draft.split_before(at)),
    "glue": lambda session, at: session.correct(lambda d: d.with_words_joined((at - 1, at + 1))),
    "label": lambda session, at: relabel(session, f"L{at}"),
}


@given(st.lists(st.tuples(st.sampled_from([*STEPS, "restart"]), st.integers(1, 3)), max_size=25))
@settings(max_examples=40, deadline=None)
def test_each_word_is_saved_once_whatever_is_done(tmp_path_factory, steps):
    output, text = tmp_path_factory.mktemp("trees") / "a.mrg", "a b c | d e | f g h i | j k"
    session = started(output, text)
    for name, at in steps:
        if name == "restart":
            session.note_unfinished()
            session = started(output, text)
            continue
        try:
            STEPS[name](session, at)
        except HeadsupError as error:
            assert "file" not in str(error)
    accept_all(session)
    assert sorted(filter(str.isalpha, "".join(saved(output)))) == list("abcdefghijk")
    assert not session.unsaved and started(output, text).shown is None


def test_a_mend_that_is_not_accepted_is_flagged_and_comes_first_next_time(output):
    session = started(output)
    session.accept(), session.go_back(), relabel(session, "MINE"), session.skip()
    assert [each.key[0] for each in session.unsaved] == ["We"]
    session = started(output)
    assert root(session) == "MINE" and session.shown.is_changed and "MINE" not in output.read_text()
    session.correct(lambda draft: draft.earlier), session.skip()
    assert not session.unsaved and shown(started(output)) == SENTENCES[1]


@pytest.mark.parametrize("first_version", ["ours", "by hand", "foreign"])
@pytest.mark.parametrize(("answer", "label"), [("accept", "MINE"), ("skip", "OLD")])
def test_a_mend_that_an_older_copy_undid_is_offered_again(output, first_version, answer, label):
    if first_version == "foreign":
        output.write_text("(OLD (W We) (W met) (W Mr.))\n")
    session = started(output)
    if first_version != "foreign":
        relabel(session, "OLD" if first_version == "ours" else "HAND"), session.accept()
        output.write_text(output.read_text().replace("HAND", "OLD"))
    older = output.read_bytes()
    session.go_back(), relabel(session, "MINE"), session.accept()
    output.write_bytes(older)
    session.skip()
    for each in (session, session := started(output)):
        assert root(each) == "MINE" and "older form" in each.shown.note
    getattr(session, answer)()
    assert output.read_text() == f"({label} (W We) (W met) (W Mr.))\n"
    assert shown(started(output)) == SENTENCES[2]


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [("accept", ["It rains", "it pours ."]), ("skip", ["It rains it pours ."])],
)
def test_a_cut_that_an_older_copy_undid_is_offered_again(output, answer, wanted):
    session = started(output, SENTENCES[2])
    session.accept()
    older = output.read_bytes()
    session.go_back(), session.correct(lambda draft: draft.split_before(2)), accept_all(session)
    output.write_bytes(older)
    getattr(session := started(output, SENTENCES[2]), answer)()
    accept_all(session)
    assert saved(output) == wanted and started(output, SENTENCES[2]).shown is None


def test_no_words_are_lost_with_an_older_copy_that_has_half_of_a_join(output):
    session = started(output)
    session.accept()
    older = output.read_bytes()
    session.join(is_before=True), session.accept()
    output.write_bytes(older)
    (session := started(output)).skip(), accept_all(session)
    assert sorted(saved(output)) == sorted(["We met Mr. Smith today .", *SENTENCES[2:]])


@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Smith", "Wojciechowski"),
        ("(W today)", "(NP (W to) (W dai))"),
        ("(W rains) (W it)", "(W rains))\n(S (W it)"),
        ("(W Mr.))\n(S ", "(W Mr.) "),
    ],
)
def test_an_edit_to_the_files_words_stands(output, old, new, is_running):
    session = started(output)
    session.accept(), session.accept(), session.accept(), session.go_back()
    edit(output, old, new)
    edited = saved(output)
    accept_all(session if is_running else started(output))
    assert saved(output) == [*edited, SENTENCES[3]] and started(output).shown is None


def test_a_lost_tree_is_not_taken_for_an_edit_of_one_that_was_there_before(output):
    output.write_text(older := "(S (W We) (W met) (W Mrs.))\n")
    started(output).accept()
    output.write_text(older)
    assert "not in the file" in started(output).shown.note


@pytest.mark.parametrize(
    ("text", "label", "tag"),
    [("Hello", "clause", "word"), ("שלום", "משפט", "שם"), ("Cats and dogs", "group", "and")],
)
def test_labels_that_look_like_words_are_saved_and_read_back(output, text, label, tag):
    session = started(output, text)
    relabel(session, label)
    for at in range(len(text.split())):
        session.correct(lambda draft, at=at: draft.with_tag(at, tag))
    tree = session.shown.draft.tree
    session.accept()
    assert read_treebank(output).trees[0].tree == tree
    (session := started(output, text)).go_back()
    assert session.shown.draft.tree == tree


def test_the_parsers_arcs_reach_neither_a_draft_nor_a_lesson(output):
    taught = []
    learner = SimpleNamespace(learn=taught.extend, save=str)
    session = started(output, learner=learner)
    session.join(is_before=False), session.correct(lambda draft: draft.split_before(4))
    assert [tree.arcs for tree in session.shown.draft.trees] == [None, None]
    session.accept(), session.ask_to_learn()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Guesser, "doubts", lambda *_: [])
        session.work()
    assert [tree.arcs for tree in taught] == [None]


def test_a_tree_is_found_by_word_label_or_number_and_one_step_leads_back(output):
    session = started(output, "Café open | Shop shut | Bar 1 open | Last one")
    session.accept(), relabel(session, "FRAG"), session.accept(), session.accept()
    for query, numbers in {"": "123", "CAFE": "1", "FRAG": "2", "3": "3", "open bar": "3"}.items():
        assert "".join(row["number"] for row in listed(session, query)["rows"]) == numbers
    session.go_to(key_named(session, listed(session, "cafe")["rows"][0]["item"]))
    assert shown(session) == "Café open"
    session.go_to_work()
    assert shown(session) == "Last one"


def test_roles_are_suggested_unless_the_treebank_does_without(start, output):
    for first, wanted in [("(S (UH Hi))", True), ("(S (NP (PRP We)) (VP (VBD left)))", False)]:
        output.write_text(first)
        with start() as session:
            assert ("NP-SBJ" in to_brackets(session.shown.draft.tree)) == wanted


def test_a_journal_of_version_2_opens_and_tells_an_older_copy(output):
    head = '\n{"format": "headsup-journal", "version": 2, '
    old, new = (f"({label} (W We) (W met) (W Mr.))" for label in ("OLD", "NEW"))
    events = [f'"accepted": "{tree}", "corrections": 1}}' for tree in (old, new)]
    events.append('"skipped": ["Smith", "today", "."]}')
    output.with_name(".trees.mrg.headsup-journal").write_text("".join(head + e for e in events))
    output.write_text(old)
    accept_all(started(output))
    assert output.read_text().startswith(new) and saved(output)[-1] == SENTENCES[1]
