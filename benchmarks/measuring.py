"""How close `--measure` comes on lines that Chromium draws at a known size, spacing and colour.

    python benchmarks/measuring.py FONTS OUT [--count 200] [--seed 0] [--model NAME]

FONTS holds Latin font files. The lines are kept in OUT, and are drawn only if it is not there.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
from development_set import RefusedFontError, Studio
from PIL import Image, ImageColor
from playwright.sync_api import sync_playwright

import fontid

LIMITS = {"size": 0.03, "spacing": 0.02, "colour": 12}


def draw_lines(studio, folder, count):
    rng, labels = studio.rng, {}
    while len(labels) < count:
        face, size = studio.face(popular=True), round(14 * (96 / 14) ** rng.random())
        spacing = rng.choice([0, round(rng.uniform(-0.04, 0.25), 3)])
        lights = rng.sample([rng.randint(0, 40), rng.randint(75, 100)], 2)
        ink, ground = (ImageColor.getrgb(f"hsl({rng.randrange(360)}, 60%, {light}%)") for light in lights)
        style = f"color:rgb{ink};background:rgb{ground};letter-spacing:{spacing}em"
        try:
            image = studio.draw(face, studio.text(rng.randint(1, 3 if size > 50 else 6)), size, style)
        except RefusedFontError:
            continue
        name = f"{len(labels):04}.png"
        Image.fromarray(image.astype(np.uint8)).save(folder / name, compress_level=1)
        labels[name] = {
            "family": face.family,
            "weight": face.weight,
            "size": size,
            "spacing": spacing,
            "colour": ink,
        }
    (folder / "labels.json").write_text(json.dumps(labels))


def errors(font, label):
    region = font.main_region
    return {
        "size": abs((region.size or 0) / label["size"] - 1),
        "spacing": 1 if font.spacing is None else abs(font.spacing - label["spacing"]),
        "colour": abs(np.subtract(ImageColor.getrgb(region.colour), label["colour"])).max(),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fonts", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model")
    args = parser.parse_args()
    if not args.out.exists():
        args.out.mkdir(parents=True)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 3000, "height": 300})
            draw_lines(Studio(page, args.fonts, args.out, args.seed), args.out, args.count)

    labels, found, weights = json.loads((args.out / "labels.json").read_text()), [], []
    for page in fontid.Identifier(args.model).stream(args.out, measure=True):
        label = labels[Path(page.file).name]
        # A size is that of the first match, so it has no true value where that is another design.
        if page.fonts and label["family"] in ((best := page.fonts[0].matches[0]).family, *best.twins):
            found.append(errors(page.fonts[0], label))
            weights.append(best.weight == label["weight"])
    print(f"{len(found)} of {len(labels)} lines are named rightly, {np.mean(weights):.1%} in their weight")
    for name, limit in LIMITS.items():
        own = np.array([line[name] for line in found])
        print(f"{name}: {np.mean(own <= limit):.1%} within {limit}, median error {np.median(own):.3g}")


if __name__ == "__main__":
    main()
