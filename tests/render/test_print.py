import io
import re
import shutil
from dataclasses import replace
from itertools import combinations
from unicodedata import normalize
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from spacy_headsup.errors import ConfigError, HeadsupError, OutputError
from spacy_headsup.render import fonts, png
from spacy_headsup.render.arcs import arcs_svg
from spacy_headsup.render.layout import LABEL_SIZE, Found, text_width
from spacy_headsup.render.notebook import drawable
from spacy_headsup.render.pictures import picture
from spacy_headsup.render.style import Style
from spacy_headsup.trees import Arcs, Tree
from tests.relation_support import COSTS, DENIED

WORDS = {
    "Noto Sans": ["office", "Łódź", "<b>&(a)\\"],
    "Noto Sans Arabic": ["غادَرَتْ", "لا", "بـGoogle", "می\u200cخواهم", "٢٠٢٠"],
    "Noto Sans Hebrew": ["שָׁלוֹם", "צה״ל", "ל-Google", "ב-2020", "(כן)"],
    "Noto Sans CJK SC": ["离开了", "骨直", "iPhone手机"],
    "Noto Sans Devanagari": ["किश्ती", "क्षत्रिय", "धर्म", "श्री"],
}


def flat(tokens):
    return Tree.from_spans(tokens, [])


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def pages(data):
    return [page.get_textpage().get_text_range().split() for page in pypdfium2.PdfDocument(data)]


def need(family):
    if family not in dict(fonts._installed()):
        pytest.skip(f"needs the font {family}")


@pytest.fixture(autouse=True)
def latin():
    need("Noto Sans")


@pytest.mark.parametrize("family", WORDS)
def test_the_words_look_as_a_browser_draws_them(browser, family):
    need(family)
    trees, scale = [flat(WORDS[family])], png.DOTS_PER_INCH / 96
    ours = pixels(picture(trees, "png", Style(plain=True))).min(-1)
    page = browser.new_page(device_scale_factor=scale)
    style = f"body {{ margin: 0 }} svg {{ font-family: 'Noto Sans', '{family}' }}"
    style += "text { text-rendering: geometricPrecision }"
    page.set_content(f"<style>{style}</style>{picture(trees, 'svg', Style(plain=True)).decode()}")
    theirs = pixels(page.locator("svg").screenshot()).min(-1)
    page.close()
    for one, other in ((ours, theirs), (theirs, ours)):
        ink, near = np.argwhere(one < 100), np.pad(other < 200, 6)
        shifts = [(y, x) for y in range(4, 9) for x in range(4, 9)]
        is_met = np.any([near[ink[:, 0] + y, ink[:, 1] + x] for y, x in shifts], axis=0)
        assert len(ink) > 1000 and is_met.mean() > 0.995


@pytest.mark.parametrize("family", WORDS)
def test_a_pdf_is_vectors_and_its_words_can_be_copied(family):
    need(family)
    words = WORDS[family][:2]
    data = picture([flat([word]) for word in words], "pdf")
    assert [normalize("NFC", *page) for page in pages(data)] == [normalize("NFC", w) for w in words]
    assert b"/Image" not in data


def test_each_sentence_has_the_han_shapes_of_its_language():
    need("Noto Sans CJK JP")
    chinese, japanese = flat(["骨", "了"]), flat(["骨", "が"])
    alone, beside, other = (
        pixels(picture(trees, "png"))[:200, :120]
        for trees in ([chinese], [chinese, japanese], [japanese])
    )
    assert np.abs(alone.astype(int) - beside).max() < 128 < np.abs(alone.astype(int) - other).max()


def test_more_letters_than_one_font_of_a_pdf_holds_and_unseen_ones():
    need("Noto Sans CJK SC")
    letters = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))
    assert pages(picture([flat([letters, "\u2066\u200b"])], "pdf")) == [[letters]]


@pytest.fixture
def only_latin(tmp_path, monkeypatch):
    found = (path for top in fonts.font_folders() for path in top.rglob("NotoSans-Regular.ttf"))
    shutil.copy(next(found, None) or pytest.skip("needs NotoSans-Regular.ttf"), tmp_path)
    (tmp_path / "damaged.ttf").write_bytes(b"\0\1\0\0 no font")
    monkeypatch.setattr(fonts, "font_folders", lambda: [tmp_path, tmp_path / "missing"])
    caches = fonts._installed, fonts._fonts, fonts.shaped
    [cache.cache_clear() for cache in caches]
    yield
    [cache.cache_clear() for cache in caches]


