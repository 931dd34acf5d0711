"""The HTML report, in a real browser."""

import shutil
import signal
import subprocess
import sys

import pytest
from drawing import PROSE, UNKNOWN, line, page
from fontTools.ttLib import TTFont

from fontid.model.store import model_folder

HOSTILE = '<img src=x onerror="document.title=1">'


def opened(browser, path, **options):
    tab = browser.new_page(**options)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    return tab


def test_one_page_on_a_phone_in_light_and_dark(cli, browser, tmp_path):
    page().save(tmp_path / "a.png")
    assert cli("identify", tmp_path / "a.png", "--report", tmp_path / "a.html").code == 0
    grounds = set()
    for scheme in ("light", "dark"):
        tab = opened(
            browser, tmp_path / "a.html", viewport={"width": 360, "height": 700}, color_scheme=scheme
        )
        assert [tab.locator(part).count() for part in (".outline", ".crop", ".specimen")] == [2, 4, 10]
        assert tab.locator("figure .number").all_inner_texts() == ["1", "2"]
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert tab.evaluate("document.querySelector('figure img').naturalWidth") == 760
        assert tab.locator("li a").first.get_attribute("href").endswith("/Roboto")
        grounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2


def test_a_folder_has_an_overview_and_users_text_stays_text(cli, browser, tmp_path):
    font = TTFont(UNKNOWN)
    for name_id, text in ((1, HOSTILE), (16, HOSTILE), (11, "javascript:alert(1)")):
        font["name"].removeNames(nameID=name_id)
        font["name"].setName(text, name_id, 3, 1, 0x409)
    font.save(tmp_path / "own.otf")
    cli("fonts", "add", tmp_path / "own.otf")
    line(PROSE[0], UNKNOWN).save(tmp_path / f"{HOSTILE}.png")
    line().save(tmp_path / "b.png")
    (tmp_path / "c.png").touch()
    cli("identify", tmp_path, "--report", tmp_path / "all.html")

    tab = opened(browser, tmp_path / "all.html")
    assert tab.locator(".overview summary b").all_inner_texts() == [HOSTILE, "Roboto", "(failed)"]
    assert tab.locator("img[onerror], a[href^=javascript]").count() == 0
    assert "%" in tab.locator(".overview a").first.inner_text()
    assert "data:image/webp" in tab.evaluate(
        "getComputedStyle(document.querySelector('.thumbnail')).backgroundImage"
    )
    tab.locator(".overview a").first.click()
    tab.locator("#page-1 .specimen").first.wait_for(state="visible", timeout=5000)


def test_matches_are_set_in_the_picture_s_own_words(cli, browser, tmp_path):
    line("Quay").save(tmp_path / "a.png")
    cli("identify", tmp_path / "a.png", "--report", tmp_path / "a.html")
    tab = opened(browser, tmp_path / "a.html")
    crop, specimen = (tab.locator(part).first.bounding_box() for part in (".crop", ".specimen"))
    assert "“Quay”" in tab.locator(".font summary").inner_text()
    assert specimen["width"] == pytest.approx(crop["width"], rel=0.15)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_run_leaves_a_report_that_says_so(tmp_path, name):
    page().save(tmp_path / "a.png")
    command = [sys.executable, "-m", "fontid", "identify", *["a.png"] * 500, "--report", "a.html"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=tmp_path, preexec_fn=hear_signals
    ) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        assert "Stopped after" in process.stdout.read()
    assert process.returncode == 130
    assert "This report is partial" in (tmp_path / "a.html").read_text()


def hear_signals():
    """Tests that run in the background, or under nohup, hand ignored signals down."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("name", ["specimens.zip", "alphabets-1.zip"])
def test_damaged_specimens_are_named_and_the_report_is_written(cli, tmp_path, name):
    model = shutil.copytree(model_folder("default"), tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:5000])
    line().save(tmp_path / "a.png")
    outcome = cli("identify", tmp_path / "a.png", "--model", model, "--report", tmp_path / "a.html")
    assert outcome.err.count(f"damaged: {name}") == 1
    assert "Roboto" in (tmp_path / "a.html").read_text()
