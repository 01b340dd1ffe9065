"""The server and its page. Every request here goes to a server that the test has started."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from itertools import chain, repeat
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import spacy

from spacy_headsup.annotation.routes import MAX_REQUEST_BYTES, serving
from spacy_headsup.benchmarks import editor
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import read_treebank, to_brackets
from tests.support import ROOT

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def status_of(address, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("POST" if body else "GET", path, body, headers)
    return connection.getresponse().status


def test_only_our_own_page_is_answered(start, output):
    with start() as session, serving(session) as address:
        parts, accept = urlsplit(address), json.dumps({"name": "accept", "revision": 1})
        state = f"/state?{parts.query}"
        assert parts.hostname == "127.0.0.1" and status_of(address, f"/?{parts.query}") == 200
        for path in ("/", "/state", "/state?token=", "/state?token=%C3%A9", f"{state}x"):
            assert status_of(address, path) == status_of(address, path, accept) == 403
        for headers in (
            {"Host": f"a.test:{parts.port}"},
            {"Origin": "http://a.test"},
            {"Origin": "null"},
        ):
            assert status_of(address, state, accept, **headers) == 403
        assert status_of(address, state, accept + " " * MAX_REQUEST_BYTES) == 413
        for body in ("{", "[]", '{"name": "format", "revision": 1}', "[" * 4000):
            assert status_of(address, state, body) == 400
        assert status_of(address, state, '{"name": "make", "revision": 1, "end": 99}') == 422
        assert not output.exists()
        assert [status_of(address, state, accept) for _ in range(2)] == [200, 409]
    assert len(read_treebank(output).trees) == 1


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def wait_for(page, word):
    expect(page.locator(".word").first).to_have_text(word)


def test_the_keyboard_corrects_undoes_skips_and_goes_back(start, output, visit):
    with start() as session, serving(session) as address:
        page = visit(address)
        wait_for(page, "The")
        press(page, "ArrowRight Shift+ArrowRight l")
        page.keyboard.type("<i> B\n")
        expect(page.locator(".yours .label")).to_have_text(["<i>", "B"])
        press(page, "ArrowUp")
        expect(page.locator("#selected")).to_have_text("Selected: The old ferry · NP-SBJ")
        press(page, "Delete")
        expect(page.locator("#selected")).to_contain_text("no phrase")
        press(page, "u")
        expect(page.locator("#selected")).to_contain_text("NP")
        press(page, "Home t")
        page.keyboard.type("ART\n\n")
        wait_for(page, "She")
        press(page, "s")
        wait_for(page, "Dogs")
        assert (
            page.text_content(".text") == "Dogs bark (<b>loudly</b>)."
            and not page.locator("b").count()
        )
        for word in ("She", "The"):
            press(page, "b")
            wait_for(page, word)
        expect(page.locator("#plot rect title")).to_have_text(["Sentence 1: 2"])
        page.goto("about:blank")
    assert output.read_text().startswith("(S (NP-SBJ (ART The) (<i> (B (JJ old) (NN ferry)))) (VP")


def test_right_to_left_the_mouse_and_a_second_tab(start, output, visit, browser):
    with start(["Google פתחה משרד חדש", "זה טוב"]) as session, serving(session) as address:
        page, other = visit(address), browser.new_page()
        other.goto(address)
        wait_for(page, "Google"), wait_for(other, "Google")
        words = page.locator(".word")
        assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]
        press(page, "ArrowLeft Shift+ArrowLeft")
        expect(page.locator(".text .lit")).to_have_text(["פתחה", "משרד"])
        words.nth(2).drag_to(words.nth(3))
        page.dispatch_event("#board", "keydown", {"key": "ך", "code": "KeyL"})
        page.keyboard.type("צירוף\n")
        expect(page.locator(".yours").first).to_have_attribute("data-start", "2")
        page.click("#accept")
        wait_for(page, "זה")
        press(other, "Enter")
        expect(other.locator("#problem")).to_contain_text("another tab")
        other.close(), page.goto("about:blank")
    [gold] = read_treebank(output).trees
    assert (2, 4) in gold.tree.inner_spans()


# Its tree is higher and wider than the screen.
TALL = "She said " + "that he thought " * 9 + "that the old ferry cannot leave ."
SCREENS = {"laptop": {"width": 1280, "height": 640}, "phone": {"width": 375, "height": 667}}


def assert_in_view(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


def click(page, *targets):
    """Click where each now is. Playwright's own click would first scroll it into view."""
    for target in targets:
        page.wait_for_function("() => !isBusy")
        assert_in_view(page, target)
        box = page.locator(target).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def choice(text):
    return f"#choices button:text-is('{text}')"


