"""Time the features that speed.py leaves out, on small and large inputs. Needs Chromium, and Linux or macOS.

    python benchmarks/features.py FONTS PHOTO

FONTS is a folder of font files, and PHOTO a large photograph with text across its middle.
"""

import argparse
import html
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from speed import FONTID, row, timed

API = [sys.executable, "-c", "import sys, fontid; assert fontid.identify(sys.argv[1])[0].fonts"]
# In another process: a child's peak memory starts from its parent's.
TO_PICTURES = """
import sys, pypdfium2
for number, page in enumerate(pypdfium2.PdfDocument(sys.argv[1])):
    page.render(200 / 72).to_pil().save(f"{sys.argv[2]}/{number}.png", compress_level=1)
"""
WORDS = (Path(__file__).parent.parent / "fontid/training/drawn/words.txt").read_text().split()
PAGES = 75


def report(work, command):
    seconds, memory, _ = timed(command)
    row(work, f"{seconds:.2f} s", f"{memory:.0f} MB")


def prose(sections):
    """Sections of a heading and five paragraphs, each of which fills a page."""
    rng = random.Random(0)

    def words(count):
        return html.escape(" ".join(rng.choices(WORDS, k=count)))

    def section():
        paragraphs = "".join(f"<p>{words(50)} <b>{words(2)}</b> {words(20)}</p>" for _ in range(5))
        return f"<h2 style='font-family:sans-serif;break-before:page'>{words(4)}</h2>{paragraphs}"

    return "<body style='font:15px/1.4 serif;margin:50px'>" + "".join(section() for _ in range(sections))


def documents(tab, scratch):
    for count in (1, PAGES, 10 * PAGES):
        tab.set_content(prose(count))
        tab.pdf(path=(pdf := scratch / f"{count}.pdf"), format="A4")
        report(f"A born-digital PDF of {count} pages", [*FONTID, "identify", pdf])
    pdf, pictures = scratch / f"{PAGES}.pdf", scratch / "pictures"
    pictures.mkdir()
    subprocess.run([sys.executable, "-c", TO_PICTURES, pdf, pictures], check=True)
    for name, source in (("PDF", pdf), ("pictures", pictures)):
        report(f"{PAGES} pages as {name}", [*FONTID, "identify", source])
        report("The same in Python", [*API, source])
        report("The same with `--report`", [*FONTID, "identify", source, "--report", scratch / "report.html"])
    for height in (3_000, 30_000):
        tab.set_content(prose(height // 500))
        clip = {"x": 0, "y": 0, "width": 1080, "height": height}
        tab.screenshot(path=(shot := scratch / "long.png"), clip=clip, full_page=True)
        report(f"A screenshot of 1080 × {height} px", [*FONTID, "identify", shot])
    return pdf, pictures / "0.png"


def page(tab, files):
    with subprocess.Popen([*FONTID, "serve", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        tab.goto(re.search(r"http\S+", server.stdout.readline())[0])
        for name, file in files.items():
            start = time.perf_counter()
            tab.set_input_files("#file", file)
            tab.wait_for_function("() => document.querySelector('figure')")
            row(f"`serve`: {name}, from choosing it", f"{time.perf_counter() - start:.2f} s", "")
            row("The same, from a dragged box", f"{statistics.median(drag(tab) for _ in range(5)):.2f} s", "")
        server.terminate()


def drag(tab):
    tab.evaluate("document.querySelector('#boxed').replaceChildren(); scrollTo(0, 0)")
    box = tab.locator("figure").bounding_box()
    tab.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 0.37 * box["height"])
    tab.mouse.down()
    tab.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 0.47 * box["height"], steps=2)
    start = time.perf_counter()
    tab.mouse.up()
    tab.wait_for_function("() => document.querySelector('#boxed .font')")
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fonts", type=Path)
    parser.add_argument("photo", type=Path)
    args = parser.parse_args()
    row("Work", "Time", "Memory")
    row(*["---"] * 3)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["FONTID_HOME"] = folder
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1080, "height": 1000})
        pdf, picture = documents(tab, Path(folder))
        page(tab, {"a page": picture, f"a PDF of {PAGES} pages": pdf, "the photograph": args.photo})
        report("`fonts similar`", [*FONTID, "fonts", "similar", "Futura"])
        report("`fonts add`, a picture", [*FONTID, "fonts", "add", args.photo, "--name", "Own"])
        report("`fonts add`, one file", [*FONTID, "fonts", "add", min(args.fonts.rglob("*.ttf"))])
        report("`fonts add`, the folder", [*FONTID, "fonts", "add", args.fonts])
        report("A page, with those fonts added", [*FONTID, "identify", picture])


if __name__ == "__main__":
    main()