def test_a_missing_font_is_named(only_latin):
    assert pages(picture([flat(["dog"])], "pdf")) == [["dog"]]
    missing = {"لا": "Sans Arabic", "a-כן": "Sans Hebrew", "港": "Sans CJK SC", "😀": "Emoji"}
    for word, family in {**missing, "船が": "Sans CJK JP", "ไป": "Sans Thai"}.items():
        with pytest.raises(HeadsupError, match=f"Install the font Noto {family},"):
            picture([flat([word])], "png")
    with pytest.raises(HeadsupError, match=r"'≠' \(U\+2260\)"):
        picture([flat(["a≠b"])], "png")


def test_plain_is_black_on_white_at_its_true_size():
    data = picture([DENIED], "png", Style(plain=True), [Found({1}, {2})])
    assert np.ptp(pixels(data), axis=-1).max() == 0 and np.ptp(pixels(data)) == 255
    assert np.ptp(pixels(picture([DENIED], "png")), axis=-1).max() > 100
    image, width = Image.open(io.BytesIO(data)), ElementTree.fromstring(picture([DENIED], "svg"))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert image.width / 300 == pytest.approx(int(width.get("width")) / 96, abs=0.01)


def test_a_large_picture_is_scaled_and_a_huge_one_refused(monkeypatch):
    monkeypatch.setattr(png, "MAX_PIXELS", 500_000)
    assert 490_000 < pixels(picture([DENIED], "png"))[..., 0].size < 505_000
    with pytest.raises(HeadsupError, match="too large for PNG"):
        picture([DENIED] * 5, "png")
    page = pypdfium2.PdfDocument(picture([flat(["word"] * 500)], "pdf"))[0]
    assert page.get_width() == 14_400
    with pytest.raises(HeadsupError, match="too large to be read"):
        picture([flat(["word" * 20_000])], "pdf")


def test_the_outermost_match_is_the_roof_and_has_the_marks_that_it_hides():
    shown = Style(roof="NP").shown(COSTS, Found(nodes={3}, words={7}))
    assert shown.tree.tokens == ("Ann 's map of Rome", "costs", "$ 5", ".")
    assert [node.label for node in shown.tree.nodes] == ["S", "NP", "VP", "NP"]
    assert shown.tree.tags == ("XX", "VBZ", "XX", ".")
    assert (shown.roofs, shown.found) == ({1, 3}, ({1}, {2}))
    svg = picture([COSTS], "svg", Style(roof="NP")).decode()
    assert len(re.findall(r'd="M[^"]*Z"', svg)) == 2


def test_a_tree_saves_itself(tmp_path):
    tree = drawable(DENIED)
    tree.save(tmp_path / "a.PDF", arcs=True, tags=False)
    assert sorted(*pages((tmp_path / "a.PDF").read_bytes())) == sorted(
        DENIED.tokens + DENIED.arcs.relations
    )
    tree[0].save(tmp_path / "a.png", plain=True)
    assert Image.open(tmp_path / "a.png").format == "PNG"
    with pytest.raises(ConfigError, match=r"\.png, \.pdf"):
        tree.save(tmp_path / "a.jpg")
    (tmp_path / "mine.svg").write_text("mine")
    with pytest.raises(OutputError):
        tree.save(tmp_path / "mine.svg")


HEBREW = replace(flat(["הוא", "<בא>", "&"]), arcs=Arcs((1, None, 1), ("nsubj", "root", "<i>")))


@pytest.mark.parametrize("tree", [DENIED, COSTS, HEBREW])
def test_each_arrow_runs_from_a_head_to_its_word_and_no_relations_collide(tree):
    svg = ElementTree.fromstring(arcs_svg(tree, "<Arcs>", Style(tags=False)))
    arcs, words = svg
    xs = [float(word.get("x")) for word in words]
    assert tuple(word.text for word in words) == tree.tokens
    assert xs == sorted(xs, reverse=tree is HEBREW)

    def word_at(path):
        return np.abs(np.array(xs) - int(re.match(r"M(\d+)", path.get("d"))[1])).argmin()

    drawn = [(word_at(line), word_at(arrow), label.text) for line, arrow, label in arcs]
    pairs = enumerate(zip(tree.arcs.heads, tree.arcs.relations, strict=True))
    assert drawn == [(at if head is None else head, at, name) for at, (head, name) in pairs]
    for (*_, one), (*_, other) in combinations(arcs, 2):
        room = 2 * abs(float(one.get("x")) - float(other.get("x")))
        assert one.get("y") != other.get("y") or room > text_width(
            one.text + other.text, LABEL_SIZE
        )


def test_a_sentence_without_relations_does_not_stop_the_others():
    assert len(pages(picture([DENIED, flat(["*", "*"])], "pdf", Style(arcs=True)))) == 2