@pytest.mark.parametrize(
    ("hand", "screen"), [("mouse", "laptop"), ("mouse", "phone"), ("keys", "laptop")]
)
def test_a_label_is_set_on_a_tall_tree_with_the_buttons_in_view(start, output, visit, hand, screen):
    with start([TALL]) as session, serving(session) as address:
        (page := visit(address)).set_viewport_size(SCREENS[screen])
        wait_for(page, "She")
        assert page.locator(".tree").bounding_box()["height"] > SCREENS[screen]["height"]
        if hand == "mouse":
            page.locator(".scroll").hover(), page.mouse.wheel(5000, 5000)
            first, last = (page.locator(".word", has_text=word) for word in ("old", "ferry"))
            expect(first).to_be_in_viewport(ratio=0.99)
            first.drag_to(last)
            click(page, "#label", choice("NML"))
        else:
            press(page, "End ArrowLeft ArrowLeft ArrowLeft Shift+ArrowLeft l N M L Enter")
        expect(page.locator("#selected")).to_have_text("Selected: old ferry · NML")
        assert_in_view(page, ".selected .label", "#accept", "#undo", "#label", "#note")
        click(page, "#fit") if hand == "mouse" else press(page, "0")
        assert_in_view(page, ".tree")
        click(page, "#accept") if hand == "mouse" else press(page, "Enter")
        expect(page.locator("#progress")).to_have_text("1 accepted, 0 to go")
        page.goto("about:blank")
    assert "(NML (JJ old) (NN ferry))" in output.read_text()


@pytest.mark.parametrize("hand", ["mouse", "keys"])
def test_words_sentences_and_roles_are_corrected_by_either_hand(start, output, visit, hand):
    with (
        start(["We left St.", "Paul for New York it cannot rain"]) as session,
        serving(session) as address,
    ):
        wait_for(page := visit(address), "We")
        if hand == "mouse":
            word = ".text span:text-is('{}')".format
            click(page, "#join-after", word("New"), "#join-words", word("cannot"), "#words")
            click(page, choice("can | not"), word("it"), "#split", word("St."), "#join-words")
            click(page, "#undo", word("We"), "#role", choice("LOC"), "#accept", "#accept")
            click(page, "#list", "#rows button:has-text('York')")
        else:
            right = "ArrowRight "
            press(page, f". {5 * right} j {2 * right} x {3 * right} Space Enter Home {6 * right} c")
            press(page, f"Home {2 * right} j u Home r L O C Enter Enter Enter / y o r Enter")
        expect(page.locator("#note")).to_have_text("You have accepted this tree.")
        wait_for(page, "We")
        page.goto("about:blank")
    trees = [gold.tree.tokens for gold in read_treebank(output).trees]
    assert trees == [("We", "left", "St.", "Paul", "for", "New_York"), ("it", "can", "not", "rain")]
    assert output.read_text().startswith("(S (NP-LOC (PRP We))")


