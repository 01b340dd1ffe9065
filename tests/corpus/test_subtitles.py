import pytest

from spacy_headsup.errors import InputError
from tests.corpus.documents import read, texts

VTT = """WEBVTT - Harvest
Kind: captions

STYLE
::cue { color: red }

intro
00:01.000 --> 00:03.000 align:start position:10%
<v Ann Holm>The growers pick <c.red>apples</c> &amp; pears

NOTE This was checked
by the editor.

00:03.000 --> 00:04.000
<v.loud Ann Holm>in the autumn of
1984

cue-3
00:04.000 --> 00:05.000
<v Bo>and plums</v>
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.srt"


def srt(*cues, pause=0):
    def time(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02},000"

    return "".join(
        f"{at + 1}\n{time(at * (1 + pause))} --> {time(at * (1 + pause) + 1)}\n{cue}\n\n"
        for at, cue in enumerate(cues)
    )


@pytest.mark.parametrize(
    ("cues", "wanted"),
    [
        (
            ["We pick\nthe apples", "{\\an8}<i>before the frost.</i>"],
            "We pick the apples before the frost.",
        ),
        (["I met Mr.", "Holm in", "1984"], "I met Mr. Holm in 1984"),
        (
            ["- Are you coming\n- Not until", "it is dark.", "-Why?"],
            "Are you coming|Not until it is dark.|Why?",
        ),
        (["It was", "-5 at night."], "It was -5 at night."),
        (["ANN: We left", "ANN: at dawn", ">> Why?"], "We left at dawn|Why?"),
        (["Remember: go home."], "Remember: go home."),
        (["[door\nslams]", "(sighs) We left [laughs] early. (BANG)", "♪ ♪"], "We left early."),
        (["- [Ann] Go.\n- (BANG) [bell] Why?"], "Go.|Why?"),
        (["<i>ANN (ON PHONE): Go.</i>", "- BO: (yawns) Why?"], "Go.|Why?"),
        (["ANN: Go.", "NOTE: It is shut.", "BO: Why?"], "Go. NOTE: It is shut.|Why?"),
        (["We left (all of us) early."], "We left (all of us) early."),
        (["I thought...", "...that you knew."], "I thought that you knew."),
        (["we pick", "we pick\nthe apples", "the apples\nin May"], "we pick the apples in May"),
        (["We", "We pick", "We pick apples."], "We pick apples."),
        (["No.", "No.", "No. I won't."], "No. No. No. I won't."),
        (["我们在秋天", "摘苹果。"], "我们在秋天摘苹果。"),
    ],
)
def test_cues_give_their_speech(file, cues, wanted):
    assert texts(file, srt(*cues)) == wanted.split("|")


@pytest.mark.parametrize(
    "speech",
    [
        "He works for the agency (NASA) in Texas.",
        "He works for the agency (NASA)\nin Texas.",
        "He works for the agency\n(NASA).",
        "She said [the mayor] had lied.",
        "[The mayor] had lied.",
        "(It was late.)",
        "WARNING: the bridge is closed.",
        "PLAN B: we swim.",
    ],
)
def test_speech_that_looks_like_a_sound_or_a_name_is_kept(file, speech):
    assert texts(file, srt(speech)) == [speech.replace("\n", " ")]


@pytest.mark.parametrize("name", ["a.vtt", "saved"])
def test_webvtt_gives_a_record_for_each_voice(tmp_path, name):
    records, left_out = read(tmp_path / name, VTT)
    assert [(record.line, record.text) for record in records] == [
        (8, "The growers pick apples & pears in the autumn of 1984"),
        (19, "and plums"),
    ]
    assert left_out == {"comments": 1}


def test_captions_that_roll_with_a_time_for_each_word_are_read_once(tmp_path):
    cues = [
        "00:00.000 --> 00:02.000\n \nwe<00:00.500><c> pick</c><00:01.000><c> apples</c>",
        "00:02.000 --> 00:02.010\nwe pick apples\n ",
        "00:02.010 --> 00:04.000\nwe pick apples\nin<00:03.000><c> May</c>",
        "00:04.000 --> 00:04.010\nin May\n ",
    ]
    assert texts(tmp_path / "a.vtt", "\n\n".join(["WEBVTT", *cues])) == ["we pick apples in May"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_subtitles_are_known_by_their_content_and_a_pause_ends_only_a_sentence(tmp_path, end):
    text = srt("We pick", "apples.", "It rains.", pause=3).replace("\n", end)
    assert texts(tmp_path / "a.txt", text) == ["We pick apples.", "It rains."]


def test_speech_with_no_stops_is_cut_into_records(file):
    found = texts(file, srt(*(f"and so on {at}" for at in range(900))))
    assert max(map(len, found)) < 4100 and sum(text.count("on") for text in found) == 900


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("We left.", "no subtitles"),
        (srt("Go.") + "2\n00:00:03 --> 00:00:04\nStay.", "line 6: write a cue's times"),
        (srt("<a" * 6000), "line 2: the cue is over"),
    ],
    ids=range(3),
)
def test_a_bad_file_is_named_with_its_cause(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file, text)
