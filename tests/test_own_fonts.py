"""`fontid fonts`."""

import shutil
import subprocess
import sys

import pytest
from drawing import HAND, PROSE, SANS, SANS_BOLD, SERIF, UNKNOWN, line
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables._f_v_a_r import Axis, table__f_v_a_r

import fontid
from fontid.model.store import model_folder


def matches(font, **options):
    return fontid.identify(line(PROSE[0], font), **options)[0].fonts[0].matches


def test_an_added_font_is_a_candidate_until_it_is_removed(cli):
    assert matches(UNKNOWN)[0].confidence < 0.8
    assert cli("fonts", "add", UNKNOWN).code == 0
    best = matches(UNKNOWN)[0]
    assert (best.family, best.added) == ("Intuitive", True)
    assert matches(SANS)[0].family == "Roboto"
    assert "Intuitive" in cli("fonts", "list").out

    assert cli("fonts", "remove", "intuitive").code == 0
    assert "Intuitive" not in [match.family for match in matches(UNKNOWN)]
    cli("fonts", "remove", "Intuitive").assert_one_line_error("not an added family")


def test_a_family_in_both_appears_once_and_adding_again_is_harmless(cli):
    cli("fonts", "add", SANS, SANS_BOLD)
    assert "Added 0 faces" in cli("fonts", "add", SANS).out
    assert [match.family for match in matches(SANS, top=20)].count("Roboto") == 1


def test_another_model_embeds_them_again_after_the_files_are_gone(cli, tmp_path):
    cli("fonts", "add", copy := shutil.copy(UNKNOWN, tmp_path / "own.ttf"))
    copy.unlink()
    model = shutil.copytree(model_folder("default"), tmp_path / "model")
    with (model / "network.onnx").open("ab") as file:
        file.write(b"\x32\x01x")  # a doc string, which makes it another file
    assert matches(UNKNOWN, model=model)[0].family == "Intuitive"


def test_collections_woff2_and_variable_weights(cli, tmp_path):
    collection = TTCollection()
    collection.fonts = [TTFont(SANS), TTFont(SANS_BOLD)]
    collection.save(tmp_path / "two.TTC")
    web = TTFont(HAND)
    web.flavor = "woff2"
    web.save(tmp_path / "hand.woff2")
    variable, axis = TTFont(SERIF), Axis()
    axis.axisTag, axis.minValue, axis.defaultValue, axis.maxValue = "wght", 250, 250, 500
    variable["fvar"] = table__f_v_a_r()
    variable["fvar"].axes = [axis]
    variable.save(tmp_path / "variable.otf")

    assert cli("fonts", "add", tmp_path).err == ""
    assert [row.split() for row in cli("fonts", "list").out.splitlines()[1:]] == [
        ["Amatic", "SC", "Bold"],
        ["Roboto", "Regular,", "Bold"],
        ["Source", "Serif", "Pro", "Light,", "Regular,", "Medium"],
    ]


def test_unusable_files_are_skipped_with_their_cause(cli, tmp_path):
    (tmp_path / "junk.ttf").write_text("junk")
    (tmp_path / "cut.woff2").write_bytes(b"wOF2" + bytes(30))
    for name, remap in (
        ("greek", lambda code, glyph: glyph if code > 0x370 else None),
        ("boxes", lambda code, glyph: "H"),
    ):
        font = TTFont(SANS)
        for table in font["cmap"].tables:
            table.cmap = {code: new for code, glyph in table.cmap.items() if (new := remap(code, glyph))}
        font.save(tmp_path / f"{name}.ttf")
    outcome = cli("fonts", "add", tmp_path, HAND)
    assert outcome.code == 0 and "Added 1 face" in outcome.out
    assert outcome.err.count("Skipped") == 4
    assert all(cause in outcome.err for cause in ("symbols in place", "no Latin alphabet", "not a font"))


@pytest.mark.skipif(sys.platform != "linux", reason="moves the font folders by XDG variables")
def test_installed_fonts(cli, tmp_path, monkeypatch):
    for variable, font in (("XDG_DATA_DIRS", HAND), ("XDG_DATA_HOME", UNKNOWN)):
        (tmp_path / variable / "fonts/deep").mkdir(parents=True)
        shutil.copy(font, tmp_path / variable / "fonts/deep")
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "Added 2 faces" in cli("fonts", "add", "--installed").out


def test_commands_at_once_lose_nothing(cli):
    commands = [[sys.executable, "-m", "fontid", "fonts", "add", font] for font in (HAND, UNKNOWN, SERIF)]
    assert [process.wait() for process in list(map(subprocess.Popen, commands))] == [0, 0, 0]
    assert len(cli("fonts", "list").out.splitlines()) == 4
