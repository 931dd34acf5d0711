"""`fontid serve`, over HTTP and in a real browser."""

import base64
import http.client
import io
import os
import re
import socket
import subprocess
import sys

import pytest
from drawing import HAND, line, page
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Its port, and the folder that is its home, working folder and temporary folder."""
    folder = tmp_path_factory.mktemp("served")
    environment = os.environ | {"FONTID_HOME": str(folder), "TMPDIR": str(folder)}
    command = [sys.executable, "-m", "fontid", "serve", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=folder) as process:
        yield int(re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1]), folder
        process.terminate()
    assert process.returncode == 0


@pytest.fixture
def tab(browser, served):
    tab, address = browser.new_page(viewport={"width": 1200, "height": 900}), f"http://127.0.0.1:{served[0]}/"
    strays = []
    tab.on(
        "request", lambda request: request.url.startswith((address, "data:")) or strays.append(request.url)
    )
    tab.on("pageerror", lambda error: strays.append(error))
    tab.goto(address)
    yield tab
    tab.close()
    assert strays == []


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def choose(tab, data, name="a.png"):
    tab.locator("#file").set_input_files({"name": name, "mimeType": "", "buffer": data})


def ask(port, method, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode(errors="replace")


def test_fonts_are_numbered_clicked_and_compared_in_other_words(tab):
    choose(tab, encoded(page()))
    expect(tab.locator("figure .number")).to_have_text(["1", "2"])
    expect(tab.locator(".font[open] summary")).to_contain_text("Roboto")
    tab.locator("svg a").last.click()
    card = tab.locator(".font[open]")
    expect(card.locator("summary")).to_contain_text("Amatic SC")
    expect(card.locator("input")).to_have_value(re.compile("HARBOUR", re.I))
    crop, specimen = card.locator(".strip .crop"), card.locator(".specimen").first
    assert crop.bounding_box()["height"] == specimen.bounding_box()["height"]
    card.locator("input").fill("Hi")
    tab.wait_for_function("image => image.complete && image.naturalWidth < 70", arg=specimen.element_handle())


def test_a_dragged_box_is_read(tab):
    choose(tab, encoded(page()))
    box = tab.locator("figure").bounding_box()
    tab.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] * 0.27)
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] * 0.05, box["y"] + box["height"] * 0.03, steps=3)
    tab.mouse.up()
    expect(tab.locator("#boxed .font[open] summary")).to_contain_text("Amatic SC")
    expect(tab.locator("#boxed .font")).to_have_count(1)


def test_it_works_by_keyboard_in_a_narrow_window(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    choose(tab, encoded(page()))
    tab.locator("figure").focus()
    for key in ["ArrowUp"] * 2 + ["ArrowLeft"] * 10 + ["Shift+ArrowDown"] * 5 + ["Enter"]:
        tab.keyboard.press(key)
    expect(tab.locator("#boxed summary")).to_contain_text("Amatic SC")
    tab.locator("figure .number").first.press("Enter")
    expect(tab.locator(".font[open] summary")).to_contain_text("Roboto")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    "event",
    ["new DragEvent('drop', {dataTransfer: files})", "new ClipboardEvent('paste', {clipboardData: files})"],
)
def test_a_pdf_is_dropped_or_pasted_and_leafed_through(tab, event):
    data = encoded(line(), "PDF", resolution=200, save_all=True, append_images=[line(font=HAND)])
    tab.evaluate(
        "data => { const files = new DataTransfer();"
        "files.items.add(new File([Uint8Array.from(atob(data), letter => letter.charCodeAt())], 'a.pdf'));"
        f"document.dispatchEvent({event}); }}",
        base64.b64encode(data).decode(),
    )
    expect(tab.locator("#place")).to_have_text("Page 1 of 2")
    tab.get_by_label("Next page").click()
    expect(tab.locator(".font summary")).to_contain_text("Amatic SC")


def test_a_bad_file_gets_a_message_and_its_name_stays_text(tab):
    choose(tab, b"junk", "<img src=x>.png")
    expect(tab.get_by_role("status")).to_contain_text("<img src=x>.png: not an image")


def test_it_answers_only_to_itself_reads_no_path_and_keeps_nothing(served):
    port, folder = served
    picture = encoded(line(), "BMP") + bytes(2_000_000)
    assert ask(port, "GET", "/", Host="fonts.example")[0] == 403
    assert ask(port, "GET", "/", Host=f"localhost.example:{port}")[0] == 403
    for origin in ("http://fonts.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(port, "POST", "/identify", b"x", Origin=origin)[0] == 403
    assert "Roboto" in ask(port, "POST", "/identify", picture, Origin=f"http://127.0.0.1:{port}")[1]
    assert list(folder.iterdir()) == []

    assert ask(port, "POST", "/identify", os.fsencode(HAND))[0] == 422
    assert ask(port, "GET", "/static/../server.py")[0] == 404
    assert ask(port, "POST", "/identify", Content_Length=str(10**9)) == (413, "the file is over 200 MB")
    assert [ask(port, "POST", f"/identify?{query}", picture)[0] for query in ("box=a", "page=2")] == [
        400,
        400,
    ]


def test_a_port_in_use_gets_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cli("serve", "--port", taken.getsockname()[1]).assert_one_line_error("in use", code=2)
