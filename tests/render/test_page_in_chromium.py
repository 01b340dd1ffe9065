import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from spacy_headsup.render.layout import Found
from spacy_headsup.render.page import Entry, to_page
from spacy_headsup.trees import Sentence, Tree, read_brackets, read_treebank
from tests.support import DEMO_TREES, SAMPLE_TEXT, headsup

MARKUP = ["<script>alert(1)</script>", "&amp;", "$5", "100%", "a_b", '"><img src=x>', "{{", "}}"]
LABELLED = "(SENTENCE-LONG (NP-WIDE-LABEL (A-LONG-TAG I)) (VP-WIDE-LABEL (W a) (PP (W b) (W c))))"
SHARED = ".correct, .mislabelled:not(.unscored)"
OVERLAPS = """() => [...document.querySelectorAll("svg.tree")].flatMap((tree) => {
  const frame = tree.getBoundingClientRect();
  const boxes = [...tree.querySelectorAll("text, .dot")].map((e) => [e, e.getBoundingClientRect()])
    .filter(([, box]) => box.width);
  return boxes.filter(([, a], n) => a.left < frame.left || a.right > frame.right ||
    boxes.slice(n + 1).some(([, b]) => a.left < b.right && b.left < a.right &&
      a.top + 3 < b.bottom && b.top + 3 < a.bottom)).map(([e]) => e.textContent);
})"""


def entry(tokens, spans=None):
    spans = spans or [(n, len(tokens)) for n in range(len(tokens) - 1)]
    return Entry(Sentence.from_tokens(tokens), Tree.from_spans(tokens, spans))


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
        entry(["Google", "שָׁלוֹם", "كَتَبَ", "船が", "צה״ל", "ג׳ון", "בית־ספר", "ٱلْحَمْدُ", "٢٠", "کی"]),
    ]
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(to_page(entries, title="</title><script>alert(2)</script>"), "utf-8")
    return path


def lit(page):
    in_text, in_tree = (
        page.locator(f"{part} .lit").all_text_contents() for part in (".text", ".tree")
    )
    assert in_text == in_tree
    return " ".join(in_text)


def come_back(page, by_way_of=None):
    """Reload, or leave and go back. Playwright takes the page's `replaceState` for its arrival."""
    url = page.url
    page.evaluate("window.isOld = true")
    if by_way_of:
        page.goto(by_way_of.as_uri())
    page.go_back() if by_way_of else page.reload()
    page.wait_for_function(
        "url => location.href === url && !window.isOld && document.readyState === 'complete'",
        arg=url,
    )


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
        ("Tab Tab Tab Tab Tab", "The old ferry left early"),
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
    assert lit(page).startswith("夜明け 前")


