"""The HTML report, in a real browser."""

import shutil

import pytest
from drawing import PROSE, UNKNOWN, line, page
from fontTools.ttLib import TTFont
from playwright.sync_api import sync_playwright

HOSTILE = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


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
        assert [tab.locator(part).count() for part in ("polygon", ".crop", ".specimen")] == [7, 2, 10]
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
    tab.locator(".overview summary").first.click()
    tab.locator(".overview a").first.click()
    tab.locator("#page-1 .specimen").first.wait_for(state="visible", timeout=5000)
    assert "data:image/webp" in tab.evaluate(
        "getComputedStyle(document.querySelector('#page-1 .specimen')).backgroundImage"
    )
