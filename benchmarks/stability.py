"""Measure how seldom a small change to a picture changes its answer, for docs/accuracy.md.

    python benchmarks/stability.py FOLDER... [--every N] [--model NAME] [--list]

Each picture is identified as it is, saved again, scaled by a tenth, and with a margin. The answer is the
first match at each point in the folder's labels.csv, or else that of the page's first font.
"""

import argparse
import csv
import io
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

import fontid

MARGIN = 24


def saved_again(picture):
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85)
    return Image.open(encoded), 1, 0


def scaled(factor):
    return lambda picture: (ImageOps.scale(picture, factor, Image.Resampling.LANCZOS), factor, 0)


# Each gives the changed picture, with the scale and the shift that lead a point to it.
CHANGES = {
    "Saved again": saved_again,
    "A tenth smaller": scaled(0.9),
    "A tenth larger": scaled(1.1),
    "With a margin": lambda picture: (ImageOps.expand(picture, MARGIN, "white"), 1, MARGIN),
}


def flattened(path):
    """On a grey that light and dark letters both stand out from."""
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "grey"), picture).convert("RGB")


def answers(identifier, points, picture, scale=1, shift=0):
    """The font at each point, or None. A point of None stands for the whole page."""
    [page] = identifier.identify(picture, top=1)

    def holds(font, point):
        place = [value * scale + shift for value in point]
        return any(cv2.pointPolygonTest(np.float32(region.box), place, False) >= 0 for region in font.regions)

    return [next((font for font in page.fonts if not point or holds(font, point)), None) for point in points]


def labelled_points(folder):
    points = defaultdict(list)
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        for label in csv.DictReader(file):
            points[label["file"]].append((float(label["x"]), float(label["y"])) if label.get("x") else None)
    return sorted(points.items())


def family(font):
    return font and font.matches[0].family


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth picture")
    parser.add_argument("--model")
    parser.add_argument("--list", action="store_true", help="also print each answer that changed")
    args = parser.parse_args()
    identifier = fontid.Identifier(args.model)
    print(
        "| Set | Change | Answers | Still found | Same family | Same, of those that were `ok` |\n"
        + "|---" * 6
        + "|"
    )
    for folder in args.folders:
        pairs = defaultdict(list)
        for name, points in labelled_points(folder)[:: args.every]:
            picture = flattened(folder / name)
            originals = answers(identifier, points, picture)
            for change, changed in CHANGES.items():
                for before, after in zip(originals, answers(identifier, points, *changed(picture))):
                    if before:
                        pairs[change].append((before, after))
                    if args.list and family(before) != family(after):
                        print(f"{name}, {change.lower()}: {family(before)} → {family(after)}")
        for change, own in {**pairs, "All": [pair for some in pairs.values() for pair in some]}.items():
            same = [family(before) == family(after) for before, after in own]
            ok = [kept for kept, (before, _) in zip(same, own) if before.status == "ok"]
            shares = (
                f"{100 * np.mean(marks):.1f}" if marks else ""
                for marks in ([bool(after) for _, after in own], same, ok)
            )
            print(f"| {folder.name} | {change} | {len(own)} |", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main()
