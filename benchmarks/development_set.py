"""Draw a labelled development set with Chromium, a renderer that the trainer does not use.

    python benchmarks/development_set.py FONTS PHOTOS OUT [--count 200] [--seed 0]
                                         [--kinds lines words pages posters snapshots]

FONTS holds Latin font files. Each kind gets a folder of images with a labels.csv.
"""

import argparse
import contextlib
import csv
import html
import io
import random
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from fontid.training.drawn.corpus import read_corpus

WORDS = [
    word for word in Path("/usr/share/dict/words").read_text().split() if word.isalpha() and word.isascii()
]
SHORT = "the of and to in is that for it with as was on be by at this from or are".split()  # noqa: SIM905


class RefusedFontError(Exception):
    """Chromium has drawn a fallback font in place of a file that it finds faulty."""


class Studio:
    def __init__(self, page, fonts, photos, seed):
        self.page, self.rng = page, random.Random(seed)
        self.noise = np.random.default_rng(seed)
        self.photos = sorted(photos.iterdir())
        corpus = read_corpus(fonts)
        self.classes, self.faces = corpus.families, [[] for _ in corpus.families]
        for (face, _, _), label in zip(corpus.script_faces, corpus.labels):
            self.faces[label].append(face)
        self.file = Path(tempfile.mkdtemp(), "page.html")

    def face(self, popular):
        weights = [np.exp(2 * entry.log_prior) if popular else 1 for entry in self.classes]
        [faces] = self.rng.choices(self.faces, weights)
        [face] = self.rng.choices(
            faces, [(4 if f.weight == 400 else 1) * (0.3 if f.italic else 1) for f in faces]
        )
        return face

    def text(self, count):
        words = [
            self.rng.choice(SHORT if count > 2 and self.rng.random() < 0.4 else WORDS) for _ in range(count)
        ]
        case = self.rng.choices(
            [str.lower, str.capitalize, str.title, str.upper], [2, 4, 2, 2 * (count < 9)]
        )[0]
        return case(" ".join(words))

    def draw(self, face, text, size, style="color:#fff;background:#000"):
        axes = ",".join(f"'{tag}' {value}" for tag, value in face.variations if tag not in ("opsz", "wdth"))
        self.file.write_text(
            f"<style>@font-face{{font-family:f;src:url('{face.path.resolve().as_uri()}')}}</style>"
            f'<div style="width:max-content;padding:.3em .5em;font:{size}px/1.4 f;'
            f'font-variation-settings:{axes or "normal"};{style}">{html.escape(text)}</div>'
        )
        self.page.goto(self.file.as_uri())
        box = self.page.evaluate(
            "document.fonts.ready.then(() => document.querySelector('div').getBoundingClientRect())"
        )
        if self.page.evaluate("[...document.fonts][0].status") != "loaded":
            raise RefusedFontError
        shot = self.page.screenshot(clip={name: box[name] for name in ("x", "y", "width", "height")})
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), np.float32)

    def photo(self, width, height):
        image = Image.open(self.rng.choice(self.photos)).convert("RGB")
        zoom = min(self.rng.uniform(0.7, 2), image.width / width, image.height / height) * 0.999
        left, top = (
            self.rng.uniform(0, image.width - width * zoom),
            self.rng.uniform(0, image.height - height * zoom),
        )
        return np.array(
            image.resize((width, height), box=(left, top, left + width * zoom, top + height * zoom)),
            np.float32,
        )

    def print_on(self, ground, ink):
        colour = ground.mean((0, 1))
        while np.linalg.norm(colour - ground.mean((0, 1))) < 100:
            colour = self.noise.uniform(0, 255, 3)
        ground += (colour - ground) * ink.mean(2, keepdims=True) / 255

    def photographed(self, image, tilt, blur, quality):
        """Return the image as a camera sees it, and the homography that moved it."""
        height, width = image.shape[:2]
        corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
        moved = corners + self.noise.uniform(-tilt, tilt, (4, 2)).astype(np.float32) * min(width, height)
        homography = cv2.getPerspectiveTransform(corners, moved)
        image = cv2.warpPerspective(image, homography, (width, height), borderMode=cv2.BORDER_REPLICATE)
        image = cv2.GaussianBlur(image, (0, 0), self.rng.uniform(0.3, blur))
        image = image + self.noise.normal(0, self.rng.uniform(1, 7), (height, width, 1))
        _, encoded = cv2.imencode(
            ".jpg", image.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality]
        )
        return cv2.imdecode(encoded, cv2.IMREAD_COLOR), homography

    def case(self, kind):
        for _ in range(50):
            with contextlib.suppress(RefusedFontError):
                return getattr(self, kind)()
        raise SystemExit("Chromium refuses these fonts")

    def lines(self):
        face = self.face(popular=True)
        colours = self.rng.sample([f"hsl({self.rng.randrange(360)} 40% {light}%)" for light in (15, 95)], 2)
        style = f"color:{colours[0]};background:{colours[1]}"
        return self.draw(face, self.text(self.rng.randint(2, 6)), self.rng.randint(12, 36), style), [
            (face, None)
        ]

    def words(self):
        face = self.face(popular=False)
        ink = self.draw(face, self.text(1), self.rng.randint(40, 100))
        ground = self.photo(ink.shape[1], ink.shape[0])
        self.print_on(ground, ink)
        return self.photographed(ground, 0.06, 1.3, self.rng.randint(50, 90))[0], [(face, None)]

    def pages(self):
        sheet, labels = np.zeros((1500, 1100, 3), np.float32), []
        for top, size, words in ((120, 52, 3), (260, self.rng.randint(14, 30), self.rng.randint(30, 130))):
            face = self.face(popular=True)
            ink = self.draw(face, self.text(words), size, "color:#fff;background:#000;max-width:850px")[
                :1100, :950
            ]
            sheet[top:, 80:][: len(ink), : ink.shape[1]] = ink
            labels.append((face, (80 + 2 * size, top + size)))
        image, homography = self.photographed(240 - sheet * self.rng.uniform(0.5, 0.9), 0.025, 1.2, 70)
        if self.rng.random() < 0.4:
            image = (image > (int(image.min()) + 240) / 2 + self.rng.uniform(0, 35)) * 255
        return image, [(face, moved(point, homography)) for face, point in labels]

    def snapshots(self):
        """A short page of small print in one font, photographed badly."""
        face, sheet = self.face(popular=True), np.zeros((1400, 1000, 3), np.float32)
        for top in (150, 500, 850):
            ink = self.draw(
                face, self.text(25), self.rng.randint(13, 19), "color:#fff;background:#000;max-width:420px"
            )
            sheet[top:, self.rng.randint(100, 450) :][: len(ink), : ink.shape[1]] = ink
        shade = cv2.resize(self.noise.uniform(0.55, 1, (4, 3, 3)).astype(np.float32) ** 0.7, (1000, 1400))
        return self.photographed((235 - sheet * self.rng.uniform(0.35, 0.8)) * shade, 0.14, 1.7, 75)[0], [
            (face, None)
        ]

    def posters(self):
        poster, labels = self.photo(900, 1100), []
        for top, size, words in ((180, 90, 1), (430, 50, 3), (650, 30, 5)):
            face = self.face(popular=self.rng.random() < 0.5)
            ink = self.draw(face, self.text(words), size)[:, :740]
            left = (900 - ink.shape[1]) // 2
            self.print_on(poster[top:, left:][: len(ink), : ink.shape[1]], ink)
            labels.append((face, (450, top + size)))
        image, homography = self.photographed(poster, 0.12, 1.2, 75)
        return image, [(face, moved(point, homography)) for face, point in labels]


def moved(point, homography):
    return cv2.perspectiveTransform(np.float32([[point]]), homography)[0, 0].round().astype(int).tolist()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("fonts", "photos", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--count", type=int, default=200, help="lines and words; a quarter as many of the others"
    )
    parser.add_argument("--kinds", nargs="+", default=["lines", "words", "pages", "posters"])
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        studio = Studio(
            browser.new_page(viewport={"width": 1800, "height": 1200}), args.fonts, args.photos, args.seed
        )
        for kind in args.kinds:
            (args.out / kind).mkdir(parents=True, exist_ok=True)
            rows = [("file", "family", "weight", "italic", "x", "y")]
            for number in range(args.count if kind in ("lines", "words") else args.count // 4):
                image, labels = studio.case(kind)
                name = f"{number:04}.png"
                Image.fromarray(image.astype(np.uint8)).save(args.out / kind / name, compress_level=1)
                rows += [
                    (name, face.family, face.weight, int(face.italic), *(point or ("", "")))
                    for face, point in labels
                ]
            with (args.out / kind / "labels.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main()
