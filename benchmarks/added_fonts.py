"""Measure fonts outside the catalogue: unknown, added from their files, and taught from one picture each.

    python benchmarks/added_fonts.py FONTS LINES

LINES is a folder of lines that development_set.py drew in FONTS.
"""

import argparse
import csv
import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import fontid
from fontid.typefaces.faces import font_files, read_faces

# 30 letters.
LESSON = "Brave Quakers jog with my old friend"


def measure(name, labels, folder):
    pages = fontid.Identifier().stream(folder / label["file"] for label in labels)
    rows = []
    for label, page in zip(labels, pages):
        matches = page.fonts[0].matches if page.fonts else ()
        right = [match.family.startswith(label["family"]) for match in matches]
        confidence = matches[0].confidence if matches else 0
        rows.append((any(right[:1]), any(right), confidence >= 0.8, confidence < 0.5))
    print(f"| {name} | {len(rows)} |", " | ".join(f"{100 * share:.1f}" for share in np.mean(rows, 0)), "|")


def teach(path, family, scratch):
    font = ImageFont.truetype(path, 44)
    left, top, right, bottom = font.getbbox(LESSON)
    picture = Image.new("L", (right - left + 60, bottom - top + 60), "white")
    ImageDraw.Draw(picture).text((30 - left, 30 - top), LESSON, "black", font)
    picture.save(scratch / "lesson.png")
    fontid.add_fonts(scratch / "lesson.png", name=family)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fonts", type=Path)
    parser.add_argument("lines", type=Path)
    args = parser.parse_args()
    families = {path: read_faces(path)[0].family for path in font_files(args.fonts)}
    with (args.lines / "labels.csv").open(newline="") as file:
        labels = [label for label in csv.DictReader(file) if label["family"] in families.values()]
    print("| Fonts | Lines | Top-1 | Top-5 | Sure | Not `ok` |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FONTID_HOME"] = str(Path(folder, "files"))
        measure("Not added", labels, args.lines)
        fontid.add_fonts(args.fonts)
        measure("Added from files", labels, args.lines)
        os.environ["FONTID_HOME"] = str(Path(folder, "pictures"))
        for path, family in families.items():
            teach(path, family, Path(folder))
        measure("Taught from one line each", labels, args.lines)


if __name__ == "__main__":
    main()
