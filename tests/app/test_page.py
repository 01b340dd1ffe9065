"""The app in a real browser."""

import threading
from pathlib import Path

import pytest

from spacy_headsup.app.uploads import MAX_FILE_BYTES
from spacy_headsup.processing.batches import BatchParser
from tests.support import headsup

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

SENTENCE = "The old ferry left the harbour."


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def page(context, app):
    """Afterwards there must have been no error, no dialog, and no request to anyone else."""
    page, events, home = context.new_page(), [], app.address.partition("?")[0]
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(home) or events.append(request.url))
    page.goto(app.address)
    expect(page.locator("#hint")).to_be_visible()
    yield page
    page.close()
    assert events == []


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, selector):
        self.page.locator(selector).first.click()

    def choose(self, name, value):
        self.press(f"[name={name}][value={value}]")

    def drag(self, **data):
        """Drop something on the text box, as from another window."""
        box, session = self.page.locator("textarea").bounding_box(), self.page.context
        place = {"x": box["x"] + 20, "y": box["y"] + 20}
        send, data = session.new_cdp_session(self.page).send, {"dragOperationsMask": 1, **data}
        for step in ("dragEnter", "dragOver", "drop"):
            send("Input.dispatchDragEvent", {"type": step, "data": {"items": [], **data}, **place})

    def add(self, files):
        self.drag(files=list(map(str, files)))

    def paste(self, text):
        self.drag(items=[{"mimeType": "text/plain", "data": text}])

    def search_for_noun_phrases(self):
        self.press("#examples >> text=Noun phrases")


class Keyboard:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard

    def tab_to(self, selector):
        target = self.page.locator(selector).first
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("part => part === document.activeElement"):
                return
            self.keys.press("Tab")
        pytest.fail(f"Tab does not reach {selector}")

    def press(self, selector):
        self.tab_to(selector)
        self.keys.press("Enter")

    def choose(self, name, value):
        self.tab_to(f"[name={name}]:checked")
        for _ in range(4):
            if self.page.input_value(f"[name={name}]:checked") != value:
                self.keys.press("ArrowRight")

    def add(self, files):
        self.choose("source", "files")
        with self.page.expect_file_chooser() as chooser:
            self.press("#choose")
        chooser.value.set_files(list(files))

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.tab_to("textarea")
        self.keys.press("ControlOrMeta+v")

    def search_for_noun_phrases(self):
        self.tab_to("[name=pattern]")
        self.keys.type("NP\n")


@pytest.fixture(params=[Mouse, Keyboard])
def user(request, page):
    return request.param(page)


def saved(user, selector):
    with user.page.expect_download() as download:
        user.press(selector)
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def written(*command):
    assert headsup(*command, "--method", "small", "--output", "table.csv").status == 0
    return Path("table.csv").read_bytes()


def test_from_three_essays_to_the_commands_table(page, user, essays):
    user.add(essays.iterdir())
    expect(page.locator("#files span")).to_have_text([f"English, {n} sentences" for n in (3, 2, 2)])
    user.choose("view", "measures")
    expect(page.locator("#bars rect")).to_have_count(3)
    assert saved(user, "#download") == ("measures.csv", written("measure", essays))


def test_from_a_sentence_to_a_png_and_from_a_pattern_to_its_csv(page, user, essays):
    user.paste(SENTENCE)
    expect(page.locator(".tree .word")).to_have_text([*SENTENCE[:-1].split(), "."])
    name, picture = saved(user, "button:text('PNG')")
    Path("pasted.txt").write_text(SENTENCE)
    headsup("view", "pasted.txt", "--method", "small", "--labels", "--plain", "-o", name)
    assert picture.startswith(b"\x89PNG") and picture == Path("tree-1.png").read_bytes()
    user.choose("view", "search")
    user.search_for_noun_phrases()
    expect(page.locator("mark")).to_have_text(["The old ferry", "the harbour"])
    assert saved(user, "#download") == ("matches.csv", written("search", "NP", "pasted.txt"))
    user.choose("show", "trees")
    expect(page.locator(".tree .found")).to_have_count(2)
    page.reload()
    expect(page.locator(".tree .found")).to_have_count(2)


