"""Score `fontid identify` on labelled folders, and print the table in docs/accuracy.md.

    python benchmarks/accuracy.py FOLDER... [--designs FONTS] [--by COLUMN] [--words] [--keep RESULTS]

A folder holds images and labels.csv: file, family ("A|B" accepts either), and optionally weight, italic,
script, x and y. FONTS holds the tables that say which families are one design: *twins.csv and clones.csv.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from fontid.typefaces.names import plain_name

SURE = 0.8
COLUMNS = ("Found", "Top-1", "Top-5", "Weight", "Italic", "Sure", "Right when sure")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Designs:
    def __init__(self, folder):
        self.parents = {}
        for path in [*folder.glob("*twins.csv"), *folder.glob("clones.csv")] if folder else ():
            for row in table(path):
                script = row.get("script", "Latin") if "group" in row else None
                parent = plain_name(row.get("group") or row["original"])
                if parent != plain_name(row["family"]):
                    self.parents[script, plain_name(row["family"])] = parent

    def of(self, family, script):
        name = plain_name(family)
        while (script, name) in self.parents:
            name = self.parents[script, name]
        return self.parents.get((None, name), name)


def font_at(label, page):
    def holds(font):
        point = float(label["x"]), float(label["y"])
        return any(
            cv2.pointPolygonTest(np.float32(region["box"]), point, False) >= 0 for region in font["regions"]
        )

    return next((font for font in page["fonts"] if not label.get("x") or holds(font)), None)


def marks(label, font, designs):
    """What one label adds to each column that it counts in."""
    script, matches = label.get("script") or "Latin", font["matches"] if font else []
    wanted = {designs.of(family, script) for family in label["family"].split("|")}
    right = [designs.of(match["family"], script) in wanted for match in matches]
    sure = bool(matches) and matches[0]["confidence"] >= SURE
    yield from zip(("Found", "Top-1", "Top-5", "Sure"), (bool(matches), any(right[:1]), any(right), sure))
    if sure:
        yield "Right when sure", right[0]
    if any(right[:1]) and label.get("weight"):
        yield "Weight", abs((matches[0]["weight"] or 0) - int(label["weight"])) <= 100
    if any(right[:1]) and label.get("italic"):
        yield "Italic", bool(matches[0]["italic"]) == (label["italic"] == "1")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--designs", type=Path)
    parser.add_argument("--by", nargs="+", default=[], help="also give a row for each value of these columns")
    parser.add_argument("--words", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the JSON Lines")
    args = parser.parse_args()
    designs = Designs(args.designs)
    print("| Set | Labels |", " | ".join(COLUMNS), "|\n" + "|---" * (len(COLUMNS) + 2) + "|")
    for folder in args.folders:
        name = f"{folder.parent.name}/{folder.name}" + " --words" * args.words
        command = [
            sys.executable,
            "-m",
            "fontid",
            "identify",
            folder,
            "--format",
            "jsonl",
            *["--words"] * args.words,
        ]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
        if args.keep:
            (args.keep / f"{name.replace('/', '-').replace(' ', '')}.jsonl").write_text(output)
        pages = {Path(page["file"]).name: page for page in map(json.loads, output.splitlines()[::-1])}
        for file, page in pages.items():
            if page["error"]:
                print(f"{file}: {page['error']}", file=sys.stderr)
        rows = defaultdict(lambda: defaultdict(list))
        for label in table(folder / "labels.csv"):
            for column, mark in marks(label, font_at(label, pages[label["file"]]), designs):
                for row in [name] + [f"{name}: {label[key]}" for key in args.by if key in label]:
                    rows[row][column].append(mark)
        for row, own in sorted(rows.items()):
            figures = (f"{100 * np.mean(own[column]):.1f}" if own[column] else "" for column in COLUMNS)
            print(f"| {row} | {len(own['Found'])} |", " | ".join(figures), "|", flush=True)


if __name__ == "__main__":
    main()
