"""Run fontid on poster.jpg, and photograph its table and its page for the README. Needs Chromium."""

import io
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
COMMAND = "fontid identify examples/poster.jpg --top 2"
FRAME = """<body style="margin:0"><div style="display:flex;width:max-content;background:{background}">
<img src="%s" style="height:560px"><pre style="margin:auto 22px;color:{foreground};
font:13px/1.3 'DejaVu Sans Mono',monospace">{code}</pre></div>"""

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    run = Path(folder, "run.html")
    terminal = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "72", "FONTID_HOME": folder}
    output = subprocess.check_output(COMMAND.split(), cwd=ROOT, env=terminal, text=True)
    console = Console(record=True, width=72, file=io.StringIO())
    console.print(Text.from_ansi(f"$ {COMMAND}\n{output}"))
    frame = FRAME % (ROOT / "examples/poster.jpg").as_uri()
    run.write_text(console.export_html(theme=MONOKAI, code_format=frame, inline_styles=True), "utf-8-sig")

    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 640}, device_scale_factor=1.5)
    page.goto(run.as_uri())
    page.locator("div").screenshot(path=ROOT / "docs/run.jpg", quality=88)

    with subprocess.Popen(
        ["fontid", "serve", "--no-browser"], stdout=subprocess.PIPE, text=True, env=terminal
    ) as server:
        page.goto(re.search(r"http\S+", server.stdout.readline())[0])
        page.set_input_files("#file", ROOT / "examples/poster.jpg")
        for part in (".specimen", ".tint"):
            page.locator(part).first.wait_for()
        page.screenshot(path=ROOT / "docs/page.jpg", quality=85)
        server.terminate()
