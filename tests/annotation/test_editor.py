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
from spacy_headsup.trees import read_treebank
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
        expect(page.locator("#selected")).to_have_text("Selected: The old ferry · NP")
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
    assert output.read_text().startswith("(S (NP (ART The) (<i> (B (JJ old) (NN ferry)))) (VP")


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
        page.dispatch_event("#board", "keydown", {"key": "פ", "code": "KeyP"})
        expect(page.locator(".yours").first).to_have_attribute("data-start", "2")
        page.click("#accept")
        wait_for(page, "זה")
        press(other, "Enter")
        expect(other.locator("#problem")).to_contain_text("another tab")
        other.close(), page.goto("about:blank")
    [gold] = read_treebank(output).trees
    assert (2, 4) in gold.tree.inner_spans()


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
