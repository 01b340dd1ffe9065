"""The app's server, without a browser."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import flask
import lxml.html
import pytest

from spacy_headsup import server
from spacy_headsup.app import keeping, uploads
from spacy_headsup.app.examples import EXAMPLES
from spacy_headsup.benchmarks import app as benchmark
from spacy_headsup.errors import HeadsupError
from spacy_headsup.processing import loading
from spacy_headsup.processing.batches import BatchParser
from spacy_headsup.runs import ParserOptions
from tests.relation_support import TEXT, give_trees
from tests.support import ROOT, headsup

FILES = {"source": "files"}
GERMAN = "Die alte Fähre hat den Hafen im Nebel verlassen, und niemand hat es gesehen."
TREEBANK = (
    "( (S (NP-SBJ-1 (DT The) (NN rope)) (VP (VBD was) (VP (VBN cut) (NP (-NONE- *-1)))) (. .)) )\n"
)


def add_all(app, folder):
    for file in folder.iterdir():
        app.add(file.name, file.read_bytes())


def shown(app, job, query=""):
    return lxml.html.fromstring(json.loads(app.fetch(job, "html", query))["html"])


def by_command(page):
    """Return what the command that the page shows writes."""
    _, *words = shlex.split(page.xpath("string(//*[@id='command']/code[@dir])"))
    assert headsup(*words).status in (0, 3)
    return Path(words[-1]).read_bytes()


@pytest.mark.parametrize(
    "question",
    [
        {"view": "measures", "by": "word"},
        {"view": "measures", "by": "record", "input": {**FILES, "lang": "de", "lines": "sentence"}},
        {"view": "search", "pattern": "NP < NN|NOUN=noun"},
        {"view": "search", "pattern": "NP", "show": "counts", "count_by": "head"},
        {"view": "search", "pattern": "-NONE- > NP"},
    ],
    ids=str,
)
def test_a_table_is_that_of_the_command_that_is_shown(app, essays, question):
    others = {"de.txt": GERMAN, "gold.mrg": TREEBANK, "empty.txt": "", "bad.pdf": "%PDF"}
    for name, text in others.items():
        (essays / name).write_text(text, "utf-8")
    add_all(app, essays)
    job = app.ask(**{"input": FILES, **question})
    assert app.fetch(job, "table") == by_command(shown(app, job))


def test_clauses_and_arcs_come_from_the_trees_relations(app, essays, monkeypatch):
    give_trees(monkeypatch)
    Path("pasted.txt").write_text(TEXT)
    job = app.ask(input={"text": TEXT}, view="clauses")
    page = shown(app, job)
    assert app.fetch(job, "table") == by_command(page)
    marked = [cell.text_content().split() for cell in page.xpath("//td[small]")]
    assert marked == [["had", "turned", "down", "not", "asserted"]]
    job = app.ask(input={"text": TEXT})
    assert len(shown(app, job, "arcs=true").xpath("//svg[@class='arcs']")) == 2
    assert b"nmod:poss" in app.fetch(job, "trees/2", "form=svg&arcs=true")


def test_a_picture_is_that_of_the_command_that_is_shown(app, essays):
    Path("pasted.txt").write_text(TREEBANK)
    look = "tags=false&roof=NP-SBJ&plain=true"
    for question in ({}, {"view": "search", "pattern": "VP < VBN", "show": "trees"}):
        job = app.ask(input={"text": TREEBANK}, **question)
        assert app.fetch(job, "trees/1", look) == by_command(shown(app, job, look))
    starts = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<svg", "forest": rb"\begin{forest}"}
    for form, start in starts.items():
        assert start in app.fetch(job, "trees/1", f"form={form}")[:200]


def test_files_are_parsed_once_until_they_change(app, essays, monkeypatch):
    parsed, calls = BatchParser.parsed, []
    monkeypatch.setattr(BatchParser, "parsed", lambda *given: calls.append(1) or parsed(*given))
    add_all(app, essays)
    for view in ("trees", "search", "measures"):
        assert app.ask(input=FILES, view=view, pattern="NP")["about"]["sentences"] == 7
    assert len(calls) == 1
    app.call("DELETE", "files", "name=ben.md")
    assert app.ask(input=FILES)["about"]["sentences"] == 5


def test_each_bad_file_is_named_with_its_cause(app):
    app.add("old.doc", b"text"), app.add("in/picture.txt", b"\x89PNG\0\0\1")
    alone = app.ask(input=FILES, view="measures")
    app.add("de.txt", GERMAN.encode())
    job = app.ask(input=FILES, view="measures")
    assert (alone["state"], job["state"]) == ("failed", "done")
    for files in (alone["about"]["files"], job["about"]["files"]):
        assert "Save it as .docx" in files["old.doc"]["problem"]
        assert "not text" in files["in/picture.txt"]["problem"]
    assert job["about"]["languages"] == ["de"] and "old.doc" not in str(job["notes"])
    assert "headsup-app" not in json.dumps([alone, job])


def test_long_answers_come_in_pages(app):
    job = app.ask(input={"text": TREEBANK * 45})
    for page, numbers in [(0, (1, 20)), (2, (41, 45)), (9, (41, 45))]:
        ids = shown(app, job, f"page={page}").xpath("//article/@id")
        assert (ids[0], ids[-1]) == tuple(f"s{number}" for number in numbers)


def test_the_plot_has_a_bar_for_each_file_in_proportion(app):
    app.add("short.txt", b"Dogs bark."), app.add("long.txt", b"The old dogs bark.")
    page = shown(app, app.ask(input=FILES, view="measures"), "plotted=words")
    assert page.xpath("//figure//bdi/text()") == ["long.txt", "short.txt"]
    assert page.xpath("//figure//rect/@width") == ["100.0%", "50.0%"]


ENGLISH_TREES = """
(S (NP-SBJ (DT The) (JJ old) (NN rope)) (VP (VBD was) (VP (VBN cut) (PP (IN by) (NP (NP (NN Bo))
  (CC and) (NP (NN Al)))))))
