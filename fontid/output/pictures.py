"""The pictures in the report and on the page."""

import base64
import io

import cv2
import numpy as np
from PIL import Image, ImageOps

from fontid.arrays import Pixels, Quad
from fontid.results import Font, Page
from fontid.scaling import resized

# A crop's height over its region's, and over that of its ink. A specimen gets the same room, so that the two
# have letters of one size when they are shown at one height.
_CROP_ROOM, _INK_ROOM = 1.12, 1.4
_CROP_ASPECT = 9
# WebP holds no longer side.
_LONGEST_SIDE = 16_000


def data_url(encoded: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(encoded).decode()


def page_picture(picture: Pixels, side: int, quality: int) -> bytes:
    """A long screenshot keeps a readable width."""
    short, long = sorted(picture.shape[:2])
    return webp(resized(picture, min(side / min(long, 1.5 * short), _LONGEST_SIDE / long, 1)), quality)


def crops(picture: Pixels, page: Page, font: Font, count: int, rows: int) -> list[bytes]:
    """The starts of the font's largest regions, level."""
    scale = np.array(picture.shape[1::-1]) / (page.width or 1, page.height or 1)
    boxes = sorted((np.array(region.box * scale, np.float32) for region in font.regions), key=cv2.contourArea)
    return [webp(_crop(picture, corners, rows), 70) for corners in boxes[: -count - 1 : -1]]


def specimen_picture(specimen: Image.Image) -> bytes:
    room = round(specimen.height * (_INK_ROOM - 1) / 2)
    encoded = io.BytesIO()
    ImageOps.expand(specimen, room, 255).save(encoded, "WEBP", lossless=True, method=0)
    return encoded.getvalue()


def webp(pixels: Pixels, quality: int) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "WEBP", quality=quality, method=0)
    return encoded.getvalue()


def _crop(picture: Pixels, corners: Quad, rows: int) -> Pixels:
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    length, height = (max(float(np.linalg.norm(side)), 1) for side in (across, down))
    origin = corners[0] - (_CROP_ROOM - 1) / 2 * down
    size = (round(min(length, height * _CROP_ASPECT)), round(_CROP_ROOM * height))
    mapping = np.column_stack([across / length, down / height, origin])
    level = cv2.warpAffine(
        picture, mapping, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )
    return resized(level, min(rows / len(level), 1))
