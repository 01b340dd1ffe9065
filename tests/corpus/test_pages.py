"""What a browser shows of a page: raised text, style sheets and encodings."""

import pytest

from tests.corpus.documents import read, texts


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("10{6} cells in 80 m{2}, 5 cm{3} and 2 km{2}", "10⁶ cells in 80 m², 5 cm³ and 2 km²"),
        ("10{-3} mol{−1} of Ca{2+} and Cl{-}", "10⁻³ mol⁻¹ of Ca²⁺ and Cl⁻"),
        ("x{2} + (a + b){2} = 2{n} sin{2} y", "x² + (a + b)² = 2ⁿ sin² y"),
        ("10{2.5} of H<sub>2</sub>O with {14}C", "10^2.5 of H2O with ¹⁴C"),
        ("the 19{th}, the 1{er} and the 2{e}", "the 19th, the 1er and the 2e"),
        (
            "the war{2} ended,{3, 4} as Li{[5]} says{a} (Li 2001){6}",
            "the war ended, as Li says (Li 2001)",
        ),
        ("it ended.{1}{,}{2} So did 1912{*}", "it ended. So did 1912"),
        ("in 1912{<a href='#n3'>3</a>} and 1913<a href='#n4'>{4}</a>", "in 1912 and 1913"),
        ("10<span style='vertical-align: super'>6</span> cells", "10⁶ cells"),
    ],
)
def test_exponents_stay_and_note_marks_go(tmp_path, name, marked, wanted):
    assert texts(tmp_path / name, marked.replace("{", "<sup>").replace("}", "</sup>")) == [wanted]


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("a.html", "I am\nBo <br>\n I like tea<br>", "I am Bo\nI like tea"),
        ("a.html", "<b>I am Bo<br></b>I like tea -<br>a lot", "I am Bo\nI like tea -\na lot"),
        (
            "a.html",
            "An inter-<br>national, well-<br>known fair",
            "An international, well-known fair",
        ),
        ("a.md", "I am\nBo  \nI like tea\\\nYou do", "I am Bo\nI like tea\nYou do"),
    ],
)
def test_a_hard_break_stays_unless_it_parts_a_word(tmp_path, name, text, wanted):
    assert texts(tmp_path / name, text) == [wanted]


@pytest.mark.parametrize(
    ("sheet", "body"),
    [
        ("p{display:none !important} #a{display:block}", "<p id=a>No.</p>Yes."),
        ("", "<p style='display:none!important'>No.</p>Yes."),
        ("[data-x]{display:none}", "<p data-x>No.<p>Yes."),
        ("", "<dialog>No.</dialog><dialog open>Yes.</dialog>"),
        ("p{display:none} p:first-of-type{display:block}", "<p>Yes.<p>No."),
        ("p{display:none} @media (min-width:9em){.a{display:block}}", "<p class=a>Yes.<p>No."),
        ("@media (max-width:9em){p{display:none}} b{display:none}", "<p>Yes.<b>No.</b>"),
        ("p::after, b{display:none}", "<p>Yes.<b>No.</b>"),
        ("div{visibility:hidden} b{visibility:visible}", "<div>No.<b>Yes.</b><i>No.</i>No.</div>"),
        ("", "<p hidden=until-found>Yes.<p hidden>No."),
    ],
)
def test_a_page_gives_what_its_styles_show(tmp_path, sheet, body):
    records, left_out = read(tmp_path / "a.html", f"<style>{sheet}</style>{body}")
    assert ([record.text for record in records], left_out["hidden passages"]) == (["Yes."], 1)


def test_a_selector_that_would_take_for_ever_hides_nothing(tmp_path):
    page = f"<style>nav {'div ' * 20}{{display:none}}</style>{'<div>' * 50}Yes."
    assert texts(tmp_path / "a.html", page) == ["Yes."]


@pytest.mark.parametrize("name", ["a.xhtml", "saved"])
@pytest.mark.parametrize(
    ("start", "encoding", "text"),
    [
        ('<?xml version="1.0" encoding="ISO-8859-2"?>\n<html>', "iso-8859-2", "Łódź."),
        ("<html><meta charset=gb2312>", "gb18030", "𠮷先生有5€。"),
        ("<html><meta charset=Shift_JIS>", "cp932", "①髙橋さん。"),
        ("<html><meta charset=euc-kr>", "cp949", "똠방각하."),
        ("<html><meta charset=cp949>", "cp949", "똠방각하."),
        ("<html><meta charset=cp932>", "cp932", "①髙橋さん。"),
    ],
)
def test_a_page_is_decoded_as_a_browser_does(tmp_path, name, start, encoding, text):
    assert texts(tmp_path / name, f"{start}<p>{text}".encode(encoding)) == [text]