def test_bad_input_is_explained_in_place_and_html_stays_text(page, essays):
    markup = "<img src=x onerror=alert(1)>"
    (essays / f"{markup}.txt").write_text(f"Dogs like {markup} and <b>bones</b>.")
    (essays / f"{markup}.doc").write_text("Old.")
    with (essays / "huge.txt").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    (mouse := Mouse(page)).add([essays])
    causes = ["Not added: it is larger than 50 MB", "Left out: .doc files are not read"]
    expect(page.locator("#files .problem")).to_contain_text(causes)
    expect(page.locator("#files")).to_contain_text(f"{markup}.doc")
    expect(page.locator(".sentence").first).to_contain_text(markup)
    page.fill("[name=roof]", "NP")
    for view, sign in [("measures", "#bars"), ("search", "mark")]:
        assert not page.locator("img, main b").count()
        mouse.choose("view", view)
        if view == "search":
            mouse.search_for_noun_phrases()
        expect(page.locator(sign).first).to_be_visible()
        expect(page.locator("#answer")).to_contain_text(f"{markup}.txt")
    page.fill("[name=pattern]", f"NP {markup}")
    mouse.press("#find-matches")
    expect(page.locator("#pattern-problem")).to_contain_text(f"NP {markup}")
    expect(page.locator("#pattern-problem")).to_contain_text("^")
    assert not page.locator("img, main b, mark").count()


def test_long_work_shows_its_progress_and_stops(page, app, monkeypatch):
    parsed, batches, go_on = BatchParser.parsed, [], threading.Event()

    def held_at_the_second(parser, items):
        batches.append(items)
        assert len(batches) != 2 or go_on.wait(60)
        return parsed(parser, items)

    monkeypatch.setattr(BatchParser, "parsed", held_at_the_second)
    monkeypatch.setattr("spacy_headsup.app.keeping.BATCH_CHARS", 1)
    (keyboard := Keyboard(page)).paste(f"{SENTENCE}\n\n" * 4)
    expect(page.locator("#doing")).to_contain_text("Parsing: 1 sentence")
    assert 0.2 < float(page.get_attribute("progress", "value")) < 0.3
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        keyboard.press("#stop")
    go_on.set()
    assert app.ask(input={}, view="search", pattern="(")["state"] == "failed"  # The worker is free.
    assert len(batches) == 2
    expect(page.locator("#again")).to_be_focused()
    keyboard.press("#again")
    expect(page.locator(".sentence")).to_have_count(4)
    assert len(batches) == 4, "It went on from where it had stopped."


def test_pages_are_turned_files_removed_and_other_measures_plotted(page, essays):
    (essays / "many.mrg").write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n" * 30)
    (keyboard := Keyboard(page)).add(essays.iterdir())
    keyboard.press("#later-top")
    expect(page.locator(".number").first).to_have_text("21")
    expect(page.locator("#earlier-top")).to_be_focused()
    (mouse := Mouse(page)).choose("view", "measures")
    page.select_option("#plotted", "sentences")
    expect(page.locator("#bars dd").first).to_have_text("30")
    mouse.press("[aria-label='Remove many.mrg']")
    expect(page.locator("#bars dd")).to_have_text(["2", "2", "1"])
    mouse.press("#clear")
    expect(page.locator("#hint")).to_contain_text("Add some files")


def test_a_concordance_reads_in_each_rows_direction(page):
    (mouse := Mouse(page)).paste("(S (VP (V ראיתי) (NP (N כלב))))\n(S (VP (V See) (NP (N dogs))))")
    mouse.choose("view", "search"), mouse.search_for_noun_phrases()
    expect(page.locator("mark")).to_have_text(["כלב", "dogs"])
    boxes = [[part.bounding_box() for part in page.locator(s).all()] for s in ("td span", "mark")]
    (hebrew_verb, verb), (hebrew_noun, noun) = boxes
    for left, right in [(hebrew_noun, hebrew_verb), (verb, noun)]:
        assert 0 <= right["x"] - left["x"] - left["width"] < 20


def test_the_language_is_told_and_can_be_changed_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 360, "height": 700})
    Mouse(page).paste("Die alte Fähre hat den Hafen im Nebel verlassen, und niemand sah es.")
    expect(page.locator("[name=lang] :checked")).to_have_text("Detected: German")
    page.select_option("[name=lang]", label="Dutch")
    expect(page.locator(".sentence")).to_have_attribute("lang", "nl")
    for view in ("trees", "search", "measures"):
        Mouse(page).choose("view", view)
        expect(
            page.locator("#examples" if view == "search" else "#answer:not([inert])")
        ).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.select_option("[name=lang]", "")
    page.fill("textarea", "Habari ya asubuhi, leo tutaenda sokoni kununua matunda na mboga.")
    page.click("#analyse")
    expect(page.locator("#problem")).to_contain_text("in Swahili. The fast parser does not know")
