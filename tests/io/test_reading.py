import gzip
from collections import Counter

import pytest

from spacy_headsup.errors import InputError
from spacy_headsup.io.reading import list_files, read_lines

LINES = ["“Go,” she said – £5", "€5", "©", "café"]


@pytest.fixture
def read(tmp_path):
    def read(data, name="a.txt"):
        (tmp_path / name).write_bytes(data)
        return list(read_lines(tmp_path / name))

    return read


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line", LINES[::3])
def test_one_short_line(read, encoding, line):
    assert read(line.encode(encoding)) == [line]


def test_joined_files_of_two_encodings_are_refused_with_their_line(read):
    data = b"plain\n" * 20_000 + "".join(f"{line}\n" for line in LINES).encode("cp1252")
    with pytest.warns(match="not UTF-8"), pytest.raises(InputError, match=r"20005.*--encoding"):
        read(data + "café".encode())


@pytest.mark.parametrize("start", ["", "a", "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_long_file_wherever_its_sample_is_cut(read, start, encoding):
    assert read((text := start + "😀" * 300_000).encode(encoding)) == [text]


def test_packing_is_told_by_the_content(read):
    assert read(gzip.compress(b"Hi")) == read(b"Hi", "unpacked-by-a-browser.gz") == ["Hi"]


def test_what_a_system_leaves_in_a_folder_is_skipped_and_counted(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("a.txt", "Desktop.ini", "Thumbs.db", "__MACOSX/a.txt", "a.txt:Zone.Identifier"):
        (tmp_path / name).write_text("It rained.")
    assert list_files(tmp_path, skipped := Counter()) == [tmp_path / "a.txt"]
    assert skipped == {"hidden files": 4}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Wczoraj poszłam do sklepu i kupiłam świeży chleb, a potem wróciłam do domu."),
        ("cp1250", "Včera jsem šla do města a koupila jsem čerstvý chléb."),
        ("cp1254", "Dün akşam eve döndüm ve sıcak bir çay içtim."),
        ("cp1257", "Vakar nuėjau į parduotuvę ir nusipirkau šviežios duonos."),
        ("mac_roman", "The café’s door was shut."),
        ("mac_roman", "Wir fahren morgen an die Küste."),
    ],
)
def test_another_code_page_is_refused_by_name(read, encoding, text):
    with pytest.raises(InputError, match=f"perhaps {encoding}.*--encoding"):
        read(text.encode(encoding))


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    "text",
    [
        "Où est passée la sœur de mon père ? Elle était là à midi.",
        "¿Dónde está el niño? Mañana vendrá a la estación.",
        "Í gær fór ég í búðina og keypti brauð, því að það var búið.",
        "Bhí na daoine ag caint faoi Thír na nÓg.",
    ],
)
def test_western_text_is_not_taken_for_another_code_page(read, text):
    assert read(text.encode("cp1252")) == [text]
