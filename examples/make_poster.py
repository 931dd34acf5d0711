"""Draw poster.jpg and word.png, the example images.

    python examples/make_poster.py FONTS

FONTS is a folder with Abril Fatface, Pacifico and Josefin Sans in it, all under the OFL.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
CREAM, NAVY, CORAL, GOLD = "#f6ead2", "#14304a", "#e2593f", "#f0b23c"


def font(pattern, size, weight=None):
    face = ImageFont.truetype(next(Path(sys.argv[1]).rglob(pattern)), size)
    if weight:
        face.set_variation_by_axes([weight])
    return face


def poster():
    sheet = Image.new("RGB", (1400, 1900), CREAM)
    pen = ImageDraw.Draw(sheet)
    pen.ellipse((430, 900, 970, 1440), GOLD)
    x = np.linspace(0, 1400, 200)
    for level, colour, phase in ((1220, CORAL, 0), (1310, "#2d6f85", 2), (1400, NAVY, 4)):
        wave = zip(x.tolist(), (level + 26 * np.sin(x / 85 + phase)).tolist())
        pen.polygon([*wave, (1400, 1900), (0, 1900)], colour)
    pen.text((700, 340), "Harbour", NAVY, font("AbrilFatface*", 290), "ms")
    pen.text((700, 600), "Nights", NAVY, font("AbrilFatface*", 290), "ms")
    pen.text((700, 810), "music by the water", CORAL, font("Pacifico*", 110), "ms")
    for y, text in ((1630, "Every Friday in August, from eight"), (1740, "Old Quay, free for everyone")):
        pen.text((700, y), text, CREAM, font("JosefinSans[[]*", 72, 600), "ms")
    return sheet


def photographed(sheet):
    rng = np.random.default_rng(0)
    corners = np.float32([(0, 0), (1400, 0), (1400, 1900), (0, 1900)])
    move = cv2.getPerspectiveTransform(
        corners, np.float32([(170, 130), (1690, 220), (1660, 2150), (130, 2180)])
    )
    photo = cv2.warpPerspective(np.asarray(sheet), move, (1800, 2300), borderValue=(150, 143, 134))
    photo = cv2.resize(photo, (900, 1150), interpolation=cv2.INTER_AREA)
    y, x = np.mgrid[:1150, :900]
    light = 1.02 - 0.2 * np.hypot(x - 250, y - 250) / 1100
    return Image.fromarray(
        (photo * light[..., None] + rng.normal(0, 3, (1150, 900, 1))).clip(0, 255).astype(np.uint8)
    )


if __name__ == "__main__":
    image = photographed(poster())
    image.save(HERE / "poster.jpg", quality=85)
    image.crop((135, 128, 800, 283)).resize((430, 100)).save(HERE / "word.png")
