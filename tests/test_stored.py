"""What earlier releases stored still opens. `stored/format-1` is a data folder as db45eeb wrote it."""

import json
import shutil
from pathlib import Path

import pytest
from drawing import HAND, PROSE, SANS, SANS_BOLD, SERIF, UNKNOWN, line

import fontid
from fontid.model.manifest import Manifest
from fontid.model.store import model_folder
from fontid.training.settings import BACKBONES

STORED = Path(__file__).parent / "stored" / "format-1"


@pytest.fixture
def old_home(home):
    shutil.copytree(STORED, home, dirs_exist_ok=True)
    return home


def first(font, model=None):
    return fontid.identify(line(PROSE[0], font), model=model)[0].fonts[0].matches[0]


def test_a_format_1_model_opens_whole(cli, old_home, font_folder):
    shutil.rmtree(old_home / "fonts")
    best = [first(font, "three") for font in (SANS, SERIF, HAND)]
    assert [match.family for match in best] == ["Roboto", "Source Serif Pro", "Amatic SC"]
    # Its calibration gives any font these odds of being in its catalogue.
    assert best[0].confidence == pytest.approx(0.953, abs=0.01)
    assert Manifest.read(old_home / "models/three").calibration.popularity == 1.25
    assert fontid.Identifier("three").specimen(best[0]).getextrema() == (0, 255)
    assert json.loads(cli("evaluate", font_folder, "--model", "three", "--format", "json").out)["top1"] > 75
    assert "three" in cli("models", "list").out


def test_format_1_added_fonts_open_and_survive_an_edit(cli, old_home):
    assert first(UNKNOWN).family == first(UNKNOWN, "three").family == "Intuitive"
    assert "Added 1 face; 1 had been" in cli("fonts", "add", HAND, UNKNOWN).out
    assert json.loads((old_home / "fonts/index.json").read_text())["format"] == 2
    assert first(UNKNOWN).family == "Intuitive"


def test_training_from_a_model_builds_its_stored_network(cli, old_home, font_folder, monkeypatch):
    monkeypatch.delitem(BACKBONES, "tiny")
    assert cli("train", font_folder, "--name", "again", "--from", "three", "--minutes", 0.02).code == 0
    old, new = (Manifest.read(old_home / "models" / name).naming for name in ("three", "again"))
    assert new.architecture == old.architecture
    assert new.training["top1"] > old.training["top1"] - 8


def test_weights_that_do_not_fit_their_description_are_refused(cli, old_home, font_folder):
    path = old_home / "models/three/model.json"
    path.write_text(path.read_text().replace('"widths":[16,32,64]', '"widths":[16,48,64]'))
    outcome = cli("train", font_folder, "--name", "again", "--from", "three")
    outcome.assert_one_line_error("does not fit")


def test_a_model_s_own_columns_count_and_not_the_code_s(tmp_path, identifier):
    """As if it had been stored before fontid knew of other scripts."""
    model = shutil.copytree(model_folder("default"), tmp_path / "model")
    path = model / "model.json"
    path.write_text(path.read_text().replace('"other_script"', '"handwritten"'))
    assert first(SANS_BOLD, model) == identifier.identify(line(PROSE[0], SANS_BOLD))[0].fonts[0].matches[0]