def test_search_filters_and_marks(visit, page_file):
    page = visit(page_file)
    for query, shown, hits in [
        ("OLD  ferry", 2, ["old", "ferry"] * 2),
        ("cafe", 1, ["Café"]),
        ("(1)<", 1, MARKUP[:1]),
        (".*", 0, []),
        ("שלום كتب", 1, ["שָׁלוֹם", "كَتَبَ"]),
        ("צה\"ל ג'ון בית-ספר", 1, ["צה״ל", "ג׳ון", "בית־ספר"]),
        ("\u200fצה''ל", 1, ["צה״ל"]),
        ("الحمد 20 كي", 1, ["ٱلْحَمْدُ", "٢٠", "کی"]),
        ("か", 0, []),
        ("が", 1, ["船が"]),
        ("", 7, []),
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


@pytest.fixture(scope="module")
def errors_page(tiny_pipeline, tmp_path_factory):
    path = tmp_path_factory.mktemp("errors") / "errors.html"
    assert (
        headsup("view", "--gold", DEMO_TREES, "--pipeline", tiny_pipeline, "-o", path).status == 0
    )
    return path


def assert_cards_agree_with_their_marks(page):
    """Return each card's F1."""
    found = []
    for card in page.locator(".sentence").all():
        ours, gold = card.locator(".tree").all()
        correct, extra = (ours.locator(mark).count() for mark in (SHARED, ".extra:not(.unscored)"))
        missed, words = gold.locator(".missed:not(.unscored)").count(), card.text_content()
        assert gold.locator(SHARED).count() == correct
        assert f"{correct} correct, {extra} extra, {missed} missed" in words
        found.append(200 * correct / (2 * correct + extra + missed) if extra + missed else 100)
        assert f"F1 {found[-1]:.1f} " in words
    return found


def test_each_card_has_the_f1_of_its_marks_and_the_worst_can_come_first(visit, errors_page):
    page = visit(errors_page)
    f1 = assert_cards_agree_with_their_marks(page)
    assert f1 != sorted(f1) and f"{np.mean(f1):.1f}" == page.text_content("header b")
    for is_checked, wanted in ((True, sorted(f1)), (False, f1)):
        page.set_checked("#worst", is_checked)
        assert page.locator(".f1").all_text_contents() == [f"F1 {f1:.1f}" for f1 in wanted]


@pytest.mark.downloads
def test_a_real_parsers_page_agrees_with_evaluate(visit, tmp_path):
    headsup("view", "--gold", DEMO_TREES, "--labels", "-o", tmp_path / "a.html")
    f1 = assert_cards_agree_with_their_marks(visit(tmp_path / "a.html"))
    report = json.loads(headsup("evaluate", DEMO_TREES, "--labels", "--json").out)
    assert np.mean(f1) == pytest.approx(report["sentence_f1"]) and np.mean(f1) > 75


def test_a_chain_and_a_phrase_with_its_comma_are_marked_once(visit, tmp_path):
    tree = "(S (SBAR (S (VP (VB Go) (RB now)) (, ,))) (NP (PRP I)) (VP (VBD said)))"
    (tmp_path / "a.mrg").write_text(tree)
    [gold] = read_treebank(tmp_path / "a.mrg").trees
    page = to_page([Entry(gold.sentence, gold.tree, gold)], title="")
    (tmp_path / "a.html").write_text(page, "utf-8")
    assert assert_cards_agree_with_their_marks(visit(tmp_path / "a.html")) == [100]


def test_a_search_shows_its_first_match_and_gives_the_place_back(visit, errors_page):
    page = visit(errors_page)
    place = page.locator("#s12")
    for _ in range(2):  # The cards above take their real heights only when they come near.
        place.evaluate("card => card.scrollIntoView()")
        page.wait_for_timeout(200)
    before = place.bounding_box()["y"]
    page.keyboard.type("/the", delay=30)
    assert 0 < page.locator(".sentence:visible").first.bounding_box()["y"] < 300
    for _ in "the":
        page.keyboard.press("Backspace", delay=30)
    page.wait_for_timeout(200)
    assert place.bounding_box()["y"] == pytest.approx(before, abs=3)


def test_on_a_phone_a_match_is_in_view_and_a_second_tap_folds(browser, page_file):
    page = browser.new_page(viewport={"width": 390, "height": 700}, has_touch=True)
    page.goto(page_file.as_uri())
    page.keyboard.type("/empty pier\n")
    box = page.locator("#s2 .word", has_text="empty").bounding_box()
    assert 0 < box["x"] < 390 - box["width"] and 60 < box["y"] < 660

    page.fill("#search", "")
    tree, node = page.locator("#s2 svg"), page.locator("#s2 .node").nth(2)
    widths = []
    for _ in range(3):
        node.locator(".handle").tap()
        widths.append(tree.bounding_box()["width"])
        assert page.text_content("#status").startswith("ferry left")
        assert page.evaluate(OVERLAPS) == []
    assert widths[1] < 390 < widths[0] == widths[2]
    page.close()


def test_sure_nodes_show_their_confidence_too(visit, tiny_pipeline, tmp_path):
    headsup("view", "-", "--pipeline", tiny_pipeline, "-o", tmp_path / "a.html", stdin=b"Dogs bark")
    page = visit(tmp_path / "a.html")
    assert page.text_content(".node title") == "Dogs bark · confidence 1.00"
    assert page.locator(".ramp").count() == 1


def test_the_map_is_the_encoders_attention_also_after_back(
    visit, tiny_pipeline, tiny_encoder, page_file, tmp_path
):
    text, path = "the and of that to", tmp_path / "heads.html"
    headsup("view", "-", "--pipeline", tiny_pipeline, "--heads", "-o", path, stdin=text.encode())
    page = visit(path)
    page.locator("#ranking input").nth(4 * 1 + 2).check()
    come_back(page, page_file)
    page.wait_for_timeout(200)
    assert page.text_content("#chosen").startswith("Layer 1, head 2")
    assert page.input_value("#ranking input:checked") == "6"
    come_back(page)
    assert page.text_content("#chosen").startswith("Layer 1, head 2")
    page.set_viewport_size({"width": 400, "height": 400})
    page.keyboard.press("/")
    assert 0 <= page.locator("#search:focus").bounding_box()["y"] < 360
    assert page.locator("#scale span").all_text_contents() == ["0", "0.05", "0.25", "0.5", "1"]

    given = transformers.AutoTokenizer.from_pretrained(tiny_encoder)(text, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(tiny_encoder, attn_implementation="eager")
    with torch.no_grad():
        wanted = model(**given, output_attentions=True).attentions[1][0, 2, 1:-1, 1:-1]
    shown = [
        cell.get_attribute("title").split()[-1] for cell in page.locator("#attention td").all()
    ]
    np.testing.assert_allclose(np.float32(shown), (wanted / wanted.sum(1, True)).ravel(), atol=0.01)


def test_a_wrong_label_is_marked_with_both_labels(visit, tmp_path):
    gold = "(S (NP (PRP We)) (VP (VBD sat) (PP (IN on) (NP (PRP it))) (PRT (RP down))))"
    ours = (
        gold.replace("(PP", "(SBAR").replace("(NP (PRP We", "(ADJP (PRP We").replace("PRT", "ADVP")
    )
    (tmp_path / "gold.mrg").write_text(gold), (tmp_path / "ours.mrg").write_text(ours)
    headsup(
        "view", tmp_path / "ours.mrg", "--gold", tmp_path / "gold.mrg", "-o", tmp_path / "a.html"
    )
    page = visit(tmp_path / "a.html")
    shown = page.locator(".mislabelled .label").all_text_contents()
    assert shown == ["ADJP ≠ NP", "SBAR ≠ PP", "NP ≠ ADJP", "PP ≠ SBAR"]
    assert "2 correct, 0 extra, 0 missed · 2 wrong labels" in page.text_content(".caption")
    assert assert_cards_agree_with_their_marks(page) == [100] and page.evaluate(OVERLAPS) == []


@pytest.mark.parametrize(("card", "is_fitted"), [(1, False), (2, False), (2, True), (4, False)])
def test_a_folded_node_stays_under_the_pointer(visit, page_file, card, is_fitted):
    page = visit(page_file)
    page.set_checked("#fit", is_fitted)
    nodes = page.locator(f"#s{card} .node")
    for node in (nodes.nth(at) for at in (nodes.count() - 1, 1, 0)):
        node.locator(".handle").hover()
        box = node.locator(".handle").bounding_box()
        for is_open in ("false", "true", "false"):
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            assert node.get_attribute("aria-expanded") == is_open
            assert node.locator(".handle").bounding_box() == pytest.approx(box, abs=2)


def test_the_order_and_the_place_outlive_a_search_a_reload_and_back(visit, errors_page, page_file):
    page = visit(errors_page)
    page.fill("#search", "the")
    page.check("#worst")
    page.fill("#search", "")
    assert 0 < page.locator(".sentence").first.bounding_box()["y"] < 300
    order, place = page.locator(".number").all_text_contents(), page.locator(".sentence").nth(11)
    for _ in range(2):
        place.evaluate("card => card.scrollIntoView()")
        page.wait_for_timeout(200)
    before = place.bounding_box()["y"]

    def search_across_a_reload():
        page.keyboard.type("/the"), come_back(page)
        assert page.locator(".hit").count()
        page.keyboard.press("/"), page.keyboard.press("Backspace")

    for leave in (
        lambda: come_back(page),
        lambda: come_back(page, page_file),
        search_across_a_reload,
    ):
        leave(), page.wait_for_timeout(300)
        assert page.is_checked("#worst") and page.locator(".number").all_text_contents() == order
        assert place.bounding_box()["y"] == pytest.approx(before, abs=3)


@pytest.fixture(scope="module")
def matches_page(tmp_path_factory):
    wide = entry(SAMPLE_TEXT.split()[:40], [(0, 10), (34, 40), (36, 39)])
    entries = [replace(wide, found=Found(nodes={3}))] * 30
    path = tmp_path_factory.mktemp("matches") / "page.html"
    path.write_text(to_page(entries, title=""), "utf-8")
    return path


def middle(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2


def test_a_match_is_in_view_and_marked_in_the_text_also_when_folded(visit, matches_page):
    page = visit(matches_page)
    card = page.locator("#s1")
    assert card.locator(".text .match").all_text_contents() == SAMPLE_TEXT.split()[36:39]
    page.wait_for_function("document.querySelector('.scroll').scrollLeft > 0")
    assert 0 < middle(card.locator(".found")) < page.viewport_size["width"]
    above, matched = (card.locator(".node").nth(at).locator(".handle") for at in (2, 3))
    matched.click()
    assert middle(card.locator(".found")) == pytest.approx(middle(matched), abs=1)
    above.click()
    mark, summary = card.locator(".found:visible"), card.locator(".summary")
    assert middle(mark) == pytest.approx(middle(summary), abs=1)
    above.click()
    assert card.locator(".found").count() == 1


def test_fitting_and_zooming_keep_the_place(visit, matches_page):
    page = visit(matches_page)
    place, tree = page.locator("#s20"), page.locator("#s20 .tree")
    place.evaluate("card => holdAt(card, 120)")
    page.wait_for_timeout(300)
    widths = [tree.bounding_box()["width"]]
    for control in ("#fit", "#zoom-in"):
        page.click(control)
        page.wait_for_timeout(300)
        assert place.bounding_box()["y"] == pytest.approx(120, abs=2)
        widths.append(tree.bounding_box()["width"])
    assert widths[1] < 1280 < widths[0] == pytest.approx(widths[2] / 1.25, abs=1)
    assert 0 < middle(place.locator(".found")) < 1280
