"""Time the features that speed.py leaves out, on a small and a large input each. Needs Linux or macOS.

    python benchmarks/features.py PAGES FONTS IMAGE_SET

PAGES is a folder of PNG pages, FONTS a folder of font files, and IMAGE_SET a folder like Explor_all.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import FONTID, row, timed

API = [sys.executable, "-c", "import sys, fontid; assert fontid.identify(sys.argv[1])[0].fonts"]
# In another process: a child's peak memory starts from its parent's.
BIND = """
import sys, PIL.Image
first, *rest = (PIL.Image.open(path).convert("RGB") for path in sys.argv[2:])
first.save(sys.argv[1], save_all=True, append_images=rest, resolution=200)
"""


def report(work, command):
    seconds, memory, _ = timed(command)
    row(work, f"{seconds:.1f} s", f"{memory:.0f} MB")


def report_start(work, data):
    """The time until `train` prints its plan, which comes just before the first step."""
    start = time.perf_counter()
    with subprocess.Popen([*FONTID, "train", data], stderr=subprocess.PIPE, text=True) as process:
        if not any(line.startswith("Training") for line in process.stderr):
            sys.exit(f"failed: fontid train {data}")
        process.kill()
    row(work, f"{time.perf_counter() - start:.1f} s", "")


def identifying(pages, scratch):
    for count in (1, len(pages)):
        pdf = scratch / f"{count}.pdf"
        subprocess.run([sys.executable, "-c", BIND, pdf, *pages[:count]], check=True)
        report(f"A {count}-page PDF", [*FONTID, "identify", pdf])
        report("The same in Python", [*API, pdf])
        report("The same with `--report`", [*FONTID, "identify", pdf, "--report", scratch / "report.html"])


def training(fonts, images):
    for work, data in (("the fonts", fonts), ("the images", images)):
        report_start(f"Start of `train` on {work}, the first time", data)
        report_start("The same, cached", data)
    timed([*FONTID, "train", images, "--name", "brief", "--epochs", "1"])
    report("`evaluate` on the images, `tiny` backbone", [*FONTID, "evaluate", images, "--model", "brief"])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("pages", "fonts", "images"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    row("Work", "Time", "Memory")
    row(*["---"] * 3)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FONTID_HOME"] = folder
        identifying(sorted(args.pages.glob("*.png")), Path(folder))
        report("`fonts add`, one file", [*FONTID, "fonts", "add", min(args.fonts.rglob("*.ttf"))])
        report("`fonts add`, the folder", [*FONTID, "fonts", "add", args.fonts])
        training(args.fonts, args.images)


if __name__ == "__main__":
    main()
