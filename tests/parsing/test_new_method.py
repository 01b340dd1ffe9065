from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.parsing.cued.control import Control
from spacy_headsup.parsing.methods import METHODS
from tests.support import DEMO_TREES, SAMPLE_FILE, headsup


def test_one_row_gives_a_method_every_command_and_it_needs_no_encoder(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, Control.name, (Control,))
    monkeypatch.delattr(Encoder, "load")
    monkeypatch.chdir(tmp_path)
    fitted = headsup("fit", SAMPLE_FILE, "--lang", "de", "--method", "control", "--output", "saved")
    assert fitted.status == 0 and (tmp_path / "saved/headsup_parser/cues.json").exists()
    saved = "--pipeline", "saved", "--lang", "de"
    assert "23 trees" in headsup("parse", SAMPLE_FILE, *saved, "-o", "out/").err
    assert headsup("evaluate", DEMO_TREES, "--pipeline", "saved").out.startswith("control: 20")
    assert "ferry" in headsup("view", SAMPLE_FILE, *saved).out