def test_no_typing_and_no_mend_is_lost_in_silence(start, output, browser):
    with (
        start(["The ferry left .", "She saw the man .", "It rains .", "We left ."]) as session,
        serving(session) as address,
    ):
        (page := browser.new_page()).goto(address)
        wait_for(page, "The")
        press(page, "ArrowUp l A (")
        click(page, "#accept")
        expect(page.locator("#problem")).to_contain_text("round bracket")
        expect(page.locator("#naming input")).to_have_value("A(")
        press(page, "Backspace")
        click(page, "#accept")
        wait_for(page, "She")
        assert output.read_text().startswith("(S (A (DT The)")
        with session.lock:  # The server answers nothing until all of these are pressed.
            press(page, "Enter l S B N Enter")
        expect(page.locator(".yours .label")).to_have_text(["SBN"])
        press(page, "Enter b b l B")
        click(page, ".text span:text-is('man')")
        expect(page.locator("#note")).to_contain_text("Changed, not saved")
        press(page, "w")
        expect(page.locator("#unsaved")).to_contain_text("not saved")
        with page.expect_event("dialog") as warning:
            page.evaluate("() => void setTimeout(() => location.reload())")
        assert warning.value.type == "beforeunload"
        warning.value.dismiss(), page.close()
    with start() as session:
        assert "(B (PRP She))" in to_brackets(session.shown.draft.tree)


def test_one_node_of_two_is_removed_and_a_fold_outlives_that(start, output, visit):
    output.write_text("(S (NP (A We) (A all)) (S (VP (B to) (C go))))\n")
    with start() as session, serving(session) as address:
        wait_for(page := visit(address), "The")
        press(page, "b ArrowUp f End ArrowUp ArrowUp Delete")
        expect(page.locator(".label")).to_have_text(["S", "NP", "VP"])
        expect(page.locator(".summary")).to_have_text("We all")
        press(page, "Enter")
        wait_for(page, "The")
        page.goto("about:blank")
    assert output.read_text() == "(S (NP (A We) (A all)) (VP (B to) (C go)))\n"


@pytest.mark.slow
def test_it_learns_and_a_kill_loses_nothing(start, output, browser, tiny_pipeline, tmp_path):
    (text := tmp_path / "a.txt").write_text("Dogs bark. Cats purr. Birds sing.")
    options = "--pipeline", tiny_pipeline, "--method", "refined", "--order", "text", "-o", output
    command = [sys.executable, "-m", "spacy_headsup", "annotate", text, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        try:
            (page := browser.new_page()).goto(server.stdout.readline())
            wait_for(page, "Dogs")
            press(page, "ArrowUp l")
            page.keyboard.type("CLAUSE\n\n")
            wait_for(page, "Cats")
            press(page, "n")
            expect(page.locator("#learning")).to_contain_text("is saved in", timeout=120_000)
            press(page, "Enter")
            expect(page.locator(".label")).to_have_text(["CLAUSE"])
        finally:
            server.kill()
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("has stopped")
    page.close()
    assert [gold.sentence.text for gold in read_treebank(output).trees] == [
        "Dogs bark.",
        "Cats purr.",
    ]
    assert spacy.load(tmp_path / "trees_parser")("Fish swim")[:]._.labels == ("CLAUSE",)
    with start(["Dogs bark .", "Cats purr .", "Birds sing ."]) as session:
        assert session.shown.key[0] == "Birds" and session.left == 1


def test_the_benchmark_times_corrections_also_while_learning(tiny_pipeline, monkeypatch):
    """The work is done, and is said to take these milliseconds."""
    durations = chain([90], [3] * 29, repeat(7))

    def timeit(work, number):
        work()
        return next(durations) / 1000

    clock = SimpleNamespace(timeit=timeit, repeat=lambda work, number, repeat: [0.012] * repeat)
    monkeypatch.setattr(editor, "timeit", clock)
    assert editor.measure(None, ParserOptions(pipeline=tiny_pipeline, method="refined")) == {
        "correction_ms": 3,
        "slowest_correction_ms": 90,
        "correction_ms_while_learning": 7,
        "slowest_correction_ms_while_learning": 7,
        "parsing_afresh_ms": 12,
        "correction_to_parsing_ratio": 0.25,
    }