(SQ (VBD Did) (NP-SBJ (PRP you)) (VP (VB see) (NP-OBJ (NP (NP (NNS men)) (PP (IN in) (NP
  (NNS hats)))) (SBAR (WHNP (WP who)) (S (VP (VBD ran)))))))
"""
FOUND_IN_ENGLISH = {
    "… with an adjective": ["The old rope"],
    "… with a prepositional phrase": ["men in hats"],
    "Subjects": ["The old rope", "you"],
    "Objects": ["men in hats who ran"],
    "Subordinate clauses": ["who ran"],
    "Relative clauses": ["who ran"],
    "Passives": ["was cut by Bo and Al"],
    "Questions": ["Did you see men in hats who ran"],
    "Coordinations": ["Bo and Al"],
    "Phrases that begin with “by”": ["by Bo and Al"],
    "Verbs": ["was", "cut", "Did", "see", "ran"],
}


def test_the_examples_find_what_they_say(app):
    assert set(EXAMPLES) == {"Noun phrases", *FOUND_IN_ENGLISH}
    for meaning, expected in FOUND_IN_ENGLISH.items():
        english, other = EXAMPLES[meaning]
        job = app.ask(input={"text": ENGLISH_TREES}, view="search", pattern=english)
        assert shown(app, job).xpath("//mark/text()") == expected
        if other:  # A name of the English model's would be refused.
            assert app.ask(input={"text": GERMAN}, view="search", pattern=other)["state"] == "done"


def test_too_much_text_is_refused(app, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_TOKENS", 3)
    assert "at most 3 words" in app.ask(input={"text": "The old dogs bark."})["problem"]


def status_of(address, method, path, **headers):
    """No body is sent, whatever the headers promise."""
    connection = HTTPConnection(urlsplit(address).netloc, timeout=10)
    connection.request(method, path, headers=headers)
    return connection.getresponse().status


def test_an_upload_past_the_limit_is_refused_from_its_header(app):
    path = f"/files?{urlsplit(app.address).query}&name=big.txt"
    size = {"Content-Length": uploads.MAX_FILE_BYTES + 1}
    assert status_of(app.address, "PUT", path, **size) == 413
    assert status_of(app.address, "PUT", "/files?name=a.txt") == 403
    assert status_of(app.address, "PUT", path, Origin="http://a.test") == 403
    assert json.loads(app.call("GET", "state"))["files"] == []


def test_the_browser_gets_a_ticket_that_works_once(monkeypatch):
    opened, is_opened = [], threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda url: (opened.append(url), is_opened.set()))
    routes, options = flask.Blueprint("none", __name__), {"port": 0, "max_request_bytes": 9}
    with server.serving_routes(routes, command="app", opens_browser=True, **options) as address:
        assert is_opened.wait(10) and urlsplit(address).query not in opened[0]
        path = f"/?{urlsplit(opened[0]).query}"
        assert [status_of(address, "GET", path) for _ in range(2)] == [302, 403]


def test_uploads_stay_in_their_folder_and_none_replaces_another(tmp_path, monkeypatch):
    files = uploads.Uploads(tmp_path)
    for name in ("../a", "/a", "a/../../b", "..\\a", "C:a", "", "a\0", "a" * 300):
        with pytest.raises(HeadsupError):
            files.add(name, b"text")
    for data in (b"one", b"two", b"one", b"three"):
        files.add("Mr. X.txt.gz", data)
    assert files.sizes() == {"Mr. X.txt.gz": 3, "Mr. X (2).txt.gz": 3, "Mr. X (3).txt.gz": 5}
    for limit, value in [("MAX_TOTAL_BYTES", 14), ("MAX_FILES", 3)]:
        with monkeypatch.context() as patch, pytest.raises(HeadsupError, match=r"in all|at most"):
            patch.setattr(uploads, limit, value)
            files.add("more.txt", b"more")
    assert len(list(files.folder.iterdir())) == 3


HOLDING = """
import time
from spacy_headsup.app.uploads import Uploads, private_folder
with private_folder() as folder:
    Uploads(folder).add("essay.txt", b"Private.")
    print(folder, flush=True)
    time.sleep(60)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_no_upload_outlasts_the_program(name, tmp_path):
    options = {"cwd": ROOT, "env": {**os.environ, "TMPDIR": str(tmp_path)}, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
    usual = "from signal import *; signal(SIGINT, default_int_handler); signal(SIGHUP, SIG_DFL)"
    with subprocess.Popen([sys.executable, "-c", usual + HOLDING], **options, **pipes) as program:
        folder = Path(program.stdout.readline().strip())
        assert folder.stat().st_mode & 0o777 == 0o700 and list(tmp_path.rglob("essay.txt"))
        os.killpg(program.pid, getattr(signal, name))  # A terminal signals the whole group.
    for _ in range(200 * (name == "SIGKILL")):
        time.sleep(0.05 * folder.exists())
    assert not folder.exists()


def test_the_light_install_says_once_that_it_uses_small(monkeypatch, capsys):
    monkeypatch.setattr(loading, "is_light_install", lambda: True)
    loading._light_method.cache_clear()
    options = [{}, {"lang": "de", "labels": True}, {"method": "cued"}, {"int8": True}]
    parsers = [loading.load_pipeline(ParserOptions(**given)).parser for given in options]
    assert [parser.settings.method for parser in parsers] == ["small", "small", "cued", "auto"]
    assert capsys.readouterr().err.count("so the method small is used") == 1


def test_the_benchmark_compares_equal_tables(monkeypatch):
    """The work is done, and is said to take these seconds."""

    def best_seconds(jobs, repeats):
        jobs["app"](), jobs["started"]()
        return {"app": 3, "started": 2, "command": 4}

    monkeypatch.setattr(benchmark, "ESSAYS", 3)
    monkeypatch.setattr(benchmark, "best_seconds", best_seconds)
    figures = benchmark.measure(None, 0, 1)
    assert figures["tables_are_equal"] and figures["app_to_command_ratio"] == 0.75
