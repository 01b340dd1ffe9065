import shutil

import pytest

from spacy_headsup.render.page import Entry, to_page
from spacy_headsup.trees import Sentence, Tree, read_brackets
from tests.support import SAMPLE_TEXT, headsup

sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")

MARKUP = ["<script>alert(1)</script>", "&amp;", "$5", "100%", "a_b", '"><img src=x>', "{{", "}}"]
LABELLED = "(SENTENCE-LONG (NP-WIDE-LABEL (A-LONG-TAG I)) (VP-WIDE-LABEL (W a) (PP (W b) (W c))))"
OVERLAPS = """() => [...document.querySelectorAll("svg.tree")].flatMap((tree) => {
  const frame = tree.getBoundingClientRect();
  const boxes = [...tree.querySelectorAll("text, .dot")].map((e) => [e, e.getBoundingClientRect()]);
  return boxes.filter(([, a], n) => a.left < frame.left || a.right > frame.right ||
    boxes.slice(n + 1).some(([, b]) => a.left < b.right && b.left < a.right &&
      a.top + 3 < b.bottom && b.top + 3 < a.bottom)).map(([e]) => e.textContent);
})"""


def entry(tokens, spans=None):
    spans = spans or [(n, len(tokens)) for n in range(len(tokens) - 1)]
    return Entry(Sentence.from_tokens(tokens), Tree.from_spans(tokens, spans))


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    ((_, labelled),) = read_brackets([LABELLED])
    entries = [
        entry(["The", "old", "ferry", "left", "early"], [(0, 3), (1, 3), (3, 5)]),
        entry(SAMPLE_TEXT.split()[:60]),
        entry(["古い", "フェリー", "は", "夜明け", "前", "に", "港", "を", "出", "た", "。"]),
        entry(["غادرت", "العبارة", "القديمة", "الميناء", "."]),
        entry([*MARKUP, "WWWWWWWW", "MMMMMMMM", "Café", "👩‍👩‍👧", "Широкомасштабный", "ШИРОКО"]),
        Entry(Sentence.from_tokens(labelled.tokens), labelled),
    ]
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(to_page(entries, title="</title><script>alert(2)</script>"), "utf-8")
    return path


@pytest.fixture
def visit(browser):
    """Open a file. Afterwards there must have been no error, dialog or other request."""
    page, events = browser.new_page(), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on(
        "request", lambda request: request.is_navigation_request() or events.append(request.url)
    )

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert events == []


def lit(page):
    in_text, in_tree = (
        page.locator(f"{part} .lit").all_text_contents() for part in (".text", ".tree")
    )
    assert in_text == in_tree
    return " ".join(in_text)


def test_hover_lights_a_node_s_words_and_a_click_folds_it(visit, page_file):
    page = visit(page_file)
    nodes = page.locator("#s1 .node")
    nodes.nth(1).locator(".handle").hover()
    assert lit(page) == "The old ferry"
    page.locator("h1").hover()
    assert lit(page) == ""
    for is_open in (False, True):
        nodes.nth(1).locator(".handle").click()
        assert [node.is_visible() for node in nodes.all()] == [True, True, is_open, True]
        assert nodes.nth(1).locator(".roof").is_visible() != is_open


def test_the_keyboard_alone_is_enough(visit, page_file):
    page = visit(page_file)
    steps = [
        ("Tab Tab Tab", "The old ferry left early"),
        ("ArrowDown", "The old ferry"),
        ("ArrowDown", "old ferry"),
        ("ArrowUp Enter ArrowDown", "The old ferry"),
        ("Space ArrowDown", "old ferry"),
        ("ArrowUp ArrowRight", "left early"),
        ("ArrowLeft", "The old ferry"),
        ("Home", "The old ferry left early"),
    ]
    for keys, words in steps:
        for key in keys.split():
            page.keyboard.press(key)
        assert lit(page) == words
    page.keyboard.press("Tab")
    assert len(lit(page).split()) == 60
    page.keyboard.type("/夜明け前\n")
    assert lit(page).startswith("古い フェリー")


def test_search_filters_and_marks(visit, page_file):
    page = visit(page_file)
    for query, shown, hits in [
        ("OLD  ferry", 2, ["old", "ferry"] * 2),
        ("cafe", 1, ["Café"]),
        ("(1)<", 1, MARKUP[:1]),
        (".*", 0, []),
        ("", 6, []),
    ]:
        page.fill("#search", query)
        assert page.locator(".sentence:visible").count() == shown
        assert page.locator(".hit").all_text_contents() == hits
        assert page.text_content("#count").startswith(str(shown))


def test_markup_stays_text(visit, page_file):
    page = visit(page_file)
    for selector in ("#s5 .text span", "#s5 .word"):
        assert page.locator(selector).all_text_contents()[: len(MARKUP)] == MARKUP
    assert page.locator("script").count() == 1 and page.locator("img").count() == 0
    assert page.title() == "</title><script>alert(2)</script>"


def test_no_labels_overlap(visit, page_file):
    page = visit(page_file)
    page.add_style_tag(content=".sentence { content-visibility: visible }")
    assert page.evaluate(OVERLAPS) == []
    page.add_style_tag(content="svg { font-family: 'DejaVu Sans' }")  # A very wide font.
    assert page.evaluate(OVERLAPS) == []


def test_a_narrow_screen_and_the_dark(visit, page_file):
    page = visit(page_file)
    page.set_viewport_size({"width": 340, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("#s2 svg").bounding_box()["width"] > 340
    page.check("#fit")
    assert page.locator("#s2 svg").bounding_box()["width"] < 340
    ink = "getComputedStyle(document.querySelector('.word')).fill.match(/\\d+/)[0]"
    assert int(page.evaluate(ink)) < 60
    page.emulate_media(color_scheme="dark")
    assert int(page.evaluate(ink)) > 200


def test_any_head_can_be_chosen(visit, tiny_pipeline, load_tiny, tmp_path):
    text = "The <old> ferry left the harbour, before dawn."
    options = "--pipeline", tiny_pipeline, "--head", "1,2", "--k", 5, "-o", tmp_path / "heads.html"
    assert headsup("view", "-", *options, stdin=text.encode()).status == 0
    page = visit(tmp_path / "heads.html")
    layer, head = load_tiny().get_pipe("headsup_parser").ranking.heads[0]
    assert page.locator("#ranking td").nth(4 * layer + head).text_content() == "1"
    assert page.locator("#ranking .kept").count() == 5 and "K = 5" in page.text_content("#curve")
    assert page.text_content("#chosen").startswith("Layer 1, head 2")

    def first_row():
        cells = page.locator("#attention tr").nth(1).locator("td").all()
        return [float(cell.get_attribute("title").split()[-1]) for cell in cells]

    before = first_row()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    assert page.text_content("#chosen").startswith("Layer 2, head 1")
    assert first_row() != before and sum(first_row()) == pytest.approx(1, abs=0.05)
    assert "".join(page.locator("#head-tree .word").all_text_contents()) == text.replace(" ", "")
    page.set_viewport_size({"width": 340, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
